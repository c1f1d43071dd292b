import pytest

from mosaic_install.agents.reasoning import answers
from mosaic_install.agents.reasoning.frameworks import parse
from mosaic_install.errors import MosaicError

from story import PROJECT, write_files

FOLDER = PROJECT / "framework/constitution/frameworks"
SHIPPED = [parse(path.read_text(), path.name) for path in sorted(FOLDER.glob("*.md"))]
QA = (FOLDER / "qa.md").read_text()
BOUND = "---\nframework: qa\n---\n# Persona\n"


def answer(framework, label="## {}\n"):
    first = framework.steps[0].emits
    cites = {"source": "Source: make test", "prior-step": f"Cites: {first}"}
    return "".join(
        f"{label.format(step.emits)}Words.\n{cites[step.cites]}\n\n" for step in framework.steps
    )


ANSWER = answer(parse(QA, "qa.md"))


@pytest.mark.parametrize(
    "label",
    [
        "## {}\n",
        "**{}:** ",
        "**{}** ",
        "{}: ",
        "[{}] ",
        "### 1. `{}`\n",
        "## Go ({})\n",
        "Go ({})\n===\n",
    ],
)
def test_each_shipped_framework_is_told_by_its_labels(label):
    assert len(SHIPPED) == 5
    for framework in SHIPPED:
        text = answer(framework, label)
        for typed in (text, text.upper().replace("-", " ")):
            assert answers.check(typed, SHIPPED, None) == (framework, None, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Source: make test", "See https://example.com/run/1"),
        ("Source: make test", "As in src/export.py:12."),
        ("Source: make test", "**Sources:**\n\n- the ticket"),
        ("Words.\nSource: make test", "Words (source: the ticket)."),
        ("Words.\nSource: make test", "Source: [the ticket](t.md)\n\n```\n## risk-ranking\n```"),
        ("Cites: testable-claims", "This follows from the testable claims."),
        ("Cites: testable-claims", "testable-claims: the second is the weakest."),
        ("Cites: testable-claims", "Cites: promise"),
        ("Cites: testable-claims", "Cites: step 1"),
        ("Cites: testable-claims", "\nCites: testable-claims\n---"),
        ("Source: make test", "### Sources\n- the ticket"),
        ("Source: make test", "Source - the ticket"),
        ("Source: make test", "See `docs/export.md`."),
        ("Source: make test", "See [the ticket](t.md)."),
    ],
)
def test_citations_as_people_write_them(old, new):
    assert answers.check(ANSWER.replace(old, new), SHIPPED, None).problems == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("## test-evidence", "## Runs", "test-evidence is missing"),
        ("## test-evidence", "## risk-ranking", "given again"),
        (ANSWER, "\n\n".join(ANSWER.split("\n\n")[::-1]), "must come after"),
        ("Words.\n", "", "is empty"),
        ("Source: make test", "", "cites no source"),
        ("Source: make test", "Source: none", "cites no source"),
        ("Source: make test", "Cites: testable-claims", "cites no source"),
        ("Cites: testable-claims", "Cites: release-verdict", "cites no earlier step"),
        ("Source: make test", "Source: FILE, URL or COMMAND", "cites no source"),
        ("Cites: testable-claims", "Cites: step 4", "cites no earlier step"),
        ("Cites: testable-claims", "I promise.", "cites no earlier step"),
        (ANSWER, "Looks fine.", "identify no one framework"),
    ],
)
def test_an_answer_that_falls_short(old, new, problem):
    assert problem in " ".join(answers.check(ANSWER.replace(old, new), SHIPPED, None).problems)


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("id: qa", "id: other", "`id`"),
        ("version: 1", "version: soon", "`version`"),
        ("appliesToRole: qa\n", "", "`appliesToRole` is missing"),
        ("steps:", "steps: []\nrest:", "`steps`"),
        ("    move: Try the worst first\n", "", "`move` of step 3"),
        ("move: Try the worst first", "move: [a]", "`move` of step 3 must be text"),
        ("emits: risk-ranking", "emits: Testable claims", "`emits` of step 2"),
        ("cites: prior-step", "cites: hunch", "`cites` of step 2"),
        ("cites: source", "cites: prior-step", "`cites` of step 1"),
        ("move: Pin down", "move: Pin: down", "line 8"),
        ("version: 1", "version: " + "[" * 2000, "nests too deep"),
        ("version: 1", "version: 1\n#" + "x" * 70_000, "limit"),
        ("---\nid", "id", "front matter"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_framework_is_refused_by_file_and_field(old, new, field):
    with pytest.raises(MosaicError, match=f"^qa.md: .*{field}"):
        parse(QA.replace(old, new), "qa.md")


@pytest.mark.parametrize(
    "soul",
    [
        BOUND,
        "\ufeff\r\n---\r\nFramework: 'QA' # mine\r\n---\r\n",
        "---\n**Framework:** qa\n---\n",
        "---\nframework:\n  qa\n---\n",
    ],
)
def test_a_bound_framework_joins_the_contract(story, soul):
    story.write({"SOUL.md": soul})
    text = story.run("compose-contract", "claude", "--mode", "nano").stdout
    assert "3. Try the worst first." in text and "Output contract" in text


@pytest.mark.parametrize("soul", [f"# Me\n\n{BOUND}", "framework: qa\n\n# Me\n"])
def test_a_binding_outside_front_matter_is_pointed_out(story, soul):
    story.write({"SOUL.md": soul})
    assert [finding["kind"] for finding in story.json("doctor", code=3)["findings"]] == ["unbound"]


def test_project_comes_before_user_and_user_before_shipped(story):
    project = story.root / "project"
    mine, theirs = (QA.replace("Pin down", whose) for whose in ("My way,", "Our way,"))
    story.write(
        {"SOUL.md": BOUND, "frameworks/QA.MD": mine.replace("appliesToRole", "APPLIESTOROLE")}
    )
    write_files(project, {".git/HEAD": "", ".mosaic/frameworks/qa.md": theirs, "src/a.py": ""})
    assert "My way" in story.run("compose-contract", "claude").stdout
    assert "Our way" in story.run("compose-contract", "claude", cwd=project / "src").stdout
    listed = story.json("reasoning", "list", cwd=project)["frameworks"][-1]
    assert (listed["tier"], listed["bound"], len(listed["hides"])) == ("project", True, 2)
    (project / ".git").rename(project / "git")
    assert "My way" in story.run("reasoning", "show", cwd=project / "src").stdout


def test_an_invalid_or_absent_framework_fails_closed(story):
    story.write({"frameworks/qa.md": QA.replace("cites: source", "cites: hunch")})
    story.run("compose-contract", "claude")
    assert "frameworks/qa.md: `cites`" in story.run("reasoning", "list", code=1).stdout
    story.write({"SOUL.md": BOUND})
    assert "frameworks/qa.md: `cites`" in story.refused("compose-contract", "claude")
    story.write({"SOUL.md": BOUND.replace("qa", "poet"), "frameworks/qa.md": None})
    assert "`poet`, which SOUL.md binds" in story.refused("compose-contract", "claude")
    assert "poet" in story.run("doctor", code=3).stdout


def test_check_holds_an_answer_to_the_bound_framework(story):
    assert story.json("reasoning", "check", "-", input=ANSWER)["framework"] == "qa"
    story.write({"SOUL.md": BOUND.replace("qa", "engineer")})
    verdict = story.json("reasoning", "check", "-", input=ANSWER, code=1)
    assert (verdict["framework"], verdict["expected"]) == ("qa", "engineer")
    story.run("reasoning", "check", "-", "--framework", "qa", input=ANSWER)
