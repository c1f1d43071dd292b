"""A git repository as a source: fetch it, choose a commit, and verify that before it is read."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.release.tree import Tree
from mosaic_install.sources.catalogue import Offer, Visit
from mosaic_install.sources.git.address import Address, parse_url
from mosaic_install.sources.git.cache import Clone, cached, damaged, fetched, list_refs
from mosaic_install.sources.git.local import release_tags
from mosaic_install.sources.git.process import run
from mosaic_install.sources.git.refs import TAGS, Ref, newest_stable
from mosaic_install.sources.git.repository import Repository
from mosaic_install.sources.origin import Origin, is_url


class GitCatalogue:
    def __init__(self, visit: Visit) -> None:
        location, options = visit.origin.location, visit.options
        address = parse_url(options.source or location) if is_url(location) else Address(location)
        if options.offline:
            clone = cached(address, visit.home.root)
        else:
            clone = fetched(address, visit.fetching)
        self._visit = visit
        self._repository = Repository(location, clone)

    def versions(self) -> Sequence[str]:
        return [tag.version for tag in self._repository.tags if tag.version]

    def open(self, ref: str | None) -> Offer:
        home, origin, options, signers, _ = self._visit
        repository, location = self._repository, origin.location
        last = home.install.source if home.install else {}  # which may be of another repository
        chosen, commit = repository.choose(ref)
        tag = chosen.name if chosen.is_tag else None
        if origin.recorded.get("tag") and not (tag or ref or options.ref):
            raise MosaicError(
                "source",
                f"{location} no longer has {origin.recorded['tag']} or any other release tag. "
                "Ask its author why, or follow its default branch with --ref latest.",
            )

        installed = _installed_tags(repository, origin, last)
        if tag:
            _refuse_moved(location, tag, commit, installed.get(tag, commit), options.accept_moved)
        if not (options.offline and (last.get("tag"), last.get("commit")) == (chosen.name, commit)):
            _refuse_unsigned(repository, chosen, signers)

        # A path is no remote, so its newest tag is known without a fetch.
        at_hand = options.offline and not is_url(location)
        return Offer(
            tree=repository.tree(chosen, commit),
            version=chosen.version,
            earlier=lambda: repository.trees(repository.before(chosen, commit), installed, signers),
            portable={"ref": ref, "tag": tag, "commit": commit},
            local={"tags": {name: each for name, each in installed.items() if name != tag}},
            newer=_newer(chosen, release_tags(location) if at_hand else repository.tags),
        )


def own_releases(top: str) -> Iterator[tuple[str | None, Tree]]:
    """The releases in an author's working repository, which is read where it lies."""
    # In a linked worktree or a submodule, .git is a file that leads to the real folder.
    own = os.path.join(top, ".git")
    found = run(own, "rev-parse", "--path-format=absolute", "--git-common-dir")
    if not found.ok:
        raise damaged(own, found.cause)
    folder = found.output.removesuffix("\n")
    repository = Repository(top, Clone(folder, list_refs(folder, TAGS)))
    return repository.trees(repository.tags, {}, ())


def _installed_tags(
    repository: Repository, origin: Origin, last: Mapping[str, Any]
) -> dict[str, str]:
    """The commit that each tag named when this home installed it."""
    installed = dict(origin.remembered.get("tags", {}))
    # A repository that holds the installed commit is the same one, under whatever address.
    if {"tag", "commit"} <= last.keys() and (
        origin.recorded or repository.objects.commit(last["commit"])
    ):
        installed[last["tag"]] = last["commit"]
    return installed


def _refuse_moved(location: str, tag: str, now: str, then: str, accepted: str | None) -> None:
    if now != then and not (accepted and len(accepted) >= 12 and now.startswith(accepted)):
        raise MosaicError(
            "moved-tag",
            f"The tag {tag} of {location} has moved since it was installed, from "
            f"{then[:12]} to {now[:12]}. Ask its author why. To install what it names now, "
            f"add --accept-moved {now}",
        )


def _refuse_unsigned(repository: Repository, ref: Ref, signers: Sequence[str]) -> None:
    if cause := repository.objection(ref, signers):
        raise MosaicError(
            "signature",
            f"{ref.name} of {repository.location} {cause}. This home takes only signed releases: "
            "name one with --ref, or change the keys with --signers FILE or --signers none.",
        )


def _newer(ref: Ref, tags: list[Ref]) -> str | None:
    newest = newest_stable(tags)
    if newest and newest.number and ref.number and newest.number > ref.number:
        return newest.version
    return None
