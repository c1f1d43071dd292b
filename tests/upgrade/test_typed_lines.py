"""Lines typed into a shipped paragraph, with no blank line to set them apart."""

import pytest

from story import items, manifest, numbered

SENTENCES = (
    "Run the whole test suite on your own machine before you push.\n"
    "Ask a second person to read every change that you make.\n"
)
WRAPPED = "Run the whole test suite on your own machine before you push a change to\nGitHub.\n"


def upgraded(story, shipped, edited, code):
    rules = manifest({"path": "RULES.md", "owner": "framework", "overrides": "mine.md"})
    story.install({"mosaic.toml": rules, "RULES.md": f"# Rules\n\n{shipped}"})
    story.write({"RULES.md": f"# Rules\n\n{edited}"})
    return story.upgrade({"mosaic.toml": rules, "RULES.md": "# Rules\n\nAll new.\n"}, code=code)


@pytest.mark.parametrize(
    ("shipped", "edited"),
    [
        (numbered("rule"), numbered("rule") + "feed the cat\n"),
        (numbered("rule"), numbered("rule", l4="rule line 4\nfeed the cat")),
        (SENTENCES, SENTENCES.replace("push.\n", "push.\nFeed the cat.\n")),
    ],
)
def test_a_line_that_stands_alone_is_lifted_without_the_old_law(story, shipped, edited):
    upgraded(story, shipped, edited, code=0)
    assert "eed the cat" in story.read("mine.md")
    assert not any(line in story.read("mine.md") for line in shipped.splitlines())


@pytest.mark.parametrize(
    "edited", [WRAPPED.replace("to\n", "to\nGitLab or\n"), WRAPPED + "unless it is a draft.\n"]
)
def test_a_line_that_goes_on_with_a_sentence_rewords_it(story, edited):
    assert items(upgraded(story, WRAPPED, edited, code=3)) == {"mine.md": "reworded"}
    assert edited in story.read("mine.md")
