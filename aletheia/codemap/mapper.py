"""The code map: the files that matter most to a topic, and their declarations, within a budget."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from aletheia.code.declaration import Declaration, file_line
from aletheia.code.languages import has_code_ending
from aletheia.code.symbols import Symbols
from aletheia.codemap import MAP_BUDGET, index
from aletheia.codemap.commit_signals import recent_commits
from aletheia.codemap.rank import Ranking
from aletheia.codemap.sources import build_files, source_files_in
from aletheia.codemap.topic import Topic, read_intent
from aletheia.repo.git.command import Git
from aletheia.repo.tree import Tree
from aletheia.text.display import count_tokens, defused

_TOKENS_A_FILE = 60
_FEWEST_FILES = 5
_MOST_FILES = 200
_LEAST_FOR_BUILD_LINE = 15  # in tokens; otherwise it may take a quarter of the budget
_LONGEST_NAME = 100
_MOST_DECLARATIONS = (8, 6, 6, 5, 5, 4)  # by the file's rank; the last goes for the rest
_MOST_GENEROUS = 4  # a larger budget multiplies those, up to this


@dataclass(frozen=True)
class MappedFile:
    """A file on the map, with the declarations that are shown for it."""

    path: str
    declarations: Sequence[Declaration]


@dataclass(frozen=True)
class CodeMap:
    """The build files and the source files that matter to a topic, and their listing."""

    build: Sequence[str]
    files: Sequence[MappedFile]
    text: str  # whole lines, safe to print
    skipped: Sequence[str] = ()  # for each source file that could not be read, the cause


def code_map(
    symbols: Symbols, git: Git, topic: str, budget: int, progress: index.Progress | None = None
) -> CodeMap:
    """Return the map for a topic, in at most `budget` tokens.

    This raises OutOfTime if the view's deadline passes, and a later call goes on from there.
    """
    view, parsed_topic = symbols.view, Topic(topic)
    intent = read_intent(parsed_topic.text)
    only_about_code = intent.is_specific and not intent.about_building
    only_about_building = intent.about_building and not intent.is_specific
    build = [] if only_about_code else build_files(view.tree)
    if build and only_about_building:
        build, heading = _build_line(build, budget)
        return CodeMap(build, [], heading)
    build, heading = _build_line(build, max(budget // 4, min(budget, _LEAST_FOR_BUILD_LINE)))

    indexed = index.look_up(symbols, parsed_topic.terms, progress)
    ranking = Ranking(symbols, parsed_topic, indexed, recent_commits(view, git))
    count = min(max(budget // _TOKENS_A_FILE, _FEWEST_FILES), _MOST_FILES)
    if intent.is_specific or intent.about_building:
        readings = ranking.best_files(count)
    else:
        readings = ranking.central_files(count)
    declarations = {path: reading.declarations() for path, reading in readings.items()}
    files, lines = _file_lines(declarations, budget - count_tokens(heading))
    return CodeMap(build, files, heading + lines, indexed.skipped)


def count_source_files(tree: Tree) -> int:
    """Return how many files of code the map would choose from."""
    paths = source_files_in(tree)
    return tree.derived("count of code files", lambda: sum(map(has_code_ending, paths)))


def prepare(symbols: Symbols, git: Git) -> None:
    """Make all that a map needs, or bring it up to date."""
    index.look_up(symbols, [])
    recent_commits(symbols.view, git)


def _build_line(paths: Sequence[str], budget: int) -> tuple[list[str], str]:
    """Return as many of the build files as fit the budget, and their line."""
    for count in range(len(paths), 0, -1):
        line = defused(f"build and CI: {', '.join(paths[:count])}") + "\n"
        if count_tokens(line) <= budget:
            return list(paths[:count]), line
    return [], ""


def _file_lines(
    files: Mapping[str, Iterable[Declaration]], budget: int
) -> tuple[list[MappedFile], str]:
    """Return as many files and declarations as fit, both in the order given, and their lines.

    Each file gets a line before any gets a second declaration.
    """
    shown: dict[str, list[Declaration]] = {}
    lines: dict[str, str] = {}
    tokens_left = budget

    def try_showing(path: str, declarations: list[Declaration]) -> bool:
        nonlocal tokens_left
        line = file_line(path, declarations) + "\n"
        extra_tokens = count_tokens(line) - count_tokens(lines.get(path, ""))
        if extra_tokens > tokens_left:
            return False
        tokens_left -= extra_tokens
        shown[path], lines[path] = declarations, line
        return True

    waiting: dict[str, list[Declaration]] = {}
    generosity = min(max(1, budget // MAP_BUDGET), _MOST_GENEROUS)
    for rank, (path, declarations) in enumerate(files.items()):
        most = _MOST_DECLARATIONS[min(rank, len(_MOST_DECLARATIONS) - 1)] * generosity
        usable = (each for each in declarations if len(each.name) <= _LONGEST_NAME)
        candidates = list(islice(usable, most))
        fits = try_showing(path, candidates[:1])
        if not fits and rank == 0:  # the best file is worth naming even by itself
            fits = try_showing(path, [])
        if not fits:
            break
        waiting[path] = candidates
    while waiting:
        for path, candidates in list(waiting.items()):
            count = len(shown[path]) + 1
            if count > len(candidates) or not try_showing(path, candidates[:count]):
                del waiting[path]
    return [MappedFile(path, shown[path]) for path in shown], "".join(lines.values())
