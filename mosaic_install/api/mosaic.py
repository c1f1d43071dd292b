"""The class that programs call: a method for each command.

Each method imports its own job, since start-up is most of a small run.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from mosaic_install.api.boundary import (
    Readable,
    StrPath,
    boundary,
    each_of,
    path_or_none,
    refuse_empty,
    usage,
)
from mosaic_install.api.context import Context, Progress
from mosaic_install.home.locate import command_line, locate, locate_state
from mosaic_install.home.site import Site

if TYPE_CHECKING:
    from mosaic_install.results.authoring import LintReport, NewFramework, RecordedRelease
    from mosaic_install.results.contract import Contract
    from mosaic_install.results.diff import Diff
    from mosaic_install.results.history import History
    from mosaic_install.results.launch import Launch
    from mosaic_install.results.listing import FrameworkList
    from mosaic_install.results.matrix import Matrix
    from mosaic_install.results.merge import Merge
    from mosaic_install.results.question import Offered, Question
    from mosaic_install.results.reasoning import Reasoning, ReasoningCheck, ReasoningList
    from mosaic_install.results.report import OpenItem, Report
    from mosaic_install.results.resolving import Decision, Dispute
    from mosaic_install.results.rules import CitationCheck, RuleCheck, RuleList
    from mosaic_install.results.status import Status


class Mosaic:
    """The commands, for one home: by default $MOSAIC_HOME, else usually ~/.config/mosaic.

    `state_dir`, by default $MOSAIC_STATE_DIR, holds all that mosaic keeps, in place of the home.
    `progress` is told what is being done, how many parts are done, and how many there are.
    `interactive` says that someone is at the terminal, so that git may ask them for a password.
    `approve` is given a recorded installer's command and its source, and says if it may run.
    """

    @boundary
    def __init__(
        self,
        home: StrPath | None = None,
        *,
        state_dir: StrPath | None = None,
        progress: Progress | None = None,
        interactive: bool = False,
        approve: Callable[[str, str], bool] | None = None,
    ) -> None:
        refuse_empty(home=home, state_dir=state_dir)
        self._state_dir = locate_state(path_or_none(state_dir))
        self._named_home = None if home is None else locate(os.fspath(home))
        self._progress = progress or _unheard
        self._interactive = interactive
        self._approve = approve

    @cached_property
    def _context(self) -> Context:
        """The default home is slow to find, and some commands need none."""
        return Context(
            Site(self._named_home or locate(None), self._state_dir),
            self._progress,
            self._interactive,
            approve=self._approve,
        )

    def __repr__(self) -> str:
        return f"Mosaic({self.home!r})"

    @property
    def home(self) -> str:
        """The home's absolute path."""
        return self._context.root

    @property
    def state_dir(self) -> str | None:
        """The state folder's absolute path, if the home has one."""
        return self._state_dir

    def place(self, path: str) -> str:
        """Where a path in a report lies. Snapshots and parked files are in the state folder."""
        return self._context.site.place(path)

    def command_line(self, *words: str) -> str:
        """A `mosaic` command for this home, quoted for a shell."""
        return command_line(self._context.site, *words)

    # Install and upgrade

    @boundary
    def init(
        self,
        source: StrPath | None = None,
        *,
        ref: str | None = None,
        signers: StrPath | None = None,
        accept_moved: str | None = None,
        subdir: StrPath | None = None,
        manifest: StrPath | None = None,
        history: StrPath | None = None,
        run: str | None = None,
        from_version: str | None = None,
        set: Mapping[str, str] | None = None,
        answers: Readable | None = None,
        ask: Callable[["Question"], str] | None = None,
        detect: bool = False,
        force: bool = False,
        diff: bool = False,
        dry_run: bool = False,
    ) -> "Report":
        """Install a framework, adopting any of its files that are there already."""
        from mosaic_install.api import installing

        where = installing.source_options(
            source, ref, signers, accept_moved, subdir, manifest, history, run, from_version
        )
        answering = installing.answering(answers, set, detect, ask)
        request = installing.Request(installing.INIT, answering, from_version, force, bool(history))
        return installing.install(self._context, where, request, dry_run, diff)

    @boundary
    def add(
        self,
        source: StrPath | None = None,
        *,
        name: str | None = None,
        into: StrPath | None = None,
        only: StrPath | Sequence[StrPath] = (),
        skip: StrPath | Sequence[StrPath] = (),
        pick: Callable[[Sequence["Offered"]], Sequence[str]] | None = None,
        unattended: bool = False,
        ref: str | None = None,
        signers: StrPath | None = None,
        accept_moved: str | None = None,
        subdir: StrPath | None = None,
        manifest: StrPath | None = None,
        history: StrPath | None = None,
        run: str | None = None,
        from_version: str | None = None,
        set: Mapping[str, str] | None = None,
        answers: Readable | None = None,
        ask: Callable[["Question"], str] | None = None,
        detect: bool = False,
        force: bool = False,
        atomic: bool = False,
        validate: str | None = None,
        diff: bool = False,
        dry_run: bool = False,
    ) -> "Report":
        """Install, adopt or upgrade a framework, whichever is due, beside any others."""
        from mosaic_install.api import adding, installing

        where = installing.source_options(
            source, ref, signers, accept_moved, subdir, manifest, history, run, from_version
        )
        answering = installing.answering(answers, set, detect, ask)
        request = installing.Request(installing.ADD, answering, from_version, force, bool(history))
        request = request._replace(may_go_back=unattended)
        where = adding.with_parts(where, into, only, skip)
        gates = installing.gates(atomic, validate)
        return adding.add(self._context, where, request, dry_run, diff, name, pick, gates)

    @boundary
    def upgrade(
        self,
        source: StrPath | None = None,
        *,
        names: str | Sequence[str] = (),
        ref: str | None = None,
        signers: StrPath | None = None,
        accept_moved: str | None = None,
        subdir: StrPath | None = None,
        manifest: StrPath | None = None,
        history: StrPath | None = None,
        run: str | None = None,
        from_version: str | None = None,
        set: Mapping[str, str] | None = None,
        answers: Readable | None = None,
        ask: Callable[["Question"], str] | None = None,
        detect: bool = False,
        force: bool = False,
        atomic: bool = False,
        validate: str | None = None,
        diff: bool = False,
        dry_run: bool = False,
    ) -> "Report":
        """Bring in the newest release of the frameworks `names`, or of all, keeping edits."""
        from mosaic_install.api import installing

        where = installing.source_options(
            source, ref, signers, accept_moved, subdir, manifest, history, run, from_version
        )
        answering = installing.answering(answers, set, detect, ask)
        request = installing.Request(
            installing.UPGRADE, answering, from_version, force, bool(history)
        )
        chosen, gates = each_of(names), installing.gates(atomic, validate)
        return installing.install(self._context, where, request, dry_run, diff, chosen, gates)

    @boundary
    def remove(self, name: str, *, diff: bool = False, dry_run: bool = False) -> "Report":
        """Take out what one framework installed and nobody changed."""
        from mosaic_install.api.writing import carry_out
        from mosaic_install.plan.uninstall import plan_removal

        return carry_out(self._context, lambda home: plan_removal(home, name), dry_run, diff)

    @boundary
    def uninstall(
        self, *, purge: bool = False, diff: bool = False, dry_run: bool = False
    ) -> "Report":
        """Remove what mosaic installed and nobody changed and, with `purge`, all that it keeps."""
        if purge:
            from mosaic_install.api.purging import uninstall_and_purge

            return uninstall_and_purge(self._context, dry_run, diff)
        from mosaic_install.api.writing import carry_out
        from mosaic_install.plan.uninstall import plan

        return carry_out(self._context, plan, dry_run, diff)

    # Look

    @boundary
    def list(self, *, outdated: bool = False) -> "FrameworkList":
        """The home's frameworks. Only `outdated` calls their sources."""
        from mosaic_install.api.listing import list_frameworks

        return list_frameworks(self._context, outdated)

    @boundary
    def status(self, *, check: bool = False) -> "Status":
        """The release, the user's edits and what needs them. It never calls a remote source."""
        from mosaic_install.api.status import status

        return status(self._context, check)

    @boundary
    def diff(self, paths: StrPath | Sequence[StrPath] = ()) -> "Diff":
        """The user's edits to these shipped files or folders, by default to all."""
        from mosaic_install.api.diff import diff

        return diff(self._context, each_of(paths))

    @boundary
    def history(self, *, all: bool = False, verify: bool = False) -> "History":
        """The runs that changed the home, and their snapshots."""
        from mosaic_install.api.history import list_runs

        return list_runs(self._context, all, verify)

    @boundary
    def doctor(self, *, yes: bool = False, dry_run: bool = False) -> "Report":
        """Find what is wrong with the home. It makes the repairs only with `yes`."""
        from mosaic_install.api.doctor import doctor

        return doctor(self._context, yes, dry_run)

    # Settle and undo

    @boundary
    def resolve(
        self,
        path: StrPath | None = None,
        *,
        all: bool = False,
        kind: str | None = None,
        mine: bool = False,
        new: bool = False,
        both: bool = False,
        into: StrPath | None = None,
        done: bool = False,
        decisions: "Sequence[Decision] | None" = None,
        dry_run: bool = False,
    ) -> "Report":
        """Settle the open items at `path`, of a `kind`, or `all`. With no choice, list them."""
        from mosaic_install.api import resolving

        refuse_empty(path=path, into=into)
        target = None if into is None else self._context.in_home(os.fspath(into))
        choice = resolving.one_choice(mine, new, both, done, target)
        resolving.check_kind(kind)
        if into is not None and path is None:
            raise usage("Say whose edits go into that file: give a path.")
        if decisions is not None:
            if choice or all or kind or path is not None:
                raise usage("decisions name their own items and choices. Give them alone.")
            return resolving.apply_decisions(self._context, decisions, dry_run)
        if all and path is not None:
            raise usage("Give a path or all=True, not both.")
        named = None if path is None else self._context.in_home(os.fspath(path))
        if choice is None:
            return resolving.list_items(self._context, named, kind, dry_run)
        if named is None and not (all or kind):
            raise usage("Say which items the choice is for: give a path, a kind or all=True.")
        return resolving.settle(self._context, named, kind, choice, dry_run)

    @boundary
    def dispute(self, item: "OpenItem", decisions: "Sequence[Decision]" = ()) -> "Dispute | None":
        """An open item's texts and questions, as `decisions` leave it. None if they settle it."""
        from mosaic_install.api.disputes import dispute

        return dispute(self._context, item, decisions)

    @boundary
    def restore(self, paths: StrPath | Sequence[StrPath], *, dry_run: bool = False) -> "Report":
        """Bring back the shipped text of these files or folders."""
        from mosaic_install.api.writing import carry_out
        from mosaic_install.plan.restore import plan

        typed = each_of(paths)
        if not typed or "" in typed:
            raise usage("A path to restore is missing or empty. Name each file or folder.")
        named = [self._context.in_home(path) for path in typed]
        return carry_out(self._context, lambda home: plan(home, named), dry_run)

    @boundary
    def rollback(
        self, snapshot: StrPath | None = None, *, diff: bool = False, dry_run: bool = False
    ) -> "Report":
        """Undo the last upgrade, or everything back to the run that made `snapshot`."""
        from mosaic_install.api.writing import carry_out
        from mosaic_install.plan.undo.rollback import plan_rollback

        name = None if snapshot is None else os.path.basename(os.path.normpath(snapshot))
        return carry_out(self._context, lambda home: plan_rollback(home, name), dry_run, diff)

    @boundary
    def merge_file(
        self,
        mine: StrPath,
        base: StrPath,
        new: StrPath,
        *,
        name: StrPath | None = None,
        stdout: bool = False,
        marker_size: int = 7,
        dry_run: bool = False,
    ) -> "Merge":
        """Merge the changes from `base` to `new` into `mine` or, with `stdout`, only return it."""
        from mosaic_install.api.merging import merge_file

        paths = os.fspath(mine), os.fspath(base), os.fspath(new)
        return merge_file(*paths, path_or_none(name), stdout, dry_run, marker_size)

    # Instruct agents

    @boundary
    def compose_contract(
        self,
        runtime: str | None = None,
        *,
        mode: Literal["max", "low", "nano"] = "low",
        budget: int | None = None,
        explain: bool = False,
    ) -> "Contract":
        """The contract that an agent is given. `explain` needs no runtime, and has no budget."""
        from mosaic_install.api.contract import compose_contract

        return compose_contract(self._context, runtime, mode, budget, explain)

    @boundary
    def launch(
        self, runtime: str, args: StrPath | Sequence[StrPath] = (), *, dry_run: bool = False
    ) -> "Launch":
        """Write what a harness needs, and return the command that starts it with the contract."""
        from mosaic_install.api.launching import launch

        return launch(self._context, runtime, each_of(args), dry_run)

    @boundary
    def link(self, runtime: str, *, allow_tracked: bool = False, dry_run: bool = False) -> "Report":
        """Keep the contract in a harness's global file."""
        from mosaic_install.api.linking import link

        return link(self._context, runtime, allow_tracked, dry_run)

    @boundary
    def unlink(self, runtime: str, *, dry_run: bool = False) -> "Report":
        """Take the contract out of a harness's global file."""
        from mosaic_install.api.linking import unlink

        return unlink(self._context, runtime, dry_run)

    @boundary
    def rules_list(self, *, citing: str | None = None) -> "RuleList":
        """The owner's standing rules, or those that govern the clause `citing`."""
        from mosaic_install.api.rules import list_rules

        return list_rules(self._context, citing)

    @boundary
    def rules_add(
        self,
        title: str,
        *,
        decision: str,
        governs: str | Sequence[str] = (),
        applies_to: str | Sequence[str] = (),
        dry_run: bool = False,
    ) -> "Report":
        """Add a rule, with the next number."""
        from mosaic_install.agents.add_rule import plan
        from mosaic_install.api.writing import carry_out

        clauses, scope = each_of(governs), ", ".join(each_of(applies_to))
        return carry_out(
            self._context, lambda home: plan(home, title, decision, clauses, scope), dry_run
        )

    @boundary
    def rules_check(self) -> "RuleCheck":
        """Find doubled numbers, bad pointers and void decisions."""
        from mosaic_install.api.rules import check_rules

        return check_rules(self._context)

    @boundary
    def rules_verify(self, file: Readable) -> "CitationCheck":
        """Check the rules that a pull request's text cites."""
        from mosaic_install.api.rules import verify_citations

        return verify_citations(self._context, file)

    @boundary
    def reasoning_list(self) -> "ReasoningList":
        """Each reasoning framework, and where it comes from."""
        from mosaic_install.api.reasoning import list_frameworks

        return list_frameworks(self._context)

    @boundary
    def reasoning_show(self, id: str | None = None) -> "Reasoning":
        """A reasoning framework's steps, by default those of the bound one."""
        from mosaic_install.api.reasoning import show_framework

        return show_framework(self._context, id)

    @boundary
    def reasoning_check(self, file: Readable, *, framework: str | None = None) -> "ReasoningCheck":
        """Check that an answer follows a reasoning framework's steps."""
        from mosaic_install.api.reasoning import check_answer

        return check_answer(self._context, file, framework)

    # Author a framework. None of these touches the home.

    @boundary
    def framework_new(
        self,
        folder: StrPath = ".",
        *,
        name: str | None = None,
        version: str = "0.1.0",
        organisation: bool = False,
        dry_run: bool = False,
    ) -> "NewFramework":
        """Write a manifest for a folder of files."""
        from mosaic_install.api.authoring import start_framework

        return start_framework(os.fspath(folder), name, version, organisation, dry_run)

    @boundary
    def framework_release(
        self, folder: StrPath = ".", *, dry_run: bool = False
    ) -> "RecordedRelease":
        """Record the current release among the past ones."""
        from mosaic_install.api.authoring import record_release

        return record_release(os.fspath(folder), dry_run)

    @boundary
    def framework_lint(
        self, folder: StrPath = ".", *, deny: Readable | None = None
    ) -> "LintReport":
        """Find personal data, repeated rules and broken links."""
        from mosaic_install.api.authoring import lint_framework

        return lint_framework(os.fspath(folder), deny)

    @boundary
    def framework_matrix(
        self,
        folder: StrPath = ".",
        *,
        fixtures: StrPath | None = None,
        only: str = "*",
        seed: int = 1,
        rounds: int = 1,
        update: bool = False,
        dry_run: bool = False,
    ) -> "Matrix":
        """Check the upgrade from every past release and fixture home."""
        from mosaic_install.api.matrix import MatrixJob, run_apart

        if rounds < 0:
            raise usage("rounds cannot be negative.")
        job = MatrixJob(
            os.fspath(folder), path_or_none(fixtures), only, seed, rounds, update, dry_run
        )
        return run_apart(job, self._progress)


def _unheard(doing: str, done: int, total: int) -> None:
    """The progress callback of a caller who gave none."""
