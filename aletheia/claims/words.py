"""One word of a claim, and all that the reader knows of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction

from aletheia.claims.quantities import Quantity, Unit
from aletheia.text.display import one_line, shorten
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
_A_CODE = re.compile(r"([A-Z]{2,}|[a-z]{2,})-?\d+[A-Z]*")
_CODE_SHAPE = re.compile(r"[_@$#]|\w\.\w|::|->|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d")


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

    # `reader.read` fills in the rest.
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
    def is_a_code(self) -> bool:
        """Whether it is a value that is spelled like a name, as HS256, SHA-256 and utf8 are."""
        return self.kind == NAME and bool(_A_CODE.fullmatch(self.text))

    @property
    def parts(self) -> list[str]:
        """The parts of a qualified name, without their sigils."""
        return [part.lstrip("@$") for part in re.split(r"\.|::|#|->", self.text) if part]


def has_code_shape(text: str) -> bool:
    """Return whether no word of prose is spelled so: `max_tries`, `a.b`, `getId`, `utf8`."""
    return bool(_CODE_SHAPE.search(text))
