"""What a claim does with each of its words: calls it, raises it, denies it, gives it a value."""

from __future__ import annotations

from collections.abc import Container, Iterable

from aletheia.anchors.pin.words import FILE, NAME, NUMBER, PLAIN, SNIPPET, STOP, Word, split
from aletheia.words import FILLER

CALL, RAISE, BASE, RETURN, CATCH, USE = "call", "raise", "base", "return", "catch", "use"


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS = {
    CALL: "call calls calling called invoke invokes invoking invoked delegates delegate 调用",
    RAISE: "raise raises raising raised throw throws throwing thrown 抛出 引发",
    BASE: "extend extends extending extended inherit inherits inheriting inherited subclass "
    "subclasses subclassed derive derives derived implement implements implemented embed embeds "
    "embedding embedded conforms base bases superclass 继承 实现",
    RETURN: "return returns returning returned 返回",
    CATCH: "catch catches catching caught rescues swallows 捕获",
    USE: "use uses using used via reads checks decorated annotated wraps 使用",
}
_ROLES = {verb: role for role, verbs in _VERBS.items() for verb in verbs.split()}
_FAILS = _set("fails fail panics panic rejects aborts errors")  # each followed by "with"
_NOUNS = _set("base bases superclass")
_AGENT = _set("by from in inside within")
_KINDS = _set("method function func class type struct interface helper exception constant field")
_BEFORE_OBJECT = _set("a an the its to from of on into with out both only also new either") | _KINDS
_JOINS = _set(", 、 and or nor then 和 与 或 及")
_BREAKS = _set(
    "and but because when whenever if unless so while since until after before which although "
    "though whereas otherwise except 但 但是 而是 并且 如果 时"
)
_DENIES_CLAUSE = _set("not never cannot neither nor formerly previously 不 未 没有 禁止")
_DENIES_NEXT = _set("no without instead rather unlike avoids replaces replaced 无 而非 而不是")
_LIMITS = _set("than exceed exceeds beyond above below over under past only")
_LINKS = _set(
    "a an the its is are be of to at as by in for has have set sets up most least default defaults "
    "defaulting defaulted value parameter param argument arg option field equals equal 默认"
)


def read(claim: str) -> list[Word]:
    words = split(claim)
    for at, word in enumerate(words):
        if word.role:
            continue  # in "calls check", the second verb is a name
        if word.prose in _FAILS and prose_at(words, at + 1) == "with":
            _give_role(words, at, RAISE)
        elif word.prose in _ROLES and not _is_a_name(words, at):
            _give_role(words, at, _ROLES[word.prose])
    for at in range(len(words)):
        for word in _denied(words, at):
            word.negated = True
    return words


def prose_at(words: list[Word], at: int) -> str:
    return words[at].prose if 0 <= at < len(words) else "."


def is_content(word: Word) -> bool:
    """Whether it could name something: no filler, no punctuation."""
    if word.kind != PLAIN:
        return word.kind != STOP
    return word.text.isascii() and not any(
        word.prose in each for each in (FILLER, _BREAKS, _DENIES_CLAUSE, _DENIES_NEXT)
    )


def is_verb(word: Word) -> bool:
    return word.prose in _ROLES and not word.role


def is_introduced(words: list[Word], at: int) -> bool:
    """As `send` is in "by send", "the send method" and "send calls"."""
    around = (prose_at(words, at - 1), prose_at(words, at + 1))
    return (
        around[0] in _AGENT | {"of", "由", "被"} or around[1] in _ROLES or bool(_KINDS & {*around})
    )


def labels(words: list[Word], value: Word, skipped: Container[Word]) -> list[tuple[Word, float]]:
    """The words that may say what a value is the value of. Those next to it weigh 1."""
    at = words.index(value)
    found = []
    for side, is_after in ((reversed(words[:at]), False), (iter(words[at + 1 :]), True)):
        weight = 1.0
        for word in side:
            if word.kind == STOP or word.prose in _BREAKS or (word.is_value and word.firm):
                break
            if word.prose in _LINKS:
                found.append((word, weight / 4))
            elif word.prose in FILLER:
                weight /= 4 if is_after else 2
            elif word not in skipped:
                found.append((word, weight))
                weight /= 2
    near = {word for word, _ in found}
    return found + [(word, 0.1) for word in words if word not in near and word not in skipped]


def _is_a_name(words: list[Word], at: int) -> bool:
    """As Base is in "Base is abstract", and invoke in "invoke calls run"."""
    if prose_at(words, at - 1) != ".":
        return words[at].text[0].isupper()
    return prose_at(words, at + 1) in ("is", "its", "has", "defaults", *_ROLES)


def _give_role(words: list[Word], at: int, role: str) -> None:
    verb = words[at].prose
    after = at + 1 + (verb in _NOUNS and prose_at(words, at + 1) in ("class", "classes", "type"))
    following = prose_at(words, after)
    if verb in _NOUNS:
        if after == at + 1 and verb == "base" and following not in ("of", "is"):
            return  # a base URL
        is_at = (i for i in range(after, after + 4) if prose_at(words, i) in ("is", "are"))
        if (copula := next(is_at, None)) is not None:
            _mark_objects(words, copula + 1, role)
        else:
            _mark_passive(words, at, role)
    elif verb.endswith(("ed", "thrown", "caught")) and verb not in ("embed", "decorated"):
        if following in _AGENT and (role, following) != (BASE, "from"):
            _mark_passive(words, at, role)
        elif role in (BASE, USE) or prose_at(words, at - 1) not in ("is", "are", "be", "gets"):
            _mark_objects(words, after, role)
    elif {"被", "由"} & {prose_at(words, at - 1), prose_at(words, at - 2)}:
        _mark_passive(words, at - 1 - (words[at - 1].kind != PLAIN), role)
    else:
        _mark_objects(words, after, role)


def _mark_passive(words: list[Word], at: int, role: str) -> None:
    for before in reversed(range(at)):
        word = words[before]
        if is_content(word) and word.prose not in _KINDS and not word.prose.endswith("ly"):
            _mark(word, role, firm=False)
            word.passive = True
            if prose_at(words, before - 1) not in ("and", "or"):
                return


def _mark_objects(words: list[Word], at: int, role: str) -> None:
    is_first = True
    while True:
        start = at
        while prose_at(words, at) in _BEFORE_OBJECT and not _ends_phrase(words, at + 1):
            at += 1
        run = _content_from(words, at)
        if not run or (not is_first and _starts_clause(words, at)):
            return
        chosen = next((word for word in run if word.kind != PLAIN), run[0])
        is_bare = is_first and at == start and len(run) == 1 and not chosen.prose.endswith("ly")
        _mark(chosen, role, firm=is_bare and role in (CALL, RAISE, BASE))
        at = words.index(chosen) + 1
        if prose_at(words, at) not in _JOINS:
            return
        while prose_at(words, at) in _JOINS:
            at += 1
        is_first = False


def _mark(word: Word, role: str, *, firm: bool) -> None:
    if word.kind == FILE and role == CALL and "/" not in word.text:
        word.kind = NAME
    word.role, word.firm = role, word.firm or firm or word.text[:1].isupper()


def _ends_phrase(words: list[Word], at: int) -> bool:
    return at >= len(words) or words[at].kind == STOP


def _content_from(words: list[Word], at: int) -> list[Word]:
    run: list[Word] = []
    for word in words[at : at + 3]:
        if not is_content(word):
            break
        run.append(word)
    return run


def _starts_clause(words: list[Word], at: int) -> bool:
    """In "calls a and b returns c" or "calls a and logs b", the list ends at `and`."""
    word, following = words[at], prose_at(words, at + 1)
    if word.prose in _ROLES or following in ("is", "are", "has", "does", "defaults", *_ROLES):
        return True
    return word.kind == PLAIN and len(_content_from(words, at)) > 1


def _denied(words: list[Word], at: int) -> Iterable[Word]:
    word, following = words[at].prose, prose_at(words, at + 1)
    if (word, following) == ("not", "only") or words[at].role:
        return []
    if word in _DENIES_CLAUSE or (word, following) in (("no", "longer"), ("used", "to")):
        is_purpose = word == "used" and prose_at(words, at - 1) in ("is", "are")
        return [] if is_purpose else _rest_of_clause(words, at)
    if word == "was" or (word, prose_at(words, at + 2)) == ("from", "to"):
        is_past = word == "was" or prose_at(words, at - 1).endswith("ed")
        return [each for each in words[at + 1 : at + 2] if is_past and each.is_value]
    if word not in _DENIES_NEXT or (word == "instead" and following != "of"):
        return []
    rest = _rest_of_clause(words, at + (following == "than"))
    for count, each in enumerate(rest):
        if each.prose in ("for", "in", "with", "on", "at", "by", "is", "are") and count:
            return rest[:count]
    return rest


def _rest_of_clause(words: list[Word], at: int) -> list[Word]:
    rest: list[Word] = []
    for position in range(at + 1, len(words)):
        word = words[position]
        is_listed = word.prose in _JOINS and word.prose != "and" and _is_listed(words, position)
        if (word.kind == STOP or word.prose in _BREAKS) and not is_listed:
            break
        if word.prose in _LIMITS or word.prose in ("by", "由", "被"):
            break  # "never more than 5" states the 5, and "not called by f" the f
        rest.append(word)
    if any(word.prose.endswith(("ed", "thrown")) for word in rest):
        rest += [word for word in words[:at] if word.passive]
    return rest


def _is_listed(words: list[Word], at: int) -> bool:
    following = words[at + 1 : at + 3]
    kinds = (NAME, NUMBER, SNIPPET)
    return any(word.role for word in following[:1]) or (
        bool(following) and following[0].prose == "or" and following[-1].kind in kinds
    )
