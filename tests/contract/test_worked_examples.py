"""Runs the guides: a `markdown PATH` fence is a file, and a `console` fence is a session."""

import re
import shlex

import pytest

from story import PROJECT, write_files


@pytest.mark.parametrize("page", ["contract", "rules", "reasoning"])
def test_the_guide_shows_what_happens(story, page):
    text = (PROJECT / f"docs/guides/{page}.md").read_text()
    fences = re.findall(r"(?ms)^```(markdown|console) ?(\S*)\n(.*?)^```", text)
    assert {kind for kind, _, _ in fences} == {"markdown", "console"}
    for kind, path, body in fences:
        if kind == "markdown":
            write_files(story.root if path.startswith("./") else story.home, {path: body})
        for turn in body.split("$ mosaic ")[1:]:
            command, _, shown = turn.partition("\n")
            done = story.run(*shlex.split(command), code=None)
            assert (done.stdout, done.stderr) == (shown, "")
