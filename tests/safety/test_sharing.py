"""A home that other runs, and the user's editor, are using at the same time."""

import errno
import json
import os
import subprocess

import pytest

from mosaic_install.apply import disk, lock, writer
from mosaic_install.errors import MosaicError
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import reading
from safety.scenes import TWO, in_process, lines, lived_in, upgrade

from story import MOSAIC
from systems import needs_modes


def start(story, *args):
    return subprocess.Popen([MOSAIC, *args], env=story.env, stdout=subprocess.PIPE)


@pytest.mark.parametrize("command", ["upgrade", "init"])
def test_of_twenty_runs_at_once_one_works(story, command):
    if command == "upgrade":
        lived_in(story)
    source = story.release(TWO)
    runs = [start(story, command, "--source", source, "--json") for _ in range(20)]
    reports = [json.loads(run.communicate()[0]) for run in runs]
    assert [run.returncode for run in runs] == [0] * 20, reports
    assert sum(report["changed"] for report in reports) == 1
    assert story.json("history", "--verify")["total"] == 1 + (command == "upgrade")


def test_an_error_in_letting_go_of_the_lock_does_not_deny_the_run(story, monkeypatch):
    args, close, failed = upgrade(story), os.close, []
    locks = set()
    monkeypatch.setattr(lock, "_try_lock", lambda descriptor: locks.add(descriptor) or True)

    def failing(descriptor):
        is_lock = descriptor in locks
        locks.discard(descriptor)
        close(descriptor)
        if is_lock:
            failed.append(descriptor)
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "close", failing)
    assert in_process(story, args) == 0
    assert failed


def test_a_writer_waits_then_names_the_holder(story):
    args = upgrade(story)
    with open(story.home / ".mosaic/local/lock", "w") as held:
        print("process 4242", end="", file=held, flush=True)
        assert lock._try_lock(held.fileno())
        assert "process 4242" in story.refused(*args, env={"MOSAIC_LOCK_WAIT": "0"})
        story.run(*args, "--dry-run")
        waiter = start(story, *args)
        with pytest.raises(subprocess.TimeoutExpired):
            waiter.wait(0.5)
    waiter.communicate()
    assert waiter.returncode == 0


def test_a_reader_gets_one_release_or_the_other(story):
    names = [f"{number}.md" for number in range(40)]
    story.install(dict.fromkeys(names, "0\n"))
    seen = set()
    for version in range(1, 5):
        source = story.release(dict.fromkeys(names, f"{version}\n"))
        run = start(story, "upgrade", "-q", "--source", source)
        while run.poll() is None:
            texts = reading(
                Site(str(story.home)),
                lambda home: (
                    {home.data(n) for n in names} | {home.install.files[names[0]].base.read()}
                ),
            )
            assert len(texts) == 1
            seen |= texts
        run.communicate()
    assert len(seen) >= 4


def test_the_contract_is_old_or_new_at_every_rename(story, monkeypatch):
    story.start_from("current")
    story.append("constitution/STANDARDS.md", "\n- Never deploy on a Friday.\n")
    rename, seen = disk.rename, []

    def compose():
        seen.append(story.run("compose-contract", "claude").stdout)

    compose()
    monkeypatch.setattr(disk, "rename", lambda *places: (rename(*places), compose()))
    in_process(story, ["upgrade"])
    compose()
    assert seen[0] != seen[-1]
    assert set(seen[1:]) == {seen[-1]}


def test_a_save_that_keeps_the_files_size_and_time_is_not_overwritten_either(story, monkeypatch):
    args, file = upgrade(story), story.home / "merged.md"
    os.utime(file, (1, 1))
    real, text = disk.flush, file.read_bytes()

    def save_first(*places):
        if file.read_bytes() == text:
            file.write_bytes(text[:-2] + b"!\n")
            os.utime(file, (1, 1))
        real(*places)

    monkeypatch.setattr(disk, "flush", save_first)
    assert in_process(story, args) == 0
    assert "better" in story.read("merged.md")
    assert story.read("merged.md").endswith("!\n")


@needs_modes
def test_a_mode_that_is_set_during_the_run_stays(story, monkeypatch):
    args, file = upgrade(story), story.home / "merged.md"
    os.utime(file, (1, 1))
    real = writer.stage

    def then_close(*parts):
        monkeypatch.setattr(writer, "stage", real)
        staged = real(*parts)
        file.chmod(0o600)
        return staged

    monkeypatch.setattr(writer, "stage", then_close)
    assert in_process(story, args) == 0
    assert "better" in story.read("merged.md")
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_flush_that_fails_beside_the_staging_stops_the_run(story, monkeypatch):
    many = {f"{number}.md": "Text.\n" for number in range(100)}
    failures = [OSError(errno.EIO, "Input/output error")]

    def fail_once(place):
        if failures:
            raise failures.pop()
        return False

    monkeypatch.setattr(disk, "_flush_file_system", fail_once)
    with pytest.raises(MosaicError, match="Input/output error\\. Nothing was changed"):
        in_process(story, ["init", "--source", str(story.release(many))])
    assert not (story.home / "0.md").exists()


@pytest.mark.parametrize("moment", ["staging", "commit", "its own rename"])
@pytest.mark.parametrize("name", ["merged.md", "old/renamed.md"])
def test_a_save_during_the_run_is_never_overwritten(story, monkeypatch, moment, name):
    args = upgrade(story)
    call = "flush" if moment == "staging" else "rename"
    real, saved = getattr(disk, call), []

    def save_first(*places):
        if not saved and (moment != "its own rename" or str(story.home / name) in places):
            saved.append(story.append(name, "Saved just now.\n"))
        real(*places)

    monkeypatch.setattr(disk, call, save_first)
    assert in_process(story, args) == 0
    text = story.read(name.replace("old/", "new/"))
    assert text.startswith(lines(name.removeprefix("old/")[:-3], "better\n"))
    assert text.endswith("Saved just now.\n")
    assert len(list(story.home.glob(".backup-v*"))) == 1


def test_the_record_is_written_after_its_texts_so_readers_need_not_check_them(story):
    story.install({f"{number}.md": f"Text {number}.\n" * 500 for number in range(200)})
    own = story.home / ".mosaic"
    (texts,) = own.glob("*.texts")
    assert texts.stat().st_mtime_ns <= (own / "local/record.json").stat().st_mtime_ns


def test_a_folder_that_the_disk_fails_to_show_is_not_taken_for_absent(story, monkeypatch):
    """Or `link` would record that it made the user's own folder."""
    story.run("init")
    real, failures = os.stat, [OSError(errno.EIO, "Input/output error")]

    def fail_once(place, **how):
        if failures and place == str(story.user):
            raise failures.pop()
        return real(place, **how)

    monkeypatch.setattr(os, "stat", fail_once)
    with pytest.raises(MosaicError, match="Input/output error"):
        in_process(story, ["link", "codex"])
    assert not (story.user / ".codex").exists()
