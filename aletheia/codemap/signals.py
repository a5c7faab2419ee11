"""The signals by which files are ranked, each with its weight.

A weight is in log odds that a task changes the file. The weights were fitted to real commits in
many languages, except those of NAMED and the three roles: the measure counts no test or template
as right, and users do. `bench/map_ranking.py` measures the result.
"""

from math import log

_LONG_TOPIC = 16  # the total weight of terms beyond which sums would drown the other signals


class Signal:
    """One reason to think that a file matters. It carries its weight, so none can lack one."""

    def __init__(self, weight: float, *, without_topic: float = 0) -> None:
        self.weight = weight
        self.weight_without_topic = without_topic

    def scaled_weight(self, values: dict[str, float], topic_weight: float) -> float:
        """Return the factor on this signal's `values`, for a topic whose terms weigh so much."""
        return self.weight


class RelativeSignal(Signal):
    """A signal that has no scale of its own, and so is measured against the best file's."""

    def scaled_weight(self, values: dict[str, float], topic_weight: float) -> float:
        return self.weight / (1 + max(values.values(), default=0))


class SummedSignal(Signal):
    """A signal that is a sum over the topic's terms, and so is diluted when there are many."""

    def scaled_weight(self, values: dict[str, float], topic_weight: float) -> float:
        return self.weight * _LONG_TOPIC / max(_LONG_TOPIC, topic_weight)


Signals = dict[Signal, dict[str, float]]  # each signal's value by path

# From the index.
TEXT = RelativeSignal(2.9)
FILE_NAME = RelativeSignal(1.3)
WHOLE_FILE_NAME = Signal(0.85)
INSIDE_FILE_NAME = SummedSignal(0.2)
FOLDER = SummedSignal(0.28)
FOLDER_IN_SCOPE = Signal(1.9)
NAMED = Signal(5.0)

# From the commits whose subjects have the topic's terms.
OFTEN_WITH_TERMS = RelativeSignal(1.3)
WITH_TERMS_BEYOND_CHANCE = SummedSignal(0.15)
IN_SIMILAR_COMMITS = SummedSignal(0.36)

# Whatever the topic. With none, what has always mattered beats what was touched last.
SIZE = Signal(0.1, without_topic=0.5)
MAIN_LANGUAGE = Signal(0.44, without_topic=1)
CHANGED_JUST_NOW = Signal(0.18)
CHANGED_LATELY = Signal(0.13, without_topic=0.6)
IS_TEST = Signal(-4.5, without_topic=-9)
IS_EXAMPLE = Signal(-1.0, without_topic=-5)
IS_MARKUP = Signal(-1.5, without_topic=-3)

# From a close reading of the best files.
BEST_LINE = SummedSignal(0.19)
BEST_DECLARATION = SummedSignal(0.17)
DECLARES_IDENTIFIER = Signal(0.6)
DECLARES_WORD = Signal(0.45)
PHRASES = RelativeSignal(1.1)


def rarity(count: int, total: int) -> float:
    """Return BM25's inverse document frequency for `count` of `total`, never below zero."""
    return log(1 + (max(0, total - count) + 0.5) / (count + 0.5))
