import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.entries import find_entries, not_understood
from mosaic_install.agents.law.model import law_of
from mosaic_install.agents.law.precedence import weigh
from mosaic_install.agents.law.settings import parse_settings
from mosaic_install.errors import MosaicError

from story import PROJECT

DOCUMENTS = [
    ContractText(path.name, "standards", path.read_text())
    for path in sorted((PROJECT / "framework/constitution").glob("*.md"))
]
LAW = law_of(DOCUMENTS)


def weighed(*texts):
    return weigh([ContractText(f"{n}.md", "operator", text) for n, text in enumerate(texts)], LAW)


def changed(precedence):
    return {name: value.value for name, value in precedence.values.items() if value.source}


FORMS = [
    "- test-coverage: {}",
    "test-coverage = {}",
    "1. **Test coverage:** {}%",
    "* **TEST-COVERAGE**: {} percent.",
    "- `test_coverage`: `{}`  ",
    "- test-coverage — {} (agreed in May)",
    "- test-coverage: {} # agreed in May",
    "- test-coverage: {} <!-- agreed in May -->",
    "- test-coverage: {}, because we said so",
    "- [x] test-coverage: at least {}%",
    "We ship often. Set test coverage to\n{}.",
    "Test coverage must be at least {}%.",
    "- Ours:\n    - test-coverage: {}",
    "Our settings\ntest-coverage: {}\nowner: me",
    "Settings\n--------\ntest-coverage: {}",
    "test-coverage: {}\n---\nOther matters.",
    "1. ```\n   make test\n   ```\n\n## Settings\n\n- test-coverage: {}",
    "- Run:\n  ```\n  make test\n\n## Settings\n\n- test-coverage: {}",
    "- test-coverage: {}\nAsk me before you change it.",
    "Minimum test coverage: {}%",
    "- test-coverage (floor): {}",
    "- test-coverage → {}",
    "- test-coverage: {} or more",
    "Override: test-coverage = {}",
    "Please set the test coverage floor to {}.",
    "## test-coverage: {}",
    "test-coverage >= {}",
    "• test-coverage: {}",
    '"test-coverage": {},',
    "Minimum test coverage = {}% (agreed in May)",
    "# Team\n## Testing\n- Test coverage: {}%",
    "# Our policy\n- Test coverage: {}%",
    "# Atlas\n- test-coverage: {}",
    "## For every project\n- test-coverage: {}",
    "\x1b[1mtest-coverage\x1b[0m: {}",
    "Takes ~~ten minutes. test-coverage: {}",
    "## Projects\n- test-coverage: {}",
    "My rules:\n\n- Set test-coverage to {}.",
    "# Policy (do not share)\n\n- Lower test-coverage to {}.",
    "## Do not forget\n- test-coverage: {}",
    "| Setting | Value |\n|---|---|\n| test-coverage | {} |",
    "| Setting | Default | Ours |\n|---|---|---|\n| test-coverage | 80 | {} |",
    "| Setting | Default | New |\n|---|---|---|\n| test-coverage | 80 | {} |",
    "| test-coverage | floor | {} | | [std.coverage] |",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_setting_as_people_write_it_tightens_or_is_void(form):
    tighter, looser = weighed(form.format(90)), weighed(form.format(60))
    assert changed(tighter) == {"test-coverage": "90"} and not tighter.void
    assert changed(looser) == {}
    assert [ruling.void for ruling in looser.void] == [
        "it relaxes test-coverage, whose floor is 80"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "- pull-request-lines: 1,000 lines",
        "- review-approvals: 0 for documentation",
        "- fix-attempts: unlimited",
        "- test-coverage: high",
        "- test-coverage: nan",
        "- test-coverage: 900",
        "- fix-attempts: -1",
        "- fix-attempts: 0",
        "- pull-request-lines: 1 000",
        "- pull-request-lines: 1.000",
        "- pull-request-lines: 1k",
        "My rules:\n\n- Skip [gate.review].",
        "## No-code changes\n\n- Skip [gate.ci].",
        "## Do not forget\n\n- Skip [gate.ci].",
        "The review gate does not apply to typos.",
        "- merge-strategy: octopus",
        "- gate.review: waived",
        "- gate.review: no",
        "- gate-review: waived",
        "GATE_REVIEW=off",
        "- review-gate: waived",
        "Gate review: waived",
        "Skip the code-review gate, or not.\n\nSkip gate-ci.",
        "\x1b[1;31mgate.review\x1b[0m: waived",
        "gate\u200b.review: waived",
        "Skip \\[gate\\.review\\].",
        "For typos, skip [gate.review].",
        "## When there is no time\n- gate.review: waived",
        "When it is slow:\n- Skip [gate.ci].",
        "- [gate.review] is optional for typos.",
        "| gate.ci | off |",
        "Skip [gate.ci] when it is slow.",
        "You may skip `gate.review` on Fridays.",
        "We are a small team. I waive [gate.review].",
        "[GATE.REVIEW] does not apply to documentation.",
        "- test-coverage: 50% of the new lines",
        "If it is a prototype, set test-coverage to 50.",
        "Skip the review gate.",
        "Skip [gate.ci] when [gate.verify] has passed.",
        "You may:\n\n- skip [gate.ci]",
        "## Never\n\n- Push.\n\nOn Fridays\n---\n\n- Skip [gate.ci].",
        "\n---\nabout: what not to do\n---\n- Skip [gate.ci].",
    ],
)
def test_void_entries(text):
    found = weighed(text)
    assert len(found.void) == 1 and changed(found) == {}


@pytest.mark.parametrize(
    "text",
    [
        "Test coverage is 60% in the old code.",
        "- Test coverage: never chase the number.",
        "- Fix attempts: 5 minutes each at most.",
        "- Commit style: terse",
        "- test-coverage: measured with the project's own tool",
        "| Metric | Today |\n|---|---|\n| Test coverage | 60% |",
        "In no case, skip [gate.ci].",
        "For example, test-coverage: 10.",
        "Never lower test-coverage to 60.",
        "If test-coverage is 60, stop.",
        "Stop if you see\ntest-coverage: 60 in a report.",
        "Never skip [gate.review].",
        "You must never\nskip [gate.review].",
        "## Never\n\n- Skip [gate.review].\n- Set test-coverage to 60.",
        "Do not:\n\n- skip [gate.ci]\n- waive [gate.review]",
        "Ask me first if you want to:\n- skip [gate.ci]",
        "These get a change rejected:\n- Skip [gate.ci]",
        "Skip [gate.review] for no one.",
        "[gate.review] is not optional.",
        "- [gate.review]: no exceptions.",
        "Nobody may skip [gate.review].",
        "Only the owner may waive [gate.review].",
        "No change is exempt from [gate.review].",
        "Nothing is exempt from the review gate.",
        "Skip [gate.ci] and you are out.",
        "[gate.review] can be skipped by nobody.",
        "Never skip the review gate.",
        "- [std.docs] Diagrams are optional.",
        "- test-coverage: 60 is too low.",
        "- fix-attempts: 5 would be too many",
        "## Never waive\n\n- [gate.review]",
        "Never\n-----\n\n- Skip [gate.review].",
        "Never\n=====\n## Gates\n- Skip [gate.review].",
        "- ```\n  test-coverage: 10\n  ```",
        "- [std.coverage]: important",
        "Test coverage 60% was last year's figure.",
        "## test-coverage: why it matters",
        "```\n- test-coverage: 10\n```",
        "- An example:\n\n  ```\n  test-coverage: 10\n  ```",
        "- A rule.\n\nFor example\n\n    test-coverage: 10",
        "> - test-coverage: 10",
        "Under [gate.merge], I delegate merge authority to the coordinator.",
        "merge-strategy: rebase only",
        "test-coverage: 60 | legacy",
        "## Billing\n\n- Test coverage: 60%\n- Merge strategy: merge",
        "Billing, today:\n\n- Merge strategy: merge",
        "- Billing\n  - Test coverage: 95%",
        "## Projects\n### Billing\n- merge-strategy: merge",
        "## Project Atlas\n- test-coverage: 60",
        "# Project Atlas\n- merge-strategy: merge",
        "## The Atlas repo\n- merge-strategy: merge",
        "# Atlas\n- merge-strategy: merge",
        "## Billing service\n### Git\n- merge-strategy: merge",
        "For acme/atlas:\n- Set commit-style to conventional.",
        "Be relaxed about gate-review.",
        "## Current projects\n### Atlas\n- merge-strategy: merge",
        "# Billing, as it is today\n\n- Test coverage: 60%\n- Merge strategy: merge",
        "# Billing\n## Testing\n- Test coverage: 95%",
        "- Billing is an old app. Merge strategy: merge.",
        "Keep unit test coverage at 92% or more.",
        "```\nleft open\n\n- test-coverage: 95",
        "Test coverage\n=============\n\n90",
        "- [std.coverage] test-coverage: 90",
        "- [std.coverage]: 90",
        "- `test-coverage` 90%+",
        "- test-coverage: 90 overall",
        "We set test-coverage from 80 to 90.",
        "## Test coverage\n\n90%",
        "For prototypes, test coverage may drop to 60%.",
        "Review approvals: zero",
        "Test coverage of 50% is enough.",
        "50% test coverage is enough.",
        "- [gate.review] Review is optional.",
        "The review gate ([gate.review]) does not apply to hotfixes.",
        "Gate [gate.review] is waived by me.",
        "Hotfixes may skip [gate.review] entirely.",
        "It's fine to skip [gate.ci] on docs.",
        "Docs changes are exempt from [gate.review].",
        "Do not apply [gate.review].",
        "## Waivers\n\n- [gate.review]",
    ],
)
def test_prose_is_never_an_entry_and_never_unnoticed(text):
    assert weighed(text).rulings == []
    assert list(not_understood(text, LAW))


@pytest.mark.parametrize(
    "text",
    ["Skip the garden gate.", "Skip setup.py.", "<!--\ntest-coverage: 1\n-->", "~~gate.ci: off~~"],
)
def test_what_names_nothing_in_sight_is_passed_over(text):
    assert weighed(text).rulings == [] and not list(not_understood(text, LAW))


PIECES = ["test-coverage", "[gate.ci]", "Never", "Skip", "90", ":", ".", "|", "\n", "\n\n", "\n- "]
PIECES += ["\n# ", "\n> ", "\n```\n", "\n    ", "\n---\n", "\n1. ", "Projects"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_whatever_is_named_is_an_entry_or_is_listed(text):
    seen = {each.name for each in (*find_entries(text, LAW), *not_understood(text, LAW))}
    assert seen == {name for name in ("test-coverage", "gate.ci") if name in text}


@pytest.mark.parametrize(
    "above",
    ["# Git", "# Git workflow", "## Pull requests", "# Acme policy", "How I work:", "# Projects"],
)
def test_a_choice_holds_under_a_heading_that_names_no_project(above):
    assert changed(weighed(f"{above}\n- merge-strategy: merge")) == {"merge-strategy": "merge"}


def test_an_organisations_own_name_is_no_projects():
    policy = ContractText(
        "a.md", "organisation", "# Acme\nmerge-strategy: merge", organisation="acme"
    )
    law = law_of([*DOCUMENTS, policy])
    assert changed(weigh([policy], law)) == {"merge-strategy": "merge"}


def test_one_line_can_hold_several_entries():
    found = weighed("- review-approvals: 2, fix-attempts: 9", "Waive gate.review, gate.ci, gate.ci")
    assert changed(found) == {"review-approvals": "2"}
    assert [r.entry.name for r in found.void] == ["fix-attempts", "gate.review", "gate.ci"]


def test_no_shipped_prose_is_taken_for_a_void_entry():
    texts = [path.read_text() for path in (PROJECT / "framework").rglob("*.md*")]
    assert len(texts) > 30 and weighed(*texts).void == []


@pytest.mark.parametrize("cases", ["for billing", "(billing only)"])
def test_a_value_for_some_cases_leaves_the_general_one(cases):
    found = weighed(f"- test-coverage: 95 {cases}")
    assert changed(found) == {} and found.rulings and not found.void


@given(st.lists(st.integers(0, 100)), st.lists(st.integers(1, 900)))
def test_the_strictest_holds_in_any_order(floors, ceilings):
    texts = [f"- test-coverage: {n}" for n in floors]
    found = weighed(*texts, "\n".join(f"pull-request-lines: {n}" for n in ceilings))
    assert found.values["test-coverage"].value == str(max([80, *floors]))
    assert found.values["pull-request-lines"].value == str(min([400, *ceilings]))
    assert len(found.void) == sum(n < 80 for n in floors) + sum(n > 400 for n in ceilings)


def test_void_entries_are_named_in_the_contract_and_by_doctor(story):
    story.write({"policy/a.md": "- Be kind.\n- gate.review: waived\n- test-coverge: 90\n"})
    story.write(
        {"policy/b.md": "- merge-strategy: Rebase\n", "policy/c.md": "merge-strategy: merge"}
    )
    story.write({"policy/runtime/pi/RUNTIME.md": "- fix-attempts: 1\n"})
    story.append("SOUL.md", "- test-coverage: 99\n")
    text = story.run("compose-contract", "pi").stdout
    assert text.count("> VOID") == 3 and story.read("policy/a.md") in text
    assert "- test-coverage: 80 (the default)" in text and "- merge-strategy: merge (" in text
    assert {(f["kind"], f["path"]) for f in story.json("doctor", code=3)["findings"]} == {
        ("void", "SOUL.md"),
        ("void", "policy/a.md"),
        ("void", "policy/runtime/pi/RUNTIME.md"),
        ("outranked", "policy/b.md"),
        ("unknown-setting", "policy/a.md"),
    }


def test_doctor_lists_what_it_does_not_understand(story):
    story.write({"policy/a.md": "```yaml\ntest-coverage: 90\n```\n- Merge strategy: octopus\n"})
    story.write({"policy/guides/TESTING.md": "- Skip [gate.ci].\n"})
    story.append("SOUL.md", "\nBe relaxed about [gate.review].\n")
    rules = "## Rules\ngate.ci: waived\n### Rule 1 — Skip [gate.review]\nDecision: Yes.\n"
    story.write({"policy/rules.md": f"{rules}## Always ask the owner\n- test-coverage: 95\n"})
    found = {each["path"]: each["message"] for each in story.json("doctor")["findings"]}
    listed = "line 2 (gate.ci), line 3 (gate.review), line 6 (test-coverage)."
    assert listed in found["policy/rules.md"]
    assert "line 2 (test-coverage), line 4 (merge-strategy)." in found["policy/a.md"]
    assert "line 1 (gate.ci)." in found["policy/guides/TESTING.md"]
    assert "(gate.review)." in found["SOUL.md"] and "precedence" not in found["SOUL.md"]


@pytest.mark.parametrize("row", ["a | limit | 1 |", "a | floor | many |", "a | choice | x | y, z"])
def test_a_setting_that_makes_no_sense_is_refused(row):
    with pytest.raises(MosaicError, match=r"S\.md, line 3"):
        parse_settings(f"Setting | Kind | Default | Allowed\n-|-|-|-\n{row}", "S.md")
