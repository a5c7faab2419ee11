"""What a claim does with each of its words: calls it, raises it, extends it, returns it."""

from __future__ import annotations

from aletheia.anchors.pin import denials
from aletheia.anchors.pin.sentence import JOINS, is_content, prose_at, word_set
from aletheia.anchors.pin.words import FILE, NAME, PLAIN, STOP, Word, split

CALL, RAISE, BASE, RETURN, CATCH, USE = "call", "raise", "base", "return", "catch", "use"


_VERBS = {
    CALL: "call calls calling called invoke invokes invoking invoked delegates delegate 调用",
    RAISE: "raise raises raising raised throw throws throwing thrown 抛出 引发",
    BASE: "extend extends extending extended inherit inherits inheriting inherited subclass "
    "subclasses subclassed derive derives derived implement implements implemented embed embeds "
    "embedding embedded conforms base bases superclass 继承 实现",
    RETURN: "return returns returning returned 返回",
    CATCH: "catch catches catching caught rescues swallows 捕获",
    USE: "use uses using used via reads checks decorated annotated 使用",
}
_ROLES = {verb: role for role, verbs in _VERBS.items() for verb in verbs.split()}
_FAILS = word_set("fails fail panics panic rejects aborts errors")  # each followed by "with"
_NOUNS = word_set("base bases superclass")
_AGENT = word_set("by from in inside within")
_KINDS = word_set(
    "method function func class type struct interface helper exception constant field"
)
_BEFORE_OBJECT = (
    word_set("a an the its to from of on into with out both only also new either") | _KINDS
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
        elif word.kind == PLAIN and _is_a_setting(words, at):
            word.firm = True
    denials.mark(words)
    return words


def is_verb(word: Word) -> bool:
    return word.prose in _ROLES and not word.role


def is_introduced(words: list[Word], at: int) -> bool:
    """As `send` is in "by send", "the send method" and "send calls"."""
    around = (prose_at(words, at - 1), prose_at(words, at + 1))
    return (
        around[0] in _AGENT | {"of", "由", "被"} or around[1] in _ROLES or bool(_KINDS & {*around})
    )


def _is_a_name(words: list[Word], at: int) -> bool:
    """As Base is in "Base is abstract", and invoke in "invoke calls run"."""
    is_followed = prose_at(words, at + 1) in ("is", "its", "has", "defaults", *_ROLES)
    return is_followed and prose_at(words, at - 1) == "."


def _is_a_setting(words: list[Word], at: int) -> bool:
    """As strict is in "defaults to strict"; "to empty" and "to retrying" describe, not name."""
    word = words[at]
    is_set = prose_at(words, at - 1) == "to" and any(
        prose_at(words, at - back) in ("defaults", "set", "sets") for back in (2, 3)
    )
    describes = word.prose.endswith(("ed", "ing", "empty", "nothing"))
    return is_set and is_content(word) and not describes and _ends_phrase(words, at + 1)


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
        is_aside = before and (word.prose in _KINDS or word.prose.endswith("ly"))
        if is_content(word) and not is_aside:
            _mark(word, role, firm=False)
            word.passive = True
            if prose_at(words, before - 1) not in ("and", "or"):
                return


def _mark_objects(words: list[Word], at: int, role: str) -> None:
    is_first = True
    while True:
        start = at
        at += 2 * (prose_at(words, at + 1) == "its")  # "extends Werkzeug's Client"
        while prose_at(words, at) in _BEFORE_OBJECT and not _ends_phrase(words, at + 1):
            at += 1
        run = _content_from(words, at)
        if not run and is_first and role == CALL and _ends_phrase(words, at + 1):
            run = [word for word in words[at : at + 1] if word.kind == PLAIN]  # "calls all"
        if not run or (not is_first and _starts_clause(words, at)):
            return
        chosen = next((word for word in run if word.kind != PLAIN), run[0])
        is_bare = is_first and at == start and len(run) == 1 and not chosen.prose.endswith("ly")
        _mark(chosen, role, firm=is_bare and is_content(chosen) and role in (CALL, RAISE, BASE))
        at = words.index(chosen) + 1
        if prose_at(words, at) not in JOINS:
            return
        while prose_at(words, at) in JOINS:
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
