"""The same edits to the same function give the same verdicts in every language."""

import pytest

from aletheia import Project
from tests.anchors.dialects import DIALECTS

START = "        log_start($job)\n"
DELAY = "        LET $delay = $limit * 30 + 7\n"
RETRY = '        schedule_retry($job, $delay, "slow")\n'
CITED = DELAY + RETRY
DONE = "        report_done($job)\n"
SEND = f"    FUNC deliver $job $limit\n{START}{CITED}{DONE}    END\n"
OTHER = """\
    FUNC drain $queue $size
        LOOP
            take_next($queue)
            flush_batch($queue, $size, 64)
        ENDLOOP
    END
"""
PROGRAM = f"TYPE Courier\n{SEND}\n{OTHER}ENDTYPE\n"
HELPER = f"    FUNC postpone $job $limit\n{CITED}    END\n"
HELPER_CALL = "        postpone($job, $limit)\n"
FLUSH = "            flush_batch("

PLAIN, MOVED, CHECK, STALE = {"verified"}, {"moved"}, {"check"}, {"stale"}
SERVED_PLAINLY = PLAIN | MOVED
NOT_PLAIN = CHECK | STALE


def indented(lines):
    return "".join(f"    {line}\n" for line in lines.splitlines())


def guarded(lines, condition="is_ready($job)"):
    return f"        IF {condition}\n{indented(lines)}        ENDIF\n"


def edited(*pairs):
    program = PROGRAM
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in program
        program = program.replace(old, new)
    return program


def in_type(name, *functions):
    return f"TYPE {name}\n{''.join(functions)}ENDTYPE\n"


# Each is a name, the program or the files that there then are, and the verdicts that are right.
EDITS = [
    ("comments", edited(RETRY, f"\n        NOTE wait(1)\n{RETRY}"), PLAIN),
    ("renamed locals", edited("$delay", "$pause", "$job", "$task", "$limit", "$cap"), PLAIN),
    ("edits around", edited(START, START * 2, DONE, "        tidy_up($job)\n"), PLAIN),
    ("a branch before", edited(START, guarded(START)), PLAIN),
    ("reordered functions", in_type("Courier", OTHER, SEND), PLAIN),
    ("moved file", {"lib/post": PROGRAM}, MOVED),
    ("other type", {"app/main": in_type("Courier", OTHER), "app/b": in_type("Van", SEND)}, MOVED),
    ("helper", edited(CITED, HELPER_CALL, OTHER, HELPER + OTHER), MOVED),
    (
        "helper elsewhere",
        {"app/main": edited(CITED, HELPER_CALL), "app/b": in_type("Van", HELPER)},
        MOVED,
    ),
    ("operator", edited("* 30", "/ 30"), CHECK),
    ("number", edited("30", "45"), CHECK),
    ("string", edited("slow", "fast"), CHECK),
    ("callee", edited("schedule_retry", "cancel_retry"), CHECK),
    ("argument order", edited("$job, $delay", "$delay, $job"), CHECK),
    ("other variable", edited("$job, $delay", "$job, $limit"), CHECK),
    ("swapped", edited(CITED, RETRY + DELAY), CHECK),
    ("statement between", edited(RETRY, "        reset($delay)\n" + RETRY), CHECK),
    ("condition", edited(CITED, guarded(CITED)), CHECK),
    ("else", edited(CITED, guarded(f"{START}    ELSE\n{CITED}")), CHECK),
    ("loop", edited(CITED, f"        LOOP\n{indented(CITED)}        ENDLOOP\n"), CHECK),
    ("commented out", edited(CITED, CITED.replace("        ", "        NOTE ")), NOT_PLAIN),
    ("helper never called", edited(CITED, "", OTHER, HELPER + OTHER), NOT_PLAIN),
    ("helper called sometimes", edited(CITED, guarded(HELPER_CALL), OTHER, HELPER), CHECK),
    (
        "helper given other arguments",
        edited(CITED, "        postpone($limit, $job)\n", OTHER, HELPER),
        CHECK,
    ),
    (
        "helper that returns early",
        edited(
            CITED, HELPER_CALL, OTHER, HELPER.replace(DELAY, guarded("        RAW return;") + DELAY)
        ),
        CHECK,
    ),
    ("old version kept", edited("30", "45", OTHER, SEND.replace("deliver", "deliver_old")), CHECK),
    ("renamed", edited("deliver", "dispatch"), CHECK),
    ("statements deleted", edited(CITED, ""), STALE),
    ("function deleted", edited(SEND, ""), STALE),
    ("file deleted", {}, STALE),
    ("copy in a test", {"app/main": edited(SEND, ""), "tests/test_main": PROGRAM}, CHECK),
    ("copy in build output", {"build/lib/main": PROGRAM, "node_modules/a/main": PROGRAM}, STALE),
    ("only a backup", {"app/main_old": PROGRAM}, CHECK),
    ("moved, with a backup", {"lib/post": PROGRAM, "backup/main": PROGRAM}, MOVED),
    ("backup", {"app/main": edited("30", "45"), "app/main_backup": PROGRAM}, CHECK),
]
CHANGE_THE_FUNCTION = (
    "edits around",
    "a branch before",
    "helper",
    "helper elsewhere",
    "statements deleted",
)
TURNS = 6  # to be quick, the languages share out the edits; with 1, each tries them all


class Trial:
    """A project with one claim saved in three ways, whose files can be replaced."""

    def __init__(self, root, dialect):
        self.root, self.dialect, self.written = root, dialect, []
        self.project = Project.init(root)
        self.text = dialect.spell(PROGRAM)
        self.path = f"app/main.{dialect.extension}"
        self.put(PROGRAM)
        self.wrong = []

    def put(self, files, spelled=False):
        for file in self.written:
            file.unlink(missing_ok=True)
        self.written = []
        for stem, program in (files if isinstance(files, dict) else {"app/main": files}).items():
            file = self.root / f"{stem}.{self.dialect.extension}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes((program if spelled else self.dialect.spell(program)).encode())
            self.written.append(file)

    def line_of(self, words):
        return self.text[: self.text.index(words)].count("\n") + 1

    def save(self, claim, *anchors, **options):
        verdict = self.project.remember(claim, anchors, force=True, **options).verdict
        assert (verdict.freshness, verdict.doubts) == ("verified", ())
        return verdict.id

    def expect(self, edit, files, expected, spelled=False):
        """`expected` has the right verdicts for each memory that matters."""
        self.put(files, spelled)
        for verdict in self.project.verify():
            label = "check" if verdict.doubts else verdict.freshness
            if verdict.id in expected and label not in expected[verdict.id]:
                why = verdict.doubts or verdict.reasons
                self.wrong.append(f"{edit}: {verdict.memory.tags} is {label} {why}")


@pytest.fixture
def trial(dialect, tmp_path):
    return Trial(tmp_path, dialect)


def in_languages(dialects):
    return pytest.mark.parametrize("dialect", dialects, ids=[each.extension for each in dialects])


@in_languages(DIALECTS)
def test_a_claim_on_two_statements(trial):
    claim = "`deliver` calls schedule_retry with a slow pause that grows by 30"
    first = trial.line_of("* 30")
    lines = [f"{trial.path}:{first}-{first + 1}"]
    cited = trial.save(claim, cite=lines, tags=["cite"])
    both = trial.save(claim, cite=lines, pin=True, tags=["both"])
    pinned = trial.save(claim, f"symbol:{trial.path}::deliver", pin=True, tags=["pin"])

    turn = DIALECTS.index(trial.dialect) % TURNS
    for edit, files, right in EDITS[turn::TURNS]:
        with_facts = NOT_PLAIN if right == CHECK else right  # they may hide what a quote doubts
        with_symbol = with_facts
        if edit == "moved, with a backup" or (edit == "other type" and trial.dialect.type):
            with_symbol = STALE  # a symbol is followed only under its name, and to one copy
        elif edit in CHANGE_THE_FUNCTION:
            with_symbol = right | CHECK  # with no lines cited, all of it is quoted
        trial.expect(edit, files, {cited: right, both: with_facts, pinned: with_symbol})
    assert not trial.wrong, "\n".join(trial.wrong)


@in_languages(DIALECTS)
def test_spellings_exits_and_conditions_of_each_language(trial):
    line = trial.line_of("schedule_retry")
    cited = trial.save("Failures are retried slowly", cite=[f"{trial.path}:{line - 1}-{line}"])
    dialect, text = trial.dialect, trial.text
    for old, new in [*dialect.respellings, ("\n", "\r\n"), ("    ", "\t")]:
        assert old in text
        text = text.replace(old, new)
    trial.expect("respelled", text, {cited: PLAIN}, spelled=True)
    exits = [f"        RAW {leave}\n" for leave in dialect.exits]
    trial.expect("later exits", edited(DONE, "".join(map(guarded, exits)) + DONE), {cited: PLAIN})
    for position, leave in enumerate(exits):
        before = leave if position else guarded(leave)
        trial.expect(leave, edited(DELAY, before + DELAY), {cited: CHECK})
    trial.put(PROGRAM)
    cited = trial.save("A retry is planned", cite=[f"{trial.path}:{line}"])
    call = trial.text.splitlines()[line - 1].strip()
    for form in dialect.conditionals:
        text = trial.text.replace(call, form.replace("@", call.rstrip(";")))
        trial.expect(repr(form), text, {cited: NOT_PLAIN}, spelled=True)
    assert not trial.wrong, "\n".join(trial.wrong)


@in_languages(DIALECTS[::TURNS])
def test_a_claim_on_one_line(trial):
    line = trial.line_of("schedule_retry")
    claim = "Failures are retried slowly"
    cited = trial.save(claim, cite=[f"{trial.path}:{line}"], tags=["cite"])
    both = trial.save(
        "deliver calls schedule_retry", cite=[f"{trial.path}:{line}"], pin=True, tags=["both"]
    )
    call = trial.text.splitlines()[line - 1].strip()
    for old, new in [("slow", "fast"), ("schedule_retry", "plan_retry"), (', "slow"', "")]:
        trial.expect(f"{old} to {new}", edited(old, new), {cited: CHECK})
        verdict = trial.project.get(cited)
        today = trial.dialect.spell(edited(old, new)).splitlines()[line - 1].strip()
        if verdict.changed_lines != [f"- {call}", f"+ {today}"]:
            trial.wrong.append(f"{old}: {verdict.changed_lines}")
        if not any(each.start <= line <= each.end for each in verdict.pointers):
            trial.wrong.append(f"{old}: {verdict.pointers}")
    trial.expect("deleted", edited(RETRY, ""), {cited: STALE, both: STALE})
    trial.expect("renamed", edited("deliver", "dispatch"), {cited: MOVED, both: CHECK})
    trial.expect(
        "renamed and edited", edited("deliver", "dispatch", "slow", "fast"), {cited: CHECK}
    )
    trial.expect("moved and edited", {"lib/post": edited("slow", "fast")}, {cited: CHECK})
    trial.expect(
        "moved to a neighbour",
        edited(RETRY, "", FLUSH, "    " + RETRY + FLUSH),
        {both: NOT_PLAIN, cited: NOT_PLAIN},
    )
    trial.expect(
        "abandoned", edited(RETRY, "", OTHER, HELPER + OTHER), {both: NOT_PLAIN, cited: NOT_PLAIN}
    )
    assert not trial.wrong, "\n".join(trial.wrong)


@in_languages(DIALECTS[::TURNS])
def test_claims_on_a_loop_and_on_what_is_absent(trial):
    line = [f"{trial.path}:{trial.line_of('flush_batch')}"]
    every = trial.save("Each item is flushed", cite=line, tags=["loop"])
    absent = trial.save("drain never waits between batches", cite=line, pin=True, tags=["absent"])
    count = trial.save("drain makes exactly two calls a round", cite=line, pin=True, tags=["count"])
    skip = indented(guarded(f"        RAW {trial.dialect.next_round}"))
    trial.expect("skipped round", edited(FLUSH, skip + FLUSH), {every: CHECK})
    addition = edited("            take_next", "            sleep(1)\n            take_next")
    trial.expect("addition", addition, {every: PLAIN, absent: NOT_PLAIN, count: NOT_PLAIN})
    trial.expect("renamed", edited("$queue", "$line"), dict.fromkeys([every, absent, count], PLAIN))
    assert not trial.wrong, "\n".join(trial.wrong)


@in_languages(DIALECTS)
def test_a_fact_in_code_that_never_runs(trial):
    pinned = trial.save("deliver calls report_done", f"symbol:{trial.path}::deliver", pin=True)
    leave = f"        RAW {trial.dialect.exits[0]}\n"
    never = "False" if trial.dialect.extension == "py" else "false"
    text = trial.dialect.spell(edited(DONE, guarded(DONE, never))).replace("$(( false ))", "false")
    trial.expect("if false", text, {pinned: CHECK}, spelled=True)
    trial.expect("after a guard", edited(DONE, guarded(leave) + DONE), {pinned: PLAIN})
    if trial.dialect.extension != "lua":  # which allows nothing behind a return
        trial.expect("behind a return", edited(DONE, leave + DONE), {pinned: CHECK})
    assert not trial.wrong, "\n".join(trial.wrong)
