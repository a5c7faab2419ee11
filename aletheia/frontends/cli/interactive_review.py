"""The review queue on a terminal: one memory at a time, and one key for each."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import click

from aletheia.errors import AletheiaError
from aletheia.frontends import render, review_text
from aletheia.frontends.cli.base import echo, paint
from aletheia.memory.review import PAIRED, Concern, Problem, has_lost_evidence, reworded
from aletheia.project import Project
from aletheia.text.display import defused, one_line

_KEYS = "[c]onfirm  [r]eword  [f]orget  [s]kip  [q]uit "
_ASK_FOR_CUES = "when it matters (phrases, with ; between): "
_ASK_FOR_LINES = "lines that prove it (PATH:LINES, or none): "


class _Outdated(Exception):
    """The memory or its code has changed since it was shown."""


class InteractiveReview:
    """Asks about each concern in turn, and does at once what the answer says."""

    def __init__(self, project: Project, include_all: bool = False) -> None:
        self._project = project
        self._include_all = include_all
        self._retired: set[str] = set()
        self._kept_pairs: list[set[str]] = []

    def run(self, concerns: Sequence[Concern]) -> None:
        echo(review_text.tally(concerns))
        outcomes: Counter[str] = Counter()
        for number, concern in enumerate(concerns, 1):
            if PAIRED.issuperset(concern.problems) and not self._open_rivals(concern):
                continue
            if (outcome := self._present(concern, f"({number}/{len(concerns)})")) is None:
                break
            outcomes[outcome] += 1
        done = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
        click.echo(f"\n{done or 'nothing was changed'}")

    def _present(self, concern: Concern, position: str) -> str | None:
        """Show the concern, and show it again whenever it has changed before it is settled."""
        while True:
            try:
                self._require_current(concern)
                click.echo(f"\n{position} {review_text.concern_text(concern, paint)}")
                return self._decide(concern)
            except _Outdated:
                echo(one_line(f"{concern.verdict.id} or its code has just changed"))
            queue = self._project.review(all=self._include_all)
            again = [each for each in queue if each.verdict.id == concern.verdict.id]
            if not again:
                return "settled meanwhile"
            concern = again[0]

    def _require_current(self, concern: Concern) -> None:
        with suppress(AletheiaError):
            if self._project.is_current(concern):
                return
        raise _Outdated

    def _decide(self, concern: Concern) -> str | None:
        """Ask until the memory is settled or skipped. None means that the user is leaving."""
        # Each returns a word for what it did, or None to ask again.
        actions = {"c": self._confirm, "r": self._reword, "f": self._forget}
        while (key := _read_key(_KEYS, "crfsq")) != "q":
            if key == "s":
                return "skipped"
            try:
                if outcome := actions[key](concern):
                    return outcome
            except AletheiaError as error:
                echo(one_line(str(error)))
        return None

    def _open_rivals(self, concern: Concern) -> list[str]:
        """Return the memories that it clashes with, but for those that this walk has settled."""
        rivals = [rival for rival in concern.rivals if rival not in self._retired]
        return [rival for rival in rivals if {concern.verdict.id, rival} not in self._kept_pairs]

    def _confirm(self, concern: Concern) -> str | None:
        memory_id, rivals = concern.verdict.id, self._open_rivals(concern)
        if rivals and _read_key(f"keep {', '.join(rivals)} as well? [y/n] ", "ynq") != "y":
            rivals = []
        if not _may_go_on(concern):
            return None
        lacks_only_cues = concern.problems == (Problem.NO_CUES,)
        when = _read_line(_ASK_FOR_CUES).split(";") if lacks_only_cues else []
        self._require_current(concern)
        try:
            is_excusing = Problem.BROKEN in concern.problems
            confirmed = self._project.confirm([memory_id, *rivals], force=is_excusing, when=when)
        except AletheiaError as error:
            echo(one_line(str(error)))
            if not concern.verdict.stale or not (lines := _read_line(_ASK_FOR_LINES)):
                return None
            confirmed = self._project.confirm([memory_id], cite=[lines])
            rivals = []  # they were not confirmed with it, so each is still to be asked about
        self._kept_pairs += [{memory_id, rival} for rival in rivals]
        echo(*(render.confirmed_text(saved, paint) for saved in confirmed))
        return "confirmed"

    def _reword(self, concern: Concern) -> str | None:
        verdict = concern.verdict
        old_claim = defused(" ".join(verdict.memory.claim.split()), is_authors=True)
        claim = _read_line("claim: ", old_claim)
        if claim in ("", old_claim) or not _may_go_on(concern):
            return None
        cite = []
        if has_lost_evidence(verdict):
            if not (lines := _read_line(_ASK_FOR_LINES)):
                return None
            cite = [lines]
        self._require_current(concern)
        [outcome] = self._project.remember_all([reworded(verdict, claim, cite)])
        if isinstance(outcome, AletheiaError):
            raise outcome
        echo(render.outcome_line(outcome, paint), *render.note_lines(outcome))
        self._retired.add(verdict.id)
        return "reworded"

    def _forget(self, concern: Concern) -> str:
        echo(render.archived_line(self._project.forget(concern.verdict.id)))
        self._retired.add(concern.verdict.id)
        return "forgotten"


def _may_go_on(concern: Concern) -> bool:
    """Ask before the code that breaks a rule is excused."""
    if Problem.BROKEN not in concern.problems:
        return True
    return _read_key("excuse that code for good? [y/n] ", "ynq") == "y"


def _read_key(prompt: str, keys: str) -> str:
    """Wait for one of `keys`. Interrupting or ending the input counts as `q`."""
    click.echo(prompt, nl=False)
    key = ""
    try:
        while len(key) != 1 or key not in keys:
            key = click.getchar().lower() or "q"
    except (KeyboardInterrupt, EOFError):
        key = "q"
    click.echo(key)
    return key


def _read_line(prompt: str, start: str = "") -> str:
    """Read a line, which begins as `start` where lines can be edited. Interrupting gives none."""
    with suppress(ImportError):
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(start))
    try:
        return input(prompt).strip()
    except (KeyboardInterrupt, EOFError):
        click.echo()
        return ""
