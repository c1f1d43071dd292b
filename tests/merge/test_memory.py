"""What a run keeps in memory while it merges many files."""

import tracemalloc

from mosaic_install import remembering
from mosaic_install.merge.three_way import merge

from story import numbered


def test_merging_more_files_holds_no_more_memory(monkeypatch):
    monkeypatch.setattr(remembering, "_SPARE_PIECES", 10)

    def peak(files):
        remembering.forget_all()
        tracemalloc.start()
        for number in range(files):
            edits = ({}, {"l2": "- Mine."}, {"l9": "- New."})
            texts = (numbered(f"- File {number}", **edit).encode() for edit in edits)
            assert merge(*texts, "rules.md").data
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # imports
    few = peak(20)
    assert peak(200) < 4 * few
