"""Reading a query, be it one keyword or a page of chat and logs, as passages of clues.

A chunk is the text between two spaces. A clue is one term to look up, with how much it says.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from aletheia.store.search import vocabulary
from aletheia.store.search.keys import key
from aletheia.text import cjk, wordlists
from aletheia.text.function_words import function_words_in
from aletheia.text.terms import FILLER, joined, split_words, terms, terms_of_word

_READ_FROM_EACH_END = 100_000
_MOST_CHUNKS = 400  # distinct ones; beyond that, only what looks like code is read
_MOST_CODE_CHUNKS = 300
_SENTENCES_AN_END = 5
_LONGEST_CHUNK = 300
_LONGEST_PASSAGE, _OVERLAP = 24, 12  # in clues
_MOST_KEYWORDS = 8
_DIGITS = "0123456789"
_DIGITS_TO_ZERO = str.maketrans(_DIGITS, "0" * 10)
_CLOSERS = "\"')]*_"
_CJK_PUNCTUATION = {"。": ".", "？": "?", "！": "!", "；": ";", "，": ",", "、": ",", "：": ","}

_PART_OF_NAME = 0.45
_OTHER_FORM, _SYNONYM = 0.8, 0.5
_DECLARED = 2  # for a name that is anchored, against one that is only mentioned
_HIRAGANA_AMONG_OTHERS, _LONE_CHARACTER = 0.15, 0.6
_ABSENT_NAME, _ABSENT_DESCRIPTION = 1.5, 0.5
# Its parts count too, and it is often the asker's own, or yet to be written.
_ABSENT_IDENTIFIER = 0.3
# A memory may well put a verb, an adjective or an adverb in other words: its absence shows little.
_DESCRIPTIVE_ENDINGS = ("able", "ed", "ful", "ify", "ing", "ive", "ize", "less", "ly", "ous")


class Clue(NamedTuple):
    """One thing that a query mentions."""

    term: str
    weight: float  # before the store has its say
    stand_ins: tuple[tuple[str, float], ...] = ()  # other terms for it, and how good each is
    is_name: bool = False  # written as one, so that it counts even among much else
    is_word: bool = True  # not several joined, nor a pair of characters cut from a sentence
    if_absent: float = 1  # how surely the subject is another if no memory has it

    @property
    def is_proper(self) -> bool:
        """Return whether this is an identifier, or a word that is capitalised or set as code."""
        return self.if_absent in (_ABSENT_NAME, _ABSENT_IDENTIFIER)

    @property
    def is_echo(self) -> bool:
        """Return whether this only looks up the words before it again, dotted or as spelt."""
        return not self.is_word and not self.if_absent


class QueryPart(NamedTuple):
    """A sentence, or a stretch of a long one, which a memory may answer by itself."""

    clues: list[Clue]
    is_question: bool

    @property
    def subjects(self) -> list[Clue]:
        """Return the clues that are more than small talk."""
        return [clue for clue in self.clues if clue.weight > vocabulary.CHAT]


class Query(NamedTuple):
    """All that is looked up for one text."""

    passages: list[QueryPart]
    is_keywords: bool  # a bare list of words, not a sentence


def read_query(text: str) -> Query:
    """Return the passages of a text that are worth looking up."""
    if len(text) > 2 * _READ_FROM_EACH_END:
        text = f"{text[:_READ_FROM_EACH_END]}\n{text[-_READ_FROM_EACH_END:]}"
    sentences = _sentences(text)
    is_short = sum(map(len, sentences)) <= 2 * _LONGEST_PASSAGE
    known_clues: dict[tuple[str, bool], list[Clue]] = {}
    passages = []
    for sentence in sentences:
        clues: list[Clue] = []
        for position, chunk in enumerate(sentence):
            is_proper = _stands_as_name(sentence, position)
            case = (chunk, is_proper)
            if case not in known_clues and _has_room(len(known_clues), chunk):
                known_clues[case] = _chunk_clues(chunk[:_LONGEST_CHUNK], is_proper, is_short)
            clues += known_clues.get(case, ())
        if clues and (function_words := function_words_in(" ".join(sentence))):
            # They stay as chat, since the lists also have words like "valor".
            idle = terms(" ".join(function_words))
            as_chat = {term: Clue(term, vocabulary.CHAT, if_absent=0) for term in idle}
            clues = [as_chat.get(clue.term, clue) for clue in clues]
        if is_short:  # in a long query, stand-ins cost time and match by chance
            clues = _with_stand_ins(clues, split_words(" ".join(sentence)))
        for start in range(0, max(1, len(clues) - _OVERLAP), _OVERLAP):
            stretch = _distinct(clues[start : start + _LONGEST_PASSAGE])
            passages.append(QueryPart(stretch, is_question=sentence[-1].endswith("?")))
    is_few_words = len(sentences) == 1 and len(sentences[0]) <= _MOST_KEYWORDS
    is_keywords = is_few_words and FILLER.isdisjoint(map(str.lower, sentences[0]))
    return Query(_worth_asking(passages), is_keywords)


def dotted_terms(text: str) -> list[str]:
    """Return one term for each dotted pair of words, such as `Uploader.send` or `upload.py`."""
    dotted = []
    for chunk in text.replace("::", ".").split():
        if "." not in chunk:
            continue
        for before, after in pairwise(map(split_words, chunk.split("."))):
            if before and after and not after[0][0].isdigit():
                dotted.append(joined(before[-1], after[0]))
    return [term for term in dotted if term.isascii() and len(term) > 3]


def spelling_keys(sentence: str, names: str) -> set[str]:
    """Return keys for the words of `names`, and those that `sentence` writes as names or code."""
    words = split_words(names)
    for chunk in sentence.split():
        is_code = "`" in chunk or "(" in chunk[1:] or "." in chunk[:-1]
        if is_code or chunk.istitle():
            words += split_words(chunk)
    return {key("word", word) for word in words if _is_plain(word)}


def _sentences(text: str) -> list[list[str]]:
    """Return the chunks of each sentence. Both ends come first, since the request stands there."""
    for mark, plain in _CJK_PUNCTUATION.items():
        text = text.replace(mark, plain + " ")
    lines = text.splitlines()
    if len(lines) > 2 * _SENTENCES_AN_END:  # the lines of a log mostly differ in numbers alone
        unnumbered = text.translate(_DIGITS_TO_ZERO).splitlines()
        lines = list(dict(zip(unnumbered, lines, strict=True)).values())
    sentences: list[list[str]] = []
    for line in lines:
        sentences.append([])
        for chunk in line.split():
            sentences[-1].append(chunk)
            if chunk.rstrip(_CLOSERS).endswith((".", "?", "!")):
                sentences.append([])
    sentences = list(filter(None, sentences))
    start, rest = sentences[:_SENTENCES_AN_END], sentences[_SENTENCES_AN_END:]
    return start + rest[-_SENTENCES_AN_END:] + rest[:-_SENTENCES_AN_END]


def _stands_as_name(sentence: list[str], position: int) -> bool:
    """Return whether a chunk is capitalised within its sentence, or is as in `line 7, in send`."""
    if position > 0 and sentence[position][0].isupper():
        return True
    return position > 2 and sentence[position - 1] == "in" and sentence[position - 3] == "line"


def _has_room(chunks_read: int, chunk: str) -> bool:
    if chunks_read < _MOST_CHUNKS:
        return True
    if chunks_read >= _MOST_CHUNKS + _MOST_CODE_CHUNKS:
        return False
    word = chunk.strip("\"'),.:;?!")
    if word.isalpha():
        return not word.islower()
    digit_count = sum(map(word.count, _DIGITS))
    return digit_count < 4 and any(mark in word for mark in "_.`(")


def _distinct(clues: list[Clue]) -> list[Clue]:
    """Return the heaviest clue for each term, in the order in which the terms first appear."""
    heaviest: dict[str, Clue] = {}
    for clue in clues:
        earlier = heaviest.setdefault(clue.term, clue)
        if (clue.weight, clue.is_name) > (earlier.weight, earlier.is_name):
            heaviest[clue.term] = clue
    return list(heaviest.values())


def _worth_asking(passages: list[QueryPart]) -> list[QueryPart]:
    """Return the passages without small talk and repeats. A short query is also asked whole."""
    unique = {tuple(clue.term for clue in each.clues): each for each in passages if each.clues}
    if len(unique) <= 1:
        return list(unique.values())
    telling = [passage for passage in unique.values() if passage.subjects]
    all_clues = _distinct([clue for passage in telling for clue in passage.clues])
    if len(telling) > 1 and len(all_clues) <= _LONGEST_PASSAGE:
        return [QueryPart(all_clues, is_question=True), *telling]
    return telling


def _chunk_clues(chunk: str, is_proper: bool, in_short_query: bool) -> list[Clue]:
    """Return a chunk's clues. `is_proper` says that its place in a sentence makes it a name."""
    if chunk.lstrip("(").startswith("#") and chunk.strip("(#).,:;?!").isdigit():
        return []  # two mentions of "#11" are seldom about one thing
    words = split_words(chunk)
    is_proper_word = is_proper and len(words) == 1
    clues = []
    for word in words:
        word_clues = _word_clues(word) if word.isascii() else _non_ascii_clues(word)
        is_code = f"`{word}`" in chunk or f"{word}(" in chunk
        if (is_code or is_proper_word) and _is_plain(word):
            word_clues = _as_name(word, word_clues[0], in_short_query)
        clues += word_clues
    for term in dotted_terms(chunk):
        clues.append(Clue(term, 1, is_name=True, is_word=False, if_absent=0))
    return clues


def _with_stand_ins(clues: list[Clue], words: list[str]) -> list[Clue]:
    """Return the clues with their compounds, related forms and synonyms added."""
    compounds: dict[str, list[str]] = {}  # "time out" may be written "timeout"
    for first, second in pairwise(words):
        compound = first + second
        if compound.isascii() and compound.isalnum() and len(first) > 1:
            for term in terms(f"{first} {second}"):
                compounds.setdefault(term, []).append(joined(first, second))
    enriched = []
    for clue in clues:
        stand_ins = [(term, 1.0) for term in compounds.get(clue.term, ())]
        if clue.term.isascii() and clue.is_word:
            stand_ins += [(term, _OTHER_FORM) for term in vocabulary.derivations(clue.term)]
            stand_ins += [(term, _SYNONYM) for term in vocabulary.synonyms(clue.term)]
        enriched.append(clue._replace(stand_ins=(*clue.stand_ins, *stand_ins)))
    return enriched


def _is_plain(word: str) -> bool:
    """Return whether this is one English word, and neither filler nor an identifier of several."""
    return word.isascii() and word.isalpha() and len(terms_of_word(word)) == 1


def _word_clues(word: str) -> list[Clue]:
    word_terms = terms_of_word(word)
    if not word_terms:
        return []
    *parts, whole = word_terms
    if not parts:
        if_absent = _ABSENT_DESCRIPTION if word.endswith(_DESCRIPTIVE_ENDINGS) else 1
        return [Clue(whole, vocabulary.weight(whole, word), if_absent=if_absent)]
    clues = [Clue(part, _PART_OF_NAME * vocabulary.weight(part)) for part in parts]
    is_name = len(word) > 3 and not word[0].isdigit()
    clues.append(Clue(whole, 1, is_name=is_name, is_word=False, if_absent=_ABSENT_IDENTIFIER))
    return clues


def _non_ascii_clues(word: str) -> list[Clue]:
    clues = []
    runs = cjk.runs(word)
    for run, script in runs:
        if not script:
            clues += _word_clues(run)
            continue
        for piece in cjk.pieces(run):
            weight = 1 if script == cjk.HAN else min(1, 1.5 / len(cjk.pairs(piece)))
            # Beside other scripts, hiragana is mostly grammar, and so is many a lone character.
            is_among_others = len(runs) > 1 or piece != run
            if is_among_others and script == cjk.HIRAGANA:
                weight *= _HIRAGANA_AMONG_OTHERS
            elif is_among_others and len(piece) == 1:
                weight *= _LONE_CHARACTER
            clues += _pair_clues(piece, weight)
    return clues


def _pair_clues(piece: str, weight: float) -> list[Clue]:
    """Return a clue for each pair of characters. Those of a known word share its English."""
    clues = [Clue(pair, weight, is_word=False) for pair in cjk.pairs(piece)]
    for start, end, english in translations(piece):
        positions = range(start, end - 1)
        share = max(map(vocabulary.weight, english)) / len(positions)
        stand_ins = tuple((term, _OTHER_FORM) for term in english)
        for position in positions:
            clues[position] = Clue(clues[position].term, share, stand_ins)
    return clues


def _as_name(word: str, clue: Clue, in_short_query: bool) -> list[Clue]:
    """Return a name's clue, and a second one for memories that spell or anchor it just so."""
    # In a short query it is often only the setting, as in "write it in Python".
    is_name = not in_short_query and clue.weight == vocabulary.SPECIFIC
    declared = ((key("name", word), _DECLARED),)
    as_spelt = Clue(key("word", word), 1, declared, is_name, is_word=False, if_absent=0)
    return [clue._replace(if_absent=_ABSENT_NAME), as_spelt]


def translations(text: str) -> list[tuple[int, int, list[str]]]:
    """Return the start, the end and the English terms of each known word in the text."""
    glossary = _glossary()
    translated = []
    start = 0
    while start < len(text):
        word = text[start : start + 3]  # the longer wins where two words start alike
        if word not in glossary:
            word = word[:2]
        if word in glossary:
            translated.append((start, start + len(word), terms(glossary[word])))
        start += len(word) if word in glossary else 1
    return translated


@cache
def _glossary() -> dict[str, str]:
    return dict(entry.split(":") for entry in wordlists.word_sets("glossary")["chinese"])
