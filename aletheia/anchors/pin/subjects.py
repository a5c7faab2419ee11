"""Which declarations a claim is about, as opposed to those that it merely names."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from aletheia.anchors.anchor import Place
from aletheia.anchors.pin.lookup import DeclarationRef, Lookup, last_part
from aletheia.anchors.pin.notes import Ambiguous
from aletheia.claims import grammar
from aletheia.claims.sentence import is_content, prose_at
from aletheia.claims.words import FILE, NAME, PLAIN, Word
from aletheia.code.languages import is_code, language_of
from aletheia.model import Note
from aletheia.repo import roles
from aletheia.repo.tree import Tree

_MOST_SUBJECTS, _MOST_PLAIN_WORDS, _MOST_COMPARED = 8, 5, 8
_FARTHEST_FIELD = 3  # words from its type's name

# The declarations that each word could stand for, in the claim's order.
_Options = dict[Word, list[DeclarationRef]]
# Says whether a declaration has something else that the claim states of the word.
_IsBorneOut = Callable[[Word, DeclarationRef], bool]


@dataclass
class Subjects:
    places: list[DeclarationRef] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def words_naming(words: list[Word], places: list[DeclarationRef]) -> _Options:
    """Return the words that stand for these subjects. A type's name stands for its members."""
    named: _Options = {}
    # In "Context embeds context.Context", the word with no role is the subject.
    for word in sorted(words, key=lambda word: bool(word.role)):
        if word.kind not in (NAME, PLAIN, FILE) or (word.kind == PLAIN and word.role):
            continue
        meant = _fitting(word.parts, places)
        is_a_namesake = bool(word.role) and meant in named.values()
        if meant and not is_a_namesake:
            named[word] = meant
    for word in words:
        if word.kind in (NAME, PLAIN) and not word.role:
            members = [place for place in places if _fits(word.parts, place.path, place.owner)]
            if members:
                named.setdefault(word, members)
    return named


def find_subjects(lookup: Lookup, words: list[Word], is_borne_out: _IsBorneOut) -> Subjects:
    """Return the subjects of a claim that has no anchor, by searching for its words."""
    subjects = Subjects()
    for word, places in _SubjectSearch(lookup, words, is_borne_out).options().items():
        if len(places) > 1:
            candidates = tuple(Place(place.path, place.name) for place in places)
            subjects.notes.append(Ambiguous(word.text, candidates))
            if not subjects.places:
                break  # the rest would vouch for a claim whose subject nothing checks
        elif len(subjects.places) < _MOST_SUBJECTS and places[0] not in subjects.places:
            subjects.places.append(places[0])
    return subjects


class _SubjectSearch:
    def __init__(self, lookup: Lookup, words: list[Word], is_borne_out: _IsBorneOut) -> None:
        self._is_borne_out = is_borne_out
        self._lookup = lookup
        self._words = words
        self._first_content = next(filter(is_content, words), None)

    def options(self) -> _Options:
        """Return the words that stand for subjects, each with the declarations it could mean."""
        declared = self._declared(self._free_names())
        options = {word: places for word, places in declared.items() if self._is_code(word, places)}
        for word in self._plain_candidates(has_names=bool(options)):
            places = self._declarations_of(word)
            if self._is_meant(word, places):
                options[word] = places
        options = {word: options[word] for word in self._words if word in options}
        if not options:
            options = self._declared(self._last_resort())
        options = self._without_vague_words(options)
        options = self._without_qualifiers(options)
        return self._without_mere_mentions(options)

    # The words that could be subjects

    def _free_names(self) -> list[Word]:
        """Return the names that are neither denied nor the object of a verb."""
        free = [word for word in self._words if not word.role and not word.negated]
        names = [word for word in free if word.kind == NAME or _may_be_a_method(word)]
        return names[: 2 * _MOST_SUBJECTS]

    def _plain_candidates(self, *, has_names: bool) -> list[Word]:
        """Return the ordinary words that stand where a subject would."""
        candidates = []
        for at, word in enumerate(self._words):
            if word.kind != PLAIN or word.role or word.negated or word.supposed:
                continue
            precedes_a_verb = not has_names and self._after(word).endswith("s")
            locates_others = word is self._first_content
            is_well_placed = (
                locates_others or precedes_a_verb or grammar.is_introduced(self._words, at)
            )
            could_be_a_name = is_content(word) and not grammar.is_verb(word)
            if (could_be_a_name and is_well_placed) or self._reads_as_subject(word):
                candidates.append(word)
        return candidates[:_MOST_PLAIN_WORDS]

    def _last_resort(self) -> list[Word]:
        """Return the objects of a claim with no subject: "X is called by cron", "Never call X"."""
        names = [word for word in self._words if word.kind == NAME]
        if self._is_an_instruction():
            return names[:1]
        if any(word.prose in ("may", "can", "must", "should") for word in self._words):
            return [word for word in names if word.passive or word.role == grammar.CALL]
        return [word for word in names if word.passive]

    def _is_an_instruction(self) -> bool:
        if prose_at(self._words, 0) == "always":
            return True
        first = self._first_content
        return first is not None and (first.negated or grammar.is_verb(first))

    def _is_meant(self, word: Word, places: list[DeclarationRef]) -> bool:
        """Return whether an ordinary word names a declaration on purpose, and not by chance."""
        if self._reads_as_subject(word) and any(place.kind != "field" for place in places):
            return True
        return any(self._is_borne_out(word, place) for place in places[:_MOST_COMPARED])

    def _is_code(self, word: Word, places: list[DeclarationRef]) -> bool:
        """Return whether a name means a declaration, as the "Code" of "Claude Code" does not."""
        if word.firm or word.looks_like_code or word is self._first_content:
            return True
        at = self._words.index(word)
        if self._words[at - 1].kind == NAME:
            return False
        is_major = any(place.kind in ("type", "function") for place in places)
        return is_major or self._is_meant(word, places)

    def _reads_as_subject(self, word: Word) -> bool:
        """Return whether it is as in "send retries" or "the send method", and not "send it"."""
        following = self._after(word)
        if following in ("method", "function", "class", "struct"):
            return is_content(word)
        opens_a_verb = following in ("never", "not", "always", "no", "only")
        if word is self._words[0] and (opens_a_verb or following.endswith("s")):
            return is_content(word) or grammar.is_verb(self._words[1])
        return False

    def _after(self, word: Word) -> str:
        return prose_at(self._words, self._words.index(word) + 1)

    # The declarations that a word could mean

    def _declared(self, words: list[Word]) -> _Options:
        return {word: places for word in words if (places := self._declarations_of(word))}

    def _declarations_of(self, word: Word) -> list[DeclarationRef]:
        parts = [part for part in word.parts if part not in ("self", "this")] or word.parts
        if not parts:
            return []
        places = _fitting(parts, self._lookup.in_code(".".join(parts[-2:])))
        if not places:
            places = _fitting(parts, self._lookup.in_code(parts[-1]))
        could_be_a_key = word.kind == NAME or "-" in word.text or word is self._first_content
        places = self._likeliest(word, places)
        if not could_be_a_key or any(place.kind in ("function", "type") for place in places):
            return places
        keys = self._likeliest(word, _fitting(parts, self._lookup.in_config(".".join(parts))))
        if keys and places:  # a setting and a variable of one name: the claim's values decide
            fitting = [key for key in keys[:_MOST_COMPARED] if self._is_borne_out(word, key)]
            if not any(self._is_borne_out(word, place) for place in places[:_MOST_COMPARED]):
                return fitting or places
        return places or keys

    def _likeliest(self, word: Word, places: list[DeclarationRef]) -> list[DeclarationRef]:
        """Return the namesakes that remain after each preference in turn, if any meets it."""
        files = tuple(f"/{other.text}" for other in self._words if other.kind == FILE)
        others = [other for other in self._words if other is not word and not other.role]
        said = {part for other in others for part in other.parts}
        places = _preferring(places, lambda place: f"/{place.path}".endswith(files))
        places = _preferring(places, lambda place: last_part(place.owner) in said)
        places = _preferring(
            places, lambda place: not _is_a_stand_in(self._lookup.tree, place.path)
        )
        places = _preferring(places, lambda place: place.name == ".".join(word.parts))
        if len(places) <= _MOST_COMPARED:
            places = _preferring(places, lambda place: not self._is_a_signature(place))
        return places

    def _is_a_signature(self, place: DeclarationRef) -> bool:
        """Return whether it is a C prototype, or the method of a Go interface."""
        if place.kind != "function":
            return False
        language = language_of(place.path)
        if language is None or language.family not in ("c", "go"):
            return False
        return not any(text.endswith(b"}") for text in self._lookup.texts(place))

    # The words that turn out not to be subjects

    def _without_vague_words(self, options: _Options) -> _Options:
        """Drop `searcher` from "In the searcher crate, Config::new …", beside a sure name."""
        if not any(len(word.parts) > 1 and len(places) == 1 for word, places in options.items()):
            return options

        def is_vague(word: Word) -> bool:
            if word.kind != PLAIN or len(options[word]) == 1:
                return False
            return self._after(word) == "its" or not self._reads_as_subject(word)

        return {word: places for word, places in options.items() if not is_vague(word)}

    def _without_qualifiers(self, options: _Options) -> _Options:
        """Drop `Uploader` from "the send method of Uploader", where it only says which `send`."""
        unambiguous = {word: places[0] for word, places in options.items() if len(places) == 1}

        def qualifies(word: Word) -> bool:
            names = {place.name for place in options[word]}
            for other, member in unambiguous.items():
                distance = abs(self._words.index(word) - self._words.index(other))
                belongs_with_it = member.kind == "function" or distance <= _FARTHEST_FIELD
                if member.owner in names and belongs_with_it:
                    return True
            return False

        return {word: places for word, places in options.items() if not qualifies(word)}

    def _without_mere_mentions(self, options: _Options) -> _Options:
        """Drop each name that stands in the code of another candidate, which merely uses it."""
        kept = dict(options)
        for word in reversed(options):
            is_a_local_there, is_used_there = self._in_other_candidates(word, kept)
            surely_leads = word is next(iter(options)) and len(options[word]) == 1
            if is_a_local_there or (is_used_there and not surely_leads):
                del kept[word]
        return kept

    def _in_other_candidates(self, word: Word, options: _Options) -> tuple[bool, bool]:
        """Return whether another candidate gives the word a value, and whether one uses it."""
        given: set[str] = set()
        used: set[str] = set()
        for other, places in options.items():
            for place in places[:_MOST_COMPARED] if other is not word else []:
                own_given, own_used = self._lookup.names_inside(place)
                given |= own_given
                used |= own_used
        return word.parts[-1] in given, word.parts[-1] in used


def _may_be_a_method(word: Word) -> bool:
    """Return whether a seeming file may be none, as `res.json` and `Page.html` may."""
    return word.kind == FILE and "/" not in word.text and not is_code(word.text)


def _is_a_stand_in(tree: Tree, path: str) -> bool:
    """Return whether the file has test doubles, copies or mere signatures of the real thing."""
    if path.endswith((".pyi", ".d.ts")):
        return True
    return roles.is_test(path) or roles.is_example(path) or tree.is_vendored(path)


def _preferring(
    places: list[DeclarationRef], is_preferred: Callable[[DeclarationRef], bool]
) -> list[DeclarationRef]:
    if len(places) < 2:
        return places
    return list(filter(is_preferred, places)) or places


def _fitting(parts: list[str], places: list[DeclarationRef]) -> list[DeclarationRef]:
    return [place for place in places if _fits(parts, place.path, place.name)]


def _fits(parts: list[str], path: str, name: str) -> bool:
    """Return whether `parts` end a declaration's name, which its package or module may precede."""
    own = [part.lstrip("@$#") for part in name.split(".")]
    if len(parts) <= len(own):
        return bool(parts) and own[-len(parts) :] == parts
    module = parts[-len(own) - 1].lower()
    return parts[-len(own) :] == own and module in re.split(r"[/.]", path.lower())
