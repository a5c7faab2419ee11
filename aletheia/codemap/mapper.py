"""The code map: the files that matter most to a topic, and their declarations, within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aletheia.code.languages import has_code_ending
from aletheia.code.symbols import Symbols
from aletheia.codemap import sources
from aletheia.codemap.build_files import build_files
from aletheia.codemap.commit_signals import recent_commits
from aletheia.codemap.index import SourceIndex
from aletheia.codemap.index_signals import TopicMatches
from aletheia.codemap.rank import best_files, central_files
from aletheia.codemap.render import MappedFile, build_line, file_lines
from aletheia.codemap.topic import Topic, read_intent
from aletheia.repo.git.command import Git
from aletheia.repo.tree import Tree
from aletheia.text.display import count_tokens

_TOKENS_A_FILE = 60
_FEWEST_FILES = 5
_MOST_FILES = 200
_LEAST_FOR_BUILD_LINE = 15  # in tokens; otherwise it may take a quarter of the budget


@dataclass(frozen=True)
class CodeMap:
    """The build files and the source files that matter to a topic, and their listing."""

    build: Sequence[str]
    files: Sequence[MappedFile]
    text: str  # whole lines, safe to print
    skipped: Sequence[str] = ()  # for each source file that could not be read, the cause


def code_map(
    symbols: Symbols,
    git: Git,
    topic: str,
    budget: int,
    progress: Callable[[int, int], None] | None = None,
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
        build, heading = build_line(build, budget)
        return CodeMap(build, [], heading)
    build, heading = build_line(build, max(budget // 4, min(budget, _LEAST_FOR_BUILD_LINE)))

    indexed = SourceIndex(symbols, progress).look_up(parsed_topic.terms)
    matches = TopicMatches(parsed_topic, indexed, recent_commits(view, git))
    count = min(max(budget // _TOKENS_A_FILE, _FEWEST_FILES), _MOST_FILES)
    if intent.is_specific or intent.about_building:
        readings = best_files(symbols, matches, count)
    else:
        readings = central_files(symbols, matches, count)
    declarations = {path: reading.declarations() for path, reading in readings.items()}
    files, lines = file_lines(declarations, budget - count_tokens(heading))
    return CodeMap(build, files, heading + lines, indexed.skipped)


def count_source_files(tree: Tree) -> int:
    """Return how many files of code the map would choose from."""
    paths = sources.source_files_in(tree)
    return tree.derived("count of code files", lambda: sum(map(has_code_ending, paths)))


def prepare(symbols: Symbols, git: Git) -> None:
    """Make all that a map needs, or bring it up to date."""
    SourceIndex(symbols).build()
    recent_commits(symbols.view, git)
