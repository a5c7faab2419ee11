"""The code map: the files that matter most to a topic, and their declarations, within a budget."""

from __future__ import annotations

from aletheia.codemap import sources
from aletheia.codemap.index import Index
from aletheia.record import Record
from aletheia.text import count_tokens, defused
from aletheia.words import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from aletheia.files.git import Git
    from aletheia.files.tree import Tree
    from aletheia.symbols.declaration import Declaration
    from aletheia.symbols.index import Symbols


class MappedFile(Record):
    path: str
    declarations: Sequence[Declaration]


class CodeMap(Record):
    build: Sequence[str]
    files: Sequence[MappedFile]
    text: str
    skipped: Sequence[str] = ()  # for each source file that could not be read, the cause


def count_source_files(tree: Tree) -> int:
    return sum(map(sources.is_code, sources.listed(tree.files())))


def refresh(symbols: Symbols, git: Git) -> None:
    """Bring the index up to date, if one was ever begun."""
    if symbols.view.cache.get("map:begun"):
        symbols.view.cache.retrying(lambda: Index(symbols).sync(None))


def code_map(
    symbols: Symbols,
    git: Git,
    topic: str,
    budget: int,
    progress: Callable[[int, int], None] | None = None,
) -> CodeMap:
    """Raises OutOfTime if the view's deadline passes; a later call goes on from there."""
    index = Index(symbols)
    symbols.view.cache.fact("map:begun", lambda: True)

    def search() -> list[tuple[str, float]]:
        index.sync(progress)
        return index.text.search(list(dict.fromkeys(terms(topic)))[:64], (4, 2, 1), 12)

    files, text = [], ""
    for path, _ in symbols.view.cache.retrying(search):
        shown = symbols.outline(path)[:5]
        line = defused(f"{path}: " + ", ".join(f"{it.name} {it.start}-{it.end}" for it in shown))
        if count_tokens(f"{text}{line}\n") <= budget:
            files.append(MappedFile(path, shown))
            text += line + "\n"
    return CodeMap([], files, text)
