"""A git repository as a source: fetch it, choose a commit, and verify that before it is read."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_inside
from mosaic_install.release.tree import Tree
from mosaic_install.sources.catalogue import Offer, Visit
from mosaic_install.sources.git.address import Address, parse_url
from mosaic_install.sources.git.cache import Clone, cached, damaged, fetched, list_refs
from mosaic_install.sources.git.local import tags_in
from mosaic_install.sources.git.process import run
from mosaic_install.sources.git.refs import TAGS, Ref, newest_stable, numbered_tags
from mosaic_install.sources.git.repository import Repository
from mosaic_install.sources.git.series import is_namesake, of_folder, packages
from mosaic_install.sources.origin import Origin, is_url
from mosaic_install.system import shell


class GitCatalogue:
    def __init__(self, visit: Visit) -> None:
        location, options = visit.origin.location, visit.options
        address = parse_url(options.source or location) if is_url(location) else Address(location)
        subdir, recorded = _subdir(visit), visit.origin.recorded
        if options.offline:
            clone = cached(address, subdir, visit.not_fetched)
        else:
            clone = fetched(address, visit.fetching, subdir)
        has_moved = subdir != recorded.get("subdir", "")
        has_own_tags = has_moved and of_folder(numbered_tags(clone.refs), subdir)
        self._visit = visit
        repository = Repository(
            location, clone, subdir, "" if has_own_tags else recorded.get("tag", "")
        )
        is_left_to_us = not visit.home.install and options.ref in (None, "latest")
        if is_left_to_us and repository.successors:
            heir = _heir(repository.successors, location)
            repository = Repository(location, clone, subdir, heir.name)
        self._repository = repository

    def versions(self) -> Sequence[str]:
        return [tag.version for tag in self._repository.tags if tag.version]

    def open(self, ref: str | None) -> Offer:
        home, origin, options, signers, _ = self._visit
        repository, location = self._repository, origin.location
        last = home.install.source if home.install else {}  # which may be of another repository
        chosen, commit = repository.choose("HEAD" if self._stays_on_branch(ref) else ref)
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
        releases = repository.releases_among(
            tags_in(location) if at_hand else repository.numbered, chosen
        )
        is_news = not chosen.number and commit != origin.recorded.get("commit")
        notes = [_unreleased(repository, chosen, commit)] if is_news else []
        if tag and not ref and repository.successors:
            notes.append(_succeeded(tag, repository.successors))
        return Offer(
            tree=repository.tree(chosen, commit),
            version=chosen.version,
            earlier=lambda: repository.trees(repository.before(chosen, commit), installed, signers),
            portable={"ref": ref, "tag": tag, "commit": commit},
            local={"tags": {name: each for name, each in installed.items() if name != tag}},
            newer=_newer(chosen, releases),
            log=None if signers else repository.log(commit),
            notes=tuple(notes),
        )

    def _stays_on_branch(self, ref: str | None) -> bool:
        """A home that follows the default branch is not taken back to a release before it."""
        recorded = self._visit.origin.recorded
        if ref or self._visit.options.ref or self._visit.signers or "tag" in recorded:
            return False
        return "commit" in recorded and self._repository.has_outrun_releases(recorded["commit"])


def own_releases(top: str, subdir: str) -> Iterator[tuple[str | None, Tree]]:
    """The releases in an author's working repository, which is read where it lies."""
    # In a linked worktree or a submodule, .git is a file that leads to the real folder.
    own = os.path.join(top, ".git")
    found = run(own, "rev-parse", "--path-format=absolute", "--git-common-dir")
    if not found.ok:
        raise damaged(own, found.cause)
    folder = found.output.removesuffix("\n")
    repository = Repository(top, Clone(folder, list_refs(folder, TAGS)), subdir)
    return repository.trees(repository.tags, {}, ())


def _subdir(visit: Visit) -> str:
    """The framework's folder in the repository. A bad one is refused once the tree is open."""
    typed = visit.options.subdir
    subdir = posixpath.normpath(visit.origin.recorded.get("subdir", "") if typed is None else typed)
    return subdir if is_inside(subdir) else ""


def _unreleased(repository: Repository, ref: Ref, commit: str) -> str:
    place = "the default branch" if ref.name == "HEAD" else ref.name
    where = "" if commit.startswith(ref.name.lower()) else f", from {place}"
    note = f"This installs an unreleased commit, {commit[:12]}{where}."
    if newest := newest_stable(repository.tags):
        return f"{note} The newest release is {newest.name}, which --ref latest follows."
    if not repository.tags and (names := packages(repository.numbered)):
        example = shell.quote(f"{names[0]}@*")
        return (
            f"{note} The repository tags {len(names)} packages, and none has this one's name. "
            f"To follow one's releases, name it, as in --ref {example}"
        )
    return f"{note} The repository has no tag of a stable release."


def _heir(successors: Sequence[Ref], location: str) -> Ref:
    """Which of them a new install follows. Even a lone one may be a side project's."""
    namesakes = [tag for tag in successors if is_namesake(tag, location)]
    if len(namesakes) == 1:
        return namesakes[0]
    raise MosaicError(
        "source",
        f"The newest tags of {location} have a package's name, and its unnamed ones may have "
        f"been given up. Choose with {_choices(successors)}, or keep to the unnamed ones with "
        f"--ref {shell.quote('*')}",
    )


def _succeeded(tag: str, successors: Sequence[Ref]) -> str:
    return (
        f"{tag} is the last tag of its kind: newer ones have a package's name. "
        f"To follow those, give {_choices(successors)}"
    )


def _choices(successors: Sequence[Ref]) -> str:
    return " or ".join(f"--ref {shell.quote(f'{tag.package}@*')}" for tag in successors)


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
