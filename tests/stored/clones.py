"""Homes that are clones of one repository."""

import subprocess

from story import Story


def git(story, *words, check=True):
    person = ("-c", "user.name=Sam", "-c", "user.email=sam@example.invalid")
    env = story.env | {"GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", *person, *map(str, words)], cwd=story.home, env=env, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def commit(story):
    if not story.has(".git"):
        git(story, "init", "-qb", "main")
    git(story, "add", "-A")
    git(story, "commit", "-qm", "Change the home", "--allow-empty")


def clone(story, name="other"):
    commit(story)
    other = Story(story.root / name)
    git(story, "clone", "-q", story.home, other.home)
    return other


def pull(story, other, check=True):
    """Commit both, and merge the other's commits. Returns the paths in conflict."""
    commit(story)
    commit(other)
    git(story, "pull", "-q", "--no-rebase", "--no-edit", other.home, "main", check=check)
    return git(story, "diff", "--name-only", "--diff-filter=U").stdout.split()


def committed(story):
    """All that git is given of mosaic's own folder, by file name."""
    commit(story)
    paths = git(story, "ls-files", ".mosaic").stdout.split()
    return {path.removeprefix(".mosaic/"): story.read(path) for path in paths}
