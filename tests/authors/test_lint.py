import os

import pytest

from authors.acme import change
from mosaic_install.authoring.framework import open_framework
from mosaic_install.authoring.lint.findings import lint
from mosaic_install.extensions import lints

from story import write_files

TOKEN = "ghp_" + "a1B2" * 9


def found(folder):
    source = open_framework(str(folder))
    return [(f.check, f.path, f.line) for f in lint(source, (), lints(source.release))]


def configure(folder, table):
    with (folder / "mosaic.toml").open("a") as manifest:
        manifest.write(f"\n[lint]\n{table}\n")


FLAWED = [
    ("home-path", "Run `/home/marta/bin/deploy`."),
    ("home-path", "PATH=/usr/bin:/Users/m.ito/bin"),
    ("home-path", r"It is in C:\Users\Marta\notes."),
    ("home-path", "See file:///home/marta/a.html"),
    ("email", "Write to <marta.ito+ci@falcon-labs.io>."),
    ("email", "Contact: marta@163.com"),
    ("secret", f"export GH={TOKEN}"),
    ("secret", "-----BEGIN OPENSSH " + "PRIVATE KEY-----"),
    ("secret", "AKIA" + "Q7" * 8),
    ("secret", 'api_key = "' + "9f3c" * 6 + '"'),
    ("secret", "https://ci:" + "h4rdT0guess@example.com/repo"),
    ("duplicate", "Run the *whole* test suite\nbefore each commit!"),
    ("duplicate", "- You must not delete a branch without asking its owner."),
    ("duplicate", "- [gate.small] Something else."),
    ("link", "See [the guide](guide.md)."),
    ("link", "See [the rules](../law/RULES.md#gates)."),
    ("link", "See [the template](../templates/USER.md), which is installed elsewhere."),
    ("link", "[guide]: ../gone.md"),
    ("link", "Read `law/GONE.md`."),
    ("link", "Run `$MOSAIC_HOME/bin/gone.sh`."),
    ("clause", "As [gate.gone] says."),
    ("clause", "As `[gate.gone]` says."),
]
CLEAN = [
    "Use /home/user/project, /Users/you/x, ~/x, /home/$USER or https://example.com/home/page.",
    "Clone git@github.com:acme/x.git, mail sam@example.org, use icon@2x.png and pkg@1.2.3.",
    "token = os.environ_for_the_1st_user.get('X'), API_KEY=your_key_goes_here_123, sk-" + "x" * 30,
    "postgres://user:password@localhost/db, risk-assessment-and-mitigation-plan",
    "See [rules](../law/RULES.md#rules), [you](../USER.md), [mine](../policy/any.md), [up](..).",
    "[Web](https://example.com/x.md), [later]({{ path }}/x.md), `[code](gone.md)`, [text](url).",
    "```\n[fenced](gone.md) [gate.gone]\nRun the whole test suite before each commit.\n```",
    "Follow [gate.test]. Set `[tool.ruff]`. Edit the project's `src/main.py` and `RULES.md`.",
]


@pytest.mark.parametrize(("check", "text"), FLAWED)
def test_a_flaw_is_found_at_its_line(acme, check, text):
    write_files(acme, {"tools/page.md": f"# Page\n\n{text}\n"})
    assert found(acme) == [(check, "tools/page.md", 3)]


def test_flaws_are_found_however_the_file_was_saved(acme):
    text = "# Page\n\n" + "\n\n".join(text for _, text in FLAWED)
    write_files(acme, {"tools/page.md": text})
    plain = found(acme)
    assert len(plain) == len(FLAWED)
    for encoding in ("utf-8-sig", "utf-16"):
        write_files(acme, {"tools/page.md": text.replace("\n", "\r\n").encode(encoding)})
        assert found(acme) == plain


@pytest.mark.parametrize("text", CLEAN)
def test_what_only_looks_like_a_flaw_passes(acme, text):
    write_files(acme, {"tools/page.md": f"# Page\n\n{text}\n"})
    assert found(acme) == []


def test_the_command_names_the_place_and_never_the_secret(story, acme):
    assert story.run("framework", "lint", acme, "--quiet").stdout == ""
    write_files(acme, {"tools/page.md": f"\n{TOKEN}\n"})
    printed = story.run("framework", "lint", "--quiet", cwd=acme, code=1).stdout
    report = story.json("framework", "lint", acme, code=1)
    assert printed.startswith(f"tools{os.sep}page.md:2: secret\n")
    assert [finding["check"] for finding in report["findings"]] == ["secret"]
    assert TOKEN not in printed + str(report)


def test_examples_may_be_personal_and_may_not_have_broken_links(acme):
    text = "marta@falcon.io\n\nKeep each pull request small.\n\n[x](gone.md)\n"
    write_files(acme, {"tools/examples/a.md": text, "tools/examples-not.md": "marta@falcon.io"})
    configure(acme, 'examples = ["tools/examples/"]')
    assert found(acme) == [
        ("email", "tools/examples-not.md", 1),
        ("link", "tools/examples/a.md", 5),
    ]


def test_a_check_can_be_waived_for_some_files(acme):
    write_files(acme, {"tools/a.md": "marta@falcon.io /home/marta"})
    configure(acme, 'ignore = { email = ["tools/*.md"] }')
    assert found(acme) == [("home-path", "tools/a.md", 1)]


def test_the_deny_list_finds_whole_words_in_texts_and_names(story, acme):
    configure(acme, 'deny = [\n  "Project Falcon", # [ours]\n  "ito",\n]')
    assert found(acme) == []
    write_files(acme, {"tools/a.md": "An editor.\nPROJECT\nfalcon", "tools/ito_notes.md": "x"})
    assert found(acme) == [("deny", "tools/a.md", 2), ("deny", "tools/ito_notes.md", None)]

    write_files(story.root, {"private.txt": "\r\nsubagents\r\n"})
    report = story.json("framework", "lint", acme, "--deny", "private.txt", code=1)
    assert report["findings"][-1]["path"] == "tools/pi/NOTES.md"


def test_the_manifest_and_the_migrations_are_searched_too(acme):
    change(acme / "mosaic.toml", 'key = "name"', 'key = "name"\ndefault = "marta@falcon.io"')
    change(acme / "migrations/law/2.toml", "The rules move.", "As in /home/marta.")
    assert [check for check, _, _ in found(acme)] == ["home-path", "email"]


def test_past_releases_are_searched_only_for_secrets(acme):
    write_files(acme, {"history/1.0/tools/old.md": f"/home/marta [x](gone.md)\n{TOKEN}\n"})
    assert found(acme) == [("secret", "history/1.0/tools/old.md", 2)]
    write_files(acme, {"history/1.0/tools/old.md": "", "tools/a.md": "Read `tools/old.md`."})
    assert found(acme) == [("link", "tools/a.md", 1)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("templates/USER.md", "# User\n\nI am Marta, and I like cats.\n"),
        ("USER.md", "# User\n\n- Name: Marta\n"),
        ("policy/merging.md", "Agents may merge.\n"),
        ("secrets/key", "hush\n"),
    ],
)
def test_a_filled_in_user_file_is_found(acme, path, text):
    write_files(acme, {path: text})
    assert found(acme) == [("user-file", path, None)]


def test_a_blank_user_file_passes(acme):
    write_files(acme, {"policy/a.md": "# Your rules\n", "secrets/.gitkeep": ""})
    assert found(acme) == []


def test_a_file_may_fill_its_budget_and_not_exceed_it(acme):
    configure(acme, 'max_lines = { "law/RULES.md" = 6 }')
    assert found(acme) == []
    change(acme / "law/RULES.md", "# Rules\n", "# Rules\n\n")
    assert found(acme) == [("length", "law/RULES.md", 7)]
    change(acme / "mosaic.toml", '{ "law/RULES.md" = 6 }', '{ "law/RULS.md" = 6 }')
    assert found(acme) == [("length", "mosaic.toml", None)]


def test_a_documents_template_may_link_to_its_future_neighbours(acme):
    write_files(acme, {"tools/index-template.md": "[Design](design.md)\n"})
    assert found(acme) == []


def test_a_malformed_reasoning_framework_is_found(acme):
    change(
        acme / "mosaic.toml", "[contract]", '[contract]\nreasoning = { shipped = "tools/ways/" }'
    )
    write_files(acme, {"tools/ways/careful.md": "---\nid: careful\n---\n"})
    assert found(acme) == [("invalid", "tools/ways/careful.md", None)]


def test_two_runtimes_may_say_the_same(acme):
    rule = "Always pass the contract on to a subagent.\n"
    write_files(acme, {"tools/pi/NOTES.md": rule, "tools/codex/NOTES.md": rule})
    assert found(acme) == []


@pytest.mark.parametrize(
    ("check", "path", "old", "new"),
    [
        ("link", "migrations/law/2.toml", "law/RULES.md", "law/RULS.md"),
        ("invalid", "templates/USER.md", "{{ name }}", "{{ nmae }}"),
        ("invalid", "mosaic.toml", '{ path = "law/RULES.md"', '{ path = "LAW.md"'),
        ("invalid", "law/RULES.md", "# Rules", "| Setting | Kind | Default |\n| a | roof | 1 |"),
    ],
)
def test_what_would_fail_for_a_user_is_found(acme, check, path, old, new):
    change(acme / path, old, new)
    assert [(name, place) for name, place, _ in found(acme)] == [(check, path)]


@pytest.mark.parametrize(
    "table", ['deny = "x"', 'deny = [""]', "max_lines = { a = true }", "ignore = { emial = [] }"]
)
def test_a_broken_lint_table_is_an_error(story, acme, table):
    configure(acme, table)
    assert "[lint]" in story.refused("framework", "lint", acme)


@pytest.mark.parametrize("table", ["contract", "runtimes"])
def test_a_broken_table_for_agents_is_an_error(story, acme, table):
    with (acme / "mosaic.toml").open("a") as manifest:
        manifest.write(f"\n[{table}.odd]\nsurprise = 1\n")
    assert f"[{table}" in story.refused("framework", "lint", acme)
