"""Reading a call's arguments as the model meant them."""

import contextlib
import json
from difflib import get_close_matches
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError

from aletheia.text.display import one_line

Schema = dict[str, Any]

_LONGEST_ARGUMENT = 4_000_000


def as_meant(arguments: dict[str, Any], schemas: dict[str, Schema]) -> dict[str, Any]:
    """Return the arguments with no nulls, and with a list wherever one item stands for one.

    An unknown key is refused. Dropped in silence, a misspelt `anchors` would save a bare claim.
    """
    meant = {}
    for key, value in arguments.items():
        if value is None:
            continue
        if key not in schemas:
            raise ToolError(_about_unknown(key, list(schemas)))
        if len(value if isinstance(value, str) else str(value)) > _LONGEST_ARGUMENT:
            raise ToolError(
                f"{key} is over the limit of {_LONGEST_ARGUMENT:,} characters; send less at a "
                "time. Nothing was read or saved."
            )
        meant[key] = _listed(value) if _takes_list(schemas[key]) else value
    return meant


def _takes_list(schema: Schema) -> bool:
    return any(choice.get("type") == "array" for choice in schema.get("anyOf", [schema]))


def _listed(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)  # some clients send a list as its JSON text
    if value == "":
        return []
    return value if isinstance(value, list) else [value]


def _about_unknown(key: str, known: list[str]) -> str:
    guesses = get_close_matches(key.lower(), known, n=1)
    remedy = f"did you mean {guesses[0]!r}?" if guesses else f"the keys are {', '.join(known)}."
    return one_line(f"unknown key {key[:80]!r}; {remedy} Nothing was read or saved.")
