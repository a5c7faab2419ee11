"""Messages between a worker and its parent: a length, then that many bytes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO


def send(pipe: IO[bytes], *messages: bytes) -> None:
    pipe.write(b"".join(len(message).to_bytes(4) + message for message in messages))
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None if the other side is gone."""
    header = pipe.read(4)
    message = pipe.read(length := int.from_bytes(header))
    return message if len(header) == 4 and len(message) == length else None
