"""Anchoring a statement, but only where it says little that its anchors do not check.

Commands, packages and paths each give `Support` for their own words, and `--pin` takes the names
and values. What is then left of the statement may only describe those things.
"""

from __future__ import annotations

from aletheia.anchors.seal import Sealed, Sealer
from aletheia.claims.paths import mentions, path_like_words
from aletheia.errors import AletheiaError
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.importing.evidence.commands import command_supports
from aletheia.instructions.importing.evidence.names import pinned
from aletheia.instructions.importing.evidence.packages import is_in_a_stack, package_supports
from aletheia.instructions.importing.evidence.places import Places
from aletheia.instructions.importing.evidence.support import (
    Allowance,
    Support,
    is_hedged,
    only_describes,
    telling_terms,
    without,
)
from aletheia.instructions.importing.statement import Statement
from aletheia.instructions.importing.wording import code_spans
from aletheia.memory import sharing
from aletheia.workspace import Workspace

# People describe a command or a package in their own words, but a file in those of its code.
_BESIDE_A_COMMAND = Allowance(in_all=7, unwitnessed=4, takes_jargon=True)
_BESIDE_A_LISTED_PACKAGE = Allowance(in_all=4, unwitnessed=4, takes_jargon=True)
_BESIDE_A_PACKAGE = Allowance(in_all=2, unwitnessed=2)
_BESIDE_A_PATH = Allowance(in_all=5, unwitnessed=2)


class Anchorer:
    """Finds the evidence for any number of statements, against one view of the code."""

    def __init__(self, workspace: Workspace, today: WorkTreeIndex) -> None:
        self._today = today
        self._symbols = workspace.symbols
        self._places = Places(today)
        self._sealer = Sealer(workspace.symbols, workspace.root)

    def for_fact(self, statement: Statement) -> Sealed | None:
        """Return the anchors of a fact, or None unless they are certain."""
        return self._certain(statement, is_fact=True)

    def for_rule(self, statement: Statement) -> Sealed | None:
        """Return the anchors of the commands that a rule names, so that it notices their loss."""
        return self._certain(statement, is_fact=False)

    def _certain(self, statement: Statement, is_fact: bool) -> Sealed | None:
        setting = self._places.setting_of(statement)
        if setting is None or not statement.origin.is_set_in_this_project:
            return None
        try:
            commands = command_supports(statement, setting, self._places, self._today)
            if is_fact:
                sealed = self._for_fact(statement, setting, commands)
            else:
                sealed = self._seal("", commands, cite=[])
            if sealed:
                sharing.refuse_kept_credentials(self._symbols, sealed.anchors)
                sharing.refuse_private_source(self._symbols.view, sealed.anchors)
        except AletheiaError:
            return None
        return sealed

    def _for_fact(
        self, statement: Statement, setting: str, commands: list[Support]
    ) -> Sealed | None:
        if statement.body.startswith("```") or any(map(is_hedged, statement.context[-1:])):
            return None
        said = _without(statement.text, commands)
        rest = without(said, _in_recipes(said, commands))
        packages = package_supports(statement, self._today)
        packages = [package for package in packages if package.written in rest]
        # That a path is there does not show that a command reads it, or is run in it.
        paths = [] if commands else self._places.supports(statement, rest, setting)
        supports = [*commands, *packages, *paths]
        rest_of_all = _without(rest, [*packages, *paths])
        witness = "\n".join(support.witness for support in supports)
        if commands:
            allowance = _BESIDE_A_COMMAND
        elif paths or not packages:
            allowance = _BESIDE_A_PATH
        else:
            allowance = _BESIDE_A_LISTED_PACKAGE if is_in_a_stack(statement) else _BESIDE_A_PACKAGE
        if only_describes(rest_of_all, witness, allowance):
            described = [each for each in commands if _is_described(each, said)]
            cite = [support.lines for support in described if support.lines]
            return self._seal(rest_of_all, supports, cite)
        places = [path.anchors[0].partition(":")[2] for path in paths]
        if commands or not all(map(self._places.is_file, places)):
            return None
        return pinned(_without(rest, paths), places, setting, self._sealer, self._today)

    def _seal(self, text: str, supports: list[Support], cite: list[str]) -> Sealed | None:
        specs = [anchor for support in supports for anchor in support.anchors]
        return self._sealer.seal(text, specs, cite=cite, pin=False) if specs else None


def _without(text: str, supports: list[Support]) -> str:
    return without(text, [support.written for support in supports])


def _in_recipes(text: str, commands: list[Support]) -> list[str]:
    """Return the code and paths in the text that stand in a command's recipe, which is quoted."""
    recipes = "\n".join(f"{each.lines} {each.witness}" for each in commands if each.lines)
    pieces = [*(span.strip("` ") for span in code_spans(text)), *path_like_words(text)]
    return [piece for piece in pieces if piece and mentions(recipes, piece.rstrip("/") or piece)]


def _is_described(command: Support, rest: str) -> bool:
    """Return whether the statement tells what the command does, beyond what its name tells."""
    return bool(telling_terms(rest) - telling_terms(command.written))
