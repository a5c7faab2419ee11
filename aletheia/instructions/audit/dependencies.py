"""Stated packages and versions that the manifests rule out."""

import re
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from packaging.version import Version

from aletheia.code.languages import has_code_ending
from aletheia.documents.markdown import ITEM, ROW
from aletheia.instructions import manifests
from aletheia.instructions.audit.losses import LossHistory, LostEntry
from aletheia.instructions.audit.references import Reports, Sentence
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample, line_around
from aletheia.instructions.manifests import DEPENDENCY, RELEASE, REQUIRED, ManifestEntry, plain_name
from aletheia.instructions.phrases import has_phrase, has_usual_ending, is_placeholder
from aletheia.repo.paths import base_name
from aletheia.repo.roles import is_generated

_PACKAGE = r"@?[A-Za-z][\w./-]*\w"
_SURELY_A_PACKAGE = re.compile(r"(?:@[^_]*/|github\.com/(?:[^_]*/)?)?[^_./]+")
_OPENS_AN_ITEM = re.compile(rf"[|*`\s]*({_PACKAGE})[*`]*(?=\s*$|\s*[:(|>=~^—–]|\s+-\s|\s+v?\d)")
_IN_BACKTICKS = re.compile(rf"`({_PACKAGE})(?:[>=~^@][\d=.]+)?`")
_CAPITALISED = re.compile(r"(?<![\w`./-])([A-Z][A-Za-z]{2,}(?:\.js)?)(?![\w`/-]|\.\w)")
_IMPORTS = re.compile(rb"(?:import|from|require|use|extern)\b")
_LEAST_DECLARED = 2  # of a list's names, before the others count as missing
_STATED = re.compile(
    r"""(?<![\w./@-]) (?P<name>@?[A-Za-z][\w./-]*?) [*`]*
        (?P<gap> [ ]version[*:]*[ ] | [*:]*[ ]\(? | [ ]*\|[ ]* | (?=[>=@^~]) ) [*`]*
        (?P<operator>>=|≥|==|@|\^|~=?)?[ ]? v?
        (?P<number>\d{1,4}(?:\.\d{1,4}){0,2}) (?:\.[x*])?
        (?P<plus>\+|[*`]*[ ](?:or|and)[ ](?:later|higher|newer|above|up))?
        (?![\w%/–-]|\.\w)""",
    re.VERBOSE,
)
_OWN = re.compile(
    r"(?i)^\W*((?:current|latest|project|package) )?(?:version|release|status)(?: is)?[*:|` ]+"
    r"(v?(\d+\.\d+\.\d+))(?![\w+-]|\.\w)"
)
_CLAUSE = re.compile(r"(\^|~=?|[<>!=]=?=?)? *v?(\d+(?:\.\d+)*)(?:\.[x*])*(?:[-+][\w.+-]+)?")


class _Mention(NamedTuple):
    sentence: Sentence
    offset: int
    name: str
    is_listed: bool  # as a package of a stack, and not just a word that may name one


def stale_dependencies(
    sentences: list[Sentence], today: WorkTreeIndex, history: LossHistory
) -> Reports:
    """Yield a report for each package that was dropped, or is missing from a list of real ones."""
    catalogue = today.catalogue
    loss_of = cache(partial(_loss, history=history))
    for _, section in groupby(sentences, key=lambda each: (each.file, each.passage.headings)):
        meant = [sentence for sentence in section if sentence.is_unqualified]
        mentions = [mention for sentence in meant for mention in _mentions_in(sentence)]
        listed = {mention.name for mention in mentions if mention.is_listed}
        declared = [name for name in listed if catalogue.packages_called(name)]
        is_a_real_list = len(declared) >= max(_LEAST_DECLARED, len(listed) / 3)
        for mention in mentions:
            name = mention.name
            if catalogue.packages_called(name) or has_usual_ending(name.removesuffix(".js")):
                continue
            if is_placeholder(name) or today.has_ending(name):
                continue
            if loss := loss_of(name):
                reason = f"({loss[0].file}) {loss[1]}"
            elif _is_sure(mention, is_a_real_list, today):
                reason = "is in no manifest, and nothing imports it"
            else:
                continue
            if not _is_in_use(mention, today):
                cause = f"package {plain_name(name)}"
                yield mention.sentence.report(mention.offset, name, reason, "dependency", cause)


def _mentions_in(sentence: Sentence) -> list[_Mention]:
    text = sentence.text
    is_in_a_stack = any(has_phrase(above, "heads a stack") for above in sentence.context[-3:])
    speaks_of_use = any(has_phrase(sentence.prose, each) for each in ("uses", "heads a stack"))
    matches: dict[int, tuple[str, bool]] = {}  # by offset: the name, and whether it is listed
    if sentence.is_code:
        if sentence.passage.language in ("bash", "sh") and sentence.prose:
            comment = _CAPITALISED.finditer(text, text.rfind(sentence.prose))
            matches |= {each.start(1): (each[1], False) for each in comment}
    else:
        if is_in_a_stack or speaks_of_use:
            for form, is_listed in ((_CAPITALISED, False), (_IN_BACKTICKS, is_in_a_stack)):
                matches |= {each.start(1): (each[1], is_listed) for each in form.finditer(text)}
        opens_an_item = sentence.start == 0 and sentence.passage.kind in (ITEM, ROW)
        if is_in_a_stack and opens_an_item and (opening := _OPENS_AN_ITEM.match(text)):
            matches[opening.start(1)] = (opening[1], opening[1].islower())
    return [_Mention(sentence, start, *found) for start, found in matches.items()]


def _loss(name: str, history: LossHistory) -> LostEntry | None:
    def was_it(entry: ManifestEntry) -> bool:
        spellings = (plain_name(entry.name), plain_name(base_name(entry.name)))
        return entry.kind == DEPENDENCY and plain_name(name) in spellings

    return history.last_entry(name.removesuffix(".js"), was_it)


def _is_sure(mention: _Mention, is_a_real_list: bool, today: WorkTreeIndex) -> bool:
    """Return whether a name that history never declared is still surely meant as a package."""
    name, sentence = mention.name, mention.sentence
    if not name.islower() or not _SURELY_A_PACKAGE.fullmatch(name) or not sentence.is_firm:
        return False
    span = re.escape(f"`{name}`")
    if re.search(rf"(?i)depends on {span}|{span} (?:library|crate|dependency)", sentence.text):
        return bool(today.catalogue.of_kind(DEPENDENCY))
    return mention.is_listed and is_a_real_list


def _is_in_use(mention: _Mention, today: WorkTreeIndex) -> bool:
    """Return whether the project may use it undeclared: as an import, a program or a service."""
    name = mention.name.removesuffix(".js")
    spellings = {name, name.lower(), name.lower().replace("-", "_"), name.lower().replace("-", ".")}
    for spelling in sorted(spellings):
        for path in today.mentioning(spelling):
            if is_generated(path) or base_name(path) == "go.sum":
                continue
            has_imports = has_code_ending(path) and not path.endswith(".sh")
            is_plain_use = not (mention.is_listed and has_imports)
            if is_plain_use and spelling.isalnum():
                return True
            source, word = today.source(path), spelling.encode()
            if word in source and (is_plain_use or _imports(source, word)):
                return True
    return False


def _imports(source: bytes, package: bytes) -> bool:
    """Return whether code imports the package, or has a string or a path that starts with it."""
    for match in re.finditer(re.escape(package) + rb"(?![A-Za-z0-9])", source):
        line = line_around(source, match.start())
        is_quoted = source[match.start() - 1 : match.start()] in (b'"', b"'", b"/")
        if is_quoted or b"::" in line or _IMPORTS.match(line.lstrip()):
            return True
    return False


def stale_versions(sentence: Sentence, today: WorkTreeIndex) -> Reports:
    """Yield a report for each version in a sentence that no manifest admits."""
    for match in () if sentence.is_code else _STATED.finditer(sentence.text):
        if not sentence.is_set_in_this_project or has_phrase(sentence.prose, "dates"):
            return
        is_floor = bool(match["plus"]) or match["operator"] in (">=", "≥")
        declared = _declaring(match, is_floor, today)
        if not declared or not _is_a_version(match, sentence, declared[0]):
            continue
        if any(admits(entry, match["number"], or_older=is_floor) for entry in declared):
            continue
        entry = declared[0]
        written = " ".join(re.sub(r"[*`|(:]", " ", match[0]).split())
        reason = f"is not what {entry.file} has: {entry.name} {entry.value}"
        yield sentence.report(match.start(), written, reason, "version", f"version of {entry.name}")


def stale_release(sentence: Sentence, today: WorkTreeIndex, history: LossHistory) -> Reports:
    """Yield a report if the version given as the project's own is one that it has left behind."""
    match = _OWN.match(sentence.text)
    if not match or sentence.is_code or not sentence.is_set_in_this_project:
        return
    is_called_current, written, number = match.groups()
    releases = today.catalogue.of_kind(RELEASE)
    may_be_the_documents = number.endswith(".0.0") and not is_called_current
    if may_be_the_documents or any(entry.value == number for entry in releases):
        return
    former = history.last_entry(number, lambda old: (old.kind, old.value) == (RELEASE, number))
    for entry in releases:
        if former and entry.file == former[0].file:
            reason = f"is not the version in {entry.file}: {entry.value}"
            yield sentence.report(0, written, reason, "version", "own version")


def _declaring(match: re.Match[str], is_floor: bool, today: WorkTreeIndex) -> list[ManifestEntry]:
    """Return the entries that a stated version can be held against."""
    name = plain_name(match["name"])
    name = manifests.USUAL_NAMES.get(name, name)
    tools = today.catalogue.of_kind(REQUIRED, manifests.PINNED)
    if tools := [each for each in tools if each.name == name and not is_sample(each.file)]:
        # That developers use a newer version does not rule out an older one.
        return [each for each in tools if each.kind == REQUIRED or not is_floor]
    if match["plus"] or name in ("node", "go", "python", "rust", "bun"):
        return []  # "React 18+" stays true with 19, and @types/node is not Node
    packages = today.catalogue.packages_called(match["name"])
    if any(package.kind != DEPENDENCY for package in packages):
        return []
    return [each for each in packages if plain_name(each.name) in (name, name + "css")]


def _is_a_version(match: re.Match[str], sentence: Sentence, entry: ManifestEntry) -> bool:
    """Return whether the number is a version of the package, and no count or a protocol's."""
    number, operator = match["number"], match["operator"]
    # A tilde before a whole number mostly means "about".
    is_marked = (operator and (operator != "~" or "." in number)) or f"v{number}" in match[0]
    if is_marked or (entry.kind != DEPENDENCY and "." in number):
        return True
    around = (sentence.prose, *sentence.context)
    is_in_a_stack = any(has_phrase(text, "heads versions") for text in around)
    return is_in_a_stack and (match["name"][0].isupper() or "." in number)


def admits(entry: ManifestEntry, stated: str, *, or_older: bool = False) -> bool:
    """Return whether some admitted version starts so: ^18.2 admits 18 and 18.3, but not 18.1.

    A range that cannot be read admits any.
    """
    bare = "^" if (entry.tool, entry.kind) == (manifests.CARGO, DEPENDENCY) else "=="
    for alternative in entry.value.split("||"):
        if _CLAUSE.sub("", alternative).strip(", "):
            return True
        clauses = [(operator or bare, bound) for operator, bound in _CLAUSE.findall(alternative)]
        if or_older:
            clauses = [(">=", bound) for operator, bound in clauses if operator[0] not in "<!"]
        if all(_meets(Version(stated), operator, Version(bound)) for operator, bound in clauses):
            return True
    return False


def _meets(version: Version, operator: str, limit: Version) -> bool:
    stated, bound = version.release, limit.release
    if operator == "<":
        return version < limit
    if operator.startswith("<"):  # for npm and Cargo, `<=20` takes in every 20.x
        return stated[: len(bound)] <= bound
    if operator.startswith("!"):
        return stated != bound
    # The numbers with which a later version must start.
    fixed = {">": 0, ">=": 0, "^": 1 if bound[0] else 2, "~": 2, "~=": len(bound) - 1}
    start = bound[: fixed.get(operator)][: len(stated)]
    return stated >= bound[: len(stated)] and stated[: len(start)] == start
