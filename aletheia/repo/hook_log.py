"""Where hooks, which may not complain aloud, note their failures for `doctor` to show."""

import os
import time
from contextlib import suppress

from aletheia.clock import timestamp
from aletheia.errors import AletheiaError
from aletheia.repo.atomic import make_ignored_folder, read_disposable, write_atomically
from aletheia.repo.state import HOOK_LOG, state_file
from aletheia.text.decoding import decode
from aletheia.text.display import one_line, shorten

_MOST_LINES = 20


def log_failure(root: str, where: str, error: BaseException) -> None:
    line = one_line(f"{timestamp(time.time())} {where}: {type(error).__name__}: {error}")
    lines = [*recent_failures(root), shorten(line, 400)][-_MOST_LINES:]
    path = state_file(root, HOOK_LOG)
    with suppress(AletheiaError):
        make_ignored_folder(os.path.dirname(path))
        write_atomically(path, "\n".join([*lines, ""]).encode(), durable=False, private=True)


def recent_failures(root: str) -> list[str]:
    """Return the latest failures, oldest first, each starting with its time."""
    return decode(read_disposable(state_file(root, HOOK_LOG))).splitlines()
