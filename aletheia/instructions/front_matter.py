"""The settings at the top of a rule's file."""

from __future__ import annotations

import re

import yaml

from aletheia.instructions.document import Excerpt
from aletheia.repo.globs import split_list

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#-])((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)")

_ENTRY = re.compile(r"(?m)^([\w-]+)[ \t]*:(.*(?:\n[ \t-].*)*)")
# As Cursor, Copilot, Claude Code and Kiro name it.
_KEYS_FOR_GLOBS = ("globs", "applyTo", "paths", "fileMatchPattern")


def settings_in(header: str) -> dict[str, object]:
    """Return each key's value. Keys are read one by one, as Cursor's `globs: *.ts` is no YAML."""
    settings: dict[str, object] = {}
    for key, written in _ENTRY.findall(header):
        try:
            settings[key] = yaml.load(f"value:{written}", yaml.BaseLoader)["value"]
        except (yaml.YAMLError, TypeError, KeyError, RecursionError):
            settings[key] = written.strip()
    return settings


def globs_in(settings: dict[str, object], header: str) -> tuple[Excerpt, ...]:
    """Return the globs that the settings give, each with its line in `header`."""
    globs = []
    for key in _KEYS_FOR_GLOBS:
        value = settings.get(key, [])
        for entry in value if isinstance(value, list) else [value]:
            if not isinstance(entry, str):
                continue
            for written in split_list(_without_brackets(entry)):
                if glob := written.removeprefix("- ").strip("\"' "):
                    offset = max(header.find(glob, header.find(f"{key}:")), 0)
                    globs.append(Excerpt(glob, header.count("\n", 0, offset) + 1, 0, 0))
    return tuple(globs)


def _without_brackets(entry: str) -> str:
    """Open a list that is no YAML, such as `[*.ts, *.js]`, but leave `[lang]/*.[jt]` whole."""
    is_list = re.fullmatch(r"\[(?:[^\[\]]|\[+[^\[\]]*\]+)*\]", entry)
    return entry[1:-1] if is_list else entry
