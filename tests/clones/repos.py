"""Real repositories, and the small framework that the stories here put in them."""

import os
import subprocess

from story import manifest, numbered

IDENTITY = ("-c", "user.name=Sam", "-c", "user.email=sam@example.invalid")
_SETTINGS = ("-c", "init.defaultBranch=main", "-c", "gc.auto=0", "-c", "maintenance.auto=false")


def git(folder, *arguments, codes=(0,)):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
    command = ["git", "-C", folder, *IDENTITY, *_SETTINGS, *arguments]
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode in codes, (arguments, done.stdout, done.stderr)
    return done.stdout


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Save")


def committed(folder, text):
    """The files of the last commit that hold a text."""
    found = git(folder, "grep", "-lF", "-e", text, "HEAD", codes=(0, 1))
    return [line.removeprefix("HEAD:") for line in found.splitlines()]


def clone(origin, folder):
    git(origin, "clone", "--quiet", ".", folder)
    return folder


def kit(version, **more):
    """Edits of the law are lifted, and those of the scripts are parked."""
    rules = (
        {"path": "rules/LAW.md", "owner": "framework", "overrides": "policy/law.md"},
        {"path": "bin/", "owner": "framework"},
        {"path": "notes/"},
    )
    return {
        "mosaic.toml": manifest(*rules, version=version),
        "rules/LAW.md": f"# Law\n\n- Release {version} applies.\n" + numbered("- Rule"),
        "bin/a.sh": numbered("echo a", l1=f"echo release {version}"),
        "bin/b.sh": numbered("echo b", l1=f"echo release {version}"),
        "notes/todo.txt": numbered("todo"),
    } | more


def with_token(version, secret):
    files = kit(version, **{"auth.env": f"# {version}\nTOKEN={{{{ token }}}}\n"})
    files["mosaic.toml"] += '[[files]]\npath = "auth.env"\nowner = "generated"\n'
    files["mosaic.toml"] += f'[[questions]]\nkey = "token"\nsecret = {secret}\n'
    return files
