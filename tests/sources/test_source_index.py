"""A large folder source is not read again while it is unchanged, and that hides no edit."""

import json
import os
import subprocess
import sys
import time

import pytest

from story import MOSAIC, actions, write_files
from systems import needs_strace

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no change time")
INDEX = ".mosaic/local/source-index.json"


@pytest.fixture
def source(story):
    folder = story.release({f"docs/{n}.md": f"Text {n:03}.\n" for n in range(250)})
    time.sleep(0.05)  # a file that has only just been written is never indexed
    story.run("init", "--source", folder)
    assert len(json.loads(story.read(INDEX))[str(folder)]) == 250
    return folder


@needs_strace
def test_only_the_changed_file_is_opened(story, source):
    write_files(source, {"docs/7.md": "New text.\n"})
    trace = story.root / "trace"
    command = ["strace", "-f", "-e", "trace=openat", "-o", trace, MOSAIC, "upgrade", "--dry-run"]
    subprocess.run(command, env=story.env, check=True, capture_output=True)
    opened = [line for line in trace.read_text().splitlines() if f"{source}/docs/" in line]
    assert len(opened) == 1 and "docs/7.md" in opened[0]


def test_an_edit_arrives_that_keeps_the_size_and_the_time(story, source):
    file = source / "docs/7.md"
    before = file.stat()
    file.write_bytes(b"Text new.\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    (source / "docs/8.md").chmod(0o755)
    assert actions(story.json("upgrade")).keys() == {"docs/7.md", "docs/8.md"}
    assert story.read("docs/7.md") == "Text new.\n"


def test_a_damaged_index_is_passed_over(story, source):
    keys = json.loads(story.read(INDEX))[str(source)]
    wrong = (dict.fromkeys(keys, "f" * 40), dict.fromkeys(keys, 1), 1)
    for damage in ("\0" * 9, *(json.dumps({str(source): each}) for each in wrong)):
        story.write({INDEX: damage})
        assert not story.json("upgrade")["changed"]
