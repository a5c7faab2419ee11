"""What became of a declaration that is gone: moved and edited, or renamed with its body intact.

Say `a.py::send` is gone. The search finds the last commit that had it, and looks among what the
next commit added: for a `send` in another file with much the same words, or for the same body
under another name. If that has gone too, it is followed in turn. With no history, a declaration
counts only if putting the old name back gives the anchor's seal.
"""

from typing import NamedTuple

from aletheia.anchors import places
from aletheia.anchors.anchor import Anchor, Evidence
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import is_code, language_of
from aletheia.history.tracing.find_break import inside_merges, last_break
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.history.tracing.renames import Renames
from aletheia.history.tracing.similarity import DeclaredCode, declarations_in, declared_in
from aletheia.model import Memory
from aletheia.repo.git.log import Commit
from aletheia.text.terms import terms

_LEAST_ALIKE = 0.5  # for a namesake that came with the very change that took the original
_LEAST_ALIKE_LATER = 0.7
_LEAST_ALIKE_WITH_RIVAL = 0.8  # where another of that name went at the same time
_LEAD = 0.1  # over that other
_MOST_STEPS = 5
_DISTINCTIVE_WORDS = 7  # with fewer beside its name, unrelated code is often the same
_FEW_WORDS = 3  # a body with no more than these says nothing about what it once was


class Succession(NamedTuple):
    """A declaration that is gone, and those that may have taken its place."""

    old: DeclaredCode | None  # as it last stood, if history has it
    commit: Commit | None  # that took it away, unless that is not committed
    candidates: list[DeclaredCode]  # in the work tree


class Successors:
    """Follows the declarations that the work tree no longer has."""

    def __init__(self, history: GitHistory, renames: Renames) -> None:
        self.history = history
        self.renames = renames
        self._today = history.workspace.checker.symbols

    def follow(self, anchor: Anchor, *, exact_names: bool = True) -> Succession:
        """Return what became of the declaration of a `symbol` anchor that is not valid."""
        try:
            succession = self._by_history(anchor, exact_names, _MOST_STEPS)
        except NotFetched:
            succession = None
        return succession or Succession(None, None, self._by_seal(anchor))

    def _by_history(self, anchor: Anchor, exact_names: bool, steps: int) -> Succession | None:
        history = self.history
        memory = Memory("", "", anchors=(str(anchor),), exact_names=exact_names)
        if not steps or (latest_break := last_break(history, memory)) is None:
            return None
        held, commit, _ = inside_merges(history, memory, latest_break)
        before = history.checker(held, memory).symbols
        place = places.place_of(Evidence(before, memory, [anchor]), anchor)
        old = DeclaredCode(before, place.path, place.name)
        candidates = []
        for code in self._successors_in(old, held, commit):
            if today := declared_in(self._today, code.path, code.name):
                candidates.append(today)
            elif later := self._by_history(Symbol(code.path, code.name), True, steps - 1):
                candidates += later.candidates
        if commit and not candidates:
            candidates = self._successors_in(old, held, None, is_later=True)
        distinct = {(code.path, code.name): code for code in candidates}
        return Succession(old, commit, list(distinct.values()))

    def _successors_in(
        self, old: DeclaredCode, held: str, commit: Commit | None, *, is_later: bool = False
    ) -> list[DeclaredCode]:
        """Return the declarations that may be `old` in `commit`, or else in the work tree.

        More is asked of one that `is_later` than the change that took the original.
        """
        least_alike = _LEAST_ALIKE_LATER if is_later else _LEAST_ALIKE
        commit_id = commit.id if commit else None
        symbols = self.history.search(commit_id, old.name).symbols
        home = self.renames.step(commit, old.path) or old.path
        if same := declared_in(symbols, home, old.name):
            return [same, *self._copies(same, held)]
        if not is_code(old.path):
            return []
        successors = []
        for path in places.namesakes(symbols, old.path, old.name):
            code = declared_in(symbols, path, old.name)
            if code and code.kind == old.kind and code.similarity(old) >= least_alike:
                successors.append(code)
        if len(old.body_words()) >= _DISTINCTIVE_WORDS:
            successors += self._renamed(old, commit_id, only_in=None)
        elif not is_later:
            renamed = self._renamed(old, commit_id, only_in=home)
            successors += [code for code in renamed if _took_the_place(code, old)]
        return [code for code in successors if self._is_new(code, old, held, commit)]

    def _copies(self, code: DeclaredCode, held: str) -> list[DeclaredCode]:
        """Return new copies of code whose file was renamed: git chooses among them by chance."""
        before = self.history.search(held, code.name).symbols
        paths = places.namesakes(code.symbols, code.path, code.name)
        copies = places.copies(code.symbols, paths, code.name, code.fingerprint or "")
        if len(copies) < len(places.namesakes(before, code.path, code.name)):
            return []
        return [DeclaredCode(code.symbols, path, code.name) for path in copies]

    def _renamed(
        self, old: DeclaredCode, commit: str | None, only_in: str | None
    ) -> list[DeclaredCode]:
        """Return the declarations that differ from `old` in nothing but their names."""
        words = b" ".join(old.body_words()).decode(errors="replace")
        symbols = self.history.search(commit, words).symbols
        language = language_of(old.path)
        family = language.family if language else None
        paths = [only_in] if only_in else symbols.files_mentioning(words, family)
        declared = (code for path in paths for code in declarations_in(symbols, path))
        return [code for code in declared if self._is_renamed(code, old)]

    def _is_renamed(self, code: DeclaredCode, old: DeclaredCode) -> bool:
        if code.name == old.name or code.kind != old.kind:
            return False
        text = code.text
        if not all(word in text for word in old.body_words()):
            return False
        if code.body_words(old.name) != old.body_words(code.name):
            return False
        return code.had_fingerprint(old.name, old.fingerprint, self.history.git)

    def _is_new(
        self, code: DeclaredCode, old: DeclaredCode, held: str, commit: Commit | None
    ) -> bool:
        """Return whether `code` neither stood beside `old` nor is likelier to succeed another."""
        before = self.history.search(held, code.name).symbols
        if declared_in(before, code.path, code.name):
            return False
        for path in places.namesakes(before, code.path, code.name):
            is_original = (path, code.name) == (old.path, old.name)
            if is_original or declared_in(code.symbols, path, code.name):
                continue
            rival = DeclaredCode(before, path, code.name)
            if code.similarity(old) < max(code.similarity(rival) + _LEAD, _LEAST_ALIKE_WITH_RIVAL):
                return False
            if self.renames.step(commit, path) == code.path:
                return False
        return True

    def _by_seal(self, anchor: Anchor) -> list[DeclaredCode]:
        """Return the declarations that would have the anchor's seal under its name."""
        language = language_of(anchor.path)
        if not anchor.seal or language is None or not language.is_code:
            return []
        name, git = anchor.name, self.history.git
        others = [it for it in self._nearby(anchor.path, name, language.family) if it.name != name]
        plausible = [code for code in others if _has_a_body(code) or _share_a_word(code.name, name)]
        return [code for code in plausible if code.had_fingerprint(name, anchor.seal, git)]

    def _nearby(self, path: str, name: str, family: str) -> list[DeclaredCode]:
        """Return the siblings of a name and, if its type is gone, other types' members so named."""
        symbols = self._today
        owner, _, leaf = name.rpartition(".")
        nearby = []
        if owner and not declared_in(symbols, path, owner):
            for other_path in symbols.files_mentioning(leaf, family):
                members = declarations_in(symbols, other_path)
                nearby += [code for code in members if code.name.endswith("." + leaf)]
        nearby += [code for code in declarations_in(symbols, path) if owner_of(code.name) == owner]
        return nearby


def _took_the_place(code: DeclaredCode, old: DeclaredCode) -> bool:
    """Return whether short code is `old` renamed. The shortest must stand where `old` stood."""
    if code.kind in ("function", "type") and _has_a_body(code):
        return True
    (before, after), (old_before, old_after) = code.neighbours(), old.neighbours()
    is_in_place = before == old_before or after == old_after
    return is_in_place and _share_a_word(code.name, old.name)


def _has_a_body(code: DeclaredCode) -> bool:
    return len(code.body_words()) > _FEW_WORDS


def _share_a_word(name: str, other: str) -> bool:
    return not set(terms(leaf_of(name))).isdisjoint(terms(leaf_of(other)))
