"""`aletheia hook`: one event in, context out. It never fails, blocks or outstays its deadline."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from typing import Any, NoReturn

from aletheia.clock import Deadline
from aletheia.errors import AletheiaError, OutOfTime
from aletheia.hooks import background
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.agent.occasion import Options
from aletheia.hooks.agent.reply import Reply
from aletheia.hooks.clients import client_named, sender_of
from aletheia.hooks.clients.client import (
    COMPACTION,
    DELEGATION,
    END,
    PROMPT,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Event,
)
from aletheia.hooks.unattended import run_and_exit, take_option
from aletheia.repo import paths
from aletheia.repo.hook_log import log_failure
from aletheia.store.absence import no_store
from aletheia.text.decoding import decode_event

# Of the 2 seconds, some go on starting Python and some on saving the work done.
_SECONDS_TO_WORK = 1.3
_SECONDS_AT_MOST = 1.75
_LARGEST_EVENT = 16 << 20
_NUMBERS = {"--budget": "budget", "--map-budget": "map_budget", "--limit": "limit"}
_FLAGS = ("--dry-run", "--capture", "--no-stop-request")
# The module here whose `answer` takes each moment. Only the one that is needed is imported.
_MODULES = {
    START: "start",
    COMPACTION: "start",
    PROMPT: "prompt",
    TOOL: "tool",
    DELEGATION: "subagent",
    SUBAGENT: "subagent",
    STOP: "stop",
}
_LATE = (
    "Aletheia ran out of time and left out what was not ready. It goes on at the next prompt; "
    "`aletheia recall` and `aletheia map` finish now."
)


def main(arguments: list[str]) -> NoReturn:
    run = _Run(arguments)
    run_and_exit(run.work, run.finish, _SECONDS_AT_MOST)


def _read_event() -> bytes:
    raw = sys.stdin.buffer.read(_LARGEST_EVENT + 1)
    if len(raw) <= _LARGEST_EVENT:
        return raw
    for _ in range(16):  # a client may fail if its write is cut short, but input may be endless
        sys.stdin.buffer.read(_LARGEST_EVENT)
    raise AletheiaError("the event is over the limit of 16 MiB, and was passed over")


class _Run:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._is_dry = "--dry-run" in arguments
        self._deadline = Deadline(_SECONDS_TO_WORK)
        self._event = Event()
        self._reply = Reply(client_named("claude"), self._event)
        self._root: str | None = None

    def work(self) -> None:
        try:
            self._answer()
        except OutOfTime:
            self._reply.is_late = True
        except Exception as error:
            self._reply.silences.append(str(error))
            self._log(error)

    def finish(self, is_late: bool) -> None:
        reply = self._reply.committed() if is_late else self._reply
        if is_late:
            self._log(OutOfTime("stopped at the deadline"))
            self._go_on_in_background()
        # Context on a Stop would keep the agent going.
        if (is_late or reply.is_late) and self._event.moment != STOP:
            reply.add("", [_LATE])
        output = reply.explained() if self._is_dry else reply.output()
        if output:
            sys.stdout.buffer.write(output.encode("utf-8", "replace") + b"\n")

    def _answer(self) -> None:
        words = [argument for argument in self._arguments if argument not in _FLAGS]
        given_folder = take_option(words, "--dir") or os.environ.get("ALETHEIA_DIR")
        folder = paths.start_folder(given_folder)
        self._root = paths.find_root(folder)
        client_name = take_option(words, "--client")
        options = replace(self._options(words), only_folder=folder if given_folder else "")
        fields: dict[str, object]
        if self._is_dry:
            fields = {"hook_event_name": "UserPromptSubmit", "prompt": " ".join(words)}
            raw, client_name = b"", None
        else:
            raw = _read_event()
            fields = decode_event(raw) if raw else {}  # Cursor may give Claude's hooks none
        client = client_named(client_name) if client_name else sender_of(fields)
        if client is None or client.hook_of(fields) is None:
            return
        self._event = client.read(fields)
        if not os.path.isdir(self._event.folder):
            self._event = replace(self._event, folder=folder)
        self._reply = Reply(client, self._event)
        conversation = Conversation(client, self._event, self._reply, options, self._deadline)
        self._root = conversation.home_root
        if "\ufffd" in self._event.prompt:
            self._log(AletheiaError("the event is not valid UTF-8; some of its prompt was lost"))
        if self._root is None and self._is_dry:
            self._reply.silences.append(f"nothing: {no_store(folder)}")
        with conversation:
            if self._event.moment == END:
                conversation.end()
            elif not conversation.is_twin(raw):
                conversation.look_ahead()
                module = f"{__name__}.{_MODULES[self._event.moment]}"
                __import__(module, fromlist=["answer"]).answer(conversation)

    def _options(self, words: list[str]) -> Options:
        """Take the options out of `words`, which only a dry run's prompt may outlast."""
        numbers: dict[str, Any] = {}
        for option, field in _NUMBERS.items():
            value = take_option(words, option)
            if value is not None and not value.isdecimal():
                raise AletheiaError(f"{option} takes a number, not {value!r}")
            if value is not None:
                numbers[field] = int(value)
        for word in words:
            if word.startswith("--") or not self._is_dry:
                raise AletheiaError(f"unknown argument {word}; see `aletheia hook --help`")
        return replace(
            Options(),
            captures="--capture" in self._arguments,
            asks_at_stop="--no-stop-request" not in self._arguments,
            **numbers,
        )

    def _go_on_in_background(self) -> None:
        if self._root:
            background.start(self._root, is_thorough=True)

    def _log(self, error: Exception) -> None:
        if self._root and not self._is_dry:
            log_failure(self._root, f"hook {self._event.name}".strip(), error)
