"""A git repository as a source: fetch it, choose a commit, and verify that before it is read."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.release.git import cache, refs
from mosaic_install.release.git.address import Address, parse_url
from mosaic_install.release.git.local import release_tags
from mosaic_install.release.git.objects import Objects
from mosaic_install.release.git.refs import Ref
from mosaic_install.release.git.tree import GitTree
from mosaic_install.release.origin import Offer, Origin, SourceOptions, is_url
from mosaic_install.release.tree import Tree


def offer(
    origin: Origin, options: SourceOptions, signers: Sequence[str], last: Mapping[str, Any]
) -> Offer:
    """`last` is the record of the installed release's source, which may be another."""
    typed, recorded = options.source or origin.location, origin.recorded
    address = parse_url(typed) if is_url(origin.location) else Address(origin.location)
    repository = _Repository(address, options)
    pin = recorded.get("ref") if options.ref is None else options.ref
    pin = None if pin == "latest" else pin
    ref, commit = repository.choose(pin)
    if recorded.get("tag") and not ref.is_tag and pin is None and options.ref is None:
        raise MosaicError(
            "source",
            f"{address.location} no longer has {recorded['tag']} or any other release tag. "
            "Ask its author why, or follow its default branch with --ref latest.",
        )

    installed = dict(origin.remembered.get("tags", {}))
    # A repository that holds the installed commit is the same one, under whatever address.
    if {"tag", "commit"} <= last.keys() and (recorded or repository.objects.commit(last["commit"])):
        installed[last["tag"]] = last["commit"]
    if ref.is_tag:
        _refuse_moved(address, ref, commit, installed.get(ref.name, commit), options.accept_moved)
    is_installed = (last.get("tag"), last.get("commit")) == (ref.name, commit)
    if signers and not (options.offline and is_installed):
        repository.refuse_unsigned(ref, signers)

    tag = ref.name if ref.is_tag else None
    # A path is no remote, so its newest tag is known without a fetch.
    at_hand = options.offline and not is_url(origin.location)
    newest = refs.newest_stable(release_tags(origin.location) if at_hand else repository.tags)
    return Offer(
        repository.tree(ref, commit),
        ref.version,
        lambda: repository.earlier(ref, commit, installed, signers),
        {"ref": pin, "tag": tag, "commit": commit},
        {"tags": {name: each for name, each in installed.items() if name != tag}},
        newest.version if newest and _is_after(newest, ref) else None,
    )


def own_releases(top: str) -> Iterator[tuple[str | None, Tree]]:
    """The releases in an author's working repository, which is read where it lies."""
    repository = os.path.join(top, ".git")
    objects = Objects(repository)
    for tag in refs.releases(cache.list_refs(repository, refs.TAGS)):
        if commit := objects.commit(tag.id):
            yield tag.version, GitTree.of(objects, commit, f"{top}@{tag.name}")


class _Repository:
    def __init__(self, address: Address, options: SourceOptions) -> None:
        self.location = address.location
        clone = cache.cached(address) if options.offline else cache.fetched(address, options)
        self.folder, self.refs = clone
        self.objects = Objects(self.folder)
        self.tags = refs.releases(self.refs)

    def choose(self, pin: str | None) -> tuple[Ref, str]:
        """The ref to install, and its commit."""
        ref = (
            refs.default(self.refs, self.tags, self.location)
            if pin is None
            else refs.named(self.refs, self.tags, pin)
        )
        if ref and (commit := self.objects.commit(ref.id)):
            return ref, commit
        recent = ", ".join(tag.name for tag in self.tags[-5:]) or "none"
        raise MosaicError(
            "unknown-ref",
            f"{self.location} has no tag, branch or commit {ref.name if ref else pin!r} to install "
            f"(newest releases: {recent}). Name another with --ref, or use --ref latest.",
        )

    def tree(self, ref: Ref, commit: str) -> GitTree:
        return GitTree.of(self.objects, commit, f"{self.location}@{ref.name}")

    def earlier(
        self, ref: Ref, commit: str, installed: Mapping[str, str], signers: Sequence[str]
    ) -> Iterator[tuple[str | None, Tree]]:
        """The releases before a ref. Those that could not be installed are not believed either."""
        if ref.number:
            tags = [tag for tag in self.tags if tag.number and tag.number < ref.number]
        else:
            tags = refs.releases(cache.list_refs(self.folder, f"--merged={commit}"))
        for tag in tags:
            found = self.objects.commit(tag.id)
            unmoved = found == installed.get(tag.name, found)
            if found and unmoved and not (signers and self._objection(tag, signers)):
                yield tag.version, self.tree(tag, found)

    def refuse_unsigned(self, ref: Ref, signers: Sequence[str]) -> None:
        if cause := self._objection(ref, signers):
            raise MosaicError(
                "signature",
                f"{ref.name} of {self.location} {cause}. This home takes only signed releases: "
                "name one with --ref, or change the keys with --signers FILE or --signers none.",
            )

    def _objection(self, ref: Ref, signers: Sequence[str]) -> str | None:
        from mosaic_install.release.git.signers import objection

        return objection(self.objects, ref, signers)


def _refuse_moved(address: Address, ref: Ref, now: str, then: str, accepted: str | None) -> None:
    if now != then and not (accepted and len(accepted) >= 12 and now.startswith(accepted)):
        raise MosaicError(
            "moved-tag",
            f"The tag {ref.name} of {address.location} has moved since it was installed, from "
            f"{then[:12]} to {now[:12]}. Ask its author why. To install what it names now, "
            f"add --accept-moved {now}",
        )


def _is_after(release: Ref, ref: Ref) -> bool:
    return bool(release.number and ref.number and release.number > ref.number)
