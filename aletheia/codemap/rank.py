"""Ordering files by the weighted sum of their signals.

For the topic "retry failed uploads", the index gives every file with those terms in its text, its
path or the subjects of its commits. The best 200 are weighed again by size, recent changes and
role. The best 10 are then opened, to see whether one line or declaration has the terms together.
"""

from aletheia.code.symbols import Symbols
from aletheia.codemap.index_signals import TopicMatches
from aletheia.codemap.rerank import FileMatches
from aletheia.codemap.signals import IS_TEST, Signals
from aletheia.codemap.sources import TEST
from aletheia.errors import Unreadable

_FILES_TO_WEIGH = 200
_FILES_TO_READ = 10
_TEST_MAY_TRAIL_BY = 2  # in log odds, behind the second file


def best_files(symbols: Symbols, matches: TopicMatches, count: int) -> dict[str, FileMatches]:
    """Return up to `count` files that match the topic, best first.

    Each of three rounds adds dearer signals for fewer files.
    """
    topic_weight = sum(matches.term_weights.values())
    scores = dict.fromkeys(matches.related_files(), 0.0)
    _add_signals(scores, matches.topic_signals(), topic_weight)

    scores = {path: scores[path] for path in _best_first(scores)[:_FILES_TO_WEIGH]}
    _add_signals(scores, matches.prior_signals(scores), topic_weight)
    order = _best_first(scores)

    readings = _read(symbols, matches, order[:_FILES_TO_READ])
    _add_signals(scores, _signals_of(readings), topic_weight)
    order[:_FILES_TO_READ] = _best_first({path: scores[path] for path in readings})
    if "test" in matches.topic.terms:
        _promote_test(order, scores, matches)

    chosen = order[:count]
    readings |= _read(symbols, matches, [path for path in chosen if path not in readings])
    return {path: readings[path] for path in chosen if path in readings}


def central_files(symbols: Symbols, matches: TopicMatches, count: int) -> dict[str, FileMatches]:
    """Return up to `count` files that matter most to the project as a whole, best first."""
    scores = dict.fromkeys(matches.files.roles, 0.0)
    for signal, values in matches.prior_signals(scores).items():
        _add(scores, values, signal.weight_without_topic)
    return _read(symbols, matches, _best_first(scores)[:count])


def _add_signals(scores: dict[str, float], signals: Signals, topic_weight: float) -> None:
    for signal, values in signals.items():
        _add(scores, values, signal.scaled_weight(values, topic_weight))


def _add(scores: dict[str, float], values: dict[str, float], weight: float) -> None:
    for path, value in values.items():
        if path in scores:
            scores[path] += weight * value


def _signals_of(readings: dict[str, FileMatches]) -> Signals:
    signals: Signals = {}
    for path, reading in readings.items():
        for signal, value in reading.signal_values().items():
            signals.setdefault(signal, {})[path] = value
    return signals


def _best_first(scores: dict[str, float]) -> list[str]:
    """Return the paths by falling score, and equals in alphabetical order."""
    return sorted(sorted(scores), key=scores.__getitem__, reverse=True)


def _promote_test(order: list[str], scores: dict[str, float], matches: TopicMatches) -> None:
    """Move the best test to second place: a task about tests needs the code, and then that."""
    test = next((path for path in order if matches.files.roles[path] == TEST), None)
    if test is None or test in order[:2]:
        return
    score_as_code = scores[test] - IS_TEST.weight
    if score_as_code > scores[order[1]] - _TEST_MAY_TRAIL_BY:
        order.remove(test)
        order.insert(1, test)


def _read(symbols: Symbols, matches: TopicMatches, paths: list[str]) -> dict[str, FileMatches]:
    readings = {}
    for path in paths:
        try:
            readings[path] = FileMatches(symbols, path, matches)
        except Unreadable:
            continue
    return readings
