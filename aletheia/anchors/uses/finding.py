"""The dependencies of some lines as they are today, and which of them are worth storing."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from aletheia.anchors.quote.likeness import code_of, words_of
from aletheia.anchors.quote.quoted import LineRange
from aletheia.anchors.quote.runs import Statements
from aletheia.anchors.uses import dependency as kinds
from aletheia.anchors.uses.dependency import Dependency
from aletheia.code.bindings import digest_of
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import is_code
from aletheia.code.sources import CONTENT, Sources
from aletheia.code.symbols import Symbols
from aletheia.text.display import lines_of, shorten

# In lines of code. Longer callees change under true claims as often as under false ones.
_LONGEST_CALLEE = 10
_LONGEST_NAMED_CALLEE = 40
_LONGEST_VALUE = 200
_FEW_WILDCARDS = 3
_LONGEST_LINE = 300


def dependencies_of(
    symbols: Symbols, quote: LineRange, claim: str, wanted: Collection[str] | None = None
) -> tuple[list[Dependency], list[str]]:
    """Return them, and the files of settings that led to them. Raises if a file is out of reach.

    Given `wanted` words, only the names that have one are followed into other files.
    """
    asked = digest_of(claim, wanted is None or sorted(wanted))
    key = symbols.view.key(quote.path, f"uses:{quote.path}:{quote.start}:{quote.end}:{asked}")
    answers, rows = symbols.view.cache.get(key) or (None, [])
    if answers is None or not Sources(symbols).still_answers(answers):
        sources = Sources(symbols)
        found = _found(sources, quote, claim, wanted)
        distinct = {(each.kind, each.name, each.path, each.at, each.digest): each for each in found}
        rows = [vars(replace(each, lines=list(each.lines))) for each in distinct.values()]
        answers = list(sources.answers.items())
        symbols.view.cache.put(key, (answers, rows))
    read = [question[1] for question, _ in answers if question[0] == CONTENT]
    return [Dependency(**row) for row in rows], [path for path in read if path.endswith(".json")]


def _found(
    sources: Sources, quote: LineRange, claim: str, wanted: Collection[str] | None
) -> list[Dependency]:
    # These are slow to load, and are needed only where the cache has no answer.
    from aletheia.anchors.uses.names import NameDependencies
    from aletheia.anchors.uses.surroundings import Surroundings, of_settings

    statements = Statements.of(sources.symbols, quote.path)
    run = [at for at, each in enumerate(statements.all) if quote.start <= each.start <= quote.end]
    run = run or list(statements.at_lines(quote.start, quote.end))  # for a part of a statement
    if not run:
        return []
    around = Surroundings(statements, run[0])
    if not is_code(quote.path):
        return [*of_settings(statements, quote), *around.conditions()]
    names = NameDependencies(sources, quote, around)
    quoted = [statements.all[position] for position in run]
    words = {word.lower() for each in quoted for word in each.words} | set(words_of(claim.lower()))
    return [
        *names.read(wanted),
        *names.wildcards(),
        *names.overrides(words),
        *names.decorators(quoted[0].start_byte, quoted[-1].start_byte + 1),
        *around.wrappers(quote.end),
        *around.conditions(),
        *names.types(),
    ]


def numbered_code(symbols: Symbols, home: str, dependency: Dependency) -> dict[int, str]:
    """Return the lines of one of today's, without comments, credentials, blanks or margin."""
    if not dependency.lines:
        return {}
    lines = lines_of(symbols.code(dependency.path or home))
    numbers = [each for each in dependency.lines if "".join(lines[each - 1 : each]).strip()]
    kept = [shorten(lines[number - 1].rstrip(), _LONGEST_LINE) for number in numbers]
    return dict(zip(numbers, textwrap.dedent("\n".join(kept)).split("\n"), strict=False))


def worth_storing(
    symbols: Symbols, quote: LineRange, claim: str, found: Sequence[Dependency]
) -> list[Dependency]:
    """Return those to store, with their text. A name's dependencies are kept or left together."""
    private = symbols.view.private_paths({each.path for each in found if each.path})
    left_out = {each.name for each in found if each.path in private}
    claim_words = set(words_of(claim))
    quoted = " ".join(code_of(symbols, quote))
    stored = []
    sizes: Counter[str] = Counter()  # of a callee with its overloads, any of which may be meant
    for each in found:
        code = [] if each.name in left_out else [*numbered_code(symbols, quote.path, each).values()]
        if each.kind == kinds.FUNCTION:
            sizes[each.name] += len(code)
            is_named = leaf_of(each.name) in claim_words
            if sizes[each.name] > (_LONGEST_NAMED_CALLEE if is_named else _LONGEST_CALLEE):
                left_out.add(each.name)
        elif each.kind == kinds.VALUE and len(code) > _LONGEST_VALUE:
            left_out.add(each.name)
        is_idle = each.kind == kinds.WILDCARDS and not _may_matter(code, f"{claim} {quoted}")
        stored.append(each.stored([] if is_idle or each.kind == kinds.SHADOWED else code))
    named = (kinds.FUNCTION, kinds.VALUE)
    return [
        each
        for each in stored
        if each.name not in left_out or (each.kind not in named and each.path not in private)
    ]


def _may_matter(wildcards: list[str], text: str) -> bool:
    """Tell whether there are few enough to blame one, or the text seems to speak of one."""
    last_words = (re.findall(r"[A-Za-z]{4,}", line)[-1:] for line in wildcards)
    is_named = any(word.lower() in text.lower() for words in last_words for word in words)
    return is_named or len(wildcards) <= _FEW_WILDCARDS
