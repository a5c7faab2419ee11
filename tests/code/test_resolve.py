"""Each case marks the use of a name with `§`, and gives where its definition stands."""

import pytest

from aletheia import Project
from aletheia.code.resolve import EXTERNAL, FOUND, UNKNOWN, Resolver
from aletheia.workspace import Workspace

GO_MOD = {"go.mod": "module example.com/app\n"}
TSCONFIG = '{ // ours\n"extends": "./base", "compilerOptions": {"strict": true,},}'
EVERY_PART = "".join(f"from part{number} import *\n" for number in range(15))

CASES = {
    "python alias": (
        {"a.py": "from lib.x import FAST as N\n§N", "lib/x.py": "N = 5\nFAST = 1"},
        "lib/x.py:2",
    ),
    "python sibling by spelling": ({"a.py": "§N", "b.py": "N = 5"}, UNKNOWN),
    "python library": (
        {"p/a.py": "import json\n§json.X", "p/json.py": "X = 1", "p/__init__.py": ""},
        EXTERNAL,
    ),
    "python re-export": (
        {
            "src/p/a.py": "from p import db\n§db.Store.N",
            "src/p/__init__.py": "",
            "src/p/db/__init__.py": "from .store import *",
            "src/p/db/store.py": "class Store:\n    N = 1",
        },
        "src/p/db/store.py:2",
    ),
    "python circle": ({"a.py": "from b import N\n§N", "b.py": "from a import N"}, UNKNOWN),
    "python wildcard circle": ({"a.py": "from b import *\n§N", "b.py": "from a import *"}, UNKNOWN),
    "python many wildcard circles": (
        {"a.py": "from hub import *\n§N", "hub.py": EVERY_PART + "from end import *"}
        | {f"part{number}.py": EVERY_PART for number in range(15)}
        | {"end.py": "M = 1"},
        UNKNOWN,
    ),
    "python found behind many wildcard circles": (
        {"a.py": "from hub import *\n§N", "hub.py": "from end import *\n" + EVERY_PART}
        | {f"part{number}.py": EVERY_PART for number in range(15)}
        | {"end.py": "N = 1"},
        "end.py:1",
    ),
    "python package of wildcards, some of them compiled": (
        {"a.py": "import p\n§p.N", "p/end.py": "N = 1"}
        | {"p/__init__.py": ("from end import *\n" + EVERY_PART).replace("from ", "from .")}
        | {f"p/part{number}.py": "" for number in range(7)},
        "p/end.py:1",
    ),
    "rust globs of modules and of enums": (
        {
            "src/a.rs": "use crate::*;\nfn f() -> u8 { §N }",
            "src/lib.rs": "pub use self::end::*;\n"
            + "".join(f"pub use self::part{number}::*;\n" for number in range(15)),
            "src/end.rs": "pub const N: u8 = 1;",
        }
        | {f"src/part{number}.rs": "use crate::*;" for number in range(7)},
        "src/end.rs:1",
    ),
    "python circle of bases": (
        {"a.py": "class A(B): pass\nclass B(A):\n  def f(self): §self.x"},
        UNKNOWN,
    ),
    "python local first": ({"a.py": "N = 1\ndef f():\n    N = 2\n    §N"}, "a.py:3"),
    "python class is no scope": (
        {"a.py": "N = 1\nclass A:\n    N = 2\n    def f(self): §N"},
        "a.py:1",
    ),
    "python inherited field": (
        {
            "a.py": "from b import B\nclass A(B):\n    def f(self): §self.db.put()",
            "b.py": "class Db:\n    def put(self): 1\n"
            "class B:\n    def __init__(self):\n        self.db = Db()",
        },
        "b.py:2",
    ),
    "typescript paths": (
        {
            "src/a.ts": 'import { limits as l } from "@/conf";\n§l.max',
            "src/conf/index.ts": 'export * from "./limits.js";',
            "src/conf/limits.ts": "export const limits = {\n  min: { max: 0 },\n  max: 2,\n};",
            "tsconfig.json": TSCONFIG,
            "base.json": '{"compilerOptions": {"paths": {"@/*": ["src/*"]}}}',
        },
        "src/conf/limits.ts:3",
    ),
    "typescript default": (
        {"a.tsx": 'import g from "./b";\n§g()', "b.ts": "\nexport default function f() {}"},
        "b.ts:2",
    ),
    "typescript injected": (
        {
            "a.ts": 'import { B } from "./b";\n'
            "class A { constructor(private b: B) {}\nf() { §this.b.g() } }",
            "b.ts": "export class B {\n  g() {}\n}",
        },
        "b.ts:2",
    ),
    "typescript block": ({"a.ts": "const n = 1;\nfunction f() { { const n = 2; }\n§n }"}, "a.ts:1"),
    "javascript require": (
        {
            "a.js": 'const { N: m } = require("./b");\n§m',
            "b.js": "const N = 1;\nmodule.exports = { N };",
        },
        "b.js:1",
    ),
    "javascript package": (
        {"a.js": 'import * as x from "x";\n§x.N', "x.js": "const N = 1"},
        EXTERNAL,
    ),
    "go package": (
        {"a.go": "package a\nvar x = §N\n", "b.go": "package a\nconst N = 1\n"},
        "b.go:2",
    ),
    "go import": (
        GO_MOD
        | {
            "a.go": 'package a\nimport c "example.com/app/conf"\nvar x = §c.N\n',
            "conf/c.go": "package conf\nconst N = 1\n",
        },
        "conf/c.go:2",
    ),
    "go method": (
        {
            "a.go": "package a\nfunc (s *S) F() { §s.db.Put() }\n",
            "b.go": "package a\ntype S struct { db *Db }\ntype Db struct{}\n",
            "c.go": "package a\nfunc (d *Db) Put() {}\n",
        },
        "c.go:2",
    ),
    "rust use": (
        {
            "src/a.rs": "use crate::conf::{self, N as M};\nfn f() { g!(§M); }",
            "src/lib.rs": "mod a; mod conf;",
            "src/conf/mod.rs": "pub use self::limits::*;",
            "src/conf/limits.rs": "pub const N: u8 = 1;",
        },
        "src/conf/limits.rs:1",
    ),
    "rust path": (
        {
            "src/a.rs": "fn f() { §super::b::S::N; }",
            "src/b.rs": "struct S;\nimpl S { const N: u8 = 1; }",
        },
        "src/b.rs:2",
    ),
    "rust crate": (
        {
            "a/src/main.rs": "use my_core::N;\nfn f() { §N; }",
            "c/Cargo.toml": '[package]\nname = "my-core"',
            "c/src/lib.rs": "pub const N: u8 = 1;",
        },
        "c/src/lib.rs:1",
    ),
    "java static": (
        {
            "a/A.java": "package a;\nimport static b.B.*;\nclass A { int x = §N; }",
            "b/B.java": "package b;\nclass B { static int N = 1; }",
            "c/B.java": "package c;\nclass B { static int N = 2; }",
        },
        "b/B.java:2",
    ),
    "java other package": (
        {
            "a/A.java": "package a;\nclass A { int x = §B.N; }",
            "b/B.java": "package b;\nclass B { int N; }",
        },
        UNKNOWN,
    ),
    "java parameter": (
        {"A.java": "class A { void f(B b) { §b.g(); } }", "B.java": "class B {\n void g() {} }"},
        "B.java:2",
    ),
    "kotlin top level": (
        {
            "A.kt": "package a\nimport b.N as M\nval x = §M\n",
            "Limits.kt": "package b\nconst val N = 1\n",
        },
        "Limits.kt:2",
    ),
    "kotlin companion": (
        {"A.kt": "class A {\n  fun f() = §N\n  companion object {\n    const val N = 1\n  }\n}\n"},
        "A.kt:4",
    ),
    "kotlin import from a companion": (
        {
            "A.kt": "package a\nimport b.B.Companion.N\nval x = §N\n",
            "B.kt": "package b\nclass B {\n  companion object {\n    const val N = 1\n  }\n}\n",
        },
        "B.kt:4",
    ),
    "csharp using before a static one": (
        {
            "A.cs": "using X.Conf;\nusing static X.Conf.Level;\nclass A { int x = §B.N; }",
            "Level.cs": "namespace X.Conf;\nenum Level { Low }",
            "B.cs": "namespace X.Conf;\nclass B { const int N = 1; }",
        },
        "B.cs:2",
    ),
    "csharp using": (
        {
            "A.cs": "using X.Conf;\nnamespace X.Web;\nclass A { int x = §B.N; }",
            "All.cs": "namespace X.Conf {\nclass B { const int N = 1; } }",
        },
        "All.cs:2",
    ),
    "csharp partial": (
        {
            "A.cs": "namespace X;\npartial class A { int F() => §N; }",
            "A.More.cs": "namespace X;\npartial class A { const int N = 1; }",
        },
        "A.More.cs:2",
    ),
    "ruby": ({"a.rb": "module M\n  N = 1\n  class A\n    def f = §N\n  end\nend\n"}, "a.rb:2"),
    "ignored": ({"a.py": "from b import N\n§N", "b.py": "N = 1", ".gitignore": "b.py"}, EXTERNAL),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_a_name_is_resolved(repo, files, expected):
    Project.init(repo.root)
    for path, text in files.items():
        repo.write(path, text.replace("§", "").encode())
    path, at = next((path, text.index("§")) for path, text in files.items() if "§" in text)
    with Workspace(str(repo.root)) as workspace:
        references = workspace.symbols.bindings(path).references(1, 99)
        [name] = [reference.name for reference in references if reference.at == at]
        meant = Resolver(workspace.symbols).resolve(path, name, at)
    if meant.status == FOUND:
        assert (f"{meant.path}:{meant.definitions[0].start}", meant.rest) == (expected, ())
    else:
        assert meant.status == expected


def test_cached_bindings_move_with_their_function(repo):
    Project.init(repo.root)
    code = (
        "class A:\n    def f(self, n):\n        self.size = n\n\n    def g(self):\n        pass\n"
    )
    for heading in ("", "import os\n\n\n"):
        repo.write("a.py", heading + code)
        at = (heading + code).index("self.size")
        with Workspace(str(repo.root)) as workspace:
            file = workspace.symbols.bindings("a.py")
            [size], [parameter] = (
                file.defining("A.size"),
                file.defining("n", file.scope_of("n", at)),
            )
        assert (size.start_byte, parameter.start) == (at, heading.count("\n") + 2)


def test_a_value_that_is_made_from_itself_many_times_has_no_members(repo):
    Project.init(repo.root)
    code = "def f(x):\n" + "".join(f"    x = x.step{n}()\n" for n in range(15)) + "    x.save()\n"
    repo.write("a.py", code)
    with Workspace(str(repo.root)) as workspace:
        meant = Resolver(workspace.symbols).resolve("a.py", "x.save", code.index("x.save"))
    assert (meant.name, meant.rest) == ("x", ("save",))
