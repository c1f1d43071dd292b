"""An author whose releases are git tags."""

import pytest

from story import manifest, numbered, tree, write_files


def release(version, layer, text):
    layers = f'history = "old"\n[[layers]]\nname = "core"\nversion = {layer}\n'
    files = {"mosaic.toml": manifest({"path": "a.md"}, version=version, extra=layers), "a.md": text}
    return {f"fw/{path}": content for path, content in files.items()} | {"fw/old/.gitkeep": ""}


@pytest.fixture
def folder(repo):
    repo.commit({"README.md": "No framework yet.\n"}, "v0.1")
    repo.commit({"fw/a.md": numbered("a")}, "v0.9")
    repo.commit(release("1.0", 1, numbered("a", l2="two")), "v1.0")
    repo.commit(release("3.0", 3, numbered("a", l9="nine")), "v3.0")
    write_files(repo.path, release("2.0", 1, numbered("a", l5="five")))
    return repo.path / "fw"


def test_the_matrix_starts_from_each_earlier_tag_and_writes_nothing(story, repo, folder):
    before = tree(story.root, everything=True)
    cells = story.json("framework", "matrix", folder)["cells"]
    starts = {cell["start"].removesuffix(", no record") for cell in cells}
    assert starts == {"release 0.9", "release 1.0", "release 2.0"}
    assert tree(story.root, everything=True) == before


def test_release_compares_layers_with_the_last_tag_and_records_a_tagged_one(story, repo, folder):
    assert "layer core changed since 1.0" in story.refused("framework", "release", folder)
    repo.commit(release("2.0", 2, numbered("a", l5="five")), "v2.0")
    assert story.json("framework", "release", folder)["changed"]


def test_nobody_is_told_to_delete_their_own_repository(story, repo, folder):
    (repo.path / ".git/HEAD").unlink()
    assert "Check it with git fsck" in story.refused("framework", "matrix", folder)
