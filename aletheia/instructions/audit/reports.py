"""What an audit gives back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

PATH, NAME, COMMAND, VALUE, VERSION = "path", "name", "command", "value", "version"
DEPENDENCY, VARIABLE, TEST, GLOB = "dependency", "variable", "test", "glob"
REFUTED, DOUBT = "refuted", "doubt"  # of a statement that an agent has judged


@dataclass(frozen=True)
class StaleReference:
    """A place in an instruction file that says something which the repository does not bear out."""

    file: str
    line: int
    reference: str  # as it is written
    reason: str
    kind: str
    cause: str  # the thing that is gone or has changed; reports that share it are one group
    fix: str | None = None  # what to write in its place, if that is certain
    fixed: bool = False

    def fails(self, strict: bool) -> bool:
        return strict or self.kind != DOUBT


Reports = Iterator[StaleReference]


@dataclass(frozen=True)
class Audit:
    """What an audit found, and in how many files it looked."""

    reports: list[StaleReference]
    files: int
    notes: list[str] = field(default_factory=list)  # what could not be looked at

    def groups(self) -> list[list[StaleReference]]:
        """Return the reports by their cause, in the order in which the causes first appear."""
        by_cause: dict[str, list[StaleReference]] = {}
        for report in self.reports:
            by_cause.setdefault(report.cause, []).append(report)
        return list(by_cause.values())


def without_repeats(reports: Iterable[StaleReference]) -> list[StaleReference]:
    """Return one report for each thing on each line, in the order of the files.

    Of two on the same words the first is kept, and of two with one cause the fuller spelling.
    """
    by_words: dict[tuple[str, int, str], StaleReference] = {}
    for report in reports:
        by_words.setdefault((report.file, report.line, report.reference), report)
    by_cause = {}
    for report in sorted(by_words.values(), key=lambda report: len(report.reference)):
        by_cause[report.file, report.line, report.cause] = report
    return [by_cause[key] for key in sorted(by_cause)]
