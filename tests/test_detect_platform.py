"""The bundled detect-platform.sh, run in real repositories. Remotes are named, never contacted."""

import os
import subprocess
from pathlib import Path

import pytest

from systems import needs_sh

pytestmark = needs_sh

SCRIPT = Path(__file__).parent.parent / "framework/tools/git/detect-platform.sh"


def run(folder, *command):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
    }
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def git(folder, *arguments):
    run(folder, "git", *arguments).check_returncode()


def refusal(result):
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init")
    return tmp_path


@pytest.mark.parametrize(
    ("url", "forge"),
    [
        ("https://github.com/acme/app.git", "github"),
        ("git@github.com:acme/app.git", "github"),
        ("github.com:acme/app.git", "github"),
        ("ssh://git@ssh.github.com:443/acme/app.git", "github"),
        ("https://user:password@GitHub.com/acme/app", "github"),
        ("https://gitlab.com/acme/github.com.git", "gitlab"),
        ("ssh://git@gitlab.example.com:2222/acme/app.git", "gitlab"),
        ("https://gitea.example.com:3000/acme/app", "gitea"),
        ("git@codeberg.org:acme/app.git", "gitea"),
        ("git@bitbucket.org:acme/app.git", "bitbucket"),
    ],
)
def test_the_host_names_the_forge(repository, url, forge):
    git(repository, "remote", "add", "origin", url)
    result = run(repository, SCRIPT)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{forge}\n", "")


@pytest.mark.parametrize(
    "url",
    [
        "https://user:password@git.example.com/acme/app.git",
        "https://github.com.example.com/acme/app.git",
        "https://github.com@example.com/acme/app.git",
        "/srv/github.com/app.git",
        "file:///srv/github.com/app.git",
        "github.com/acme/app",
    ],
)
def test_another_host_is_not_guessed_and_its_url_is_not_printed(repository, url):
    git(repository, "remote", "add", "origin", url)
    assert refusal(run(repository, SCRIPT)) == (
        "detect-platform: cannot tell what hosts 'origin'. "
        "Name it with: git config mosaic.platform FORGE"
    )


def test_the_user_names_a_forge_that_its_host_does_not(repository):
    git(repository, "remote", "add", "origin", "https://git.example.com/acme/app.git")
    git(repository, "config", "mosaic.platform", "gitea")
    assert run(repository, SCRIPT).stdout == "gitea\n"


def test_a_misspelt_forge_is_refused(repository):
    git(repository, "config", "mosaic.platform", "gitee")
    assert "mosaic.platform is 'gitee'" in refusal(run(repository, SCRIPT))


def test_another_remote_can_be_named(repository):
    git(repository, "remote", "add", "origin", "https://github.com/acme/app.git")
    git(repository, "remote", "add", "mirror", "https://gitlab.com/acme/app.git")
    assert run(repository, SCRIPT, "mirror").stdout == "gitlab\n"


def test_a_url_alias_is_expanded(repository):
    git(repository, "config", "url.https://github.com/.insteadOf", "hub:")
    git(repository, "remote", "add", "origin", "hub:acme/app")
    assert run(repository, SCRIPT).stdout == "github\n"


def test_a_missing_remote_is_named(repository):
    assert "no remote named 'origin'" in refusal(run(repository, SCRIPT))


def test_outside_a_repository_it_says_so(tmp_path):
    assert "no usable repository" in refusal(run(tmp_path, SCRIPT))
