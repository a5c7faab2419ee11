"""Which references are meant as the names of declarations, and which declarations fit them."""

from __future__ import annotations

import posixpath
import re
import sys
from typing import NamedTuple

from aletheia.code.declaration import Declaration, leaf_of
from aletheia.code.languages import is_code, language_of
from aletheia.code.names import dotted
from aletheia.instructions.audit.references import FENCE, LINK, PROSE, WHOLE_SPAN, Reference
from aletheia.instructions.audit.worktree_index import is_sample
from aletheia.instructions.audit.written_paths import has_usual_ending
from aletheia.text.wordlists import word_sets

_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_IN_FILE = re.compile(r"(.+?\.\w+)(?:::|[:#])([A-Za-z_].*)")
_SEVERAL_WORDS = re.compile(r"[A-Za-z0-9]_+[A-Za-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_KINDS = "function|method|class|struct|interface|trait|enum|helper|decorator|constant|fixture|type"
_KIND_BEFORE = re.compile(rf"(?i)\b(?:{_KINDS})s?\W{{1,4}}$")
_KIND_AFTER = re.compile(rf"\W{{1,4}}(?:{_KINDS})\b")
_DECLARED_HERE = re.compile(r"\b(?:def|class|func|fn|function|const|let|var|type|interface) +$")
_PRODUCTS = word_sets("audit")["products"]


class WrittenName(NamedTuple):
    """The name of a declaration, as a document gives it."""

    leaf: str
    qualifiers: tuple[str, ...] = ()  # types, modules, packages or variables
    file: str = ""  # the ending of its file's path, if that is given
    is_plain: bool = False  # nothing but a capital or a nearby file marks it as a name

    @property
    def is_member_of_a_type(self) -> bool:
        return bool(self.qualifiers) and self.qualifiers[-1][0].isupper()

    def may_be_in(self, path: str) -> bool:
        """Return whether a file at this path could declare the name."""
        if self.file and not f"/{path}".endswith("/" + self.file):
            return False
        return is_code(path)

    def is_in_module(self, path: str) -> bool:
        """Return whether the qualifiers that are not types are parts of the path, in order."""
        modules = [part for part in self.qualifiers if not part[0].isupper()]
        # Each test of `in` consumes the iterator up to its match.
        remaining_parts = iter(posixpath.splitext(path)[0].replace("-", "_").split("/"))
        return all(module in remaining_parts for module in modules)

    def fits(self, path: str, declaration: Declaration, code: bytes) -> bool:
        """Return whether the name can mean this declaration, whose text is `code`."""
        *owners, leaf = declaration.name.split(".")
        if leaf != self.leaf or _is_borrowed(path, declaration, code):
            return False
        if self.file:
            return True
        if not self.qualifiers:
            return self._fits_unqualified(path, declaration.kind, is_member=bool(owners))
        if owners:
            return self._fits_owner(owners[-1])
        if self.is_member_of_a_type or not self.is_in_module(path):
            return False
        return _has_several_words(leaf) or not is_sample(path)

    def _fits_owner(self, owner: str) -> bool:
        written = self.qualifiers[-1]
        if written == owner:
            return True
        is_instance = written.islower() and owner.lower().endswith(written.replace("_", ""))
        return is_instance and _has_several_words(self.leaf)

    def _fits_unqualified(self, path: str, kind: str, is_member: bool) -> bool:
        if is_sample(path):  # where names of other people's code are mimicked
            return _has_several_words(self.leaf) and not is_member and kind != "value"
        if self.is_plain:
            return not is_member and kind == "type"
        return _has_several_words(self.leaf) or kind in ("function", "type") or self.leaf.isupper()


def name_of(reference: Reference) -> WrittenName | None:
    """Return the name that a reference is meant as, if its form or surroundings show one."""
    if reference.style in (LINK, WHOLE_SPAN) or reference.after.startswith(("{", "=")):
        return None
    if reference.ends_in_a_wildcard:
        return None
    file, text = _split_off_file(reference.text)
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
    if reference.style == FENCE:
        return name if _is_used_by_example(reference, leaf) else None
    return _in_prose_or_a_span(reference, name)


def _in_prose_or_a_span(reference: Reference, name: WrittenName) -> WrittenName | None:
    if _is_telling(name.leaf) or reference.after.startswith("()"):
        return name
    if reference.style == PROSE:
        return None
    if _is_called(reference):
        return name
    return _by_surroundings(reference, name)


def _split_off_file(text: str) -> tuple[str, str]:
    """Return the file, if any, and the name of a text such as `app/store.py::load`."""
    match = _IN_FILE.fullmatch(text)
    if match and is_code(match[1]):
        return match[1].removeprefix("./"), match[2]
    return "", text


def _is_used_by_example(reference: Reference, leaf: str) -> bool:
    """Return whether a code block uses the name: it also makes up names, and calls others'."""
    if not _is_telling(leaf) or _DECLARED_HERE.search(reference.before):
        return False
    return _is_called(reference) or leaf[0].isupper() or "import " in reference.before


def _by_surroundings(reference: Reference, name: WrittenName) -> WrittenName | None:
    """Return the name for a simple word in backticks, if something around it marks it as one."""
    before, after = reference.before, reference.after
    is_whole_span = before.endswith("`") and after.startswith("`")
    if not is_whole_span:
        return None
    if name.qualifiers or _KIND_BEFORE.search(before) or _KIND_AFTER.match(after):
        return name
    if name.leaf.istitle():
        return None if name.leaf in _PRODUCTS else name._replace(is_plain=True)
    for file in re.findall(r"[\w./-]+\.\w+", f"{after} {before}"):
        if is_code(file):
            return name._replace(file=file, is_plain=True)
    return None


def _is_called(reference: Reference) -> bool:
    return reference.after.startswith("(") and not reference.after.startswith("(s)")


def _has_several_words(leaf: str) -> bool:
    return bool(_SEVERAL_WORDS.search(leaf))


def _is_telling(leaf: str) -> bool:
    """Return whether a word's form alone shows that it is a name in code."""
    return _has_several_words(leaf) and leaf not in _PRODUCTS


def _is_borrowed(path: str, declaration: Declaration, code: bytes) -> bool:
    """Return whether a variable only stands for another of its name, or for the environment's."""
    if declaration.kind not in ("value", "field"):
        return False
    language = language_of(path)
    if language and language.name == "bash":
        return True
    leaf = re.escape(leaf_of(declaration.name).encode())
    repeats_its_name = len(re.findall(rb"\b%s\b" % leaf, code)) > 1
    return repeats_its_name or b"require(" in code
