"""The script, target or recipe behind each command of a statement."""

from __future__ import annotations

import posixpath

from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_comment, is_sample
from aletheia.instructions.importing.evidence.places import Places
from aletheia.instructions.importing.evidence.support import Support
from aletheia.instructions.importing.statement import Statement
from aletheia.instructions.importing.wording import WORDS, code_spans
from aletheia.instructions.manifests.offers import Offer
from aletheia.instructions.manifests.shell import Call, calls_in
from aletheia.instructions.manifests.tasks import Task, task_of
from aletheia.repo.paths import folder_of, folders_above


def command_supports(
    statement: Statement, setting: str, places: Places, today: WorkTreeIndex
) -> list[Support]:
    """Return the support for each piece of inline code whose every call is the project's own."""
    folder = folder_of(setting) if places.is_file(setting) else setting
    if statement.folder:
        gone_to = places.find(f"{statement.folder}/", statement.origin.home)
        if gone_to is None:
            return []
        folder = gone_to
    supports: list[Support] = []
    for span in code_spans(statement.text):
        calls = calls_in(span.strip("` "))
        if any(call.program == "cd" for call in calls[-1:]):
            return []
        work = [call for call in calls if call.program != "cd"]
        found = [_support(span, call, folder, places, today) for call in work]
        if None not in found:
            supports += filter(None, found)
    return supports


def _support(
    span: str, call: Call, folder: str, places: Places, today: WorkTreeIndex
) -> Support | None:
    task = task_of(call)
    if task is None:
        return _script(span, call, posixpath.join(folder, call.folder), places, today)
    has_arguments = task.written != " ".join(call.words)
    offer = None if has_arguments else _defining(task, folder, places, today)
    declarations = today.symbols.declared(offer.file, offer.key) if offer else []
    if not offer or not declarations:
        return None
    start, end = declarations[-1].start, declarations[-1].end
    lines = today.source(offer.file).split(b"\n")
    remark = [line for line in lines[max(start - 2, 0) : start - 1] if is_comment(line)]
    witness = b"\n".join([*remark, *lines[start - 1 : end]]).decode(errors="replace")
    anchor = f"symbol:{offer.file}::{offer.key}"
    return Support(span, (anchor,), witness, f"{offer.file}:{start}-{end}")


def _defining(task: Task, folder: str, places: Places, today: WorkTreeIndex) -> Offer | None:
    """Return the offer in the manifest that the runner would read from this folder."""
    catalogue = today.catalogue
    offers = [offer for offer in catalogue.serving(task._replace(folder="")) if offer.key]
    offers = [offer for offer in offers if offer.name == task.name]
    if task.workspace:
        homes = {folder_of(each.file) for each in catalogue.packages_called(task.workspace)}
        offers = [offer for offer in offers if folder_of(offer.file) in homes]
        return offers[0] if len(offers) == 1 and not is_sample(offers[0].file) else None
    if task.folder:
        gone_to = places.find(f"{task.folder}/", folder)
        if gone_to is None:
            return None
        folder = gone_to
    with_manifests = {folder_of(each.file) for each in catalogue.offers if each.tool == task.tool}
    upward = sorted({folder, *folders_above(folder), ""}, key=len, reverse=True)
    nearest = next((each for each in upward if each in with_manifests), None)
    return next((offer for offer in offers if folder_of(offer.file) == nearest), None)


def _script(
    span: str, call: Call, folder: str, places: Places, today: WorkTreeIndex
) -> Support | None:
    """Return the support for a call that just runs one of the project's files."""
    *interpreter, written = call.words
    is_run = written.startswith("./") if not interpreter else len(interpreter) == 1
    if not is_run or not WORDS["interpreters"].issuperset(interpreter):
        return None
    path = posixpath.normpath(posixpath.join(folder, written))
    if not places.is_file(path):
        return None
    return Support(span, (f"exists:{path}",), today.source(path).decode(errors="replace"))
