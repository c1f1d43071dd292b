"""An answer is read back as itself by each format's real reader, or it is refused by name."""

import configparser
import json
import os
import shutil
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mosaic_install.release.quoting import written
from mosaic_install.release.quoting.holes import Hole, Unwritable, marked
from mosaic_install.text.formats import format_of

from story import manifest
from systems import needs_sh, on_path, program

EXAMPLES = int(os.environ.get("QUOTING_EXAMPLES", 25))
BITS = [*"ab1 \t\n'\"\\$`#;:&|<>(){}[]*?!~%=,-/é", "$(echo RAN)", "\nE\n", ": ", " #", "]]>", "no"]
ANSWERS = st.lists(st.sampled_from(BITS), max_size=7).map("".join)
ORDINARY = ("Ann Lee", "/My Files/kit", "Zoë")
AWKWARD = 'so-called "ops": it\'s C:\\x $(echo RAN) # &<\nsecond line'
quick = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)


def fill(path, template, answer, **hole):
    """The template with the answer at each @, or None if it is refused."""
    literals = template.split("@")
    text, holes = marked(literals, [Hole("key", answer, **hole)] * (len(literals) - 1))
    try:
        return written(text, holes, path, format_of(path))
    except Unwritable as error:
        assert error.key == "key"
        return None


def run(*command, **how):
    return subprocess.run(command, capture_output=True, text=True, check=True, **how).stdout


ALWAYS = [
    "p [@]",
    "p '[@]'",
    'p "[@]"',
    'x=@; p "[$x]" # it\'s @',
    ": 'two\nlines' \"and\nit's\"; p [@]",
    'p "$(p "[@]")"',
    'p "$(case a in a) p [@];; esac)"',
    'x=${unset:-@}; p "[$x]"',
    ": <<'A'\nit's\nA\np [@]",
    ": $((1 << 2)) ${#x} $#; p [@]",
    "sh -c 'printf %s [@]'",
    "eval \"p '[@]'\"",
]
SOMETIMES = [
    'p "$(cat <<E\n[@]\nE\n)"',
    "cat <<'E' | head -c -1\n[@]\nE",
    "cat <<-E | head -c -1\n\t[@]\n\tE",
    'cat <<E | head -c -1\n$(p "[@]")\nE',
    'p "[${unset:-@}]"',
    'x=`p [@]`; p "$x"',
]


@needs_sh
@pytest.mark.parametrize("shell", ["sh", "bash"])
@quick
@given(answer=ANSWERS)
@example(answer="<(")
def test_a_real_shell_reads_the_answer_as_text(shell, answer):
    lines = [*ALWAYS, *SOMETIMES, *["p $'[@]'"] * (shell == "bash")]
    filled = {line: fill("a.sh", line + "\n", answer) for line in lines}
    assert all(filled[line] for line in ALWAYS)
    scripts = [each for each in filled.values() if each]
    script = 'set -f; p() { printf %s "$@"; }\n' + "".join(f"{s}printf '\\0'\n" for s in scripts)
    assert run(shell, "-c", script).split("\0")[:-1] == [f"[{answer}]"] * len(scripts)


def test_what_a_shell_cannot_hold_is_refused_and_no_more():
    assert all(fill("a.sh", line, answer) for line in SOMETIMES for answer in ORDINARY)
    assert fill("a.sh", "cat <<E\n@\nE\n", "E") is None
    assert fill("a.sh", "echo $((@ + 1))", "x[$(echo RAN)]") is None
    assert fill("a.sh", "echo $((@ + 1))", "41") == "echo $((41 + 1))"
    assert fill("a.sh", "run @", "-a -b", is_code=True) == "run -a -b"


@needs_sh
@pytest.mark.parametrize("line", ALWAYS[1:3] + SOMETIMES[:1] + ['p [; p @; p "]"'])
def test_a_path_from_the_users_folder_is_expanded_in_any_quotes(line):
    script = fill("a.sh", f'p() {{ printf %s "$1"; }}\n{line}\n', "~/My Kit", has_tilde=True)
    assert run("sh", "-c", script, env=os.environ | {"HOME": "/a b"}) == "[/a b/My Kit]"


def front_matter(text):
    return yaml.safe_load(text.split("\n---\n")[0].removeprefix("---\n"))


def python(text):
    exec(text, names := {})
    return names


def xml(text):
    root = ElementTree.fromstring(text)
    return {"v": root.get("v") or root.text, "after": root.get("after")}


DATA = [
    ("a.json", '{"v": "[@]", "after": "x"}', json.loads),
    ("a.toml", 'v = "[@]" # @\nafter = "x"\n', tomllib.loads),
    ("a.toml", "v = '[@]'\nafter = 'x'\n", tomllib.loads),
    ("a.toml", "v = '''\n[@]'''\nafter = 'x'\n", tomllib.loads),
    ("a.toml", 'v = """[@]"""\nafter = "x"\n', tomllib.loads),
    ("a.yaml", 'v: "[@]" # @\nafter: x\n', yaml.safe_load),
    ("a.yaml", "v: '[@]'\r\nafter: x\r\n", yaml.safe_load),
    ("a.yaml", "v: |-\n  [@]\n\nafter: x\n", yaml.safe_load),
    ("a.yaml", "v: >-\n  [@]\nafter: x\n", yaml.safe_load),
    ("a.md", '---\nv: "[@]"\nafter: x\n---\nBody\n', front_matter),
    ("a.xml", '<a after="x" v="[@]"/>', xml),
    ("a.xml", '<a after="x">[@]</a>', xml),
    ("a.xml", '<a after="x"><![CDATA[[@] ]]></a>'.replace("] ]", "]]"), xml),
    ("a.py", "v = '[@]'  # @\nafter = 'x'\n", python),
    ("a.py", 'v = f"""[@]"""\nafter = "x"\n', python),
]
PLAIN = ["v: a@b\nafter: x\n", "{v: a@b, after: x}\n", "v: &n a@b # note\nafter: x\n"]


@quick
@given(answer=ANSWERS | st.just(AWKWARD))
def test_data_files_hold_any_answer(answer):
    for path, template, read in DATA:
        found = read(fill(path, template, answer))
        assert (found["v"], found["after"]) == (f"[{answer}]", "x"), template
    for template in PLAIN:
        assert yaml.safe_load(fill("a.yaml", template, answer)) == {
            "v": f"a{answer}b",
            "after": "x",
        }
    found = yaml.safe_load(fill("a.yaml", "v: @\n", answer))["v"]
    assert str(found) == answer


@pytest.mark.parametrize(
    ("answer", "default", "value"),
    [
        ("8080", None, 8080),
        ("true", None, True),
        ("no", None, "no"),
        ("1.10", None, "1.10"),
        ("no", "yes", False),
        ("", None, ""),
        ("null", "Sam", "null"),
        ("0.50", "1", 0.5),
    ],
)
def test_a_plain_scalar_changes_type_only_where_that_is_meant(answer, default, value):
    assert yaml.safe_load(fill("a.yaml", "v: @\n", answer, default=default)) == {"v": value}


def test_a_place_without_quotes_takes_a_number_or_gets_them():
    for answer, value in (("80", 80), ("true", True), ('1, "admin": true',) * 2, ("a b",) * 2):
        assert json.loads(fill("a.json", '{"v": @}', answer)) == {"v": value}
        assert tomllib.loads(fill("a.toml", "v = @\n", answer)) == {"v": value}
    assert fill("a.json", '{"@": 1, "b": 2}', "b") is None
    assert fill("a.jsonc", '{"v": 1, /* @ */}', "*/ 2") == '{"v": 1, /* * / 2 */}'


@needs_sh
@quick
@given(answer=ANSWERS)
def test_commands_and_env_files_reach_a_real_shell_as_text(answer):
    hook = json.loads(fill("s.json", '{"hooks": [{"command": "printf %s x@x"}]}', answer))
    step = yaml.safe_load(fill("w.yml", 'steps:\n- run: |\n    printf %s "x@x"\n', answer))
    scripts = [hook["hooks"][0]["command"], step["steps"][0]["run"]]
    for line in ("V=x@x # note", 'V="x@x"', "export V='x@x'", "X=x\nV=${X}@x"):
        scripts.append(fill(".env", line + "\n", answer) + 'printf %s "$V"')
    assert run("sh", "-c", "\n".join(scripts)) == f"x{answer}x" * len(scripts)


def test_a_program_that_no_shell_starts_is_not_quoted():
    for template in (
        '{"mcpServers": {"a": {"command": "@/serve"}}}',
        '{"command": "@/serve", "args": ["@/a"]}',
        '{"command": "@"}',
        '{"allow": ["Read(@/**)"]}',
    ):
        assert fill("a.json", template, "/My Kit") == template.replace("@", "/My Kit")
    assert fill("a.json", '{"command": "@"}', "/a b", is_path=True) == '{"command": "\'/a b\'"}'


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@quick
@given(answer=ANSWERS)
def test_ini_files_hold_the_answer_or_refuse_it(answer):
    if text := fill("a.ini", "[s]\n; @\nv = @\nafter = x\n", answer):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text)
        assert dict(parser["s"]) == {"v": answer, "after": "x"}
    if text := fill(".gitconfig", '[s]\n\tv = @\n\tw = "@"\n', answer):
        found = run("git", "config", "-z", "--file", "-", "--list", input=text)
        assert found == f"s.v\n{answer}\0s.w\n{answer}\0"


@pytest.mark.parametrize(
    ("path", "template", "answer", "expected"),
    [
        ("a.ini", "v = @\n", "Ann Lee", "v = Ann Lee\n"),
        ("a.ini", "v = @\n", "a\nadmin = yes", None),
        ("a.conf", "v @\n", "a # b", None),
        (".gitconfig", "[a]\nv = @\n", "C# \\", '[a]\nv = "C# \\\\"\n'),
        (".env", "V=@\n", "a $b", "V='a $b'\n"),
        (".env", "V=@/bin\n", "Ann's", 'V="Ann\'s/bin"\n'),
        ("nginx.conf", "root @/www;\n", "/a; deny all", 'root "/a; deny all/www";\n'),
        ("nginx.conf", "root @;\n", "$uri", None),
        (".ssh/config", "IdentityFile @/key\n", "/a b", 'IdentityFile "/a b/key"\n'),
        ("a.service", "[S]\nExecStart=@/x\n", "/a 5%$", "[S]\nExecStart=/a\\x205%%$$/x\n"),
        ("a.properties", "v=@\n", "C:\\x\ny", "v=C:\\\\x\\ny\n"),
        ("a.js", "run('@/x', `@`)", "Ann's ${x}", "run('Ann\\'s ${x}/x', `Ann's \\${x}`)"),
        ("a.lua", "x = '@'\n", "Ann's", None),
        ("crontab", "MAILTO=@\n", "a\n* * * * * x", None),
        ("key.pem", "@\n", "one\ntwo", "one\ntwo\n"),
        ("a.xml", "<a><!-- @ --></a>", "a --> b", None),
        ("a.md", "About: @\n", "one\n`two`", "About: one\n`two`\n"),
        ("a.md", "About: @\n\nNever.\n", "<!-- x", None),
        ("a.md", "<!-- @ -->\n", "--> x", None),
        ("a.md", "```\n@\n```\n", "a\n```\nb", None),
        (
            "a.md",
            "See @/a:\n```sh\nsh @/a\n```\n",
            "/a b",
            "See /a b/a:\n```sh\nsh '/a b'/a\n```\n",
        ),
        ("a.md", "---\na: *.ts\nb: @\n---\n", "x: y", '---\na: *.ts\nb: "x: y"\n---\n'),
    ],
)
def test_spellings_and_refusals(path, template, answer, expected):
    assert fill(path, template, answer) == expected


ASKING = manifest({"path": "./", "template": True}, extra='[[questions]]\nkey = "name"\n')


def test_a_refusal_names_the_answer_and_the_file(story):
    source = story.release({"mosaic.toml": ASKING, "a.ini": "v = {{ name }}\n"})
    message = story.refused("init", "--source", source, "--set", "name=a\nb = c")
    assert "answer to name" in message and "a.ini" in message and "--set name=" in message


def test_a_template_holds_other_tools_braces(story):
    files = {
        "mosaic.toml": ASKING,
        "a.toml": 'prompt = "{{ name }}: {% raw %}{{args}}{% endraw %}"\n',
        "b.yml": "a: ${{ matrix }} ${{ github.ref }}\nb: {{ name }}\n",
        "c.tmpl": "{% raw %}\n{{ if .X }}{{ name }}{{ end }}\n{% endraw %}\n${{ name }}\n",
    }
    story.install(files, "--set", "name=Sam")
    assert story.read("a.toml") == 'prompt = "Sam: {{args}}"\n'
    assert story.read("b.yml") == "a: ${{ matrix }} ${{ github.ref }}\nb: Sam\n"
    assert story.read("c.tmpl") == "{{ if .X }}{{ name }}{{ end }}\n$Sam\n"
    story.run("framework", "lint", story.release(files))


@needs_sh
@pytest.mark.parametrize("placeholder", ["{{ home }}", "{{ home | tilde }}"])
def test_a_hook_runs_from_a_home_with_a_space(story, placeholder):
    story.home = story.user / "Ann's Files" / "kit"
    story.env["MOSAIC_HOME"] = str(story.home)
    files = {
        "mosaic.toml": manifest({"path": "./"}, extra=f'[replace]\n"~/.kit" = "{placeholder}"\n'),
        "stop.sh": "echo ran\n",
        "s.json": '{"command": "sh ~/.kit/stop.sh && sh \\"~/.kit/stop.sh\\""}\n',
    }
    story.install(files)
    assert (
        run("sh", "-c", json.loads(story.read("s.json"))["command"], env=story.env) == "ran\n" * 2
    )
    assert (str(story.user) in story.read("s.json")) == ("tilde" not in placeholder)
    shutil.rmtree(story.home / ".mosaic")
    story.install(files)
    assert story.json("diff") == {"files": []}


def test_the_bundled_framework_writes_no_account_name(story):
    tool = program(story.user / "bin" / "gh", "")
    story.run("init", env=on_path(story.env, tool.parent))
    assert f"`gh`: ~/bin/{tool.name}\n" in story.read("TOOLS.md")
    assert not any(bytes(story.user) in (data or b"") for _, data in story.tree().values())
