"""What a quote uses. In a case, `§` marks the cited line and `«old¦new»` an edit."""

import re

import pytest

from aletheia import Project
from tests.agent import Agent

EDIT = re.compile(r"(?s)«(.*?)¦(.*?)»")
GO_MOD = {"go.mod": "module example.com/app\n"}


def py(text, **others):
    return {"a.py": text} | {f"{name}.py": text for name, text in others.items()}


def go(text):
    return {"a.go": f"package a\n\n{text}\n"}


def java(members, heading=""):
    return {"A.java": f"{heading}class A {{\n{members}\n}}\n"}


def csharp(members, heading=""):
    return {"A.cs": f"{heading}class A {{\n{members}\n}}\n"}


DOUBTED = {
    "python": [
        py("def f(u):\n    t = «3¦5»\n    log(u)\n    §get(u, t)"),
        py("def f(u):\n    t = 3\n«¦    t = 5\n»    §get(u, t)"),
        py("def f(u):\n    t = 3\n«    t = 5\n¦»    §get(u, t)"),
        py("def f(a, b):\n    t = «a¦b»\n    §get(t)"),
        py("def f(u, t=«3¦5»):\n    §get(u, t)"),
        py("def f():\n    t = 1\n    while more():\n        §wait(t)\n        t *= «2¦3»"),
        py("from c import N\n§get(N)", c="N = «3¦5»"),
        py("from c import N\n§get(N)", c="«N = 3¦M = 0»"),
        py("from «c import N¦d import M as N»\n§get(N)", c="N = 3", d="M = 1"),
        py("from b import N\n§get(N)", b="from «c¦d» import N", c="N = 3", d="N = 1"),
        py("«¦from gzip import open\n»def f(p):\n    §return open(p)"),
        py("class A:\n  def __init__(self):\n    self.n = «3¦5»\n  def f(self):\n    §g(self.n)"),
        py("C = {\n    'a': «1¦2»,\n    'b': 0,\n}\n§get(C['a'])"),
        py("§A = ['png']\nB = 1\n«¦A += ['svg']»"),
        py("def g(a, b):\n    return «a - b¦b - a»\ndef f():\n    §g(1, 2)"),
        py("«@login_required\n¦»def f():\n    §return g()"),
        py("def f():\n«    with lock:\n    ¦»    §g(n)"),
        py("def f():\n    try:\n        §g()\n    except «KeyError¦Exception»:\n        pass"),
        py("def f():\n    try:\n        §g()\n    except E:\n        h()\n«        raise\n¦»"),
        py("class A:\n    §n: «int¦float» = 0"),
    ],
    "typescript": [
        {"a.ts": "function f({ t = «3¦5» }: O) {\n  §get(t);\n}"},
        {"a.ts": "function f() {\n  const o = { t: 3 };\n«¦  o.t = 5;\n»  §get(o);\n}"},
        {"a.ts": "enum E {\n  A = «1¦2»,\n}\n§get(E.A);"},
        {"a.ts": "import {\n  a,\n  b,\n} from «'x'¦'y'»;\n§b();"},
        {"a.js": "const f = require(«'x'¦'y'»);\n§f();"},
        {"a.js": "const g = () => «1¦2»;\n§f(g());"},
        {"a.js": "const o = {\n  §a: 1,\n" + "  b: 2,\n" * 12 + "«¦  a: 2,\n»};"},
        {"a.ts": "class A {\n«  @Auth()\n¦»  f() {\n    §g();\n  }\n}"},
        {"a.ts": "function f() {\n  db.«transaction¦run»(() => {\n    §g();\n  });\n}"},
        {"a.ts": "§const n: «number¦bigint» = g();"},
        {
            "a.ts": "import { N } from '@/c';\n§get(N);",
            "src/c.ts": "export const N = «3¦5»;",
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
        },
    ],
    "go": [
        go("func F() {\n\tt := «3¦5»\n\t§get(t)\n}"),
        go("func F() {\n\t§get(n)\n}") | {"b.go": "package a\n\nconst (\n\tn = «3¦5»\n)\n"},
        go('import "example.com/app/c"\n\nfunc F() {\n\t§c.G()\n}')
        | {"c/c.go": "package c\n\nfunc G() int {\n\treturn «3¦5»\n}\n"}
        | GO_MOD,
        go(
            "type S struct{ n int }\n\nfunc New() *S {\n\treturn &S{n: «3¦5»}\n}\n\n"
            "func (s *S) F() {\n\t§get(s.n)\n}"
        ),
        go("const (\n\tA = iota\n«¦\tZ\n»\tB\n)\n\nfunc F() {\n\t§get(B)\n}"),
        go("func F() {\n\ts := &S{A: 1«¦, B: 2»}\n\t§g(s.B)\n}"),
        go("func F() {\n\ts := &S{A: «1¦2»}\n\t§s.Do()\n}"),
        go("func F() {\n\tmu.«Lock¦RLock»()\n\t§n++\n}"),
        go("§func F(n «int64¦float64») {\n\tg(n)\n}"),
    ],
    "rust": [
        {"a.rs": "fn f() {\n    let t = «3¦5»;\n    §get(t);\n}"},
        {"src/lib.rs": "fn f() {\n    §g!(c::N);\n}", "src/c.rs": "pub const N: u8 = «3¦5»;"},
        {"a.rs": "use «std::sync¦tokio::sync»::{Arc, Mutex};\nfn f() {\n    §Mutex::new(1);\n}"},
        {"a.rs": "fn f() {\n    §let mut v = vec![1];\n«¦    v.push(2);\n»    g(v);\n}"},
        {"a.rs": "impl S {\n    fn g(&self) -> u8 { «3¦5» }\n    fn f(&self) {\n§self.g();\n}\n}"},
        {"a.rs": "«¦#[cfg(test)]\n»fn f() {\n    §g();\n}"},
        {"a.rs": "fn f() {\n«    let _held = M.lock().unwrap();\n¦»    §g();\n}"},
        {"a.rs": "§const N: «u8¦u64» = 3;"},
    ],
    "java": [
        java("int n;\nA() {\n  this.n = «3¦5»;\n}\nvoid f() {\n  §g(n);\n}"),
        java("void f() {\n  §g(N);\n}", "import static b.B.N;\n")
        | {"b/B.java": "package b;\nclass B {\n  static final int N = «3¦5»;\n}"},
        java("B b;\nvoid f() {\n  §b.g();\n}")
        | {"B.java": "class B {\n int g() { return «3¦5»; }\n}"},
        java("@Transactional«¦(readOnly = true)»\nvoid f() {\n  §g();\n}"),
        java("void f() {\n«  synchronized (this) {\n¦»  §g();\n«  }\n¦»}"),
        java("§«int¦long» n = 3;"),
    ],
    "kotlin": [
        {"A.kt": "fun f(t: Int = «3¦5») {\n    §get(t)\n}\n"},
        {"A.kt": "class A(private val n: Int = «3¦5») {\n    fun f() {\n        §g(n)\n    }\n}\n"},
        {"A.kt": "fun f() {\n    §g(B.N)\n}\n", "C.kt": "object B {\n    const val N = «3¦5»\n}\n"},
        {"A.kt": "import «java.util¦kotlin.random».Random\n\nfun f() {\n    §Random.next()\n}\n"},
        {"A.kt": "fun f() {\n    §var t = 3\n«¦    t = 5\n»    g(t)\n}\n"},
        {"A.kt": "fun g() = «3¦5»\n\nfun f() {\n    §h(g())\n}\n"},
        {"A.kt": "«@Synchronized\n¦»fun f() {\n    §g()\n}\n"},
        {"A.kt": "fun f() {\n    try {\n        §g()\n    } catch (e: «A¦B») {\n    }\n}\n"},
        {"A.kt": "§val n: «Int¦Long» = 3\n"},
    ],
    "csharp": [
        csharp("void F(int t = «3¦5») {\n  §G(t);\n}"),
        csharp("int N { get; set; } = «3¦5»;\nvoid F() {\n  §G(this.N);\n}"),
        csharp("int N => «3¦5»;\nvoid F() {\n  §G(N);\n}"),
        csharp(
            "void F() {\n  §JsonSerializer.Serialize(1);\n}", "using «System.Text¦Other».Json;\n"
        ),
        csharp("void F() {\n  §var c = new C { T = 3 };\n«¦  c.T = 5;\n»}"),
        csharp("«[Authorize]\n¦»void F() {\n  §G();\n}"),
        csharp("void F() {\n«  lock (o) {\n¦»  §G();\n«  }\n¦»}"),
        csharp("void F() {\n  §G(B.N);\n}", "namespace X;\n")
        | {
            "B.cs": "namespace Y;\nclass B {\n  const int N = «3¦5»;\n}",
            "GlobalUsings.cs": "global using Y;",
        },
    ],
    "others": [
        {"a.rb": "class A\n  N = «3¦5»\n  def f\n    §get(N)\n  end\nend\n"},
        {"a.rb": "class A\ndef initialize\n  @n = «3¦5»\nend\ndef f\n  §g(@n)\nend\nend"},
        {"a.rb": "def g\n  «3¦5»\nend\ndef f\n  §h(g)\nend\n"},
        {"a.rb": "§A = %w[png]\n«¦A << 'svg'\n»"},
        {"a.rb": "def f\n  §g(1)\n«¦rescue E\n  nil\n»end\n"},
        {"a.rb": "def f\n«  transaction do\n¦»  §g(1)\n«  end\n¦»end\n"},
        {"a.php": "<?php\nclass A {\nconst N = «3¦5»;\nfunction f() {\n  §g(self::N);\n}\n}"},
        {"a.c": "#define N «3¦5»\nvoid f(void) {\n  §g(N);\n}\n"},
        {"a.sh": 'N=«3¦5»\n§sleep "$N"\n'},
        {"a.lua": "local n = «3¦5»\n§g(n)\n"},
        {"a.swift": "let n = «3¦5»\nfunc f() {\n    §g(n)\n}\n"},
        {"a.scala": "object A {\n  val n = «3¦5»\n  def f() = {\n    §g(n)\n  }\n}\n"},
        {"a.yml": "a: &x\n  n: «3¦5»\nb:\n  §c: *x\n"},
        {"a.yml": "steps:\n  - §run: lint\n«¦    continue-on-error: true\n»  - run: test\n"},
        {"a.json": '{\n  §"n": 3,\n«¦  "n": 5,\n»  "m": 0\n}'},
        {"a.ini": "[a]\n§n = 3\n«¦n = 5\n»"},
        {"Makefile": "N = «3¦5»\nt:\n\t§run -n $(N)\n"},
        {"Dockerfile": "FROM a\n§USER app\nRUN b\n«¦USER root\n»"},
    ],
}

PLAIN = {
    "python": [
        py("def f(u):\n    «t¦n» = 3\n    §get(u, «t¦n»)"),
        py("def f(«a¦b»):\n    t = «a¦b» * 2\n    §get(t)"),
        py("def f():\n    t = «1¦2»\n    g(t)\n    t = 3\n    §get(t)"),
        py("def f(a):\n    t = 3\n    if a:\n        t = «1¦2»\n    else:\n        §get(t)"),
        py("N = «60 * 60¦3_600»  # «an¦one» hour\nS = «'a'¦\"a\"»\n§get(N, S)"),
        py("«N = 3¦from c import N»\n§get(N)", c="«¦N = 3»"),
        py(
            "from «c¦d» import N, K\n§K(N)",
            c="«N = 3\nclass K: pass¦»",
            d="«¦N = 3\nclass K: pass»",
        ),
        py("from c import «N¦M, N»\n§get(N)", c="M = «1¦2»\nN = 3", d="N = «3¦5»"),
        py("C = {'a': 1, 'b': «0¦2»}\n§get(C['a'])"),
        py("def g(«a¦b: int»)«¦ -> int»:\n«¦    'Doubles.'\n»    return «a¦b» * 2\n§g(1)"),
        py("def g():\n" + "    h()\n" * 12 + "    return «1¦2»\n§g()"),
        py("§def f(a: «Optional[List[int]]¦list[int] | None», b«¦: int»):\n    g(a)"),
        py("def f(a«¦=1»):\n    §g(a)"),
        py("def g(a):\n«¦    log.debug('g', a)\n»    return a * 2\n§g(1)"),
        py("from b import N\n§get(N)", b="from a import N«¦, M»"),
        py("from c import N\n§get(N)", c="N = «3¦5»") | {".gitignore": "c.py"},
    ],
    "others": [
        {"a.ts": "«function¦export function» g(a«¦: number») { «let¦const» b = a; }\n§g(1);"},
        {"a.ts": "import { b } from «'x'¦\"x\"»;\nconst o = { a: 1«¦, c: 2» };\n§b(o.a);"},
        go("func F() {\n\t§s := &S{A: 1}\n«¦\ts.B = 2\n»\tg(s)\n}"),
        go("func F() {\n\ts := &S{A: «1¦2»}\n\t§g(s.B)\n}"),
        go("«const n = 3\n¦»func F() {\n\t§g(n)\n}") | {"b.go": "package a\n«¦const n = 3\n»"},
        go("func («s¦x» *S) g() int {\n\treturn «s¦x».n\n}\n\nfunc (s *S) F() {\n\t§s.g()\n}"),
        {"a.rs": "«¦pub »const N: u32 = «1 << 10¦1024»;\n«¦#[inline]\n»fn f() {\n    §g(N);\n}"},
        java("«private¦public» int g() { return 1; }\n«¦@Override\n»void f() {\n  §g();\n}"),
        java(
            "«¦@CheckReturnValue »int g() { return 1; }\n«¦@CheckReturnValue »§void f() { g(); }",
            "«¦import a.CheckReturnValue;»\n",
        ),
        java("void f() {\n  §List.of(1);\n}", "import java.util.«*¦List»;\n"),
        csharp("void F() {\n  §«List<int>¦var» a = G();\n}", "using A;\n«¦using B;\n»"),
        {"a.rb": "N = «1000¦1_000»\ndef f\n  «a¦b» = 1\n  §g(N, «a¦b»)\nend\n"},
        {"a.yml": "steps:\n  - §run: lint\n  - run: «a¦b»\n«¦    if: x\n»"},
        {"a.ini": "[a]\n§n = 3\n[b]\nn = «1¦2»\n"},
        {"Dockerfile": "FROM a\n§USER app\nFROM b\nUSER «a¦b»\n"},
    ],
}

STORED = """uses:a.py@d700929cf1e748dd v=1
import LIMIT aa503053 target=conf.py::LIMIT
  from conf import LIMIT
function wait d8ae6de3
  def wait(n):
      return sleep(2 * n)
local tries 516498d9 locals=tries
  def send(url, tries=2):
value LIMIT 21c15c80 in conf.py
  LIMIT = 5
override sent 80bc880c locals=sent
  sent += 1
decorator retry 5258e526
  @retry(3)
around - fca67d96
  with lock:
under - 9d175da9
  if url:
type sent 0438cb01"""


def cases(table):
    named = {f"{group}-{at}": each for group in table for at, each in enumerate(table[group])}
    return pytest.mark.parametrize("files", named.values(), ids=named)


def write(repo, files, side):
    texts = {path: EDIT.sub(rf"\{side}", text) for path, text in files.items()}
    for path, text in texts.items():
        repo.write(path, text.replace("§", "").encode())
    return texts


def saved(repo, files, claim="It does what it should"):
    Project.init(repo.root)
    texts = write(repo, files, 1)
    path, text = next((path, text) for path, text in texts.items() if "§" in text)
    cite = f"{path}:{text[: text.index('§')].count(chr(10)) + 1}"
    verdict = repo.project.remember(claim, cite=[cite]).verdict
    assert not verdict.doubts
    return verdict.id


def edited(repo, files, **options):
    memory_id = saved(repo, files, **options)
    write(repo, files, 2)
    return repo.project.get(memory_id)


def lines_of(files, side):
    texts = (EDIT.sub(rf"\{side}", text).replace("§", "") for text in files.values())
    return [line.strip() for text in texts for line in text.split("\n")]


@cases(DOUBTED)
def test_a_change_is_a_doubt_with_a_true_diff(repo, files):
    verdict = edited(repo, files)
    assert verdict.doubts and not verdict.stale
    then, now = lines_of(files, 1), lines_of(files, 2)
    signed = [line for line in verdict.changed_lines if not line.startswith("@@ ")]
    assert signed
    for line in signed:
        here, there = (then, now) if line[0] == "-" else (now, then)
        assert here.count(line[1:].strip()) > there.count(line[1:].strip()), signed


@cases(PLAIN)
def test_what_keeps_its_meaning_is_no_doubt(repo, files):
    verdict = edited(repo, files)
    assert (verdict.freshness, verdict.doubts) == ("verified", ())


LIMIT = py(
    "from conf import LIMIT\n\n\ndef send():\n    §return retry(LIMIT)\n", conf="LIMIT = «5¦3»\n"
)


def test_a_doubt_names_the_thing_and_confirming_settles_it(repo):
    verdict = edited(repo, LIMIT)
    assert verdict.doubts == ("`LIMIT`, which the quoted code uses, has changed at conf.py:1",)
    assert verdict.changed_lines == ["@@ conf.py:1", "- LIMIT = 5", "+ LIMIT = 3"]
    repo.aletheia("confirm", verdict.id)
    assert not repo.project.get(verdict.id).doubts


def test_why_names_the_commit_that_changed_a_dependency(repo):
    memory_id = saved(repo, LIMIT)
    repo.commit()
    write(repo, LIMIT, 2)
    repo.commit("Lower the limit")
    repo.commit("Something else")
    assert "Lower the limit" in repo.aletheia("why", memory_id, code=None).stdout


def test_what_is_stored_never_changes(repo):
    code = """from conf import LIMIT
def wait(n):
    return sleep(2 * n)
@retry(3)
def send(url, tries=2):
    with lock:
        if url:
            §sent: int = wait(min(tries, LIMIT))
            sent += 1
"""
    memory_id = saved(repo, py(code, conf="LIMIT = 5"))
    assert repo.project.get(memory_id).memory.anchors[1] == STORED


def test_a_long_callee_counts_if_the_claim_names_it(repo):
    files = py("def check():\n" + "    h()\n" * 20 + "    return «1¦2»\n§check()")
    verdict = edited(repo, files, claim="It runs check first")
    assert verdict.changed_lines == ["@@ a.py:22", "- …", "+ return 2"]


def test_a_lost_condition_shows_its_old_line(repo):
    verdict = edited(repo, py("def f(u):\n«    if u.is_admin:\n    ¦»    §purge(u)"))
    assert verdict.changed_lines == ["@@ a.py:2", "- if u.is_admin:"]


def test_a_changed_quote_shows_only_the_dependencies_that_it_still_has(repo):
    verdict = edited(repo, py("A = «1¦2»\nB = «1¦2»\ndef f():\n    §send(url, A«, B¦»)"))
    assert verdict.changed_lines[2:] == ["@@ a.py:1", "- A = 1", "+ A = 2"]


def test_a_dependency_that_cannot_be_parsed_is_a_doubt(repo):
    memory_id = saved(repo, LIMIT)
    repo.write("conf.py", "LIMIT = 5\n" + "#" * 2_200_000)
    verdict = repo.project.get(memory_id)
    assert "conf.py was not parsed" in verdict.doubts[0]
    assert verdict.changed_lines == ["@@ conf.py", "  LIMIT = 5"]


def test_an_older_anchor_is_not_doubted_for_what_it_lacks(repo):
    files = py("«¦@cache\n»def f():\n    §return g()")
    memory = Project.init(repo.root).get(saved(repo, files)).memory
    repo.edit(memory.file, " v=1", " v=0")
    write(repo, files, 2)
    assert not repo.project.get(memory.id).doubts


def test_no_private_text_or_credential_is_stored(repo):
    files = py("from conf import KEY\nTOKEN = 'ghp_" + "a1B2c3" * 6 + "'\n§g(KEY, TOKEN)")
    files |= {"conf.py": "KEY = 'hunter2'", ".gitattributes": "conf.py filter=crypt"}
    memory = Project.init(repo.root).get(saved(repo, files)).memory
    stored = repo.read(memory.file)
    assert not memory.local and "TOKEN = " in stored
    assert "hunter2" not in stored and "a1B2c3" not in stored


def test_it_is_not_delivered_or_found_by_a_dependency(repo):
    memory_id = saved(repo, LIMIT | {"conf.py": "LIMIT = zeppelin(5)\n"})
    assert [str(each) for each in repo.project.get(memory_id).pointers] == ["a.py:5"]
    assert memory_id not in Agent(repo).read("conf.py")
    assert memory_id not in repo.aletheia("recall", "zeppelin", code=None).stdout


@pytest.mark.parametrize("home", ["conf.py", "limits.py"])
def test_a_changed_dependency_reaches_every_hook(repo, home):
    memory_id = saved(repo, LIMIT)
    if home != "conf.py":
        repo.move("conf.py", home)
        repo.write("conf.py", "from limits import *\n")
    repo.commit()
    agent = Agent(repo)
    agent.ask("tidy up")
    assert memory_id in agent.edit(home, "5", "3")
    repo.git("add", "-A")
    assert memory_id in repo.aletheia("verify", "--staged", "--strict", code=1).stdout
    repo.aletheia("init", "--git-hooks")
    committed = repo.commit()
    assert memory_id in committed.stdout + committed.stderr
