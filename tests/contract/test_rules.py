import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosaic_install.agents.contract.compose import compose
from mosaic_install.agents.rules.parsing import parse
from mosaic_install.errors import MosaicError
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import open_home

PATH = "policy/rules.md"
RULES = """\
# Owner rules

## Rules

### Rule 1 — Main wins

- **Decision:** Take main's side,
  and say so.
- **Governs:** [gate.branch]
- **Applies to:** rebases

### Rule 2 — Old freeze

- **Decision:** Never on Fridays.
- **Status:** retired

## Always ask the owner

- Prices
"""


def meaning(text):
    found = parse(text, PATH)
    rules = [rule._replace(line=0, title=rule.title.lower(), more=()) for rule in found.rules]
    return str((rules, found.always_ask, found.unread)).lower()


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        str.lower,
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: text.replace("Rule 1 —", "**Rule 1** —"),
        lambda text: text.replace(" — ", " - "),
        lambda text: text.replace(" — ", ": "),
        lambda text: text.replace(" — ", "–"),
        lambda text: text.replace("**", ""),
        lambda text: text.replace(":**", "**:"),
        lambda text: text.replace("**", "__"),
        lambda text: text.replace("- **", "**"),
        lambda text: text.replace("- **", "").replace("**", "").replace("\n  and", "\nand"),
        lambda text: text.replace("- **", "\n#### ").replace(":** ", "\n\n"),
        lambda text: text.replace("[gate.branch]", "`gate.branch` (see the law.md)"),
        lambda text: text.replace(" rebases", "\n  - rebases"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("### Rule 2", "---\n<!-- ### Rule 9 -->\n### Rule 2"),
        lambda text: text.replace("**Status:** retired", "Retired: in May"),
        lambda text: text.replace("freeze", "freeze (retired)").replace(
            "- **Status:** retired", ""
        ),
        lambda text: text.replace("### Rule 2", "## Retired rules\n### Rule 2"),
        lambda text: text.replace("retired", "Deprecated"),
        lambda text: text.replace("- **Status:** retired", "\n_Retired on 1 May._"),
        lambda text: text.replace("- **Status:** retired", "\n> Retired: see Rule 1"),
        lambda text: text.replace("- **Status:** retired", "(retired)"),
        lambda text: text.replace("Old", "[RETIRED] Old").replace("retired", "active"),
        lambda text: text.replace("Old", "Retired: Old").replace("retired", "active"),
        lambda text: text.replace("2 —", "2 (retired) —").replace(" retired", " active"),
        lambda text: text.replace("\n- **Applies", " **Applies"),
        lambda text: text.replace("[gate.branch]", "CONSTITUTION.md, gate.branch"),
        lambda text: text.replace("## Always ask the owner", "**Always ask the owner:**"),
        lambda text: text.replace("## Rules", "Rules\n-----"),
    ],
)
def test_rules_as_people_type_them(retype):
    assert meaning(retype(RULES)) == meaning(RULES)


def test_a_decision_can_be_a_list_and_speak_of_retired_things():
    text = "## Rules\n### Rule 1 — Retired hosts\nDecision:\n- Retired hosts: off\n\n- new: on\n"
    (rule,) = parse(text, PATH).live
    assert (rule.title, rule.decision) == ("Retired hosts", "Retired hosts: off; new: on")


def test_nothing_under_always_ask_goes_missing_in_silence():
    found = parse("## Always ask the owner\n### Money\n- Refunds\n```\nrm\n```\n", PATH)
    assert (found.always_ask, found.unread) == (["Money", "Refunds"], [4, 5, 6])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("rebases", "rebases\n- **Except:** production"),
        ("rebases", "rebases\n\nBut never in production."),
        ("rebases", "rebases\n\n#### Exceptions\n\n- production"),
        ("rebases", "rebases\n\n```\nnot: production\n```"),
        ("rebases", "rebases\n- **Status:** active, but for production"),
        ("[gate.branch]", "[gate.branch], outside production"),
        ("## Rules\n", "## Rules\n\nNone of these holds in production.\n"),
        ("## Always", "## Exceptions\n\n- production\n\n## Always"),
        ("## Always", "## Limits\n\n- Never in production.\n\n## Always"),
        ("## Always", "## Notes\n\n[^1]: Not in production.\n\n## Always"),
        ("## Always", "## Notes\n\nRule 1 is not for production.\n\n## Always"),
    ],
)
def test_a_rule_arrives_with_its_exceptions(story, old, new):
    story.write({PATH: RULES.replace(old, new) + "\n## History\n\nUNHEARD\n"})
    text = compose(open_home(Site(str(story.home))), "claude").text.partition(f"`{PATH}`")[2]
    assert "- Rule 1 — Main wins\n  - Decision: Take main's side, and say so.\n" in text
    assert "Owner rule applied: Rule N — title" in text and "- Prices" in text
    assert "production" in text and "UNHEARD" not in text and "Fridays" not in text
    assert "retired rules (1), lines of other text (1)" in text


@pytest.mark.parametrize(
    "rule",
    [
        "Use ~~npm~~ pnpm\nDecision: Yes.",
        "Hosts (retired or not)\nDecision: Yes.",
        "Hosts\n- Decision: By state:\n  - Active: deploy\n  - Retired: leave it",
        "Hosts\nDecision: By state:\n- Active: deploy\n- Retired: leave it",
        "Hosts\n- Decision: Yes.\n- Except:\n  - Retired: leave it",
        "Hosts\n- Decision: Yes.\n- Retired: not yet",
    ],
)
def test_a_rule_is_not_retired_by_accident(rule):
    (live,) = parse(f"## Rules\n### Rule 1 — {rule}\n", PATH).live
    assert ("leave it" in live.terms) == ("leave it" in rule)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("### Rule 1 —", "### First —", 5),
        (" — Main wins", "", 5),
        ("**Decision:** Take", "**Decison:** Take", 5),
        ("**Governs:**", "**Decision:**", 9),
        ("retired", "maybe", 12),
        ("- **Status", "  - **Status", 15),
        ("### Rule 2 — Old freeze", "**Rule 2 — Old freeze**", 12),
        ("### Rule 2", "###Rule 2", 12),
        ("## Rules", "## Thoughts", 5),
        ("### Rule 1 — Main wins", "", 7),
        (RULES, "## Rules\n\n1. Just be careful.\n", 3),
        (RULES, "- Just be careful.\n", 1),
    ],
)
def test_a_file_that_does_not_parse_is_told_by_its_line(old, new, line):
    with pytest.raises(MosaicError, match=f"{PATH}, line {line}:"):
        parse(RULES.replace(old, new), PATH)


@given(st.lists(st.sampled_from([*RULES.split("\n"), "```", "<!--", "-->", "-", "#", "  x"])))
def test_any_jumble_parses_or_is_refused_in_words(lines):
    try:
        assert all(rule.decision for rule in parse("\n".join(lines), PATH).live)
    except MosaicError as error:
        assert ", line " in str(error)


def test_an_unparsed_file_is_left_out_aloud(story):
    story.write({PATH: RULES.replace("### Rule 2 —", "### Second —")})
    text = story.run("compose-contract", "claude").stdout
    assert "left out, because it does not parse" in text and "Main wins" not in text
    assert "line 12" in story.refused("rules", "list")
    assert "line 12" in story.run("doctor", code=3).stdout


def test_check_finds_each_kind_of_problem(story):
    rules = [
        (3, "Fine.", "gate.gone"),
        (3, "Prototypes are cheap. Set test-coverage to 85 for them.", "std.coverage"),
        (4, "Skip [gate.ci] for docs.", "none"),
        (5, "test-coverage: 95", "std.coverage"),
    ]
    more = "".join(f"### Rule {n} — T\nDecision: {d}\nGoverns: {g}\n" for n, d, g in rules)
    story.write({PATH: RULES.replace("## Always", f"{more}## Always")})
    story.write({"policy/a.md": "- test-coverage: 90\n"})
    problems = story.json("rules", "check", code=1)["problems"]
    assert [problem["kind"] for problem in problems] == ["dangling", "doubled", "void", "void"]
    text = story.run("compose-contract", "claude").stdout
    assert text.count("VOID, do not apply") == 2 and "- test-coverage: 90 (" in text
    listed = story.json("rules", "list", "--citing", "[STD.coverage]")["rules"]
    assert [rule["number"] for rule in listed] == [3, 5]


def test_verify_judges_each_citation(story):
    story.write({PATH: RULES})
    good = (
        "### Owner Rules Applied\r\n- **Owner rule applied:** rule 1 - MAIN WINS.\r\n"
        "<!-- Owner rule applied: Rule 7 — example -->\r\nOwner rule applied: none\r\n"
    )
    assert len(story.json("rules", "verify", "-", input=good)["citations"]) == 1
    wrong = ["Rule 9 — Main wins", "Rule 2 — Old freeze", "Rule 1 — Mine wins", "Rule 1", "that"]
    text = "".join(f"Owner rule applied: {cited}\n" for cited in wrong)
    cited = story.json("rules", "verify", "-", input=text, code=1)["citations"]
    expected = ["no rule", "retired", '"Main wins"', '"Main wins"', "Rule N"]
    assert all(part in each["problem"] for part, each in zip(expected, cited, strict=True))
    listed = (
        "### Owner Rules Applied\n\n- [Rule 1 — Main wins](r.md)\n- Rule 9 — No\n# Next\nRule 8"
    )
    cited = story.json("rules", "verify", "-", input=listed, code=1)["citations"]
    assert [(each["rule"], bool(each["problem"])) for each in cited] == [(1, False), (9, True)]
    assert "gone.md" in story.refused("rules", "verify", "gone.md")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_add_keeps_every_other_byte_and_can_be_undone(story, encoding):
    old = RULES.replace("\n", "\r\n").replace("rules\r\n", "rules\n")
    story.write({"policy/Rules.MD": old.encode(encoding)})
    add = ("rules", "add", "Typos", "--decision", "Fix\n## them.", "--governs", "[gate.scope]")
    before = story.tree(everything=True)
    story.run(*add, "--dry-run")
    assert story.tree(everything=True) == before
    snapshot = story.json(*add)["snapshot"]
    rule = "### Rule 3 — Typos\n\n- **Decision:** Fix ## them.\n- **Governs:** [gate.scope]\n\n"
    new = old.replace("## Always", rule.replace("\n", "\r\n") + "## Always")
    assert (story.home / "policy/Rules.MD").read_bytes() == new.encode(encoding)
    story.run("rollback", snapshot)
    assert (story.home / "policy/Rules.MD").read_bytes() == old.encode(encoding)


@pytest.mark.parametrize("start", [None, "# Mine", "## Always ask the owner\n- Prices", "# Rules"])
def test_add_starts_the_rules_section(story, start):
    story.write({PATH: start} if start else {})
    for title in ("One", "Two `*.lock` files"):
        story.run("rules", "add", title, "--decision", "Yes.")
    assert [rule.name for rule in parse(story.read(PATH), PATH).rules] == [
        "Rule 1 — One",
        "Rule 2 — Two `*.lock` files",
    ]


def test_add_refuses_a_rule_that_would_not_hold(story):
    add = ("rules", "add", "T", "--decision")
    assert "not a clause" in story.refused(*add, "Yes.", "--governs", "gate.gone")
    assert "relaxes" in story.refused(*add, "fix-attempts: 9")
    assert "read back" in story.refused(*add, "Yes <!-- or no -->")
    assert "needs a title" in story.refused(*add, " ")


def test_the_shipped_examples_hold_when_copied(story):
    examples = (story.home / "templates/examples/policy").iterdir()
    story.write({f"policy/{path.name}": path.read_text() for path in examples})
    assert len(story.json("rules", "list")["rules"]) == 3
    (note,) = story.json("doctor")["findings"]  # a delegation is prose
    assert (note["kind"], note["path"]) == ("not-understood", "policy/merge-authority.md")
