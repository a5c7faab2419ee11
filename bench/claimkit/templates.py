"""Claims worded from a parser's facts, and the same parser's word on whether they still hold."""

import re
from typing import NamedTuple

# {s} is the declaration, {k} a parameter or field, {v} a value or a name.
_SHARED = {
    "value": ["`{s}` is {v}", "{s} is set to {v}", "The value of {s} is {v}", "{s}的值是{v}"],
    "call": [
        "`{s}` calls `{v}`",
        "{s} calls {v}",
        "{v}() is called by {s}",
        "{s} does part of its work by invoking `{v}`",
        "{s}会调用{v}",
    ],
}
WORDINGS = {
    ".py": _SHARED
    | {
        "default": [
            "`{s}` defaults `{k}` to {v}",
            "The {k} parameter of {s} defaults to {v}",
            "In {s}, `{k}` is {v} unless the caller says otherwise",
            "{s}的参数{k}默认为{v}",
        ],
        "raise": ["`{s}` raises `{v}`", "{s} can raise {v} on bad input", "{v} is raised by {s}"],
        "base": ["`{s}` extends `{v}`", "{s} is a subclass of {v}", "{s} inherits from {v}"],
    },
    ".go": _SHARED
    | {
        "default": ["`{s}` sets `{k}` to {v}", "In {s}, the {k} field is {v}", "{s}把{k}设为{v}"],
        "raise": ["`{s}` returns `{v}`", "{s} can fail with {v}", "{v} is returned by {s}"],
        "base": ["`{s}` embeds `{v}`", "{s} embeds {v}", "{v} is embedded in {s}"],
    },
}
_NOT_PRODUCT = re.compile(r"(^|/)(tests?|testdata|examples?|docs|vendor)/|_test\.go$|(^|/)test_")
_LONGEST_VALUE = 60


class Claim(NamedTuple):
    path: str
    name: str
    kind: str
    key: str
    value: str
    text: str
    is_unique: bool  # no other file declares the name, so the claim needs no anchor


def generate(outline, source_of, dice, per_kind):
    """Up to `per_kind` claims of each kind, drawn evenly from all the facts outside tests."""
    facts, homes = {}, {}
    for path, names in sorted(outline.items()):
        for name, overloads in (names or {}).items():
            homes.setdefault(name, []).append(path)
            if "." in name:
                homes.setdefault(name.rpartition(".")[2], []).append(path)
            for kind, key, value in sorted(_facts(overloads)):
                if len(value) <= _LONGEST_VALUE and not _NOT_PRODUCT.search(path):
                    facts.setdefault(kind, []).append((path, name, kind, key, value))
    for _, found in sorted(facts.items()):
        for path, name, kind, key, value in dice.sample(found, min(per_kind, len(found))):
            if kind in ("call", "raise", "base"):
                value = _as_people_name_it(value, source_of(path))
            text = dice.choice(WORDINGS[path[-3:]][kind]).format(s=name, k=key, v=value)
            yield Claim(path, name, kind, key, value, text, len(homes[name]) == 1)


def fate(claim, before, after):
    """Whether it is still true, and whether its declaration left its file; None if unknowable.

    A declaration that left is judged in the files that gained its name, edited or not.
    """
    if after.get(claim.path, {}) is None:
        return None
    if claim.name in after.get(claim.path, {}):
        return _holds(claim, after[claim.path][claim.name]), False
    homes = [
        path
        for path, names in after.items()
        if claim.name in (names or ()) and claim.name not in (before.get(path) or ())
    ]
    answers = {_holds(claim, after[path][claim.name]) for path in homes} or {False}
    return (answers.pop(), True) if len(answers) == 1 else None


def _facts(overloads):
    return {fact for declared in overloads for fact in declared.facts}


def _as_people_name_it(dotted, source):
    """With its package if it has one, but without a receiver or a local variable."""
    root, _, rest = dotted.partition(".")
    imported = rf'(?m)^import {re.escape(root)}$|^\s*(import )?"([\w./-]+/)?{re.escape(root)}"$'
    is_package = root and "." not in rest and re.search(imported, source)
    return dotted if is_package else dotted.rpartition(".")[2]


def _holds(claim, overloads):
    is_name = claim.kind in ("call", "raise", "base")
    return any(
        (kind, key) == (claim.kind, claim.key)
        and (value == claim.value or (is_name and value.endswith(f".{claim.value}")))
        for kind, key, value in _facts(overloads)
    )
