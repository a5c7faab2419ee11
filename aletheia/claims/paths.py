"""The files, folders and modules that a claim names."""

import re

_QUOTED = r"`([^`]+)`|\"([^\"]+)\""
_PATH_CHARACTERS = r"[\w.@+/\\-]+"
_LOOKS_LIKE_A_FILE = r"/|\.\w+$|^[A-Z][a-z]+file$|^[A-Z]{6,}$"


def mentions(claim: str, place: str) -> bool:
    """Return whether `place` stands in the claim as a whole, not as part of a longer name."""
    text = claim.replace("\\", "/")
    ending = "" if place.endswith("/") else r"(?![\w-])"
    return place in text and bool(re.search(rf"(?a)(?<![\w-]){re.escape(place)}{ending}", text))


def names_old_place(claim: str, old: str, new: str) -> bool:
    """Return whether the claim names a file, folder or module that fits `old` but not `new`."""
    return any(mentions(claim, place) for place in _ways_to_name(old) - _ways_to_name(new))


def path_like_words(claim: str) -> list[str]:
    """Return each word or quotation that could be a file's path or name, quotations first."""
    # A quoted path may hold spaces.
    words = [in_ticks or in_quotes for in_ticks, in_quotes in re.findall(_QUOTED, claim)]
    # A path may be in any script, yet Chinese prose runs on into a Latin path with no space.
    for alphabet in (re.UNICODE, re.ASCII):
        words += [word.rstrip(".") for word in re.findall(_PATH_CHARACTERS, claim, alphabet)]
    return [word for word in dict.fromkeys(words) if re.search(_LOOKS_LIKE_A_FILE, word)]


def _ways_to_name(path: str) -> set[str]:
    """Return the spellings that point at a path: `c.py`, `b/`, `a/b` and `b.c` for `a/b/c.py`."""
    *folders, file_name = path.split("/")
    modules = [*folders, file_name.rpartition(".")[0] or file_name]
    ways = {file_name, *(folder + "/" for folder in folders)}
    for start in range(len(modules)):
        for end in range(start + 2, len(modules) + 1):
            ways.add("/".join(modules[start:end]))
            ways.add(".".join(modules[start:end]))
    return ways
