"""Moving local memories and the work tree's state from the store to git's directory.

Earlier releases saved them in the store, a sandbox still does, and people write memories there.
What cannot be moved now is read where it is, and tried again next time.
"""

import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.repo import state
from aletheia.repo.atomic import read_disposable, remove, write_atomically
from aletheia.repo.git.command import Git
from aletheia.repo.paths import CACHE, LOCAL, STORE
from aletheia.store import memory_file
from aletheia.store.writer import Writer
from aletheia.store.yaml_header import MalformedMemory


def carry_over_state(root: str) -> None:
    """Bring the state to this work tree's folder in git's directory, from wherever it was."""
    folder = state.state_folder(root)
    if folder != state.state_in_git(root):
        return
    with suppress(AletheiaError, OSError):
        old, new = Path(root, LOCAL), Path(folder)
        if not (new / state.IDENTITY).exists():
            _set_up_state(root, new)
        files = [name for name in state.FILES if (old / name).is_file()]
        folders = [name for name in state.FOLDERS if not (new / name).exists()]
        for name in files + [name for name in folders if (old / name).is_dir()]:
            if _is_ours(root, f"{LOCAL}/{name}"):
                _move_state(old / name, new / name)


def carry_over(root: str, files: list[str]) -> None:
    """Move these local memories to the folder that all work trees share."""
    writer = Writer(root)
    with suppress(AletheiaError, OSError), writer.lock(wait=False):
        if writer.local_folder == LOCAL:
            return
        clone = Path(root, writer.local_folder).resolve()
        tracked = _tracked(root, LOCAL)
        for file in files:
            if file in tracked:
                continue
            source = Path(root, file)
            real = source.resolve()
            if real == source:
                _carry(source, clone, file.removeprefix(f"{LOCAL}/"))
            elif real.is_relative_to(clone) and source.parent.resolve() == source.parent:
                remove(str(source))  # an earlier release left this link


def _tracked(root: str, path: str) -> set[str]:
    """Return the files that came with a branch, and must leave with it."""
    git = Git(root)
    return set(git.fields("ls-files", "-z", "--", path)) if git.in_repository else set()


def _is_ours(root: str, path: str) -> bool:
    return Path(root, path).resolve() == Path(root, path) and not _tracked(root, path)


def _set_up_state(root: str, folder: Path) -> None:
    """Drop the cache in the store, and take over what the project had under an earlier name."""
    if os.path.isdir(os.path.join(root, CACHE)) and _is_ours(root, CACHE):
        shutil.rmtree(os.path.join(root, CACHE), ignore_errors=True)
    identity = str(os.stat(os.path.join(root, STORE)).st_ino).encode()
    if earlier_root := _earlier_root(root, identity):
        for name in (*state.FILES, *state.FOLDERS):
            if (source := Path(state.state_file(earlier_root, name))).exists():
                _move_state(source, folder / name)
        # Copied, since other work trees and branches may still have the earlier name.
        memories = os.path.normpath(os.path.join(earlier_root, state.clone_folder(earlier_root)))
        clone = Path(root, state.clone_folder(root))
        if os.path.isdir(memories) and not any(clone.glob("**/*.md")):
            shutil.copytree(memories, clone, dirs_exist_ok=True)
    write_atomically(str(folder / state.IDENTITY), identity, durable=False, private=True)


def _earlier_root(root: str, identity: bytes) -> str | None:
    checkout = state.find_checkout(root)
    assert checkout is not None
    projects = Path(checkout.own, "aletheia")
    for file in projects.glob(f"**/state/{state.IDENTITY}"):
        earlier = Path(checkout.top, file.parent.parent.relative_to(projects))
        if read_disposable(str(file)) == identity and not (earlier / STORE).exists():
            return str(earlier)
    return None


def _move_state(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.move(source, target)
        return
    is_added_to = source.name in (state.SERVED, state.HOOK_LOG)
    earlier = read_disposable(str(target)) if is_added_to else b""
    content = b"\n".join(filter(None, [earlier.rstrip(b"\n"), source.read_bytes()]))
    write_atomically(str(target), content, private=True)
    source.unlink()


def _carry(source: Path, clone: Path, name: str) -> None:
    if not source.is_file():
        return
    content, status = source.read_bytes(), source.stat()
    target = clone / name
    if target.exists() and (other := target.read_bytes()) != content:
        if not _are_one_memory(content, other):
            target = _unused(target)
        else:
            # Of two versions, the newer counts and the older is set aside.
            set_aside = _unused(clone / "replaced" / target.name)
            if status.st_mtime_ns < target.stat().st_mtime_ns:
                target = set_aside
            else:
                write_atomically(str(set_aside), other, private=True)
    write_atomically(str(target), content, private=True)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    if source.read_bytes() == content:
        remove(str(source))


def _are_one_memory(content: bytes, other: bytes) -> bool:
    try:
        created = memory_file.read(content).get("created")
        return created is not None and created == memory_file.read(other).get("created")
    except MalformedMemory:
        return False


def _unused(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem[:28]}-{copy}") for copy in count(2))
    return next(candidate for candidate in numbered if not os.path.lexists(candidate))
