"""Pairs of sources whose fingerprints must agree, and pairs whose fingerprints must not."""

import pytest

from aletheia.code.worker import read

# Each snippet is put in the body of a function of its language.
AROUND = {
    "python": "def f():\n    %s\n",
    "javascript": "function f() {\n%s\n}\n",
    "typescript": "function f() {\n%s\n}\n",
    "go": "package p\nfunc f() {\n%s\n}\n",
    "rust": "fn f() {\n%s\n}\n",
    "java": "class A { void f() {\n%s\n} }\n",
    "c": "void f() {\n%s\n}\n",
    "cpp": "void f() {\n%s\n}\n",
    "csharp": "class A { void f() {\n%s\n} }\n",
    "ruby": "def f\n%s\nend\n",
    "php": "<?php function f() {\n%s\n}\n",
    "kotlin": "fun f() {\n%s\n}\n",
    "swift": "func f() {\n%s\n}\n",
    "scala": "def f() = {\n%s\n}\n",
    "bash": "f() {\n%s\n}\n",
    "lua": "function f()\n%s\nend\n",
    "yaml": "f:\n  %s\n",
    "toml": "[f]\n%s\n",
    "json": '{"f": %s}',
}

SAME = [
    ("python", "g(a, 'b')", 'g(\n        a,\n        "b",\n    )'),
    ("python", "return a + b", "return (\n        a\n        + b\n    )"),
    ("python", "return a, b", "return (a, b,)"),
    ("python", "for (a, b) in c: pass", "for a, b in c:\n        pass"),
    ("python", "'old words'\n    pass", '"""New words."""\n    pass'),
    ("python", "x = 'it\\'s' 'a'", 'x = "it\'sa"'),
    ("python", "x = f'{a+b}' '{'", 'x = F"{a + b}{{"'),
    ("python", "x = 0XAB, 1E5, 1., u'a'", 'x = 0xab, 1e5, 1.0, "a"'),
    ("python", "class A(): pass", "class A: pass"),
    ("python", "with a as b, c: pass", "with (\n        a as b,\n        c,\n    ): pass"),
    ("python", "del (a, b)", "del a, b"),
    ("python", "x = a + \\\n        b; y = 1", "x = a + b\n    y = 1"),
    ("python", "x: tuple[a, b] | c | d = 1", "x: (\n        tuple[a, b,] | c | d\n    ) = 1"),
    ("javascript", "g('a', x => x)", 'g(\n"a",\n(x) => (x),\n);'),
    ("javascript", "x = {'a': 0XA, b: .50, c: 1.0}", "x = { a: 0xa, b: 0.5, c: 1, };"),
    ("javascript", "x = (a?.b)?.c + (a.b).c", "x = a?.b?.c + a.b.c"),
    ("javascript", "new A; a && (b && c)", "new A();\n;a && b && c"),
    ("javascript", "<p a='b'>x <b/> y z</p>", '(<p a="b">\n x{" "}\n <b />{" "}\n y\n z\n</p>)'),
    ("typescript", "type T = 'a' | 'b'", 'type T =\n| "a"\n| "b";'),
    ("typescript", "let x: { a: 1, b: 2 }", "let x: {\na: 1;\nb: 2;\n};"),
    ("typescript", "let x: { (): A; <T>(a: T): B }", "let x: {\n (): A\n <T>(a: T): B\n}"),
    ("go", "if (a) { g(1, 0XA); }", "if a {\ng(\n1,\n0xA,\n)\n}"),
    ("go", "var g func() (int)", "var g func() int"),
    ("rust", "match a { A => b, B => { return } }", "match a { A => { b } B => { return; }, }"),
    ("rust", "g(|x| x, vec![1, 2])", "g(|x| { x }, vec![1, 2,],)"),
    ("java", 'g(x -> x, "ab");', 'g((x) -> x, "a" + "b");'),
    ("java", 'g(x + "abc");', 'g(x + "a" + ("b" + "c"));'),
    ("c", 'g("ab"); return (1);', 'g("a"\n"b"); return 1;'),
    ("ruby", "g('a', [1, 2])", 'g("a", [\n1,\n2,\n])'),
    ("ruby", "x = <<~A\n  b\nA", "    x = <<~A\n      b\n    A"),
    ("php", "g('a$', array(1), new A);", 'g("a\\$", [1,], new A());'),
    ("kotlin", "g(1, (2));", "g(\n1,\n2,\n)"),
    ("swift", "if (a) { g(1); }", "if a {\ng(1)\n}"),
    ("scala", "val a = g(1);", "val a =\n  g(\n1,\n)"),
    ("bash", "if a; then b 'c' `d`; fi", 'if a\nthen\nb "c" \\\n$(d)\nfi'),
    ("lua", "g 'a'; x = {1; 2}", 'g("a")\nx = {\n1,\n2,\n}'),
    ("yaml", "a: 'b c'", 'a:\n      "b\n      c"'),
    ("toml", "a = ['b']", '"a" = [\n"b",\n]'),
    ("json", "[1]", "[\n1,\n]"),
]

DIFFERENT = [
    ("python", "return a < b", "return a <= b"),
    ("python", "return (a + b) * c", "return a + b * c"),
    ("python", "return (a,)", "return (a)"),
    ("python", "(a,) = b", "(a) = b"),
    ("python", "return x[a,]", "return x[a]"),
    ("python", "g((a, b))", "g(a, b)"),
    ("python", "if a:\n        b\n        c", "if a:\n        b\n    c"),
    ("python", "return\n    x", "return x"),
    ("python", "@cache\n    def g(): pass", "def g(): pass"),
    ("python", "x = 'a  b'", "x = 'a b'"),
    ("python", "x = r'\\n'", "x = '\\n'"),
    ("python", "x = b'a'", "x = 'a'"),
    ("python", "x = f'{a}'", "x = '{a}'"),
    ("python", "x = f'{a: >3}'", "x = f'{a:>3}'"),
    ("python", "x = 1.0", "x = 1"),
    ("python", "x = 'a'", "x = a"),
    ("python", "x = a[b:]", "x = a[:b]"),
    ("python", "assert (a, b)", "assert a, b"),
    ("javascript", "for (;x;) {}", "for (x;;) {}"),
    ("javascript", "for (;x;) {}", "for (;;x) {}"),
    ("javascript", "if (a); b()", "if (a) b()"),
    ("javascript", "x = (a?.b.c).d", "x = a?.b.c.d"),
    ("typescript", "x = (a?.())()", "x = a?.()()"),
    ("javascript", "return\nx", "return x"),
    ("javascript", "x = [a,,]", "x = [a,]"),
    ("javascript", "x = 10", "x = 1.0"),
    ("javascript", "g((a, b))", "g(a, b)"),
    ("javascript", "x = `${a}`", "x = '${a}'"),
    ("javascript", "x = `a ${b}`", "x = `a${b}`"),
    ("javascript", "x = <p>a <b/></p>", "x = <p>a\n<b/></p>"),
    ("javascript", "x = () => ({a})", "x = () => {a}"),
    ("javascript", "a && (b || c)", "a && b || c"),
    ("javascript", "new (a())", "new a()"),
    ("typescript", "let x: (a | b)[]", "let x: a | b[]"),
    ("go", "for ; x; {}", "for x; ; {}"),
    ("go", "x := `a\\n`", 'x := "a\\n"'),
    ("go", "x := ' '", "x := '\t'"),
    ("rust", "x", "x;"),
    ("rust", "g((a,))", "g((a))"),
    ("rust", "m!((a,))", "m!((a))"),
    ("rust", "vec![a; 2]", "vec![a, 2]"),
    ("rust", "g(|| { a; })", "g(|| a)"),
    ("java", "for (;x();) {}", "for (x();;) {}"),
    ("java", "g(a + (b + c));", "g(a + b + c);"),
    ("c", "#if A\ng();\n#endif", "#if B\ng();\n#endif"),
    ("c", "#if A\ng();\n#endif\nh();", "#if A\ng();\nh();\n#endif"),
    (
        "c",
        "#if A\nif (a) {\n#else\nif (b) {\n#endif\n}",
        "#if A\nif (a) {\n#else\nif (c) {\n#endif\n}",
    ),
    ("cpp", "if (a; b) {}", "if (a, b) {}"),
    ("csharp", "g(typeof(A<,>));", "g(typeof(A<>));"),
    ("csharp", 'g($"{a} {b}");', 'g($"{a}{b}");'),
    ("ruby", "g('#{a}')", 'g("#{a}")'),
    ("ruby", "g('\\n')", 'g("\\n")'),
    ("ruby", "g\nh", "g h"),
    ("ruby", "g { |a,| a }", "g { |a| a }"),
    ("php", "g('$a');", 'g("$a");'),
    ("php", "g('\\n');", 'g("\\n");'),
    ("kotlin", "val a: B? = c", "val a: B = c"),
    ("kotlin", "@A(1) val a = c", "@A(2) val a = c"),
    ("kotlin", 'g("$a $b")', 'g("$a$b")'),
    ("swift", "g((a || b) && c)", "g(a || b && c)"),
    ("swift", "g(a * (b + c))", "g(a * b + c)"),
    ("scala", "g((a + b) * c)", "g(a + b * c)"),
    ("swift", "g(a!)", "g(a)"),
    ("scala", 'g(s"$a $b")', 'g(s"$a$b")'),
    ("bash", "g '$a'", 'g "$a"'),
    ("bash", "g $a", 'g "$a"'),
    ("bash", "g h", "g; h"),
    ("bash", "g $a$b", "g $a $b"),
    ("bash", "a=1 g", "a=1; g"),
    ("bash", "g &", "g"),
    ("lua", "return (g())", "return g()"),
    ("yaml", "a: '1'", "a: 1"),
    ("yaml", "a:\n    b: 1", "a:\n  b: 1"),
    ("toml", "a = '1'", "a = 1"),
    ("json", '"a b"', '"a  b"'),
]


def seals(language, source):
    fingerprints = read(language, source.encode()).fingerprints()
    assert fingerprints
    return fingerprints


@pytest.mark.parametrize(("language", "one", "other"), SAME)
def test_what_formatters_change_does_not_count(language, one, other):
    assert seals(language, AROUND[language] % one) == seals(language, AROUND[language] % other)


@pytest.mark.parametrize(("language", "one", "other"), DIFFERENT)
def test_what_changes_meaning_counts(language, one, other):
    first, second = (seals(language, AROUND[language] % code) for code in (one, other))
    name = "A.f" if "A.f" in first else "f"
    assert first[name] != second[name]


def test_indenting_a_whole_declaration_does_not_count():
    assert seals("python", "def f():\n  pass\n") == seals("python", "if a:\n\tdef f():\n\t\tpass")


def test_overloads_count_in_any_order():
    one, other = "void f(int a) {}\n", "void f(char a) {}\n"
    assert seals("cpp", one + other) == seals("cpp", other + one) != seals("cpp", one)


def test_a_go_constant_is_the_same_in_and_out_of_a_group():
    assert seals("go", "const A = 1")["A"] == seals("go", "const (\nB = 2\nA = 1\n)")["A"]


@pytest.mark.parametrize("group", ["A = iota\nX\nB", "A = iota + 1\nB", "A T = iota\nB"])
def test_a_go_constant_depends_on_its_position_and_the_line_it_repeats(group):
    assert seals("go", f"const (\n{group}\n)")["B"] != seals("go", "const (\nA = iota\nB\n)")["B"]


def test_a_macro_that_annotates_a_declaration_counts():
    assert seals("c", "OLD_API int f(void) {}") != seals("c", "NEW_API int f(void) {}")


def test_a_macro_with_a_parameter_is_not_one_without():
    assert seals("c", "#define F(x) x\n") != seals("c", "#define F (x) x\n")


@pytest.mark.parametrize(
    ("languages", "source"),
    [
        (["javascript", "typescript", "tsx"], "export class A extends B { c = 1; f(a = 1) {} }"),
        (["c", "cpp", "header"], "static int f(char *a) { if (a[0]) return sizeof(int); }"),
    ],
)
def test_a_declaration_keeps_its_seal_across_its_family(languages, source):
    first, *others = (seals(language, source) for language in languages)
    assert others == [first, first]
