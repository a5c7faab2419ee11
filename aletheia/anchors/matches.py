"""Where a pattern matches in a file or a declaration, and why not. The answers are cached."""

from aletheia.anchors import pattern_words, patterns
from aletheia.anchors.anchor import Broken, Place
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Pointer
from aletheia.repo.view import View
from aletheia.text.decoding import line_at, readings
from aletheia.text.display import shorten

Span = tuple[int, int]

_LONGEST_QUOTE = 70


def in_file(view: View, path: str, pattern: str) -> Pointer | None:
    def first() -> list[int]:
        source = view.source(path)
        return _first_lines(pattern, source, [(0, len(source))])

    lines = view.fact(path, f"match:{pattern}", first)
    return Pointer(path, *lines) if lines else None


def in_declaration(
    symbols: Symbols, place: Place, pattern: str, *, code_only: bool
) -> Pointer | None:
    path = place.path

    def first() -> list[int]:
        text = symbols.code(path) if code_only else symbols.view.source(path)
        return _first_lines(pattern, text, _spans_of(symbols, place, text))

    question = f"match in:{language_of(path)}:{code_only}:{place.name!r}:{pattern}"
    lines = symbols.view.fact(path, question, first)
    return Pointer(path, *lines) if lines else None


def files_matching(view: View, paths: list[str], pattern: str) -> list[str]:
    """Return those of `paths` that match, in any encoding that they might have.

    Raises Unreadable if any is, as it might have matched.
    """

    def is_matching(path: str) -> bool:
        return any(patterns.occurs(pattern, text) for text in readings(view.tree.read(path)))

    return view.paths_where(paths, f"match:{pattern}", is_matching)


def code_spans(symbols: Symbols, path: str, pattern: str) -> list[Span]:
    """Return the part of each match that is neither comment nor blank, where it has one."""
    code = symbols.code(path)
    spans = []
    for start, end in patterns.find(pattern, symbols.view.source(path)):
        text = code[start:end]
        if text.strip():
            spans.append((end - len(text.lstrip()), start + len(text.rstrip())))
    return spans


def unmatched(symbols: Symbols, place: Place, pattern: str) -> Broken:
    """Explain a pattern that fails, although its file and its declaration are there."""

    def details() -> tuple[str, str, bool]:
        wanted = pattern_words.in_words(pattern) or ""
        source = symbols.view.source(place.path)
        if not place.name:
            return wanted, pattern_words.code_instead(pattern, source), False
        code = symbols.code(place.path)
        spans = _spans_of(symbols, place, code)
        if any(patterns.occurs(pattern, source[start:end]) for start, end in spans):
            return wanted, "", True
        searched = b"\n".join(code[start:end] for start, end in spans)
        return wanted, pattern_words.code_instead(pattern, searched), False

    question = f"unmatched:{place}:{pattern}"
    wanted, instead, is_in_comment = symbols.view.fact(place.path, question, details)
    ending = f"; it now has `{shorten(instead, _LONGEST_QUOTE)}`" if instead else ""
    if is_in_comment:
        ending = ", except in a comment"
    sought = f"`{shorten(wanted, _LONGEST_QUOTE) or pattern}`{ending}"
    now, never = ("has", "have") if wanted else ("matches", "match")
    where = place.worded()
    return Broken(f"{where} no longer {now} {sought}", refusal=f"{where} does not {never} {sought}")


def refuse_misspelt(view: View, paths: list[str], pattern: str) -> None:
    """Raise for a pattern that proves nothing, or is code pasted without escaping it."""
    if patterns.occurs(pattern, b""):
        raise AletheiaError(
            f"pattern `{pattern}` matches even an empty file, so it proves nothing; "
            "escape | ? and * with a backslash to mean them literally"
        )
    looks_pasted = set(pattern) & set("([+*$") and not set(pattern) & set("\\|")
    if not looks_pasted:
        return
    # `absent:*.py::exit(2)` would hold for ever, though that very text is there.
    literal = patterns.escape(pattern)
    holding = files_matching(view, paths, literal)
    if holding and not files_matching(view, holding, pattern):
        raise AletheiaError(
            f"{holding[0]} has the text `{pattern}`, but as a pattern that does not match it; "
            f"write `{literal}`"
        )


def _spans_of(symbols: Symbols, place: Place, text: bytes) -> list[Span]:
    """Return the bytes of each overload with its indentation, so that `^` acts as in a file."""
    spans = []
    for declaration in symbols.declared(place.path, place.name):
        start = declaration.start_byte
        line_start = text.rfind(b"\n", 0, start) + 1
        starts_line = not text[line_start:start].strip()
        spans.append((line_start if starts_line else start, declaration.end_byte))
    return spans


def _first_lines(pattern: str, text: bytes, searched: list[Span]) -> list[int]:
    for start, end in searched:
        if match := patterns.first(pattern, text[start:end]):
            matched = match.group()
            trimmed = matched.strip()
            first = line_at(text, start + match.start() + matched.find(trimmed))
            return [first, first + trimmed.count(b"\n")]
    return []
