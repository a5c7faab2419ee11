"""A verdict as text. It lives beside recall, whose budget counts these very lines."""

import json
import shlex
import sys
from collections.abc import Callable

from aletheia import model
from aletheia.model import ABSENT, FACT, FALSE, MOVED, Memory, Verdict
from aletheia.text.display import defused, one_line, shorten
from aletheia.text.terms import terms

Paint = Callable[[str], str]  # given the word in a label, such as `ok`

HOW_TO_SETTLE = (
    "Judge each: if still true, `aletheia confirm ID`; if not, "
    '`aletheia remember --pin --supersedes ID --cite PATH:LINES "CLAIM"`.'
)
_MOST_POINTERS = 6
_MOST_CHANGED_LINES = 12
_WORDS = {model.VERIFIED: "ok", MOVED: "moved", model.STALE: "stale"}


def _label(verdict: Verdict, paint: Paint, longest_reason: int) -> str:
    if verdict.memory.kind != FACT and not verdict.stale:
        return f"[{paint(verdict.memory.kind)}]"
    is_sound = not (verdict.stale or verdict.doubts)
    if verdict.memory.judged == FALSE and verdict.statement and is_sound:
        return f"[{paint('corrects')} {one_line(str(verdict.statement))}]"
    word = paint("check" if verdict.doubts else _WORDS.get(verdict.freshness, "?"))
    reasons = verdict.doubts or verdict.reasons
    if not reasons:
        return f"[{word}]"
    return f"[{word}: {shorten(one_line('; '.join(reasons)), longest_reason)}]"


def labels(verdict: Verdict, paint: Paint = str, longest_reason: int = sys.maxsize) -> str:
    """Return the label, and a second one if the memory is personal."""
    text = _label(verdict, paint, longest_reason)
    where = ": does not apply here" if verdict.freshness == ABSENT else ""
    return f"{text} [personal{where}]" if verdict.memory.personal else text


def headline(verdict: Verdict, paint: Paint = str) -> str:
    claim = defused(" ".join(verdict.memory.claim.split()), is_authors=True)
    return f"{one_line(verdict.id)} {labels(verdict, paint)} {claim}".rstrip()


def line(
    verdict: Verdict,
    paint: Paint = str,
    *,
    with_body: bool = False,
    remark: str = "",
    brief: bool = False,
) -> str:
    """Return the verdict with its pointers, then any changed lines unless it is to be `brief`."""
    text = headline(verdict, paint)
    places = verdict.pointers
    pointers = [defused(str(place)) for place in places if not any(map(place.is_within, places))]
    if len(pointers) > _MOST_POINTERS:
        pointers[_MOST_POINTERS:] = ["…"]
    if pointers:
        text += f" ({', '.join(pointers)})"
    if verdict.memory.kind != FACT and not verdict.stale:
        # A fact would say this in its label, which for a rule or decision is only its kind.
        doubts = [f"check: {'; '.join(verdict.doubts)}"] if verdict.doubts else []
        remark = one_line("; ".join([*verdict.reasons, *doubts])) or remark
    if not remark and verdict.edited and verdict.basis == model.EXISTENCE and not verdict.stale:
        remark = "its code was edited since"
    if not remark and verdict.statement and str(verdict.statement) not in text:
        remark = f"from {one_line(str(verdict.statement))}"
    if remark:
        text += f" - {remark}"
    if verdict.doubts and verdict.changed_lines and not brief:
        text += "\n" + quoted("\n".join(_abridged(verdict)))
    if with_body and verdict.memory.body:
        text += f"\n{quoted(verdict.memory.body, is_authors=True)}"
    return text


def _abridged(verdict: Verdict) -> list[str]:
    """Return the changed lines; of many, those that share most words with the claim."""
    lines = verdict.changed_lines
    if sum(line.startswith(("-", "+")) for line in lines) <= _MOST_CHANGED_LINES:
        return lines
    said = set(terms(verdict.memory.claim))

    def bearing(at: int) -> tuple[int, int]:
        nearby = " ".join(lines[max(0, at - 1) : at + 2])
        return len(said.intersection(terms(lines[at]))), len(said.intersection(terms(nearby)))

    # Each side gets its share, so that the reader sees both then and now.
    ranked = sorted(range(len(lines)), key=bearing, reverse=True)
    removed = [at for at in ranked if lines[at].startswith("-")]
    added = [at for at in ranked if lines[at].startswith("+")]
    removed = removed[: max(_MOST_CHANGED_LINES // 2, _MOST_CHANGED_LINES - len(added))]
    kept = {*removed, *added[: _MOST_CHANGED_LINES - len(removed)]}
    places = [at for at, text in enumerate(lines) if text.startswith("@@")]
    for at in list(kept):
        kept.update([place for place in places if place < at][-1:])
    rest = f"… {len(lines) - len(kept)} more: {command_on(verdict.memory, 'get')}"
    return [*(lines[at] for at in sorted(kept)), rest]


def quoted(text: str, *, is_authors: bool = False) -> str:
    """Put text behind a bar, so that no line of it can pass for one of ours."""
    lines = (defused(part, is_authors=is_authors) for part in text.splitlines())
    return "\n".join(f"  | {line}".rstrip() for line in lines)


def next_steps(broken: list[Verdict], reported: list[Verdict]) -> list[str]:
    """Say what to do about the memories that broke, and those of `reported` that need a look."""
    steps = []
    if memory := _example([verdict for verdict in broken if not verdict.memory.error]):
        steps.append(
            f"next: `{command_on(memory, 'why')}` shows the cause, `aletheia repair` looks for "
            f"the code, and `{superseding_advice(memory)}` says what is true now"
        )
    if memory := _example([verdict for verdict in reported if verdict.violations]):
        steps.append(
            "next: change the code that breaks the rule; "
            f"`{command_on(memory, 'confirm')} --force` excuses it instead"
        )
    if memory := _example([verdict for verdict in reported if verdict.doubts]):
        steps.append(
            f"next: `{command_on(memory, 'confirm')}` says that it is still true, and "
            f"`{superseding_advice(memory)}` says what is true now"
        )
    moved = [verdict for verdict in reported if verdict.freshness == MOVED and not verdict.doubts]
    if memory := _example(moved):
        steps.append(f"next: `{command_on(memory, 'confirm')}` records the move, so edits keep it")
    return steps


def command_on(memory: Memory, command: str) -> str:
    """Return a command with the memory's id, which is a file's name and so may need quoting."""
    return f"aletheia {command} {shlex.quote(memory.id)}"


def kind_options(memory: Memory) -> list[str]:
    """Return the options of `remember` that give a memory's kind and scopes."""
    words = [] if memory.kind == FACT else ["--kind", memory.kind]
    for scope in memory.scopes:
        words += ["--scope", scope]
    return words


def entry_to_settle(verdict: Verdict) -> str:
    """Return the verdict, with its own command where that of `HOW_TO_SETTLE` would not do."""
    memory = verdict.memory
    if memory.kind == FACT and not (memory.scopes or memory.statement_of or memory.personal):
        return line(verdict)
    return f"{line(verdict)}\n  replace it: {superseding_advice(memory)}"


def superseding_advice(memory: Memory) -> str:
    """Return the command that replaces a memory with one of its kind, to be filled in."""
    if memory.statement_of:
        answer = {"statement": memory.id, "verdict": FALSE, "cite": ["PATH:LINES"]}
        return f"echo '{json.dumps(answer | {'correction': 'TEXT'})}' | aletheia remember -"
    is_about_code = memory.kind == FACT and not memory.personal
    words = ["--personal"] if memory.personal else []
    words += kind_options(memory)
    # A rule's bans and a personal memory's conditions go with it. Other evidence is cited anew.
    is_rule = memory.kind == model.RULE
    bans = [spec for spec in memory.anchors if is_rule and spec.startswith("absent:")]
    kept = memory.anchors if memory.personal else bans
    for spec in kept:
        words += ["--anchor", spec]
    if is_about_code or len(kept) < len(memory.anchors):
        words += ["--cite", "PATH:LINES"]
    command = command_on(memory, f"remember {'--pin ' if is_about_code else ''}--supersedes")
    return f'{command} {one_line(shlex.join(words))} "CLAIM"' if words else f'{command} "CLAIM"'


def _example(verdicts: list[Verdict]) -> Memory | None:
    """Return the memory to put in a command: the only one, a placeholder for several, or none."""
    if len(verdicts) > 1:
        return Memory("ID", "")
    return verdicts[0].memory if verdicts else None
