"""The plan check is a net: with a loss planted in any planner, the file is parked."""

import pytest

from mosaic_install import Mosaic
from mosaic_install.merge.three_way import Merged
from mosaic_install.plan.lifting import rescue
from mosaic_install.plan.migration import mentions, sections
from mosaic_install.plan.per_file import outcome
from mosaic_install.plan.resolving import carrying, choices
from mosaic_install.plan.undo import rewind

from story import items, manifest, numbered

LAW = "# Law\n\n## Git\n\nAlways:\n\n- run the linter\n\nNever:\n\n- commit a secret\n"
RULE = "- force-push to main\n"
NOTES = "".join(f"- Note {number}.\n" for number in range(9))
FILES = ({"path": "LAW.md", "owner": "framework", "overrides": "mine.md"}, {"path": "notes.md"})


def release(version, notes=NOTES, step=None):
    layer = f'[[layers]]\nname = "all"\nversion = {2 if step else 1}\n'
    extra = f'migrations = "steps"\n{layer}' if step else layer
    files = {"mosaic.toml": manifest(*FILES, version=version, extra=extra)}
    if step:
        files["steps/all/2.toml"] = f'release = "{version}"\nsteps = [{{{step}, say = "Said."}}]\n'
    return files | {"LAW.md": LAW, "notes.md": notes}


@pytest.fixture
def home(story, monkeypatch):
    story.become(monkeypatch)
    story.install(release("1"))
    return story


def assert_parks(story, path, command, *args, **options):
    """The command previews and parks the file whole, as an open item."""
    before, run = story.read(path), getattr(Mosaic(story.home), command)
    preview = run(*args, dry_run=True, **options).to_json()
    report = run(*args, **options).to_json()
    assert preview["files"] == report["files"]
    [item] = (item for item in report["open"] if "safety check" in item["reason"])
    assert item["kind"] == "parked"
    assert story.read(item["path"]) == before
    return item


def test_a_line_that_lifting_drops(home, monkeypatch):
    monkeypatch.setattr(rescue, "lift", lambda *_: None)
    home.append("LAW.md", RULE)
    assert "force-push to main" in assert_parks(home, "LAW.md", "upgrade")["reason"]
    assert home.read("LAW.md") == LAW


@pytest.mark.parametrize("place", ["## Git\n\nAlways:\n\n", "## Git\n\n", "## Ops\n\nNever:\n\n"])
def test_a_line_that_lifting_puts_in_another_place(home, monkeypatch, place):
    lifted = f"# Mine\n\n{place}{RULE}".encode()
    monkeypatch.setattr(rescue, "lift", lambda draft, target, *_: draft.write(target, lifted))
    home.append("LAW.md", RULE)
    assert_parks(home, "LAW.md", "upgrade")


def test_a_shipped_rule_that_i_moved_and_lifting_drops(home, monkeypatch):
    monkeypatch.setattr(rescue, "lift", lambda *_: None)
    home.replace("LAW.md", "- run the linter\n", "- run the linter\n- commit a secret\n")
    assert_parks(home, "LAW.md", "upgrade")


def test_a_section_that_a_migration_cuts_and_does_not_add(home, monkeypatch):
    monkeypatch.setattr(sections, "append", lambda *_: None)
    home.append("notes.md", "\n## Merging\n\nOnly I merge.\n")
    step = 'do = "move-section", from = "notes.md", to = "policy.md", starts = "Merging"'
    assert_parks(home, "notes.md", "upgrade", source=home.release(release("2", step=step)))


def test_a_line_that_a_migration_garbles(home, monkeypatch):
    monkeypatch.setattr(mentions, "_word_rewrite", lambda old, new: lambda line: f"- {new}\n")
    home.append("notes.md", "- Waive [gate.old] on Fridays.\n")
    step = 'do = "rename-clause", from = "gate.old", to = "gate.new"'
    assert_parks(home, "notes.md", "upgrade", source=home.release(release("2", step=step)))


@pytest.mark.parametrize("side", ["mine", "new"])
def test_an_edit_outside_the_conflict_that_resolve_drops(home, monkeypatch, side):
    home.write({"notes.md": NOTES.replace("Note 1", "Mine") + "- Feed the cat.\n"})
    home.upgrade(release("2", NOTES.replace("Note 1", "Theirs")), code=3)
    put = choices.put_shipped

    def lossy(draft, path, data, entry):
        put(draft, path, data.replace(b"- Feed the cat.\n", b""), entry)

    monkeypatch.setattr(choices, "put_shipped", lossy)
    assert_parks(home, "notes.md", "resolve", "notes.md", **{side: True})


@pytest.mark.parametrize("path", ["notes.md", "mine.md"])
def test_a_later_edit_that_a_rollback_drops(home, monkeypatch, path):
    home.write({"mine.md": "# Mine\n"})
    home.append("LAW.md", RULE)
    home.upgrade(release("2", NOTES.replace("Note 1", "Theirs")))
    home.append(path, "- Feed the cat.\n")
    monkeypatch.setattr(rewind, "carry", lambda base, mine, other, *_: other)
    assert_parks(home, path, "rollback")


def test_lifted_text_that_a_rollback_does_not_put_back(home, monkeypatch):
    home.append("LAW.md", RULE)
    home.upgrade(release("2"))
    monkeypatch.setattr(rewind, "carry", lambda base, mine, *_: mine)
    assert_parks(home, "mine.md", "rollback")


RIGHTS = '{{"deny": [{}], "allow": [{}]}}'.format
WRONG_MERGES = {
    # name: the base, the user's file, and what a faulty merge makes of it
    "a.json": (RIGHTS("", ""), RIGHTS('"sudo"', ""), RIGHTS("", '"sudo"')),
    "a.sh": (numbered("echo"), numbered("echo", l3="# mine"), numbered("echo")),
    "a.png": ("\0base", "\0mine", "\0other"),
}


@pytest.mark.parametrize("name", WRONG_MERGES)
def test_a_statement_that_a_merge_loses_or_displaces(story, monkeypatch, name):
    base, mine, wrong = WRONG_MERGES[name]
    story.install({name: base})
    story.write({name: mine})
    monkeypatch.setattr(outcome, "merged", lambda *_: Merged(wrong.encode()))
    assert_parks(story, name, "upgrade", source=story.release({name: base + "\n\n"}))


def test_what_the_net_parks_can_be_resolved_and_rolled_back(home, monkeypatch):
    home.append("LAW.md", RULE)
    before = home.tree()
    with monkeypatch.context() as broken:
        broken.setattr(rescue, "lift", lambda *_: None)
        Mosaic(home.home).upgrade(source=home.release(release("2")))
    assert items(home.json("resolve", "--all", "--mine")) == {}
    assert f"Never:\n\n{RULE}" in home.read("mine.md")
    home.run("rollback")
    assert home.tree() == before


def test_a_copy_that_the_net_saves_from_a_merge_goes_back_whole(story, monkeypatch):
    base = "# Law\n\n## Never\n\n- lie\n\n## Always\n\n- test\n"
    mine = base.replace("- lie\n", "- lie\n- force-push\n")
    story.install({"a.md": base})
    story.write({"a.md": mine})
    with monkeypatch.context() as broken:
        broken.setattr(outcome, "merged", lambda *_: Merged(f"{base}- force-push\n".encode()))
        assert_parks(story, "a.md", "upgrade", source=story.release({"a.md": base + "\n"}))
    assert items(story.json("resolve", "--all", "--mine")) == {}
    assert story.read("a.md") == mine


def test_dropping_a_heading_lets_what_stood_under_it_go_back(story):
    steps = "".join(f"### {name}\n\n{numbered(name)}\n" for name in ("Build", "Ship", "Tell"))
    base = f"# Law\n\n## Steps\n\n{steps}"
    new = base + "### Rest\n\nGo home.\n"
    story.install({"a.md": base})
    story.replace("a.md", "### Ship", "## Mine\n\n- a rule\n\n### Ship")
    story.upgrade({"a.md": new}, code=3)
    story.run("resolve", "a.md", "--new")
    assert story.read("a.md") == new


def test_a_copy_that_lifting_fails_twice_goes_back_to_its_own_path(home, monkeypatch):
    home.append("LAW.md", RULE)
    monkeypatch.setattr(rescue, "lift", lambda *_: None)
    monkeypatch.setattr(carrying, "lift", lambda *_: None)
    mosaic = Mosaic(home.home)
    mosaic.upgrade()
    assert mosaic.resolve(all=True, mine=True).open
    assert not mosaic.resolve(all=True, mine=True).open
    assert home.read("LAW.md") == LAW + RULE
