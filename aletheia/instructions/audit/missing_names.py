"""Names, tests and parameters that the work tree lacks and should surely have."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from aletheia.code.languages import is_code
from aletheia.code.words import words_in
from aletheia.instructions.audit.references import FENCE, PROSE, SPAN, Reference
from aletheia.instructions.audit.reports import NAME, TEST, StaleReference
from aletheia.instructions.audit.sentences import WORDS, Sentence, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, spellings
from aletheia.instructions.audit.written_names import WrittenName
from aletheia.instructions.audit.written_paths import DocumentRelevance
from aletheia.repo.roles import is_test
from aletheia.text.terms import identifier_parts

_DECLARES = (
    rb"\b(?:def|class|func|fn|fun|function|type|struct|interface|enum|trait|export const) +"
    rb"(?:\([^()]*\) *)?%s\b"
)
_INHERITS = rb"\bclass +%s\b *(?:\(\w|extends|<.*> *extends|:[ \t]*(?:[A-Z]|public))"
_MOST_READ = 30
_SIGNATURE = re.compile(r"(\w+)\((\w+(?:[=:][^,()]+)?(?:, \w+(?:[=:][^,()]+)?)+)\)")
_TAKES_ANY = re.compile(rb"[(,]\s*\*\*?\w")


class MissingNames:
    """Judges the names that nothing uses today, and that history does not explain."""

    def __init__(
        self,
        names: dict[Reference, WrittenName],
        today: WorkTreeIndex,
        relevance: DocumentRelevance,
    ) -> None:
        self._names = names
        self._today = today
        self._grounding = relevance
        self._by_section: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._subjects: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_sentence: dict[Sentence, set[str]] = defaultdict(set)
        for reference, name in names.items():
            if reference.style != FENCE:
                self._by_section[reference.section].add(name.leaf)
                self._by_sentence[reference.sentence].add(name.leaf)
            if reference.opens_an_item:
                self._subjects[reference.section].add(name.leaf)

    def among(self, unused: list[Reference], once_used: set[str]) -> Iterator[StaleReference]:
        """Yield the reports on `unused`. The project's code once had the words `once_used`."""
        for reference in unused:
            name, sentence = self._names[reference], reference.sentence
            if is_placeholder(name.leaf) or not sentence.is_set_in_this_project:
                continue
            if name.file and not name.is_plain:
                if "::" in reference.text and not self._may_be_inherited(name):
                    kind = TEST if is_test(name.file) else NAME
                    yield _report(reference, f"is not in {name.file}", kind, reference.text)
            elif self._is_missing(reference, name, name.leaf in once_used):
                yield _report(reference, "is nowhere in the code", NAME, name.leaf)

    def _is_missing(self, reference: Reference, name: WrittenName, was_used: bool) -> bool:
        if not self._grounding.holds_for(reference.sentence) or name.is_plain:
            return False
        if name.qualifiers:
            return self._is_missing_member(reference, name, was_used)
        leaf = name.leaf
        is_in_backticks = reference.style == SPAN and reference.before.endswith("`")
        # In prose, a word with capitals inside is as likely a product's name.
        is_marked = is_in_backticks or reference.opens_an_item or not leaf[0].isupper()
        if reference.style == FENCE or not is_marked or len(identifier_parts(leaf)) < 2:
            return False
        is_unqualified = not has_phrase(reference.sentence.prose, "qualifies")
        if was_used and is_unqualified:
            return not any(map(self._today.uses, spellings(leaf)))
        is_firm = reference.is_firm or (reference.opens_an_item and is_unqualified)
        if not is_firm or leaf.isupper() or self._today.has_in_any_spelling(leaf):
            return False
        if self._is_listed_with_real_names(reference, leaf):
            return True
        if not reference.fills_its_span:
            return False
        return self._has_declared_sibling(reference, leaf) or self._is_among_real_names(reference)

    def _is_missing_member(self, reference: Reference, name: WrittenName, was_used: bool) -> bool:
        """Return whether the name's owner is the project's, so that its members must be here."""
        owner, leaf = name.qualifiers[-1], name.leaf
        is_a_label = re.search(r"\w:\w", reference.text)  # such as the script `build:ui`
        if not reference.is_firm or reference.style == PROSE or is_a_label:
            return False
        is_in_go_package = leaf[0].isupper() and self._is_go_package(owner)
        if len(identifier_parts(leaf)) < 2:
            return is_in_go_package and was_used and reference.fills_its_span
        if self._today.has_in_any_spelling(leaf):
            return False
        if is_in_go_package or (was_used and len(identifier_parts(owner)) > 1):
            return True
        if name.is_member_of_a_type:
            return self._is_declared(owner) and not self._has(_INHERITS, owner)
        return reference.after.startswith("(") and self._is_own_module(owner)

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
        own = sum(map(is_own, others))
        return own >= max(least, len(others) / 2)

    def _is_among_real_names(self, reference: Reference) -> bool:
        """Return whether most names of its section are the project's own, and it is not advice."""
        if has_phrase(reference.sentence.prose, "advises"):
            return False
        leaves = self._by_section[reference.section]
        missing = sum(not self._today.mentioning(leaf) for leaf in leaves)
        return missing <= len(leaves) / 3 and sum(map(self._is_declared, leaves)) >= 2

    def _may_be_inherited(self, name: WrittenName) -> bool:
        return bool(name.qualifiers) and self._today.uses(name.leaf)

    def _is_own_module(self, qualifier: str) -> bool:
        """Return whether the word is a module in a language in which all its names are written."""
        return any(self._today.has_ending(qualifier + ending) for ending in (".rs", ".py"))

    def _has_declared_sibling(self, reference: Reference, leaf: str) -> bool:
        """Return whether its section has names of the same family that the project declares."""
        family = identifier_parts(leaf)[-1]
        siblings = [
            other for other in self._by_section[reference.section] if other.endswith(family)
        ]
        return sum(map(self._is_declared, siblings)) >= 2

    def _is_go_package(self, qualifier: str) -> bool:
        if not self._today.has_ending(qualifier) or qualifier in WORDS["packages of go"]:
            return False
        return self._has(rb"(?m)^package %s$", qualifier)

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
        return any(pattern.search(self._today.source(path)) for path in paths[:_MOST_READ])


def _report(reference: Reference, reason: str, kind: str, cause: str) -> StaleReference:
    return StaleReference(reference.file, reference.line, reference.text, reason, kind, cause)


def missing_parameters(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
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
            yield StaleReference(sentence.file, span.line, parameter, reason, NAME, cause)
