"""The order of versions, and ranges of them."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version

from mosaic_install.errors import MosaicError
from mosaic_install.release.versions import newest, version_key

VERSIONS = ["0.2.1", "0.2.9", "0.3.0", "1.0.0", "1.2.0", "1.2.5", "1.10.0", "2.0.0-0"]
VERSIONS += ["2.0.0-rc.1", "2.0.0", "2.1.0", "3.0.0-next.2", "nightly"]


@pytest.mark.parametrize(
    "ascending",
    [
        "main 1.9.0 2.0.0-0 2.0.0-2 2.0.0-10 2.0.0-alpha 2.0.0-alpha.1 2.0.0-alpha.beta "
        "2.0.0-beta.2 2.0.0-beta.11 2.0.0-next.3 2.0.0-rc.1 2.0.0 2.0.0.post1 2.0.1",
        "2023-12-31 2024-06 2024-06-01 2024-06-01.2 2024.06.02 2024.06.02-1 2024-10-01",
    ],
)
def test_the_order(ascending):
    for earlier, later in pairwise(ascending.split()):
        assert version_key(earlier) < version_key(later)


PYTHON_VERSIONS = st.from_regex(
    r"(1!)?[0-2](\.[0-2]){0,2}((a|b|rc)[01])?(\.post[01])?(\.dev[01])?(\+[a1])?", fullmatch=True
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PYTHON_VERSIONS, max_size=8))
def test_pythons_versions_are_in_pythons_order(versions):
    assert sorted(versions, key=version_key) == sorted(versions, key=Version)


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    {
        None: "2.1.0",
        "*": "2.1.0",
        ">=1,<2": "1.10.0",
        ">= 1 < 2": "1.10.0",
        ">=1,<2,!=1.10.*": "1.2.5",
        "<=1.2": "1.2.0",
        "1.x": "1.10.0",
        "==1.2.*": "1.2.5",
        "^1.2": "1.10.0",
        "^0.2.1": "0.2.9",
        "~1.2.0": "1.2.5",
        "~=1.2": "1.10.0",
        "~=1.2.0": "1.2.5",
        "^0.2 || ~1.0": "1.0.0",
        ">=1.0.0-0,<2": "1.10.0",
        ">=2.0.0-0": "3.0.0-next.2",
        "^2.0.0-rc.1": "2.1.0",
        ">3": None,
        "v1.2": "1.2.0",
        "2.0.0rc1": "2.0.0-rc.1",
        "nightly": "nightly",
        "main": None,
    }.items(),
)
def test_what_a_ref_chooses(wanted, chosen):
    assert newest(VERSIONS, wanted) == chosen


@pytest.mark.parametrize("wanted", [">=", ">=one", ">=1,<", "^1 ||", "=>1", ">" + "1" * 9000])
def test_a_mistyped_range_is_refused(wanted):
    with pytest.raises(MosaicError, match="is not a range"):
        newest(VERSIONS, wanted)
