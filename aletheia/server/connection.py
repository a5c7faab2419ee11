"""Where a work tree's socket is, and what travels over it.

The hook's client loads this. Importing `socket`, `json` or `typing` would nearly double its time.
"""

import _socket
import marshal
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FORMAT = 4  # of marshal, which every supported Python reads
_LENGTH_SIZE = 4
_LARGE_PRIME = 2**64 - 59  # a remainder serves as a digest, and needs no import


class Connection:
    """Carries plain values. Each method raises OSError if the other side is gone or too slow."""

    def __init__(self, socket: _socket.socket) -> None:
        self.socket = socket

    def send(self, value: "Any") -> None:
        data = marshal.dumps(value, _FORMAT)
        self.socket.sendall(len(data).to_bytes(_LENGTH_SIZE) + data)

    def receive(self) -> "Any":
        return marshal.loads(self._read(int.from_bytes(self._read(_LENGTH_SIZE))))

    def peer(self) -> int:
        """Return the id of the process at the other end, which must be this user's."""
        assert sys.platform == "linux"
        credentials = self.socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
        pid, user, _group = memoryview(credentials).cast("I")
        if user != os.geteuid():
            raise PermissionError("another user is at the socket")
        return pid

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (part := self.socket.recv(size - len(data))):
                raise ConnectionResetError("the other side has hung up")
            data += part
        return bytes(data)


def connect(top: str, seconds: float) -> Connection:
    """Connect to a work tree's process, or raise OSError. No later step waits over `seconds`."""
    if sys.platform != "linux":
        raise OSError("there is no resident process on this platform")
    socket = _socket.socket(_socket.AF_UNIX)
    try:
        socket.settimeout(seconds)
        socket.connect(address(top))
        Connection(socket).peer()
    except OSError:
        socket.close()
        raise
    return Connection(socket)


def why_not_used() -> str:
    """Say what rules out a resident process here, if anything does."""
    if sys.platform != "linux":
        return "it runs only on Linux"
    if os.environ.get("ALETHEIA_BACKGROUND") == "0":
        return "ALETHEIA_BACKGROUND is 0"
    return "CI is set" if os.environ.get("CI") else ""


def top_of(folder: str) -> str | None:
    """Return the top of the work tree around a folder. Without git, it is the nearest store's."""
    folders = [os.path.realpath(folder)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    for sign in (".git", ".aletheia"):
        for candidate in folders:
            if os.path.lexists(os.path.join(candidate, sign)):
                return candidate
    return None


def socket_folder() -> str:
    """Return where the sockets are. No variable moves it, since each client passes on others."""
    assert sys.platform == "linux"
    return f"/tmp/aletheia-{os.geteuid()}"


def address(top: str) -> str:
    """Return the socket's path, which is short however deep the work tree lies."""
    assert sys.platform == "linux"
    folder = os.lstat(socket_folder())
    if not stat.S_ISDIR(folder.st_mode) or folder.st_uid != os.geteuid() or folder.st_mode & 0o077:
        raise PermissionError(f"{socket_folder()} is not a folder that only you can use")
    return f"{socket_folder()}/{int.from_bytes(os.fsencode(top)) % _LARGE_PRIME:x}"


def installation() -> tuple[int, str, str]:
    """Return when this copy of the program was installed, where, and for which Python."""
    return os.stat(__file__).st_ctime_ns, __file__, sys.prefix
