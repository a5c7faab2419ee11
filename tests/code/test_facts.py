"""Facts say what code does, in words that read back, and text never stands in for code."""

import random
from importlib import import_module
from pathlib import Path

import pytest

from aletheia import Project
from aletheia.code.facts import Fact, kind_of, quote, setter_of
from aletheia.code.languages import LANGUAGES, language_of
from aletheia.code.worker import read
from aletheia.workspace import Workspace

FIXTURES = Path(__file__).parents[2] / "fixtures" / "languages"
SAMPLES = sorted(path for path in FIXTURES.iterdir() if language_of(path.name))


def facts_of(language, source):
    return list(map(Fact.from_row, read(language, source.encode()).fact_rows()))


def holds(language, source, spelling):
    wanted = Fact.parse(spelling)
    return any(fact.shows(wanted) and not fact.nested for fact in facts_of(language, source))


# language, source, and for each fact an edit ("old => new") that takes it away
# fmt: off
CASES = [
    ("python", "@dataclass(frozen=True)\nclass A(base.Base[T]):\n  M = ['GET', 'PUT']\n"
     "  async def f(self, key, timeout: int = 30):\n    post(timeout=30)\n"
     "    for i in range(5): self.raw.flush()\n    if len(key) > 250: raise (ValueError(key))\n"
     "    try: run('a LIMIT 100', getenv('PORT', 80))\n    except (K, L): return no(), 422\n",
     {"default timeout = 30": "int = 30 => int = 60", "calls range with (5)": "(5) => (5, 9)",
      "passes 5 to range": "(5) => (3): log('range(5)')#", "extends Base": "base.Base => m=Base",
      "calls flush": "self.raw.flush() => log('a', 'flush()', 'b')", "is async": "async  => ",
      "compares len(key) > 250": "250 => 250 * 2", "compares _ > 250": "> 250 => >= 250",
      "raises ValueError": "raise => return", "catches L": "K, L => K", "returns 422": "422 => 4",
      "decorated dataclass": "@data => @", "passes frozen = true to dataclass": "True => False",
      'lists M = ["GET", "PUT"]': "'PUT' => 'PUT', 'X'", 'includes "PUT" in M': "PUT => X",
      "default PORT = 80": "80 => 81", 'mentions "100"': "100 => 1000",
      "lists parameters = [key, timeout]": "key, => "}),
    ("python", "def f():\n  flush()\n", {"calls flush": "flush() => def flush(): pass"}),
    ("python", "def f(t=30):\n  g = lambda t=30: o.get('t', 30)\n",
     {"default t = 30": "f(t=30 => f(t=60"}),
    ("javascript", "function f({ a = 1 }, b) { const t = 30; if (!b) b = 5; c ||= 2;\n"
     "set({ httpOnly: true, t: 30 }); go(o.code ?? 302); return now() + 2 * 3600 }",
     {"default a = 1": "a = 1 => a", "sets t = 30": "= 30 => = 30\n* 60",
      "default b = 5": "!b => b",
      "default c = 2": "||= => +=", "sets httpOnly = true for set": "true => false",
      "default code = 302": "?? => +", "uses 7200": "2 * 36 => 36"}),
    ("typescript",
     "enum E { A, B = 2 }\nclass C extends B<T> implements I { m() { throw new X() } }",
     {"lists E = [A, B]": "A, => ", "extends I": "ts I => ts J", "raises X": "throw => return"}),
    ("tsx", "const a = <B size={3} />", {"sets size = 3": "3 => 4"}),
    ("go", "package a\ntype P struct{ *sync.Mutex }\nconst ttl = 15 * time.Minute\n"
     "func (c *P) F() (int, error) { c.n = 1; switch x { case 1, 2: }; return 0, ErrGone }\n",
     {"extends sync.Mutex": "*sync => mu sync", "sets ttl = 15 * time.Minute": "Minute => Hour",
      "returns ErrGone": "ErrGone => err == ErrGone", "sets self.n = 1": "c.n => d.n",
      "lists cases = [1, 2]": "1, 2 => 1"}),
    ("rust", "#[derive(Debug)]\nenum E { A(u8), B }\nconst I: D = D::from_secs(90);\n"
     'fn f() -> R { info!("x", a.g(1)); let n = o.unwrap_or(5); Err(E::B) }',
     {"passes Debug to derive": "Debug => Eq", "lists E = [A, B]": ", B => ",
      "sets I = D.from_secs(90)": "secs => millis", "passes 1 to g": 'a.g(1) => "a.g(1)"',
      "default o = 5": "5 => 6", "raises E.B": "Err => Ok", "returns Err(E.B)": "B) => B);"}),
    ("java", "class A { synchronized void f() { try { round(Mode.EVEN); } catch (K | L e) {} } }",
     {"is synchronized": "synchronized => ", "uses EVEN": "EVEN => UP", "catches K": "K | => "}),
    ("c", "#define SIZE (4 * 1024)\n#define F(x) \\\n  g(x)\nint f(void) { return read(SIZE); }\n",
     {"sets SIZE = 4096": "1024) => 1024) * 2", "calls g": 'g(x) => "g(x)"',
      "passes SIZE to read as argument 1": "(SIZE => (0, SIZE"}),
    ("cpp", "class F : public S { void f(int a = 2) { o->size = 8; } };",
     {"extends S": "c S => c T", "default a = 2": "2 => 3", "sets o.size = 8": "8 => 9"}),
    ("header", "enum E { P, Q = 1 };", {"sets Q = 1": "1 => 2"}),
    ("csharp", "class A { int R { get; set; } = 3; void F(int b = 2) { G(k: 1); } }",
     {"sets R = 3": "3 => 4", "default b = 2": "2 => 1", "passes k = 1 to G": "k: => j:"}),
    ("ruby", "S = %w[a b].freeze\ndef f(mode: :strict)\n  5.times { flush }\n"
     "  raise Failed unless valid?\nend\n",
     {'lists S = ["a", "b"]': " b] => ]", 'default mode = "strict"': "strict => lax",
      "calls 5.times": "5. => 15.", "calls flush": "flush => :flush",
      "raises Failed": "raise => "}),
    ("php", "<?php function f(int $t = 30) { return ['verify' => TRUE]; }",
     {"default t = 30": "30 => 31", "sets verify = true": "TRUE => false"}),
    ("kotlin", "class R : S(), C {\n  fun f(t: Long = 10_000L) = g(t ?: 5)\n}\n",
     {"extends C": ", C => ", "default t = 10000": "10_ => 20_", "calls g": "g( => h("}),
    ("swift", "func f() { let a = 1\n return get(timeout: 60.0, cache: nil) }",
     {"passes timeout = 60 to get": ".0 => .5", "passes cache = null to get": "nil => a",
      "sets a = 1": "1 => 2"}),
    ("scala", "object A { val t = 5.seconds }", {"sets t = 5.seconds": "seconds => minutes"}),
    ("lua", "function M.f(a)\n local o = { width = 0.8 }\n a = a or 5\nend\n",
     {"sets width = 0.8": "0.8 => 0.85", "default a = 5": "or => and"}),
    ("bash", 'f() {\n  n=${T:-3}\n  rsync --delete "$n"\n}\n',
     {"default T = 3": "3 => 5", 'passes "--delete" to rsync': "rsync => echo rsync"}),
    ("json", '{"deps": {"react": "^18.2.0"}}', {'mentions "18"': "18.2 => 19.18"}),
    ("yaml", "web:\n  port: 80\n", {"sets web.port = 80": "80 => 8080"}),
    ("toml", "[tool.ruff]\nline-length = 100\n", {"sets line-length = 100": "100 => 1000"}),
    ("make", "JOBS := 4\nall:\n\t@go test\n", {"sets JOBS = 4": "4 => 8", "calls go": "@ => @# "}),
]
SAME_VALUES = [
    ("python", "x = {}", "30", ["30.0", "0x1E", "(30)", "3_0", "60 / 2", "(\n3 *\n 10)"]),
    ("python", "x = {}", "16384", ["16 * 1024", "1 << 14", "2 ** 14"]),
    ("python", "x = {}", '"a\'b"', ["'a\\'b'", "('a' \"'b\")", "'''a'b'''", "'\\x61' + \"'b\""]),
    ("python", "x: T = {}", "f(1, k: null)", ["f(\n1,  # one\nk = None,\n)"]),
    ("python", "x = {}", "a * (b + c)", ["(a) * ((b + c))"]),
    ("java", "class A {{ long x = {}; }}", "30", ["30L", "036", "30f", "(long) 30"]),
    ("rust", "const x: T = {};", '"a"', ['"a".to_string()', 'String::from("a")', 'r#"a"#']),
    ("typescript", "const x = {}", '{a: "b"}', ["{'a': `b`,} as const", "Object.freeze({a: 'b'})"]),
    ("go", "package a\nvar x = {}\n", "900 * time.Second", ["time.Second * 900"]),
]
# How each language holds a text `%s` in a string and in a comment.
HOSTS = {
    "python": "def f():\n    '''%s'''\n    log(\"%s\")  # %s\n",
    "javascript": "function f() { /* %s */ log('%s', `%s`) }",
    "go": "package a\nfunc f() { /* %s */ log(\"%s\", `%s`) }\n",
    "rust": 'fn f() { /* %s */ log!("%s", r#"%s"#); }',
    "java": 'class A { void f() { /* %s */ log("%s", "%s"); } }',
    "c": '/* %s */\n#define M log("%s") // %s\n',
    "csharp": 'class A { void F() { /* %s */ log("%s", @"%s"); } }',
    "ruby": "def f\n  log('%s', <<~T) # %s\n  %s\n  T\nend\n",
    "php": "<?php function f() { /* %s */ log('%s', \"%s\"); }",
    "kotlin": 'fun f() { /* %s */ log("%s", """%s""") }',
    "swift": 'func f() { /* %s */ log("%s", "%s") }',
    "scala": 'def f() = { /* %s */ log("%s", """%s""") }',
    "lua": "function f() log('%s', [[%s]]) end -- %s\n",
    "bash": "f() {\n  log '%s' \"%s\" # %s\n}\n",
}
# fmt: on
DECOYS = ["decoy()", "decoy = 30", "raise decoy", "return decoy;", "decoy > 5", ", ", "(", ")"]


def test_every_language_has_a_case():
    assert {case[0] for case in CASES} == {language.name for language in LANGUAGES}


@pytest.mark.parametrize(("language", "source", "edits"), CASES, ids=[case[0] for case in CASES])
def test_a_fact_holds_until_an_edit_takes_it_away(language, source, edits):
    for spelling, edit in edits.items():
        old, _, new = edit.partition(" => ")
        assert holds(language, source, spelling), spelling
        assert not holds(language, source.replace(old, new, 1), spelling), (spelling, edit)


@pytest.mark.parametrize(("language", "frame", "canonical", "respellings"), SAME_VALUES)
def test_a_respelled_value_is_the_same(language, frame, canonical, respellings):
    for respelled in respellings:
        assert holds(language, frame.format(respelled), f"sets x = {canonical}"), respelled


@pytest.mark.parametrize("language", HOSTS)
def test_text_in_a_string_or_a_comment_yields_no_fact_about_code(language):
    def shape(texts):
        facts = facts_of(language, HOSTS[language] % texts)
        return [(fact.verb, fact.name, fact.target, fact.position) for fact in facts]

    chance = random.Random(language)
    harmless = shape(("a", "b", "c"))
    assert harmless
    for _ in range(40):
        texts = tuple("x " + " ".join(chance.choices(DECOYS, k=4)) for _ in range(3))
        assert shape(texts) == harmless, texts


def test_any_fact_is_spelled_on_one_line_that_reads_back():
    chance = random.Random(1)
    bits = [*'a `"\\\n_\u2028é{', " = ", " to ", " in ", " for ", " < ", " as argument 1", "::"]
    shapes = {
        "passes": ("name value target", "value target"),
        "lists": ("name value target", "name value", "value"),
        "default": ("name value", "value"),
        "includes": ("name value", "value"),
        "compares": ("name operator value", "operator value"),
        "calls": ("name value", "name"),
    }
    for _ in range(2000):
        verb = chance.choice(list(shapes))
        fields = chance.choice(shapes[verb]).split()
        parts = {field: "".join(chance.choices(bits, k=chance.randint(1, 4))) for field in fields}
        fact = Fact(verb, **parts)
        assert len(fact.spelling().splitlines()) == 1
        assert Fact.parse(fact.spelling()) == fact


@pytest.mark.parametrize("text", ["", "flies away", "sets x", "calls `\\q`"])
def test_a_text_that_is_no_fact_is_refused(text):
    with pytest.raises(ValueError):
        Fact.parse(text)


def test_kinds_of_value():
    values = ["-1.5", quote("a\n"), "null", "a.B", "[1]", '"a" + "b" + c']
    assert " ".join(map(kind_of, values)) == "number string constant name list code"


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("N = 5\ndef f():\n  go(N)\n", "5"),
        ("N = 5\ndef f():\n  N = 6\n  go(N)\n", "6"),
        ("class A:\n  def a(self): self.n = 8\n  def b(self): go(self.n)\n", "8"),
        ("class A:\n  N = 1\nclass B:\n  N = 2\ngo(A.N)\n", "1"),
        ("N = 5\ndef f(N):\n  go(N)\n", None),
        ("N = 5\nN += 1\ngo(N)\n", None),
        ("N = 5\ndef g():\n  global N\n  N = 6\ngo(N)\n", None),
        ("def g():\n  N = 5\ndef f():\n  use({'N': 1})\n  go(N)\n", None),
    ],
)
def test_a_name_is_followed_only_to_its_one_value(source, value):
    facts = facts_of("python", source)
    [use] = [fact for fact in facts if fact.verb == "passes" and fact.target == "go"]
    setter = setter_of(use.value, use, facts)
    assert (setter.value if setter else None) == value


def test_a_fact_knows_its_place():
    source = "é = 1\ndef f():\n  def g():\n    go(\n      1)\n"
    [call] = [fact for fact in facts_of("python", source) if fact.verb == "calls"]
    assert (call.start, call.end, call.nested) == (4, 5, True)
    assert source.encode()[call.start_byte : call.end_byte] == b"go(\n      1)"


def test_deep_nesting_and_long_values_are_cut_to_a_digest():
    def value(innermost):
        return facts_of("javascript", "x = " + "[" * 3000 + innermost + "]" * 3000)[0].value

    assert kind_of(value("1")) == "digest"
    assert value("1") != value("2")


def test_the_samples_keep_the_facts_that_users_may_have_stored():
    spelled = set()
    for path in SAMPLES:
        facts = map(Fact.from_row, read(language_of(path.name).name, path.read_bytes()).fact_rows())
        spelled |= {f"{path.name}:{fact.start}: {fact.spelling()}" for fact in facts}
    assert set((FIXTURES / "facts.txt").read_text("utf-8").splitlines()) <= spelled


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_broken_code_still_has_facts_that_can_be_spelled(path):
    chance, source = random.Random(path.name), path.read_bytes()
    for _ in range(5):
        cut = chance.randrange(len(source))
        broken = source[:cut] + source[cut + chance.randint(1, 30) :]
        for fact in map(Fact.from_row, read(language_of(path.name).name, broken).fact_rows()):
            assert 0 <= fact.start_byte <= fact.end_byte <= len(broken), fact
            assert Fact.parse(fact.spelling()) == fact.unplaced()


def test_a_worker_reads_the_facts_of_a_project_file(tmp_path):
    Project.init(tmp_path)
    source = "def f(t=30):\n  flush()\n"
    for name in ("a.py", "a.txt"):
        (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    with Workspace(str(tmp_path)) as workspace:
        assert workspace.checker.symbols.facts("a.py") == facts_of("python", source)
        assert workspace.checker.symbols.facts("a.txt") == []


def test_the_json_grammar_leaves_the_json_module_alone():
    facts_of("json", "{}")
    assert import_module("json").dumps(1) == "1"
