"""The bundled framework knows each of its own releases."""

import shutil

from story import PROJECT


def test_old_law_is_not_taken_for_the_users_when_the_record_is_lost(story):
    story.run("init", "--source", PROJECT / "framework/history/3.0.0")
    shutil.rmtree(story.home / ".mosaic")
    report = story.json("upgrade")
    assert {file["action"] for file in report["files"]} == {"add", "update"}
    assert not [rule for rule in report["agents"]["leave"] if rule["path"] == "AGENTS.md"]
