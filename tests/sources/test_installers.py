"""`--run`: frameworks that are what their own installer writes. The installers here are stubs."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from mosaic_install.release.tree import FolderTree
from mosaic_install.sources.installer.command import parse_command
from mosaic_install.sources.installer.publicity import without_private_words

from story import MOSAIC, Story, actions, numbered, tree
from systems import delete, needs_modes, needs_sh, open_terminal, program, typed, words_of

PYTHON = f"{typed(sys.executable)} -IS"
START = """import os, shutil, sys, time
HOME = os.path.expanduser("~")
def put(path, text="", how="w"):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, how, newline="") as file:
        file.write(text)
"""
INSTALLER = """put(sys.argv[1], "run\\n", "a")
shutil.copytree(os.path.join(os.path.dirname(__file__), "files"), ".", dirs_exist_ok=True)
size = open("files.yaml").read()
put("config.yaml", f'''project: {os.path.basename(os.getcwd())}
root: {os.getcwd()}
notes: {HOME}{os.sep}notes
installed: {time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
id: {os.urandom(8).hex()}
colour: blue
{size}''')
os.remove("files.yaml")
"""


class Kit:
    """A repository whose releases each have an installer, which notes its runs."""

    def __init__(self, story, repo):
        self.story, self.repo, self.log = story, repo, story.root / "runs"
        self.command = f"{PYTHON} {{source}}/install.py {typed(self.log)}"
        self.log.touch()

    def release(self, n, more="", installer=INSTALLER):
        files = {"files/a.md": numbered("a", l9=f"from {n}"), "files/b.md": numbered("b", n)}
        files |= {"files/files.yaml": f"size: {n * 11}\n", "install.py": START + installer + more}
        self.repo.commit(files, f"v{n}.0.0")

    def install_by_hand(self, n):
        """As on a day long ago."""
        self.repo.git("checkout", f"v{n}.0.0")
        self.story.home.mkdir(parents=True)
        words = [sys.executable, self.repo.path / "install.py", self.story.root / "by hand"]
        subprocess.run(words, cwd=self.story.home, env=self.story.env, check=True)
        self.repo.git("checkout", "main")
        self.story.replace("config.yaml", self.setting("installed"), "2020-02-03T04:05:06Z")

    def setting(self, key):
        return dict(line.split(": ") for line in self.story.read("config.yaml").splitlines())[key]

    def add(self, *more, **how):
        return self.story.json("add", self.repo.url, "--run", self.command, *more, **how)

    def runs(self):
        count = len(self.log.read_text().split())
        self.log.write_text("")
        return count


@pytest.fixture
def kit(story, repo):
    return Kit(story, repo)


def stub(story, script, *arguments):
    """The words that install a folder whose installer is this Python. It is started as npx is."""
    folder = story.release({})
    program(folder / "go", START + script, batch=True)
    return "add", folder, "--run", " ".join(("{source}/go", *arguments))


def test_a_release_is_what_its_installer_writes_for_this_very_home(story, kit):
    kit.release(1, 'put(HOME + "/.tool/prompt.md"); put(f"log-{os.urandom(4).hex()}")')
    report = kit.add()
    assert sorted(actions(report)) == ["a.md", "b.md", "config.yaml"]
    places = [kit.setting(key) for key in ("project", "root", "notes")]
    assert places == ["mosaic", str(story.home), str(story.user / "notes")]
    assert os.path.normpath("~/.tool/prompt.md") in " ".join(report["notes"])
    assert not (story.user / ".tool").exists()


def test_into_makes_a_folder_of_the_home_the_installers_own(story, kit):
    for n in (1, 2):
        kit.release(n)
    top, story.home = story.home, story.home / "tools" / "kit"
    kit.install_by_hand(1)
    report = kit.add("--into", "tools/kit", "--home", top)
    assert (report["adopted"]["release"], report["open"]) == ("1.0.0", [])
    assert (kit.setting("root"), kit.setting("size")) == (str(story.home), "22")


def test_all_that_an_installer_writes_beside_skills_is_installed(story):
    report = story.json(*stub(story, "put('skills/a/SKILL.md'); put('README.md')"))
    assert sorted(actions(report)) == ["README.md", "skills/a/SKILL.md"]


@needs_modes
def test_what_an_installer_closes_to_others_stays_closed(story):
    script = "os.system('mkdir -m 700 keys; touch keys/a open.md .env; chmod 600 .env')"
    words, before = stub(story, script), os.umask(0o077)
    try:
        story.run(*words, "--dry-run")
    finally:
        os.umask(before)
    story.run(*words)
    (story.home / ".env").unlink()
    story.run("restore", ".env")
    modes = [(story.home / p).stat().st_mode & 0o777 for p in (".env", "keys/a", "open.md")]
    assert modes == [0o600, 0o600, 0o644]


@needs_sh
def test_a_link_is_followed_only_inside_the_scratch_folder(story):
    script = f"os.system(f'ln -s {{__file__}} copy; ln -s {story.release({'own': 'x'})} door')"
    script += "; os.symlink('gone', 'broken')"
    report = story.json(*stub(story, script))
    assert list(actions(report)) == ["copy"]
    assert "links to files elsewhere: broken, door." in " ".join(report["notes"])


@pytest.mark.parametrize(("told", "last"), [(False, 12), (True, 6)])
def test_without_tags_the_commits_are_searched(story, kit, told, last):
    for n in range(1, last + 1):
        kit.release(n)
    kit.install_by_hand(4)
    commit = kit.repo.git("rev-parse", "--short=12", "v4.0.0")
    kit.repo.git("tag", "--delete", *kit.repo.git("tag").split())
    story.replace("a.md", "a line 2\n", "mine\n")
    report = kit.add(*(["--from", commit] if told else []))
    assert (report["adopted"]["release"], report["open"]) == (commit, [])
    assert story.read("a.md") == numbered("a", l2="mine", l9=f"from {last}")
    assert kit.runs() <= 8


def test_only_a_new_release_runs_the_installer(story, kit):
    kit.release(1)
    kit.add("--dry-run")
    assert (kit.runs(), story.home.exists()) == (2, False)
    kit.add()
    assert not story.json("upgrade")["changed"]
    kit.release(2)
    assert story.json("list", "--outdated", code=None)["frameworks"][0]["available"] == "2.0.0"
    assert "2.0.0 is available" in story.run("status").stdout
    assert kit.runs() == 0
    story.run("upgrade")
    assert (kit.runs(), kit.setting("size")) == (2, "22")


@pytest.mark.parametrize("held", [1, 7, 20])
def test_the_installed_release_is_found_and_its_timestamps_are_no_edit(story, kit, held):
    for n in range(1, 21):
        kit.release(n)
    kit.install_by_hand(held)
    story.replace("a.md", "a line 2\n", "mine\n")
    own_id = kit.setting("id")
    report = kit.add()
    assert (report["adopted"]["release"], report["open"]) == (f"{held}.0.0", [])
    assert kit.runs() <= 8
    assert story.read("a.md") == numbered("a", l2="mine", l9="from 20")
    assert (kit.setting("size"), kit.setting("id")) == ("220", own_id)
    assert [file["path"] for file in story.json("status")["edited"]] == ["a.md"]


def test_from_spares_the_search_and_an_edit_beside_a_timestamp_stays(story, kit):
    for n in range(1, 7):
        kit.release(n)
    kit.install_by_hand(2)
    story.replace("config.yaml", "05:06Z", "05:06Z # by me")
    story.replace("config.yaml", f"id: {kit.setting('id')}\n", "")
    assert not kit.add("--from", "2.0.0")["open"]
    assert kit.runs() == 4
    assert "2020-02-03T04:05:06Z # by me\ncolour: blue\nsize: 66\n" in story.read("config.yaml")


def test_a_past_release_that_the_command_does_not_fit_is_passed_over(story, kit):
    for n in range(1, 6):
        kit.release(n, "sys.exit(2)" if n < 4 else "")
    kit.install_by_hand(4)
    report = kit.add()
    assert report["adopted"]["release"] == "4.0.0"
    assert "passed over" in " ".join(report["notes"])


def test_a_run_on_another_day_changes_nothing(story, kit):
    kit.release(1)
    kit.add()
    delete(story.user / ".cache")
    assert not story.json("upgrade")["changed"]
    assert kit.runs() == 4


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("put('a.md'); sys.exit('No licence.')", "exit code 1. It said: No licence."),
        ("print('Your name?'); sys.exit(not sys.stdin.read())", "Your name?"),
        pytest.param("os.system('echo Which?; read it < /dev/tty')", "Which?", marks=needs_sh),
        ("print('Cancelled')", "wrote nothing"),
        ("put(HOME + '/a.md')", f"It wrote ~{os.sep}a.md"),
        ("time.sleep(600)", "not done in 1 seconds"),
        pytest.param("os.system('mkfifo a.md')", "a.md is a broken link, a pipe", marks=needs_sh),
    ],
)
def test_an_installer_that_does_not_finish_changes_nothing(story, script, said):
    story.write({"own.md": "mine\n"})
    before = story.tree(everything=True)
    limit = {"MOSAIC_RUN_TIMEOUT": "1"} if "sleep" in script else {}
    assert said in story.run(*stub(story, script), code=1, env=limit).stderr
    assert story.tree(everything=True) == before


def test_the_run_stops_if_the_real_home_changes(story):
    story.write({"notes/own.md": "mine\n"})
    words = stub(story, f"put('a.md'); put(r'{story.home}/notes/own.md', 'more', 'a')")
    assert "changed while the installer ran (notes/own.md)" in story.run(*words, code=1).stderr
    assert not story.has("a.md")


@pytest.mark.parametrize(("path", "code"), [("logs/today", 0), ("top.log", 0), ("kit/own.md", 1)])
def test_another_programs_write_stops_the_run_only_among_the_frameworks_files(story, path, code):
    story.write({path: "one\n"})
    (story.root / "door").symlink_to(story.home)  # so that the installer does not name the home
    words = stub(story, f"put('kit/a.md'); put(r'{story.root}/door/{path}', 'more', 'a')")
    done = story.run(*words, code=code)
    assert path in done.stdout + done.stderr
    assert story.has("kit/a.md") == (code == 0)


def test_no_variable_leads_the_installer_to_real_files(story):
    real = {name: str(story.user / name) for name in ("XDG_CONFIG_HOME", "ACME_CONFIG_DIR")}
    script = f"put('seen', '|'.join(os.getenv(n, '') for n in {[*real, 'PIP_INDEX_URL']})); "
    script += "put(os.environ['NPM_CONFIG_PREFIX'] + '/tool')"
    story.run(
        *stub(story, script), "--home", story.home, env=real | {"PIP_INDEX_URL": "file:///index"}
    )
    assert story.read("seen") == "||file:///index"
    assert not (story.user / ".local" / "tool").exists()


def test_placeholders_are_filled_in_without_a_shell(story):
    story.home = story.user / "a $(touch x) {source} & b"
    words = stub(
        story,
        "put('seen', '\\n'.join([*sys.argv[1:], '']))",
        "--to={home}/x",
        "'$HOME *'",
        "{other}",
    )
    story.run(*words, "--home", story.home)
    assert story.read("seen") == f"--to={story.home}/x\n$HOME *\n{{other}}\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("make && make install", "needs a shell"),
        ("go 'on", "quote"),
        ("./go", "{source}/PATH"),
        ("go \x1b[2K", "cannot be shown"),
        ("git {version}", "no plain version"),
        ("git {env:ACME_KEY}", "Set ACME_KEY"),
    ],
)
def test_a_command_that_cannot_work_is_explained(story, command, cause):
    assert cause in story.run("add", story.release({"go": ""}), "--run", command, code=1).stderr


def test_a_secret_in_the_command_is_neither_stored_nor_printed(story):
    secrets = ("--token hunter2", "API_KEY=hunter3", "file://ann:hunter4@/x")
    words = stub(story, "assert sys.argv[2] == 'hun' + 'ter2'; put('a.md')", *secrets)
    said = story.run(*words).stdout
    said += story.run(*stub(story, "sys.exit(sys.argv)", *secrets), "--force", code=1).stderr
    leaking = story.run(
        *stub(story, "put('a.md', sys.argv[2])", *secrets), "--force", code=1
    ).stderr
    assert "into a.md" in leaking
    assert "hunter" not in f"{said}{leaking}{tree(story.user, everything=True)}"
    assert not story.json("upgrade")["changed"]
    delete(story.user / ".cache")
    assert "Set MOSAIC_TOKEN" in story.run("upgrade", code=1).stderr


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("go 9f8e7d6c5b4a39281706", "go {env:MOSAIC_SECRET}"),
        ("go -k sk-made-up-word", "go -k {env:MOSAIC_SECRET}"),
        ("go --x=Ab3d/Ef+h1jKlmn0==", "go --x={env:MOSAIC_SECRET}"),
        ("go ABCD-12EF-GH34 S3cretPass", "go {env:MOSAIC_SECRET} {env:MOSAIC_SECRET_}"),
        ("go https://a.example/Zx81Kq2Lw/x", "go https://a.example/{env:MOSAIC_SECRET}/x"),
        ("go --key hunter2", "go --key {env:MOSAIC_KEY}"),
        ("go -u ann:hunter2", "go -u {env:MOSAIC_LOGIN}"),
        ("go -H 'X-Api-Key: hunter2'", "go -H 'X-Api-Key: {env:MOSAIC_X_API_KEY}'"),
        ("""go '{"token": "hunter2"}'""", """go '{"token": "{env:MOSAIC_TOKEN}"}'"""),
        ("go opensesame", "go {env:ACME_TOKEN}"),
        ("go {public:S3cretPass} --key {public:a} {env:Ab3dEfgh} {env:MY_KEY}", None),
        ("npx --yes @acme/kit@{version} init --tools claude,cursor --mcp Context7 {home}", None),
        (f"uvx --from git+ssh://git@a.example/kit@{'9f8e7' * 8} kit --no-auth here", None),
    ],
)
def test_a_secret_is_known_by_its_name_its_look_or_its_variable(monkeypatch, typed, stored):
    monkeypatch.setenv("ACME_TOKEN", "opensesame")
    command = parse_command(typed, is_new=True)
    assert command.text == (stored or typed)
    if stored:
        assert command.words(command.secrets()) == words_of(typed)


def test_a_plain_word_stays_on_this_machine(story):
    words = stub(story, "put('a.md', str(len(sys.argv[2])))  # hunter2", "setup", "hunter2")
    assert "{source}/go setup {local}" in " ".join(story.json(*words)["notes"])
    shutil.rmtree(story.user / ".cache")
    assert not story.json("upgrade")["changed"]
    story.run(*words[:-1], "{source}/go setup swordfish")
    assert story.read("a.md") == "9"
    assert not story.json("upgrade")["changed"]

    shutil.rmtree(story.home / ".mosaic/local")  # as in a clone
    assert not any(word in str(tree(story.home / ".mosaic")) for word in ("hunter2", "swordfish"))
    assert "in place of {local}" in story.run("upgrade", "--source", words[1], code=1).stderr
    story.run("upgrade", "--source", *words[1:])
    assert story.read("a.md") == "7"


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        ("git -phunter2 --pw=hunter2 --in a/b", "git {local} --pw={local} --in {local}"),
        ("git hunter2{version} {home}/hunter2 /hunter2", "git {local} {local} {local}"),
        ("git --pw git --pw=--word admin kit", "git --pw {local} --pw={local} {local} kit"),
        ("env A_B=c git abc= ABC==", "env A_B={local} git {local}= {local}=="),
        ("npx --yes Kit@{version} init -y {public:a,b} {home}", None),
        ("git -c 'git {source}/files/. && git {home}/files/a.md'", None),
    ],
)
def test_a_word_is_recorded_only_where_it_cannot_be_a_password(story, monkeypatch, typed, recorded):
    for name in ("git", "env", "npx"):
        program(story.root / "bin" / name, "")
    monkeypatch.setenv("PATH", str(story.root / "bin"))
    files = FolderTree(str(story.release({"files/a.md": "admin hunter2\n"})))
    folders = {"{source}": files, "{home}": files}
    assert without_private_words(typed, "npm:kit", folders) == (recorded or typed)


def test_a_word_that_the_installer_writes_is_not_in_the_committed_texts(story):
    script = "put('a.env', f'A=1\\nPW={sys.argv[1][2:]}\\n\\nB=2\\n')"
    script += "; put('a.bin', chr(0) + sys.argv[1])"
    words = stub(story, script, "-popensesame")
    story.run(*words)
    assert "PW=opensesame" in story.read("a.env")
    story.append("a.env", "MINE=1\n")
    shutil.rmtree(story.home / ".mosaic/local")  # as in a clone
    committed = str(tree(story.home / ".mosaic"))
    assert "PW=" in committed and "sesame" not in committed
    newer = stub(story, script.replace("A=1", "A=3"), "-popensesame")
    assert not story.json("upgrade", "--source", *newer[1:])["open"]
    assert story.read("a.env") == "A=3\nPW=opensesame\n\nB=2\nMINE=1\n"


@pytest.mark.parametrize("word", ["Sam", "{public:Sam}"])
def test_a_clone_tells_the_words_of_the_command_from_edits_to_them(story, word):
    script = "put('a.txt', f'size 1\\n\\nname {sys.argv[1]}\\n')"
    script += "; put('b.txt', f'size 1\\n\\n- {sys.argv[1]}\\n')"
    story.run(*stub(story, script, "Sam"))
    story.replace("a.txt", "Sam", "Samuel")
    shutil.rmtree(story.home / ".mosaic/local")  # as in a clone
    assert "b.txt" not in story.run("status").stdout
    script = script.replace("size 1", "size 2")
    story.run("upgrade", "--source", *stub(story, script, word)[1:])
    assert story.read("a.txt") == "size 2\n\nname Samuel\n"
    assert story.read("b.txt") == "size 2\n\n- Sam\n"

    story.run("upgrade", "--source", *stub(story, script, "Jo")[1:], code=3)
    assert "Samuel" in story.read("a.txt") and story.read("b.txt") == "size 2\n\n- Jo\n"


def test_a_short_secret_is_not_written_either(story):
    error = story.run(*stub(story, "put('a.md', sys.argv[2])", "--key", "x7q"), code=1).stderr
    assert "into a.md" in error


def test_a_word_that_is_called_public_is_stored_and_may_be_written(story):
    report = story.json(*stub(story, "put('a.md', sys.argv[1])", "{public:Web3Auth}"))
    assert story.read("a.md") == "Web3Auth"
    assert "holds this command: {source}/go {public:Web3Auth}" in " ".join(report["notes"])


@pytest.fixture
def laptop(story, kit):
    """Another machine, to which the whole home has been copied."""
    kit.release(1)
    kit.add()
    kit.runs()
    other = Story(story.root / "laptop")
    shutil.copytree(story.home, other.home)
    return other


def test_a_command_from_a_pulled_record_is_shown_and_not_run(laptop, kit):
    before = laptop.tree(everything=True)
    error = laptop.json("upgrade", "--force", code=1)["error"]
    assert error["kind"] == "unapproved" and kit.command in error["message"]
    for looking in (["status"], ["doctor"], ["list", "--outdated"]):
        laptop.run(*looking, code=None)
    assert (kit.runs(), laptop.tree(everything=True)) == (0, before)
    laptop.run(*words_of(error["message"].split("`")[-2])[1:])
    kit.release(2)
    laptop.run("upgrade")
    assert "from 2" in laptop.read("a.md")


def at_terminal(story, *words, typed=""):
    """Run mosaic at a terminal. Returns its exit code and what it showed."""
    keyboard, terminal = open_terminal()
    os.write(keyboard, typed.encode())
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    done = subprocess.run([MOSAIC, *words], env=story.env, timeout=120, **streams)
    shown = os.read(keyboard, 2**16).decode()
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    return done.returncode, shown


def test_at_a_terminal_the_user_is_asked(laptop, kit):
    for answer, expected in (("n", (1, 0)), ("", (1, 0)), ("y", (0, 2))):
        code, shown = at_terminal(laptop, "upgrade", typed=f"{answer}\n")
        assert kit.command in shown
        assert (code, kit.runs()) == expected


def test_a_slow_installer_shows_progress(story):
    code, shown = at_terminal(story, *stub(story, "time.sleep(0.8); put('a.md')"))
    assert code == 0 and "Running the installer" in shown


@pytest.mark.parametrize("changed", ["command", "source"])
def test_an_approval_is_for_one_command_on_one_source(story, kit, changed):
    kit.release(1)
    kit.add()
    kit.runs()
    fork = shutil.copytree(kit.repo.path, story.root / "fork")
    swaps = {"command": (kit.command, f"{kit.command} x"), "source": (kit.repo.url, fork.as_uri())}
    story.replace(story.install_file(), *(json.dumps(each)[1:-1] for each in swaps[changed]))
    assert story.json("upgrade", code=1)["error"]["kind"] == "unapproved"
    assert kit.runs() == 0


def test_an_approved_command_follows_a_folder_to_its_next_place(story):
    story.run(*stub(story, "put('a.md', '1')"))
    story.run("upgrade", "--source", stub(story, "put('a.md', '2')")[1])
    assert story.read("a.md") == "2"
