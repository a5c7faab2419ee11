"""Which references are names of declarations, and which of those the work tree surely lacks."""

import posixpath
import re
import sys
from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

from aletheia.code.declaration import Declaration, leaf_of, owner_of
from aletheia.code.languages import is_code, language_of
from aletheia.code.names import dotted
from aletheia.code.words import words_in
from aletheia.documents.markdown import Document
from aletheia.errors import Unreadable
from aletheia.history.tracing.similarity import DeclaredCode
from aletheia.instructions.audit.references import Kind, Reference, Reports, Sentence
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample, spellings
from aletheia.instructions.manifests import DEPENDENCY, NPM, PACKAGE
from aletheia.instructions.phrases import WORDS, has_phrase, has_usual_ending, is_placeholder
from aletheia.repo.roles import is_test
from aletheia.text.terms import identifier_parts

_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_IN_FILE = re.compile(r"(.+?\.\w+)(?:::|[:#])([A-Za-z_].*)")
_SEVERAL_WORDS = re.compile(r"[A-Za-z0-9]_+[A-Za-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_KINDS = "function|method|class|struct|interface|trait|enum|helper|decorator|constant|fixture|type"
_KIND_BEFORE = re.compile(rf"(?i)\b(?:{_KINDS})s?\W{{1,4}}$")
_KIND_AFTER = re.compile(rf"\W{{1,4}}(?:{_KINDS})\b")
_DECLARED_HERE = re.compile(r"\b(?:def|class|func|fn|function|const|let|var|type|interface) +$")
_MOST_FILES = 30
_IMPORTS = (
    re.compile(r"""\bimport (?P<names>[\w\s{},*]{1,500}) from ["'](?P<module>[^"'\n]+)"""),
    re.compile(r"\bfrom (?P<module>[\w.]+) import (?P<names>\([\w\s,]+|[\w, ]+)"),
)
_INHERITS = re.compile(rb"\w(?:\[.*\])?\(\s*(?!object\b|\))|\b(?:extends|implements)\b|\s[:<]\s")
_DECLARES = (
    rb"\b(?:def|class|func|fn|fun|function|type|struct|interface|enum|trait|export const) +"
    rb"(?:\([^()]*\) *)?%s\b"
)
_HAS_A_BASE = rb"\bclass +%s\b *(?:\(\w|extends|<.*> *extends|:[ \t]*(?:[A-Z]|public))"
_SIGNATURE = re.compile(r"(\w+)\((\w+(?:[=:][^,()]+)?(?:, \w+(?:[=:][^,()]+)?)+)\)")
_TAKES_ANY = re.compile(rb"[(,]\s*\*\*?\w")


class WrittenName(NamedTuple):
    """The name of a declaration, as a document gives it."""

    leaf: str
    qualifiers: tuple[str, ...] = ()  # types, modules, packages or variables
    file: str = ""  # the ending of its file's path, if that is given
    is_plain: bool = False  # nothing but a capital or a nearby file marks it as a name

    @property
    def is_member_of_a_type(self) -> bool:
        return bool(self.qualifiers) and self.qualifiers[-1][0].isupper()

    def is_in_module(self, path: str) -> bool:
        """Return whether the qualifiers that are not types are parts of the path, in order."""
        modules = [part for part in self.qualifiers if not part[0].isupper()]
        # Each test of `in` consumes the iterator up to its match.
        remaining_parts = iter(posixpath.splitext(path)[0].replace("-", "_").split("/"))
        return all(module in remaining_parts for module in modules)

    def fits(self, path: str, declaration: Declaration, code: bytes) -> bool:
        """Return whether the name can mean this declaration, whose text is `code`."""
        *owners, leaf = declaration.name.split(".")
        if leaf != self.leaf or _is_an_alias(path, declaration, code):
            return False
        if self.file:
            return True
        if not self.qualifiers:
            return self._fits_unqualified(path, declaration.kind, is_member=bool(owners))
        if owners:
            written, owner = self.qualifiers[-1], owners[-1]
            is_instance = written.islower() and owner.lower().endswith(written.replace("_", ""))
            return written == owner or (is_instance and _has_several_words(leaf))
        if self.is_member_of_a_type or not self.is_in_module(path):
            return False
        return _has_several_words(leaf) or not is_sample(path)

    def _fits_unqualified(self, path: str, kind: str, is_member: bool) -> bool:
        if is_sample(path):  # where names of other people's code are mimicked
            return _has_several_words(self.leaf) and not is_member and kind != "value"
        if self.is_plain:
            return not is_member and kind == "type"
        return _has_several_words(self.leaf) or kind in ("function", "type") or self.leaf.isupper()


def name_of(reference: Reference) -> WrittenName | None:
    """Return the name that a reference is meant as, if its form or surroundings show one."""
    is_unfinished = reference.after.startswith(("{", "=")) or reference.ends_in_a_wildcard
    if reference.style in ("link", "whole span") or is_unfinished:
        return None
    file, text = "", reference.text
    if (in_file := _IN_FILE.fullmatch(text)) and is_code(in_file[1]):  # as in `app/store.py::load`
        file, text = in_file[1].removeprefix("./"), in_file[2]
    is_a_file = has_usual_ending(text) and not _is_called(reference)
    if is_a_file or reference.is_rejected:
        return None
    text = dotted(text.lstrip("@."))
    if not _NAME.fullmatch(text):
        return None
    *qualifiers, leaf = text.split(".")
    if leaf.startswith("__") or (qualifiers and qualifiers[0] in sys.stdlib_module_names):
        return None
    qualifiers = [part for part in qualifiers if part not in ("self", "this")]
    name = WrittenName(leaf, tuple(qualifiers), file)
    if file or (name.is_member_of_a_type and not is_code(text)):
        return name
    if reference.style == "fence":  # an example also makes up names, and calls other people's
        is_used = _is_called(reference) or leaf[0].isupper() or "import " in reference.before
        is_made_up = _DECLARED_HERE.search(reference.before)
        return name if is_used and _is_distinctive(leaf) and not is_made_up else None
    if _is_distinctive(leaf) or reference.after.startswith("()"):
        return name
    if reference.style == "prose":
        return None
    return name if _is_called(reference) else _by_surroundings(reference, name)


def _by_surroundings(reference: Reference, name: WrittenName) -> WrittenName | None:
    """Return the name for a simple word in backticks, if something around it marks it as one."""
    before, after = reference.before, reference.after
    if not before.endswith("`") or not after.startswith("`"):
        return None
    if name.qualifiers or _KIND_BEFORE.search(before) or _KIND_AFTER.match(after):
        return name
    if name.leaf.istitle():
        return None if name.leaf in WORDS["products"] else name._replace(is_plain=True)
    files = list(filter(is_code, re.findall(r"[\w./-]+\.\w+", f"{after} {before}")))
    return name._replace(file=files[0], is_plain=True) if files else None


def _is_called(reference: Reference) -> bool:
    return reference.after.startswith("(") and not reference.after.startswith("(s)")


def _has_several_words(leaf: str) -> bool:
    return bool(_SEVERAL_WORDS.search(leaf))


def _is_distinctive(leaf: str) -> bool:
    """Return whether a word's form alone shows that it is a name in code."""
    return _has_several_words(leaf) and leaf not in WORDS["products"]


def _is_an_alias(path: str, declaration: Declaration, code: bytes) -> bool:
    """Return whether a variable only stands for another of its name, or for the environment's."""
    if declaration.kind not in ("value", "field"):
        return False
    language = language_of(path)
    if language and language.name == "bash":
        return True
    leaf = re.escape(leaf_of(declaration.name).encode())
    repeats_its_name = len(re.findall(rb"\b%s\b" % leaf, code)) > 1
    return repeats_its_name or b"require(" in code


def is_still_used(today: WorkTreeIndex, name: WrittenName) -> bool:
    """Return whether the work tree may have what the name stands for."""
    leaf, qualifiers = name.leaf, name.qualifiers
    if name.file and not name.is_plain:
        homes = today.files_ending(name.file)  # one that is gone is reported as a lost path
        return not homes or today.uses(leaf, [at for at in today.mentioning(leaf) if at in homes])
    if not today.uses(leaf):
        return False
    if not qualifiers or today.uses(f"{qualifiers[-1]}.{leaf}"):
        return True
    if name.is_member_of_a_type:
        try:
            return _is_member(today, qualifiers[-1], leaf)
        except Unreadable:
            return True
    names_a_module = any(is_code(path) and name.is_in_module(path) for path in today.files)
    return not names_a_module or any(map(name.is_in_module, today.mentioning(leaf)))


def own_names(today: WorkTreeIndex, references: list[Reference]) -> dict[Reference, WrittenName]:
    """Return the name in each reference that has one, unless its document imports it."""
    imported_by = cache(partial(_imported_from_elsewhere, today))
    names = {}
    for reference in references:
        name = name_of(reference)
        imported = imported_by(reference.sentence.document)
        if name and imported.isdisjoint([name.leaf, *name.qualifiers]):
            names[reference] = name
    return names


def _imported_from_elsewhere(today: WorkTreeIndex, document: Document) -> set[str]:
    """Return the names that a document's examples import from other people's packages."""
    names: set[str] = set()
    for form in _IMPORTS:
        for match in form.finditer(document.text):
            if not _is_own_module(today, match["module"]):
                names.update(re.findall(r"\w+", match["names"]))
    return names


def _is_own_module(today: WorkTreeIndex, module: str) -> bool:
    package = re.split(r"[./]", module)[0]
    entries = [each for each in today.catalogue.of_kind(PACKAGE, DEPENDENCY) if each.tool == NPM]
    kinds = {entry.kind for entry in entries if entry.name.partition("/")[0] == package}
    if package in ("", "@", "~") or PACKAGE in kinds:
        return True
    return not kinds and (today.has_ending(package) or today.has_ending(package + ".py"))


def _is_member(today: WorkTreeIndex, owner: str, leaf: str) -> bool:
    """Return whether a type may have a member whose bare name is still in use somewhere."""
    if not today.uses(owner):
        return False
    header = re.compile(rb"(?:class|struct|type|interface|enum|object) +%s\b.*" % owner.encode())
    paths = filter(is_code, today.mentioning(owner))
    homes = [path for path in paths if header.search(today.source(path))]
    files_with_leaf = list(filter(is_code, today.mentioning(leaf)))
    if not homes or len(files_with_leaf) > _MOST_FILES:
        return True
    types = [DeclaredCode(today.symbols, path, owner) for path in homes]
    for code in types:
        if not code.declarations or leaf.encode() in code.words:
            return True
        first_line = header.search(today.source(code.path), code.declarations[0].start_byte)
        if not first_line or _INHERITS.search(first_line[0]):
            return True
    # The member may be declared outside its type, or belong to a type that is embedded in it.
    today.symbols.prepare(files_with_leaf)
    declared = [name for path in files_with_leaf for name in today.symbols.names(path)]
    owners = {leaf_of(owner_of(name)).encode() for name in declared if leaf_of(name) == leaf}
    return any(not owners.isdisjoint(code.words) for code in types)


class MissingNames:
    """Judges the names that nothing uses today, and that history does not explain."""

    def __init__(self, names: dict[Reference, WrittenName], today: WorkTreeIndex) -> None:
        self._names = names
        self._today = today
        self._by_section: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._subjects: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_sentence: dict[Sentence, set[str]] = defaultdict(set)
        for reference, name in names.items():
            if reference.style != "fence":
                self._by_section[reference.section].add(name.leaf)
                self._by_sentence[reference.sentence].add(name.leaf)
            if reference.opens_an_item:
                self._subjects[reference.section].add(name.leaf)

    def among(self, unused: list[Reference], once_used: set[str], copied: set[str]) -> Reports:
        """Yield the reports on `unused`. The project's code once had the words `once_used`."""
        for reference in unused:
            name, sentence = self._names[reference], reference.sentence
            if name.is_plain or is_placeholder(name.leaf) or not sentence.is_set_in_this_project:
                continue
            if name.file:
                may_be_inherited = name.qualifiers and self._today.uses(name.leaf)
                if "::" in reference.text and not may_be_inherited:
                    kind: Kind = "test" if is_test(name.file) else "name"
                    yield reference.report(kind, reference.text, f"is not in {name.file}")
            elif sentence.file not in copied:
                is_missing = self._is_missing_member if name.qualifiers else self._is_missing
                if is_missing(reference, name, name.leaf in once_used):
                    yield reference.report("name", name.leaf, "is nowhere in the code")

    def _is_missing(self, reference: Reference, name: WrittenName, was_used: bool) -> bool:
        leaf = name.leaf
        is_in_backticks = reference.style == "span" and reference.before.endswith("`")
        # In prose, a word that starts as GitLab or gRPC does is as likely a product's name.
        is_marked = is_in_backticks or reference.opens_an_item or not re.match("[a-z]?[A-Z]", leaf)
        if reference.style == "fence" or not is_marked or len(identifier_parts(leaf)) < 2:
            return False
        is_unqualified = reference.sentence.is_unqualified
        if was_used and is_unqualified:
            return not any(map(self._today.uses, spellings(leaf)))
        is_firm = reference.is_firm or (reference.opens_an_item and is_unqualified)
        if not is_firm or leaf.isupper() or self._today.has_in_any_spelling(leaf):
            return False
        if self._is_listed_with_real_names(reference, leaf):
            return True
        return reference.fills_its_span and self._is_among_real_names(reference, leaf)

    def _is_missing_member(self, reference: Reference, name: WrittenName, was_used: bool) -> bool:
        """Return whether the name's owner is the project's, so that its members must be here."""
        owner, leaf = name.qualifiers[-1], name.leaf
        is_a_label = re.search(r"\w:\w", reference.text)  # such as the script `build:ui`
        if not reference.is_firm or reference.style == "prose" or is_a_label:
            return False
        is_in_go_package = leaf[0].isupper() and self._is_go_package(owner)
        if len(identifier_parts(leaf)) < 2:
            return is_in_go_package and was_used and reference.fills_its_span
        if self._today.has_in_any_spelling(leaf):
            return False
        if is_in_go_package or (was_used and len(identifier_parts(owner)) > 1):
            return True
        if name.is_member_of_a_type:
            return self._is_declared(owner) and not self._has(_HAS_A_BASE, owner)
        # A module of Rust or Python has all its names written out.
        is_module = any(self._today.has_ending(owner + ending) for ending in (".rs", ".py"))
        return is_module and reference.after.startswith("(")

    def _is_listed_with_real_names(self, reference: Reference, leaf: str) -> bool:
        """Return whether it is one of a list of names, of which the others are the project's."""
        if reference.opens_an_item:
            others = self._subjects[reference.section] - {leaf}
            least = 1 if "_" in leaf else 2  # which no product's name has
        elif re.search(r",[` ]*$", reference.before) or re.match(r"[`()]*,", reference.after):
            others, least = self._by_sentence[reference.sentence] - {leaf}, 2
        else:
            return False
        is_own = self._is_declared if leaf[0].isupper() else self._is_declared_or_a_key
        return sum(map(is_own, others)) >= max(least, len(others) / 2)

    def _is_among_real_names(self, reference: Reference, leaf: str) -> bool:
        """Return whether the project declares others of its family, or most of its section's."""
        leaves = self._by_section[reference.section]
        declared = list(filter(self._is_declared, leaves))
        if sum(other.endswith(identifier_parts(leaf)[-1]) for other in declared) >= 2:
            return True
        missing = sum(not self._today.mentioning(other) for other in leaves)
        is_advice = has_phrase(reference.sentence.prose, "advises")
        return not is_advice and missing <= len(leaves) / 3 and len(declared) >= 2

    def _is_go_package(self, qualifier: str) -> bool:
        may_be_own = self._today.has_ending(qualifier) and qualifier not in WORDS["packages of go"]
        return may_be_own and self._has(rb"(?m)^package %s$", qualifier)

    def _is_declared(self, leaf: str) -> bool:
        return self._has(_DECLARES, leaf)

    def _is_declared_or_a_key(self, leaf: str) -> bool:
        """Return True also for a whole string or a word of SQL, as tools and columns are."""
        is_in_a_schema = any(path.endswith(".sql") for path in self._today.mentioning(leaf))
        return is_in_a_schema or self._is_declared(leaf) or self._has(rb"""["']%s["']""", leaf)

    def _has(self, form: bytes, word: str) -> bool:
        pattern = re.compile(form % word.encode())
        paths = list(filter(is_code, self._today.mentioning(word)))
        paths.sort(key=lambda path: word.lower() not in path.lower())
        return any(pattern.search(self._today.source(path)) for path in paths[:_MOST_FILES])


def missing_parameters(sentence: Sentence, today: WorkTreeIndex) -> Reports:
    """Yield the parameters in a sentence's opening signature that its Python function lacks.

    In other languages a caller never writes a parameter's name, so a document may choose its own.
    """
    if not sentence.spans or not sentence.text.lstrip("|* ").startswith("`"):
        return
    span = sentence.spans[0]
    signature = _SIGNATURE.fullmatch(span.text)
    if not signature or not sentence.is_set_in_this_project:
        return
    function, parameters = signature[1], re.findall(r"(?:^|, )(\w+)", signature[2])
    if not any(path.endswith(".py") for path in today.mentioning(function)):
        return
    declared = today.declarations_named(function)
    if not declared or any(b"def " not in each.text.partition(b":\n")[0] for each in declared):
        return
    code = b"\n".join(each.text for each in declared)
    words = words_in(code)
    if _TAKES_ANY.search(code) or parameters[0].encode() not in words:
        return
    for parameter in parameters:
        if "_" in parameter and parameter.encode() not in words and not is_placeholder(parameter):
            reason = f"is no parameter of {function} in {declared[0].path}"
            cause = f"{function}({parameter})"
            yield sentence.report(span.start - sentence.start, parameter, reason, "name", cause)
