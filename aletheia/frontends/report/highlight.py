"""Code as coloured runs of text. It stays data, so that no markup is ever made from it."""

from functools import cache
from itertools import groupby

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.util import ClassNotFound

from aletheia.repo.paths import base_name

# A line alternates the class of a run, which the style sheet colours, and its text.
Line = list[str]

_PLAIN = ""
_CLASSES = (
    (token.Comment, "c"),
    (token.String, "s"),
    (token.Number, "n"),
    (token.Keyword.Constant, "n"),
    (token.Keyword.Type, "t"),
    (token.Keyword, "k"),
    (token.Operator.Word, "k"),
    (token.Name.Function, "f"),
    (token.Name.Decorator, "f"),
    (token.Name.Tag, "f"),
    (token.Name.Class, "t"),
    (token.Name.Builtin, "t"),
)
_MOST_COLOURED = 1_000_000  # characters, which take Pygments a few seconds


class Snippets:
    """The page's pieces of code, each kept once. Those that come after the limit stay plain."""

    def __init__(self) -> None:
        self.all: list[list[Line]] = []
        self._indexes: dict[tuple[str, str], int] = {}
        self._room = _MOST_COLOURED

    def add(self, path: str, lines: list[str]) -> int:
        """Return the index in `all` of these lines of a file."""
        name, code = _telling_part(path), "\n".join(lines)
        if (name, code) not in self._indexes:
            self._indexes[name, code] = len(self.all)
            self._room -= len(code)
            lexer = _lexer_for(name) if self._room >= 0 else None
            self.all.append(_coloured(lexer, code) if lexer else [[_PLAIN, line] for line in lines])
        return self._indexes[name, code]


def _telling_part(path: str) -> str:
    """Return a name that stands for all files of the path's type, as finding a lexer is slow."""
    stem, _, ending = base_name(path).rpartition(".")
    return f"file.{ending}" if stem else base_name(path)


@cache
def _lexer_for(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name, stripnl=False, startinline=True)
    except ClassNotFound:
        return None


def _coloured(lexer: Lexer, code: str) -> list[Line]:
    lines: list[Line] = [[]]
    for css_class, tokens in groupby(lexer.get_tokens(code + "\n"), lambda pair: _class(pair[0])):
        text = "".join(part for _, part in tokens)
        for index, piece in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if piece:
                lines[-1] += [css_class, piece]
    return lines[:-1]


@cache
def _class(kind: token._TokenType) -> str:
    return next((css_class for parent, css_class in _CLASSES if parent in kind.split()), _PLAIN)
