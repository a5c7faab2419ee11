"""Cutting a claim into words, names, numbers and quotations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from aletheia.anchors.pin import quantities
from aletheia.symbols.languages import language_of

PLAIN, NAME, NUMBER, STRING, KEYWORD = "plain", "name", "number", "string", "keyword"
SNIPPET, FILE, STOP = "snippet", "file", "stop"

NULLS = ("none", "nil", "null", "nullptr")
KEYWORDS = ("true", "false", "undefined", *NULLS)

# Latin, Greek and Cyrillic; other scripts run on into a name with no space between.
_LETTER, _ALNUM = "[A-Za-z_\u00c0-\u052f]", "[0-9A-Za-z_\u00c0-\u052f]"
_NAME = rf"[@$]{{0,2}}{_LETTER}{_ALNUM}*(?:(?:[.#-]|::|->)[@$]?{_ALNUM}+)*(?:[!?](?=\ [a-z]))?"
_WHOLE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]*|(?=\.\d))"
_NUMBER = rf"[-−]?(?:0[xXbBoO][\da-fA-F_]+|{_WHOLE}(?:\.\d+)?(?:[eE][+-]?\d+)?)"
_UNIT = "|".join(sorted(quantities.UNITS, key=len, reverse=True))
_CHINESE = (
    "不超过|不少于|不低于|不大于|不小于|不到|不同|不断|不仅|不论|不管|不过|无论|未来|而不是|而非|没有|禁止|"
    "调用|抛出|引发|继承|实现|返回|使用|捕获|默认|超时|重试|空字符串|如果|但是|而是|并且|[不未无被由和与或及但时]"
)
_PIECE = re.compile(
    rf"""(?P<ticks>`+)(?P<code>.+?)(?P=ticks)
      | "(?P<double>(?:\\.|[^"\\])*)" | [“‘「『](?P<curly>[^”’」』]*)[”’」』]
      | (?<!{_ALNUM})(?<![`)])'(?P<single>(?:\\.|[^'\\])*)'(?!{_ALNUM})
      | (?P<empty>(?i:empty\ string)|空字符串)
      | (?P<address>\w+://[!-~]*[\w/]|(?<![\w/])(?:/[\w.:{{}}-]*[\w}}])+/?|(?<!\S)--[a-z][\w-]*)
      | (?P<aside>\d{{4}}-\d\d-\d\d|\#\d+|\b(?:e\.g|i\.e)\.|\d+(?:st|nd|rd|th)\b
          |\b(?:lines?|issue|PR|RFC|PEP)\ \d+(?:-\d+)?)
      | (?P<path>(?:[A-Za-z0-9_.-]+/)+[A-Za-z0-9_-]*\.[A-Za-z]+(?::\d+(?:-\d+)?)?)
      | (?P<route>[A-Za-z][\w-]*(?=[!-~]{{0,80}}/(?:[{{:<]|v\d))(?:/[!-~]*[\w}}>]))
      | (?<![\w:)`]):(?P<symbol>[a-z_][a-z_0-9]*)
      | (?P<media>(?:application|text|image|multipart)/[a-z][\w.+-]*\w)
      | (?P<version>v?\d+(?:\.\d+){{2,}}|[\^~]\d+(?:\.\d+)*)
      | (?P<brackets>(?<!\w)\[[^\[\]]*\]|\{{\}})
      | (?:(?<!{_ALNUM})|(?<=\d)x)(?P<number>{_NUMBER})(?:[ -]?(?P<unit>(?i:{_UNIT})))?
          (?:(?![A-Za-z0-9_])|(?<![ -~])|(?=x(?![A-Za-z])))
      | (?P<counted>[零一二两三四五六七八九十]{{1,3}})
          (?=[次个秒天周]|分钟|小时)(?P<chinese_unit>{_UNIT})?
      | (?P<possessive>(?<=[\w`)])['’]s\b)
      | (?P<contraction>[A-Za-z]+n['’]t\b)
      | (?P<name>{_NAME})(?P<arguments>\([^()]*\))?
      | (?P<particle>:(?=\ )|{_CHINESE}|(?<=[,，])[一-鿿])
      | (?P<stop>[,;.!?()—，。；、！？（）]|\ -\ )
      | (?P<measure>\d{_ALNUM}*)
    """,
    re.VERBOSE | re.DOTALL,
)
_SHAPED = re.compile(r"[_@$#]|\w\.\w|::|->|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d")
_A_CODE = re.compile(r"([A-Z]{2,}|[a-z]{2,})-?\d+[A-Z]*")
_PERIODS = ("minute", "hour", "day", "week")
_EMPHATIC = ("not", "never", "no", "without", "always", "only", "must")
_DOCUMENT = re.compile(r"\.(md|txt|rst|html|css|xml|ini|cfg|lock|sql|mod|proto)$")


@dataclass(eq=False)
class Word:
    kind: str
    text: str  # without its quotes
    written: str  # as it stands in the claim
    amount: Fraction | None = None
    unit: quantities.Unit | None = None
    firm: bool = True  # surely about the code, so its absence there is worth a note
    role: str = ""  # what the subject does with it: see grammar.py
    passive: bool = False  # it stands before its verb
    negated: bool = False
    supposed: bool = False  # it stands in a condition: "if timeout is 0"

    @property
    def prose(self) -> str:
        """In lower case, if it could be an ordinary word."""
        return self.text.lower() if self.kind in (PLAIN, STOP) else ""

    @property
    def is_value(self) -> bool:
        return self.kind in (NUMBER, STRING, KEYWORD)

    @property
    def says_default(self) -> bool:
        return self.prose.startswith(("default", "默认"))

    @property
    def is_a_code(self) -> bool:
        """HS256, SHA-256, utf8: a value, although it is spelled like a name."""
        return self.kind == NAME and bool(_A_CODE.fullmatch(self.text))

    @property
    def parts(self) -> list[str]:
        return [part.lstrip("@$") for part in re.split(r"\.|::|#|->", self.text) if part]


def split(claim: str) -> list[Word]:
    words: list[Word] = []
    for word in (word for piece in _PIECE.finditer(claim) for word in _words(piece)):
        last = words[-1] if words else Word(STOP, "", "")
        unit, written = quantities.UNITS.get(word.prose), f"{last.written} {word.written}"
        if unit and last.kind == NUMBER and not last.unit:
            last.unit, last.firm, last.written = unit, True, written
        elif word.prose in _PERIODS and last.prose in ("a", "an") and words[1:]:
            is_stated = words[-2].prose in ("for", "after", "of", "is", "to", "within")
            words[-1] = Word(NUMBER, "1", written, Fraction(1), unit, firm=is_stated)
        elif word.prose in ("on", "off") and last.prose in ("is", "are", "turned", "switched"):
            words.append(Word(KEYWORD, str(word.prose == "on"), word.written, firm=False))
        elif word.prose == "out" and last.prose in ("time", "times", "timing"):
            words[-1] = Word(PLAIN, "timeouts", written, firm=False)
        else:
            words.append(word)
    return words


def _words(piece: re.Match[str]) -> Iterator[Word]:
    written = piece[0]
    quoted = next((text for text in piece.group("double", "curly", "single") if text), "")
    if piece["code"]:
        yield from _code(piece["code"].strip(), written, leads=piece.start() == 0)
    elif piece.lastgroup in ("double", "curly", "single", "empty"):
        yield Word(STRING, quoted, written)
    elif piece["address"] or piece["media"] or piece["version"]:
        yield Word(STRING, written.removeprefix("v") if piece["version"] else written, written)
    elif loose := piece["route"] or piece["symbol"] or piece["measure"]:
        yield Word(STRING, loose, written, firm=bool(piece["route"]))
    elif piece["path"]:
        yield Word(FILE, written.partition(":")[0], written)
    elif piece["brackets"]:
        yield Word(SNIPPET, written, written)
    elif piece["number"]:
        unit = quantities.UNITS.get((piece["unit"] or "").lower())
        yield Word(NUMBER, piece["number"], written, quantities.amount(piece["number"]), unit)
    elif piece["counted"]:
        count = Fraction(quantities.spelled(piece["counted"]) or 0)
        unit = quantities.UNITS.get(piece["chinese_unit"])
        yield Word(NUMBER, written, written, count, unit, firm=count > 1 or unit is not None)
    elif piece["arguments"] == "(s)":
        yield Word(PLAIN, piece["name"], written, firm=False)
    elif piece["arguments"]:
        yield from _code(written, written, leads=piece.start() == 0)
    elif piece["name"]:
        yield from _bare(written, stands_out=_stands_out(piece))
    elif piece["contraction"] or piece["possessive"]:
        yield Word(PLAIN, "not" if piece["contraction"] else "its", written, firm=False)
    elif piece["particle"] or piece["stop"]:
        yield Word(STOP if piece["stop"] else PLAIN, written.strip(), written, firm=False)


def _stands_out(piece: re.Match[str]) -> bool:
    """A capital in mid-sentence, or a Latin word in a Chinese one, is likely a name."""
    before, after = piece.string[: piece.start()].rstrip(), piece.string[piece.end() :].lstrip()
    if any(char >= "\u2e80" for char in before[-1:] + after[:1]):
        return True
    return piece[0][0].isupper() and before[-1:] not in ".!?:" and piece[0] != "I"


def _bare(text: str, *, stands_out: bool = False) -> Iterator[Word]:
    count, _, rest = text.partition("-")
    if (number := quantities.spelled(text)) is not None:
        yield Word(NUMBER, text, text, Fraction(number), firm=number > 2 or text == "twice")
    elif rest in quantities.UNITS and quantities.spelled(count):
        yield from (*_bare(count), *_bare(rest))
    elif text.lower() in KEYWORDS:
        yield Word(KEYWORD, text, text, firm=text != "none")
    elif text in ("enabled", "disabled"):
        yield Word(KEYWORD, str(text == "enabled"), text, firm=False)
    elif _is_file(text):
        yield Word(FILE, text, text)
    elif text.lower() in _EMPHATIC and text.isupper():
        yield Word(PLAIN, text, text, firm=False)
    elif _SHAPED.search(text) or (text.isupper() and len(text) > 1):
        yield Word(NAME, text, text, firm=not text.isalpha() or not text.isupper())
    elif stands_out and text.lower() not in quantities.UNITS:
        yield Word(NAME, text, text, firm=False)
    else:
        yield Word(PLAIN, text, text, firm=False)


def _code(text: str, written: str, *, leads: bool = False) -> Iterator[Word]:
    """What stands in backticks, or is written as a call."""
    text = re.sub(r"^\(\*?(\w+)\)\.", r"\1.", text)
    name = re.sub(r"(?<=[\w!])\((?:\.\.\.|…)?\)$", "", text)
    whole = _PIECE.fullmatch(text)
    is_literal = whole and not whole["name"] and not whole["code"]
    if text.lower() in KEYWORDS:
        yield Word(KEYWORD, text, written)
    elif _is_file(text):
        yield Word(FILE, text, written)
    elif re.fullmatch(r"[@$#.]{0,2}[^\W\d]\w*(?:(?:\.|::|#|->|-)[@$]?\w+)*[?!]?", name):
        yield Word(NAME, name, written)
    elif whole and is_literal and (inner := next(_words(whole), None)) and inner.is_value:
        inner.written = written
        yield inner
    elif setting := re.fullmatch(r"([$\w][\w.-]*)(?: ?:?= ?(?![=>])|: )([^=]+)", text):
        yield Word(NAME, setting[1], f"`{setting[1]}`")
        yield from _code(setting[2], written)
    elif leads and (signature := re.fullmatch(r"([\w.]+)\((.*)\)", text)):
        yield Word(NAME, signature[1], signature[1])
        yield from split(signature[2])
    else:
        yield Word(SNIPPET, text, written)


def _is_file(text: str) -> bool:
    """`response.json` and `self.c` could be either; their place in the sentence decides."""
    is_path = re.fullmatch(r"[\w./-]+", text) and not text.startswith("/")
    return bool(is_path and (language_of(text) or _DOCUMENT.search(text)))
