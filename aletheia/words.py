"""Splitting prose and code into the terms that searches compare."""

from __future__ import annotations

import re

import Stemmer

_FILLER_TEXT = """
a about above after again all also am an and any anything are aren as at be because been before
being between both but by can cannot could d did didn do does doesn doing don done down during each
else for from further had has hasn have haven having he hello her here hey hi him his how i if in
into is isn it its just know let like ll m me might more most much must my need needs no nor not now
of off ok okay on once only or other our out over please re really s same shall she should shouldn
so some something such sure t tell than thank thanks that the their them then there these they thing
things this those through to too under until up us ve very via want was wasn we were what when where
whether which while who whom whose why will with won would yes yet you your
"""
FILLER = frozenset(_FILLER_TEXT.split())

# Chinese words of asking, and particles: left in, they would pair with their neighbours.
_CJK_FILLER_TEXT = """
为什么 是什么 怎么样 什么 怎么 怎样 如何 哪里 哪儿 哪个 哪些 多少 是否 请问 一下 这个 那个 我们 可以
的 了 吗 呢 吧 是 在 和 由 被 把
"""
_CJK_FILLER = _CJK_FILLER_TEXT.split()
_CJK_RUN = "([\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+)"
_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

_stemmer = Stemmer.Stemmer("english", 0)
_known: dict[str, tuple[str, ...]] = {}
_MOST_KNOWN = 200_000


def terms(text: str) -> list[str]:
    """Lower-case stems without filler. An identifier gives its parts and also itself, whole."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    return [term for word in _WORD.findall(text) for term in terms_of_word(word)]


def terms_of_word(word: str) -> tuple[str, ...]:
    if (found := _known.get(word)) is None:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        found = _known[word] = _split_ascii(word) if word.isascii() else _split_other(word)
    return found


def _split_ascii(word: str) -> tuple[str, ...]:
    parts = [part.lower() for part in _PART.findall(word)]
    kept = [part for part in parts if part not in FILLER]
    if len(parts) > 1:
        kept.append("".join(parts))
    return tuple(_stemmer.stemWords(kept))


def _split_other(word: str) -> tuple[str, ...]:
    found: list[str] = []
    for position, run in enumerate(re.split(_CJK_RUN, word)):
        if position % 2:
            found += _bigrams(run)
        elif run.isascii():
            found += _split_ascii(run)
        else:
            found += _stemmer.stemWords(run.casefold().replace("_", " ").split())
    return tuple(found)


def _bigrams(run: str) -> list[str]:
    """These scripts put no spaces between words, so each pair of characters stands in for one."""
    for filler in _CJK_FILLER:
        run = run.replace(filler, " ")
    return [piece[at : at + 2] for piece in run.split() for at in range(max(1, len(piece) - 1))]
