"""Whether one claim repeats or contradicts another, judging by their words alone.

Each claim is reduced to a gist: its names, its other words and its values. "`send` retries 5 times"
has the name `send`, the word "retry" and the value 5. The same names and words with the value 3
contradict it, while another name makes it another fact.
"""

import re
from dataclasses import replace

from aletheia.claims import quantities, words
from aletheia.claims.quantities import Quantity, Unit
from aletheia.claims.words import ASIDE, CONDITIONS, NEGATIONS, NUMBER, STRING, Word, tokenize
from aletheia.store.search import vocabulary
from aletheia.text.terms import FILLER, joined, stems, terms_of_word, unaccented
from aletheia.text.wordlists import sections

# Text is compared as it is. A unit is a value by itself in "the timeout is in seconds".
GivenValue = str | Quantity | Unit

_LISTS = sections("claims_comparison")
REPEATS, RESEMBLES, CONTRADICTS = "repeats", "closely resembles", "gives another value than"

# Shares of the two claims' words that are common to both.
_ALIKE_BUT_FOR_ADDITIONS = 0.6
_ALIKE = 0.7


def _stems_under(heading: str) -> frozenset[str]:
    return frozenset(stems(" ".join(_LISTS[heading]).split()))


_CONTRASTS = _stems_under("contrasts")
_NARROWING = _stems_under("narrowing")
_COPULAS = _stems_under("copulas")
_PADDING = _stems_under("padding") | _NARROWING
_OPEN_VERBS = _stems_under("open verbs")
_VERBS_THAT_LIST_NUMBERS = _stems_under("verbs that list numbers")
_ATTRIBUTES = _stems_under("attributes")
_VALUE_WORDS = {word: line.split()[0] for line in _LISTS["values"] for word in line.split()}
# Most filler says nothing wherever it stands; a single letter may be a name.
_PASSED_OVER = NEGATIONS | {
    word for word in FILLER.difference(_VALUE_WORDS, ("on", "off")) if len(word) > 1
}
_STANDARD_OR_VERSION = re.compile(r"[A-Z]+-?\d+|v\d[\d.]*")  # HS256, SHA-1, v2


def _same_value(one: GivenValue, other: GivenValue) -> bool:
    """Return whether both can be true of one thing, as 30 seconds and 30000 ms can."""
    if isinstance(one, Quantity) and isinstance(other, Quantity):
        return one.equals(other)
    if isinstance(one, Quantity):
        return one.unit == other
    if isinstance(other, Quantity):
        return other.unit == one
    return one == other


def _taken_apart(word: Word) -> list[Word]:
    """Return the parts of "case-sensitive" or `retry(ctx, 5)`, or else the word itself."""
    if word.kind == words.PLAIN and "-" in word.text:
        return [replace(word, text=part, written=part) for part in word.text.split("-")]
    is_one_name = word.in_backticks and not re.search(r"[\s=,]", word.text)
    if word.kind != words.SNIPPET or is_one_name:
        return [word]
    return tokenize(re.sub(r"[()\[\]{}]", " ", word.text))


def _literal_value(word: Word) -> GivenValue | None:
    """Return the value that a word has wherever it stands. A route or a flag is rather a name."""
    if word.kind == NUMBER and word.amount is not None:
        may_be_a_version = "." in word.text and not word.unit  # 3.10 is not 3.1
        if may_be_a_version and word.amount.denominator > 1:
            return word.text
        return Quantity(word.amount, word.unit)
    is_numeric = word.kind in (NUMBER, STRING, ASIDE) and word.text.lstrip("^~#")[:1].isdigit()
    is_text = word.kind == STRING and (word.in_quotes or not word.text)
    if is_numeric or is_text:
        return word.text.lower()
    if _STANDARD_OR_VERSION.fullmatch(word.text):
        return word.text.lower().removeprefix("v")
    return None


def _worded_value(word: Word) -> GivenValue | None:
    """Return the value of a word such as `true`, `descending` or `seconds`."""
    lowered = word.text.lower()
    if word.kind == words.KEYWORD or lowered in _VALUE_WORDS:
        return _VALUE_WORDS.get(lowered, lowered)
    return quantities.unit_by_itself(word.prose)


class Gist:
    """The words of a claim, sorted into names, values and other terms, each by its neighbours."""

    def __init__(self, claim: str) -> None:
        # It is the same for two claims that differ only in case, spacing and a full stop.
        self.text = " ".join(claim.casefold().split()).rstrip(".!。")
        parts = [part for word in tokenize(unaccented(claim)) for part in _taken_apart(word)]
        self._tokens = [word for word in parts if word.kind != words.STOP]
        self.stems = stems([word.text.lower() for word in self._tokens])
        self.words: list[str] = []  # in order, with the names and without the values or filler
        self.names: dict[str, str] = {}  # each as written, and as it stands in `words`
        self.values: list[GivenValue] = []
        for at, word in enumerate(self._tokens):
            if word.prose not in _PASSED_OVER:
                self._sort(at, word)
        # A word of one claim may be a value of the other.
        self.terms = {*self.words, *(value for value in self.values if isinstance(value, str))}
        prose = [word.prose for word in parts]
        self.is_negated = sum(word in NEGATIONS for word in prose) % 2 == 1
        is_narrowed = not _NARROWING.isdisjoint(self.stems)
        self.has_condition = is_narrowed or not CONDITIONS.isdisjoint(prose)

    def _sort(self, at: int, word: Word) -> None:
        if (literal := _literal_value(word)) is not None:
            if self._is_one_of_many(at):
                self._add_name(word.text)
            else:
                self.values.append(literal)
        elif (worded := _worded_value(word)) is not None:
            self.values.append(worded)
        elif self._is_a_switch(at):
            self.values.append("true" if word.prose == "on" else "false")
        elif self._fills_a_slot(at):
            self.values.append(joined(word.text))
        elif self._is_a_name(at):
            self._add_name(word.text)
        elif self.stems[at] not in _PADDING and word.prose not in CONDITIONS:
            self._add_terms(word.text)

    def _add_name(self, text: str) -> None:
        name = text.replace("::", ".").replace("#", ".")
        self.names[name] = joined(name)
        self.words.append(self.names[name])

    def _add_terms(self, text: str) -> None:
        if not text[:1].isalnum():
            return
        is_chinese = text[0] >= "\u2e80"
        # The reader knows only a few Chinese words, so all of Chinese is compared by characters.
        for piece in text if is_chinese else [text]:
            for term in terms_of_word(piece):
                if vocabulary.weight(term) > vocabulary.CHAT:
                    self.words.append(term)

    def _stem(self, at: int) -> str:
        return self.stems[at] if 0 <= at < len(self.stems) else ""

    def _text(self, at: int) -> str:
        return self._tokens[at].text if 0 <= at < len(self._tokens) else ""

    def _is_a_switch(self, at: int) -> bool:
        """Return whether it is a closing `on` or `off`, as in "caching defaults to on"."""
        if at == 0 or self._tokens[at].prose not in ("on", "off"):
            return False
        return self.stems[at + 1 :] in ([], ["by", "default"])

    def _is_one_of_many(self, at: int) -> bool:
        """Return whether a literal says which one is meant, as in "step 2" or 'logs "done"'."""
        before = self._stem(at - 1)
        if self._tokens[at].kind in (NUMBER, ASIDE):
            if before in _VERBS_THAT_LIST_NUMBERS:
                return at == len(self.stems) - 1
            return words.says_which(self._tokens, at)
        is_passive = self._stem(at - 2) in _COPULAS
        return before in _OPEN_VERBS and before != "use" and not is_passive

    def _is_a_name(self, at: int) -> bool:
        word = self._tokens[at]
        text, before, after = word.text, self._stem(at - 1), self._stem(at + 1)
        if word.kind == ASIDE:
            return not text.endswith(".")  # "RFC 7519" is one, and "e.g." is not
        if word.looks_like_code or word.kind == STRING:
            return True
        if not text.isascii() or not text[:1].isalpha():
            return False
        if len(text) == 1:
            return text not in "aAI" or after in ("", "to", "is", "=")
        if before in ("default", "set") and after == "to":
            return text != "it"
        if text.lower() in FILLER:
            return False
        if at == 0:
            return text.islower() and after in ("call", "default")
        return before in _OPEN_VERBS and (not after or text[0].isupper())

    def _fills_a_slot(self, at: int) -> bool:
        """Return whether the word stands where only one answer can be true."""
        word, link = self._tokens[at], self._stem(at - 1)
        if not link or not word.text.isascii() or word.prose in ("=", ":") or word.prose in FILLER:
            return False
        if link in _COPULAS:
            return self._is_a_stated_setting(at)
        if link == "to":
            return not {"default", "set"}.isdisjoint(self.stems[max(0, at - 4) : at])
        if link == "use":
            return self._stem(at + 1) in ("for", "as") and not self.names
        return link in ("with", "in", "as") and self._ends_a_passive(at)

    def _is_a_stated_setting(self, at: int) -> bool:
        """Return whether a word after `is` is a value: "the level is debug", not "it is fast"."""
        word = self._tokens[at]
        if word.looks_like_code or word.kind == STRING or word.text[:1].isupper():
            return True
        if at + 1 < len(self._tokens):
            return False
        has_a_sign = self._stem(at - 1) in ("=", ":", "是", "为")
        return has_a_sign or self._stem(at - 2) in _ATTRIBUTES or self._text(at - 2).isupper()

    def _ends_a_passive(self, at: int) -> bool:
        """Return whether it stands as `bcrypt` does in "passwords are hashed with bcrypt"."""
        if self._stem(at - 3) not in _COPULAS or self._stem(at - 2) in _OPEN_VERBS:
            return False
        is_participle = self._text(at - 2).endswith(("ed", "ilt", "ept", "ten"))
        return is_participle and self._stem(at + 1) in ("", "by", "for", "when", "in", "unless")


class _Side:
    """What one of two claims says that the other does not."""

    def __init__(self, gist: Gist, other: Gist) -> None:
        self.gist = gist
        self.own_names = _own_names(gist, other)
        self.own_words = self.own_names | _own_words(gist, other)
        self.shared_words = set(gist.words) - self.own_words
        self.changes_subject = not self.own_words.isdisjoint(gist.words[:2])
        self.shared_values = {value for value in gist.values if _is_among(value, other.values)}
        self.own_values = set(gist.values).difference(self.shared_values, other.words)


def relation(new: Gist, old: Gist) -> str | None:
    """Return how the two clash if they are about the same code, or None if both may stand."""
    if new.text == old.text:
        return REPEATS
    one, other = _Side(new, old), _Side(old, new)
    if one.own_names and other.own_names:
        return None
    if _swaps_two_names(new, old):
        is_an_order = "before" in new.values or "after" in new.values
        return CONTRADICTS if is_an_order else None
    values_differ = bool(one.own_values and other.own_values) or _swaps_values(new, old)
    if values_differ and (new.is_negated or old.is_negated):
        return None  # "is not 30" agrees with "is 60"
    if values_differ or new.is_negated != old.is_negated:
        return CONTRADICTS if _is_same_fact(one, other) else None
    return RESEMBLES if _is_reworded(one, other) else None


def _is_same_fact(one: _Side, other: _Side) -> bool:
    """Return whether two claims that disagree are about the same thing."""
    if one.own_words and other.own_words:
        return False  # "read timeout", "write timeout"
    additions = len(one.own_words) + len(other.own_words)
    if additions and one.gist.has_condition != other.gist.has_condition:
        return False  # "the timeout", "the timeout for admins"
    shared = min(len(one.shared_words), len(other.shared_words))
    return shared > 0 and shared / (shared + additions) >= _ALIKE_BUT_FOR_ADDITIONS


def _is_reworded(one: _Side, other: _Side) -> bool:
    if one.changes_subject and other.changes_subject:
        return False
    if one.own_words & _CONTRASTS and other.own_words & _CONTRASTS:
        return False
    shared = min(len(one.shared_words), len(other.shared_words))
    shared += min(len(one.shared_values), len(other.shared_values))
    unshared = sum(len(side.own_words) + len(side.own_values) for side in (one, other))
    return shared > 0 and shared / (shared + unshared) >= _ALIKE


def _is_among(value: GivenValue, values: list[GivenValue]) -> bool:
    return any(_same_value(value, other) for other in values)


def _own_names(gist: Gist, other: Gist) -> set[str]:
    """Return the names that the other lacks. `send` is also its `Uploader.send` or plain send."""
    plain_terms = other.terms.difference(other.names.values())
    own = [name for name in gist.names if not any(_is_same_name(name, its) for its in other.names)]
    return {gist.names[name] for name in own} - plain_terms


def _is_same_name(one: str, other: str) -> bool:
    return one == other or one.endswith("." + other) or other.endswith("." + one)


def _own_words(gist: Gist, other: Gist) -> set[str]:
    """Return the ordinary words for which the other has neither the same nor a synonym."""
    unmatched = other.terms.difference(gist.words)
    own = set(gist.words).difference(other.terms, gist.names.values())
    return {word for word in own if unmatched.isdisjoint(vocabulary.synonyms(word))}


def _swaps_two_names(new: Gist, old: Gist) -> bool:
    """Return whether they differ as "f calls g" and "g calls f" do, unlike "f and g"."""
    if min(len(new.names), len(old.names)) < 2 or sorted(new.stems) != sorted(old.stems):
        return False
    moved = [at for at, stem in enumerate(new.stems) if stem != old.stems[at]]
    if len(moved) != 2:
        return False
    between = new.stems[moved[0] + 1 : moved[1]]
    return any(stem not in ("and", "or", "和") for stem in between)


def _swaps_values(new: Gist, old: Gist) -> bool:
    """Return whether they differ only in the order of their values: "1 to 5", "5 to 1"."""
    if new.words != old.words or len(new.values) != len(old.values):
        return False
    if all(map(_same_value, new.values, old.values)):
        return False
    are_all_old = all(_is_among(value, old.values) for value in new.values)
    return are_all_old and all(_is_among(value, new.values) for value in old.values)
