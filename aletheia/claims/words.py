"""Reading a claim: its words, names, numbers and quotations, and which it denies or supposes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from aletheia.claims import quantities
from aletheia.claims.quantities import Quantity, Unit
from aletheia.text.display import one_line, shorten
from aletheia.text.terms import FILLER
from aletheia.text.wordlists import word_sets

LEXICON = word_sets("claims")

PLAIN = "plain"  # an ordinary word, which may yet be a name: send
NAME = "name"  # Uploader.send, `send`, or a capital in mid-sentence
FILE = "file"  # app/upload.py
SNIPPET = "snippet"  # other code: `len(key) > 250`
NUMBER = "number"  # with its unit: 30 seconds, five
STRING = "string"  # quoted text, or what code would quote: a URL, a flag, a version
KEYWORD = "keyword"  # true, None, "is off"
STOP = "stop"  # punctuation
ASIDE = "aside"  # a date, an ordinal or a reference: 2024-05-01, 3rd, RFC 7519
OTHER = "other"  # an equals sign, or text in a script that is not read in words

NULLS = ("none", "nil", "null", "nullptr")
KEYWORDS = ("true", "false", "undefined", *NULLS)

_LONGEST_SHOWN = 60
_CODE_SHAPE = re.compile(r"[_@$#]|\w\.\w|::|->|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d")

JOINS = LEXICON["joins"]
CONDITIONS = LEXICON["conditions"]
NEGATIONS = LEXICON["negates the clause"] | LEXICON["negates the phrase"]
_DENIALS = NEGATIONS | LEXICON["sets aside"]
_NAMES_NOTHING = FILLER | LEXICON["breaks"] | _DENIALS


@dataclass(eq=False, slots=True)
class Word:
    """A word, name, value or mark. Two are equal only if they are the same one of a claim."""

    kind: str
    text: str  # without its quotes, and in one spelling: "doesn't" is "not"
    written: str  # as it stands in the claim
    amount: Fraction | None = None
    unit: Unit | None = None
    firm: bool = True  # surely about the code, so its absence there is worth a note
    start: int = 0  # it is `claim[start:end]`
    end: int = 0

    # `read` fills in the rest.
    negated: bool = False  # the claim denies it: "never calls flush"
    supposed: bool = False  # it stands in a condition: "if timeout is 0"

    @property
    def prose(self) -> str:
        """The text in lower case if it is an ordinary word or a mark, and otherwise nothing."""
        return self.text.lower() if self.kind in (PLAIN, STOP, OTHER) else ""

    @property
    def looks_like_code(self) -> bool:
        """Whether its spelling or backticks make it code. `HTTP` and `Redis` are not sure to be."""
        if self.kind in (FILE, SNIPPET) or self.in_backticks:
            return True
        return self.kind == NAME and (self.written.endswith(")") or has_code_shape(self.text))

    @property
    def shown(self) -> str:
        return shorten(one_line(self.written), _LONGEST_SHOWN)

    @property
    def in_backticks(self) -> bool:
        return self.written.startswith("`")

    @property
    def in_quotes(self) -> bool:
        return self.written.lstrip("` ").startswith(tuple("\"'“‘「『"))

    @property
    def is_value(self) -> bool:
        return self.kind in (NUMBER, STRING, KEYWORD)

    @property
    def value(self) -> Quantity | str | bool | None:
        """What it stands for. That is None for a null, and for a word that `is_value` denies."""
        if self.amount is not None:
            return Quantity(self.amount, self.unit)
        if self.kind == STRING:
            return self.text
        if self.kind == KEYWORD:
            return {"true": True, "false": False}.get(self.text.lower())
        return None

    @property
    def parts(self) -> list[str]:
        """The parts of a qualified name, without their sigils."""
        return [part.lstrip("@$") for part in re.split(r"\.|::|#|->", self.text) if part]


def has_code_shape(text: str) -> bool:
    """Return whether no word of prose is spelled so: `max_tries`, `a.b`, `getId`, `utf8`."""
    return bool(_CODE_SHAPE.search(text))


@lru_cache(maxsize=8)
def read(claim: str) -> list[Word]:
    """Return the words of a claim. A denial or a condition reaches to the end of its clause.

    Others get the same words, so never alter them.
    """
    words = tokenize(claim)
    is_negated = is_supposed = False
    for at, word in enumerate(words):
        if ends_clause(word) and not _joins_names(words, at):
            is_negated = is_supposed = False
        if word.prose in LEXICON["ends a negation"] and prose_at(words, at - 1) != "rather":
            is_negated = False
        word.negated, word.supposed = is_negated, is_supposed
        is_negated = is_negated or word.prose in _DENIALS
        is_supposed = is_supposed or word.prose in CONDITIONS
        if word.kind == NUMBER and says_which(words, at):
            word.firm = False
    return words


def prose_at(words: list[Word], at: int) -> str:
    """Return the ordinary word at an index. Beyond either end there is a full stop."""
    return words[at].prose if 0 <= at < len(words) else "."


def is_content(word: Word) -> bool:
    """Return whether the word could name something, as filler and punctuation cannot."""
    if word.kind != PLAIN:
        return word.kind != STOP
    return word.text.isascii() and word.prose not in _NAMES_NOTHING


def ends_clause(word: Word) -> bool:
    """Return whether the word is a mark or a conjunction, at which a clause may end."""
    return word.kind == STOP or word.prose in LEXICON["breaks"]


def says_which(words: list[Word], at: int) -> bool:
    """Return whether a number names one of many, as in "step 2" but not "each step 2 times"."""
    if at == 0 or words[at].unit or prose_at(words, at + 1) == "times":
        return False
    has_article = prose_at(words, at - 2) in LEXICON["articles"]
    return words[at - 1].text.lower() in LEXICON["labels"] and not has_article


def _joins_names(words: list[Word], at: int) -> bool:
    """Return whether a comma or an `and` adds one more word, as in "never calls a, b and c"."""
    if words[at].prose not in JOINS:
        return False
    after_next = prose_at(words, at + 2)
    return prose_at(words, at + 1) in ("or", "nor") or after_next in JOINS or after_next == "."


def _any_of(spellings: Iterable[str]) -> str:
    return "|".join(sorted(spellings, key=len, reverse=True))


# Latin, Greek and Cyrillic; other scripts run on into a name with no space between.
_LETTER, _ALNUM = "[A-Za-z_\u00c0-\u052f]", "[0-9A-Za-z_\u00c0-\u052f]"
_NAME = rf"[@$]{{0,2}}{_LETTER}{_ALNUM}*(?:(?:[.#-]|::|->)[@$]?{_ALNUM}+)*(?:[!?](?=\ [a-z]))?"
_WHOLE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]*|(?=\.\d))"
_NUMBER = rf"[-−]?(?:0[xXbBoO][\da-fA-F_]+|{_WHOLE}(?:\.\d+)?(?:[eE][+-]?\d+)?)"
_UNIT = _any_of(quantities.UNITS)
# The first alternative that fits wins. Each is one named group, which says what the piece is.
_PIECE = re.compile(
    rf"""(?P<code>(?P<ticks>`+)(?P<in_ticks>.+?)(?P=ticks))
      | (?P<quoted>"(?:\\.|[^"\\])*" | [“‘「『][^”’」』]*[”’」』]
          | (?<!{_ALNUM})(?<![`)])'(?:\\.|[^'\\])*'(?!{_ALNUM}))
      | (?P<empty>(?i:empty\ string)|空字符串)
      | (?P<address>\w+://[!-~]*[\w/]|(?<![\w/])(?:/[\w.:{{}}-]*[\w}}])+/?|(?<!\S)--[a-z][\w-]*)
      | (?P<aside>\d{{4}}-\d\d-\d\d|\#\d+|\b(?:e\.g|i\.e)\.|\d+(?:st|nd|rd|th)\b
          |\b(?:lines?|issue|PR|RFC|PEP)\ \d+(?:-\d+)?)
      | (?P<path>(?:[A-Za-z0-9_.-]+/)+[A-Za-z0-9_-]*\.[A-Za-z]+(?::\d+(?:-\d+)?)?)
      | (?P<route>[A-Za-z][\w-]*(?=[!-~]{{0,80}}/(?:[{{:<]|v\d))(?:/[!-~]*[\w}}>]))
      | (?P<symbol>(?<![\w:)`]):[a-z_][a-z_0-9]*)
      | (?P<media>(?:application|text|image|multipart)/[a-z][\w.+-]*\w)
      | (?P<version>v?\d+(?:\.\d+){{2,}}|[\^~]\d+(?:\.\d+)*)
      | (?P<brackets>(?<!\w)\[[^\[\]]*\]|\{{\}})
      | (?P<number>(?:(?<!{_ALNUM})|(?<=\d)x)(?P<digits>{_NUMBER})(?:[ -]?(?P<unit>(?i:{_UNIT})))?
          (?:(?![A-Za-z0-9_])|(?<![ -~])|(?=x(?![A-Za-z]))))
      | (?P<chinese_number>(?P<numerals>[{quantities.CHINESE_NUMERALS}]{{1,7}})
          (?=[次个秒天周条位种]|分钟|小时|毫秒)(?P<chinese_unit>{_UNIT})?)
      | (?P<possessive>(?<=[\w`)])['’]s\b)
      | (?P<contraction>[A-Za-z]+n['’]t\b)
      | (?P<word>(?P<name>{_NAME})(?P<arguments>\([^()]*\))?)
      | (?P<particle>:(?=\ )|{_any_of(LEXICON["chinese words"])}|(?<=[,，])[一-鿿])
      | (?P<stop>[,;.!?()—，。；、！？（）]|\ -\ )
      | (?P<measure>\d{_ALNUM}*)
      | (?P<other>[=:]|[\u0530-\u1fff]+|[^\x00-\x7f\u2000-\u206f\u3000-\u303f])
    """,
    re.VERBOSE | re.DOTALL,
)
_GO_RECEIVER = re.compile(r"^\(\*?(\w+)\)\.")
_NO_ARGUMENTS = re.compile(r"(?<=[\w!])\((?:\.\.\.|…)?\)$")
_NAME_IN_CODE = re.compile(r"[@$#.]{0,2}[^\W\d]\w*(?:(?:\.|::|#|->|-)[@$]?\w+)*[?!]?")
_SETTING = re.compile(r"([$\w][\w.-]*)(?: ?:?= ?(?![=>])|: )([^=]+)")
_SIGNATURE = re.compile(r"([\w.]+)\((.*)\)")
_RELATIVE_PATH = re.compile(r"[\w.-][\w./-]*(?:\+\+)?")
_FIRST_CJK_CHARACTER = "\u2e80"


def tokenize(claim: str) -> list[Word]:
    """Return everything in the claim that can carry meaning, in order."""
    words: list[Word] = []
    for piece in _PIECE.finditer(claim):
        parts, searched_to = _words_of(piece), piece.start()
        for word in parts:
            word.start, word.end = piece.span()
            if len(parts) > 1:  # each has its own part of the piece
                word.start = max(searched_to, claim.find(word.text, searched_to, piece.end()))
                word.end = searched_to = min(word.start + len(word.text), piece.end())
            if phrase := _phrase(words, word):
                previous = words.pop()
                phrase.start, phrase.end = previous.start, word.end
                phrase.written = f"{previous.written} {word.written}"
            words.append(phrase or word)
    _read_switches(words)
    return words


def _phrase(earlier: list[Word], word: Word) -> Word | None:
    """Return the one word that `word` makes with the one before it, if they belong together."""
    if not earlier:
        return None
    previous, prose = earlier[-1], word.prose
    unit = quantities.UNITS.get(prose)
    if previous.kind == NUMBER and not previous.unit:
        if unit:
            return Word(NUMBER, previous.text, "", previous.amount, unit)
        if previous.amount and word.text == "hundred":
            return Word(NUMBER, f"{previous.text} hundred", "", previous.amount * 100)
    if prose in LEXICON["periods"] and previous.prose in ("a", "an") and len(earlier) > 1:
        is_stated = earlier[-2].prose in LEXICON["before a period"]
        return Word(NUMBER, "1", "", Fraction(1), unit, firm=is_stated)
    if prose == "out" and previous.prose in ("time", "times", "timed", "timing"):
        return _plain("timeouts", "")
    return None


def _read_switches(words: list[Word]) -> None:
    """Make a value of the `on` in "is on by default", but not of that in "is on the server"."""
    for at, word in enumerate(words):
        is_predicate = prose_at(words, at - 1) in LEXICON["before a switch"]
        if word.prose not in ("on", "off") or not is_predicate:
            continue
        is_last = at + 1 == len(words) or ends_clause(words[at + 1])
        following = prose_at(words, at + 1)
        has_object = not is_last and (following in LEXICON["articles"] or following not in FILLER)
        if not has_object:
            word.kind, word.text = KEYWORD, str(word.prose == "on")


def _words_of(piece: re.Match[str]) -> list[Word]:
    """Return the words in one piece: one as a rule, and several for code such as `tries=5`."""
    written = piece[0]
    is_first = piece.start() == 0
    if piece.lastgroup == "code":
        return _code(piece["in_ticks"].strip(), written, is_first=is_first)
    if piece.lastgroup != "word":
        return [_literal(piece) or _other_word(piece)]
    if piece["arguments"] == "(s)":
        return [_plain(piece["name"], written)]
    if piece["arguments"]:
        return _code(written, written, is_first=is_first)
    count, _, unit = written.partition("-")
    if unit in quantities.UNITS and quantities.spelled(count):  # "five-minute"
        return [_bare(count), _bare(unit)]
    return [_bare(written, stands_out=_stands_out(piece))]


def _literal(piece: re.Match[str]) -> Word | None:
    """Return the string or number that the piece is, if it is one."""
    written, what = piece[0], piece.lastgroup
    if what == "quoted":
        return Word(STRING, written[1:-1], written)
    if what == "empty":
        return Word(STRING, "", written)
    if what in ("address", "media", "route"):
        return Word(STRING, written, written)
    if what == "version":
        return Word(STRING, written.removeprefix("v"), written)
    if what in ("symbol", "measure"):
        return Word(STRING, written.removeprefix(":"), written, firm=False)
    if what == "number":
        unit = quantities.UNITS.get((piece["unit"] or "").lower())
        return Word(NUMBER, piece["digits"], written, quantities.amount(piece["digits"]), unit)
    if what == "chinese_number":
        count = Fraction(quantities.spelled(piece["numerals"]) or 0)
        unit = quantities.UNITS.get(piece["chinese_unit"])
        # 一个 is mostly just "a".
        return Word(NUMBER, written, written, count, unit, firm=count > 1 or unit is not None)
    return None


def _other_word(piece: re.Match[str]) -> Word:
    """Return the word for a piece that is no literal, no name and no code."""
    written, what = piece[0], piece.lastgroup
    if what == "path":
        return Word(FILE, written.partition(":")[0], written)
    if what == "brackets":
        return Word(SNIPPET, written, written)
    if what in ("contraction", "possessive"):
        return _plain("not" if what == "contraction" else "its", written)
    kind = {"particle": PLAIN, "stop": STOP, "aside": ASIDE}.get(str(what), OTHER)
    return Word(kind, written.strip(), written, firm=False)


def _plain(text: str, written: str) -> Word:
    return Word(PLAIN, text, written, firm=False)


def _stands_out(piece: re.Match[str]) -> bool:
    """Return whether it is a capital in mid-sentence or a Latin word in a Chinese one."""
    if piece[0].islower() and piece.string.isascii():
        return False
    before = piece.string[: piece.start()].rstrip()[-1:]
    after = piece.string[piece.end() :].lstrip()[:1]
    if max(before, after) >= _FIRST_CJK_CHARACTER:
        return True
    opens_sentence = before in ("", ".", "!", "?", ":")
    return piece[0][0].isupper() and not opens_sentence and piece[0] != "I"


def _bare(text: str, *, stands_out: bool = False) -> Word:
    """Return the word for text that stands in no quotes or backticks."""
    lowered = text.lower()
    if (number := quantities.spelled(text)) is not None:
        # "One" and "two" are often no more than a manner of speaking.
        return Word(NUMBER, text, text, Fraction(number), firm=number > 2 or text == "twice")
    if lowered in KEYWORDS:
        return Word(KEYWORD, text, text, firm=text != "none")
    if text in ("enabled", "disabled"):
        return Word(KEYWORD, str(text == "enabled"), text, firm=False)
    if _is_file(text):
        return Word(FILE, text, text)
    if text.isupper() and lowered in LEXICON["emphatic"]:
        return _plain(text, text)
    if has_code_shape(text) or (text.isupper() and len(text) > 1):
        may_be_an_acronym = text.isalpha() and text.isupper()
        return Word(NAME, text, text, firm=not may_be_an_acronym)
    if stands_out and lowered not in quantities.UNITS:
        return Word(NAME, text, text, firm=False)
    return _plain(text, text)


def _code(text: str, written: str, *, is_first: bool = False) -> list[Word]:
    """Return the words for what stands in backticks or is written as a call.

    A call that opens the claim is its subject's signature, and is taken apart.
    """
    text = _GO_RECEIVER.sub(r"\1.", text)
    if text.lower() in KEYWORDS:
        return [Word(KEYWORD, text, written)]
    if _is_file(text):
        return [Word(FILE, text, written)]
    name = _NO_ARGUMENTS.sub("", text)
    if _NAME_IN_CODE.fullmatch(name):
        return [Word(NAME, name, written)]
    piece = _PIECE.fullmatch(text)
    if piece and (literal := _literal(piece)):
        literal.written = written
        return [literal]
    if setting := _SETTING.fullmatch(text):
        key, value = setting.groups()
        sign = Word(OTHER, "=", "=", firm=False)
        return [Word(NAME, key, f"`{key}`"), sign, *_code(value, written)]
    if is_first and (signature := _SIGNATURE.fullmatch(text)):
        return [Word(NAME, signature[1], signature[1]), *tokenize(signature[2])]
    return [Word(SNIPPET, text, written)]


def _is_file(text: str) -> bool:
    """Return whether it is spelled as a file is. A method such as `res.json` is too."""
    name = text.rpartition("/")[2]
    _, dot, extension = name.rpartition(".")
    has_extension = bool(dot) and extension.lower() in LEXICON["file extensions"]
    if not has_extension and name not in LEXICON["file names"]:
        return False
    return bool(_RELATIVE_PATH.fullmatch(text))
