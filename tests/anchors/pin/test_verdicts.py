"""Claims that a careless reading of the code, or of the prose, would serve wrongly."""

import pytest

from aletheia import AletheiaError, Project

# fmt: off
FALSIFIED = [
    ("a.py", "def send(timeout=30):\n    post()\n", "send defaults timeout to 30",
     "def send(timeout=60):\n    post(timeout=30)\n"),
    ("a.py", "def send():\n    flush()\n", "send calls flush",
     'def send():\n    log("a", "flush()", "b")\n'),
    ("a.py", "def send():\n    flush()\n", "send calls flush",
     "def send():\n    def flush():\n        pass\n"),
    ("a.py", "def send():\n    timeout = 30\n", "send has a timeout of 30",
     "def send():\n    timeout = (30\n        * 60)\n"),
    ("a.js", "function send() {\n  timeout = 30;\n}\n", "send has a timeout of 30",
     "function send() {\n  timeout = 30\n    * 60;\n}\n"),
    ("a.go", "package a\nfunc Stop() error {\n\treturn ErrGone\n}\n", "Stop returns ErrGone",
     "package a\nfunc Stop() bool {\n\treturn err == ErrGone\n}\n"),
    ("a.go", "package a\nfunc Stop() error {\n\treturn ErrGone\n}\n", "Stop returns ErrGone",
     'package a\nfunc Stop() error {\n\treturn errors.New("not ErrGone")\n}\n'),
    ("a.py", "def send():\n    for _ in range(5):\n        post()\n", "send retries 5 times",
     "def send():\n    for _ in range(3):\n        log('was range(5)')\n"),
]
UNSEEN_BY_FACTS = [
    ("a.py", "def send():\n    post()\n", "send never calls sleep", "post() => time.sleep(1)"),
    ("a.py", "def save():\n    json.dumps(x)\n", "`save` uses json.dumps", "json. => yaml."),
    ("a.js", "function cors() {\n  return { methods: ['GET', 'POST'] };\n}\n",
     "cors allows GET and POST", "'POST' => 'POST', 'PUT'"),
    ("a.js", "function compress(body) {\n  return gzip(body);\n}\n",
     "compress has no size threshold", "  return => if (body.length < 99) return body;\n  return"),
    ("a.py", "def boot():\n    load_env()\n    open_db()\n",
     "In `boot`, load_env runs before open_db",
     "load_env()\n    open_db() => open_db()\n    load_env()"),
]
CONTRADICTED = [
    ("a.py", "def send():\n    for _ in range(3):\n        sleep(5)\n", "send retries 5 times",
     "range(3)"),
    ("a.go", "package a\nfunc Pull() {\n\tfor i := 0; i < 3; i++ {\n\t}\n}\n", "Pull tries 5 times",
     "i < 3"),
    ("a.py", "def send(timeout=30):\n    post(5, timeout=timeout)\n", "send's timeout is 5",
     "timeout=30"),
    ("a.py", "MAX_ROWS = 100\n", "MAX_ROWS is 500. Raise it for big exports.", "MAX_ROWS = 100"),
    ("a.py", "DEBUG = True\n", "DEBUG is off", "DEBUG = True"),
    ("a.py", 'DEFAULT_MODE = "desktop"\n', 'DEFAULT_MODE is "agent"', "desktop"),
    ("a.py", "def poll():\n    sleep(2)\n", "poll waits 10 seconds", "sleep(2)"),
    ("a.py", "SAFE = ['GET', 'HEAD']\n", "SAFE has GET, HEAD and OPTIONS", "only GET, HEAD"),
    ("a.py", "def push():\n    add_first(x)\n", "push calls add_last", "add_first(x)"),
]
# Each is true of the cited source, and nothing in it is to be pinned.
MERELY_ALIKE = [
    ("TAX_RATE = 0.19", "TAX_RATE beträgt 0,19"),
    ("TAX_RATE = 0.19", "TAX_RATE is 0,19"),
    ("MAX_ROWS = 10_000", "MAX_ROWS ist 10.000"),
    ("MAX_ROWS = 10_000", "MAX_ROWS is 10.000"),
    ("MAX_ROWS = 10_000", "MAX_ROWS is 10 000"),
    ("add(header, retries=3)", "The header is added in three places"),
    ("add(header, retries=5)", "The header is added in 3 places"),
    ("ask(model, attempts=3)", "It asks Gemini 3 Pro"),
    ("ask(model, attempts=5)", "It asks Gemini 3 Pro"),
    ("for _ in range(5): run()", "This loop is 3 times faster than the old one"),
    ("for _ in range(3): run()", "It retries 2 times"),
    ("TIMEOUT = 120", "TIMEOUT is 2 hours"),
    ("TIMEOUT = 30", "TIMEOUT is 5 in the tests"),
    ("TIMEOUT = 30", "When TIMEOUT is 5, uploads fail"),
    ("TIMEOUT = 30", "To fail early, set TIMEOUT to 5"),
    ("start(timeout=30)", "It takes 5 seconds to start"),
    ("assert size < 100", "In practice the size is 5"),
    ("STRICT = False", "Pass `STRICT=True` to refuse unknown keys"),
    ("result = await r.execute_action()", "It has no timeout of its own around execute_action"),
    ("connect(host, port, scheme)", "It needs the host, port and protocol"),
]
STILL_TRUE = [
    ("a.py", "def run():\n    start(5)\n", "a.py:2", "run polls every 5 seconds",
     "INTERVAL = 5\n\ndef run():\n    start(INTERVAL)\n"),
    ("A.java", "class A {\n  static final int MAX_TRIES = 5;\n}\nclass B {\n}\n", "A.java:2",
     "MAX_TRIES is 5", "class A {\n}\nclass B {\n  static final int MAX_TRIES = 5;\n}\n"),
    ("a.js", "class App {\n  dispatch(r) {\n    return route(r, 404);\n  }\n}\n", "a.js:3",
     "dispatch answers 404 by default",
     "class App {\n  #dispatch(r) {\n    return route(r, 404);\n  }\n}\n"),
]
# fmt: on


@pytest.fixture(autouse=True)
def store(repo):
    Project.init(repo.root)


def pinned(repo, path, source, claim, **options):
    repo.write(path, source)
    return repo.project.remember(claim, pin=True, **options)


@pytest.mark.parametrize(("path", "source", "claim", "later"), FALSIFIED)
def test_code_that_only_looks_like_the_fact_does_not_vouch_for_it(repo, path, source, claim, later):
    saved = pinned(repo, path, source, claim)
    assert not saved.verdict.doubts
    repo.write(path, later)
    assert repo.project.get(saved.verdict.id).stale


@pytest.mark.parametrize(("path", "source", "claim", "edit"), UNSEEN_BY_FACTS)
def test_what_facts_cannot_hold_is_quoted(repo, path, source, claim, edit):
    saved = pinned(repo, path, source, claim)
    assert not saved.verdict.doubts
    repo.edit(path, *edit.split(" => "))
    verdict = repo.project.get(saved.verdict.id)
    assert verdict.stale or verdict.doubts


@pytest.mark.parametrize(("path", "source", "claim", "code"), CONTRADICTED)
def test_a_contradicted_claim_keeps_a_doubt_that_shows_the_code(repo, path, source, claim, code):
    saved = pinned(repo, path, source, claim)
    assert any(note.startswith("WARNING") for note in saved.notes)
    assert code in saved.verdict.doubts[0]
    with pytest.raises(AletheiaError, match="Use --force"):
        repo.project.reseal(saved.verdict.id)


@pytest.mark.parametrize(("source", "claim"), MERELY_ALIKE)
def test_what_only_looks_like_a_stated_value_is_left_alone(repo, source, claim):
    saved = pinned(repo, "a.py", source + "\n", claim, cite=["a.py:1"])
    assert not saved.verdict.doubts
    assert not [anchor for anchor in saved.verdict.memory.anchors if anchor.startswith("fact:")]


def test_nothing_outside_the_cited_lines_is_pinned_or_contradicted(repo):
    source = "def send(timeout=30, tries=5):\n    begin()\n    post()\n"
    saved = pinned(repo, "a.py", source, "send's timeout is 30 and tries is 9", cite=["a.py:3"])
    assert not saved.verdict.doubts
    assert not [anchor for anchor in saved.verdict.memory.anchors if anchor.startswith("fact:")]


def test_a_claim_on_a_file_of_settings_quotes_the_lines_that_it_speaks_of(repo):
    source = '[project]\nname = "a"\nrequires-python = ">=3.11"\n'
    saved = pinned(repo, "pyproject.toml", source, "It needs Python 3.11, says pyproject.toml")
    repo.edit("pyproject.toml", "3.11", "3.13")
    assert repo.project.get(saved.verdict.id).doubts


def test_the_doubt_goes_with_a_reseal_once_the_code_agrees(repo):
    memory = pinned(repo, "a.py", "DEBUG = True\n", "DEBUG is off").verdict.id
    repo.edit("a.py", "True", "False")
    assert not repo.project.reseal(memory).verdict.doubts


@pytest.mark.parametrize(("path", "source", "cite", "claim", "later"), STILL_TRUE)
def test_a_cited_claim_outlives_a_refactoring(repo, path, source, cite, claim, later):
    saved = pinned(repo, path, source, claim, cite=[cite])
    repo.write(path, later)
    assert not repo.project.get(saved.verdict.id).stale


@pytest.mark.parametrize(
    "claim",
    [
        "always go through `Server.create`",
        "Under Claude Code, Server.create is slow",
        "a call flows from Server.create to Server.stop",
    ],
)
def test_an_ordinary_word_is_no_identifier(repo, claim):
    source = (
        "class Kind(Enum):\n    GO = 1\n    Code = 2\n\n\nclass Server:\n"
        "    def create(self):\n        self.stop(Kind.GO, Kind.Code)\n\n"
        "    def stop(self):\n        pass\n"
    )
    saved = pinned(repo, "a.py", source, claim)
    headings = [
        anchor.partition("\n")[0].partition("@")[0] for anchor in saved.verdict.memory.anchors
    ]
    assert headings
    assert not [heading for heading in headings if "GO" in heading or "Code" in heading]
    assert not saved.verdict.doubts


def test_the_first_example_is_covered_by_its_facts(app):
    memory = app.remember("Uploader.send retries 5 times", pin=True)
    app.edit("app/upload.py", "log(attempt)", "trace(attempt)")
    verdict = app.project.get(memory)
    assert verdict.memory.anchors[1:] == (
        "fact:app/upload.py::Uploader.send::calls range with (5)",
    )
    assert (verdict.freshness, verdict.doubts) == ("verified", ())


def test_a_setting_is_weighed_against_a_variable_of_its_name(repo):
    repo.write("a.py", "max_workers = None\n")
    saved = pinned(repo, "conf.yml", "max_workers: 8\n", "max_workers is 8")
    assert "fact:conf.yml::max_workers::sets max_workers = 8" in saved.verdict.memory.anchors


def test_a_file_anchor_checks_only_what_its_file_has(app):
    app.write("README", "Hello\n")
    saved = app.project.remember("Uploads wait 99 seconds", ["file:README"])
    assert any("no anchor checks 99 seconds" in note for note in saved.notes)


def test_with_nothing_to_anchor_it_suggests_places_to_cite(app):
    saved = app.project.remember("We compute checksums over the whole blob", pin=True)
    assert saved.verdict.freshness == "unverifiable"
    assert any("app/upload.py:19-20 (checksum)" in note for note in saved.notes)
