"""What a topic says: a few words, a commit's subject, a stack trace or a whole prompt."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from operator import eq
from typing import NamedTuple, TypeVar

from aletheia.text import wordlists
from aletheia.text.terms import listed_stems, terms

T = TypeVar("T")

_MOST_CHARACTERS = 20_000
_MOST_TERMS = 48
_MOST_PAIRS = 16
# `pkg/sub: subject`, `fix(scope): subject` and `[scope] subject`
_SCOPE = re.compile(r"\s*(?:\w+\(([^)]+)\)!?:|\[([^]]+)\]|([\w/., -]{1,40}):)")
_WORD = re.compile(r"(`|(?<=\w)\.|::)?\b(\w+)(?=([`(])?)")
_PATH = re.compile(r"([\w@+./-]+)(?:(?::|\(|\", line | line )(\d{1,7}))?", re.ASCII)
_AROUND_A_WORD = "\"'`()[]?!.,:;？。，"


class Intent(NamedTuple):
    """Whether a topic asks about the build, about the project as a whole, or about code."""

    about_building: bool
    is_specific: bool  # it names something beyond the project and its build


class Topic:
    """The words, terms and paths of a topic."""

    def __init__(self, text: str) -> None:
        if len(text) > _MOST_CHARACTERS:  # a request comes before or after what was pasted
            text = f"{text[: _MOST_CHARACTERS // 2]} {text[-_MOST_CHARACTERS // 2 :]}"
        self.text = text.replace("\\", "/")
        self.words: set[str] = set()  # in lower case, with no underscores
        self.identifiers: set[str] = set()  # those of the words that are written as code
        self._word_by_term: dict[str, str] = {}
        code_words = []
        for before, word, after in dict.fromkeys(_WORD.findall(text)):
            plain = normalised(word)
            self.words.add(plain)
            if word_terms := terms(word):
                self._word_by_term[word_terms[-1]] = plain
            has_inner_capital = word[1:] != word[1:].lower()
            if before or after or has_inner_capital or "_" in word:
                self.identifiers.add(plain)
                code_words.append(word)
        terms_in_order = terms(text)
        # Up to half of the terms to look up are kept for identifiers.
        of_code = _both_ends(terms(" ".join(code_words)), _MOST_TERMS // 2)
        others = [term for term in terms_in_order if term not in of_code]
        self.terms = of_code + _both_ends(others, _MOST_TERMS - len(of_code))
        # Chore words relate no file to the topic, unless it has no others.
        self.subject = set(self.terms) - listed_stems("chores") or set(self.terms)
        self.pairs = _both_ends(pairwise(terms_in_order), _MOST_PAIRS)
        scope = _SCOPE.match(self.text)
        self.scope = set(terms("".join(scope.groups("")))) if scope else set()

    def spellings(self, term: str) -> list[str]:
        """Return how words with this stem may begin: `quer` for `queri`, `datab` and `db`."""
        root = term[:-1] if len(term) > 3 and term[-1] in "ie" else term
        word = self._word_by_term.get(term, root)
        if word.startswith(root):
            return [root]
        return [word[: max(4, len(word) - 3)], root]

    def named_files(
        self, paths_by_name: dict[str, list[str]]
    ) -> tuple[dict[str, float], dict[str, set[int]]]:
        """Return how surely each file that the topic mentions is meant, and its lines given."""
        mentions = dict.fromkeys(_PATH.findall(self.text))
        for name in paths_by_name:
            escapes_pattern = " " in name or not name.isascii()
            if escapes_pattern and name in self.text:
                mentions[name, ""] = None
        certainty: dict[str, float] = {}
        lines: dict[str, set[int]] = {}
        for mention, line in mentions:
            meant = _paths_meant(mention, paths_by_name)
            for path in meant:
                certainty[path] = max(certainty.get(path, 0), 1 / len(meant))
                if line:
                    lines.setdefault(path, set()).add(int(line))
        return certainty, lines


def read_intent(text: str) -> Intent:
    """Return what kind of answer a topic asks for."""
    lists = wordlists.sections("intent")
    for english, *spellings in map(str.split, lists["translations"]):
        for spelling in spellings:
            text = text.replace(spelling, f" {english} ")
    words = [word.strip(_AROUND_A_WORD) for word in text.lower().split()]
    building_words = wordlists.word_sets("intent")["building"].intersection(words)
    other_terms = set(terms(" ".join(word for word in words if word not in building_words)))
    vague_lines = lists["whole project"]
    if building_words:
        vague_lines = vague_lines + lists["how to"]
    elif not other_terms:  # "thanks" asks for no overview, although an empty topic does
        return Intent(about_building=False, is_specific=bool(words))
    is_vague = other_terms.issubset(terms(" ".join(vague_lines)))
    return Intent(about_building=bool(building_words), is_specific=not is_vague)


def normalised(name: str) -> str:
    """Return a name in lower case and without underscores, as `Topic.words` has them."""
    return name.lower().replace("_", "")


def _paths_meant(mention: str, paths_by_name: dict[str, list[str]]) -> list[str]:
    """Return the paths that agree best with a mention, which needs a dot or a slash."""
    parts = mention.rstrip(".").split("/")
    if len(parts) == 1 and "." not in parts[0]:
        return []
    agreement = {path: _shared_end(path, parts) for path in paths_by_name.get(parts[-1], ())}
    most = max(agreement.values(), default=0)
    return [path for path in agreement if agreement[path] == most]


def _shared_end(path: str, mentioned: list[str]) -> float:
    """Return how many last parts agree. A path that is mentioned whole beats a longer one."""
    parts = path.split("/")
    agreeing = map(eq, reversed(parts), reversed(mentioned))
    shared = sum(takewhile(bool, agreeing))
    is_whole = shared == len(parts) and len(mentioned) > 1
    return shared + 0.5 if is_whole else shared


def _both_ends(items: Iterable[T], most: int) -> list[T]:
    """Return at most so many distinct items, half of them from each end."""
    unique = list(dict.fromkeys(items))
    return unique if len(unique) <= most else unique[: most // 2] + unique[-most // 2 :]
