"""Code whose blocks one side has indented anew."""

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
