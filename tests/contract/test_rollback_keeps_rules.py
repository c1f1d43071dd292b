def test_a_rule_added_since_an_upgrade_outlives_its_rollback(story, next_release):
    story.run("upgrade", "--source", next_release({}))
    story.run("rules", "add", "Mine", "--decision", "Keep me.")
    story.run("rollback")
    assert story.json("status")["version"] == "3.1.0"
    assert "Keep me." in story.read("policy/rules.md")
