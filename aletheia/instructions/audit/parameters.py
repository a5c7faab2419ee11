"""Parameters that a document gives a Python function, and that it does not take.

In other languages a caller never writes a parameter's name, so a document may choose its own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.code.words import words_in
from aletheia.instructions.audit.reports import NAME, StaleReference
from aletheia.instructions.audit.sentences import Sentence, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex

_SIGNATURE = re.compile(r"(\w+)\((\w+(?:[=:][^,()]+)?(?:, \w+(?:[=:][^,()]+)?)+)\)")
_TAKES_ANY = re.compile(rb"[(,]\s*\*\*?\w")


def missing_parameters(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report for each such parameter of a signature that opens a sentence."""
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
