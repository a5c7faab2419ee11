"""Splitting prose and code into the terms that searches compare."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

from aletheia.text import cjk, wordlists

_ENGLISH = wordlists.word_sets("english")
FILLER = _ENGLISH["filler"]
_SAME_STEMS = dict(pair.split(":") for pair in _ENGLISH["same stems"])
_UNACCENTED = str.maketrans("øØłŁđĐı", "oOlLdDi", "".join(map(chr, range(0x300, 0x370))))

_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

# The first and last letter of each script, and the language that PyStemmer has for it.
_LANGUAGES = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u052f", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0590", "\u05ff", "yiddish"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
)
# These scripts write vowels as marks, at which `\w` alone would end the word.
_WORD_WITH_MARKS = r"[\w\u05b0-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0981-\u0df3]+"


def terms(text: str) -> list[str]:
    """Return the lower-case stems of the words of a text, without filler."""
    return [term for word in split_words(text) for term in terms_of_word(word)]


def split_words(text: str) -> list[str]:
    """Return the words and identifiers of a text, with full-width forms made plain."""
    if text.isascii():
        return _WORD.findall(text)
    return re.findall(_WORD_WITH_MARKS, unicodedata.normalize("NFKC", text))


def identifier_parts(word: str) -> list[str]:
    """Return the ASCII words and numbers that an identifier is made of, in their own case.

    `parseHTTPHeader_v2` gives parse, HTTP, Header, v and 2. A plural such as `URLs` stays whole.
    """
    return _PART.findall(word)


@lru_cache(maxsize=200_000)
def terms_of_word(word: str) -> tuple[str, ...]:
    """Return the terms of one word. An identifier gives its parts and then itself, whole."""
    if not word.isascii():
        return _non_ascii_terms(word)
    parts = [part.lower() for part in identifier_parts(word)]
    kept = [part for part in parts if part not in FILLER]
    if len(parts) > 1:
        kept.append("".join(parts))
    return tuple(stems(kept))


def stems(words: list[str]) -> list[str]:
    """Return the stem of each word. The words must be split and in lower case already."""
    return [_SAME_STEMS.get(stem, stem) for stem in _stemmer("english").stemWords(words)]


def listed_stems(heading: str) -> frozenset[str]:
    """Return the stems of the words under a heading of `data/english.txt`."""
    return frozenset(stems(list(_ENGLISH[heading])))


def joined(*words: str) -> str:
    """Return the term that these words have when they are written as one identifier."""
    return stems(["".join(words).replace("_", "").lower()])[0]


def unaccented(text: str) -> str:
    """Return the text without accents, so that "café" finds "cafe"."""
    bare = unicodedata.normalize("NFKD", text).translate(_UNACCENTED).replace("ß", "ss")
    return unicodedata.normalize("NFC", bare)


def _non_ascii_terms(word: str) -> tuple[str, ...]:
    word_terms: list[str] = []
    for run, script in cjk.runs(word):
        if script:
            for piece in cjk.pieces(run):
                word_terms += cjk.pairs(piece)
        elif (plain := unaccented(run)).isascii():
            word_terms += terms_of_word(plain)
        else:
            word_terms += map(_stem_by_script, run.casefold().replace("_", " ").split())
    return tuple(word_terms)


def _stem_by_script(word: str) -> str:
    """Return the stem in the language of the word's last letter, since endings go by that."""
    for first, last, language in _LANGUAGES:
        if first <= word[-1] <= last:
            # Accents go last, since a stemmer needs them: "й" is not "и" in an ending.
            return unaccented(_stemmer(language).stemWord(word) or word)
    return stems([unaccented(word)])[0]


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)
