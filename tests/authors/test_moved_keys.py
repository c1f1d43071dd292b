"""What `framework lint` and `framework matrix` tell an author about keys that move."""

from mosaic_install import Mosaic
from mosaic_install.api.matrix_worker import OnSource
from mosaic_install.authoring.framework import open_framework
from mosaic_install.authoring.matrix.grid import Choices, run_matrix
from mosaic_install.plan.migration import keys

from upgrade.keyed import release, step

OLD = {
    "a.toml": '[server]\nhost = "h"\ntimeout = 1\nold = [1]\n',
    "b.conf": "#slaves = 1\nother = 2\n",
}
NEW = {
    "a.toml": '[server]\nhost = "h"\n\n[limits]\nidle = 1\n',
    "b.conf": "#replicas = 1\nother = 2\n",
    "notes.txt": "Read me.\n",
}
MOVES = step("a.toml", "server.timeout", "limits.idle") + step("b.conf", "slaves", "replicas")
REMOVAL = step("a.toml", "server.old")


def framework(story, *migrations):
    files = release(NEW, *migrations)
    files["mosaic.toml"] = files["mosaic.toml"].replace(
        "migrations =", 'history = "h"\nmigrations ='
    )
    return story.release(files | {f"h/1/{path}": text for path, text in release(OLD).items()})


def test_the_matrix_counts_open_items_and_names_the_missing_step(story):
    only = ("--only", "release 1")
    table = story.run("framework", "matrix", framework(story, MOVES), *only).stdout
    assert "doctor   open\n" in table and "ok       1\n" in table
    assert "step for it:\n  a.toml: server.old\n" in table
    whole = story.json("framework", "matrix", framework(story, MOVES + REMOVAL), *only)
    assert [(cell["open"], cell["without_step"]) for cell in whole["cells"]] == [([], [])] * 4


def test_the_matrix_fails_a_value_that_does_not_follow(story, monkeypatch):
    source = open_framework(str(framework(story, MOVES + REMOVAL)))
    astray = {"b.conf": [keys.KeyStep("slaves")]}
    monkeypatch.setattr(keys, "key_steps", lambda due: astray if due else {})
    cells, _ = run_matrix(OnSource, source, {}, Choices(only="release 1"), {})
    failed = ("keys", "The user's value of slaves in b.conf did not follow its steps.")
    assert failed in cells[-1].failures


def test_lint_finds_the_steps_that_do_not_fit(story):
    def found(*migrations):
        findings = Mosaic().framework_lint(framework(story, *migrations)).findings
        return sorted(finding.message.partition(", but ")[2] for finding in findings)

    chain = (step("b.conf", "slaves", "between"), step("b.conf", "between", "replicas"))
    assert found(*chain, REMOVAL + step("b.conf", "hidden", "unshown")) == []
    wrong = (
        step("a.toml", "server.timeout", "limits.idel"),
        step("a.toml", "server.timeuot", "limits.idle"),
        step("a.toml", "server.host"),
        step("c.toml", "a"),
        step("notes.txt", "a"),
    )
    assert found("".join(wrong)) == [
        "no past release has server.timeuot.",
        "no release ships that file.",
        "that file cannot be read by key. Give it a `format`, or mend it.",
        "the release has no limits.idel.",
        "the release still has that key.",
    ]
