"""What the real harnesses send to their model. `make harness-test` runs this, in isolation."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time

import pytest
from harness.real.model import BRIEF, DELEGATE, Model
from harness.real.recipes import PROMPT, RECIPES

from story import MOSAIC, Story, write_files

HARNESS = os.environ.get("ISOLATED_HARNESS")
assert HARNESS, "Run this through `make harness-test`."
NAME = "opencode" if HARNESS == "opencode2" else HARNESS
"""The runtime, which is also the program."""

POLICY = """\
---
reviewed: yearly
---
# Team

Ask @alice before you touch @scope/pkg, and never open @./secret.md or **@secret.md** for her.

<!-- Deploys wait until Monday. -->

- Write café, 日本語 and 🚀 as they are, and "$HOME", ${AgentSkills} and C:\\new too.
- Keep `@decorator` in code:

```python
@cache
def answer(): ...
```
"""
RULE = "Keep service 1199 "
OWN = "A line of the user's own."


def only(*harnesses):
    """Leave a test out of the other harnesses' runs."""

    def mark(test):
        test.__test__ = HARNESS in harnesses
        return test

    return mark


class Bench:
    """A user with a home, a project, and the harness pointed at the mock."""

    def __init__(self, story, model):
        self.story, self.model = story, model
        self.project = story.root / "project"
        self.project.mkdir()
        self.recipe = RECIPES[NAME](model.url)
        story.run("init")
        filler = "".join(f"- Keep service {number} in its own folder.\n" for number in range(1200))
        story.write({"policy/team.md": POLICY, "policy/services.md": filler})
        self.write(self.recipe.files)
        story.env |= self.recipe.env

    def write(self, files):
        write_files(self.story.user, files)

    def launch(self, name, *before, after=(), env=None):
        args = [*before, *self.recipe.args, *after]
        self.model.requests.clear()
        self.story.run("launch", name, "--", *args, cwd=self.project, env=env)
        return self._sent()

    def start(self, name):
        """Without mosaic."""
        self.model.requests.clear()
        how = {"env": self.story.env, "cwd": self.project, "stdin": subprocess.DEVNULL}
        subprocess.run([name, *self.recipe.args], check=True, timeout=120, **how)
        return self._sent()

    def launch_at_terminal(self, name, args, answers):
        """Start the full-screen program, and type each answer once its question shows."""
        main, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (50, 200))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        how = {"env": self.story.env | {"TERM": "xterm-256color"}, "cwd": self.project}
        command = [MOSAIC, "launch", name, "--", *args]
        process = subprocess.Popen(command, start_new_session=True, **streams, **how)
        screen, deadline, answers = "", time.monotonic() + 90, dict(answers)
        try:
            while not any(PROMPT in text and RULE in text for text in self.model.requests):
                assert time.monotonic() < deadline and process.poll() is None, screen[-3000:]
                if select.select([main], [], [], 0.5)[0]:
                    shown = os.read(main, 65536).decode(errors="replace")
                    screen += re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", shown)
                elif asked := next((each for each in answers if each in screen), None):
                    os.write(main, answers.pop(asked).encode())
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            os.close(main)
            os.close(terminal)
        return self._sent()

    def _sent(self):
        """The main request: some harnesses also ask for a title."""
        return max((text for text in self.model.requests if PROMPT in text), key=len)

    def contract(self, name):
        return self.story.run("compose-contract", name, cwd=self.project).stdout.strip()

    def assert_whole_and_once(self, name, sent):
        assert as_read(self.contract(name)) in as_read(sent)
        assert sent.count(RULE) == 1


def as_read(text):
    """Markdown's escapes of `@` and of comments, and Gemini's closing up of blank lines, aside."""
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"\\(?=@|<!--)", "", text))


@pytest.fixture
def bench(tmp_path):
    with Model() as model:
        bench = Bench(Story(tmp_path), model)
        yield bench
        if HARNESS == "opencode2":  # or the next test would find its port taken
            subprocess.run([NAME, "service", "stop"], env=bench.story.env, timeout=120)
        model.shutdown()


@pytest.fixture
def name():
    return NAME


def test_launch_delivers_the_whole_contract_beside_the_users_file(bench, name):
    bench.write({bench.recipe.global_file: OWN})
    sent = bench.launch(name)
    bench.assert_whole_and_once(name, sent)
    assert OWN in sent
    if name != "gemini":
        assert bench.contract(name) in sent


def test_launch_delivers_at_a_terminal(bench, name):
    project = str(bench.project)
    welcomed = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {project: {"hasTrustDialogAccepted": True}},
    }
    settings = bench.recipe.files.get(".codex/config.toml", "")
    bench.write(
        {
            ".claude.json": json.dumps(welcomed),
            ".codex/config.toml": f'{settings}[projects."{project}"]\ntrust_level = "trusted"\n',
            ".gemini/trustedFolders.json": json.dumps({project: "TRUST_FOLDER"}),
        }
    )
    bench.story.env.pop("GEMINI_CLI_TRUST_WORKSPACE", None)
    args = {
        "copilot": ["-i", PROMPT],
        "gemini": ["-m", "gemini-2.5-flash", "-i", PROMPT],
        "opencode": ["--prompt", PROMPT],
        "pi": ["--provider", "mock", "--model", "m", PROMPT],
    }
    sent = bench.launch_at_terminal(name, args.get(name, [PROMPT]), {"Do you trust": "\r"})
    bench.assert_whole_and_once(name, sent)


def test_link_delivers_the_whole_contract_and_unlink_ends_that(bench, name):
    file = bench.recipe.global_file
    bench.write({file: OWN, f"{os.path.dirname(file)}/secret.md": "Not for the model."})
    bench.story.run("link", name)
    sent = bench.start(name)
    bench.assert_whole_and_once(name, sent)
    assert OWN in sent
    assert "\n@cache\n" in sent
    assert "Not for the model." not in sent

    bench.story.run("unlink", name)
    sent = bench.start(name)
    assert OWN in sent
    assert "Keep service" not in sent


def test_launch_refreshes_a_link_and_sends_no_second_copy(bench, name):
    bench.story.run("link", name)
    bench.story.append("policy/team.md", "\nA rule from after the link.\n")
    bench.assert_whole_and_once(name, bench.launch(name))


@only("codex", "pi")
def test_launch_delivers_past_a_file_that_shadows_the_link(bench, name):
    bench.story.run("link", name)
    bench.write({bench.recipe.global_file.replace(".md", ".override.md"): OWN})
    assert "Keep service" not in bench.start(name)
    bench.assert_whole_and_once(name, bench.launch(name))


@only("claude", "pi")
def test_launch_delivers_when_a_flag_skips_the_linked_file(bench, name):
    flag = {"claude": "--bare", "pi": "--no-context-files"}[name]
    bench.story.run("link", name)
    bench.assert_whole_and_once(name, bench.launch(name, flag))


@only("opencode", "opencode2", "pi")
def test_a_link_keeps_the_file_that_the_harness_fell_back_on(bench, name):
    fallback = {"opencode": ".claude/CLAUDE.md", "pi": ".pi/agent/CLAUDE.md"}[name]
    bench.write({fallback: OWN})
    bench.story.run("link", "claude")
    bench.story.run("link", name)
    sent = bench.start(name)
    bench.assert_whole_and_once(name, sent)
    assert sent.count(OWN) == 1


@only("opencode")
def test_opencode_gets_one_law_when_it_reads_claudes_link(bench):
    bench.story.run("link", "claude")
    sent = bench.launch("opencode")
    bench.assert_whole_and_once("claude", sent)
    assert "# Runtime: OpenCode" in sent


@only("opencode2")
def test_opencode2_gets_its_own_contract_beside_claudes_link(bench):
    bench.story.run("link", "claude")
    bench.assert_whole_and_once("opencode", bench.launch("opencode"))


@only("opencode2")
def test_a_launch_neither_needs_nor_reaches_the_shared_server(bench):
    for _ in ("before that server runs", "while it runs"):
        bench.assert_whole_and_once("opencode", bench.launch("opencode"))
        assert RULE not in bench.start("opencode")


@only("opencode2")
def test_a_link_reaches_a_shared_server_that_already_runs(bench):
    bench.start("opencode")
    bench.story.run("link", "opencode")
    bench.assert_whole_and_once("opencode", bench.start("opencode"))


@only("copilot")
def test_copilot_keeps_the_users_instruction_folders(bench):
    bench.write({"mine/team.instructions.md": OWN})
    theirs = {"COPILOT_CUSTOM_INSTRUCTIONS_DIRS": str(bench.story.user / "mine")}
    sent = bench.launch("copilot", env=theirs)
    bench.assert_whole_and_once("copilot", sent)
    assert OWN in sent


@only("claude")
def test_claude_gets_one_law_through_an_import_of_codexs_file(bench):
    bench.write({".claude/CLAUDE.md": "@~/.codex/AGENTS.md\n", ".codex/AGENTS.md": OWN})
    bench.story.run("link", "codex")
    bench.story.run("link", "claude")
    bench.assert_whole_and_once("claude", bench.start("claude"))


@only("claude")
def test_claude_keeps_the_users_own_appended_text(bench):
    (bench.project / "mine.md").write_text(OWN)
    theirs = ("--append-system-prompt-file", "mine.md", "--append-system-prompt", "And this.")
    sent = bench.launch("claude", *theirs, "--append-subagent-system-prompt", "For subagents.")
    bench.assert_whole_and_once("claude", sent)
    assert OWN in sent
    assert "And this." in sent


@only("claude", "copilot")
def test_a_resumed_session_gets_the_current_contract(bench, name):
    bench.launch(name)
    bench.story.append("policy/team.md", "\nA rule from after the first session.\n")
    bench.assert_whole_and_once(name, bench.launch(name, "--continue"))


@only("codex")
def test_codex_resumes_with_the_current_contract_once_it_is_linked(bench):
    bench.story.run("link", "codex")
    bench.launch("codex")
    bench.story.append("policy/team.md", "\nA rule from after the first session.\n")
    resume = ("exec", "--skip-git-repo-check", "resume", "--last", "Go on.")
    bench.story.run("launch", "codex", "--", *resume, cwd=bench.project)
    assert PROMPT in bench.model.requests[-1]
    assert bench.contract("codex") in bench.model.requests[-1]


@only("claude")
@pytest.mark.parametrize("linked", [False, True])
def test_claudes_subagent_gets_the_contract(bench, linked):
    if linked:
        bench.story.run("link", "claude")
    bench.story.run("launch", "claude", "--", "-p", DELEGATE, cwd=bench.project)
    sent = next(text for text in bench.model.requests if BRIEF in text and DELEGATE not in text)
    bench.assert_whole_and_once("claude", sent)


@only("codex")
@pytest.mark.parametrize("place", ["settings", "profile", "project", "option", "late option"])
def test_codex_keeps_the_users_developer_instructions(bench, place):
    line = f'developer_instructions = "{OWN}"\n'
    settings = bench.recipe.files[".codex/config.toml"]
    trusted = f'[projects."{bench.project}"]\ntrust_level = "trusted"\n'
    bench.write({".codex/config.toml": line * (place == "settings") + settings + trusted})
    bench.write({".codex/work.config.toml": f"{line}[features]\napps = false\n"})
    if place == "project":
        write_files(bench.project, {".codex/config.toml": line})
        bench.story.run("link", "codex")
    before = {"profile": ["-p", "work"], "option": ["-c", line]}.get(place, [])
    after = ["-c", line, "-c", "model=mock"] if place == "late option" else []
    sent = bench.launch("codex", *before, after=after)
    bench.assert_whole_and_once("codex", sent)
    assert OWN in sent


@only("opencode", "opencode2")
def test_opencode_keeps_the_users_inline_settings(bench):
    (bench.project / "mine.md").write_text(OWN)
    theirs = json.dumps({"instructions": [str(bench.project / "mine.md")]}) + " // a comment"
    sent = bench.launch("opencode", env={"OPENCODE_CONFIG_CONTENT": theirs})
    bench.assert_whole_and_once("opencode", sent)
    assert OWN in sent


@only("pi")
@pytest.mark.parametrize("trusted", [False, True])
def test_pi_keeps_the_file_that_it_would_have_appended(bench, trusted):
    trust = json.dumps({str(bench.project): trusted})
    bench.write({".pi/agent/APPEND_SYSTEM.md": OWN, ".pi/agent/trust.json": trust})
    write_files(bench.project, {".pi/APPEND_SYSTEM.md": "From the project."})
    for sent in (bench.start("pi"), bench.launch("pi")):
        assert ("From the project." in sent, OWN in sent) == (trusted, not trusted)
