"""The context that the hook hands back, kept under the size at which the client cuts it off."""

from __future__ import annotations

from copy import copy

from aletheia.hooks.clients.client import Client, Event


class Message:
    """It has no room at all where the client would not pass it on, so nothing counts as sent."""

    def __init__(self, client: Client, event: Event) -> None:
        self._client = client
        self._event = event
        self._lines: list[str] = []
        self._last_heading = ""
        self.silences: list[str] = []  # why something was not added, for --dry-run
        self.tokens_of_memories = 0
        self.memory_count = 0
        self.is_late = False  # something was left out for lack of time

    @property
    def room(self) -> int:
        if not self._event.is_heard:
            return 0
        return self._client.most_context - self._client.size_of(self.text)

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def add(self, heading: str, lines: list[str]) -> int:
        """Add as many whole lines as fit, and return how many did."""
        size_of = self._client.size_of
        room = self.room - size_of(f"\n\n{heading}")
        fitting = []
        for line in lines:
            room -= size_of(f"\n{line}")
            if room < 0:
                break
            fitting.append(line)
        if fitting and (not heading or heading != self._last_heading):
            if self._lines:
                self._lines.append("")
            if heading:
                self._lines.append(heading)
            self._last_heading = heading
        self._lines += fitting
        return len(fitting)

    def with_notice(self, notice: str) -> Message:
        """Return a copy that ends in this line."""
        message = copy(self)
        message._lines = list(self._lines)
        message.add("", [notice])
        return message

    def output(self) -> str:
        return self._client.reply(self._event, self.text) if self._lines else ""

    def explained(self) -> str:
        """Return the text for a person, with the reasons for what is missing from it."""
        reasons = [f"({reason})" for reason in self.silences]
        if self.memory_count:  # a file that the prompt names has brought some after all
            reasons = [reason for reason in reasons if "none matches" not in reason]
        return "\n".join(filter(None, [self.text, *reasons]))
