"""Compares the dependencies that a memory has stored with today's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from aletheia.anchors import diff
from aletheia.anchors.anchor import private_change
from aletheia.anchors.quote.likeness import code_of, quoted_lines
from aletheia.anchors.quote.quoted import ELISION, LineRange, Quoted
from aletheia.anchors.uses import dependency as kinds
from aletheia.anchors.uses.dependency import Dependency
from aletheia.anchors.uses.finding import numbered_code
from aletheia.code.bindings import PARAMETER, Bindings
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import Missing
from aletheia.model import Pointer

_SUBJECTS = {
    kinds.LOCAL: "what sets `{}` for the quoted code",
    kinds.VALUE: "`{}`, which the quoted code uses,",
    kinds.IMPORT: "the import of `{}`",
    kinds.WILDCARDS: "a wildcard import",
    kinds.OVERRIDE: "what sets `{}` after the quoted code",
    kinds.SWITCH: "`{}`, which decides whether the quoted setting counts,",
    kinds.DECORATOR: "a decorator or attribute of the quoted code",
    kinds.AROUND: "the try, with, lock or transaction around the quoted code",
    kinds.UNDER: "a condition around the quoted code",
    kinds.TYPE: "the declared type of `{}`",
}
_UNKEPT = f"- {ELISION}"
_CONTEXT = (kinds.DECORATOR, kinds.AROUND, kinds.UNDER, kinds.WILDCARDS)
_COMPARED_IF_STORED = (kinds.VALUE, kinds.TYPE, kinds.WILDCARDS)

Key = tuple[str, str]  # a kind and a name
Difference = tuple[str, list[str]]  # a doubt, with the changed lines
Dependencies = list[Dependency]


class Comparison(NamedTuple):
    symbols: Symbols
    quote: Quoted
    lines: LineRange  # where the quote stands
    then: Sequence[Dependency]
    now: Sequence[Dependency]
    is_intact: bool
    counts_additions: bool  # the stored ones are all that today's way of looking would have found

    def differences(self) -> Iterator[Difference]:
        then, now = _grouped(self.then), _grouped(self.now)
        swapped = set()
        for key in sorted(then | now, key=lambda each: each[0] != kinds.IMPORT):
            old, new = then.get(key, []), now.get(key, [])
            if key[0] in _SUBJECTS and key[0] != kinds.UNDER and self._has_changed(key, old, new):
                is_explained = key[1].partition(".")[0] in swapped
                if is_explained and all(map(self._is_still_there, old)):
                    continue
                if difference := self._difference(key, old, new):
                    swapped |= {key[1]} if key[0] == kinds.IMPORT else set()
                    yield difference

    def changed_conditions(self) -> list[str]:
        key = (kinds.UNDER, "")
        old, new = _grouped(self.then).get(key, []), _grouped(self.now).get(key, [])
        difference = self._difference(key, old, new) if self.counts_additions else None
        return difference[1] if difference else []

    def _has_changed(self, key: Key, old: Dependencies, new: Dependencies) -> bool:
        if not self.is_intact and not (old and new and key[0] != kinds.TYPE):
            return False
        if key[0] == kinds.IMPORT:
            return self._is_swapped(key[1], old, new)
        if not old:
            is_compared = self.counts_additions and key[0] not in _COMPARED_IF_STORED
            return is_compared and not all(map(self._is_default, new))
        if key[0] == kinds.TYPE:  # annotations come and go freely
            return len(old) == len(new) and any(self._unmatched(old, new))
        return any(self._unmatched(old, new))

    def _is_default(self, new: Dependency) -> bool:
        """Tell whether it is a parameter's default. A first one changes no call that worked."""
        if new.kind != kinds.LOCAL or new.name not in self.quote.locals:
            return False
        parameters = self.symbols.bindings(self.lines.path).near(new.at, PARAMETER)
        return any(each.start_byte == new.at for each in parameters)

    def _is_swapped(self, name: str, old: Dependencies, new: Dependencies) -> bool:
        """Tell whether an imported name means something else, and has not merely moved."""
        if not old:
            was_known = any(
                each.kind == kinds.WILDCARDS or each.name.partition(".")[0] == name
                for each in self.then
            )
            return self.counts_additions and not (was_known or new[0].target or new[-1].path)
        if not new:  # now it is the file's own, or else comes by a wildcard
            has_wildcards = any(each.kind == kinds.WILDCARDS for each in self.now)
            is_own = bool(self.symbols.bindings(self.lines.path).defining(name))
            is_lost = self.lines.path == self.quote.path and not has_wildcards
            return not old[0].target and (is_own or is_lost)
        if old[0].target and new[0].target:
            path, _, declared = old[0].target.partition("::")
            is_still_there = bool((file := self._bindings(path)) and file.defining(declared))
            is_another = is_still_there or not new[0].target.endswith(f"::{declared}")
            return new[0].target != old[0].target and is_another
        return old[-1].digest != new[-1].digest and any(self._unmatched(old, new))

    def _unmatched(self, old: Dependencies, new: Dependencies) -> tuple[Dependencies, Dependencies]:
        """Return the stored ones that have no equal today, and today's that had none."""
        lost, added = [], list(new)
        for each in old:
            if equal := next((other for other in added if self._is_same(each, other)), None):
                added.remove(equal)
            else:
                lost.append(each)
        if not self.counts_additions and not lost:
            added = []
        return lost, added

    def _is_same(self, old: Dependency, new: Dependency) -> bool:
        """Tell whether they are the same code, in which locals may have been renamed."""
        if old.digest != new.digest:
            return False
        replaced = [one for one, other in zip(old.locals, new.locals, strict=False) if one != other]
        if not replaced:
            return True
        file = self.symbols.bindings(new.path or self.lines.path)
        return not any(file.scope_of(name, new.at) for name in replaced)

    def _difference(self, key: Key, old: Dependencies, new: Dependencies) -> Difference | None:
        lost, added = self._unmatched(old, new)
        paths = {each.path for each in [*lost, *added] if each.path}
        if private := self.symbols.view.private_paths(paths):
            return private_change(min(private)), []
        if key[0] == kinds.TYPE:
            return self._type_difference(key)
        lost, added = self._worth_showing(key[0], lost, added)
        numbered = [numbered_code(self.symbols, self.lines.path, each) for each in added]
        now = [line for code in numbered for line in code.values()]
        then = [line for each in lost for line in each.old_code(now)]
        lines = diff.changed_lines(then, now) or diff.hidden_changes(now)
        lines = [line for line, after in pairwise([*lines, ""]) if not line == after == _UNKEPT]
        if not lines or (key[0] == kinds.WILDCARDS and len({line[0] for line in lines}) < 2):
            return None
        if added:
            is_new = (number for number, line in numbered[0].items() if line not in then)
            at = Pointer(added[0].path or self.lines.path, next(is_new, added[0].lines[0]))
        elif lost[0].path:
            at = Pointer(lost[0].path)
        else:
            at = Pointer(self.lines.path, self.lines.start)
        return _changed(key, at, lines)

    def _worth_showing(
        self, kind: str, lost: Dependencies, added: Dependencies
    ) -> tuple[Dependencies, Dependencies]:
        """Leave out what has only started or stopped bearing on the quote, unless that is all."""
        is_elsewhere = self.lines.place != self.quote.place
        if kind in _CONTEXT or kind == kinds.IMPORT:
            # Code that was taken out into a helper leaves its old surroundings around the call.
            is_left = is_elsewhere and kind in (kinds.DECORATOR, kinds.AROUND)
            return [each for each in lost if not (is_left and self._has_its_lines(each))], added
        shadowed = {each.digest for each in self.then if each.kind == kinds.SHADOWED}
        gone = [each for each in lost if not self._is_still_there(each)]
        new = [each for each in added if each.digest not in shadowed or each.kind != kinds.LOCAL]
        if not self.is_intact:  # the rest may have gone into the quote, or come out of it
            return (gone, new) if gone and new else ([], [])
        if gone or new or is_elsewhere or kind == kinds.VALUE:
            return gone, new
        return lost, added

    def _type_difference(self, key: Key) -> Difference | None:
        """Compare the quote's own lines, which have its types although its seal does not."""
        then = quoted_lines(self.symbols, self.lines.path, self.quote)
        now = code_of(self.symbols, self.lines)
        if ELISION in then:
            then, now = then[: then.index(ELISION)], now[: then.index(ELISION)]
        at = Pointer(self.lines.path, self.lines.start)
        lines = diff.changed_lines(then, now)
        return _changed(key, at, lines) if lines else None

    def _is_still_there(self, stored: Dependency) -> bool:
        """Tell whether its old file has it unchanged, whether or not the quote still means it."""
        home = self.quote.path
        file = self._bindings(stored.path or home)
        for each in file.near_text(stored.text) if file else ():
            if each.digest == stored.digest:
                today = replace(stored, lines=range(each.start, each.end + 1))
                code = list(numbered_code(self.symbols, home, today).values())
                if code[: len(stored.text)] == list(stored.text):
                    return True
        return False

    def _has_its_lines(self, stored: Dependency) -> bool:
        try:
            code = self.symbols.code(self.quote.path).decode(errors="replace")
        except Missing:
            return False
        return all(line.strip() in code for line in stored.text)

    def _bindings(self, path: str) -> Bindings | None:
        try:
            return self.symbols.bindings(path) if is_code(path) else None
        except Missing:
            return None


def _changed(key: Key, at: Pointer, lines: list[str]) -> Difference:
    kind, name = key
    return f"{_SUBJECTS[kind].format(name)} has changed at {at}", [f"@@ {at}", *lines]


def _grouped(dependencies: Sequence[Dependency]) -> dict[Key, Dependencies]:
    groups: dict[Key, Dependencies] = {}
    for each in dependencies:
        kind = kinds.VALUE if each.kind == kinds.FUNCTION else each.kind
        groups.setdefault((kind, "" if kind in _CONTEXT else each.name), []).append(each)
    return groups
