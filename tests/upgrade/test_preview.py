"""What the report says of a release before it is accepted."""

import json

import pytest

from mosaic_install.system.modes import HAS_MODES

from story import actions

CHANGELOG = """# Changes

## Unreleased
- Soon.

## [3.0.0] - 2026-03-01
- Three.

## [2.0.0](https://example.com/v1.1.0...v2.0.0) (2026-02-01)
### Python 3.12
- Two.
```sh
# 1.5.0
```

Version 1.1.0
-------------
- One more.

## 1.0.0
- One.
"""


def versioned(version, files):
    manifest = f'[framework]\nname = "kit"\nversion = "{version}"\n'
    manifest += '[[files]]\npath = "./"\nsource = "f/"\n'
    return {"mosaic.toml": manifest, "f/a.md": version, **files}


def preview(story, files, code=0):
    return story.json("upgrade", "-n", "--source", story.release(files), code=code)["preview"]


def upgrade_as_text(story, files):
    return story.run("upgrade", "--source", story.release(files)).stdout


def can_run(story, files, code=0):
    return [tuple(each.values()) for each in preview(story, files, code)["can_run"]]


def test_files_are_counted_by_skill_or_folder(story):
    old = {"x/skills/a/SKILL.md": "a", "x/skills/a/ref/r.md": "r", "x/skills/b/SKILL.md": "b"}
    story.install(old | {"docs/en/deep/d.md": "d"})
    new = {"x/skills/a/SKILL.md": "a", "x/skills/a/ref/r.md": "r2", "x/skills/c/SKILL.md": "c"}
    new |= {"x/skills/c/more.md": "m", "docs/en/deep/d.md": "d2", "top.md": "t"}
    assert [tuple(group.values()) for group in preview(story, new)["summary"]] == [
        ("", "folder", "changed", {"add": 1}, None),
        ("docs/en", "folder", "changed", {"update": 1}, None),
        ("x/skills/a", "skill", "changed", {"update": 1}, None),
        ("x/skills/b", "skill", "removed", {"remove": 1}, None),
        ("x/skills/c", "skill", "new", {"add": 2}, None),
    ]
    assert "  1 new: c\n  1 removed: b\n  1 changed: a\n" in upgrade_as_text(story, new)
    assert "preview" not in story.json("upgrade")


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_changelog_between_the_two_versions_is_given(story, saved):
    story.install(versioned("1.0.0", {}))
    entries = preview(story, versioned("2.0.0", {"Changelog.md": saved(CHANGELOG)}))["changelog"]
    assert [(entry["version"], entry["text"]) for entry in entries] == [
        ("2.0.0", "### Python 3.12\n- Two.\n```sh\n# 1.5.0\n```"),
        ("1.1.0", "- One more."),
    ]


def test_without_versions_the_entries_are_those_that_are_new(story):
    story.install({"NEWS": CHANGELOG.replace("[3.0.0] - 2026-03-01", "Next")})
    assert [e["version"] for e in preview(story, {"NEWS": CHANGELOG})["changelog"]] == ["3.0.0"]


def test_new_and_changed_scripts_are_named(story):
    story.install({"same.sh": "#!/bin/sh\n", "b.py": "one\n", "c": "text\n"})
    new = {"same.sh": "#!/bin/sh\n", "a": "#!/bin/sh\nls\n", "b.py": "two\n", "c": "#!/bin/sh\nw\n"}
    assert [(path, detail) for _, path, _, detail in can_run(story, new)] == [
        ("a", "new"),
        ("b.py", "changed"),
        ("c", "now executable" if HAS_MODES else "now a script"),
    ]


def test_a_file_that_gains_only_a_shebang_is_not_called_executable(story):
    story.install({"c": "text\n"})
    source = story.release({"c": "#!/bin/sh\ntext\n"})
    (source / "c").chmod(0o644)
    report = story.json("upgrade", "--dry-run", "--source", source)
    assert [each["detail"] for each in report["preview"]["can_run"]] == ["now a script"]


def test_the_version_of_a_dependency_is_no_hook(story):
    story.install({"a.json": "{}\n"})
    new = {"devDependencies": {"lint-hooks": "^5.0.0", "run-all": "4.x"}}
    new |= {"hooks": {"start": "./5.0"}, "command": "1.0-run"}
    named = can_run(story, {"a.json": json.dumps(new)})
    assert [(kind, key, detail) for kind, _, key, detail in named] == [
        ("hook", "hooks.start", "./5.0"),
        ("command", "command", "1.0-run"),
    ]


def test_a_ban_on_running_is_named_only_when_it_goes(story):
    story.install({"a.service": "[Service]\nNoExecPaths=/tmp\n"})
    named = can_run(story, {"a.service": "[Service]\nNoExecPaths=/var\n"})
    assert [(kind, detail) for kind, *_, detail in named] == [("permission", "no longer has /tmp")]


def test_hooks_permissions_and_servers_are_named(story):
    def hooks(*commands):
        return {"Before": [{"matcher": "Edit", "hooks": [{"command": c} for c in commands]}]}

    old = {"hooks": hooks("lint"), "permissions": {"allow": ["ls"], "deny": ["rm", "dd"]}}
    new = {"hooks": hooks("lint", "send"), "permissions": {"allow": ["ls", "curl"]}, "theme": "run"}
    new["permissions"]["deny"] = ["dd", "sudo"]
    story.install({"s.json": json.dumps(old), "k/SKILL.md": "---\nname: k\n---\nRun a command.\n"})
    files = {
        "s.json": json.dumps(new),
        "c.toml": '[mcp_servers.db]\ncommand = "dbx"\nargs = ["--all"]\nenv = { KEY = "s3" }\n',
        "k/SKILL.md": "---\nname: k\nallowed-tools: Bash\n---\nRun a command.\n",
        "w.service": "[Service]\nExecStart=/bin/w\n",
    }
    assert can_run(story, files) == [
        ("server", "c.toml", "mcp_servers.db.command", "KEY=... dbx --all"),
        ("permission", "k/SKILL.md", "allowed-tools", "Bash"),
        ("hook", "s.json", "hooks.Before[Edit].hooks.command", "send"),
        ("permission", "s.json", "permissions.allow", "curl"),
        ("permission", "s.json", "permissions.deny", "no longer has rm"),
        ("command", "w.service", "[Service].ExecStart", "/bin/w"),
    ]


def test_a_key_that_is_only_about_a_command_is_not_named(story):
    story.install({"a.md": "a"})
    settings = {"runDir": "out", "command_timeout": 30, "run_on_save": "fmt", "dir_command": "ls"}
    settings |= {"review_command": None}
    settings |= {"drawing_tools": ["file:help/a.md", "Bash"], "allow": ["a.md"]}
    settings["scripts"] = {"count": "wc"}
    found = can_run(story, {"a.md": "a", "s.json": json.dumps(settings)})
    assert [detail for *_, detail in found] == ["fmt", "ls", "Bash", "a.md", "wc"]


def test_a_value_that_can_neither_run_nor_allow_is_not_named(story):
    story.install({"a.md": "a"})
    idle = {
        "Permission Slips": '<rect x="1"/>',
        "Trust Building": "Ask what the team has learned.",
        "menu": [{"exec": "{root}/steps/plan.md"}, {"exec": "skill:plan"}],
        "runAsUser": 1000,
        "notify-events": '""',
        "allowEscalation": False,
    }
    live = {
        "permissions": ["<all_urls>", "Push to any branch freely."],
        "allow": {"Own Branches": "Push to any branch freely."},
        "Allowed Tools": "Bash",
        "exec": "sh plan.md",
        "command": "plan.md",
        "script": "plan.txt",
        "autoRun": 1,
        "sandbox": False,
        "require_approval": False,
    }
    found = can_run(story, {"a.md": "a", "s.json": json.dumps(idle | live)})
    assert {key.partition(".")[0] for _, _, key, _ in found} == live.keys()
    assert len(found) == len(live) + 1


def test_a_hook_is_named_without_what_describes_it(story):
    story.install({"a.md": "a"})
    entry = {"type": "command", "command": "send", "timeout": 10, "async": True}
    hooks = {"Stop": [{"hooks": [entry]}], "timeout": "./late.sh", "type": "mypy"}
    found = can_run(story, {"a.md": "a", "s.json": json.dumps({"hooks": hooks})})
    assert [detail for *_, detail in found] == ["send", "./late.sh", "mypy"]


def test_an_installers_list_of_checksums_runs_nothing(story):
    story.install({"a.md": "a"})
    sums = {"hooks/a.js": "ab" * 32, "commands/b.md": "sha256:" + "0f" * 32, "hooks/c": "send"}
    found = can_run(story, {"a.md": "a", "s.json": json.dumps({"files": sums})})
    assert [detail for *_, detail in found] == ["send"]


def test_a_switch_that_stops_withholding_is_named_once(story):
    story.install({"s.json": '{"allowRoot": false, "allowNet": false, "allowDisk": true}'})
    found = can_run(story, {"s.json": '{"allowRoot": true, "allowDisk": false}'})
    assert [each[2:] for each in found] == [
        ("allowRoot", "true"),
        ("allowNet", "no longer has false"),
    ]


def test_a_permission_is_named_where_the_format_folds_its_keys(story):
    story.install({"sshd_config": "PermitRootLogin no\nDenyUsers guest\nPort 22\n"})
    found = can_run(story, {"sshd_config": "PermitRootLogin yes\nAllowUsers ci\nPort 23\n"})
    assert [(key.lower(), detail) for *_, key, detail in found] == [
        ("permitrootlogin", "yes"),
        ("allowusers", "ci"),
        ("denyusers", "no longer has guest"),
    ]


def test_a_command_in_a_conflict_is_named_and_the_users_own_is_not(story):
    story.install({"s.json": '{"command": "a"}', "gone.sh": "one\n"})
    story.write({"s.json": '{"command": "a --token mine"}', "gone.sh": None})
    files = {"s.json": '{"command": "b"}', "gone.sh": "two\n"}
    assert can_run(story, files, code=3) == [("command", "s.json", "command", "b")]


def test_an_answer_is_not_quoted(story):
    manifest = '[[files]]\npath = "./"\ntemplate = true\n[[questions]]\nkey = "token"\n'
    source = story.release({"mosaic.toml": manifest, "s.json": '{"command": "x {{ token }}"}'})
    report = story.json("init", "--source", source, "--set", "token=abc123")
    assert report["preview"]["can_run"][0]["detail"] == "x {{ token }}"
    assert actions(report) == {"s.json": "add"}


def test_a_short_answer_does_not_garble_a_command(story):
    manifest = '[[files]]\npath = "./"\ntemplate = true\n[[questions]]\nkey = "ok"\n'
    source = story.release({"mosaic.toml": manifest, "s.json": '{"command": "sync -y {{ ok }}"}'})
    report = story.json("init", "--source", source, "--set", "ok=y")
    assert report["preview"]["can_run"][0]["detail"] == "sync -y {{ ok }}"


def test_a_name_that_only_folds_to_a_changelogs_is_none(story):
    story.install(versioned("1.0.0", {}))
    assert preview(story, versioned("2.0.0", {"new\u017f.md": CHANGELOG}))["changelog"] == []


def test_hidden_unicode_is_named_and_ordinary_unicode_is_not(story):
    story.install({"a.md": "old\u200b\n"})
    family = "\U0001f469\u200d\U0001f467 \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3"
    wales = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbwls\x7f")
    files = {
        "a.md": "old\u200b\nplain\nsee \u202eme\nhi\U000e0041 a\u200db\n",
        "b.md": f"\ufeff{family} {wales} \u0645\u06cc\u200c\u0631\u0648\u0645\n",
        "c.bin": b"\0\xe2\x80\xae",
        "d.md": "a\u2060b".encode("utf-16"),
    }
    assert preview(story, files)["hidden_unicode"] == [
        {"path": "a.md", "lines": [3, 4], "characters": ["U+200D", "U+202E", "U+E0041"]},
        {"path": "d.md", "lines": [1], "characters": ["U+2060"]},
    ]


def test_the_releases_text_cannot_steer_the_terminal(story):
    story.install(versioned("1.0", {}))
    changelog = "## 2.0 \x1b[2J\n\nRun: x\x1b]0;t\x07\u202e\U000e0041\n" + "- more\n" * 100
    files = {"CHANGELOG.md": changelog, "f/s.json": '{"command": "a\\u001b[1A\\nb\\u200b"}'}
    shown = upgrade_as_text(story, versioned("2.0", files))
    assert shown.replace("\n", "").isprintable()
    assert "  |   Run: x\\x1b]0;t\\x07\\u202e\\U000e0041\n" in shown
    assert "command: a\\x1b[1A\\nb\\u200b\n" in shown
    assert "and 95 more lines in CHANGELOG.md" in shown


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("---\nname: a\ntools: Read, Grep\n---\n", "---\nname: a\n---\n", ["tools"]),
        ("---\ntools:\n  - Read\n  - Grep\n---\n", "", ["tools"]),
        ("---\nname: a\ntools:\n  bash: false\n---\n", "---\nname: a\n---\n", ["tools.bash"]),
        ("---\ntools: [Read, Grep]\n---\n", "---\ntools: [Read]\n---\n", []),
        ("---\ntools: [Read]\n---\n", "---\ntools: []\n---\n", []),
        ("---\nname: a\nallowed-tools: Read\n---\n", "---\nname: a\n---\n", []),
        ("---\ntools: Read\n---\n", None, []),
    ],
)
def test_a_limit_on_tools_that_goes_is_named(story, old, new, said):
    story.install({"a.md": f"{old}Review.\n", "b.md": "b"})
    files = {"b.md": "b"} if new is None else {"a.md": f"{new}Review.\n", "b.md": "b"}
    assert [key for _, _, key, _ in can_run(story, files)] == said
