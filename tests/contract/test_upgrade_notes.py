STANDARDS = "constitution/STANDARDS.md"
QA = "constitution/frameworks/qa.md"
BOUND = "---\nframework: qa\n---\n"


def rules(*clauses):
    each = (f"### Rule {n} — T\nDecision: Yes.\nGoverns: {c}\n" for n, c in enumerate(clauses, 1))
    return {"policy/rules.md": "## Rules\n" + "".join(each)}


def notes(story, source):
    return story.json("upgrade", "--source", source, "--dry-run")["notes"]


def test_a_default_tightened_past_an_override(story, next_release):
    story.write({"policy/a.md": "- test-coverage: 85\n- test-coverage: 95\n- fix-attempts: 9\n"})
    source = next_release({STANDARDS: ("| floor | 80 |", "| floor | 90 |")})
    assert notes(story, source) == [
        "policy/a.md:1: `test-coverage: 85` becomes void, because this release tightens the "
        "floor from 80 to 90."
    ]


def test_a_setting_or_a_clause_goes_from_under_policy(story, next_release):
    story.append("USER.md", "\n- fix-attempts: 2\n- Under gate.merge, Sam may merge.\n")
    law = {STANDARDS: ("| fix-attempts |", "| tries |")}
    found = notes(story, next_release(law | {"constitution/CONSTITUTION.md": ("[gate.merge]", "")}))
    assert len(found) == 2
    assert "`fix-attempts: 2` sets nothing any more" in found[0]
    assert "[gate.merge], which this release removes" in found[1]


def test_each_rule_whose_clause_changes_is_listed(story, next_release):
    story.write(rules("gate.ci", "std.coverage", "std.docs", "core.truth"))
    law = {"constitution/CONSTITUTION.md": ("[gate.ci] ", "[gate.ci] Deprecated. ")}
    source = next_release(law | {STANDARDS: ("| floor | 80 |", "| floor | 90 |")})
    standards = source / STANDARDS
    standards.write_text(standards.read_text().replace("- [std.docs]", "-"))
    found = [(note[:6], note.split()[-1]) for note in notes(story, source)]
    assert found == [("Rule 1", "deprecates."), ("Rule 2", "changes."), ("Rule 3", "removes.")]
    story.run("upgrade", "--source", source)
    problems = story.json("rules", "check", code=1)["problems"]
    assert [problem["kind"] for problem in problems] == ["deprecated", "dangling"]


def test_a_renamed_clause_takes_its_pointers_along(story, next_release):
    story.write(rules("[std.docs]", "STD.SIMPLE"))
    step = '[[steps]]\ndo = "rename-clause"\nfrom = "std.{0}"\nto = "new.{0}"\nsay = "Renamed."\n'
    steps = step.format("docs") + step.format("simple")
    source = next_release({STANDARDS: ("[std.docs]", "[new.docs]")}, steps)
    standards = source / STANDARDS
    standards.write_text(standards.read_text().replace("[std.simple]", "[new.simple] Changed."))
    assert notes(story, source) == [
        "Rule 2 — T (policy/rules.md:5) governs [new.simple], which this release changes."
    ]
    story.run("upgrade", "--source", source)
    assert story.read("policy/rules.md") == rules("[new.docs]", "new.simple")["policy/rules.md"]
    story.run("rules", "check")


def test_the_bound_framework_changes_or_goes(story, next_release):
    story.write({"SOUL.md": BOUND})
    source = next_release({QA: ("Pin down", "State")})
    assert "changes the reasoning framework qa" in "".join(notes(story, source))
    (source / QA).unlink()
    assert "removes the reasoning framework qa" in "".join(notes(story, source))


def test_an_override_hides_a_newer_version(story, next_release):
    story.write({"frameworks/qa.md": story.read(QA)})
    source = next_release({QA: ("version: 1", "version: 1.1")})
    note = f"Your frameworks/qa.md (version 1) hides the newer {QA} (version 1.1)."
    assert notes(story, source) == [note]
    story.run("upgrade", "--source", source)
    assert [finding["message"] for finding in story.json("doctor")["findings"]] == [note]


def test_a_home_that_uses_none_of_this_hears_nothing_and_loads_nothing(story, next_release):
    source = next_release({QA: None, STANDARDS: ("| floor | 80 |", "| floor | 90 |")})
    done = story.run("upgrade", "--source", source, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Notes" not in done.stdout
    assert "contract.upgrading" in done.stderr and "contract.impact" not in done.stderr


def test_a_policy_that_cannot_be_read_does_not_stop_an_upgrade(story, next_release):
    story.write({"policy/a.md": "Café".encode("cp1252")})
    source = next_release({STANDARDS: ("| floor | 80 |", "| floor | 90 |")})
    assert "policy/a.md is not UTF-8" in story.json("upgrade", "--source", source)["notes"][0]
