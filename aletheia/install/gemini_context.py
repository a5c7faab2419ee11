"""The setting that has Gemini CLI read AGENTS.md beside its own instruction files."""

from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import json_text
from aletheia.install.shared_files import read_head

_ROUTE = ("context", "fileName")
_NOTES = "AGENTS.md"
_DEFAULT_AND_NOTES = ["GEMINI.md", _NOTES]


def add(text: str) -> str:
    names = _setting_in(text)
    if names is None:
        for name in _new_setting():
            text = json_text.append(text, (*_ROUTE, -1), name)
        return text
    if isinstance(names, str):
        return text if names == _NOTES else json_text.replace(text, _ROUTE, [names, _NOTES])
    if isinstance(names, list) and _NOTES in names:
        return text
    return json_text.append(text, (*_ROUTE, -1), _NOTES)


def remove(text: str) -> str:
    names = _setting_in(text)
    if names in (_new_setting(), _DEFAULT_AND_NOTES, _NOTES):
        return json_text.delete(text, _ROUTE)
    if isinstance(names, list) and _NOTES in names:
        return json_text.delete(text, (*_ROUTE, names.index(_NOTES)))
    return text


def _new_setting() -> list[str]:
    """Return the user's own names and the default too, since a project's setting replaces both."""
    text = read_head(Path.home() / ".gemini/settings.json").decode("utf-8-sig", "replace")
    try:
        own = _setting_in(text)
    except AletheiaError:
        own = None
    # Gemini saves its own notes in the first file named.
    names = [*(own if isinstance(own, list) else [own]), *_DEFAULT_AND_NOTES]
    return list(dict.fromkeys(name for name in names if isinstance(name, str)))


def _setting_in(text: str) -> object:
    return json_text.value_at(json_text.parse(text, comments=True), _ROUTE)
