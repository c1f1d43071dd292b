"""Bad input gets one line with the cause and a next step, exit 1, and nothing changes."""

import pytest

from story import manifest, numbered
from systems import needs_unix_processes

DOC = {"a.md": numbered("doc")}


@pytest.mark.parametrize(
    "command",
    [
        "upgrade",
        "status",
        "diff",
        "doctor",
        "restore a.md",
        "resolve",
        "uninstall",
        "compose-contract pi",
    ],
)
def test_no_home(story, command):
    assert "mosaic init" in story.refused(*command.split())


def test_errors_and_usage_in_json(story):
    assert story.json("upgrade", code=1)["error"]["kind"] == "no-home"
    assert story.json("upgrade", "--set", "oops", code=2)["error"]["kind"] == "usage"


def test_a_missing_source(story):
    assert "nowhere does not exist" in story.refused("init", "--source", "nowhere")
    source = story.release(DOC)
    story.run("init", "--source", source)
    source.rename(story.root / "gone")
    assert "--source" in story.refused("upgrade")
    story.write({"a.md": None})
    for command in ("status", "doctor", "restore a.md"):
        story.run(*command.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[framework", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("[framework]\nversion = 2", "must be text"),
        ("files = [1]", "must be a table"),
        (manifest({"path": "a.md", "ownr": "user"}), "ownr"),
        (manifest({"path": "a.md", "owner": "mine"}), "owner must be one of"),
        (manifest({"path": "missing.md"}), "missing.md"),
        (manifest({"path": "a.md"}, {"path": "a.md"}), "twice"),
        (manifest({"path": "../x", "source": "a.md"}), "../x"),
        (manifest({"path": "/etc/x", "source": "a.md"}), "/etc/x"),
        (manifest({"path": "x", "source": "../a.md"}), "../a.md"),
        (manifest({"path": "a.md", "owner": "framework", "overrides": "../x"}), "../x"),
        (manifest({"path": ".mosaic/state.json", "source": "a.md"}), "belongs to"),
        (manifest({"path": "sub/.Git/config", "source": "a.md"}), "belongs to"),
        (
            manifest({"path": "k/a", "source": "a.md"}, {"path": "k/", "owner": "private"}),
            "private",
        ),
        (manifest({"path": "a.md"}, extra='migrations = "steps"'), "migrations"),
        (manifest({"path": "a.md"}, extra='[[layers]]\nname = "../x"\nversion = 1'), "../x"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_manifest(story, text, cause):
    source = story.release(DOC | {"mosaic.toml": text})
    message = story.refused("init", "--source", source)
    assert cause in message and str(source) in message


def test_a_link_that_leads_out_of_the_source(story):
    (story.root / "secret").write_text("x")
    source = story.release(DOC)
    (source / "b.md").symlink_to("../secret")
    assert "leads out of the source" in story.refused("init", "--source", source)


def test_a_release_cannot_take_over_a_private_folder(story):
    story.install(
        DOC | {"mosaic.toml": manifest({"path": "a.md"}, {"path": "keys/", "owner": "private"})}
    )
    source = story.release(DOC | {"keys/id": "x", "mosaic.toml": manifest({"path": "./"})})
    assert "private" in story.refused("upgrade", "--source", source, "--force")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("standards.version", "three"),
        ("standards.version", ""),
        (".mosaic/state.json", "<<<<<<< HEAD"),
        (".mosaic/state.json", "[]"),
        (".mosaic/mosaic.install.json", "[]"),
        (".mosaic/local/record.json", "{"),
        (".mosaic/state.json", '{"format": 1}'),
        (".mosaic/state.json", '{"format": 99}'),
    ],
)
def test_a_damaged_stamp_or_record(story, name, text):
    story.run("init")
    story.write({name: text})
    for command in ("upgrade", "status", "doctor"):
        assert name in story.refused(command)


def test_damaged_bases_are_never_merged_from(story):
    story.install(DOC)
    story.write({"a.md": numbered("doc", l2="mine")})
    story.replace(".mosaic/unnamed.texts", "doc line 5", "bad line 5")
    source = story.release({"a.md": numbered("doc", l11="new")})
    assert "unnamed.texts is damaged" in story.refused("upgrade", "--source", source)


def test_a_home_from_a_newer_release(story):
    story.run("init")
    story.write({"standards.version": "9\n"})
    message = story.refused("upgrade")
    assert "standards 9" in message and "standards 4" in message and "rollback" in message


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (DOC | {"mosaic.toml": manifest({"path": "./"}, version="1.9")}, "release 1.10"),
        (DOC | {"mosaic.toml": manifest({"path": "./"}, version="2", name="other")}, "other"),
        (DOC, "no manifest"),
        ({}, "no files"),
    ],
)
def test_a_slip_needs_force(story, files, cause):
    story.install(DOC | {"mosaic.toml": manifest({"path": "./"}, version="1.10")})
    source = story.release(files)
    assert cause in story.refused("upgrade", "--source", source)
    assert story.json("upgrade", "acme", "--source", source, "--force")["changed"]


def test_an_unrelated_plain_folder_is_a_slip(story):
    story.install(DOC)
    assert "mosaic add" in story.refused("upgrade", "--source", story.release({"z.md": "else\n"}))


def test_the_users_top_folder_is_a_slip(story):
    (story.user / "AGENTS.md").write_text("My own.\n")
    for command in ("init", "upgrade"):
        assert "--force" in story.refused(command, "--home", story.user)


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@needs_unix_processes
def test_a_file_over_the_limit_is_refused_unread(story):
    story.install(DOC)
    source = story.release({"a.md": "new\n", "big": ""})
    for path in (source / "big", story.home / "a.md"):
        with open(path, "wb") as file:
            file.truncate(5 * 2**30)
        assert (
            "32 MiB" in story.run("upgrade", "--source", source, code=1, preexec_fn=capped).stderr
        )
        path.unlink()


@needs_unix_processes
def test_nesting_over_the_limit_is_refused(story):
    source = story.release({"d/" * 70 + "a.md": "deep\n"})
    assert "64 nested" in story.refused("init", "--source", source, preexec_fn=capped)


@needs_unix_processes
def test_links_that_multiply_a_source_are_refused_at_the_limit_on_files(story):
    source = story.release({f"0/{n}.md": "" for n in range(100)})
    for level in range(1, 5):
        (source / str(level)).mkdir()
        for n in range(10):
            (source / f"{level}/{n}").symlink_to(f"../{level - 1}")
    assert "200,000 files" in story.refused("init", "--source", source, preexec_fn=capped)


def test_a_named_file_past_the_limit_is_refused_by_every_command(story):
    huge = story.root / "huge.md"
    with huge.open("wb") as file:
        file.truncate(33 * 2**20)
    assert "32 MiB" in story.refused("init", "--answers", huge)
    assert "32 MiB" in story.run("merge-file", "-p", huge, huge, huge, code=255).stderr
