"""Whatever is edited in whatever Markdown, each new statement arrives at its own address."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from mosaic_install.home.files import Blob, File
from mosaic_install.home.record import Entry
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import open_home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting import endings
from mosaic_install.plan.lifting.overrides import confirm_reworded
from mosaic_install.plan.lifting.rescue import rescue
from mosaic_install.plan.per_file.route import remember_past
from mosaic_install.text.formats import MARKDOWN
from mosaic_install.text.statements import HEADING, statements

LINES = [
    *("## Git", "## Never", "### Deep", "# Part", "Old style\n---------", "---"),
    *("Never:", "Always:", "**Forbidden**", "Mind the rest. Allowed:", "> Note:", "<never>"),
    *("**On WSL_2**", "***Never***", "**Only when\nasked**"),
    *("- push {}", "- Merge {} first.", "1. Step {}.", "  - nested {}", "  goes on {}"),
    *("Rule {} holds.", "Rule {} holds. So does _this_ one.", "bare {}", "    code {}"),
    *("| a | b |\n|---|---|", "| row | {} |", "```sh\nmake {}\n```", "```", "> Quoted {}."),
    *("<!-- hidden {} -->", "<!--", "- [ ] Task {}.", "~~Struck {}.", "- Parent {}:"),
]
lines = st.builds(
    lambda line, number, gap: line.format(number) + gap,
    st.sampled_from(LINES),
    st.integers(0, 5),
    st.sampled_from(["\n\n", "\n\n", "\n"]),
)
places = st.integers(0, 30)
changes = st.lists(
    st.tuples(st.sampled_from(["insert", "replace", "delete", "move"]), places, places, lines),
    min_size=1,
    max_size=4,
)


def changed(original, steps):
    result = list(original)
    for how, here, there, line in steps:
        taken = line
        if how != "insert" and result:
            taken = result.pop(here % len(result))
        if how != "delete":
            where = there if how == "move" else here
            result.insert(where % (len(result) + 1), taken if how == "move" else line)
    return result


def document(parts):
    return "# Law\n\n" + "".join(parts)


def said(text):
    """Each statement's address and text. The title of the generated files is no part of them."""
    found = statements(text, MARKDOWN)
    title = f"{HEADING}Law"
    return {
        (each.address[1:] if each.address[:1] == (title,) else each.address, each.text)
        for each in found
    }


def holds(text):
    """The statements of a text, with and without each of the headings that open their addresses."""
    held = set()
    for address, words in said(confirm_reworded(text)):
        held.add((address, words))
        while address and address[0].startswith(HEADING):
            address = address[1:]
            held.add((address, words))
    return held


def rescued(draft, path, live, entry):
    return rescue(draft, path, path, File(live.encode(), 0o644), entry, lambda _: ())


def entry_for(base, new, oldest=None):
    base, new = Blob.of(base.encode()), Blob.of(new.encode())
    entry = Entry("framework", new, base, overrides="mine.md")
    if oldest is None:
        return entry
    first = Blob.of(oldest.encode())
    return entry._replace(past=remember_past(Entry("framework", first, first), base, "mine.md"))


@settings(max_examples=400)
@given(st.lists(lines, min_size=4, max_size=14), changes, changes, st.lists(lines, max_size=3))
@example(["Never:\n\n", "- push 1\n"], [("insert", 2, 0, "- push 2\n")], [], ["```\n"])
def test_each_new_statement_is_lifted_with_its_address(tmp_path_factory, old, theirs, mine, there):
    shipped = changed(old, theirs)
    base, live = document(shipped), document(changed(shipped, mine + theirs[:1]))
    draft = Draft(open_home(Site(str(tmp_path_factory.getbasetemp() / "no-home"))))
    before = "".join(there)
    draft.write("mine.md", before.encode())

    result = rescued(draft, "law.md", live, entry_for(base, base, document(old)))

    after = draft.data("mine.md").decode()
    if result.action == "park":
        assert (draft.data(".review/law.md.parked").decode(), after) == (live, before)
        return
    assert after.startswith(before)
    assert said(before) <= said(after)
    assert said(live) - said(base) - said(result.repealed) <= holds(after)


def test_lifting_many_files_into_one_reads_each_part_of_it_once(tmp_path, monkeypatch):
    read, split = [], endings.split
    monkeypatch.setattr(endings, "split", lambda text: read.append(len(text)) or split(text))
    draft = Draft(open_home(Site(str(tmp_path))))
    base = "# Law\n\n## Git\n\n- One.\n"
    for number in range(200):
        rescued(draft, f"{number}.md", f"{base}- Rule {number}.\n", entry_for(base, base))
    lifted = draft.data("mine.md").decode()
    assert lifted.count("- Rule") == 200
    assert sum(read) < 5 * len(lifted)
