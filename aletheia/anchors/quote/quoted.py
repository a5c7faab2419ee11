"""A quote as it is stored: a line that says how to recognise the code, then the code itself."""

from binascii import crc32
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from aletheia.anchors.anchor import SEAL_DIGITS, Anchor, Place
from aletheia.errors import AletheiaError
from aletheia.model import Pointer
from aletheia.repo.paths import base_name, folder_of

ELISION = "…"  # the line that stands for the middle of a long quote
MANY_TWINS = ("many",)
NEAR_TWINS = ("many", "near")  # and one of them would pass for the quote after a move
_SEPARATORS = str.maketrans(",:@", "___")
_FEWEST_DISTINCTIVE_WORDS = 2
_LISTS = ("locals", "named", "words", "under", "exits", "twins", "between")
_MARKS = ("first", "after")
_COUNTS = ("size", "lines", "later", "copy", "copies", "context")


@dataclass(frozen=True)
class Quoted(Anchor):
    """The seal is the digest of a run of statements. `name` is the declaration around it."""

    code: str = ""  # for people, and for finding it again once it has changed
    size: int = 0  # in statements
    lines: int = 0  # 1 if its statements are lines, as it is only a part of a long one
    first: str = ""  # a mark of the first, so that few runs need comparing
    locals: tuple[str, ...] = ()  # its variables, which the seal knows only by their order
    named: tuple[str, ...] = ()  # what the claim names of them, and of its annotations
    words: tuple[str, ...] = ()  # a few of its other names, to narrow a search
    under: tuple[str, ...] = ()  # a mark, and its locals, for each condition and list around it
    exits: tuple[str, ...] = ()  # the same for each early exit before it, and closure around it
    between: tuple[str, ...] = ()  # the marks of its two neighbours, if they tell its place
    later: int = 0  # how often its declaration's name is declared again below it
    twins: tuple[str, ...] = ()  # the nearness and mark of each other place with the same code
    # Set only if its own declaration had the same code more than once.
    copy: int = 0  # which one it is, from 1
    copies: int = 0
    context: int = 0  # how many statements before it tell it from the others
    after: str = ""  # their mark

    kind = "quote"
    is_quote = True
    form = "quote:PATH::NAME@SEAL size=N, then the code; `remember --cite` writes it"

    @classmethod
    def parse(cls, text: str, root: str | None) -> Self:
        heading, _, code = text.partition("\n")
        place, _, tail = heading.rpartition("@")
        path, _, name = place.partition("::")
        seal, *pairs = tail.split() or [""]
        settings = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
        counts = {key: settings.get(key, "0") for key in _COUNTS}
        is_counted = all(count.isdecimal() and len(count) < 9 for count in counts.values())
        lists = {key: tuple(settings[key].split(",")) for key in _LISTS if key in settings}
        is_whole = is_counted and int(counts["size"]) and len(lists.get("between", ())) in (0, 2)
        if not (path and code and len(seal) == SEAL_DIGITS and is_whole):
            raise AletheiaError(f"anchor {'quote:' + heading!r} is incomplete; it is {cls.form}")
        numbers = {key: int(count) for key, count in counts.items()}
        fields: dict[str, Any] = {key: settings.get(key, "") for key in _MARKS} | lists | numbers
        return cls(cls.parse_path(path, root), name, seal=seal, code=code, **fields)

    def __str__(self) -> str:
        return f"{self.heading}\n{self.code}"

    def nearness(self, place: Place) -> int:
        """Return 2 for a place in its own file, 1 for one in its folder, and else 0."""
        if place.path == self.path:
            return 2
        return 1 if folder_of(place.path) == folder_of(self.path) else 0

    def twin_mark(self, place: Place) -> str:
        return f"{self.nearness(place)}{mark(place)}"

    def is_twin(self, place: Place) -> bool:
        return self.twin_mark(place) in self.twins

    def is_beside(self, path: str) -> bool:
        """Tell whether a file is in its folder, or has the name of its file."""
        return folder_of(path) == folder_of(self.path) or base_name(path) == base_name(self.path)

    @property
    def is_distinctive(self) -> bool:
        """Tell whether it has enough names that unrelated code is seldom the same."""
        return len(self.words) >= _FEWEST_DISTINCTIVE_WORDS

    def kept_code(self) -> str:
        return self.code

    @property
    def heading(self) -> str:
        place = f"{self.path}::{self.name}" if self.name else self.path
        settings = {key: str(getattr(self, key) or "") for key in (*_COUNTS, *_MARKS)}
        settings |= {key: ",".join(getattr(self, key)) for key in _LISTS}
        pairs = [f"{key}={value}" for key, value in settings.items() if value]
        return " ".join([f"{self.kind}:{place}@{self.seal}", *pairs])


class LineRange(NamedTuple):
    """Some lines of a file, and the declaration around them, which may be none."""

    path: str
    name: str
    start: int
    end: int

    @property
    def place(self) -> Place:
        return Place(self.path, self.name)

    @property
    def pointer(self) -> Pointer:
        return Pointer(self.path, self.start, self.end)


def storable(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names of variables without the characters that part a quote's heading."""
    return tuple("".join(name.translate(_SEPARATORS).split()) for name in names)


def mark(*parts: object) -> str:
    """Return a short digest, which needs only to tell a few things of one quote apart."""
    text = "\0".join(map(str, parts))
    return f"{crc32(text.encode('utf-8', 'replace')) & 0xFFFFF:05x}"
