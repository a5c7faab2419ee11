"""The context that the hook hands back, kept under the size at which the client cuts it off."""

from aletheia.hooks.clients.client import Client, Event


class Message:
    """It has no room at all where the client would not pass it on, so nothing counts as sent."""

    def __init__(self, client: Client, event: Event) -> None:
        self.client = client
        self.event = event
        self.text = ""
        self._last_heading = ""
        self.silences: list[str] = []  # why something was not added, for --dry-run
        self.tokens_of_memories = 0
        self.memory_count = 0
        self.is_late = False  # something was left out for lack of time

    @property
    def room(self) -> int:
        if not self.event.is_heard:
            return 0
        return self.client.most_context - self.client.size_of(self.text)

    def add(self, heading: str, lines: list[str]) -> int:
        """Add as many whole lines as fit, and return how many did."""
        size_of = self.client.size_of
        room = self.room - size_of(f"\n\n{heading}")
        fitting = []
        for line in lines:
            room -= size_of(f"\n{line}")
            if room < 0:
                break
            fitting.append(line)
        if fitting:
            if heading and heading == self._last_heading:
                self.text = "\n".join([self.text, *fitting])
            else:
                paragraph = "\n".join([heading, *fitting] if heading else fitting)
                self.text += f"\n\n{paragraph}" if self.text else paragraph
            self._last_heading = heading
        return len(fitting)

    def output(self) -> str:
        return self.client.reply(self.event, self.text) if self.text else ""

    def explained(self) -> str:
        """Return the text for a person, with the reasons for what is missing from it."""
        reasons = [f"({reason})" for reason in self.silences]
        if self.memory_count:  # a file that the prompt names has brought some after all
            reasons = [reason for reason in reasons if "none matches" not in reason]
        return "\n".join(filter(None, [self.text, *reasons]))
