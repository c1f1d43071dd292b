"""Both sides edit a file at known addresses. A clean merge must hold just those edits.

A file is modelled as {(group, key): value}. Each format writes the model in its own way, and
reads it back with another reader than mosaic's.
"""

import configparser
import json
import re
import tomllib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install.merge.three_way import merge

GROUPS, KEYS, VALUES = ["red", "green", "blue", "grey"], list("abcde"), ["on", "off", "auto"]


def written(header, line, footer=""):
    def write(groups):
        return "".join(
            header.format(group) + "".join(line.format(*pair) for pair in pairs.items()) + footer
            for group, pairs in groups.items()
        )

    return write


def as_records(groups):
    return [{"name": group, **pairs} for group, pairs in groups.items()]


def from_records(records):
    groups = {record.pop("name"): record for record in records}
    assert len(groups) == len(records)
    return groups


def read_ini(text):
    parser = configparser.ConfigParser()
    parser.read_string(text)
    return {group: dict(parser[group]) for group in parser.sections()}


def read_lines(header, line):
    def read(text):
        groups, pairs = {}, None
        for row in text.splitlines():
            if match := re.fullmatch(header, row):
                assert match[1] not in groups
                pairs = groups[match[1]] = {}
            elif row == "}":
                pairs = None
            else:
                key, value = re.fullmatch(line, row).groups()
                assert key not in pairs
                pairs[key] = value
        return groups

    return read


def read_flat(text):
    groups = {}
    for group, key, value in re.findall(r"(\w+?)_(\w+)=(\w+)\n", text):
        assert key not in groups.setdefault(group, {})
        groups[group][key] = value
    return groups


def write_flat(groups):
    return "".join(f"{g}_{k}={v}\n" for g, pairs in groups.items() for k, v in pairs.items())


def write_lists(groups):
    lists = {group: [f"{k}={v}" for k, v in pairs.items()] for group, pairs in groups.items()}
    return json.dumps(lists, indent=2) + "\n"


def read_lists(text):
    lists = json.loads(text)
    groups = {group: dict(item.split("=") for item in items) for group, items in lists.items()}
    assert all(len(groups[group]) == len(items) for group, items in lists.items())
    return groups


def write_yaml(data):
    return yaml.safe_dump(data, sort_keys=False)


FORMATS = {
    "maps.json": (lambda groups: json.dumps(groups, indent=2) + "\n", json.loads),
    "lists.json": (write_lists, read_lists),
    "maps.yaml": (write_yaml, yaml.safe_load),
    "records.yaml": (
        lambda groups: write_yaml(as_records(groups)),
        lambda text: from_records(yaml.safe_load(text)),
    ),
    "documents.yaml": (
        lambda groups: "---\n".join(map(write_yaml, as_records(groups))),
        lambda text: from_records(list(yaml.safe_load_all(text))),
    ),
    "front.md": (
        lambda groups: f"---\nglobs: *.ts\n{write_yaml(groups)}---\nText.\n",
        lambda text: yaml.safe_load(text.split("---\n")[1].replace("globs: *.ts\n", "")),
    ),
    "tables.toml": (written("[{}]\n", '{} = "{}"\n'), tomllib.loads),
    "items.toml": (
        written('[[item]]\nname = "{}"\n', '{} = "{}"\n'),
        lambda text: from_records(tomllib.loads(text)["item"]),
    ),
    "a.ini": (written("[{}]\n", "{} = {}\n", "\n"), read_ini),
    "a.service": (written("[{}]\n", "{}={}\n"), read_ini),
    "a.env": (write_flat, read_flat),
    "a.properties": (write_flat, read_flat),
    "a.conf": (written("{} {{\n", "{} {}\n", "}\n"), read_lines(r"(\w+) \{", r"(\w) (\w+)")),
    "nginx.conf": (
        written("location /{} {{\n", "  {} {};\n", "}\n"),
        read_lines(r"location /(\w+) \{", r"  (\w) (\w+);"),
    ),
    "ssh_config": (written("Host {}\n", "  {} {}\n"), read_lines(r"Host (\w+)", r"  (\w) (\w+)")),
}

_pairs = st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), min_size=1, max_size=4)
_models = st.dictionaries(st.sampled_from(GROUPS), _pairs, min_size=1, max_size=3)
_edits = st.lists(
    st.tuples(
        st.sampled_from(["set", "set", "set", "remove", "move", "remove group", "move group"]),
        *map(st.sampled_from, (GROUPS, KEYS, VALUES)),
        st.integers(0, 4),
    ),
    min_size=1,
    max_size=3,
)


def placed(entries, key, value, index):
    others = [pair for pair in entries.items() if pair[0] != key]
    return dict([*others[:index], (key, value), *others[index:]])


def edited(base, edits):
    groups = {group: dict(pairs) for group, pairs in base.items()}
    for action, group, key, value, index in edits:
        pairs = groups.get(group, {})
        if action == "set" and key in pairs:
            pairs[key] = value
        elif action == "set" and not pairs:
            groups = placed(groups, group, {key: value}, index)
        elif action == "set" or (action == "move" and key in pairs):
            groups[group] = placed(pairs, key, pairs.get(key, value), index)
        elif action == "remove" and len(pairs) > 1:
            pairs.pop(key, None)
        elif action == "remove group" and len(groups) > 1:
            groups.pop(group, None)
        elif action == "move group" and pairs:
            groups = placed(groups, group, pairs, index)
    return groups


def addresses(groups):
    return {(group, key): value for group, pairs in groups.items() for key, value in pairs.items()}


def may_be_renamed(base, side):
    return bool(base.keys() - side.keys() and side.keys() - base.keys())


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(_models, _edits, _edits)
def test_no_entry_is_displaced_doubled_or_revived(name, base, our_edits, their_edits):
    write, read = FORMATS[name]
    versions = [base, edited(base, our_edits), edited(base, their_edits)]
    if any(may_be_renamed(base, side) for side in versions[1:]):
        return  # an edit rightly follows a renamed group to another address
    result = merge(*(write(version).encode() for version in versions), name)
    old, ours, theirs = map(addresses, versions)
    outcomes = {
        address: {ours.get(address), theirs.get(address)} - {old.get(address)}
        for address in old | ours | theirs
    }
    if result.data is None:
        # Only changes to values, each at its own address, are sure to merge.
        only_values = all(list(side) == list(old) for side in (ours, theirs))
        assert not only_values or any(ours[at] != old[at] != theirs[at] for at in old)
        return
    assert all(len(values) < 2 for values in outcomes.values())
    expected = {address: next(iter(v), old.get(address)) for address, v in outcomes.items()}
    assert addresses(read(result.data.decode())) == {a: v for a, v in expected.items() if v}
