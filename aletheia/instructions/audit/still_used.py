"""Whether a name still means something in the work tree. In doubt, it does."""

from __future__ import annotations

import re

from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import is_code
from aletheia.code.names import names_in
from aletheia.errors import Unreadable
from aletheia.history.tracing.similarity import DeclaredCode
from aletheia.instructions.audit.references import Reference
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_names import WrittenName, name_of

_MOST_PARSED = 30
_IMPORTS = (
    re.compile(r"""\bimport (?P<names>[\w\s{},*]{1,500}) from ["'](?P<module>[^"'\n]+)"""),
    re.compile(r"\bfrom (?P<module>[\w.]+) import (?P<names>\([\w\s,]+|[\w, ]+)"),
)
_INHERITS = re.compile(rb"\w(?:\[.*\])?\(\s*(?!object\b|\))|\b(?:extends|implements)\b|\s[:<]\s")


def is_still_used(today: WorkTreeIndex, name: WrittenName) -> bool:
    """Return whether the work tree may have what the name stands for."""
    try:
        if name.file and not name.is_plain:
            return _is_used_in_its_file(today, name)
        return _is_used_anywhere(today, name)
    except Unreadable:
        return True


def own_names(today: WorkTreeIndex, references: list[Reference]) -> dict[Reference, WrittenName]:
    """Return the name in each reference that has one, unless its document imports it."""
    imported = {file: _imported_from_elsewhere(today, file) for file in today.documents}
    names = {}
    for reference in references:
        name = name_of(reference)
        if name and imported[reference.file].isdisjoint([name.leaf, *name.qualifiers]):
            names[reference] = name
    return names


def _imported_from_elsewhere(today: WorkTreeIndex, document: str) -> set[str]:
    """Return the names that a document's examples import from other people's packages."""
    names: set[str] = set()
    for form in _IMPORTS:
        for match in form.finditer(today.documents[document]):
            if not _is_own_module(today, match["module"]):
                names.update(re.findall(r"\w+", match["names"]))
    return names


def _is_used_in_its_file(today: WorkTreeIndex, name: WrittenName) -> bool:
    homes = {path for path in today.files if name.may_be_in(path)}
    if not homes:
        return True  # the file is gone, which is reported as a lost path
    return today.uses(name.leaf, [path for path in today.mentioning(name.leaf) if path in homes])


def _is_used_anywhere(today: WorkTreeIndex, name: WrittenName) -> bool:
    if not today.uses(name.leaf):
        return False
    if not name.qualifiers or today.uses(f"{name.qualifiers[-1]}.{name.leaf}"):
        return True
    if name.is_member_of_a_type:
        return _is_member(today, name.qualifiers[-1], name.leaf)
    names_a_module = any(is_code(path) and name.is_in_module(path) for path in today.files)
    if not names_a_module:
        return True
    return any(name.is_in_module(path) for path in today.mentioning(name.leaf))


def _is_own_module(today: WorkTreeIndex, module: str) -> bool:
    package = re.split(r"[./]", module)[0]
    if package in ("", "@", "~"):
        return True
    manifest_paths = [path for path in today.mentioning(package) if path.endswith("package.json")]
    manifests = b"".join(today.source(path) for path in manifest_paths)
    quoted = re.escape(f'"{package}').encode()
    if re.search(rb'"name": *%s["/]' % quoted, manifests):
        return True
    is_dependency = re.search(rb'%s(?:/[^"]+)?": *"' % quoted, manifests)
    if is_dependency:
        return False
    return today.has_ending(package) or today.has_ending(package + ".py")


def _is_member(today: WorkTreeIndex, owner: str, leaf: str) -> bool:
    """Return whether a type may have a member whose bare name is still in use somewhere."""
    if not today.uses(owner):
        return False
    header = re.compile(rb"(?:class|struct|type|interface|enum|object) +%s\b" % owner.encode())
    types = []
    for path in filter(is_code, today.mentioning(owner)):
        if header.search(today.source(path)):
            types.append(DeclaredCode(today.symbols, path, owner))
    files_with_leaf = list(filter(is_code, today.mentioning(leaf)))
    if not types or len(files_with_leaf) > _MOST_PARSED:
        return True
    for code in types:
        if not code.declarations or leaf.encode() in code.words:
            return True
        if _may_inherit(today.source(code.path), code, header):
            return True
    # The member may be declared outside its type, or belong to a type that is embedded in it.
    owners = _types_declaring(today, leaf, files_with_leaf)
    return any(not owners.isdisjoint(code.words) for code in types)


def _may_inherit(source: bytes, code: DeclaredCode, header: re.Pattern[bytes]) -> bool:
    match = header.search(source, code.declarations[0].start_byte)
    if match is None:
        return True
    first_line = source[match.start() :].partition(b"\n")[0]
    return bool(_INHERITS.search(first_line))


def _types_declaring(today: WorkTreeIndex, leaf: str, paths: list[str]) -> set[bytes]:
    today.symbols.prepare(paths)
    owners = set()
    for path in paths:
        for name in names_in(today.symbols, path):
            if leaf_of(name) == leaf and owner_of(name):
                owners.add(leaf_of(owner_of(name)).encode())
    return owners
