"""Different blocks that share lines stay different. `¶` is a line end."""

import re
import textwrap

import pytest

from mosaic_install.errors import MosaicError
from mosaic_install.merge.three_way import merge


def text(lines):
    return lines.replace("¶", "\n") + "\n"


def merged(name, *versions):
    return merge(*(version.encode() for version in versions), name)


def functions(names, edited=""):
    return "¶".join(f"{n}() {{¶  cd¶  wait {2 if n == edited else 1}¶  ls¶}}" for n in names)


def jobs(names, edited=""):
    records = (
        f"  <job>¶    <wait>{2 if n == edited else 1}</wait>¶    <on/>¶    <id>{n}</id>¶  </job>"
        for n in names
    )
    return f"<all>¶{'¶'.join(records)}¶</all>"


PLACES = {
    "a.sh": lambda code: code,
    "a.md": lambda code: f"# Setup\n\n```sh\n{code}```\n",
    "a.yaml": lambda code: "run: |\n" + textwrap.indent(code, "  "),
}
MISLEADING = {
    "two blocks that end in one place": (
        "a¶b¶c¶d¶e",
        "if x; then¶a¶b¶c¶d¶fi¶e",
        "a¶b¶if y; then¶c¶d¶fi¶e",
    ),
    "two removed blocks that ended in one place": (
        "if x; then¶a¶b¶if y; then¶c¶d¶fi¶fi¶e",
        "a¶b¶if y; then¶c¶d¶fi¶e",
        "if x; then¶a¶b¶c¶d¶fi¶e",
    ),
    "two elements that end in one place": (
        "a¶b¶c¶d¶e",
        "<p id=1>¶a¶b¶c¶d¶</p>¶e",
        "a¶b¶<p id=2>¶c¶d¶</p>¶e",
    ),
    "blocks that change places": (functions("ab"), functions("ab", "a"), functions("ba")),
    "branches that change places": (
        "if a; then¶  p¶else¶  q¶  r¶fi¶if b; then¶  p¶else¶  q¶  r¶fi",
        "if a; then¶  p¶else¶  s¶  r¶fi¶if b; then¶  p¶else¶  q¶  r¶fi",
        "if b; then¶  p¶else¶  q¶  r¶fi¶if a; then¶  p¶else¶  q¶  r¶fi",
    ),
    "one block goes, one comes": (functions("ab"), functions("ab", "b"), functions("bc")),
    "the edited block goes": (functions("ab"), functions("ab", "a"), functions("bc")),
    "a block whose lines are spread over two others": (
        "a¶b",
        "a¶if x; then¶  p¶fi¶b",
        "a¶if x; then¶  q¶fi¶if y; then¶  p¶fi¶b",
    ),
}


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.parametrize("case", MISLEADING)
def test_a_shared_line_misleads_no_merge(case, name):
    base, mine, new = (PLACES[name](text(version)) for version in MISLEADING[case])
    assert merged(name, base, mine, new).conflicts
    assert merged(name, base, new, mine).conflicts


def test_an_edit_does_not_reach_a_new_record_above_its_own():
    base, mine, new = map(text, (jobs("a"), jobs("a", "a"), jobs("ba")))
    result = merged("a.xml", base, mine, new)
    assert result.pick(["mine"] * len(result.conflicts)).decode() == mine


@pytest.mark.parametrize("name", PLACES)
def test_an_edit_stays_in_its_block_when_another_is_added(name):
    versions = functions("ab"), functions("ab", "a"), functions("abc"), functions("abc", "a")
    *sides, result = (PLACES[name](text(version)) for version in versions)
    assert merged(name, *sides).data.decode() == result


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.md", "- Job NAME¶  Go to the folder.¶  Wait for SPAN.¶  List the files."),
        ("a.md", "Job NAME.¶Go to the folder.¶Wait for SPAN.¶List the files.¶"),
        ("a.conf", "job NAME¶  cd here¶  wait SPAN¶  list all"),
        ("a.md", "Job NAME.¶Go to the folder.¶Wait for SPAN.¶List the files."),
        ("a.conf", "job NAME¶cd here¶wait SPAN¶list all¶"),
        ("a.conf", "job NAME¶cd here¶wait SPAN¶list all"),
        ("msmtprc", "account NAME¶tls on¶timeout SPAN¶auth plain"),
        ("a.conf", "job {¶  cd here¶  wait SPAN¶  list all¶  id NAME¶}"),
        ("a.conf", "[[job]]¶id = NAME¶cd = here¶wait = SPAN¶list = all"),
        ("nginx.conf", "server {¶  root /a;¶  expires SPAN;¶  gzip on;¶  listen NAME;¶}"),
    ],
)
def test_an_edit_to_prose_or_a_stanza_never_reaches_an_alike_one(name, record):
    def version(names, edited=""):
        spans = {n: "hours" if n == edited else "minutes" for n in names}
        return text("¶".join(record.replace("NAME", n).replace("SPAN", spans[n]) for n in names))

    for edited, names in (("a", "ba"), ("b", "bc"), ("a", "bc")):
        sides = version("ab", edited), version(names)
        right = version(names, edited).encode() if edited in names else None
        assert merged(name, version("ab"), *sides).data in (None, right)
        assert merged(name, version("ab"), *reversed(sides)).data in (None, right)
    result = merged(name, version("ab"), version("ab", "a"), version("abc"))
    assert result.data.decode() == version("abc", "a")


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.sh", "NAME() {¶  cd NAME¶  wait SPAN¶  ls¶}"),
        ("a.sh", "# NAME¶cd NAME¶wait=SPAN¶ls¶"),
        ("a.md", "## NAME¶¶- Go to NAME.¶- Wait for SPAN.¶- List the files.¶"),
        ("a.md", "<details>¶<summary>NAME</summary>¶¶Wait for SPAN.¶¶</details>¶"),
        ("a.yaml", "- id: NAME¶  wait: SPAN¶  list: all"),
        ("a.ini", "[NAME]¶wait = SPAN¶list = all"),
        ("nginx.conf", "location /NAME {¶  expires SPAN;¶  gzip on;¶}"),
        ("msmtprc", "account NAME¶tls on¶timeout SPAN¶auth plain"),
    ],
)
def test_an_edit_does_not_go_to_a_copy_of_a_line_that_the_other_side_changed_too(name, record):
    def block(title, span):
        return text(record.replace("NAME", title).replace("SPAN", span))

    base, edited, copy = block("a", "minutes"), block("a", "hours"), block("b", "minutes")
    for copied in (block("a", "days") + copy, copy + block("a", "days")):
        assert merged(name, base, edited, copied).conflicts
        assert merged(name, base, copied, edited).conflicts


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.sh", "export A=1¶{}¶{}make¶cd b¶make"),
        ("Dockerfile", "FROM a¶export x¶{}WORKDIR /a¶COPY . .¶{}FROM b¶WORKDIR /a¶COPY . ."),
    ],
)
def test_a_line_that_begins_as_the_one_above_it_starts_no_stanza(name, lines):
    above, below = "export B=2¶", "set -x¶"
    added = ("", ""), (above, ""), ("", below), (above, below)
    *sides, result = (text(lines.format(*each)) for each in added)
    assert merged(name, *sides).data.decode() == result


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.network", "[Route]¶Destination={}¶Gateway=g¶Table=1¶Metric={}"),
        (
            "httpd.conf",
            "<VirtualHost *>¶  ServerName {}¶  Root w¶  Log a¶  Wait {}¶</VirtualHost>",
        ),
    ],
)
def test_alike_blocks_that_are_renamed_where_they_stand_keep_their_edits(name, record):
    versions = ("ab", "11"), ("xy", "11"), ("ab", "23"), ("xy", "23")
    *sides, result = (text("¶".join(map(record.format, *each))) for each in versions)
    assert merged(name, *sides).data.decode() == result


@pytest.mark.parametrize("tag", ["<br>", "</action>"])
def test_two_new_items_do_not_share_one_tag(tag):
    def items(names):
        return "".join(f"- Do {name}\n  {tag}\n" for name in names.split())

    assert merged("a.md", items("a z"), items("a red z"), items("a blue z")).conflicts


def test_a_sentence_still_merges_in_an_item_that_shares_a_line():
    item = "- Job a¶  Run {} tests. Then tell the {}.¶  Stop.¶- Job b¶  Stop."
    words = ("the", "team"), ("all", "team"), ("the", "owner"), ("all", "owner")
    *sides, result = (text(item.format(*each)) for each in words)
    assert merged("a.md", *sides).data.decode() == result


def test_an_edit_follows_a_line_to_another_block():
    base, new = "a:¶  x¶  wait for 1¶b:¶  x¶  y¶  z", "a:¶  x¶b:¶  x¶  y¶  z¶  wait for 1"
    result = merged("Makefile", *map(text, (base, base.replace("1", "2"), new)))
    assert result.data.decode() == text(new.replace("1", "2"))


@pytest.mark.parametrize(
    ("name", "around", "mine", "new"),
    [
        ("a.sh", "a¶{}¶b", "if x; then¶  p¶fi", "if y; then¶  q¶fi"),
        ("a.sh", "a¶{}¶b", "if x; then¶p¶fi", "if y; then¶q¶fi"),
        ("a.xml", "<r>¶{}¶</r>", "<s>¶<n>x</n>¶<v>1</v>¶</s>", "<s>¶<n>y</n>¶<v>1</v>¶</s>"),
        ("a.md", "```¶a: 1¶{}¶```", "web:¶  on: true", "db:¶  on: true"),
        ("a.yaml", "run: |¶  a¶{}¶  b", "  if x; then¶    p¶  fi", "  if y; then¶    p¶  fi"),
    ],
)
def test_keeping_both_keeps_each_addition_whole(name, around, mine, new):
    sides = around.replace("{}¶", ""), around.format(mine), around.format(new)
    result = merged(name, *map(text, sides))
    assert result.pick(["both"]).decode() == text(around.format(f"{mine}¶{new}"))


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.parametrize(
    "versions",
    [
        (functions("abc"), functions("cba"), functions("xabc")),
        (functions("abc"), functions("bac", "a"), functions("abc", "b")),
        (functions("abc"), functions("ac"), functions("bc")),
        (functions("abc"), functions("axb"), functions("ayc")),
        (functions("abc"), functions("axc"), functions("ac")),
    ],
)
def test_keeping_both_is_refused_or_leaves_every_block_whole(name, versions):
    place = PLACES[name]
    result = merged(name, *(place(text(version)) for version in versions))
    try:
        both = result.pick(["both"] * len(result.conflicts)).decode()
    except MosaicError as error:
        assert "cannot keep both" in str(error)
        return
    edited = "".join(re.findall(r"(\w)\(\) \{¶  cd¶  wait 2", "".join(versions)))
    names = re.findall(r"(\w)\(\) \{", both)
    assert len(names) == len(set(names))
    assert both == place("".join(text(functions(n, n if n in edited else "")) for n in names))


@pytest.mark.parametrize(
    ("name", "around"), [("a.md", "<rules>¶- Use tabs.¶{}¶</rules>"), ("a.sh", "f() {{¶a¶{}¶}}")]
)
def test_both_are_kept_at_the_end_of_a_block_that_is_not_indented(name, around):
    lines = "- Be brief.", "- Be very brief.", "- Be quite brief."
    result = merged(name, *(text(around.format(line)) for line in lines))
    assert result.pick(["both"]).decode() == text(around.format("¶".join(lines[1:])))


def test_a_placeholder_is_no_open_tag():
    base, mine, new = "use <a>¶x¶y¶z¶use <b>", "use a¶x¶y¶z¶use <b> <c>", "use a¶x¶<d>¶y¶z¶use <b>"
    result = merged("a.sh", *map(text, (base, mine, new)))
    assert result.data.decode() == text("use a¶x¶<d>¶y¶z¶use <b> <c>")


def test_keeping_both_writes_a_shared_entry_of_a_flat_list_once():
    result = merged("crontab", *map(text, ("a", "a¶@daily x¶@daily m", "a¶@daily x¶@daily n")))
    assert result.pick(["both"]).decode() == text("a¶@daily x¶@daily m¶@daily n")


def steps(names, edited=""):
    step = "<step>\n<name>{}</name>\n<action>\nWait for {}.\n</action>\n</step>\n"
    return "".join(step.format(n, "hours" if n == edited else "minutes") for n in names)


@pytest.mark.parametrize(("edited", "left"), [("a", "b"), ("b", "a"), ("b", "ac"), ("a", "")])
def test_taking_a_side_keeps_or_drops_a_whole_element(edited, left):
    names = "".join(sorted({*edited, *left}))
    versions = steps(names), steps(names, edited), steps(left)
    base, mine, new = (f"# Flow\n\n{each}\nThe end.\n" for each in versions)
    result = merged("a.md", base, mine, new)
    for side, expected in (("mine", mine), ("new", new)):
        assert result.pick([side] * len(result.conflicts)).decode() == expected
