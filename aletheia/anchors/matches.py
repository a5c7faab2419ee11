"""Where a pattern matches in a file or a declaration, and why not. The answers are cached."""

from aletheia.anchors import patterns
from aletheia.anchors.anchor import Broken, Place
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Pointer
from aletheia.repo.view import View
from aletheia.text.decoding import line_at, readings

Span = tuple[int, int]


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
        spans = []
        for overload in symbols.declared(path, place.name):
            start = overload.start_byte
            # It keeps its indentation, so that `^` acts as in a file.
            line_start = text.rfind(b"\n", 0, start) + 1
            starts_line = not text[line_start:start].strip()
            spans.append((line_start if starts_line else start, overload.end_byte))
        return _first_lines(pattern, text, spans)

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
    """Explain a pattern that fails. Raises if its file is not there."""
    sought, where = f"`{pattern}`", place.worded()
    if not place.name:
        symbols.view.source(place.path)
    elif in_declaration(symbols, place, pattern, code_only=False):
        sought += ", except in a comment"
    return Broken(f"{where} no longer matches {sought}", refusal=f"{where} does not match {sought}")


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


def _first_lines(pattern: str, text: bytes, searched: list[Span]) -> list[int]:
    for start, end in searched:
        if match := patterns.first(pattern, text[start:end]):
            matched = match.group()
            trimmed = matched.strip()
            first = line_at(text, start + match.start() + matched.find(trimmed))
            return [first, first + trimmed.count(b"\n")]
    return []
