"""The words of a statement, without the Markdown that only decorates them."""

from __future__ import annotations

import re

from aletheia.instructions.audit.sentences import phrase_pattern
from aletheia.text.wordlists import word_sets

WORDS = word_sets("importing")

_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_HELD_CODE = re.compile("\0")
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\(\s*<?([^()\s>]*)>?(?: \"[^\"]*\")?\)")
_EMPHASIS = re.compile(r"(?<![\w*/.])(\*{1,3})(?=[^\s*/.])(.{1,400}?)(?<=[^\s*])\1(?![*/A-Za-z])")
_TAG = re.compile(r"(?i)</?(?:a|b|br|details|div|em|h\d|i|img|p|strong|sub|summary)\b[^<>]*>")
_COMPONENT = re.compile(r"^<([A-Z]\w+)>(.*)</\1>$")  # of MDX, such as <Note>
_CHECKBOX = re.compile(r"^\[[ xX]\] |^\[![A-Z]+\] ")
_AFTER_A_LABEL = re.compile(r"(?<!:)[:：](?: |$)| [-–—→]+ |：")
_LONGEST_LABEL = 80


def plain(markdown: str) -> str:
    """Return the text on one line, with its inline code but no emphasis, tags or link syntax."""
    text = _COMPONENT.sub(r"\2", " ".join(markdown.replace("\0", "").split()))
    spans = iter([match[0] for match in _CODE.finditer(text)])
    text = _CHECKBOX.sub("", _TAG.sub(" ", _CODE.sub("\0", text)))
    text = _EMPHASIS.sub(r"\2", _LINK.sub(_link_in_words, text)).replace("\\_", "_")
    return _HELD_CODE.sub(lambda _: next(spans), " ".join(text.split()))


def _link_in_words(link: re.Match[str]) -> str:
    is_image, words, target = link[1], link[2], link[3].removeprefix("mdc:")
    if is_image:
        return "\0" * link[0].count("\0")
    if not target or target.startswith("#") or target.removeprefix("./") == words:
        return words
    return f"{words} ({target})"


def code_spans(text: str) -> list[str]:
    """Return each piece of inline code, with its backticks."""
    return [match[0] for match in _CODE.finditer(text)]


def as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def parts_of(text: str) -> list[str]:
    """Return the text cut after each label: `Linting: ruff - quick` has three parts."""
    masked = _CODE.sub(lambda span: "x" * len(span[0]), text)
    parts, start = [], 0
    for mark in _AFTER_A_LABEL.finditer(masked):
        parts.append(text[start : mark.start()])
        start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def label_of(text: str) -> str:
    """Return what a lead-in is about: its opening label if it has a short one, else all of it."""
    parts = parts_of(text)
    return parts[0] if parts and len(parts[0]) <= _LONGEST_LABEL else text.rstrip(":： ")


def has_phrase(text: str, heading: str) -> bool:
    """Return whether the prose has one of the phrases under a heading of the word list."""
    return bool(phrase_pattern("importing", heading).search(_prose(text)))


def opens_with(text: str, heading: str) -> bool:
    return bool(phrase_pattern("importing", heading).match(re.sub(r"^\W+", "", _prose(text))))


def first_word(text: str) -> str:
    match = re.match(r"[^\w`]*([^\W\d]+)(?![\w/-]|\.\w)", text)
    return match[1].lower() if match else ""


def _prose(text: str) -> str:
    return _CODE.sub("code", text).lower().replace("’", "'")
