"""Pinned signers and moved tags."""

import shutil
import subprocess

import pytest

from story import write_files
from systems import delete

needs_ssh = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")


def new_key(story, name):
    """A private key, with an allowed_signers file beside it."""
    key = story.root / name
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    public = key.with_suffix(".pub").read_text()
    key.with_suffix(".signers").write_text(f"{name}@example.com {public}")
    return key


@pytest.fixture
def key(story, repo):
    """The author's key, which a home at v1 has pinned."""
    key = new_key(story, "author")
    repo.commit({"a.md": "one\n"}, "v1", key)
    story.run("init", "--source", repo.url, "--signers", "author.signers")
    return key


def refusal(story, *args, kind="signature"):
    before = story.tree(everything=True)
    error = story.json("upgrade", "--force", *args, code=1)["error"]
    assert (error["kind"], story.tree(everything=True)) == (kind, before)
    return error["message"]


@needs_ssh
def test_the_pin_is_remembered_changed_and_dropped(story, repo, key):
    (story.root / "author.signers").unlink()
    repo.commit({"a.md": "two\n"}, "v2", key)
    story.run("upgrade")
    repo.commit({"a.md": "three\n"}, "v3", new_key(story, "heir"))
    assert "not signed by a pinned key" in refusal(story)
    story.run("doctor", "--yes", code=None)
    assert story.read("a.md") == "two\n"
    story.run("upgrade", "--signers", "heir.signers")
    repo.commit({"a.md": "four\n"}, "v4")
    refusal(story)
    story.run("upgrade", "--signers", "none")
    assert story.read("a.md") == "four\n"


@needs_ssh
def test_only_a_tag_signed_under_its_own_name_is_taken(story, repo, key, new_repo):
    commit = repo.commit({"a.md": "two\n"}, "v2")
    assert "lightweight" in refusal(story)
    repo.git("tag", "-f", "-a", "-m", "two", "v2")
    assert "is not signed." in refusal(story)
    pgp = "two\n-----BEGIN PGP SIGNATURE-----\n\nabcd\n-----END PGP SIGNATURE-----\n"
    repo.git("tag", "-f", "-a", "-m", pgp, "v2")
    assert "PGP" in refusal(story)
    repo.git("update-ref", "refs/tags/v2", "refs/tags/v1")
    assert "another name" in refusal(story)
    altered = repo.git("cat-file", "tag", "v1").replace("\ntag v1\n", "\ntag v2\n") + "\n"
    repo.git("update-ref", "refs/tags/v2", repo.git("mktag", input=altered))
    assert "not signed by a pinned key" in refusal(story)
    assert "not a tag" in refusal(story, "--ref", "main")
    assert "not a tag" in refusal(story, "--ref", commit)
    assert "has no signature" in refusal(story, "--source", story.release({"a.md": "two\n"}))
    fork = new_repo("fork")
    fork.commit({"a.md": "two\n"}, "v2")
    assert "lightweight" in refusal(story, "--source", fork.url)


@needs_ssh
def test_the_users_git_config_has_no_say(story, repo, key):
    stranger = new_key(story, "stranger")
    repo.commit({"a.md": "two\n"}, "v2", stranger)
    agreeable = "#!/bin/sh\necho 'Good \"git\" signature for anyone with ED25519 key SHA256:x'\n"
    write_files(story.root, {"agreeable": agreeable})
    config = f'[gpg "ssh"]\nallowedSignersFile = {stranger}.signers\n'
    write_files(story.user, {".gitconfig": f"{config}program = {story.root}/agreeable\n"})
    story.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "gpg.ssh.program"}
    story.env["GIT_CONFIG_VALUE_0"] = str(story.root / "agreeable")
    assert "not signed by a pinned key" in refusal(story)


@needs_ssh
def test_an_unsigned_past_tag_is_not_believed(story, repo):
    repo.commit({"a.md": "mine\n"}, "v1")
    repo.commit({"a.md": "two\n"}, "v2", new_key(story, "author"))
    story.write({"a.md": "mine\n"})
    story.run("init", "--source", repo.url, "--signers", "author.signers", code=3)
    assert story.read("a.md") == "mine\n"


@needs_ssh
def test_a_signers_file_as_people_save_it(story, repo, key):
    record = story.read(story.install_file())
    line = key.with_suffix(".signers").read_text().strip()
    for encoding in ("utf-8-sig", "utf-16"):
        write_files(story.root, {"saved": f"# keys\r\n\r\n  {line} ".encode(encoding)})
        story.run("upgrade", "--signers", "saved")
        assert story.read(story.install_file()) == record
    write_files(story.root, {"empty": "# nobody\n"})
    assert "names no signer" in refusal(story, "--signers", "empty", kind="signers")
    for mistaken in ("author.pub", "author"):
        assert "line 1" in refusal(story, "--signers", mistaken, kind="signers")


def test_a_moved_tag_is_refused_until_its_new_commit_is_accepted(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    story.run("init", "--source", repo.url)
    repo.git("tag", "-f", "-a", "-m", "the same commit", "v1")
    story.run("upgrade")
    moved = repo.commit({"a.md": "moved\n"}, "v1")
    assert f"--accept-moved {moved}" in refusal(story, kind="moved-tag")
    assert "has moved" in story.json("status")["notes"][0]
    delete(story.user / ".cache")
    repo.git("clone", "--bare", ".", story.root / "mirror.git")
    for args in (["--ref", "v1"], ["--source", "mirror.git"], ["--accept-moved", "0" * 40]):
        refusal(story, *args, kind="moved-tag")
    story.run("upgrade", "--accept-moved", moved)
    story.run("upgrade")
    assert story.read("a.md") == "moved\n"


def test_a_tag_that_was_rolled_back_may_not_move(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    story.run("init", "--source", repo.url)
    repo.commit({"a.md": "two\n"}, "v2")
    story.run("upgrade")
    assert "the older release 1" in story.run("upgrade", "--ref", "v1", code=1).stderr
    story.run("rollback")
    repo.commit({"a.md": "moved\n"}, "v2")
    refusal(story, kind="moved-tag")


def test_a_tag_installed_earlier_may_not_move_either(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    story.run("init", "--source", repo.url)
    repo.commit({"a.md": "moved\n"}, "v1")
    repo.commit({"a.md": "two\n"}, "v2")
    story.run("upgrade")
    assert story.read("a.md") == "two\n"
    refusal(story, "--ref", "v1", kind="moved-tag")
