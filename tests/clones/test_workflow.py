"""The example workflow's own steps, run against a local remote with a stand-in for `gh`."""

import os
import subprocess

import yaml
from clones.repos import clone, commit, committed, git, kit
from markdown_it import MarkdownIt

from mosaic_install import Mosaic

from story import MOSAIC, PROJECT, manifest, write_files
from systems import needs_sh

WORKFLOW = yaml.safe_load((PROJECT / "packaging/examples/upgrade-frameworks.yml").read_text())
STEPS = [step for step in WORKFLOW["jobs"]["upgrade"]["steps"] if "run" in step]
AWKWARD = '``` $(touch ran) `touch ran` "${{ github.token }}" @everyone ::error::x'
GH = """#!/bin/sh
case "$1 $2" in
  "pr list") if [ -e "$HOME/body" ]; then echo '[{"number":1}]'; else echo '[]'; fi ;;
  "pr create") echo "$@" > "$HOME/created"; shift $(($# - 1)); cp "$1" "$HOME/body" ;;
  "auth setup-git") ;;
  *) exit 1 ;;
esac
"""


def publish(source, version, **more):
    write_files(source, kit(version, **more))
    commit(source)
    git(source, "tag", f"v{version}.0.0")


def run_job(story, remote, number):
    """Returns its exit code and its log."""
    checkout, temp = clone(remote, story.root / f"job-{number}"), story.root / f"temp-{number}"
    temp.mkdir()
    tools = [str(story.root / "bin"), os.path.dirname(MOSAIC), story.env["PATH"]]
    env = story.env | WORKFLOW["env"] | {
        "PATH": os.pathsep.join(tools),
        "RUNNER_TEMP": str(temp),
        "GITHUB_STEP_SUMMARY": str(story.root / "summary"),
        "GITHUB_REF_NAME": "main",
        "GITHUB_RUN_ID": str(number),
        "GITHUB_RUN_ATTEMPT": "1",
    }  # fmt: skip
    log = ""
    for step in STEPS[1:]:  # the first installs mosaic
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(["bash", "-ec", step["run"]], cwd=checkout, env=env, **how)
        log += done.stdout
        if done.returncode:
            break
    assert not (checkout / "ran").exists()
    return done.returncode, log


@needs_sh
def test_an_upgrade_becomes_one_pull_request(story):
    assert not any("${{" in step["run"] for step in STEPS)
    write_files(story.root, {"bin/gh": GH})
    source, team, remote = (story.root / name for name in ("source", "team", "remote"))
    for folder in (source, team):
        git(story.root, "init", folder)
    publish(source, "1")
    Mosaic(team / ".agents").add(source.as_uri())
    commit(team)
    git(story.root, "clone", "--bare", team, remote)
    assert run_job(story, remote, 1) == (0, "Nothing has changed.\n")

    write_files(team, {".agents/bin/a.sh": kit("1")["bin/a.sh"] + "echo the team's\n"})
    commit(team)
    git(team, "push", remote, "main")
    publish(source, "2", **{"CHANGELOG.md": f"# Changes\n\n## 2\n\n- {AWKWARD}\n"})
    assert run_job(story, remote, 2) == (0, "")
    assert "--base main --head mosaic/upgrade-2-1" in (story.user / "created").read_text()
    *opening, report = MarkdownIt().parse((story.user / "body").read_text())
    assert "Some items are open" in opening[1].content and len(opening) == 3
    assert report.type == "code_block" and AWKWARD in " ".join(report.content.split())

    git(team, "pull", remote, "mosaic/upgrade-2-1")
    (item,) = Mosaic(team / ".agents").status().open
    assert committed(team, "the team's") == [f".agents/{item.path}"]
    assert "is waiting" in run_job(story, remote, 3)[1]

    source.rename(story.root / "gone")
    assert run_job(story, remote, 4)[0] == 1
    assert "The upgrade failed" in (story.root / "summary").read_text()
    assert git(remote, "branch", "--format=%(refname:short)").split() == [
        "main",
        "mosaic/upgrade-2-1",
    ]


@needs_sh
def test_no_pull_request_gets_the_runners_own_path(story):
    write_files(story.root, {"bin/gh": GH})
    source, team = story.root / "source", story.root / "team"
    for folder in (source, team):
        git(story.root, "init", folder)
    rules = manifest({"path": "a.md", "template": True}, version="1.0.0")
    publish(source, "1", **{"mosaic.toml": rules, "a.md": "Read {{ home }}/b.md\n"})
    Mosaic(team / ".agents").add(source.as_uri())
    commit(team)
    code, log = run_job(story, team, 1)
    assert code == 1 and "runner's path" in log and ".agents/a.md" in log
    assert not (story.user / "created").exists()
