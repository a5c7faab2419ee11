"""A cited claim keeps its code, follows it, and says when it has changed."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia import AletheiaError, Draft
from tests.agent import Agent
from tests.conftest import UPLOAD

SAMPLES = Path(__file__).parents[2] / "fixtures/languages"
FILE = "app/upload.py"
LOOP = """\
        for attempt in range(5):
            if attempt < 4:
                time.sleep(attempt)
                log(attempt)
"""
CLAIM = "Failed uploads wait longer each time"


def cite(repo, *lines, claim=CLAIM, **options):
    return repo.remember(claim, cite=lines, **options)


def label(repo, memory):
    verdict = repo.project.get(memory)
    return "check" if verdict.doubts else verdict.freshness


@pytest.fixture
def loop(app):
    return cite(app, f"{FILE}:12-15")


def test_the_code_is_printed_and_kept_for_a_reviewer(app):
    done = app.aletheia("remember", "--verbose", "--cite", f"{FILE}:13", CLAIM)
    [verdict] = app.project.verify()
    assert "  | if attempt < 4:\n  |     time.sleep(attempt)\n" in done.stdout
    assert "\n    if attempt < 4:\n        time.sleep(attempt)\n" in app.read(verdict.memory.file)
    assert [anchor.partition(":")[0] for anchor in verdict.memory.anchors] == ["quote", "uses"]
    assert (verdict.basis, list(map(str, verdict.pointers))) == ("code", [f"{FILE}:13-15"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("range(5)", "range(\n            5,  # five\n        )"),
        ("attempt", "nth"),
        ("blob, timeout=30", "blob: bytes, timeout: int = 60"),
        ('"bucket"', '"pail"'),
        ("import time\n", "import os\nimport time\n"),
        ("        # give up", "        prepare(blob)\n        # give up"),
        ("\n", "\r\n"),
    ],
)
def test_what_is_not_its_code_leaves_it_plain(app, loop, old, new):
    app.edit(FILE, old, new)
    assert label(app, loop) == "verified"


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("range(5)", "range(3)", "+ for attempt in range(3):"),
        ("< 4", "<= 4", "+ if attempt <= 4:"),
        ("time.sleep", "time.wait", "- time.sleep(attempt)"),
        ("sleep(attempt)", "sleep(timeout)", "+ time.sleep(timeout)"),
        ("                log(attempt)", "            log(attempt)", None),
        (
            "                log(attempt)",
            "                log(attempt)\n                break",
            None,
        ),
        (
            "time.sleep(attempt)\n                log",
            "log(attempt)\n                time.sleep",
            None,
        ),
        ("time.sleep(attempt)", "pass  # time.sleep(attempt)", "- time.sleep(attempt)"),
        (
            "        # give up",
            "        if not blob:\n            return\n        # give up",
            "+ if not blob:",
        ),
        (
            LOOP,
            "        if blob:\n"
            + LOOP.replace("        ", "            ", 1).replace("\n    ", "\n        "),
            "+ if blob:",
        ),
    ],
)
def test_a_change_to_its_code_or_to_what_guards_it_is_a_doubt(app, loop, old, new, shown):
    app.edit(FILE, old, new)
    verdict = app.project.get(loop)
    assert (verdict.freshness, len(verdict.doubts)) == ("verified", 1)
    assert shown is None or shown in verdict.changed_lines


def test_swapped_variables_are_not_a_renaming(app):
    app.write("a.py", "def gap(start, end):\n    return end - start\n")
    memory = cite(app, "a.py:2", claim="A gap is positive going forward")
    app.edit("a.py", "end - start", "start - end")
    assert label(app, memory) == "check"


def test_renaming_what_the_claim_names_is_a_doubt(app):
    parameter = cite(app, f"{FILE}:16", claim="The post gets the caller's `timeout`")
    function = cite(app, f"{FILE}:12", claim="Uploader.send gives up in the end")
    other = cite(
        app, f"{FILE}:20", claim="Sums have nothing to do with MAX_TRIES at all", force=True
    )
    for old, new in (("timeout", "wait"), ("send", "push"), ("MAX_TRIES", "LIMIT")):
        app.edit(FILE, old, new)
    assert [label(app, memory) for memory in (parameter, function)] == ["check", "check"]
    assert app.project.get(other).freshness == "verified"


def test_a_named_declaration_may_move_but_not_vanish(app):
    memory = cite(app, f"{FILE}:12", claim="The loop ought to use MAX_TRIES")
    app.edit(FILE, "MAX_TRIES = 5\n", "")
    assert app.project.get(memory).doubts == (
        "the claim names MAX_TRIES, which is no longer declared",
    )
    app.write("app/limits.py", "MAX_TRIES = 5\n")
    assert label(app, memory) == "verified"


def test_it_follows_a_move_a_renaming_and_both_with_an_edit(app, loop):
    app.move(FILE, "net/sender.py")
    verdict = app.project.get(loop)
    assert (verdict.freshness, verdict.doubts) == ("moved", ())
    assert list(map(str, verdict.pointers)) == ["net/sender.py:12-15"]
    app.edit("net/sender.py", "def send", "def push")
    assert label(app, loop) == "moved"
    app.edit("net/sender.py", "range(5)", "range(3)")
    verdict = app.project.get(loop)
    assert (verdict.freshness, str(verdict.pointers[0])) == ("moved", "net/sender.py:12-15")
    assert verdict.changed_lines == ["- for attempt in range(5):", "+ for attempt in range(3):"]


@pytest.mark.parametrize("home", [FILE, "app/waiting.py"])
def test_it_follows_an_extraction_and_what_guards_the_call(app, home):
    memory = cite(app, f"{FILE}:12-15", claim="Uploader.send waits longer each time")
    app.edit(FILE, LOOP, "        wait()\n")
    before = app.read(home) if home == FILE else ""
    app.write(home, f"{before}\ndef wait():\n{LOOP.replace('attempt', 'nth')}".encode())
    verdict = app.project.get(memory)
    assert (verdict.freshness, verdict.doubts, verdict.pointers[0].path) == ("moved", (), home)
    app.edit(FILE, "        wait()\n", "        if blob:\n            wait()\n")
    assert label(app, memory) == "check"
    app.edit(FILE, "            wait()\n", "            pass\n")
    assert "the claim names send" in app.project.get(memory).doubts[0]


def test_code_that_is_gone_is_stale(app, loop):
    app.edit(FILE, LOOP, "")
    assert app.project.get(loop).reasons == (
        f"the code quoted from Uploader.send in {FILE} is gone",
    )
    (app.root / FILE).unlink()
    assert label(app, loop) == "stale"


def test_a_twin_or_an_old_copy_does_not_vouch(app):
    app.write("app/twin.py", UPLOAD)
    memory = cite(app, f"{FILE}:12-15")
    app.write("app/backup.py", UPLOAD)
    app.edit(FILE, "range(5)", "range(3)")
    assert label(app, memory) == "check"
    for path in (FILE, "app/backup.py"):
        (app.root / path).unlink()
    assert label(app, memory) == "stale"
    app.move("app/twin.py", "app/renamed_twin.py")
    assert label(app, memory) == "check"


def test_a_twin_is_known_however_it_spells_an_empty_interface(app):
    code = "package %s\n\nfunc Send() {\n\tpostAll(payloadOf(map[string]%s{}), retryLimit)\n}\n"
    app.write("one/send.go", code % ("one", "interface{}"))
    app.write("two/send.go", code % ("two", "interface{}"))
    memory = cite(app, "one/send.go:4")
    (app.root / "one/send.go").unlink()
    assert label(app, memory) == "stale"


@pytest.mark.parametrize("count", [12, 30])
@pytest.mark.parametrize(("twin", "expected"), [("other/main.py", "check"), ("other/b.py", "ok")])
def test_one_of_many_twins_does_not_pass_for_a_move(app, count, twin, expected):
    code = "def %s():\n    serve(open_port(3000))\n"
    for number in range(count):
        app.write(f"lib/part{number}.py", code % f"run{number}")
    app.write("demo/main.py", code % "main")
    app.write(twin, code % ("main" if expected == "check" else "start"))
    memory = cite(app, "demo/main.py:2")
    (app.root / "demo/main.py").unlink()
    assert label(app, memory) in ("check", "stale")
    if expected == "ok":
        app.write("sample/main.py", code % "main")
        assert label(app, memory) == "moved"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.rs", "fn save(Json(body): Json<Draft>) {\n    keep(body)\n}\n"),
        ("a.rs", "fn save<T>(body: T) where T: Draft {\n    keep(body)\n}\n"),
        ("a.ts", "function save({ body }: Draft) {\n  keep(body)\n}\n"),
        ("a.py", "def save(*bodies: Draft):\n    keep(bodies)\n"),
        ("A.java", "class A { <T extends Draft> void save(T body) {\n  keep(body);\n} }\n"),
    ],
)
def test_another_type_is_a_doubt_even_if_no_name_has_it(app, path, code):
    app.write(path, code)
    memory = cite(app, f"{path}:1")
    app.edit(path, "Draft", "Final")
    assert app.project.get(memory).doubts == ("the quoted code has `Final` where it had `Draft`",)


@pytest.mark.parametrize(
    ("old", "new"), [("Key *high", "Slice *high"), ("int n", "size_t n"), ("int n", "long n")]
)
def test_another_type_in_a_prototype_is_a_doubt(app, old, new):
    app.write("db.h", "void compact(const Key *low, const Key *high, int n);\n")
    memory = cite(app, "db.h:1")
    app.edit("db.h", old, new)
    assert label(app, memory) == "check"


@pytest.mark.parametrize(
    ("path", "code", "lost"),
    [
        ("a.ts", "// Times\nfunction time(zone?: string) {\n  return at(zone)\n}\n", "?"),
        ("a.c", "void f(void) {\n  struct { int id; int age; } all[] = {0};\n}\n", " int age;"),
        ("a.cpp", "void f() {\n  auto& entry = table();\n  entry.age = 3;\n}\n", "&"),
        ("a.cpp", "// Adds\nvoid add(const Entry& entry) {\n  keep(entry);\n}\n", "const "),
        ("a.h", "// Copies\nint copy(char *to, const char *from);\n", "const "),
        ("a.go", "package a\nfunc (s *Store) Reset() {\n\ts.count = 0\n}\n", "*"),
        ("a.rs", "// Swaps\nfn swap((a, b): &mut Pair) {\n    go(a, b);\n}\n", "mut "),
        ("a.swift", "// Grows\nfunc grow(list: inout List) {\n  list.add()\n}\n", "inout "),
    ],
)
def test_a_type_that_loses_a_part_is_a_doubt(app, path, code, lost):
    app.write(path, code)
    memory = cite(app, f"{path}:2")
    assert label(app, memory) == "verified"
    app.edit(path, lost, "")
    assert label(app, memory) == "check"


FILLER = "".join(f"    step{number}();\n" for number in range(14))
PUSHES = "".join(f"all.push({number}.5); " for number in range(20, 90))
DELAYED = (
    "const WAIT = 13;\nfunction f() {\n  later(() => {\n"
    + FILLER
    + "  }, WAIT + 5);\n  done();\n}\n"
)
LONG_CALL = (
    "WAIT = 13\ndef f():\n    prepare()\n    return get(\n        wait=WAIT + 5,\n"
    + "".join(f"        option{number}=1,\n" for number in range(14))
    + "    )\n"
)


@pytest.mark.parametrize(("old", "new"), [("+ 5", "+ 6"), ("= 13", "= 14")])
@pytest.mark.parametrize(
    ("cited", "code"),
    [("a.js:18", DELAYED), ("a.js:17-18", DELAYED), ("a.js:17-19", DELAYED), ("a.py:5", LONG_CALL)],
    ids=["after a closure", "with its last line", "and beyond", "an argument"],
)
def test_a_cited_part_of_a_statement_is_watched_with_what_it_uses(app, cited, code, old, new):
    path = cited.partition(":")[0]
    app.write(path, code)
    memory = cite(app, cited)
    saved = app.project.get(memory).memory.anchors
    assert app.project.confirm(memory)[0].verdict.memory.anchors == saved
    app.edit(path, old, new)
    assert label(app, memory) == "check"


def test_a_new_exit_before_a_cited_part_of_a_statement_is_a_doubt(app):
    app.write("a.py", LONG_CALL)
    memory = cite(app, "a.py:5")
    app.edit("a.py", "prepare()", "start()")
    assert label(app, memory) == "verified"
    app.edit("a.py", "start()", "if cached: return")
    assert label(app, memory) == "check"


def test_a_line_between_nested_statements_is_quoted_where_it_stands(app):
    app.write("a.js", f"task\n  .first(() => {{\n{FILLER}  }})\n  .retries(3)\n  .run();\n")
    assert list(map(str, app.project.get(cite(app, "a.js:18")).pointers)) == ["a.js:18"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.rs", 'const SIZE: u8 = 13;\nfn f() {\n    println!("{SIZE:?}");\n}\n'),
        ("a.rs", "const SIZE: usize = 13;\nfn f() {\n    let b: [u8; SIZE] = g();\n}\n"),
        ("a.c", "typedef enum { SIZE = 13 } limit;\nint f(void) {\n  return SIZE;\n}\n"),
        ("a.cpp", "class A { enum Limit { kSize = 13 };\n  int f() {\n    return kSize;\n}};\n"),
        ("a.cpp", "class A { enum { kSize = 13 };\n  int f() {\n    return kSize;\n}};\n"),
        ("a.js", "const SIZE = 13;\nfunction f(all) { " + PUSHES + "\nall.push(SIZE) }"),
        ("a.py", "SIZE = 13\nclass M:\n    n: Annotated[int, Field(le=SIZE)] = 1\n"),
        ("a.php", "<?php class T { const SIZE = 13;\nfunction f() {\n  return static::SIZE;\n}}\n"),
    ],
)
def test_a_constant_is_watched_however_the_quote_names_it(app, path, code):
    app.write(path, code)
    memory = cite(app, f"{path}:3")
    app.edit(path, "13", "14")
    assert label(app, memory) == "check"


def test_build_output_is_never_where_code_has_moved(app, loop):
    sealed = app.remember("Uploads are sent", f"symbol:{FILE}::Uploader.send")
    app.write("build/lib/app/upload.py", UPLOAD)
    app.write(FILE, "class Uploader:\n    def push(self):\n        return 1\n")
    assert [label(app, memory) for memory in (loop, sealed)] == ["stale", "stale"]


@pytest.mark.parametrize("how", ["cite", "anchor"])
@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("deploy.yaml", "name: web\nreplicas: 5\n---\nname: jobs\nreplicas: 5\n", 2),
        (
            "db.sql",
            "CREATE TABLE a (\n  name VARCHAR(50)\n);\nCREATE TABLE b (\n  name VARCHAR(50)\n);\n",
            2,
        ),
        ("a.py", "def f():\n    begin()\n    wait(5)\n    end()\n    wait(5)\n", 3),
    ],
)
def test_the_same_code_further_down_does_not_vouch(app, how, path, text, line):
    app.write(path, text)
    spec = f"{path}:{line}"
    memory = cite(app, spec) if how == "cite" else app.remember(CLAIM, spec)
    app.write(path, "3".join(text.rsplit("5", 1)))
    assert label(app, memory) == "verified"
    app.write(path, text.replace("5", "3", 1))
    assert label(app, memory) in ("check", "stale")


@pytest.mark.parametrize(
    ("claim", "source", "lines", "old", "new"),
    [
        (
            "cors allows GET and POST",
            'const M = [\n  "GET",\n  "POST",\n]\n',
            ["2-3"],
            '"POST",',
            '"POST",\n  "PUT",',
        ),
        (
            "cors allows GET and POST",
            'function cors() {\n  allow("GET")\n  allow("POST")\n}\n',
            ["2-3"],
            '"POST")',
            '"POST")\n  allow("PUT")',
        ),
        (
            "compress has no size threshold",
            "function compress(a) {\n  zip(a)\n  send(a)\n}\n",
            ["2"],
            "send(a)",
            "if (a.size > 9) send(a)",
        ),
        (
            "Parsing runs before sending",
            "function f() {\n  parse()\n  log()\n  send()\n}\n",
            ["2", "4"],
            "parse()\n  log()\n  send()",
            "send()\n  log()\n  parse()",
        ),
    ],
)
def test_an_addition_or_a_swap_is_noticed_where_the_claim_rests_on_it(
    app, claim, source, lines, old, new
):
    app.write("a.ts", source)
    memory = cite(app, *(f"a.ts:{span}" for span in lines), claim=claim)
    assert label(app, memory) == "verified"
    app.edit("a.ts", old, new)
    assert label(app, memory) == "check"


def test_declarations_cited_together_may_be_parted(app):
    memory = cite(app, f"{FILE}:1-3")
    app.edit(FILE, "MAX_TRIES = 5", "OTHER = 1\nMAX_TRIES = 5")
    assert label(app, memory) == "verified"


def test_a_long_quote_keeps_its_ends_and_notices_its_middle(app):
    app.write("long.py", "def run():\n" + "".join(f"    step_{n}({n})\n" for n in range(300)))
    memory = cite(app, "long.py:1-301")
    assert len(app.read(f".aletheia/memories/{memory}.md")) < 1_500
    app.edit("long.py", "step_150(150)", "step_150(0)")
    verdict = app.project.get(memory)
    assert (len(verdict.doubts), str(verdict.pointers[0])) == (1, "long.py:1-301")


def test_any_text_file_can_be_cited(app):
    app.write("docs/notes.txt", "\ufeffReleases\r\n---\r\n\t发布 on Fridays\u00a0only\r\n".encode())
    memory = cite(app, "docs\\notes.txt:2-3", claim="Releases go out on Fridays")
    app.move("docs/notes.txt", "handbook/notes.txt")
    assert label(app, memory) == "moved"
    app.edit("handbook/notes.txt", "Fridays", "Mondays")
    assert label(app, memory) == "check"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (f"{FILE}:99", "has no line 99"),
        (f"{FILE}:0", "has no line 0"),
        (f"{FILE}:5-3", "ends before it starts"),
        (f"{FILE}:2", "is blank"),
        (f"{FILE}:11", "only a comment"),
        (FILE, "write PATH:LINE"),
        ("upload.py:3", f"did you mean {FILE}"),
        ("logo.png:1", "is binary"),
        ("app:1", "a folder"),
        ("../other.py:1", "outside the project"),
        ("keys.py:1", "seems to hold a credential"),
    ],
)
def test_a_bad_citation_names_its_cause_and_saves_nothing(app, spec, cause):
    app.write("logo.png", b"\x89PNG\0\0\1")
    app.write("keys.py", f'TOKEN = "ghp_{"a1B2" * 9}"\n')
    with pytest.raises(AletheiaError, match=cause):
        cite(app, spec)
    assert app.project.verify() == []


@pytest.mark.parametrize(
    ("path", "lines", "source"),
    [
        ("a.go", "2", "package a\n//go:embed old/*\nvar files embed.FS\n"),
        ("a.go", "2-3", "package a\n//go:embed old/*\nvar files embed.FS\n"),
        ("a.py", "1", "#!/usr/bin/env old\r\nx = 1\r\n"),
        ("a.rb", "1", "# frozen_string_literal: old\nx = 1\n"),
    ],
)
def test_a_cited_directive_is_watched(app, path, lines, source):
    app.write(path, source)
    saved = app.project.remember("It is built the old way", cite=[f"{path}:{lines}"])
    assert not any("comment" in note for note in saved.notes)
    app.write(path, source.replace("old", "new"))
    assert app.project.get(saved.verdict.id).stale


def test_a_comment_cited_beside_code_gets_a_note(app):
    saved = app.project.remember(CLAIM, cite=[f"{FILE}:11", f"{FILE}#L12-L15"])
    assert "only a comment" in saved.notes[0]


def test_a_doubt_is_served_below_the_plain_with_its_lines_and_fails_only_if_strict(app, loop):
    plain = cite(app, f"{FILE}:20", claim="Failed uploads keep their checksum")
    app.commit()
    app.edit(FILE, "range(5)", "range(3)")
    lines = app.aletheia("recall", "failed uploads wait").stdout.splitlines()
    assert lines[0].startswith(f"{plain} [ok]")
    assert lines[1].startswith(f"{loop} [check: the code quoted from Uploader.send")
    assert lines[2:] == ["  | - for attempt in range(5):", "  | + for attempt in range(3):"]
    app.git("add", "-A")
    for scope in ((), (loop,), ("--staged",), ("--since", "HEAD")):
        app.aletheia("verify", *scope)
        app.aletheia("verify", "--strict", *scope, code=1)
    app.commit("Retry less")
    why = app.json("why", loop)
    assert (why["cause"], why["commit"]["subject"]) == ("commit", "Retry less")
    assert "+        for attempt in range(3):" in why["hunk"]
    app.edit(FILE, "% 251", "% 251  # prime")
    app.aletheia("verify", "--strict", "--since", "HEAD")


def test_resealing_takes_the_quote_afresh(app, loop):
    app.edit(FILE, "range(5)", "range(3)")
    app.move(FILE, "net.py")
    verdict = app.project.reseal(loop).verdict
    assert (verdict.freshness, verdict.doubts) == ("verified", ())
    assert "\n    for attempt in range(3):\n" in app.read(verdict.memory.file)


def test_a_claim_reworded_by_hand_is_a_doubt_but_a_rewrapped_one_is_not(app, loop):
    file = f".aletheia/memories/{loop}.md"
    app.edit(file, f'"{CLAIM}"', ">\n  " + CLAIM.replace(" wait", "\n  wait"))
    assert label(app, loop) == "verified"
    app.edit(file, "longer", "less")
    assert app.project.get(loop).doubts == ("the claim was reworded after its evidence was taken",)


def test_a_symbol_stays_ok_when_edited_and_says_so(app):
    memory = app.remember("Uploads are sent", f"symbol:{FILE}::Uploader.send")
    app.edit(FILE, "range(5)", "range(3)")
    [hit] = app.json("recall", "uploads")["hits"]
    assert (hit["doubts"], hit["basis"], hit["edited"]) == ([], "existence", True)
    assert f"{memory} [ok]" in (shown := app.aletheia("recall", "uploads").stdout)
    assert "edited" in shown


def test_a_repair_through_an_edit_leaves_a_doubt(app):
    memory = app.remember("Uploads are sent", f"symbol:{FILE}::Uploader.send")
    app.commit()
    app.move(FILE, "net.py")
    app.edit("net.py", "range(5)", "range(3)")
    app.project.repair(apply=True)
    assert app.project.get(memory).doubts == ("a repair followed its code through an edit",)
    assert app.project.reseal(memory).verdict.doubts == ()


def test_a_batch_cites_and_the_hook_tells_of_a_doubt_once(app):
    line = json.dumps({"claim": CLAIM, "cite": f"{FILE}:12-15"})
    memory = app.aletheia("remember", "-", stdin=line).stdout.split()[1]
    agent = Agent(app)
    told = agent.edit(FILE, "range(5)", "range(3)")
    assert f"{memory} [check" in told
    assert "+ for attempt in range(3):" in told
    assert memory not in agent.edit(FILE, "% 251", "% 257")


@pytest.mark.parametrize(
    ("content", "pattern"),
    [("eval(x)\n".encode("utf-16-le"), r"eval\("), ("# 密码\n".encode("gbk"), "密码")],
)
def test_what_must_be_absent_is_found_in_any_encoding(app, content, pattern):
    memory = app.remember("Nothing unsafe is there", f"absent:*.py::{pattern}")
    app.write("legacy.py", content)
    assert "legacy.py" in app.project.get(memory).reasons[0]


HIDING_PLACES = {
    "a.py": (
        "def run(job):\n    {}\n    return job\n",
        ["# {}", '"{}"', "log('{}')", '"""\n    {}\n    """'],
    ),
    "a.go": (
        "package a\nfunc run(job int) {{\n\t{}\n}}\n",
        ["// {}", "/*\n{}\n*/", "log(`\n{}\n`)"],
    ),
    "a.ts": ("function run(job) {{\n  {}\n}}\n", ["// {}", "/*\n{}\n*/", "log(`\n{}\n`)", "'{}'"]),
    "a.rb": ("def run(job)\n  {}\nend\n", ["# {}", "log(<<~TEXT)\n{}\nTEXT", "log('{}')"]),
}


def test_text_in_a_string_or_comment_never_vouches_for_quoted_code(app):
    callees = st.from_regex(r"do_[a-z]{3,8}", fullmatch=True)

    @settings(max_examples=30)
    @given(st.sampled_from(sorted(HIDING_PLACES)), callees, st.integers(0, 999), st.data())
    def check(path, callee, number, data):
        frame, wrappers = HIDING_PLACES[path]
        call = f"{callee}(job, {number})"
        app.write(path, frame.format(call).encode())
        line = frame[: frame.index("{}")].count("\n") + 1
        memory = cite(app, f"{path}:{line}", force=True)
        app.write(path, frame.format(data.draw(st.sampled_from(wrappers)).format(call)).encode())
        assert label(app, memory) in ("check", "stale")

    check()


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("[sSM]a*")), ids=lambda path: path.name)
def test_any_line_of_any_language_is_quoted_and_follows_its_file(app, sample):
    path = f"old/{sample.name}"
    count = app.write(path, sample.read_bytes()).read_bytes().count(b"\n")
    first = 4 if app.read(path).startswith("#!") else 1  # a shebang is matched, not quoted
    drafts = [Draft("A fact", cite=[f"{path}:{n}"], force=True) for n in range(first, count, 3)]
    outcomes = list(app.project.remember_all(drafts))
    refusals = [str(outcome) for outcome in outcomes if isinstance(outcome, AletheiaError)]
    assert all("cite the code that proves" in refusal for refusal in refusals)
    app.move("old", "new")
    verdicts = app.project.verify()
    assert len(verdicts) > 3
    assert {(verdict.freshness, verdict.doubts) for verdict in verdicts} == {("moved", ())}


def test_confirming_does_not_widen_a_quoted_list(app):
    app.write("limits.yaml", "api:\n  limits:\n    memory: 512Mi\n  port: 80\n")
    memory = cite(app, "limits.yaml:3", claim="The API's memory is limited to 512Mi")
    before = app.project.get(memory).memory.anchors
    assert app.project.reseal(memory).verdict.memory.anchors == before


def test_an_edited_key_is_not_taken_for_its_like_in_another_file(app):
    def write(path, **scripts):
        app.write(path, json.dumps({"scripts": scripts}, indent=2))

    write("package.json", format="bun run lint --fix", test="vitest")
    memory = cite(app, "package.json:3", claim="Formatting goes through the linter")
    write("package.json", format="turbo fmt", test="vitest")
    write("web/package.json", format="pnpm run lint --fix")
    assert label(app, memory) == "check"
    assert list(map(str, app.project.get(memory).pointers)) == ["package.json:3"]


def test_an_edited_key_is_not_taken_for_its_like_in_the_same_file(app):
    def write(scripts):
        app.write("package.json", json.dumps({"scripts": scripts}, indent=2))

    write({"format": "bun run lint --fix", "test": "vitest"})
    memory = cite(app, "package.json:3", claim="Formatting goes through the linter")
    write({"format": "turbo fmt", "format:root": "pnpm run lint --fix", "test": "vitest"})
    assert label(app, memory) == "check"
    assert list(map(str, app.project.get(memory).pointers)) == ["package.json:3"]
