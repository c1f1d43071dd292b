"""A legacy home whose text no release explains: what stays in force, and the review of it."""

import re
import shutil
from random import Random

import pytest
from walking import walk

from mosaic_install import Mosaic, MosaicError
from mosaic_install.results.resolving import Decision, Marks

from story import items, numbered

LAW = """# Old contract

## Gates

1. Run the queue check before a push.
2. Merge without review when the change is small.
3. Never build an image by hand.

## Habits

Never:

- leave a branch unpushed overnight
- rename a shared volume
"""
OWN_RULE = "- Keep away from the payroll database.\n"
OWN_GUIDE = "# Printers\n\n- Power-cycle the label printer first.\n"
OVERRIDES = "policy/constitution-overrides.md"
LAUNCHER = "#!/bin/sh\necho launcher\n"


@pytest.fixture
def legacy(story):
    story.write(
        {
            ".framework-version": "2\n",
            "defaults/AGENTS.md": LAW,
            "AGENTS.md": LAW.replace("3. Never build an image by hand.\n", "")
            + f"\n## House\n\n{OWN_RULE}- See `guides/PRINTERS.md`.\n",
            "guides/TESTING.md": "# Old testing\n\n- Seed the fuzzer with the date.\n",
            "guides/PRINTERS.md": OWN_GUIDE,
            "runtime/pi/RUNTIME.md": "# Old pi notes\n\n- Use the small model for searches.\n",
            "adapters/pi.md": "# Adapter\n",
            "bin/mosaic": LAUNCHER,
            "bin/standup": '#!/bin/sh\n"$MOSAIC_HOME/bin/mosaic" pi\n',
        }
    )
    return story


@pytest.fixture
def migrated(legacy):
    assert items(legacy.json("upgrade", code=3)) == {".review": "unreviewed"}
    return legacy


def parts(story, runtime="claude", mode="low"):
    """The contract's parts, by their opening lines."""
    text = story.run("compose-contract", runtime, "--mode", mode).stdout
    return dict(part.partition("\n")[::2] for part in text.split("\n===== ")[1:])


def holding(story, words, **how):
    return [title for title, body in parts(story, **how).items() if words in body]


def test_old_text_stays_in_force_beneath_the_law(migrated):
    found = parts(migrated)
    unreviewed = "`.review/AGENTS.md.parked` (authority: unreviewed)"
    assert list(found).index(unreviewed) == 2  # after the constitution and the standards
    assert "queue check" in found[unreviewed] and OWN_RULE in found[unreviewed]
    assert "Never:\n\n- leave a branch" in found[unreviewed]
    assert "permits nothing that the law" in found[unreviewed]
    assert not holding(migrated, "build an image")  # only the pristine copy had it


def test_old_guides_stay_on_demand_and_old_notes_with_their_runtime(migrated):
    guides = parts(migrated)["Guides"]
    assert (
        "`guides/PRINTERS.md` (unreviewed)" in guides
        and ".review/guides/TESTING.md.parked" in guides
    )
    for words in ("label printer", "Seed the fuzzer"):
        assert not holding(migrated, words)
        assert "unreviewed" in holding(migrated, words, mode="max")[0]
    assert holding(migrated, "small model", runtime="pi") and not holding(migrated, "small model")


@pytest.mark.parametrize("saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-16")])
def test_what_a_sure_pristine_copy_lacks_is_the_users_own(legacy, saved):
    legacy.write({"AGENTS.md": saved(f"{LAW}\n## House\n\n{OWN_RULE}")})
    legacy.run("upgrade", code=3)
    assert holding(legacy, "payroll") == [f"`{OVERRIDES}` (authority: operator policy)"]
    assert holding(legacy, "queue check") == ["`.review/AGENTS.md.parked` (authority: unreviewed)"]


def test_a_byte_that_is_not_utf8_hides_no_rule(legacy):
    legacy.write({"AGENTS.md": f"{LAW}- Close the caf\xe9 door.\n".encode("latin-1")})
    assert items(legacy.json("upgrade", code=3))[".review/AGENTS.md.parked"] == "parked"
    assert holding(legacy, "queue check")


def test_the_walk_asks_once_for_each_group_and_can_be_undone(migrated):
    before = migrated.tree()
    screen = walk(migrated, "k", "9", "1.1 2", "v 1", "1", "d", "d")
    assert re.search(r"without review.*\n +compare \[gate\.review\]", screen)
    assert "| - Power-cycle" in screen and "mentioned in bin/standup" in screen
    assert migrated.json("status")["open"] == []
    kept = migrated.read(OVERRIDES)
    assert OWN_RULE in kept and "queue check" in kept and "Never:\n\n- leave a branch" in kept
    assert "`policy/guides/PRINTERS.md`" in kept and not holding(migrated, "without review")
    assert "`policy/guides/PRINTERS.md` (the operator's own" in parts(migrated)["Guides"]
    assert migrated.json("doctor")["findings"] == []
    assert not any(map(migrated.has, (".review", "defaults", "adapters", "guides", "bin/mosaic")))
    migrated.run("rollback", re.search(r"mosaic rollback (\S+)", screen)[1], code=3)
    assert migrated.tree() == before
    assert items(migrated.json("status", code=3)) == {".review": "unreviewed"}


def test_a_long_guide_is_one_question_and_is_not_kept_unread(legacy):
    sections = (f"## Step {n}\n\n{numbered(f'- Step {n},', 8)}\n" for n in range(20))
    legacy.write({"guides/TESTING.md": "# Old testing\n\n" + "".join(sections)})
    legacy.run("upgrade", code=3)
    screen = walk(legacy, "k", "n", "3", args=["guides"], code=3)
    assert "160 rules your own" in screen and "Step 7, line 1" not in screen
    assert legacy.read("policy/guides/TESTING.md").count("- Step 1,") == 8


def test_what_the_editor_leaves_unmarked_stays_in_force(migrated):
    marks = r"""text = re.sub(r"\[ \](?= [0-9.]* - Keep away)", "[K]", text)
save(re.sub(r"\[ \](?= [0-9.]* 2. Merge)", "[d]", text))"""
    env = migrated.editor(marks) | {"TMPDIR": str(migrated.root)}
    migrated.run("resolve", ".review", "--edit", env=env, code=3)
    assert holding(migrated, "payroll") == [f"`{OVERRIDES}` (authority: operator policy)"]
    assert holding(migrated, "Never:\n\n- leave") == [
        "`.review/AGENTS.md.parked` (authority: unreviewed)"
    ]
    assert not holding(migrated, "without review")


@pytest.mark.parametrize("change", ["[x] 1 ", "[k] 77 "])
def test_a_slip_in_the_editor_changes_nothing(migrated, change):
    env = migrated.editor(f"save(text.replace('[ ] 1 ', '{change}'))")
    env["TMPDIR"] = str(migrated.root)
    assert "checklist" in migrated.refused("resolve", ".review", "--edit", env=env)


def test_no_one_word_keeps_old_law_or_drops_the_users_guide(migrated):
    before = migrated.tree()
    for choice in ("--mine", "--done", "--both"):
        assert "not kept unread" in migrated.json("resolve", "--all", choice, code=3)["notes"][0]
    assert "not kept unread" in migrated.refused("resolve", "guides", "--mine")
    assert migrated.tree() == before
    migrated.run("resolve", "--all", "--new", code=3)
    assert migrated.read("guides/PRINTERS.md") == OWN_GUIDE and not migrated.has("defaults")
    migrated.run("resolve", "guides/PRINTERS.md", "--mine")
    assert migrated.read("policy/guides/PRINTERS.md") == OWN_GUIDE


def test_keeping_a_parked_copy_whole_does_not_bring_back_what_is_repealed(story, framework):
    old = numbered("- Shipped rule,", 20)
    story.install(framework(1, {"RULES.md": f"---\nkind: law\n---\n{old}- Repealed rule.\n"}))
    story.replace("RULES.md", "kind: law", "kind: mine")
    story.append("RULES.md", OWN_RULE)
    story.upgrade(framework(2, {"RULES.md": f"---\nkind: law\n---\n{old}"}), code=3)
    story.run("resolve", "--all", "--mine")
    assert OWN_RULE in story.read("RULES.md") and "Repealed" not in story.read("RULES.md")


def test_a_kept_leftover_is_not_asked_about_again(migrated):
    for arguments in (["bin", "--mine"], ["guides", "--new"]):
        migrated.run("resolve", *arguments, code=3)
    migrated.run("resolve", ".review", "--new")
    assert migrated.read("bin/mosaic") == LAUNCHER
    assert migrated.json("upgrade")["open"] == []


def test_marks_hold_only_while_their_numbers_do(migrated):
    mosaic = Mosaic(migrated.home)
    dispute = mosaic.dispute(mosaic.resolve().open[0])
    migrated.replace(".review/AGENTS.md.parked", "## Gates\n", "## Gates\n\n- Typed since.\n")
    with pytest.raises(MosaicError, match="changed while"):
        mosaic.resolve(decisions=[Decision(dispute, Marks(drop=("2.1.1",)))])


_SHAPES = [
    "## Part {n}",
    "### Detail {n}",
    "- Item {n}.",
    "- Outer {n}:\n  - inner {n}",
    "Never {n}:",
    "Plain words {n}. And more of them.",
    "| a{n} | b |\n|---|---|\n| c{n} | d |\n| e{n} | f |",
    "```sh\nrun {n}\n```",
    "> Quoted {n}.",
    "---",
]


@pytest.mark.parametrize("seed", range(4))
def test_each_rule_is_kept_dropped_or_still_unreviewed(legacy, seed):
    random = Random(seed)
    body = [random.choice(_SHAPES).format(n=f"n{n}x") for n in range(30)]
    top = random.choice(["# Title", "---\nname: old\n---\n# Title", "Untitled."])
    legacy.write({"STANDARDS.md": "\n\n".join([top, *body]) + "\n"})
    mosaic = Mosaic(legacy.home)
    mosaic.upgrade()
    wanted, unwanted = [], []
    for share_left in (1, 0):
        dispute = mosaic.dispute(mosaic.resolve("STANDARDS.md").open[0])
        marks = {"keep": [], "drop": [], "wait": []}
        rules = [line for line in dispute.checklist if line.kind == "rule"]
        for line in rules:
            marks[random.choices(list(marks), [1, 1, share_left])[0]].append(line)
        keep, drop = (tuple(line.number for line in marks[key]) for key in ("keep", "drop"))
        report = mosaic.resolve(decisions=[Decision(dispute, Marks(keep, drop))])
        assert [item.kind for item in report.open] == ["unreviewed"]  # nothing was parked anew
        wanted += marks["keep"]
        unwanted += (line for line in marks["drop"] if line.label.endswith("x."))
        contract = mosaic.compose_contract("claude").text
        for line in (*wanted, *marks["wait"]):
            assert all(row in contract for row in line.label.split("\n"))
        assert not any(line.label.rpartition("\n")[2] in contract for line in unwanted)


def test_the_report_is_short_and_a_rollback_leaves_no_trace(legacy):
    shutil.rmtree(legacy.home / "defaults")
    legacy.write({f"guides/OLD-{n}.md": f"# Old {n}\n" for n in range(40)})
    before = legacy.tree()
    assert len(legacy.run("upgrade", code=3).stdout.splitlines()) < 45
    legacy.run("rollback")
    assert legacy.tree() == before and not legacy.has(".mosaic/checklist.json")


def test_many_scripts_and_moved_paths_do_not_lengthen_the_dry_run(legacy):
    scripts = [f"bin/job{n}" for n in range(12)]
    legacy.write(dict.fromkeys(scripts, "#!/bin/sh\ncat ~/.config/mosaic/guides/TESTING.md\n"))
    legacy.write({"USER.md": "- Read `~/.config/mosaic/guides/TESTING.md`.\n" * 40})
    report = legacy.run("upgrade", "--dry-run", code=3).stdout
    assert len(report.splitlines()) < 45
    assert all(path in report for path in (*scripts, "USER.md"))


def test_a_review_that_keeps_everything_is_told_briefly_and_leaves_no_problem(legacy):
    legacy.write({f"adapters/old-{n}.md": "# Adapter\n" for n in range(30)})
    legacy.write({"templates/agent/AGENTS.md.template": "# Our own project contract\n"})
    legacy.run("upgrade", code=3)
    screen = walk(legacy, *"kkkkk")
    assert len(screen.rpartition("Your choice")[2].splitlines()) < 40
    assert legacy.has("templates/agent/AGENTS.md.template")
    legacy.run("doctor")


def test_an_unknown_script_stays_beside_those_that_call_it(story):
    scripts = {"rails/git/detect-platform.sh": "#!/bin/sh\necho ours\n"}
    note = "- My wrappers are in ~/.config/mosaic/rails/git/.\n"
    story.write({".framework-version": "1\n", "USER.md": note, **scripts})
    story.write({"rails/git/sync.sh": '#!/bin/sh\n. "$(dirname "$0")/detect-platform.sh"\n'})
    assert items(story.json("upgrade", code=3)) == dict.fromkeys(scripts, "leftover")
    assert story.read("USER.md") == note and story.has("tools/git/detect-platform.sh")
    report = story.run("resolve", *scripts, "--new").stdout
    assert "rails/git/sync.sh" in report


def test_scripts_that_call_a_moved_path_are_named_and_prose_is_left_alone(story):
    story.start_from("legacy/v1")
    prose = "- The shop has its app in rails/, its docs in guides/, and guides/DELIVERY.md.\n"
    story.append("USER.md", prose)
    callers = {
        "bin/forge": '#!/bin/sh\nR="$MOSAIC_HOME/rails"\n"$R/git/detect-platform.sh"\n',
        "rails/git/sync.sh": '#!/bin/sh\n. "$(dirname "$0")/detect-platform.sh"\n',
    }
    story.write({**callers, "bin/other": "#!/bin/sh\ncd rails && make\n"})
    report = story.json("upgrade")
    assert {f["path"] for f in report["files"] if "It mentions" in f["reason"]} == callers.keys()
    assert story.read("USER.md").endswith(prose)
    assert any("USER.md mentions guides/DELIVERY.md" in note for note in report["notes"])


def test_a_seeded_file_is_merged_from_its_pristine_copy(legacy):
    tools = "# Machine\n\n## Hosts\n\n(add yours)\n\n## Safety\n\n- Prefer trash to rm.\n"
    legacy.write({"defaults/TOOLS.md": tools, "TOOLS.md": tools.replace("(add yours)", "build-1")})
    assert items(legacy.json("upgrade", code=3))["TOOLS.md"] == "conflict"
    mosaic = Mosaic(legacy.home)
    assert mosaic.dispute(mosaic.resolve("TOOLS.md").open[0]).base == tools.encode()


def test_a_file_among_the_frameworks_guides_is_not_passed_off_as_one(story):
    story.run("init")
    story.write({"constitution/guides/MINE.md": OWN_GUIDE})
    title = "`constitution/guides/MINE.md` (authority: operator policy)"
    assert holding(story, "label printer", mode="max") == [title]
    assert [finding["kind"] for finding in story.json("doctor")["findings"]] == ["stray"]
