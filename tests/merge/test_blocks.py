from hypothesis import given
from hypothesis import strategies as st

from mosaic_install.text.markdown import split

PAGE = """\
---
name: x
---
Title
=====
A paragraph
on two lines.
## Rules ##
- one
  - nested

  ```
# not a heading
  ```
- two
lazy

| a | b |
|---|---|

~~~
- not an item
~~~
<!--
# hidden
-->
# Next
"""


def test_a_page():
    assert [(block.kind, block.start, block.end, block.headings) for block in split(PAGE)] == [
        ("front", 0, 3, ()),
        ("heading", 3, 5, ()),
        ("paragraph", 5, 7, ("Title",)),
        ("heading", 7, 8, ("Title",)),
        ("item", 8, 14, ("Title", "Rules")),
        ("item", 14, 16, ("Title", "Rules")),
        ("row", 17, 18, ("Title", "Rules")),
        ("row", 18, 19, ("Title", "Rules")),
        ("fence", 20, 23, ("Title", "Rules")),
        ("paragraph", 23, 26, ("Title", "Rules")),
        ("heading", 26, 27, ()),
    ]


@given(st.lists(st.sampled_from([*PAGE.split("\n"), " ", "\t- x", "***", "1.", "a | b", "\f"])))
def test_every_line_with_text_is_in_exactly_one_block(lines):
    blocks = split("\n".join(lines))
    covered = [index for block in blocks for index in range(block.start, block.end)]
    assert covered == sorted(set(covered))
    assert {index for index, line in enumerate(lines) if line.strip()} <= set(covered)
    assert all(block.text == "\n".join(lines[block.start : block.end]) for block in blocks)
