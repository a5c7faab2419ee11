"""Files in the middle of an edit, in other encodings, or built to exhaust a parser."""

import pytest

from aletheia.code.languages import LANGUAGES, language_of
from aletheia.code.worker import read
from aletheia.text.decoding import to_source

# `broken` is unfinished and has a `local`; `before` and `after` are its whole neighbours.
UNFINISHED = {
    "python": """class A:
    def before(self):
        pass

    def broken(self):
        x = call(1,
        local = 2

    def after(self):
        pass
""",
    "go": """package p

func (A) before() {
}

func (A) broken() {
\tif x {
\tvar local = 2

func (A) after() {
}
""",
    "typescript": """class A {
  before() {
  }

  broken() {
    if (x) { }}
    const local = (
  }

  after() {
  }
}
""",
    "java": """class A {
  void before() {
  }

  void broken() {
    String x = "open;
    int local = 2;

  void after() {
    g("closed");
  }
}
""",
    "php": """<?php
class A {
  function before() {
  }

  function broken( {
    $local = [
  }

  function after() {
  }
""",
    "rust": """impl A {
    fn before() {
    }

    fn broken() {
        match x {
        const local: u8 = 2;
    }

    fn after() {
    }
}
""",
    "ruby": """class A
  def before
  end

  def broken
    if x(
    local = 2
  end

  def after
  end
end
""",
}


def ranges(language, source):
    return {each.name: (each.start, each.end) for each in read(language, source).outline()}


@pytest.mark.parametrize("language", UNFINISHED)
def test_an_unfinished_function_costs_no_neighbour_and_spills_no_local(language):
    source = UNFINISHED[language]
    found = ranges(language, source.encode())
    assert set(found) - {"A", "A.broken"} == {"A.before", "A.after"}
    for name in ("before", "after"):
        assert found[f"A.{name}"][0] == source.count("\n", 0, source.index(name)) + 1


def test_an_error_elsewhere_changes_no_seal(sample):
    before = read(sample.language, sample.source).fingerprints()
    error = b"\n[another]\n" * (sample.language == "toml") + b"\n\nbroken ( { [ =\n"
    after = read(sample.language, sample.source + error).fingerprints()
    assert before.items() <= after.items()


def test_code_in_a_string_declares_nothing_even_beside_an_error():
    source = b'TEXT = """\ndef quoted():\n    pass\n"""\n\ndef broken(:\n'
    assert set(ranges("python", source)) - {"broken"} == {"TEXT"}


def test_line_ends_and_a_bom_change_neither_lines_nor_seals(sample):
    saved = to_source(b"\xef\xbb\xbf" + sample.source.replace(b"\n", b"\r\n"))
    assert read(sample.language, saved).outline() == read(sample.language, sample.source).outline()
    assert (
        read(sample.language, saved).fingerprints()
        == read(sample.language, sample.source).fingerprints()
    )


def test_a_latin_1_file_has_exact_names():
    source = to_source("# déjà\ndef café():\n    pass\n".encode("latin-1"))
    assert ranges("python", source) == {"café": (2, 3)}


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_a_prototype_does_not_outlive_its_definition(language):
    announced = b"struct s;\nextern int n;\nint f(void);\n"
    defined = b"struct s { };\nint n;\nint f(void) { }\n"
    assert ranges(language, announced + defined) == {"s": (4, 4), "n": (5, 5), "f": (6, 6)}
    assert ranges(language, announced) == {}


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "x = " + "a + " * 5000 + "a"),
        ("python", "x = " + "a | " * 5000 + "a"),
        ("java", "class x { int y = " + "a + " * 5000 + "a; }"),
        ("javascript", "const x = " + "(" * 5000 + "a" + " && a)" * 5000),
        ("javascript", "if (a) {} else " * 3000 + "{ var x }"),
        ("rust", "m! { " * 300 + "}" * 300 + "\nfn x() {}"),
    ],
    ids=lambda value: value[:12],
)
def test_deep_trees_need_no_recursion(language, source):
    assert "x" in read(language, source.encode()).fingerprints()


@pytest.mark.parametrize("language", [language.name for language in LANGUAGES])
@pytest.mark.parametrize("source", [b"", b"\n", b"}", b'"', b"\0"])
def test_next_to_nothing_declares_nothing(language, source):
    assert read(language, source).outline() == []
    assert read(language, source).fingerprints() == {}


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("a.b/Rakefile", "ruby"),
        ("types.d.mts", "typescript"),
        ("MAIN.PY", "python"),
        ("模块/订单 v2.py", "python"),
        ("a.py/README", None),
        ("c", None),
    ],
)
def test_a_path_tells_its_language(path, name):
    assert getattr(language_of(path), "name", None) == name
