"""The two judgements behind `--run`: which release a home holds, and which text varies."""

import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install.home.files import Blob
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import open_home
from mosaic_install.sources.installer.clock import stamps_made
from mosaic_install.sources.installer.volatile import differing, stamped, with_values_of
from mosaic_install.sources.search import Search

from story import write_files


def history(chance, count):
    """Releases that each add lines, and reword or remove others, some far more than the rest."""
    files = {f"{n}.md": [f"line {n} {i}" for i in range(12)] for n in range(8)}
    for release in range(count):
        for change in range(chance.choice([1, 1, 2, 3, 15])):
            lines = files[chance.choice(sorted(files))]
            at = chance.randrange(len(lines))
            lines[at : at + chance.choice([0, 0, 1, 2])] = [f"change {release} {change}"]
        yield {path: "\n".join(lines) for path, lines in files.items()}


def search(folder, releases, live):
    """The release that is found with six opened at most, and how many were."""
    write_files(folder, live)
    versions, opened = [f"1.{n}.0" for n in range(len(releases))], []

    def texts(version):
        opened.append(version)
        return {p: Blob.of(text.encode()) for p, text in releases[versions.index(version)].items()}

    found = Search(open_home(Site(str(folder))), versions, bool, texts(versions[-1])).run(texts, 6)
    return versions.index(found), len(opened) - 1


@settings(max_examples=60)
@given(seed=st.integers(), count=st.integers(2, 60))
def test_an_edited_home_is_placed_among_sixty_releases(tmp_path_factory, seed, count):
    chance = random.Random(seed)
    releases, held = list(history(chance, count)), chance.randrange(count)
    live = {p: text + "\nmine" * (chance.random() < 0.3) for p, text in releases[held].items()}
    assert search(tmp_path_factory.mktemp("home"), releases, live)[0] == held


@pytest.mark.parametrize("held", range(0, 40, 3))
def test_a_home_is_placed_where_no_change_lasts_until_the_newest_release(tmp_path, held):
    releases = [
        {f"{n}.md": f"text\nrevision {(r + n) // 10}" for n in range(10)} for r in range(40)
    ]
    assert search(tmp_path, releases, releases[held])[0] == held


def test_a_version_in_the_files_leads_straight_there(tmp_path):
    releases = [{"a.md": f"made by v1.{n}.0.\n"} for n in range(500)]
    assert search(tmp_path, releases, releases[123]) == (123, 1)


def test_a_folder_with_nothing_of_the_framework_costs_no_run(tmp_path):
    assert search(tmp_path, list(history(random.Random(1), 9)), {"own.md": "mine"})[1] == 0


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.123Z", "%Y%m%d-%H%M%S", "%s", "%s123", "%H:%M:%S"),
        *("%a %b %e %H:%M:%S UTC %Y", "%a, %d %b %Y %T +0000", "%m/%d/%Y, %r", "%B %d, %Y"),
    ],
)
def test_the_time_of_the_run_is_known_without_a_second_one(form):
    now = 1_800_000_000
    made, old = (
        time.strftime(form.replace("%s", str(when)), time.localtime(when))  # Windows has no %s
        for when in (now, now - 40_000_000)
    )
    text = f"Since: {old}\nMade: {made} by kit 2\n"
    patterns = stamped(text, stamps_made(now, now), lambda _: False)
    live = f"Since: {made}\nMade: {old} by kit 1\n"
    assert with_values_of(live, text, patterns) == f"Since: {old}\nMade: {old} by kit 2\n"


def test_a_release_that_is_dated_today_keeps_its_date():
    now = time.time()
    line = time.strftime("## Released %Y-%m-%d", time.localtime(now))
    assert not stamped(line, stamps_made(now, now), lambda shipped: shipped == line)


@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ('{"v": 2, "id": "@"}', ["0a1b-77c2-9", "ffe3-01d4-e", "1234-abcd-0"]),
        ("a.md,1f2e\nconfig.yaml,@\nb.md,3c4d\n", ["aa11", "bb22", "cc33"]),
        ("key = @\n", ["aB+c/d==", "Zx/9+kkQ+w==", "q1w2e3=="]),
        ("title\n@\n", ["12345", "23456", "777"]),
    ],
)
def test_what_two_runs_write_differently_takes_the_homes_value(shape, values):
    one, other, live = (shape.replace("@", value) for value in values)
    assert with_values_of(live, one, differing(one, other)) == live


def test_lines_in_another_order_are_no_values():
    assert not differing("use a1\nuse b2\nuse c3\n", "use c3\nuse b2\nuse a1\n")
