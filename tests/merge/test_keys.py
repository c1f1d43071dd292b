"""Each case is a suffix, then base, mine, new and the result, with `¶` for a line end."""

import json

import pytest

from mosaic_install.merge.three_way import merge


def merged(suffix, *versions):
    return merge(*(text.replace("¶", "\n").encode() + b"\n" for text in versions), f"a.{suffix}")


CLEAN = {
    "one change to a script, and the same with a line more": (
        "yaml",
        "run: |¶  a¶  b 1¶  c",
        "run: |¶  a¶  b 2¶  c",
        "run: |¶  a¶  n¶  b 2¶  c",
        "run: |¶  a¶  n¶  b 2¶  c",
    ),
    "the release's blank lines": (
        "yaml",
        "a: 1¶b: 1¶¶c: 1",
        "a: 1¶b: 2¶¶c: 1",
        "a: 2¶¶b: 1¶c: 1",
        "a: 2¶¶b: 2¶c: 1",
    ),
    "the user's blank lines, where both change them": (
        "toml",
        "a = 1¶¶b = 1",
        "a = 1¶b = 2",
        "a = 2¶¶¶b = 1",
        "a = 2¶b = 2",
    ),
    "two new keys": (
        "json",
        '{¶  "a": 1¶}',
        '{¶  "a": 1,¶  "m": 2¶}',
        '{¶  "a": 1,¶  "n": 3¶}',
        '{¶  "a": 1,¶  "m": 2,¶  "n": 3¶}',
    ),
    "one line": ("json", '{"a":1,"b":1}', '{"a":2,"b":1}', '{"a":1,"b":3}', '{"a":2,"b":3}'),
    "an empty map": ("json", "{}", '{"m": 1}', '{"n": 2}', '{"m": 1, "n": 2}'),
    "comments and trailing commas": (
        "json",
        '{¶  "a": 1¶}',
        '// top¶{¶  /* why */¶  "a": 1, // mine¶}',
        '{¶  "a": 2,¶  "url": "http://x"¶}',
        '// top¶{¶  /* why */¶  "a": 2, // mine¶  "url": "http://x",¶}',
    ),
    "the user's order and indentation": (
        "json",
        '{¶  "a": 1,¶  "b": 1¶}',
        '{¶\t"b": 1,¶\t"a": 1¶}',
        '{¶  "a": 2,¶  "b": 1,¶  "c": 1¶}',
        '{¶\t"b": 1,¶\t"c": 1,¶\t"a": 2¶}',
    ),
    "the user's indentation inside a new value": (
        "json",
        '{¶  "a": 1¶}',
        '{¶    "a": 1¶}',
        '{¶  "a": 1,¶  "b": {¶    "c": 1¶  }¶}',
        '{¶    "a": 1,¶    "b": {¶        "c": 1¶    }¶}',
    ),
    "one key added in two places": (
        "json",
        '{¶"a": 1,¶"b": 1,¶"c": 1¶}',
        '{¶"x": 1,¶"a": 1,¶"b": 1,¶"c": 1¶}',
        '{¶"a": 1,¶"b": 1,¶"x": 1,¶"c": 1¶}',
        '{¶"x": 1,¶"a": 1,¶"b": 1,¶"c": 1¶}',
    ),
    "one item added in two places": (
        "yaml",
        "- a¶- b",
        "- x¶- a¶- b",
        "- a¶- b¶- x",
        "- x¶- a¶- b",
    ),
    "a set": ("json", '["a", "b"]', '["a", "b", "m"]', '["b", "n"]', '["b", "m", "n"]'),
    "yaml keys and comments": (
        "yaml",
        "a: 1¶b:¶  c: 1",
        "a: 1  # mine¶b:¶    c: 1¶    m: 1",
        "a: 2¶b:¶  c: 1¶  # why¶  n: 1",
        "a: 2  # mine¶b:¶    c: 1¶    m: 1¶    # why¶    n: 1",
    ),
    "records by name": (
        "yml",
        "- name: a¶  x: 1",
        "- name: m¶- name: a¶  x: 2",
        "- y: 1¶  name: a¶  x: 1",
        "- name: m¶- y: 1¶  name: a¶  x: 2",
    ),
    "accents and anchors": (
        "yaml",
        "é: &x é¶b: *x",
        "é: &x è¶b: *x",
        "é: &x é¶b: [*x]",
        "é: &x è¶b: [*x]",
    ),
    "toml keys stay in their tables": (
        "toml",
        "a = 1",
        "a = 1 # mine¶¶[m]¶x = 1",
        "a = 2¶n = 1¶¶[n2]¶x = 2",
        "a = 2 # mine¶n = 1¶¶[m]¶x = 1¶¶[n2]¶x = 2",
    ),
    "toml arrays and inline tables": (
        "toml",
        'd = ["a>=1"]¶t = { x = 1 }',
        'd = ["a>=1", "m"]¶t = { x = 2 }',
        'd = ["a>=2"]¶t = { x = 1, y = 1 }',
        'd = ["a>=2", "m"]¶t = { x = 2, y = 1 }',
    ),
    "arrays of tables": (
        "toml",
        '[[t]]¶id = "a"',
        '[[t]]¶id = "a"¶¶[[t]]¶id = "m"',
        '[[t]]¶id = "a"¶x = 1¶¶[[t]]¶id = "n"',
        '[[t]]¶id = "a"¶x = 1¶¶[[t]]¶id = "m"¶¶[[t]]¶id = "n"',
    ),
    "a key stays out of a table that opens above it": (
        "toml",
        "[a]¶x = 1¶y = 1",
        "[a]¶x = 1¶y = 1¶m = 1",
        "[a]¶x = 1¶[b]¶y = 1",
        "[a]¶x = 1¶m = 1¶[b]¶y = 1",
    ),
    "hooks by their command": (
        "yaml",
        "- {type: hook, command: a}",
        "- {type: hook, command: a}¶- {type: hook, command: m}",
        "- {type: hook, command: a}¶- {type: hook, command: n}",
        "- {type: hook, command: a}¶- {type: hook, command: m}¶- {type: hook, command: n}",
    ),
    "json5": (
        "json",
        "{¶  a: 'x'¶}",
        "{¶  a: 'x',¶  m: 0x1F¶}",
        "{¶  a: 'x',¶  n: .5¶}",
        "{¶  a: 'x',¶  m: 0x1F,¶  n: .5¶}",
    ),
    "toml 1.1": (
        "toml",
        "[s]¶e = {¶  a = 1,¶}",
        "[s]¶e = {¶  a = 1,¶}¶[m]",
        "[s]¶e = {¶  a = 1,¶}¶n = 1",
        "[s]¶e = {¶  a = 1,¶}¶n = 1¶[m]",
    ),
    "a key stays out of an item's own table": (
        "toml",
        '[[t]]¶id = "a"',
        '[[t]]¶id = "a"¶[t.env]¶x = 1',
        '[[t]]¶id = "a"¶n = 1',
        '[[t]]¶id = "a"¶n = 1¶[t.env]¶x = 1',
    ),
    "loose front matter": (
        "md",
        "---¶hint: [a] [b]¶about: Use when: asked¶tools: Read, Bash(a, b)¶---",
        "---¶hint: [a] [c]¶about: Use when: asked¶tools: Read, Bash(a, b), Edit¶---",
        "---¶hint: [a] [b]¶about: Use when: told¶tools: Grep, Read, Bash(a, b)¶---",
        "---¶hint: [a] [c]¶about: Use when: told¶tools: Grep, Read, Bash(a, b), Edit¶---",
    ),
    "tools between spaces": (
        "md",
        "---¶allowed-tools: A B¶---",
        "---¶allowed-tools: A B C(x y)¶---",
        "---¶allowed-tools: A B D¶---",
        "---¶allowed-tools: A B C(x y) D¶---",
    ),
    "a file on one line stays so": (
        "json",
        '{¶  "a": 1,¶  "b": 1¶}',
        '{"a":1,"b":1}',
        '{¶  "a": 1,¶  "b": 1,¶  "c": [¶    "x",¶    "y"¶  ]¶}',
        '{"a":1,"b":1,"c": ["x","y"]}',
    ),
    "brackets against a block": ("yaml", "t: [a]", "t: [a, m]", "t:¶- a¶- n", "t: [a, m, n]"),
    "a block against brackets": ("yaml", "t: [a]", "t:¶- a¶- m", "t: [a, n]", "t:¶- a¶- m¶- n"),
    "a renamed map": ("yaml", "a:¶  x: 1", "a:¶  x: 2", "b:¶  x: 1", "b:¶  x: 2"),
    "a renamed step": (
        "yaml",
        "- name: lint¶  run: a",
        "- name: lint¶  run: b",
        "- name: check¶  run: a",
        "- name: check¶  run: b",
    ),
    "a common entry that went in one map and came in another": (
        "yaml",
        "a: {t: x}¶b: {t: x}¶c: {}",
        "a: {t: x}¶b: {m: 1}¶c: {}",
        "a: {t: x}¶b: {m: 1}¶c: {t: x}¶d: 1",
        "a: {t: x}¶b: {m: 1}¶c: {t: x}¶d: 1",
    ),
    "a moved item": (
        "yaml",
        "- id: a¶  x: 1¶- id: b",
        "- id: a¶  x: 2¶- id: b",
        "- id: b¶- id: a¶  x: 1",
        "- id: b¶- id: a¶  x: 2",
    ),
    "a list with one item twice": (
        "json",
        '["a", "b", "a"]',
        '["a", "b", "a", "m"]',
        '["n", "a", "b", "a"]',
        '["n", "a", "b", "a", "m"]',
    ),
    "neighbouring lines of a long string": (
        "toml",
        'p = """¶Be kind.¶Be quick.¶"""',
        'p = """¶Be fair.¶Be quick.¶"""',
        'p = """¶Be kind.¶Be slow.¶"""',
        'p = """¶Be fair.¶Be slow.¶"""',
    ),
    "documents by their name": (
        "yaml",
        "name: a¶x: 1",
        "name: m¶---¶name: a¶x: 2",
        "name: a¶x: 1¶y: 1",
        "name: m¶---¶name: a¶x: 2¶y: 1",
    ),
    "hooks for one matcher": (
        "yaml",
        "Stop: []",
        "Stop:¶- hooks:¶  - command: m",
        "Stop:¶- hooks:¶  - command: n",
        "Stop:¶- hooks:¶  - command: m¶  - command: n",
    ),
    "the user's permission stays last": (
        "yaml",
        "ls: allow",
        "ls: allow¶git push *: deny",
        "ls: allow¶git *: allow",
        "ls: allow¶git *: allow¶git push *: deny",
    ),
    "ports": ("yaml", "ports: [80]", "ports: [80, 81]", "ports: [80, 82]", "ports: [80, 81, 82]"),
    "removed, and only laid out anew": ("yaml", "a:¶  - x¶b: 1", "b: 1", "a: [x]¶b: 1", "b: 1"),
}

CONFLICTING = {
    "one change to a script, beside a line that is removed and reworded": (
        "yaml",
        "run: |¶  a¶  b 1¶  x¶  c",
        "run: |¶  a¶  b 2¶  c",
        "run: |¶  a¶  b 2¶  y¶  c",
    ),
    "a sentence that wraps in a long string": (
        "yaml",
        "p: |¶  Ask before¶  you push¶  to staging.",
        "p: |¶  Feel free when¶  you push¶  to staging.",
        "p: |¶  Ask before¶  you push¶  to production.",
    ),
    "a lead-in in a long string": (
        "yaml",
        "p: |¶  Do:¶  - a¶  - b",
        "p: |¶  Do:¶  - a¶  - b¶  - m",
        "p: |¶  Avoid:¶  - a¶  - b",
    ),
    "a template's condition": (
        "yaml",
        "{% if dev %}¶a: 1¶b: 1¶{% endif %}",
        "{% if dev %}¶a: 1¶b: 1¶debug: 1¶{% endif %}",
        "{% if live %}¶a: 1¶b: 1¶{% endif %}",
    ),
    "one key two ways": ("json", '{"a": 1}', '{"a": 2}', '{"a": 3}'),
    "one text two ways": ("yaml", "a: x y z", "a: m y z", "a: x y n"),
    "a number and true": ("json", '{"a": 0}', '{"a": 1}', '{"a": true}'),
    "quotes that change the type": ("yaml", "a: 3.10", 'a: "3.10"', "a: 3.20"),
    "one key added two ways": ("toml", "a = 1¶b = 1", "x = 1¶a = 1¶b = 1", "a = 1¶b = 1¶x = 2"),
    "changed and removed": ("yaml", "a: 1¶b: 1", "a: 1¶b: 2", "a: 1"),
    "commented on and removed": ("yaml", "a: 1¶b: 1", "a: 1¶b: 1 # keep", "a: 1"),
    "removed and renamed": ("yaml", "a: 1¶b: 1", "a: 1", "a: 1¶c: 1"),
    "renamed two ways": ("json", '{"a": 1}', '{"b": 1}', '{"c": 1}'),
    "a command line": ("json", '["ls", "x"]', '["ls", "-l", "x"]', '["ls", "x", "-a"]'),
    "a lint's option": ("json", '["error"]', '["error", "never"]', '["error", "always"]'),
    "a program and its arguments": (
        "yaml",
        "command: npx¶args: [a]",
        "command: npx¶args: [b]",
        "command: uvx¶args: [a]",
    ),
    "one server added two ways": ("json", "{}", '{"s": {"command": "x"}}', '{"s": {"url": "y"}}'),
    "a tuple": ("json", "[1, 2]", "[1, 2, 3]", "[1, 2, 4]"),
    "one package in two versions": ("toml", "d = []", 'd = ["a>=1"]', 'd = ["a>=2"]'),
    "an alias whose anchor went": ("yaml", "a: &x 1¶b: 1", "a: &x 1¶b: 1¶c: *x", "a: 1¶b: 1"),
    "a file cut short": (
        "json",
        '{¶"a": 1,¶"b": 1,¶"c": 1¶}',
        '{¶"a": 1,¶"b": 1,¶"c": 1',
        '{¶"z": 1,¶"a": 1,¶"b": 1,¶"c": 1¶}',
    ),
    "a tag, and removed": ("yaml", "a: x¶b: 1", "a: !secret x¶b: 1", "b: 2"),
    "one anchor twice": ("yaml", "a: 1¶b: 1", "m: &x 1¶a: 1¶b: 1", "a: 1¶b: 1¶n: &x 2"),
    "a record in another's place": (
        "yaml",
        "- name: ann¶  log: on¶  shell: sh¶  uid: 1",
        "- name: ann¶  log: on¶  shell: sh¶  uid: 1¶  admin: on",
        "- name: bob¶  log: on¶  shell: sh¶  uid: 1",
    ),
    "a list under another key": ("yaml", "a:¶- x¶- y", "a:¶- x¶- y¶- m", "b:¶- x¶- y"),
    "a map under the opposite key": (
        "yaml",
        "deny:¶  x: 1",
        "deny:¶  x: 1¶  m: 1",
        "allow:¶  x: 1",
    ),
    "allowed and denied": (
        "yaml",
        "allow: [a]¶deny: [b]",
        "allow: [a]¶deny: [b, 'Bash(curl:*)']",
        "allow: [a, Bash(curl *)]¶deny: [b]",
    ),
    "rules that overlap": (
        "yaml",
        "- {tool: a, action: ask}",
        "- {tool: a, action: ask}¶- {tool: git push, action: deny}",
        "- {tool: git *, action: allow}¶- {tool: a, action: ask}",
    ),
    "one hook in two groups": (
        "yaml",
        "- hooks: [{command: a}]¶- matcher: Edit",
        "- hooks: [{command: a}]¶- matcher: Edit¶- {matcher: '*', hooks: [{command: ./b}]}",
        "- hooks: [{command: a}, {command: b}]¶- matcher: Edit",
    ),
    "one hook for matchers that overlap": (
        "yaml",
        "- hooks: []",
        "- hooks: []¶- {matcher: Edit, hooks: [{command: a}]}",
        "- hooks: []¶- {matcher: Write|Edit, hooks: [{command: a}]}",
    ),
    "a new hook whose matcher widens": (
        "yaml",
        "- {matcher: Edit, hooks: [{command: a}]}",
        "- {matcher: Edit, hooks: [{command: a}, {command: m}]}",
        "- {matcher: Edit|Write, hooks: [{command: a}]}",
    ),
    "a tool that is given and taken": (
        "md",
        "---¶tools: A¶disallowedTools: B¶---",
        "---¶tools: A, C¶disallowedTools: B¶---",
        "---¶tools: A¶disallowedTools: B, C¶---",
    ),
    "one port under two names": (
        "yaml",
        "ports: []",
        "ports: [{name: m, port: 80}]",
        "ports: [{name: n, port: 80}]",
    ),
    "one mount point": ("yaml", "volumes: []", "volumes: [a:/m]", "volumes: ['./b:/m/:ro']"),
    "one port": ("yaml", "ports: []", "ports: ['80:1']", "ports: ['127.0.0.1:80:2/tcp']"),
    "two steps in one place": ("yaml", "steps: [a]", "steps: [a, m]", "steps: [a, n]"),
    "a step among moved steps": ("yaml", "steps: [a, b]", "steps: [a, m, b]", "steps: [b, a]"),
    "one sentence on two lines": (
        "yaml",
        "p: |¶  You may not deploy¶  to staging.",
        "p: |¶  You may now deploy¶  to staging.",
        "p: |¶  You may not deploy¶  to production.",
    ),
    "a template's key twice": (
        "yaml",
        "{% if x %}¶a: 1¶b: 1",
        "{% if x %}¶k: 1¶a: 1¶b: 1",
        "{% if x %}¶a: 1¶b: 1¶k: 2",
    ),
    "unreadable is not empty": ("json", '{"a": 1}', '{"a": 1, "m"', '{"a": 2}'),
}


@pytest.mark.parametrize("case", CLEAN)
def test_merges(case):
    *versions, expected = CLEAN[case]
    result = merged(*versions)
    assert (result.data or result.marked()).decode() == expected.replace("¶", "\n") + "\n"
    assert result.closer


@pytest.mark.parametrize("case", CONFLICTING)
def test_conflicts_either_way_round(case):
    suffix, base, mine, new = CONFLICTING[case]
    assert merged(suffix, base, mine, new).data is None
    assert merged(suffix, base, new, mine).data is None


def test_picking_the_removal_of_the_last_key_leaves_no_comma():
    result = merged("json", '{¶"a": 1,¶"b": 1¶}', '{¶"a": 2,¶"b": 2¶}', '{¶"n": 1,¶"a": 1¶}')
    assert json.loads(result.pick(["new"])) == {"n": 1, "a": 2}
    assert json.loads(result.pick(["mine"])) == {"n": 1, "a": 2, "b": 2}


@pytest.mark.parametrize("name", ["a.toml", "a.yaml", "a.json", "a.md"])
def test_a_conflict_with_an_emptied_file_is_whole_lines(name):
    text = {"a.toml": "[t]\nx = {}\n", "a.json": '["{}"]\n'}.get(name, "x: {}\n")
    base, new = text.format(1), text.format(2)
    assert merge(base.encode(), b"", new.encode(), name).conflicts == ((base, "", new, 1),)


@pytest.mark.parametrize("suffix, line", [("toml", "{} = {}"), ("yaml", "{}: {}")])
def test_an_option_that_the_user_sets_and_the_release_removes_is_a_conflict(suffix, line):
    shown, others = "# " + line.format("old", 1), "¶".join(line.format(key, 1) for key in "ab")
    base = f"{shown}¶{others}"
    assert merged(suffix, base, f"{base}¶{line.format('old', 2)}", others).data is None
    assert merged(suffix, base, f"{base}¶{line.format('own', 2)}", others).data is not None


@pytest.mark.parametrize(
    "old, new, merges",
    [
        ("Wartezeit in Sekunden", "Wartezeit je Aufruf, in Minuten", False),
        ("s", "min", False),
        ("Seconds to wait", "Timeout (ms)", False),
        ("Max seconds to wait", "Maximum seconds to wait for a reply", True),
        ("Numbr of tries", "Number of tries", True),
        ("In Kbytes", "In Mbytes", False),
        ("See http://a.test/old", "See https://b.test/new", True),
    ],
)
def test_any_word_of_a_comment_may_be_the_unit_of_the_user_s_number(old, new, merges):
    result = merged("yaml", f"# {old}¶t: 1", f"# {old}¶t: 9", f"# {new}¶t: 1")
    assert (result.data is not None) == merges


def test_where_the_last_match_wins_neither_side_s_permission_is_voided():
    base = "ls: allow¶cat: allow"
    assert merged("yaml", base, f"rm -r *: deny¶{base}", f"{base}¶rm *: allow").data is None
    assert merged("yaml", base, f"{base}¶rm *: allow", f"rm -r *: deny¶{base}").data is None
    assert merged("yaml", base, f"{base}¶rm -r *: deny", f"rm *: allow¶{base}").data is not None


@pytest.mark.parametrize(
    ("name", "first", "remark", "added"),
    [
        ("a.toml", "[a]\nx = {}\n", "# z = 2\n", "\n[b]\nw = 1\n"),
        ("a.yaml", "a:\n  x: {}\n", "  # z: 2\n", "\nb:\n  w: 1\n"),
    ],
)
def test_a_comment_at_the_end_of_a_map_stays_in_it(name, first, remark, added):
    texts = first.format(1), first.format(2) + remark, first.format(1) + added
    result = merge(*(text.encode() for text in texts), name)
    assert result.data.decode() == first.format(2) + remark + added
