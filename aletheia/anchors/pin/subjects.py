"""Which declarations a claim with no anchor is about, going by the names in it."""

import re
from collections.abc import Callable

from aletheia.anchors.anchor import Place
from aletheia.anchors.named import is_own_code
from aletheia.anchors.pin.examination import verb_for
from aletheia.claims.words import FILE, NAME, PLAIN, Word, is_content, prose_at
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import is_code, language_of
from aletheia.code.names import names_by_file
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_of
from aletheia.model import Note
from aletheia.repo import roles
from aletheia.repo.paths import in_a_store
from aletheia.text.display import listed

_MOST_NAMES = 8
_SIGNATURES = (".pyi", ".d.ts", ".h")  # files that only declare what is defined elsewhere


def find_subjects(symbols: Symbols, words: list[Word], remarks: list[Note]) -> list[Place]:
    """Return the declarations that the claim names, but for those that the others merely use."""
    names = [word for at, word in enumerate(words) if _may_be_a_subject(words, at)][:_MOST_NAMES]
    options = {word: _declarations(symbols, word, words) for word in names}
    options = {word: places for word, places in options.items() if places}
    # In "the send method of Uploader", the type only says which `send` is meant.
    sure = [places[0] for places in options.values() if len(places) == 1]
    owners = {Place(place.path, owner_of(place.name)) for place in sure}
    options = {word: places for word, places in options.items() if owners.isdisjoint(places)}
    has_a_full_name = any(len(word.parts) > 1 for word in options)
    for word in reversed(list(options)):
        others = [each[0] for other, each in options.items() if other != word and len(each) == 1]
        is_used = any(_has_word(symbols, other, word.parts[-1]) for other in others)
        surely_leads = word is words[0] and len(options[word]) == 1
        is_vague = has_a_full_name and word.kind == PLAIN and len(options[word]) > 1
        if is_vague or (is_used and not surely_leads):
            del options[word]
    for word, places in options.items():
        if len(places) > 1:
            # The rest would vouch for a claim whose subject nothing checks.
            remedy = f"give --anchor one of {listed([f'symbol:{place}' for place in places])}"
            remarks.append(Note(f"could not pin {word.text}, which is ambiguous; {remedy}"))
            return []
    return list(dict.fromkeys(places[0] for places in options.values()))


def is_named_by(word: Word, place: Place) -> bool:
    """Tell whether the word ends the declaration's name, which its module may precede."""
    parts = [part for part in word.parts if part not in ("self", "this")]
    own = [part.lstrip("@$#") for part in place.name.split(".")]
    if len(parts) <= len(own):
        return bool(parts) and own[-len(parts) :] == parts
    module = parts[-len(own) - 1].lower()
    return parts[-len(own) :] == own and module in re.split(r"[/.]", place.path.lower())


def _may_be_a_subject(words: list[Word], at: int) -> bool:
    """Tell whether it is spelled like code, or stands as in "send retries" or "the send method"."""
    word, before, after = words[at], prose_at(words, at - 1), prose_at(words, at + 1)
    if word.kind == FILE:
        return "/" not in word.text and not is_code(word.text)  # `res.json` may be a method
    if word.kind not in (NAME, PLAIN) or not word.parts or verb_for(words, at):
        return False
    if word.negated and words[0].prose not in ("never", "not", "do"):
        return False
    if word.looks_like_code or (word.kind == NAME and words[at - 1].kind != NAME):
        return True
    if after in ("method", "function", "class", "struct") or before in ("by", "its"):
        return is_content(word)
    opens_a_clause = before in (".", ",", ";", ":") or word.kind == NAME
    has_a_verb = after.endswith("s") or after in ("never", "not", "always", "only", "can", "may")
    has_a_verb = has_a_verb or not after.isascii()
    return is_content(word) and opens_a_clause and has_a_verb


def _declarations(symbols: Symbols, word: Word, words: list[Word]) -> list[Place]:
    """Return the declarations that a word may mean, less those that are plainly less likely."""
    name = word.parts[-1]
    places = _declared_in(symbols, symbols.files_mentioning(name), word)
    kinds = {symbols.declared(place.path, place.name)[0].kind for place in places}
    is_a_function_or_type = "function" in kinds or "type" in kinds
    if not is_a_function_or_type and words_of(name) and (word.kind != PLAIN or word is words[0]):
        places += _declared_in(symbols, symbols.mentions.in_text(name, among=_is_settings), word)
    files = tuple(f"/{other.text}" for other in words if other.kind == FILE)
    said = {part for other in words if other is not word for part in other.parts}
    values = [] if is_a_function_or_type else [other.text for other in words if other.is_value]
    preferences: list[Callable[[Place], bool]] = [
        lambda place: f"/{place.path}".endswith(files),
        lambda place: leaf_of(owner_of(place.name)) in said,
        lambda place: is_own_code(symbols, place.path) and not place.path.endswith(_SIGNATURES),
        lambda place: place.name == ".".join(word.parts),
        lambda place: any(_has_word(symbols, place, value) for value in values),
    ]
    for is_preferred in preferences:
        places = list(filter(is_preferred, places)) or places
    return places


def _declared_in(symbols: Symbols, paths: list[str], word: Word) -> list[Place]:
    declared = names_by_file(symbols, paths)
    places = (Place(path, name) for path in declared for name in dict.fromkeys(declared[path]))
    return [place for place in places if is_named_by(word, place)]


def _has_word(symbols: Symbols, place: Place, word: str) -> bool:
    source = symbols.view.source(place.path)
    pattern = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(word.encode(errors="replace")))
    overloads = symbols.declared(place.path, place.name)
    return any(pattern.search(source[each.start_byte : each.end_byte]) for each in overloads)


def _is_settings(path: str) -> bool:
    """Tell whether the file is configuration that people write."""
    is_data = language_of(path) is not None and not is_code(path)
    return is_data and not (roles.is_generated(path) or in_a_store(path))
