"""Writes that note what somebody was told, which must happen only if they really were.

A hook holds them back and hands them over with its reply. The process that prints the reply then
writes them, so a reply that is lost on the way leaves no trace. Outside a hook they are written at
once. The hook's client loads this module, so it imports nothing that Python has not loaded yet.
"""

import os

Record = tuple[str, bytes, bool]  # a path, the data, and whether to append it to the file

_held: list[list[Record]] = []


class HeldBack:
    """Inside its `with`, records are collected in the list that it gives, and not written."""

    def __enter__(self) -> list[Record]:
        _held.append([])
        return _held[-1]

    def __exit__(self, *_error: object) -> None:
        _held.pop()


def append(path: str, data: bytes) -> None:
    """Add to a file in one write, which others cannot split. Raise OSError if it is read-only."""
    _write(path, b"" if _held else data, is_appended=True)
    if _held and data:
        _held[-1].append((path, data, True))


def replace(path: str, data: bytes) -> None:
    """Replace a file in one step. This may raise OSError."""
    if _held:
        _held[-1][:] = [record for record in _held[-1] if record[0] != path]
        _held[-1].append((path, data, False))
    else:
        _write(path, data, is_appended=False)


def replacement(path: str) -> bytes | None:
    """Return what is held back to replace this file."""
    waiting = _held[-1] if _held else []
    return next((data for other, data, _ in waiting if other == path), None)


def write_all(records: list[Record]) -> None:
    """Write what was held back. If one fails, something may be said twice."""
    for path, data, is_appended in records:
        try:
            _write(path, data, is_appended)
        except OSError:
            continue


def _write(path: str, data: bytes, is_appended: bool) -> None:
    target = path if is_appended else f"{path}.{os.urandom(4).hex()}.tmp"
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)
    with open(os.open(target, flags, 0o600), "ab") as file:
        file.write(data)
    if not is_appended:
        os.replace(target, path)
