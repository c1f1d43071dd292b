"""Code whose blocks one side has indented anew."""

import pytest

from mosaic_install.merge.three_way import merge

from story import numbered

TOP, END = numbered("top", 8), numbered("end", 8)


def merged(*texts):
    return merge(*(text.encode() for text in texts), "init.lua")


def test_an_edit_follows_a_line_that_the_release_indents():
    base = "opt.wrap = false\nopt.width = 80\nopt.list = true\n"
    new = "do\n  opt.wrap = false\n  opt.width = 80\n  opt.list = true\n  opt.mouse = 1\nend\n"
    assert merged(base, base.replace("80", "99"), new).data == new.replace("80", "99").encode()


def test_a_line_that_both_change_is_a_conflict_at_any_depth():
    base = "opt.wrap = false\nopt.width = 80\n"
    new = "do\n  opt.wrap = false\n  opt.width = 70\nend\n"
    assert merged(base, base.replace("80", "99"), new).data is None


def test_taking_a_side_splits_no_block():
    base = f"{TOP}setup {{\n  width = 80,\n  a = 1,\n  b = 2,\n  c = 3,\n}}\n{END}"
    new = base.replace("setup {\n  width = 80,", "run(setup({\n  size = 70,")
    new = new.replace("3,\n}", "3,\n}))").replace("top line 1", "better")
    mine = base.replace("80", "99").replace("end line 8", "mine")
    result = merged(base, mine, new)
    ours, theirs = (result.pick([side] * len(result.conflicts)) for side in ("mine", "new"))
    assert ours.decode() == mine.replace("top line 1", "better")
    assert theirs.decode() == new.replace("end line 8", "mine")


@pytest.mark.parametrize(
    ("edited", "new"),
    [
        ("# run(job)", "start()\nif ready then\n  run(job)\nend\nstop()\n"),
        ("run(job, 2)", "start()\nstop()\nfunction retry()\n  run(job)\nend\n"),
    ],
)
def test_an_edit_does_not_follow_a_lone_line_into_a_block(edited, new):
    base = "start()\nrun(job)\nstop()\n"
    assert merged(base, base.replace("run(job)", edited), new).data is None


@pytest.mark.parametrize("is_old_block_kept", [True, False])
def test_an_edit_does_not_follow_bare_keywords_into_another_block(is_old_block_kept):
    block = "if has fzf; then\n  setup\nelse\n  exit 1\nfi\n"
    other = "update() {\n  if signed; then\n    install\n  else\n    exit 1\n  fi\n}\n"
    kept = block.replace("exit 1", "die missing") if is_old_block_kept else ""
    base = TOP + block + END
    assert merged(base, base.replace("exit 1", "exit 0"), TOP + kept + END + other).data is None


def test_a_line_added_under_a_reworded_head_stays_out_of_a_conflict():
    base = f"function f(a)\n  one()\n  two()\nend\nfunction g()\n  log()\nend\n{TOP}"
    mine = base.replace("f(a)", "f(a, b)").replace("top line 8", "mine")
    new = base.replace("  two()\n", "  log()\n  two()\n").replace("top line 8", "theirs")
    assert [each.mine for each in merged(base, mine, new).conflicts] == ["mine\n"]
