"""The file that opencode loads in place of hooks. It is ours whole, bar its line of flags."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install.hook_settings import with_flags
from aletheia.install.paragraphs import line_end

_MARK = "// Written by `aletheia init`"
_FLAGS = re.compile(r"^const FLAGS = (\[[^\]]*\]);?", re.MULTILINE)
_STATEMENT = re.compile(r"^(?=(import|const|let|function|async|export) )", re.MULTILINE)
_QUOTED = re.compile(r"""["']([^"']*)["']""")


@dataclass(frozen=True)
class OpencodePlugin:
    """The plugin, with these flags added to those that it already passes to the hook."""

    added_flags: Sequence[str] = ()

    def add(self, text: str) -> str:
        if text.strip() and not text.startswith(_MARK):
            if "aletheia" in text:
                return text  # written by hand
            raise AletheiaError("it holds another plugin; give that another name")
        line = _FLAGS.search(text)
        flags = with_flags(_QUOTED.findall(line[1]) if line else [], self.added_flags)
        source = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        source = _FLAGS.sub(lambda _: f"const FLAGS = {json.dumps(flags)};", source)
        # No one layout suits every project's Prettier, which has no comment for a whole file.
        source = _STATEMENT.sub("// prettier-ignore\n", source)
        return source.replace("\n", line_end(text))

    def remove(self, text: str) -> str:
        return "" if text.startswith(_MARK) else text
