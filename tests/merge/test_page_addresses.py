"""Both sides edit a model of a page, so the right place of every rule is known without a reader."""

import re
from collections import Counter
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install.merge.three_way import merge

ACTIONS = ["add", "add", "share", "remove", "reword", "reword", "move", "rename", "split", "join"]
ACTIONS += ["add section", "move section", "remove section"]

# How a section's title and a rule are written. A rule is its name and two words.
LAYOUTS = {
    "list.md": ("\n## {}\n\n", "- Do {} with *{}* and {}.\n"),
    "lead-ins.md": ("\nFor {}:\n\n", "- Do {} with *{}* and {}.\n"),
    "nested.md": ("- In {}\n", "  - Do {} with *{}* and {}.\n"),
    "prose.md": ("\n## {}\n", "\nDo {} with *{}*\nand {}.\n"),
    "table.md": ("\n| {} | a | b |\n|---|---|---|\n", "| {} | {} | {} |\n"),
    "run.sh": ("\n# {}\n", "run {} --with {} --and {}\n"),
}


@st.composite
def models(draw):
    """The base, mine and new. Each is a list of sections, and a section is [title, *rules]."""
    numbers = count()

    def rule():
        return f"rule{next(numbers)}", f"word{next(numbers)}", f"word{next(numbers)}"

    def title():
        return f"title{next(numbers)}"

    def up_to(most, least=0):
        return draw(st.integers(least, most))

    def edited(page):
        page = [list(section) for section in page]
        unshared = [shared]
        for action in draw(st.lists(st.sampled_from(ACTIONS), min_size=1, max_size=3)):
            at = up_to(len(page) - 1)
            section = page[at]
            index = up_to(len(section), 1)
            if action == "add" or (action == "share" and unshared):
                section.insert(index, rule() if action == "add" else unshared.pop())
            elif action == "rename":
                section[0] = title()
            elif action == "split":
                page[at : at + 1] = [section[:index], [title(), *section[index:]]]
            elif action == "join" and at:
                page[at - 1] += page.pop(at)[1:]
            elif action == "add section":
                page.insert(up_to(len(page)), [title(), rule()])
            elif action == "move section":
                page.insert(up_to(len(page) - 1), page.pop(at))
            elif action == "remove section" and len(page) > 1:
                del page[at]
            elif index == len(section) or section[index] == shared:
                continue
            elif action == "remove":
                del section[index]
            elif action == "reword":
                words = list(section[index])
                words[up_to(2, 1)] = f"word{next(numbers)}"
                section[index] = tuple(words)
            elif action == "move":
                moved, target = section.pop(index), page[up_to(len(page) - 1)]
                target.insert(up_to(len(target), 1), moved)
        return page

    shared = rule()
    base = [[title(), *(rule() for _ in range(up_to(4, 1)))] for _ in range(up_to(3, 1))]
    return base, edited(base), edited(base)


def written(page, name, restyled=False):
    heading, line = LAYOUTS[name]
    if restyled:
        line = line.replace("*", "_").replace("- Do", "* Do").replace("_\nand", "_ and")
    sections = (
        heading.format(title) + "".join(line.format(*r) for r in rules) for title, *rules in page
    )
    return "".join(sections).lstrip("\n").encode()


def rules_in(data):
    """Each rule's name, its words, and the title above it."""
    found, title = [], None
    for match in re.finditer(r"(title\d+)|(rule\d+)\D+?(word\d+)\D+?(word\d+)", data.decode()):
        title = match[1] or title
        if match[2]:
            found.append((match[2], match.group(3, 4), title))
    return found


def check_clean(versions, data, has_addresses):
    base, mine, new = ({name: rest for name, *rest in rules_in(text)} for text in versions)
    result = rules_in(data)
    names = Counter(name for name, _, _ in result)
    added = (mine.keys() | new.keys()) - base.keys()
    assert names.keys() == added | (mine.keys() & new.keys()), "lost or revived"
    assert len({(name, title) for name, _, title in result}) == len(result), "doubled"
    for name, words, title in result:
        assert names[name] == 1 or name in added, "doubled"
        sides = [side[name] for side in (mine, new) if name in side]
        old_words, old_title = base.get(name, (None, None))
        assert {words} == ({own for own, _ in sides} - {old_words} or {old_words}), "mixed"
        if has_addresses:
            assert title in ({own for _, own in sides} - {old_title} or {old_title}), "displaced"


@pytest.mark.parametrize("name", LAYOUTS)
@settings(max_examples=150, derandomize=True, deadline=None)
@given(models(), st.booleans())
def test_no_rule_is_displaced_doubled_or_revived(name, pages, restyled):
    base, mine, new = pages
    versions = written(base, name), written(mine, name), written(new, name, restyled)
    merged = merge(*versions, name)
    if merged.data is not None:
        check_clean(versions, merged.data, has_addresses=name.endswith(".md"))
    old = {rule[:2] for rule in rules_in(versions[0])}
    for side, own in zip(("mine", "new"), versions[1:], strict=True):
        picked = {rule[:2] for rule in rules_in(merged.pick([side] * len(merged.conflicts)))}
        assert {rule[:2] for rule in rules_in(own)} - old <= picked
