"""A simulated power cut: replay the real process's calls on a disk that forgets.

The disk promises only this. A change to a file lasts once the file is flushed, a change of name
once each folder that it touches is flushed, and a rename happens whole or not at all. Every other
change may be lost, whatever came after it, and unflushed bytes may read as zeros.
"""

import os
import random
import re
import shutil
import stat
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from safety.faults import CALLS
from safety.scenes import strace


class Change(NamedTuple):
    facts: dict
    """What becomes true: (folder, name) is a node, and (node, DATA) or (node, MODE) a value."""
    needs: frozenset
    """The nodes whose flush makes it last."""


class Flush(NamedTuple):
    node: int | None
    """None is the whole file system."""


DATA, MODE = 0, 1


class Disk:
    def __init__(self, root):
        self.root, self.kinds, self.facts, self.events = str(root), [], {}, []
        self._load(self.root)
        self.start = dict(self.facts)

    def _load(self, place):
        mode = os.lstat(place).st_mode
        node = self._node(stat.S_IFMT(mode), stat.S_IMODE(mode))
        if stat.S_ISDIR(mode):
            for name in os.listdir(place):
                self.facts[node, name] = self._load(f"{place}/{name}")
        elif stat.S_ISLNK(mode):
            self.kinds[node] = (stat.S_IFLNK, 0, os.readlink(place))
        else:
            with open(place, "rb") as stream:
                self.facts[node, DATA] = stream.read()
        return node

    def _node(self, kind, mode, target=None):
        self.kinds.append((kind, mode, target))
        return len(self.kinds) - 1

    def _entry(self, place):
        return self._find(os.path.dirname(place)), os.path.basename(place)

    def _find(self, place):
        return 0 if place == self.root else self.facts[self._entry(place)]

    def _change(self, facts):
        self.facts |= facts
        self.events.append(Change(facts, frozenset(node for node, _ in facts)))

    def follow(self, trace):
        umask = os.umask(0)
        os.umask(umask)
        for line in trace:
            found = re.fullmatch(r"(\w+?)(?:at|at2)?\((.*)\) += \d.*", line)
            if not found:
                continue
            call, arguments = found.groups()
            # A name that is relative to a folder's descriptor becomes a whole path.
            if call != "write":
                arguments = re.sub(r'\d+<((?:\\x..)*)>, "', r'"\1\\x2f', arguments)
            quoted = re.findall(r'[<"]((?:\\x..)*)[>"]', re.sub(r"AT_FDCWD<.*?>", "", arguments))
            texts = [bytes.fromhex(text.replace("\\x", "")) for text in quoted]
            place = os.fsdecode(texts[call == "symlink"])
            if (place + "/").startswith(self.root + "/"):
                self._call(call, os.path.normpath(place), texts[-1], texts[0], arguments, umask)

    def _call(self, call, place, last, first, arguments, umask):
        def mode():
            return int(arguments.rpartition(" ")[2], 8)

        match call:
            case "open" if "O_CREAT" in arguments and self.facts.get(self._entry(place)) is None:
                self._change({self._entry(place): self._node(stat.S_IFREG, mode() & ~umask)})
            case "mkdir":
                self._change({self._entry(place): self._node(stat.S_IFDIR, mode() & ~umask)})
            case "symlink":
                self._change({self._entry(place): self._node(stat.S_IFLNK, 0, os.fsdecode(first))})
            case "link":
                self._change({self._entry(os.fsdecode(last)): self._find(place)})
            case "rename":
                target = self._entry(os.fsdecode(last))
                if self.facts.get(target) != self._find(place):
                    self._change({self._entry(place): None, target: self._find(place)})
            case "unlink" | "rmdir":
                self._change({self._entry(place): None})
            case "write":
                key = (self._find(place), DATA)
                self._change({key: self.facts.get(key, b"") + last})
            case "ftruncate":
                self._change({(self._find(place), DATA): b""})
            case "chmod" | "fchmod":
                self._change({(self._find(place), MODE): mode()})
            case "fsync":
                self.events.append(Flush(self._find(place)))
            case "syncfs":
                self.events.append(Flush(None))

    def barriers(self):
        """The positions of the flushes, with those that come together as one group."""
        groups = []
        for at, event in enumerate(self.events):
            if isinstance(event, Flush):
                if not groups or groups[-1][-1] != at - 1:
                    groups.append([])
                groups[-1].append(at)
        return groups

    def cuts(self, point, chance, without=()):
        """Some of the disks that a cut after `point` events could leave."""
        unsafe = {}
        for at, event in enumerate(self.events[:point]):
            if isinstance(event, Change):
                unsafe[at] = set(event.needs)
            elif at not in without:
                unsafe = {
                    change: rest
                    for change, needs in unsafe.items()
                    if event.node is not None and (rest := needs - {event.node})
                }
        order = sorted(unsafe)
        yield self._after(point, order, chance)  # all is lost
        yield self._after(point, order[:-1], chance)  # the last overtakes the rest
        yield self._after(point, [at for at in order if chance.random() < 0.5], chance)
        yield self._after(point, [at for at in order if chance.random() < 0.1], chance)

    def _after(self, point, lost, chance):
        facts, lost = dict(self.start), set(lost)
        for at, event in enumerate(self.events[:point]):
            if isinstance(event, Change) and at not in lost:
                facts |= event.facts
            elif isinstance(event, Change) and chance.random() < 0.5:
                facts |= {key: bytes(len(v)) for key, v in event.facts.items() if key[1] == DATA}
        names = {}
        for (node, name), child in facts.items():
            if isinstance(name, str) and child is not None:
                names.setdefault(node, []).append((name, child))

        def walk(node, place):
            kind, mode, target = self.kinds[node]
            yield place, kind, facts.get((node, MODE), mode), target or facts.get((node, DATA), b"")
            for name, child in sorted(names.get(node, ())):
                yield from walk(child, f"{place}/{name}")

        return tuple(walk(0, self.root))

    def restore(self, image):
        shutil.rmtree(self.root)
        for place, kind, mode, content in image:
            if kind == stat.S_IFLNK:
                os.symlink(content, place)
                continue
            if kind == stat.S_IFDIR:
                os.mkdir(place)
            else:
                with open(place, "wb") as stream:
                    stream.write(content)
            os.chmod(place, mode)


def record(scene, *faults):
    """Run the scene, and return a Disk that has followed it."""
    scene.reset()
    disk = Disk(scene.story.user)
    options = ("-y", "-xx", "-s", str(2**24), f"--trace={CALLS}", *faults)
    disk.follow(strace(scene.story, scene.args, *options)[1])
    real = scene.picture(strict=True)
    disk.restore(disk._after(len(disk.events), (), None))
    assert scene.picture(strict=True) == real, "the model missed a call"
    return disk


def sweep(scene, disk, points, without=(), ends="new"):
    """Cut the power at each point, and check the home. Returns how many disks were tried."""
    tried = set()
    for point in points:
        last = point == len(disk.events)
        for image in disk.cuts(point, random.Random(point), without):
            if last or hash(image) not in tried:
                tried.add(hash(image))
                disk.restore(image)
                outcome = scene.check_whole()
                assert outcome == ends or not last, "what was reported did not last"
    return len(tried)


def needs(scene, disk, barrier):
    """Whether the sweep fails when one group of flushes is taken out."""
    try:
        sweep(scene, disk, range(barrier[-1] + 1, len(disk.events) + 1), without=set(barrier))
    except (AssertionError, MosaicError):
        return True
    return False
