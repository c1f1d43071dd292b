"""Refusing an upgrade that is more likely a slip than a wish."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.view import Home
from mosaic_install.plan.migration.layers import Stamps
from mosaic_install.plan.model import Intent
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import is_under
from mosaic_install.release.release import Shipped
from mosaic_install.release.tree import Unusable
from mosaic_install.release.versions import is_older
from mosaic_install.sources.finding import bundled_manifest
from mosaic_install.sources.memory import memory_path
from mosaic_install.sources.naming import new_name
from mosaic_install.sources.source import Source
from mosaic_install.text.listing import a_few


class Guard(NamedTuple):
    home: Home
    source: Source
    force: bool
    named: bool
    """Whether the user said which framework the source is for."""

    def check_source(self) -> None:
        release, install = self.source.release, self.home.install
        where = release.tree.name
        if not release.files and not (self.force and (self.named or not self._is_another())):
            raise MosaicError("empty-source", self._why_empty())
        if install and self._is_another():
            offered = release.manifest.name or "a folder with no manifest"
            self._refuse_another(f"{install.name}, and {where} is {offered}")
        if self.home.private != release.manifest.private:
            self._check_private_claims()
        self._check_usable()
        if "contract" in release.manifest.data and not release.manifest.legacy:
            self._check_no_legacy_home()

    def check_empty_handed(self, intent: Intent) -> None:
        """For a folder that holds nothing of the framework."""
        root = self.home.root
        init = self.home.command("init", *self.source.arguments)
        if intent.may_start:
            if os.path.realpath(root) == os.path.realpath(os.path.expanduser("~")):
                self._refuse("unrecognised", f"{root} is your own top folder. Check --home")
        elif self.force:
            return
        elif probes.is_folder(root):
            add = self.home.command("add", "SOURCE", "--dry-run")
            raise MosaicError(
                "unrecognised",
                f"Nothing in {root} is a file of this framework. Check --home, "
                f"run `{init}` to install there, or upgrade with --force if you mean it. "
                f"If the files are another framework's, see `{add}`.",
            )
        else:
            raise MosaicError(
                "no-home",
                f"There is no home at {root}. Run `{init}` to install one, or check --home.",
            )

    def check_direction(self, standing: Standing, stamps: Stamps) -> None:
        """Neither the release nor any layer may go back."""
        release = self.source.release
        if is_older(release.version, standing.version):
            self._refuse_downgrade(f"release {standing.version}", f"release {release.version}")
        for name, version, _ in release.manifest.layers:
            if (stamps[name] or 0) > version:
                self._refuse_downgrade(f"{name} {stamps[name]}", f"{name} {version}")

    def check_related(
        self, standing: Standing, shipped: Mapping[str, Shipped], intent: Intent
    ) -> None:
        """Nameless files from another place have to show that they are the same framework."""
        install = self.home.install
        if not install or install.own_name or not standing.files:
            return
        last = self.home.json(memory_path(self.home))
        is_same_place = all(self.source.local.get(key) == last.get(key) for key in ("path", "url"))
        if is_same_place and self.source.portable.get("subdir") == install.source.get("subdir"):
            return
        from mosaic_install.plan.lineage.kinship import is_next_release

        if not is_next_release(standing.files, shipped, says_so=not intent.may_start or self.named):
            self._refuse_another(f"other files than those of {self.source.release.tree.name}")

    def _why_empty(self) -> str:
        source, where = self.source, self.source.release.tree.name
        if source.parts.only and source.whole and source.whole.release.files:
            return (
                f"{where} has none of the parts that you chose ({a_few(source.parts.only)}). "
                "Give --only for others to `add`, or keep to a release with --ref."
            )
        return f"{where} holds no files to install. Check --source."

    def _check_usable(self) -> None:
        """The command in the message leaves out all that cannot be installed, at once."""
        source, parts = self.source, self.source.parts
        causes = {
            path.removeprefix(parts.into): file.blob.cause
            for path, file in source.release.files.items()
            if isinstance(file.blob, Unusable)
        }
        if not causes:
            return
        words = [*source.as_added]
        if "--source" not in source.arguments:
            words[:0] = [source.local[key] for key in ("path", "url") if key in source.local][:1]
        if "--subdir" not in words and "subdir" in source.portable:
            words += ("--subdir", source.portable["subdir"])
        if self.named and self.home.focus:
            words += ("--name", self.home.focus)
        if parts.into:
            words += ("--into", parts.into)
        for option, paths in (("--only", parts.only), ("--skip", sorted({*parts.skip, *causes}))):
            words += (word for path in paths for word in (option, path))
        raise MosaicError(
            "source",
            f"{causes[min(causes)]} To install the rest, run `{self.home.command('add', *words)}`.",
        )

    def _is_another(self) -> bool:
        own_name = self.home.install.own_name if self.home.install else None
        return bool(own_name) and own_name != self.source.release.manifest.name

    def _check_no_legacy_home(self) -> None:
        """Agents would get this framework's contract alone, with none of the old home's rules."""
        if not self.home.record.installs and self.home.has(bundled_manifest()["legacy"]["stamp"]):
            self._refuse(
                "unrecognised",
                f"{self.home.root} is a legacy home, whose rules this framework's contract would "
                f"leave out. Migrate it first: see `{self.home.command('upgrade', '--dry-run')}`",
            )

    def _check_private_claims(self) -> None:
        """What the installed release calls private stays so, whatever is forced."""
        private = self.source.release.manifest.private
        for name, install in self.home.record.installs.items() if private else ():
            path = next((path for path in install.files if is_under(path, private)), None)
            if path and name != self.home.focus:
                raise MosaicError(
                    "manifest",
                    f"{self.source.release.tree.name} calls {path} private, and {name} ships it. "
                    "Put one of them under a folder of its own, with --into.",
                )
        for path in self.source.release.files if self.home.private else ():
            if is_under(path, self.home.private):
                raise MosaicError(
                    "manifest",
                    f"The release ships {path}, which is private in this home. "
                    "Ask its author to move it.",
                )

    def _refuse_downgrade(self, installed: str, offered: str) -> None:
        advice = "Name a newer release"
        if len(self.home.record.installs) < 2:  # or the last run may be another framework's
            advice += f", go back with `{self.home.command('rollback')}`"
        self._refuse(
            "downgrade",
            f"{self.home.root} is at {installed}, and this would install the older {offered}. "
            + advice,
        )

    def _refuse_another(self, holds: str) -> None:
        """Going on would remove the installed framework's files, so the user must name it."""
        if not (self.force and self.named):
            rename = ("--name", "NAME") if self.home.installed().name == self._new_name() else ()
            add = self.home.command("add", *self.source.as_added, *rename)
            raise MosaicError(
                "another-framework",
                f"{self.home.root} holds {holds}. Check --source and --home, or install it "
                f"beside what is there with `{add}`.",
            )

    def _new_name(self) -> str:
        local = self.source.local
        location = local.get("url") or local.get("path", "")
        return self.source.release.manifest.name or new_name(self.home, location)

    def _refuse(self, kind: str, message: str) -> None:
        if not self.force:
            raise MosaicError(kind, f"{message}, or give --force if you mean it.")
