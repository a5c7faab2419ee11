"""Ordering files by a weighted sum of their signals; `bench/map_ranking.py` measures the result."""

from __future__ import annotations

from aletheia.codemap.reading import Reading
from aletheia.codemap.signals import Evidence
from aletheia.codemap.sources import ASIDE, MARKUP, TEST
from aletheia.errors import Unreadable
from aletheia.symbols.index import Symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aletheia.codemap.habits import Signals

# In log odds that a task changes the file. Fitted to real commits in many languages, but for
# `named` and the three roles: the measure counts no test or template as right, and users do.
_RELATIVE_TO_BEST = {"text": 2.9, "file name": 1.3, "often with terms": 1.3, "phrases": 1.1}
_SUMS = {
    "folder": 0.28,
    "in file name": 0.2,
    "with terms beyond chance": 0.15,
    "in similar commits": 0.36,
    "best line": 0.19,
    "best declaration": 0.17,
}
_PLAIN = {
    "named": 5.0,
    "whole file name": 0.85,
    "folder in scope": 1.9,
    "declares identifier": 0.6,
    "declares word": 0.45,
    "size": 0.1,
    "main language": 0.44,
    "changed just now": 0.18,
    "changed lately": 0.13,
    TEST: -4.5,
    ASIDE: -1.0,
    MARKUP: -1.5,
}
# With no topic, what has always mattered counts for more than what was touched last.
_CENTRAL = {"size": 0.5, "main language": 1, "changed lately": 0.6, TEST: -9, ASIDE: -5, MARKUP: -3}
_LONG_TOPIC = 16  # the total weight of terms beyond which sums would drown the other signals
_FILES_TO_WEIGH = 200
_FILES_TO_READ = 10


def best_files(symbols: Symbols, evidence: Evidence, count: int) -> dict[str, Reading]:
    """Up to `count` files that match the topic, best first."""
    signals = {**evidence.of_content(), **evidence.of_commits()}
    scores = dict.fromkeys(evidence.related_files(), 0.0)
    _add(scores, signals, _weights(signals, evidence))
    scores = {path: scores[path] for path in _best_first(scores)[:_FILES_TO_WEIGH]}
    _add(scores, evidence.of_standing(scores), _PLAIN)
    order = _best_first(scores)

    readings = _read(symbols, evidence, order[:_FILES_TO_READ])
    closer: Signals = {}
    for path, reading in readings.items():
        for name, value in reading.signals().items():
            closer.setdefault(name, {})[path] = value
    _add(scores, closer, _weights(closer, evidence))
    order[:_FILES_TO_READ] = _best_first({path: scores[path] for path in readings})
    if "test" in evidence.topic.terms:
        _promote_test(order, scores, evidence)

    readings |= _read(symbols, evidence, [path for path in order[:count] if path not in readings])
    return {path: readings[path] for path in order[:count] if path in readings}


def central_files(symbols: Symbols, evidence: Evidence, count: int) -> dict[str, Reading]:
    scores = dict.fromkeys(evidence.found.roles, 0.0)
    _add(scores, evidence.of_standing(scores), _CENTRAL)
    return _read(symbols, evidence, _best_first(scores)[:count])


def _weights(signals: Signals, evidence: Evidence) -> dict[str, float]:
    dilution = _LONG_TOPIC / max(_LONG_TOPIC, sum(evidence.weights.values()))
    relative = {
        name: weight / (1 + max(signals.get(name, {}).values(), default=0))
        for name, weight in _RELATIVE_TO_BEST.items()
    }
    return _PLAIN | relative | {name: weight * dilution for name, weight in _SUMS.items()}


def _add(scores: dict[str, float], signals: Signals, weights: dict[str, float]) -> None:
    for name, weight in weights.items():
        for path, value in signals.get(name, {}).items():
            if path in scores:
                scores[path] += weight * value


def _best_first(scores: dict[str, float]) -> list[str]:
    return sorted(sorted(scores), key=scores.__getitem__, reverse=True)


def _promote_test(order: list[str], scores: dict[str, float], evidence: Evidence) -> None:
    """A task about tests needs the code first, and then the test that fits it best."""
    test = next((path for path in order if evidence.found.roles[path] == TEST), None)
    if test and order.index(test) > 1 and scores[test] - _PLAIN[TEST] > scores[order[1]] - 2:
        order.remove(test)
        order.insert(1, test)


def _read(symbols: Symbols, evidence: Evidence, paths: list[str]) -> dict[str, Reading]:
    readings = {}
    for path in paths:
        try:
            readings[path] = Reading(symbols, path, evidence)
        except Unreadable:
            continue
    return readings
