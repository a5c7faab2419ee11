"""What single edits do to a cited claim, in code, data and prose."""

import pytest

from aletheia import Project
from tests.conftest import Repo

MAKEFILE = (
    "CC = gcc\n\nrelease: test\n\tcargo build --release\n\tstrip app\n\nclean:\n\trm -rf out\n"
)
JSON = '{\n  "name": "shop",\n  "engines": {\n    "node": ">=18"\n  },\n  "files": ["a", "b"]\n}\n'
YAML = "web:\n  replicas: 5\n  ports:\n    - 80\n    - 443\nworker:\n  replicas: 2\n"
TOML = "[server]\ntimeout = 30\nhost = 'a'\n\n[client]\nretries = 3\n"
NOTES = (
    "# Releases\n\nTags are signed by the release manager.\nThen publish.\n\n# Old\n\nNothing.\n"
)
INI = "[server]\ntimeout = 30\n\n[client]\nretries = 3\n"
HANDLER = """\
def load(path, items):
    for item in items:
        try:
            parse(item)
        except ValueError:
            skip_item(item, path)
    with lock:
        write_index(path)
    return True
"""
SWITCH = """\
function pick(kind, mode) {
  switch (kind) {
    case "a":
      prepare();
      break;
    case "b":
      startWorker(mode);
      break;
  }
  if (mode) {
    first();
  } else if (kind) {
    secondChoice(kind);
  }
}
"""
HEADER = (
    "#ifndef A_H\n#define A_H\n#ifdef FAST\n#define POOL_SIZE 64\n#endif\nint depth = 3;\n#endif\n"
)
CORS = 'def cors():\n    allow("GET")\n    allow("POST")\n    return done()\n'
SETTINGS = "TIMEOUT = 30\nDEBUG = False\n\n\ndef run():\n    return go(TIMEOUT)\n"
OK, MOVED, CHECK, STALE = "verified", "moved", "check", "stale"
ANY = "It is set up like this"

# A file, the cited line and the claim; then each edit, with the verdict that is right.
CASES = [
    (
        ("package.json", JSON, 4, "It needs Node 18"),
        [
            ('{\n    "node": ">=18"\n  }', '{"node":">=18"}', OK),
            ('">=18"', '">=18", "npm": "9"', OK),
            ('"shop"', '"store"', OK),
            ("18", "20", CHECK),
            ('"engines"', '"volta"', CHECK),
            ('    "node": ">=18"\n', "", STALE),
        ],
    ),
    (("package.json", JSON, 6, "It ships only a and b"), [('"b"', '"b", "c"', CHECK)]),
    (
        ("app.yaml", YAML, 2, "The web service is scaled to 5"),
        [
            ("replicas: 5", "replicas:   5  # five", OK),
            ("replicas: 2", "replicas: 5", OK),
            ("5", "6", CHECK),
            ("5", "'5'", CHECK),
            ("web:", "old:", CHECK),
            ("  replicas: 5\n", "", STALE),
            ("  replicas: 5\n", "  # replicas: 5\n", STALE),
            (YAML, YAML.replace("  replicas: 5\n", "").replace("2", "5"), CHECK),
        ],
    ),
    (
        ("app.yaml", YAML, 4, "The web service opens two ports"),
        [("443\n", "443\n    - 22\n", CHECK)],
    ),
    (("app.yaml", YAML, 5, "TLS is served"), [("443", "8443", CHECK), ("80", "81", OK)]),
    (
        ("app.toml", TOML, 2, "The server gives up after 30"),
        [
            ("timeout = 30\nhost = 'a'", 'host = "a"\ntimeout=30 # s', OK),
            ("30", "60", CHECK),
            ("timeout", "[other]\ntimeout", CHECK),
            ("timeout = 30\n", "", STALE),
        ],
    ),
    (
        ("Makefile", MAKEFILE, 4, "A release is an optimised build"),
        [
            ("gcc", "clang", OK),
            ("\tcargo", "\t# build it\n\tcargo", OK),
            (" --release", "", CHECK),
            ("\tcargo", "debug:\n\tcargo", CHECK),
            ("\tcargo build --release\n", "ifdef CI\n\tcargo build --release\nendif\n", CHECK),
            ("\tcargo", "\t# cargo", STALE),
        ],
    ),
    (
        ("Makefile", MAKEFILE, 1, "It compiles with gcc"),
        [("CC = gcc\n", "ifdef CI\nCC = gcc\nendif\n", CHECK), ("gcc\n", "gcc\nCC = cc\n", CHECK)],
    ),
    (
        ("notes.md", NOTES, 3, "Tags are signed"),
        [
            ("Nothing", "Little", OK),
            ("are signed", "are  signed", OK),
            ("are signed", "are not signed", CHECK),
            ("Tags are signed by the release manager.\n", "", STALE),
            (
                "Tags are signed by the release manager.\n",
                "<!--\nTags are signed by the release manager.\n-->\n",
                CHECK,
            ),
        ],
    ),
    (
        ("setup.cfg", INI, 2, "The server gives up after 30"),
        [
            ("retries = 3", "retries = 4", OK),
            ("timeout", "; timeout", CHECK),
            ("timeout = 30\n\n[client]", "\n[client]\ntimeout = 30", CHECK),
        ],
    ),
    (
        ("site.conf", "live {\n  gzip on;\n}\ntest {\n}\n", 2, ANY),
        [("  gzip on;\n}\ntest {\n", "}\ntest {\n  gzip on;\n", CHECK)],
    ),
    ((".nvmrc", "v18\n", 1, "It runs on Node 18"), [("v18", "v20", CHECK), ("v18\n", "", STALE)]),
    (
        ("load.py", HANDLER, 6, "Bad items are skipped"),
        [
            ("ValueError", "KeyError", CHECK),
            ("except ValueError", "finally", CHECK),
            ("in items", "in items[:1]", CHECK),
            (
                "        except V",
                "        except Exception:\n            raise\n        except V",
                CHECK,
            ),
            ("parse(item)", "parse(item, strict=True)", OK),
            ("skip_item", "abandon", CHECK),
        ],
    ),
    (
        ("load.py", HANDLER, 8, "The index is written"),
        [
            ("with lock", "with other_lock", CHECK),
            ("with lock", "for _ in items", CHECK),
            ("def load", "@skip\ndef load", CHECK),
            ("    return True\n", "    return True\n\n\ndef load(path, items):\n    pass\n", CHECK),
        ],
    ),
    (
        ("load.py", HANDLER, 9, "It reports success"),
        [("True", "False", CHECK), ("return True", "return path", CHECK)],
    ),
    (
        ("pick.js", SWITCH, 7, "The second kind starts a worker"),
        [
            ("prepare()", "return prepare()", OK),
            ("switch (kind)", "switch (other())", CHECK),
            ("switch (kind)", "switch (mode)", CHECK),
            ('"b"', '"c"', CHECK),
        ],
    ),
    (
        ("pick.js", SWITCH, 13, "A kind is the second choice"),
        [
            ("first()", "third()", OK),
            ("if (mode)", "if (!mode)", CHECK),
            ("if (kind)", "if (mode)", CHECK),
            ("kind", "sort", OK),
            ("  } else if (kind)", "  } else if (ready()) {\n  } else if (kind)", CHECK),
        ],
    ),
    (
        ("a.h", HEADER, 4, "The pool holds 64"),
        [("ifdef FAST", "ifndef FAST", CHECK), ("#define POOL", "#else\n#define POOL", CHECK)],
    ),
    (("a.h", HEADER, 6, "The depth is 3"), [("A_H", "B_H", OK), ("FAST", "SLOW", OK)]),
    (
        ("cors.py", CORS, "2-3", "cors allows GET and POST"),
        [("    return", '    allow("PUT")\n    return', CHECK)],
    ),
    (
        ("settings.py", SETTINGS, 1, "TIMEOUT is 30"),
        [
            ("TIMEOUT =", "TIMEOUT: int =", OK),
            ("30", "60", CHECK),
            ("TIMEOUT", "LIMIT", CHECK),
            ("DEBUG", "TIMEOUT = 60\nDEBUG", CHECK),
            ("TIMEOUT = 30\n", "", STALE),
        ],
    ),
]


@pytest.mark.parametrize(
    ("saved", "edits"), CASES, ids=[f"{case[0][0]}:{case[0][2]}" for case in CASES]
)
def test_each_edit_gets_its_verdict(tmp_path, saved, edits):
    path, text, line, claim = saved
    repo = Repo(tmp_path)
    repo.write(path, text.encode())
    project = Project.init(tmp_path)
    cited, pinned = (
        project.remember(claim, cite=[f"{path}:{line}"], pin=pin, force=True).verdict.id
        for pin in (False, True)
    )

    def label(memory):
        verdict = repo.verdict(memory)
        return CHECK if verdict.doubts else verdict.freshness

    wrong = []
    for old, new, right in edits:
        assert old in text
        repo.write(path, text.replace(old, new).encode())
        # A fact may hide what a quote only doubts.
        with_facts = (CHECK, STALE) if right == CHECK else (right,)
        if label(cited) != right or label(pinned) not in with_facts:
            wrong.append(f"{old!r} to {new!r}: {label(cited)}, and pinned {label(pinned)}")
    assert not wrong, "\n".join(wrong)


def test_a_seal_of_the_go_program_is_not_taken_for_other_code(repo):
    Project.init(repo.root)
    repo.write("a.go", "package a\nfunc (r R) Close() {}\nfunc (w W) Close() {}\n")
    repo.write("b.go", "package a\nfunc Open() {}\n")
    for memory, name in (("aaaaaa", "Close"), ("bbbbbb", "Open")):
        front = f"id: {memory}\nclaim: It works\nanchors:\n- symbol:a.go::{name}@0123456789ab\n"
        repo.write(f".aletheia/memories/{memory}.md", f"---\n{front}---\n")
    shared, moved = repo.project.verify()
    assert (shared.freshness, moved.freshness) == (OK, STALE)
    assert "b.go, but a seal of the Go program cannot be compared" in moved.reasons[0]
