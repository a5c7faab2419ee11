"""What a statement's shape sees and what it does not, in every language."""

import random
import re
from pathlib import Path

import pytest

from aletheia.code.languages import LANGUAGES, language_of
from aletheia.code.statement import Statement, line_rows
from aletheia.code.worker import read
from aletheia.workspace import Workspace

SAMPLES = Path(__file__).parents[3] / "fixtures" / "languages"


def cut(language, source):
    source = source.encode() if isinstance(source, str) else source
    if language == "make":
        return [Statement.from_row(row) for row in line_rows(source, is_makefile=True)]
    return [Statement.from_row(row) for row in read(language, source).statement_rows()]


def shapes(language, source):
    return [(each.depth, each.branch, each.shape) for each in cut(language, source)]


# One function, then the same with other layout, comments, local names and annotations.
C = (
    "int *f(int a, char *b) { int x = g(a + 1, b->a); if (x) return 0; else h(x); }",
    "long f(const long p,\n  void **q)\n{\n const long y = g((p + 1), q->a); // why\n"
    " if (y) { return 0; }\n else { h(y); } }",
)
SCRIPT = (
    "function f(a, b) { let x = g(a + 1, {b, 'c': b.a}, z => z); if (x) return 'no'; else h(x) }",
    "function f(p,\n q,) {\n const y = g((p + 1), {b: q, c: q.a,}, (w) => w) // why\n"
    ' if (y) { return "no" }\n else { h(y); } }',
)
TYPED = (
    SCRIPT[0],
    "function f<T>(p: T, q?: Q): R { const y: Y = g<T>((p as number) + 1, {b: q!, c: q.a} "
    "satisfies S, (w: W): W => w); if (y) { return 'no' } else h(y) }",
)
RESPELLED = {
    "python": (
        "def f(a, b=2):\n  x = g(a + 1, a=b.a, k=[f'{a}!'])\n  if x: return 'no', a\n  else: h(x)",
        'def f[T](p: T,\n      q: int = 2,) -> R:\n    """Doc."""\n'
        "    y: Y = g((p + 1), a=q.a, k=[\n"
        '     f"{p}!",  # why\n    ])\n    if (y):\n'
        '        return ("no", p)\n    else:\n        h(y)\n',
    ),
    "go": (
        "func (s *S) f(a, b int) error { x := g(a + 1, T{a: b.a}, []any{s}); return x }\n",
        "func (r S) f(p int64,\n q Q) (Y, error) {\n var y Y = g((p + 1), T{\n a: q.a, // why\n},"
        " []interface{}{r})\n return y\n}\n",
    ),
    "javascript": SCRIPT,
    "typescript": TYPED,
    "tsx": TYPED,
    "rust": (
        'fn f(a: A) { let x = g(a + 1, S { a }, |z| z); m!("{x}", x.a);'
        " match x { Some(v) => v, } }",
        "fn f<T>(mut p: T) -> R where T: X {\n"
        " let mut y: Y = g((p + 1), S { a: p, }, |w: W| { w });"
        '\n m!("{y}", y.a,); // why\n match y { Some(u) => { u } } }',
    ),
    "java": (
        "class A { int n = 2; int f(int a) { var x = g(a + 1, this.a, new L<>(), z -> z);"
        " if (x) return 0; else h(x); } }",
        "class A { long n = 2;\n <T> T f(final T p) {\n final Y y = g((p + 1), this.a, new L<T>(),"
        " (W w) -> w); // why\n if (y) { return 0; } else { h(y); } } }",
    ),
    "c": C,
    "cpp": C,
    "header": C,
    "csharp": (
        "class A { int f(int a) { var x = g(a + 1, a: this.a, z => z); if (x) return 0; } }",
        "class A { T f<T>(T p) {\n Y y = g((p + 1), a: this.a, (w) => w); // why\n"
        " if (y) { return 0; } } }",
    ),
    "kotlin": (
        'fun f(a: A) {\n val x = g(a + 1, a = a.a, "$a")\n if (x) return else h(x)\n}\n',
        'fun <T> f(p: T,): R {\n var y: Y = g((p + 1),\n a = p.a, "$p") // why\n'
        " if (y) { return } else { h(y) }\n}\n",
    ),
    "swift": (
        'func f(_ a: A) { let x = g(a + 1, a: a.a, "\\(a)"); if x { return } }\n',
        'func f<T>(_ p: T) -> R {\n var y: Y = g((p + 1),\n a: p.a, "\\(p)") // why\n'
        " if y {\n return\n }\n}\n",
    ),
    "scala": (
        'def f(a: A) = { val x = g(a + 1, a = a.a, s"$a"); if (x) h(x) else 0 }\n',
        'def f[T](p: T): R = {\n var y: Y =\n   g((p + 1), a = p.a, s"${p}") // why\n'
        " if (y) { h(y) } else { 0 }\n}\n",
    ),
    "ruby": (
        "def f(a)\n x = g(a + 1, a:, b: a.a)\n return 'no' if x\n h(x) { |z| z }\nend\n",
        'def f p\n y = g((p + 1),\n a: p, :b => p.a,) # why\n if y\n return "no"\n end\n'
        " h y do |w|\n w\n end\nend\n",
    ),
    "php": (
        "<?php function f($a) { $x = g($a + 1, [$a->a], \"$a!\"); if ($x) return 'no'; }",
        '<?php\nfunction f(int $p): R {\n $y = g(($p + 1), array($p->a,), "$p!"); // why\n'
        ' if ($y) { return "no"; } }',
    ),
    "lua": (
        "function f(a) local x = g(a + 1, {a = a.a}) if x then return 'no' end end",
        "function f(p)\n local y <const> = g((p + 1), {a = p.a,}); -- why\n"
        ' if (y) then\n return "no"'
        "\n end\nend\n",
    ),
    "bash": (
        "f() { local a=1; g \"$a\" + 'no'; if h; then return; fi; }\n",
        'function f {\n local p=1 # why\n g "$p" \\\n  + "no"\n if h\n then\n return\n fi\n}\n',
    ),
    "json": ('{"g": [1, "+"]}', '{\n  "g": [\n    1, // why\n    "+",\n  ],\n}\n'),
    "yaml": ("g: [1, a+, {b: c}]\n", "---\n'g':\n  - 1 # why\n  - \"a+\"\n  - b: c\n"),
    "toml": ("[t]\ng = [1, 'a+']\n", '[ t ]\n\n"g" = [\n  1, # why\n  "a+",\n]\n'),
    "make": ("g: a+ 1\n\tcc a\n", "# why\ng:  a+ \\\n  1 # why\n\n\t# why\n\tcc   a\n"),
}


def test_every_language_is_respelled():
    assert set(RESPELLED) == {language.name for language in LANGUAGES}


@pytest.mark.parametrize("language", RESPELLED)
def test_layout_comments_local_names_and_annotations_do_not_count(language):
    original, respelled = RESPELLED[language]
    assert shapes(language, original) == shapes(language, respelled)


@pytest.mark.parametrize("language", RESPELLED)
@pytest.mark.parametrize(("old", "new"), [(r"\+", "-"), ("1", "2"), (r"\bg\b", "other")])
def test_an_operator_a_literal_or_a_callee_changes_one_statement(language, old, new):
    original = RESPELLED[language][0]
    edited = shapes(language, re.sub(old, new, original, count=1))
    pairs = zip(shapes(language, original), edited, strict=True)
    assert sum(before != after for before, after in pairs) == 1


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("python", "class A:\n  x: int", "class A:\n  x: str"),
        ("python", "def f(a): g(a=a)", "def f(b): g(b=b)"),
        ("python", "def f(a): a.a", "def f(b): b.b"),
        ("python", "def f():\n global a\n a = 1", "def f():\n global b\n b = 1"),
        ("python", "x = (a + b) * c", "x = a + b * c"),
        ("python", "x = [a]", "x = (a,)"),
        ("python", "def f(): pass", "async def f(): pass"),
        ("go", "type F func(a int)\n", "type F func(a string)\n"),
        ("go", "func f() { x := 1; x := 2 }\n", "func f() { x := 1; x = 2 }\n"),
        ("typescript", "type F = (a: A) => void", "type F = (a: B) => void"),
        ("typescript", "class A { x: { y?: Y } }", "class A { x: { y: Y } }"),
        ("typescript", "const x = 1", "let x = 1"),
        ("java", "record A(int x) {}", "record A(long x) {}"),
        ("java", "class A { final int x = 1; }", "class A { int x = 1; }"),
        ("rust", "fn f() { match a { None => 1 } }", "fn f() { match a { Other => 1 } }"),
        ("c", "#define A 1\n", "#define A 2\n"),
        ("c", "#define F(x) 1\n", "#define F (x) 1\n"),
        ("c", "API int f(void);", "OTHER int f(void);"),
        ("c", "struct a { int *p; };", "struct a { int p; };"),
        ("kotlin", "@A(1) fun f() {}\n", "@A(2) fun f() {}\n"),
        ("kotlin", "interface A {\n val x: X\n}\n", "interface A {\n val x: Y\n}\n"),
        ("swift", "let a = [1: 2, 3: 4]\n", "let a = [1: 4, 3: 2]\n"),
        ("yaml", "a: 1", "a: '1'"),
        ("yaml", "a: [b: 1]", "a: {b: 1}"),
    ],
)
def test_what_counts(language, one, other):
    assert shapes(language, one) != shapes(language, other)


def test_clauses_are_statements_of_the_first_if():
    source = "function f(a) {\n if (a &&\n b) {\n return\n } else if (c) g(a)\n else {\n h() }\n}"
    statements = cut("javascript", source)
    assert [(s.role, s.depth, s.branch, s.start, s.head_end, s.end) for s in statements] == [
        ("function", 0, 0, 1, 1, 8),
        ("condition", 1, 0, 2, 3, 7),
        ("exit", 2, 0, 4, 4, 4),
        ("condition", 2, 1, 5, 5, 5),
        ("plain", 3, 0, 5, 5, 5),
        ("condition", 2, 2, 6, 6, 7),
        ("plain", 3, 0, 7, 7, 7),
    ]
    assert (statements[4].locals, statements[4].words) == (("a",), ("g",))
    assert cut("javascript", "function f(a) { if (a && b) {} }")[1].shape == statements[1].shape


def test_code_keeps_its_shape_in_a_new_helper():
    before = cut("python", "def f(self):\n  for row in self.rows:\n    self.send(row, 3)")
    after = cut("python", "def helper(client, item):\n  client.send(item, 3)")
    assert before[-1].shape == after[-1].shape
    assert (before[-1].locals, after[-1].locals) == (("self", "row"), ("client", "item"))


def test_an_exit_inside_an_expression_is_held_by_a_condition():
    statements = cut("ruby", "def f\n x or raise Missing\nend\n")
    assert [each.role for each in statements] == ["function", "condition", "exit"]


def test_directives_are_statements_where_they_stand():
    source = "#include <a.h>\nvoid f() {\n#ifdef A /* why */\n g();\n#endif\n}\n"
    assert [(each.start, each.depth, each.role) for each in cut("c", source)] == [
        (1, 0, "import"),
        (2, 0, "function"),
        (3, 1, "condition"),
        (4, 1, "plain"),
        (5, 1, "plain"),
    ]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "class A:\n  def f(a):\n    g(a)\n    HERE\n    h(a)\n  def k(b):\n    h(b)\n"),
        ("go", "func f(a A) {\n\tg(a)\n\tHERE\n\th(a)\n}\nfunc k(b B) {\n\th(b)\n}\n"),
        ("typescript", "class A {\n f(a) {\n  g(a)\n  HERE\n  h(a)\n }\n k(b) {\n  h(b)\n }\n}\n"),
        ("c", "void f(int a) {\n g(a);\n HERE\n h(a);\n}\nvoid k(int b) {\n h(b);\n}\n"),
    ],
)
@pytest.mark.parametrize("unfinished", ["x = foo(1, [", "if (x) {"])
def test_an_unfinished_line_leaves_its_neighbours_alone(language, source, unfinished):
    broken = cut(language, source.replace("HERE", unfinished))
    line = source[: source.index("HERE")].count("\n") + 1
    others = [(each.depth, each.branch, each.shape) for each in broken if each.start != line]
    assert others == shapes(language, source.replace("HERE", ""))
    assert len(broken) > len(others)


def test_deep_nesting_needs_no_recursion():
    assert cut("json", "[" * 3000 + "]" * 3000)[-1].depth == 2999


def test_plain_text_is_cut_into_lines(repo):
    repo.write("notes.txt", "one  'a'\r\n\r\n   two # b\r\nthree\r\n")
    repo.write("app.py", "x = [1]\n")
    with Workspace(str(repo.root)) as workspace:
        lines = workspace.symbols.statements("notes.txt")
        assert [each.role for each in workspace.symbols.statements("app.py")] == ["list", "item"]
    assert [(each.start, each.end, each.depth) for each in lines] == [
        (1, 3, 0),
        (3, 3, 1),
        (4, 4, 0),
    ]
    assert lines[0].shape == Statement.from_row(line_rows(b"one 'a'")[0]).shape
    assert lines[1].words == ("two", "b")


def assert_well_nested(statements, source):
    enclosing = []
    previous_start = 0
    for each in statements:
        assert previous_start <= each.start_byte < each.end_byte <= len(source)
        assert each.start <= each.head_end <= each.end
        assert each.start == source.count(b"\n", 0, each.start_byte) + 1
        assert each.depth <= len(enclosing)
        del enclosing[each.depth :]
        assert all(each.end_byte <= outer.end_byte for outer in enclosing)
        enclosing.append(each)
        previous_start = each.start_byte


def test_statements_nest_wherever_a_sample_is_cut_off(sample):
    size = len(sample.source)
    for end in [size, *random.Random(5).sample(range(size), 15)]:
        source = sample.source[:end]
        assert_well_nested(cut(sample.language, source), source)


def test_comments_do_not_count_in_the_samples(sample):
    code = bytearray(sample.source)
    for start, end in read(sample.language, sample.source).comments():
        if b" @@ " in code[start:end]:
            code[start:end] = re.sub(rb"[^\n]", b" ", code[start:end])
    assert shapes(sample.language, bytes(code)) == shapes(sample.language, sample.source)


def frozen_lines(name, source):
    for each in cut(language_of(name).name, source):
        yield f"{name} {each.start} {each.depth} {each.branch} {each.role} {each.shape}"


def test_shapes_are_frozen(sample):
    """Quotes that people have stored rest on these. If one changes, mend the change."""
    lines = (SAMPLES / "shapes.txt").read_text(encoding="utf-8").splitlines()
    frozen = [line for line in lines if line.startswith(sample.path.name + " ")]
    assert list(frozen_lines(sample.path.name, sample.source)) == frozen
