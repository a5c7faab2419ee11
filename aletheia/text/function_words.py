"""The articles, pronouns and other function words of languages other than English.

Many are also English or code, as `die`, `os` and `sin` are, so one alone shows no language.
"""

import re
from functools import cache

from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from aletheia.text.terms import FILLER
from aletheia.text.wordlists import word_sets

_ENGLISH = FILLER | word_sets("english")["chores"]
_LEFT_OUT = ("english", "chinese", "japanese", "korean")  # `terms` drops their filler
_LANGUAGES = [language for language in AVAILABLE_LANGUAGES if language not in _LEFT_OUT]
_BETWEEN_WORDS = re.compile(r"[\s,;!?¿¡'’]+|[.:](?!\S)")


def function_words_in(sentence: str, *, least: int = 2) -> set[str]:
    """Return a sentence's function words in lower case, or none if it seems to be English.

    Its language is the one with most of them. That takes at least `least`, and more than English.
    """
    words = set(_BETWEEN_WORDS.split(sentence.lower()))
    found = max((words & listed for listed in _lists()), key=_votes)
    english = (words & _ENGLISH) - found
    return found if _votes(found) >= max(least, len(english) + 1) else set()


def _votes(words: set[str]) -> int:
    return sum(len(word) > 1 and word not in _ENGLISH for word in words)


@cache
def _lists() -> list[frozenset[str]]:
    return [frozenset(get_stop_words(language, cache=False)) for language in _LANGUAGES]
