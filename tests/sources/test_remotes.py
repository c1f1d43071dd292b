"""Calling a remote: the cache, credentials, prompts and the caller's environment."""

import os
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosaic_install.errors import MosaicError
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import open_home
from mosaic_install.sources.gathering import open_all
from mosaic_install.sources.git.address import parse_url
from mosaic_install.sources.origin import Fetching, SourceOptions
from mosaic_install.sources.source import open_source

from story import tree, write_files
from systems import delete, needs_sh

SECRET = "s3cr3t"


@pytest.fixture
def released(repo):
    repo.commit({"a.md": "one\n"}, "v1")
    return repo


def holders(folder):
    return [p for p in folder.rglob("*") if p.is_file() and SECRET.encode() in p.read_bytes()]


def test_status_knows_what_a_dry_run_fetched_and_never_calls_the_remote(story, released):
    story.run("init", "--source", released.url)
    released.commit({"a.md": "two\n"}, "v2")
    assert story.json("status")["behind"] is False
    home = story.tree(everything=True)
    story.run("upgrade", "--dry-run")
    assert story.tree(everything=True) == home
    delete(released.path)
    before = tree(story.user, everything=True)
    assert story.json("status", "--check", code=3)["available"] == "2"
    assert tree(story.user, everything=True) == before
    assert story.json("upgrade", code=1)["error"]["kind"] == "unreachable"
    assert story.tree(everything=True) == home


def test_status_sees_a_new_tag_in_a_repository_named_by_its_path(story, released):
    story.run("init", "--source", released.path)
    released.commit({"a.md": "two\n"}, "v1.9")
    released.git("pack-refs", "--all")
    assert story.json("status", "--check", code=3)["available"] == "1.9"
    released.commit({"a.md": "three\n"}, "v1.10")
    before = tree(story.user, everything=True)
    assert story.json("status", "--check", code=3)["available"] == "1.10"
    assert "--ref" not in story.run("status").stdout
    assert tree(story.user, everything=True) == before


@needs_sh
def test_a_long_fetch_tells_how_far_it_is_and_a_failed_one_why(story, released, monkeypatch):
    said = "remote: Total 8\\nReceiving objects:  50%% (4/8)\\r"
    git = f"""#!/bin/sh
case "$*" in *fetch*)
  printf '{said}' >&2
  for _ in $(seq 300); do [ -e {story.root}/told ] || sleep 0.1; done
  echo "fatal: early EOF" >&2; exit 128;;
esac
exec {shutil.which("git")} "$@"
"""
    write_files(story.root, {"slow/git": git})
    monkeypatch.setenv("PATH", f"{story.root}/slow:{story.env['PATH']}")
    monkeypatch.setenv("HOME", str(story.user))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("GIT_EDITOR", "ed")
    told = story.root / "told"
    fetching = Fetching(progress=lambda *step: told.write_text(repr(step)))
    with pytest.raises(MosaicError, match=r"cannot be fetched \(early EOF\)"):
        open_source(open_home(Site(str(story.home))), SourceOptions(released.url), fetching)
    assert told.read_text() == "('Fetching the source: receiving objects', 4, 8)"
    assert os.environ["GIT_EDITOR"] == "ed"  # for an editor or a harness that is started next


def test_status_and_rollback_work_with_no_remote_and_no_cache(story, released):
    story.run("init", "--source", released.url)
    released.commit({"a.md": "two\n"}, "v2")
    story.run("upgrade")
    delete(released.path)
    delete(story.user / ".cache")
    assert "has not been fetched" in story.json("status")["notes"][0]
    story.run("rollback")
    assert story.read("a.md") == "one\n"
    assert not (story.user / ".cache").exists()


def test_homes_share_the_cache_at_once(story, released):
    for text in ("two\n", "three\n"):
        commit = released.commit({"a.md": text})
        tags = (f"create refs/tags/v{len(text)}.{n} {commit}\n" for n in range(40))
        released.git("update-ref", "--stdin", input="".join(tags))
        with ThreadPoolExecutor() as pool:
            runs = [
                pool.submit(story.run, "init", "--source", released.url, "--home", home)
                for home in "abcd"
            ]
        assert [run.result().returncode for run in runs] == [0] * 4
        assert {(story.root / home / "a.md").read_text() for home in "abcd"} == {text}
    assert len(list((story.user / ".cache/mosaic/git").iterdir())) == 1


def test_a_damaged_cache_is_named(story, released):
    story.run("init", "--source", released.url)
    (clone,) = (story.user / ".cache/mosaic/git").iterdir()
    (clone / "HEAD").unlink()
    assert f"{clone} is damaged" in story.refused("upgrade")


@pytest.mark.parametrize(
    ("typed", "login"),
    [(f"sam:{SECRET}%2F$(x)%20'", f"sam:{SECRET}/$(x) '"), (SECRET, f"{SECRET}:")],
)
def test_a_password_or_token_is_used_and_kept_nowhere(story, released, serve, spy, typed, login):
    server = serve(login)
    write_files(story.user, {".gitconfig": "[credential]\nhelper = store\n"})
    url = f"http://{typed}@{server.host}/acme"
    runs = [story.run("init", "--source", url, "--json", env={"GIT_TRACE_CURL": "1"})]
    assert story.read("a.md") == "one\n"
    runs += [story.run("upgrade", code=1)]
    assert "stores no password" in runs[-1].stderr
    server.login = "another:login"
    runs += [story.run("upgrade", "--source", url, "--json", code=1), story.run("history")]
    assert not any(SECRET in run.stdout + run.stderr for run in runs)
    assert holders(story.user) + holders(spy) == []


@needs_sh
def test_a_source_that_wants_a_login_is_called_again_if_git_may_ask(
    story, released, serve, monkeypatch
):
    story.run("add", f"http://sam:sam@{serve('sam:sam').host}/acme")
    write_files(story.root, {"ask": "#!/bin/sh\necho sam\n"})
    story.become(monkeypatch)
    monkeypatch.setenv("GIT_ASKPASS", str(story.root / "ask"))
    home = open_home(Site(str(story.home)))
    assert open_all(home, ["acme"], Fetching())["acme"].kind == "unreachable"
    assert open_all(home, ["acme"], Fetching(may_ask=True))["acme"].release.version == "1"


def test_a_password_does_not_follow_a_redirect(story, released, serve):
    elsewhere = serve(f"sam:{SECRET}")
    first = serve(None, redirect=f"http://{elsewhere.host}")
    story.run("init", "--source", f"http://sam:{SECRET}@{first.host}/acme", code=1)
    assert set(elsewhere.logins) == {""}


def test_the_users_credential_helper_serves_a_url_with_only_a_name(story, released, serve):
    server = serve("sam:known")
    stored = f"http://sam:known@{server.host}\n"
    write_files(
        story.user, {".gitconfig": "[credential]\nhelper = store\n", ".git-credentials": stored}
    )
    story.run("init", "--source", f"http://sam@{server.host}/acme")
    story.run("upgrade")
    assert story.read("a.md") == "one\n"


@given(
    st.sampled_from(["https://", "http://", "ssh://", "git://", "HTTPS://", "https:/", ""]),
    st.text("a1:/@#?%-\n ", max_size=4),
    st.text("a1:/@#?%-\n ", max_size=4),
)
def test_however_a_password_is_typed_it_is_not_kept(scheme, before, after):
    try:
        shown = parse_url(f"{scheme}sam:{before}{SECRET}{after}@example.com/acme").location
    except MosaicError as error:
        shown = str(error)
    assert SECRET not in shown


def test_a_password_in_a_mistyped_or_a_file_url_is_not_kept(story, released):
    assert SECRET not in story.refused("init", "--source", f"https//sam:{SECRET}@localhost/acme")
    assert SECRET not in story.run("init", f"https://sam:{SECRET}@localhost/acme", code=2).stderr
    url = released.path.as_uri().replace("//", f"//sam:{SECRET}@localhost", 1)
    done = story.run("init", "--source", url)
    assert story.read("a.md") == "one\n"
    assert SECRET not in done.stdout
    assert holders(story.user) == []


@needs_sh
def test_without_a_terminal_nothing_prompts(story, released, serve):
    ran = story.root / "ran"
    ssh = (
        f"#!/bin/sh\necho $SSH_ASKPASS_REQUIRE > {story.root}/ssh-saw\necho denied >&2\nexit 255\n"
    )
    write_files(story.root, {"askpass": f"#!/bin/sh\ntouch {ran}\n", "ssh": ssh})
    env = dict.fromkeys(("GIT_ASKPASS", "SSH_ASKPASS"), str(story.root / "askpass"))
    story.run("init", "--source", f"http://{serve('a:b').host}/acme", env=env, code=1)
    assert not ran.exists()
    env["GIT_SSH_COMMAND"] = str(story.root / "ssh")
    assert "denied" in story.run("init", "--source", "git@localhost:acme", env=env, code=1).stderr
    assert (story.root / "ssh-saw").read_text() == "never\n"


@needs_sh
def test_without_a_terminal_ssh_is_cut_off_from_the_callers(story):
    ssh = f'#!{sys.executable}\nimport os, sys\nsys.exit(f"session {{os.getsid(0)}}.")\n'
    write_files(story.root, {"ssh": ssh})
    env = {"GIT_SSH_COMMAND": str(story.root / "ssh")}
    said = story.run("init", "--source", "git@localhost:acme", env=env, code=1).stderr
    assert "(session " in said
    assert f"(session {os.getsid(0)})" not in said


def test_a_silent_remote_meets_the_time_limit_and_is_let_go(story, git_with_http):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/acme"
        failed = story.run("init", "--source", url, env={"MOSAIC_GIT_TIMEOUT": "2"}, code=1)
        assert "MOSAIC_GIT_TIMEOUT" in failed.stderr
        silent.settimeout(30)
        connection, _ = silent.accept()
        connection.settimeout(30)
        with connection, connection.makefile("rb") as stream:
            assert stream.read().startswith(b"GET")  # which returns only once git has hung up


@pytest.mark.parametrize(
    "source",
    [
        "ext::touch ran",
        "--upload-pack=touch ran",
        "-oProxyCommand=touch ran:acme",
        "ssh://-oProxyCommand=touch%20ran/acme",
        "helper://acme",
    ],
)
def test_an_address_that_would_run_a_program_starts_nothing(story, spy, source):
    story.refused("init", f"--source={source}")
    assert (spy / "calls").read_text() == ""


def test_an_address_in_the_record_is_checked_too(story, released):
    story.run("init", "--source", released.url)
    story.replace(story.install_file(), released.url, "ext::touch ran")
    assert "nor a git URL" in story.refused("upgrade")


def test_a_hooks_variables_do_not_redirect_git(story, released, new_repo):
    dotfiles = new_repo("dotfiles")
    dotfiles.commit({"a.md": "wrong\n"}, "v9")
    inner = dotfiles.path / ".git"
    env = {"GIT_DIR": inner, "GIT_COMMON_DIR": inner, "GIT_WORK_TREE": dotfiles.path}
    env |= {"GIT_OBJECT_DIRECTORY": inner / "objects", "GIT_NAMESPACE": "other"}
    before = tree(dotfiles.path, everything=True)
    story.run("init", "--source", released.path, env={k: str(v) for k, v in env.items()})
    assert story.read("a.md") == "one\n"
    assert tree(dotfiles.path, everything=True) == before


def test_with_no_git_only_git_sources_fail(story, released, new_repo):
    story.run("init", "--source", released.url)
    bare_path = {"PATH": str(story.root / "nothing")}
    for source in (released.url, released.path):
        failed = story.run("upgrade", "--source", source, env=bare_path, code=1)
        assert "not on PATH" in failed.stderr
    story.run("status", env=bare_path)
    untagged = new_repo("untagged")
    untagged.commit({"a.md": "working\n"}, "no-version")
    story.run("upgrade", "--source", untagged.path, env=bare_path)
    assert story.read("a.md") == "working\n"
