"""What the form of some words shows: a phrase of the word lists, a made-up name or a path."""

import posixpath
import re
from functools import cache, lru_cache

from aletheia.text.terms import identifier_parts
from aletheia.text.wordlists import sections, word_sets

WORDS = word_sets("audit")
WILDCARDS = ("*", "{", "<", "[")
_FILE_NAME = re.compile(r"\.[A-Za-z][\w-]*$|^[A-Z][a-z]+file$")
_UNFINISHED = re.compile(r"[<>{}$%…]|\.\.\.(?!$)|(?:^|/)path/to\b|(?<![\dv])[12]\.[a-z]+$")
_OF_THE_SPEAKER = frozenset(("your", "my", "foo", "bar", "baz", "xxx", "xyz", "example"))


@lru_cache(maxsize=4096)  # headings are asked about for every sentence under them
def has_phrase(text: str, heading: str) -> bool:
    """Return whether the text has one of the phrases under a heading of the audit's word list."""
    words = " ".join(text.lower().replace("’", "'").split())
    return bool(phrase_pattern("audit", heading).search(words))


def is_placeholder(text: str) -> bool:
    """Return whether a name or path may be made up, as `my-app/src` and `test_name` are."""
    return bool(_UNFINISHED.search(text)) or not WORDS["placeholders"].isdisjoint(_parts(text))


def is_surely_made_up(text: str) -> bool:
    """Return whether it is so plainly made up that a namesake in history means nothing."""
    return not _OF_THE_SPEAKER.isdisjoint(_parts(text.partition("/")[0])[:1])


def _parts(text: str) -> list[str]:
    words = re.findall(r"[A-Za-z]+", text)
    return [part.lower() for word in words for part in identifier_parts(word)]


@cache
def phrase_pattern(word_list: str, heading: str) -> re.Pattern[str]:
    """Return a pattern for the phrases under a heading. Those in ASCII must be whole words."""
    lines = sections(word_list)[heading]
    phrases = [phrase.strip() for line in lines for phrase in line.split(",")]
    words = "|".join(re.escape(phrase) for phrase in phrases if phrase.isascii())
    others = [re.escape(phrase) for phrase in phrases if not phrase.isascii()]
    return re.compile("|".join([rf"(?<![\w/.-])(?:{words})(?![\w/-])", *others]))


def looks_like_a_path(text: str) -> bool:
    return text.endswith("/") or bool(_FILE_NAME.search(text))


def has_usual_ending(path: str) -> bool:
    """Return whether the path ends as source, configuration and documents do."""
    return posixpath.splitext(path)[1][1:] in WORDS["file endings"]
