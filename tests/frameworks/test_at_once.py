"""All of a home's sources are asked at the same time."""

import shlex

from stored.homes import tag_release

from frameworks.steps import listed
from systems import needs_sh

# Stands in for ssh, and answers only once all three have called.
_GATE = """
touch "$GATE/$$"
for _ in $(seq 300); do [ "$(ls "$GATE" | wc -l)" -ge 3 ] && eval "exec $2"; sleep 0.1; done
exit 1
"""


@needs_sh
def test_no_source_waits_for_another_to_answer(story):
    for name in ("garden", "kitchen", "attic"):
        (story.root / name).mkdir()
        tag_release(story.root / name, 1)
        story.run("add", (story.root / name).as_uri(), "--into", name)
    tag_release(story.root / "kitchen", 2)
    (story.user / ".gitconfig").write_text('[url "ssh://gate/"]\ninsteadOf = file:///\n')
    (story.root / "gate").mkdir()
    env = {
        "GATE": str(story.root / "gate"),
        "GIT_SSH_COMMAND": f"sh -c {shlex.quote(_GATE)} ssh",
        "GIT_SSH_VARIANT": "simple",
    }
    assert {row["available"] for row in listed(story).values()} == {None}
    assert not list((story.root / "gate").iterdir())
    rows = listed(story, "--outdated", env=env).values()
    assert [row["available"] for row in rows] == ["1.0.0", "2.0.0", "1.0.0"]
