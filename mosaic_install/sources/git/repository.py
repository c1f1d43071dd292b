"""A repository's refs and the files that they lead to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.sources.git import refs
from mosaic_install.sources.git.cache import Clone, list_refs
from mosaic_install.sources.git.objects import Objects
from mosaic_install.sources.git.refs import Ref
from mosaic_install.sources.git.tree import GitTree


class Repository:
    """`location` is what to call it in a message."""

    def __init__(self, location: str, clone: Clone) -> None:
        self.location = location
        self.objects = Objects(clone.folder)
        self.tags = refs.releases(clone.refs)
        self._clone = clone

    def choose(self, pin: str | None) -> tuple[Ref, str]:
        """The ref to install, and its commit."""
        if pin is None:
            ref: Ref | None = refs.default(self._clone.refs, self.tags, self.location)
        else:
            ref = refs.named(self._clone.refs, self.tags, pin)
        if ref and (commit := self.objects.commit(ref.id)):
            return ref, commit
        recent = ", ".join(tag.name for tag in self.tags[-5:]) or "none"
        raise MosaicError(
            "unknown-ref",
            f"{self.location} has no tag, branch or commit {ref.name if ref else pin!r} to install "
            f"(newest releases: {recent}). Name another with --ref, or use --ref latest.",
        )

    def tree(self, ref: Ref, commit: str) -> GitTree:
        name = f"{self.location}@{ref.name}"
        return GitTree(self.objects, self.objects.read(f"{commit}^{{tree}}", name).id, name)

    def before(self, ref: Ref, commit: str) -> list[Ref]:
        """The releases with a lower number. For a branch or a commit, those that it grew from."""
        if ref.number:
            return [tag for tag in self.tags if tag.number and tag.number < ref.number]
        return refs.releases(list_refs(self._clone.folder, f"--merged={commit}"))

    def trees(
        self, tags: Iterable[Ref], installed: Mapping[str, str], signers: Sequence[str]
    ) -> Iterator[tuple[str | None, GitTree]]:
        """Each tag's version and files. One that could not be installed is not believed either."""
        for tag in tags:
            commit = self.objects.commit(tag.id)
            unmoved = commit == installed.get(tag.name, commit)
            if commit and unmoved and not self.objection(tag, signers):
                yield tag.version, self.tree(tag, commit)

    def objection(self, ref: Ref, signers: Sequence[str]) -> str | None:
        """Why a home that pins these signers may not take a ref."""
        if not signers:
            return None
        from mosaic_install.sources.git.signers import objection

        return objection(self.objects, ref, signers)
