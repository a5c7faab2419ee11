"""Reading a query, be it one keyword or a page of chat and logs, as passages of clues."""

from __future__ import annotations

from itertools import pairwise

from aletheia.memory import vocabulary
from aletheia.record import Record
from aletheia.words import FILLER, joined, split_words, terms, terms_of_word

_READ_FROM_EACH_END = 100_000
_MOST_CHUNKS = 400  # distinct ones; beyond that, only what looks like code is read
_MOST_CODE_CHUNKS = 300
_ENDS = 5  # in sentences
_LONGEST_CHUNK = 300
_SHORT_QUERY = 24  # in clues; more than that is never read as one passage
_PART_OF_NAME = 0.45
_DERIVED, _SYNONYM, _TRANSLATED = 0.8, 0.54, 0.9
_PAIR = 0.8  # of Chinese characters, against a word
_DIGITS = "0123456789"
_NO_DIGITS = str.maketrans(_DIGITS, "0" * 10)
_CLOSERS = "\"')]*_"


class Clue(Record):
    """One thing that a query mentions."""

    term: str
    weight: float  # before the store has its say
    others: tuple[tuple[str, float], ...] = ()  # terms that stand in for it, and how well
    is_name: bool = False  # written as code, so that it counts even among much else
    is_guess: bool = False  # may be no word at all, so that its absence means little


class Passage(Record):
    clues: list[Clue]
    is_question: bool = False


class Query(Record):
    passages: list[Passage]
    is_keywords: bool  # a bare list of words, not a sentence


def read(text: str) -> Query:
    if len(text) > 2 * _READ_FROM_EACH_END:
        text = f"{text[:_READ_FROM_EACH_END]}\n{text[-_READ_FROM_EACH_END:]}"
    sentences = _sentences(text)
    is_short = sum(map(len, sentences)) <= 2 * _SHORT_QUERY
    clues_of: dict[str, list[Clue]] = {}
    passages = []
    for sentence in sentences:
        clues = []
        for at, chunk in enumerate(sentence):
            if chunk not in clues_of and _has_room(len(clues_of), chunk):
                clues_of[chunk] = _clues(chunk[:_LONGEST_CHUNK])
            found = clues_of.get(chunk, [])
            is_proper = not is_short and at > 0 and chunk[0].isupper()
            # As in a traceback's `line 7, in send`.
            is_frame = at > 2 and sentence[at - 1] == "in" and sentence[at - 3] == "line"
            clues += _as_name(found) if is_proper or is_frame else found
        if is_short:
            clues = _with_stand_ins(clues, split_words(" ".join(sentence)))
        is_question = sentence[-1].endswith("?")
        for start in range(0, max(1, len(clues) - _SHORT_QUERY // 2), _SHORT_QUERY // 2):
            passages.append(Passage(_distinct(clues[start : start + _SHORT_QUERY]), is_question))
    words = [chunk.lower() for sentence in sentences for chunk in sentence]
    is_keywords = len(words) <= 8 and len(sentences) == 1 and FILLER.isdisjoint(words)
    return Query(_worth_asking(passages), is_keywords)


def dotted_terms(text: str) -> list[str]:
    """`Uploader.send` and `upload.py`, each as one term."""
    found = []
    for chunk in text.replace("::", ".").split():
        parts = [split_words(part) for part in chunk.split(".")] if "." in chunk else []
        for before, after in pairwise(parts):
            if before and after and (term := joined(before[-1], after[0])).isascii():
                found += [term] if len(term) > 3 and after[0][0] not in _DIGITS else []
    return found


def name_terms(sentence: str, names: str) -> set[str]:
    """The terms of the one-word names in `names`, and of words that `sentence` writes as names."""
    words = split_words(names)
    for at, chunk in enumerate(sentence.split()):
        if "`" in chunk or "(" in chunk[1:] or "." in chunk[:-1] or (at and chunk[0].isupper()):
            words += split_words(chunk)
    return {found[0] for found in map(terms_of_word, words) if len(found) == 1}


def _sentences(text: str) -> list[list[str]]:
    """As chunks between spaces. The ends of a long text come first: the request stands there."""
    if not text.isascii():
        for mark, plain in ("。.", "？?", "！!", "；;", "，,", "、,", "：,"):
            text = text.replace(mark, plain + " ")
    lines = text.splitlines()
    if len(lines) > 2 * _ENDS:  # the lines of a log mostly differ in their numbers alone
        unnumbered = text.translate(_NO_DIGITS).splitlines()
        lines = list(dict(zip(unnumbered, lines, strict=True)).values())
    sentences: list[list[str]] = []
    for line in lines:
        sentences.append([])
        for chunk in line.split():
            sentences[-1].append(chunk)
            if chunk.rstrip(_CLOSERS).endswith((".", "?", "!")):
                sentences.append([])
    sentences = list(filter(None, sentences))
    return sentences[:_ENDS] + sentences[_ENDS:][-_ENDS:] + sentences[_ENDS:-_ENDS]


def _has_room(taken: int, chunk: str) -> bool:
    if taken < _MOST_CHUNKS or taken >= _MOST_CHUNKS + _MOST_CODE_CHUNKS:
        return taken < _MOST_CHUNKS
    word = chunk.strip("\"'),.:;?!")
    if word.isalpha():
        return not word.islower()
    return sum(map(word.count, _DIGITS)) < 4 and any(mark in word for mark in "_.`(")


def _clues(chunk: str) -> list[Clue]:
    if chunk.lstrip("(").startswith("#") and chunk.strip("(#).,:;?!").isdigit():
        return []  # two mentions of "#11" are seldom about one thing
    clues = []
    for word in split_words(chunk):
        found = _word_clues(word) if word.isascii() else _foreign_clues(word)
        clues += _as_name(found) if f"`{word}`" in chunk or f"{word}(" in chunk else found
    return clues + [Clue(term, 1, is_name=True, is_guess=True) for term in dotted_terms(chunk)]


def _word_clues(word: str) -> list[Clue]:
    found = terms_of_word(word)
    if len(found) < 2:
        return [Clue(term, vocabulary.weight(term)) for term in found]
    parts = [Clue(term, _PART_OF_NAME * vocabulary.weight(term)) for term in found[:-1]]
    is_name = len(word) > 3 and word[0] not in _DIGITS
    return [*parts, Clue(found[-1], 1, is_name=is_name, is_guess=True)]


def _foreign_clues(word: str) -> list[Clue]:
    from aletheia import cjk
    from aletheia.memory.glossary import translations

    clues = []
    runs = cjk.runs(word)
    for run, script in runs:
        if not script:
            clues += _word_clues(run)
            continue
        for piece in cjk.pieces(run):
            pairs = cjk.pairs(piece)
            weight = _PAIR if script == cjk.HAN else min(1, 1.5 / len(pairs))
            # Beside other scripts, hiragana is mostly grammar, and so is many a lone character.
            if len(runs) > 1 or piece != run:
                weight *= 0.15 if script == cjk.HIRAGANA else 0.6 if len(piece) == 1 else 1
            found = [Clue(pair, weight, is_guess=True) for pair in pairs]
            for start, end, english in translations(piece):
                share = max(map(vocabulary.weight, english)) / (end - start - 1)
                others = tuple((term, _TRANSLATED) for term in english)
                found[start : end - 1] = [Clue(it, share, others) for it in pairs[start : end - 1]]
            clues += found
    return clues


def _as_name(clues: list[Clue]) -> list[Clue]:
    is_specific = len(clues) == 1 and clues[0].weight == vocabulary.SPECIFIC
    return [clues[0].replace(is_name=True)] if is_specific else clues


def _with_stand_ins(clues: list[Clue], words: list[str]) -> list[Clue]:
    """Only for a short query: in a long one, stand-ins cost time and match by chance."""
    compounds: dict[str, list[str]] = {}  # "time out" may be written "timeout"
    for pair in pairwise(words):
        if all(word.isascii() and word.isalnum() for word in pair) and len(pair[0]) > 1:
            for term in terms(" ".join(pair)):
                compounds.setdefault(term, []).append(joined(*pair))
    enriched = []
    for clue in clues:
        others = [(term, 1.0) for term in compounds.get(clue.term, ())]
        if clue.term.isascii() and not clue.is_guess:
            others += [(term, _DERIVED) for term in vocabulary.derivations(clue.term)]
            others += [(term, _SYNONYM) for term in vocabulary.synonyms(clue.term)]
        enriched.append(clue.replace(others=(*clue.others, *others)))
    return enriched


def _distinct(clues: list[Clue]) -> list[Clue]:
    """In order, each term once, at its heaviest."""
    best: dict[str, Clue] = {}
    for clue in clues:
        old = best.setdefault(clue.term, clue)
        if (clue.weight, clue.is_name) > (old.weight, old.is_name):
            best[clue.term] = clue
    return list(best.values())


def _worth_asking(passages: list[Passage]) -> list[Passage]:
    """Without small talk and repeats; a short query is also asked as a whole."""
    unique = {tuple(clue.term for clue in it.clues): it for it in passages if it.clues}.values()
    telling = [it for it in unique if any(clue.weight > vocabulary.CHAT for clue in it.clues)]
    everything = _distinct([clue for passage in telling for clue in passage.clues])
    if len(telling) > 1 and len(everything) <= _SHORT_QUERY:
        return [Passage(everything, is_question=True), *telling]
    return telling if len(unique) > 1 else list(unique)
