"""The coding agents that can call the hook: a module each, with a `Client` of its name."""

from importlib import import_module

from aletheia.errors import AletheiaError
from aletheia.hooks.clients.client import Client, Fields

# Also the order in which they are asked about an event. Each is imported only when it is asked.
NAMES = ("claude", "codex", "gemini", "opencode", "cursor", "copilot")


def client_named(name: str) -> Client:
    if name not in NAMES:
        raise AletheiaError(f"{name!r} is not a known client; choose from {', '.join(NAMES)}")
    kind: type[Client] = getattr(import_module(f"{__name__}.{name}"), name.title())
    return kind()


def sender_of(fields: Fields) -> Client | None:
    """Return the client that sent an event. Some also run the hooks in Claude Code's settings."""
    for client in map(client_named, NAMES):
        if client.recognises(fields):
            return client
    return None
