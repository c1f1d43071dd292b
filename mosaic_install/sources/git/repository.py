"""A repository's refs and the files that they lead to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from mosaic_install.errors import MosaicError
from mosaic_install.release.versions import parse_range
from mosaic_install.sources.commits import Commit, Log
from mosaic_install.sources.git import refs, series
from mosaic_install.sources.git.cache import Clone, list_refs
from mosaic_install.sources.git.objects import Objects
from mosaic_install.sources.git.process import run
from mosaic_install.sources.git.refs import DEFAULT_BRANCH, TAGS, Ref
from mosaic_install.sources.git.tree import GitTree
from mosaic_install.system import shell


class Repository:
    """`location` is what to call it in a message. `followed` is the tag that a home has now."""

    def __init__(self, location: str, clone: Clone, subdir: str = "", followed: str = "") -> None:
        self.location = location
        self.objects = Objects(clone.folder, clone.fill)
        self._clone = clone
        self._subdir = subdir
        self._followed = refs.tag(followed, "")
        self.numbered = refs.numbered_tags(clone.refs)
        self.tags = self.releases_among(self.numbered, self._followed)
        """The framework's releases, oldest first."""

    def releases_among(self, tags: Sequence[Ref], like: Ref) -> list[Ref]:
        """If `like` is a tag of one package, that package's releases are meant."""
        own = []
        if not series.is_for_all(like, self.location):
            own = series.of_package(tags, like.package)
        own = own or series.of_framework(tags, self.location, self._subdir)
        return series.without_strays(own, self._descendants)

    @cached_property
    def successors(self) -> list[Ref]:
        """If its releases were given up for tags with a name, the newest of each such name."""
        last = refs.newest_stable(self.tags)
        if last is None:
            return []
        return series.successors(self.numbered, last, self.location, self._descendants)

    def choose(self, pin: str | None) -> tuple[Ref, str]:
        """The ref to install, and its commit."""
        ref = self._default() if pin is None else self.find(pin) or self._newest_in(pin)
        if ref and (commit := self.objects.commit(ref.id)):
            return ref, commit
        recent = ", ".join(tag.name for tag in (self.tags or self.numbered)[-5:]) or "none"
        raise MosaicError(
            "unknown-ref",
            f"{self.location} has no tag, branch or commit {ref.name if ref else pin!r} to install "
            f"(newest releases: {recent}). Name another with --ref, or use --ref latest.",
        )

    def find(self, name: str) -> Ref | None:
        return refs.named(self._clone.refs, self.tags, name)

    def has_outrun_releases(self, commit: str) -> bool:
        """Whether a commit is past the newest stable release, or there is no such release."""
        newest = refs.newest_stable(self.tags)
        if not (self.find("HEAD") and self.objects.commit(commit)):
            return False
        if newest is None:
            return True
        is_after = run(self._clone.folder, "merge-base", "--is-ancestor", newest.id, commit).ok
        return is_after and self.objects.commit(newest.id) != commit

    def tree(self, ref: Ref, commit: str, is_past: bool = False) -> GitTree:
        name = f"{self.location}@{ref.name}"
        root = self.objects.read(f"{commit}^{{tree}}", name).id
        return GitTree(self.objects, root, name, is_past=is_past)

    def log(self, tip: str) -> Log:
        def commits(subdir: str) -> list[Commit]:
            from mosaic_install.sources.git.log import read_log

            return read_log(self.objects, tip, subdir, self.location)

        def tree(name: str) -> GitTree | None:
            ref = self.find(name)
            commit = ref and self.objects.commit(ref.id)
            return self.tree(ref, commit, is_past=True) if ref and commit else None

        return Log(commits, tree)

    def before(self, ref: Ref, commit: str) -> list[Ref]:
        """The releases with a lower number. For a branch or a commit, those that it grew from."""
        if ref.number:
            releases = self.releases_among(self.numbered, ref)
            return [tag for tag in releases if tag.number and tag.number < ref.number]
        merged = list_refs(self._clone.folder, f"--merged={commit}", TAGS) if self.tags else {}
        return [tag for tag in self.tags if TAGS + tag.name in merged]

    def trees(
        self, tags: Iterable[Ref], installed: Mapping[str, str], signers: Sequence[str]
    ) -> Iterator[tuple[str | None, GitTree]]:
        """Each tag's version and files. One that could not be installed is not believed either."""
        for tag in tags:
            commit = self.objects.commit(tag.id)
            unmoved = commit == installed.get(tag.name, commit)
            if commit and unmoved and not self.objection(tag, signers):
                yield tag.version, self.tree(tag, commit, is_past=True)

    def objection(self, ref: Ref, signers: Sequence[str]) -> str | None:
        """Why a home that pins these signers may not take a ref."""
        if not signers:
            return None
        from mosaic_install.sources.git.signers import objection

        return objection(self.objects, ref, signers)

    def _default(self) -> Ref:
        """The newest stable release, or the default branch of a repository that has no release."""
        if newest := refs.newest_stable(self.tags):
            return newest
        if self.tags:
            example = shell.quote(self.tags[-1].name)
            cause = f"has only pre-releases. Ask for one with --ref, such as --ref {example}."
        elif DEFAULT_BRANCH in self._clone.refs:
            return Ref("HEAD", self._clone.refs[DEFAULT_BRANCH])
        elif self._clone.refs:
            cause = "has no release tag and no default branch. Name a branch with --ref."
        else:
            cause = "is an empty repository. Check --source."
        raise MosaicError("source", f"{self.location} {cause}")

    def _newest_in(self, pin: str) -> Ref | None:
        """The newest release in a range, which may name its package: `kit@^1.2`."""
        package, _, versions = pin.rpartition("@")
        admits = parse_range(versions)
        if admits is None:
            return None
        own = self.tags
        if package:
            own = series.without_strays(
                series.of_package(self.numbered, package), self._descendants
            )
        # A range can reach the numbers that are otherwise taken for strays.
        strays = [tag for tag in self.numbered if own and tag.package == own[-1].package]
        admitted = (t for t in reversed([*strays, *own]) if t.number and admits(t.number))
        return next(admitted, None)

    def _descendants(self, tag: Ref) -> list[str]:
        commit = self.objects.commit(self._clone.refs.get(TAGS + tag.name, "0" * 40))
        later = list_refs(self._clone.folder, f"--contains={commit}", TAGS) if commit else {}
        return [name.removeprefix(TAGS) for name in later]
