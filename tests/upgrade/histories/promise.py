"""What the user may expect of the home, given all that they have done and chosen."""

import json

from mosaic_install.system.modes import HAS_MODES

from upgrade.histories.documents import Order, Placement, facts_in, identity_of, joined, words_in


def texts_of(tree):
    """Each file's path and text, but for mosaic's notes on the parked files."""
    return [(path, node.text) for path, node in tree.items() if node.text and "/." not in path]


def facts_of(tree):
    return frozenset().union(*(facts_in(text) for _, text in texts_of(tree)))


def _renamed_groups(old, new):
    before, after = (
        {fact.word: fact.group for fact in facts_in(text) if isinstance(fact, Placement)}
        for text in (old, new)
    )
    gone = set(before.values()) - {*after.values(), None}
    fresh = set(after.values()) - {*before.values(), None}
    return {before[w]: after[w] for w in before if before[w] in gone and after.get(w) in fresh}


class Promise:
    def __init__(self):
        self.facts = set()
        """What the user has made true: their words, and where they put any word."""
        self.declined = set()
        """The release's words that the user moved, or chose against."""
        self.erased = set()
        """The words that the user deleted. A rollback may bring such a deletion back."""
        self.deleted = set()
        """The paths and the identities of the files that the user deleted."""
        self.renamed_groups = {}
        """The new name of each map or list that the user renamed."""
        self.knows_modes = True
        self.unexplained = frozenset()
        """The release's words that the home lacked when it lost its record."""

    def user_wrote(self, old, new, tree, shipped_facts, reorders=False):
        """Take in an edit of one file. `tree` is the home after it."""
        made = facts_in(new) - facts_in(old) - shipped_facts
        placed = {fact.word for fact in self.facts if isinstance(fact, Placement)}
        for fact in made:
            # Lifting takes an added line out of its list, so only shipped lines keep an order.
            is_shipped_pair = isinstance(fact, Order) and Order(*fact[::-1]) in shipped_facts
            if isinstance(fact, Placement) or (
                reorders and is_shipped_pair and not placed & fact.words()
            ):
                self.facts.add(fact)
        self.facts &= facts_of(tree)
        self.renamed_groups |= _renamed_groups(old, new)
        self.erased |= words_in(old) - words_in(new)
        self.declined |= {fact.word for fact in made if isinstance(fact, Placement)}

    def user_typed(self, word, text):
        """Take in a word that the user typed while they settled an item."""
        self.facts |= {f for f in facts_in(text) if isinstance(f, Placement) and f.word == word}

    def user_discarded(self, words, tree):
        """The user chose to let the lines with these words go."""
        held = facts_of(tree)
        self.facts = {fact for fact in self.facts if fact in held or not fact.words() & words}

    def record_was_lost(self, shipped, tree):
        """From now on, what the release has changed since may as well be the user's change."""
        self.knows_modes = False
        live = words_in("\n".join(node.text or "" for node in tree.values()))
        self.unexplained |= words_in("\n".join(map(joined, shipped.values()))) - live

    def follow_release(self, words):
        """Where a shipped line stands is the user's only while the release has that line."""
        words = set(words) - self.erased
        self.facts = {
            fact
            for fact in self.facts
            if all(word in words or word.startswith("me") for word in _lines_of(fact))
        }

    def check_nothing_is_lost(self, tree, open_items):
        lost = self.facts - facts_of(tree)
        # A line of a parked copy may follow the user's own rename in the live file.
        lost = {fact for fact in lost if self._as_renamed(fact) not in facts_of(tree)}
        assert not lost, f"lost: {sorted(lost, key=str)}"
        for path, text in texts_of(tree):
            assert "<<<<<<<" not in text, f"conflict markers in {path}"
            if path.startswith(".review/") and open_items is not None:
                assert path in open_items, f"parked and no open item: {path}"

    def _as_renamed(self, fact):
        name = isinstance(fact, Placement) and self.renamed_groups.get(fact.group)
        return fact._replace(group=name) if name else fact

    def check_all_arrived(self, release, tree, open_items, record):
        """Each line of the release is live, unless its file is open or the user chose otherwise."""
        for path, (text, executable) in release.items():
            if path in open_items or path.startswith("own/"):
                continue
            node, identity = tree.get(path), identity_of(text)
            if not path.startswith("seeds/") and not (node and node.text == text):
                is_claimed = _entries(record)[path].get("claimed")
                assert is_claimed, f"not the release's text: {path}"
            if node is None:
                assert self.deleted & {path, identity}, f"did not arrive: {path}"
                continue
            missing = words_in(text) - words_in(node.text) - self.declined - self.erased
            assert not missing, f"did not arrive: {sorted(missing)} in {path}"
            if HAS_MODES and self.knows_modes and identity_of(node.text) == identity:
                runs = bool(node.mode & 0o100)
                assert runs == executable, f"mode did not arrive: {path}"


def _entries(record):
    fields = json.loads(record.read_text())
    installs = fields.get("frameworks", [fields])
    return {path: entry for install in installs for path, entry in install["files"].items()}


def _lines_of(fact):
    return fact if isinstance(fact, Order) else [fact.word]


def check_no_file_opened_up(before, after):
    """A file that stays where it is gains no readers."""
    for path, old in before.items():
        new = after.get(path)
        if new and old.text and new.text and identity_of(old.text) == identity_of(new.text):
            assert not new.mode & ~old.mode & 0o066, f"gained readers: {path}"
