"""`aletheia hook`: one event in, context out. It never fails, blocks or outstays its deadline."""

import os
from contextlib import ExitStack
from copy import copy
from importlib import import_module
from typing import Any

from aletheia.errors import AletheiaError, OutOfTime
from aletheia.hooks.agent import changes
from aletheia.hooks.agent.conversation import Conversation, Options
from aletheia.hooks.agent.message import Message
from aletheia.hooks.clients import client_named, sender_of
from aletheia.hooks.clients.client import Event, Moment
from aletheia.hooks.request import HandOver, Reply, Request, take_option
from aletheia.repo import paths
from aletheia.repo.state import log_failure
from aletheia.store.absence import no_store
from aletheia.text.decoding import decode_event

_LARGEST_EVENT = 16 << 20
_NUMBERS = {"--budget": "budget", "--map-budget": "map_budget", "--limit": "limit"}
_FLAGS = ("--dry-run", "--capture", "--no-capture", "--no-stop-request")
# The module that answers at each moment. Only that one is loaded.
_MODULES: dict[str, str] = {
    Moment.START: "start",
    Moment.COMPACTION: "start",
    Moment.PROMPT: "prompt",
    Moment.TOOL: "tool",
    Moment.DELEGATION: "subagent",
    Moment.SUBAGENT: "subagent",
    Moment.STOP: "stop",
}
_LATE = (
    "Aletheia ran out of time and left out what was not ready. It goes on at the next event; "
    "`aletheia recall` and `aletheia map` finish now."
)


class AgentHook:
    """One run of the hook."""

    def __init__(self, request: Request, hand_over: HandOver) -> None:
        self._request = request
        self._hand_over = hand_over
        self._is_dry = "--dry-run" in request.arguments
        self._message = Message(client_named("claude"), Event())
        self._root: str | None = None
        self._conversation: Conversation | None = None

    def answer(self, cleanup: ExitStack) -> Reply:
        try:
            self._answer(cleanup)
        except OutOfTime:
            self._message.is_late = True
        except Exception as error:
            self._message.silences.append(str(error))
            self._log(error)
        return self._reply(is_final=True)

    def _reply(self, *, is_final: bool) -> Reply:
        message = copy(self._message)
        is_late = message.is_late or not is_final
        if is_late and message.event.moment != Moment.STOP:  # context there keeps the agent going
            message.add("", [_LATE])
        output = message.explained() if self._is_dry else message.output()
        return Reply(
            stdout=f"{output}\n".encode("utf-8", "replace") if output else b"",
            roots=self._conversation.roots if self._conversation else [],
            has_work_left=is_late,
            is_final=is_final,
        )

    def _checkpoint(self) -> None:
        self._hand_over(self._reply(is_final=False))

    def _answer(self, cleanup: ExitStack) -> None:
        words = [argument for argument in self._request.arguments if argument not in _FLAGS]
        given_folder = take_option(words, "--dir") or os.environ.get("ALETHEIA_DIR")
        folder = paths.start_folder(given_folder)
        self._root = paths.find_root(folder)
        client_name = take_option(words, "--client")
        options = self._options(words)._replace(only_folder=folder if given_folder else "")
        fields: dict[str, object]
        if self._is_dry:
            fields = {"hook_event_name": "UserPromptSubmit", "prompt": " ".join(words)}
            raw, client_name = b"", None
        else:
            raw = self._request.stdin
            if len(raw) > _LARGEST_EVENT:
                raise AletheiaError("the event is over the limit of 16 MiB, and was passed over")
            fields = decode_event(raw) if raw else {}  # Cursor may give Claude's hooks none
        client = client_named(client_name) if client_name else sender_of(fields)
        if client is None or client.hook_of(fields) is None:
            return
        event = client.read(fields)
        if not os.path.isdir(event.folder):
            event = event._replace(folder=folder)
        self._message = Message(client, event)
        conversation = Conversation(self._message, options, self._request, self._checkpoint)
        self._conversation = conversation
        self._root = conversation.home_root
        if "\ufffd" in event.prompt:
            self._log(AletheiaError("the event is not valid UTF-8; some of its prompt was lost"))
        if self._root is None and self._is_dry:
            what = "nothing of the project" if conversation.personal else "nothing"
            self._message.silences.append(f"{what}: {no_store(folder)}")
        self._checkpoint()
        cleanup.callback(conversation.journal.unlock)
        with conversation:
            # This also silences the plugin's hook, which takes no flags.
            if not options.captures and event.moment != Moment.STOP:
                conversation.journal.is_capture_done = True
            if event.moment == Moment.END:
                conversation.journal.places.clear()
            elif not conversation.is_duplicate(raw):
                changes.judge_postponed(conversation)
                import_module(f"{__name__}.{_MODULES[event.moment]}").answer(conversation)

    def _options(self, words: list[str]) -> Options:
        """Take the options out of `words`, which only a dry run's prompt may outlast."""
        numbers: dict[str, Any] = {}
        for option, field in _NUMBERS.items():
            if (value := take_option(words, option)) is None:
                continue
            if not value.isdecimal():
                raise AletheiaError(f"{option} takes a number, not {value!r}")
            numbers[field] = int(value)
        for word in words:
            if word.startswith("--") or not self._is_dry:
                raise AletheiaError(f"unknown argument {word}; see `aletheia hook --help`")
        flags = self._request.arguments
        asks = "--no-stop-request" not in flags
        captures = (asks or "--capture" in flags) and "--no-capture" not in flags
        captures &= os.environ.get("ALETHEIA_CAPTURE") != "0"
        return Options(captures=captures, asks_at_stop=asks, **numbers)

    def _log(self, error: Exception) -> None:
        if self._root and not self._is_dry:
            log_failure(self._root, f"hook {self._message.event.name}".strip(), error)
