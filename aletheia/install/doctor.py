"""Checking an installation. A piece that was never installed is no fault."""

import os
import shutil
import sqlite3
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import installer, json_text, semantic
from aletheia.install.agent_notes import GEMINI_CONTEXT, NOTES
from aletheia.install.git_hooks import GitHooks
from aletheia.install.hook_settings import HOOKS
from aletheia.install.installer import NEEDS_TRUST, PARTS, is_installed, path_remedy, shown
from aletheia.install.shared_files import Part, SharedFile, read_head
from aletheia.model import ABSENT, STALE
from aletheia.project import Project
from aletheia.repo.cache import Cache
from aletheia.repo.git.command import Git
from aletheia.repo.paths import CACHE, LOCAL, MEMORIES, STORE, find_top, folder_of
from aletheia.repo.state import HOOK_LOG, cache_folder, recent_failures, state_file
from aletheia.server import control
from aletheia.store import personal
from aletheia.store.absence import left_out
from aletheia.store.semantic.choice import chosen_folder
from aletheia.text.display import plural
from aletheia.workspace import Workspace

_MEND_HOOKS = "run `aletheia init --git-hooks`"
_FAILURES_SHOWN = 5
# The setting that turns all of a client's hooks off, and the value that does so.
_SWITCHES = {
    "claude": (("disableAllHooks",), True),
    "gemini": (("hooksConfig", "enabled"), False),
    "copilot": (("disableAllHooks",), True),
}


@dataclass(frozen=True)
class Diagnosis:
    """One line of what `doctor` reports."""

    level: str  # ok, note or fault
    subject: str
    detail: str
    remedy: str = ""


def examine(root: Path) -> Iterator[Diagnosis]:
    """Yield the diagnoses in order. A check that fails is a fault, and the others still run."""
    checks = (
        ("store", _store),
        ("personal", _personal),
        ("cache", _cache),
        ("daemon", _daemon),
        ("recall", _model),
        ("git hooks", _git_hooks),
        ("agents", _agents),
        ("agents", _clients),
        ("PATH", _path),
        ("hook log", _log),
    )
    for subject, check in checks:
        try:
            yield from check(root)
        except (AletheiaError, OSError) as error:
            remedy = "mend that, and run `aletheia doctor` again"
            yield Diagnosis("fault", subject, str(error), remedy)


def _store(root: Path) -> Iterator[Diagnosis]:
    if error := left_out(str(root)):
        yield Diagnosis("fault", "store", str(error))
        return
    if not (root / STORE).is_dir():
        yield Diagnosis("fault", "store", f"there is none in {root}", "run `aletheia init` there")
        return
    verdicts = Project(root).verify()
    count = f"{plural(len(verdicts), 'memory', 'memories')} in {root / STORE}"
    if stale := len([verdict for verdict in verdicts if verdict.stale]):
        yield Diagnosis("note", "store", f"{count}, {stale} stale", "`aletheia review` lists them")
    else:
        yield Diagnosis("ok", "store", count)
    for verdict in verdicts:
        if verdict.memory.error:
            remedy = f"mend the file, or archive it with `aletheia forget {verdict.id}`"
            yield Diagnosis("fault", "store", verdict.memory.error, remedy)
    if (root / MEMORIES).is_dir() and not os.access(root / MEMORIES, os.W_OK):
        yield Diagnosis("fault", "store", f"{MEMORIES} is read-only", "make it writable")
    if rule := installer.ignore_rule(root, installer.ANY_MEMORY):
        detail = f"git ignores {MEMORIES}/, so memories are not shared"
        yield Diagnosis("fault", "store", detail, f"remove the rule at {rule}")
    for folder in (LOCAL, CACHE):
        if find_top(str(root)) and Git(str(root)).run("ls-files", folder):
            remedy = f"run `git rm -r --cached {folder}`"
            yield Diagnosis("fault", "store", f"git tracks files in {folder}/", remedy)


def _personal(root: Path) -> Iterator[Diagnosis]:
    verdicts = []
    if personal.exist():
        with Workspace(str(root), personal=True) as workspace:
            verdicts = workspace.checker.verdicts(workspace.store.active())
    for number, folder in enumerate(personal.folders()):
        own = [verdict for verdict in verdicts if folder_of(verdict.memory.file) == folder]
        if trouble := personal.problem_with(folder):
            yield Diagnosis("fault", "personal", trouble)
        elif not os.path.isdir(folder):
            yield Diagnosis("ok", "personal", f"none; `remember --personal` will create {folder}")
        else:
            served = [each for each in own if each.freshness not in (ABSENT, STALE)]
            count = f"{plural(len(own), 'memory', 'memories')} in {folder}"
            yield Diagnosis("ok", "personal", f"{count}, {len(served)} served here")
            if number == 0 and not os.access(folder, os.W_OK):
                remedy = f"make it writable, or put another first in {personal.VARIABLE}"
                yield Diagnosis("note", "personal", f"{folder} is read-only", remedy)
        for error in filter(None, (verdict.memory.error for verdict in own)):
            yield Diagnosis("fault", "personal", error, "mend the file, or delete it")


def _cache(root: Path) -> Iterator[Diagnosis]:
    if not (root / STORE).is_dir():
        return
    folder = cache_folder(str(root))
    shown = os.path.relpath(folder, root)
    remedy = f"delete {shown}; it is rebuilt when needed"
    with closing(Cache(folder)) as cache:
        if not (cache.path and os.access(folder, os.W_OK) and os.access(cache.path, os.W_OK)):
            yield Diagnosis("fault", "cache", "cannot be written, so every call is slow", remedy)
        elif not _is_sound(cache.db):
            yield Diagnosis("fault", "cache", "damaged, which can make calls slow", remedy)
        else:
            yield Diagnosis("ok", "cache", f"{os.path.getsize(cache.path) / 1e6:.1f} MB in {shown}")


def _is_sound(db: sqlite3.Connection) -> bool:
    try:
        return db.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except (sqlite3.Error, UnicodeDecodeError):
        return False


def _daemon(root: Path) -> Iterator[Diagnosis]:
    yield Diagnosis("ok", "daemon", control.describe(control.find(str(root))))


def _model(root: Path) -> Iterator[Diagnosis]:
    folder = chosen_folder(str(root))
    if folder is None:
        yield Diagnosis("ok", "recall", "by words; `aletheia init --semantic` adds meaning")
    elif trouble := semantic.problem_with(folder):
        cause, remedy = trouble
        yield Diagnosis("fault", "recall", f"by words alone, as {cause}", remedy)
    else:
        yield Diagnosis("ok", "recall", f"by words and by meaning, with the model in {folder}")


def _git_hooks(root: Path) -> Iterator[Diagnosis]:
    if not find_top(str(root)):
        yield Diagnosis("note", "git hooks", "not in a git repository")
        return
    hooks = GitHooks(root)
    python = hooks.python
    ours = (hook.has_block or hook.is_added_by_hand or hook.is_half_moved for hook in hooks.hooks)
    if not python and (hooks.shared or not any(ours)):
        yield Diagnosis("note", "git hooks", "not installed", f"to add them, {_MEND_HOOKS}")
        return
    faults = list(_hook_faults(hooks, root))
    if python and not os.access(python, os.X_OK):
        faults.append((f"their interpreter {python} is gone", _MEND_HOOKS))
    for detail, remedy in faults:
        yield Diagnosis("fault", "git hooks", detail, remedy)
    if not faults:
        yield Diagnosis("ok", "git hooks", f"in {shown(hooks.hooks[0].path.parent, root)}")
    if remedy := hooks.lefthook.remedy:
        yield Diagnosis("note", "git hooks", "lefthook overwrites those that it manages", remedy)
    # A `git lfs install` that failed has got as far as pre-push.
    if hooks.lacks_lfs and (hooks.uses_lfs or b"git lfs" in read_head(hooks.folder / "pre-push")):
        yield Diagnosis("note", "git hooks", "Git LFS's own are missing", hooks.lfs_remedy)
    if not faults and python != Path(sys.executable).as_posix():
        detail = f"they run {python or 'the aletheia on PATH'}"
        yield Diagnosis("note", "git hooks", detail, f"to use this installation, {_MEND_HOOKS}")


def _hook_faults(hooks: GitHooks, root: Path) -> Iterator[tuple[str, str]]:
    """Yield what is wrong with each hook that will not run, and the remedy."""
    for hook in hooks.hooks:
        if hooks.lefthook.runs(hook):
            continue
        where = shown(hook.path, root)
        if hook.is_half_moved:
            yield f"{where} was moved aside by an init that was stopped", _MEND_HOOKS
        elif not hook.has_block and not hook.is_added_by_hand:
            yield f"{where} does not call aletheia", _MEND_HOOKS
        elif not hook.runnable:
            yield f"{where} is not executable", f"run `chmod +x {where}`"
        elif not os.access(entry := hooks.folder / hook.name, os.X_OK):
            remedy = "reinstall the hook manager that wrote it"
            yield f"{shown(entry, root)} is missing or not executable", remedy


def _agents(root: Path) -> Iterator[Diagnosis]:
    diagnoses: list[Diagnosis] = []
    for part in PARTS:
        if diagnosis := _agent_file(root, part):
            # Parts that share a file each find the same mistake in it.
            is_repeat = any(earlier.detail == diagnosis.detail for earlier in diagnoses)
            if diagnosis.level == "ok" or not is_repeat:
                diagnoses.append(diagnosis)
    remedy = "`aletheia init --help` lists the choices"
    yield from diagnoses or [Diagnosis("note", "agents", "none is set up", remedy)]


def _agent_file(root: Path, part: Part) -> Diagnosis | None:
    try:
        file = SharedFile(root, part)
    except AletheiaError as error:
        return Diagnosis("fault", "agents", str(error)) if (root / part.path).is_file() else None
    try:
        is_complete = part.add(file.text) == file.text
        is_present = part.remove(file.text) != file.text
    except AletheiaError as error:
        level = "fault" if "aletheia" in file.text else "note"
        return Diagnosis(level, part.title, f"{part.path}: {error}", "mend the file")
    if not file.target.exists() or not file.may_hold_part:
        return None
    if is_complete:
        return Diagnosis("ok", part.title, f"in {part.path}")
    if is_present:
        remedy = f"run `aletheia init {part.flag}`"
        return Diagnosis("note", part.title, f"{part.path} is out of date", remedy)
    return None


def _clients(root: Path) -> Iterator[Diagnosis]:
    """Yield what keeps a client from using the parts that are installed for it."""
    for name, (route, off) in _SWITCHES.items():
        part = HOOKS[name]
        if is_installed(root, part):
            text = SharedFile(root, part).text
            if json_text.value_at(text, route, comments=True) is off:
                detail = f"{part.path} turns hooks off with {'.'.join(route)}"
                yield Diagnosis("fault", part.title, detail, "remove that key")
    for name, (detail, remedy) in NEEDS_TRUST.items():
        if is_installed(root, HOOKS[name]):
            yield Diagnosis("note", "agent hook", detail, remedy)
    has_notes = is_installed(root, NOTES["AGENTS.md"])
    if has_notes and installer.gemini_is_set_up(root) and not is_installed(root, GEMINI_CONTEXT):
        remedy = "run `aletheia init --agents`"
        yield Diagnosis("note", "agent notes", "Gemini CLI does not read AGENTS.md", remedy)


def _path(root: Path) -> Iterator[Diagnosis]:
    on_path = shutil.which("aletheia")
    own = shutil.which("aletheia", path=sysconfig.get_path("scripts"))
    if not on_path:
        needed = any(diagnosis.level == "ok" for diagnosis in _agents(root))
        yield Diagnosis("fault" if needed else "note", "PATH", "has no aletheia", path_remedy())
    elif own and not os.path.samefile(on_path, own):
        remedy = f"if that is another program or version, put {os.path.dirname(own)} first"
        yield Diagnosis("note", "PATH", f"leads to {on_path}", remedy)
    else:
        yield Diagnosis("ok", "PATH", on_path)


def _log(root: Path) -> Iterator[Diagnosis]:
    failures = recent_failures(str(root))[-_FAILURES_SHOWN:]
    if not failures:
        yield Diagnosis("ok", "hook log", "no failures")
    # Notes, not faults: the cause may be long gone.
    for number, failure in enumerate(failures, 1):
        log = os.path.relpath(state_file(str(root), HOOK_LOG), root)
        remedy = f"once the cause is mended, delete {log}" if number == len(failures) else ""
        yield Diagnosis("note", "hook log", failure, remedy)
