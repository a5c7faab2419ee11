"""Components, manifests and schemas name things that can be anchored, pinned and quoted."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia.code import worker
from aletheia.code.languages import FORMATS, language_of
from aletheia.workspace import Workspace
from tests.conftest import Repo

# Each file, what it declares at which lines, and one of its facts.
FILES = {
    "go.mod": (
        """\
        module example.com/shop // ours

        go 1.20
        require (
            github.com/pkg/errors v0.9.1 // indirect
            // golang.org/x/old v1.0.0
        )
        replace example.com/lib => ../lib
        """,
        "module 1, go 3, require.github.com/pkg/errors 5, replace.example.com/lib 8",
        'sets go = "1.20"',
    ),
    "requirements/dev.txt": (
        """\
        -r base.txt
        # flask==1.0
        Django[argon2] >= 4.2, <5 ; python_version > "3.8"  # the framework
        zope.interface==6.0 \\
            --hash=sha256:abc
        tool @ https://example.com/tool.zip#sha1=1
        https://example.com/other.zip
        """,
        "Django 3, zope.interface 4-5, tool 6",
        'sets Django = ">=4.2,<5"',
    ),
    "pom.xml": (
        """\
        <?xml version="1.0" encoding="ISO-8859-1"?>
        <project>
          <!-- <version>é</version> -->
          <version>2.0</version>
          <dependencies>
            <dependency>
              <artifactId>junit</artifactId><optional/>
            </dependency>
          </dependencies>
        </project>
        """,
        "version 4, dependencies 5-9, dependencies.junit 6-8, dependencies.junit.artifactId 7, "
        "dependencies.junit.optional 7",
        'sets version = "2.0"',
    ),
    "Dockerfile.dev": (
        """\
        ARG NODE
        FROM --platform=linux node:20 as build
        ENV PORT=8080 \\
            # the mode
            MODE="a b"
        RUN <<END
        USER nobody
        END
        FROM scratch
        expose 80
        """,
        "NODE 1, build 2-8, FROM 2, PORT 3-5, MODE 3-5, FROM 9, EXPOSE 10",
        "sets PORT = 8080",
    ),
    "justfile": (
        """\
        port := "8080"
        alias d := deploy
        # old: gone
        [private]
        @deploy host="a:b": build
            #!/bin/sh

            scp app {{host}}:
        build:
        """,
        "port 1, d 2, deploy 4-8, build 9",
        "sets port = 8080",
    ),
    ".env.example": (
        """\
        # DEBUG=1
        export COLOUR="#fff" # white
        TOKEN=
        """,
        "COLOUR 2, TOKEN 3",
        'sets COLOUR = "#fff"',
    ),
    "db/schema.sql": (
        """\
        -- CREATE TABLE old (id int);
        CREATE TABLE IF NOT EXISTS public."users" (
          name VARCHAR(50) DEFAULT 'a,;b', -- shown
          key TEXT,
          PRIMARY KEY (name)
        );
        create unique index by_name on users (name);
        ALTER TABLE users ADD COLUMN age int, ADD CONSTRAINT c CHECK (age > 0);
        CREATE OR REPLACE FUNCTION touch() RETURNS trigger AS $$
        BEGIN
        CREATE TABLE inner_one (id int);
        END; $$ LANGUAGE plpgsql;
        """,
        "public.users 2-6, public.users.name 3, public.users.key 4, by_name 7, users.age 8, "
        "touch 9-12",
        'sets public.users.key = "TEXT"',
    ),
    "main.tf": (
        """\
        # variable "old" {}
        resource "aws_s3_bucket" "logs" {
          tags = { team = "web" }
          expiry {
            days = 30
          }
        }
        """,
        "resource.aws_s3_bucket.logs 2-7, resource.aws_s3_bucket.logs.tags 3, "
        "resource.aws_s3_bucket.logs.tags.team 3, resource.aws_s3_bucket.logs.expiry 4-6, "
        "resource.aws_s3_bucket.logs.expiry.days 5",
        "sets resource.aws_s3_bucket.logs.expiry.days = 30",
    ),
    "shop.proto": (
        """\
        syntax = "proto3";
        message Order {
          // int32 old = 9;
          oneof pay { string card = 2; }
          enum State { NEW = 0; }
        }
        service Shop { rpc Get(Order) returns (Order); }
        """,
        "Order 2-6, Order.card 4, Order.State 5, Order.State.NEW 5, Shop 7, Shop.Get 7",
        "sets Order.card = 2",
    ),
    "List.vue": (
        """\
        <template>
          <!-- <script>const OLD = 1</script> -->
          <p>const NOT = 2</p>
        </template>
        <script type="application/json">{"a": 1}</script>
        <script setup lang="ts" generic="T extends Array<string>">
        const MAX_ITEMS = 20
        function load(page: number) {
          const size = MAX_ITEMS
        }
        </script>
        """,
        "MAX_ITEMS 7, load 8-10",
        "sets MAX_ITEMS = 20",
    ),
    "Row.svelte": (
        '<script context="module">export const A = 1</script>\n'
        "<script>\n  export let b = 2\n</script>\n",
        "A 1, b 3",
        "sets b = 2",
    ),
    "index.astro": (
        "---\nconst title = 'Hi'\n---\n<h1>{title}</h1>\n",
        "title 2",
        'sets title = "Hi"',
    ),
}


def source_of(path):
    return textwrap.dedent(FILES[path][0])


def test_every_format_is_tried():
    assert {language_of(path) for path in FILES} == set(FORMATS)


@pytest.mark.parametrize("saved_as", ["plain", "with a BOM and CRLF"])
@pytest.mark.parametrize("path", FILES)
def test_names_lines_and_facts(app, path, saved_as):
    text = source_of(path)
    app.write(
        path, (text if saved_as == "plain" else "\ufeff" + text.replace("\n", "\r\n")).encode()
    )
    with Workspace(str(app.root)) as workspace:
        outline, facts = workspace.symbols.outline(path), workspace.symbols.facts(path)
    lines = [f"{it.name} {it.start}" + f"-{it.end}" * (it.end > it.start) for it in outline]
    assert ", ".join(lines) == FILES[path][1]
    assert FILES[path][2] in [fact.spelling() for fact in facts]


@pytest.mark.parametrize("path", FILES)
def test_any_cut_of_a_file_is_read_without_error(path):
    source, language = source_of(path).encode(), language_of(path).name

    @settings(max_examples=60)
    @given(st.integers(0, len(source)), st.integers(0, 40), st.sampled_from([*"\"'(){}<>;\\ ", ""]))
    def check(start, length, inserted):
        damaged = (
            (source[:start] + inserted.encode() + source[start + length :])
            .decode(errors="ignore")
            .encode()
        )
        for _, _, first, last, start_byte, end_byte in worker.outline(language, damaged):
            assert 1 <= first <= last and 0 <= start_byte < end_byte <= len(damaged)
        parsed = worker.read(language, damaged)
        for question in (parsed.fingerprints, parsed.statement_rows, parsed.fact_rows):
            question()

    check()


def test_a_components_declaration_is_sealed_and_follows_a_move_into_a_module(app):
    app.write("List.vue", source_of("List.vue"))
    memory = app.remember("Lists are paged", "symbol:List.vue::load")
    function = "function load(page: number) {\n  const size = MAX_ITEMS\n}\n"
    app.edit("List.vue", function, "")
    app.write("paging.ts", function)
    assert app.project.get(memory).reasons == ("List.vue → paging.ts",)


def test_markup_and_scripts_can_both_be_cited(app):
    app.write("List.vue", source_of("List.vue"))
    memories = [
        app.remember(f"Line {n} matters", cite=[f"List.vue:{n}"], force=True) for n in (3, 7)
    ]
    app.edit("List.vue", "= 20", "= 50")
    assert [bool(app.project.get(memory).doubts) for memory in memories] == [False, True]


@pytest.mark.parametrize(("path", "name"), [("List.vue", "size"), ("shop.proto", "State")])
def test_a_symbol_that_the_first_release_found_by_keyword_still_holds(app, path, name):
    app.write(path, source_of(path))
    header = f"claim: It is there\nanchors: ['symbol:{path}::{name}']\nexact_names: true"
    app.write(".aletheia/memories/old.md", f"---\n{header}\n---\n")
    assert app.freshness("old") == "verified"
    app.edit(path, name, "renamed")
    assert app.freshness("old") == "stale"


@pytest.mark.parametrize("is_submodule", [True, False])
def test_names_are_found_in_a_submodule_or_nested_clone(app, is_submodule):
    app.write("lib/queue.js/core.py", "def drain_backlog(limit=20):\n    return limit\n")
    inner = Repo(app.root / "lib/queue.js")
    inner.git("init", "-q")
    inner.commit()
    if is_submodule:
        app.git("submodule", "add", "./lib/queue.js", "lib/queue.js")
    assert "lib/queue.js/core.py" in app.project.map("drain the backlog").text
    saved = app.project.remember("drain_backlog has a limit of 20", pin=True).verdict
    assert (saved.basis, saved.pointers[0].path) == ("code", "lib/queue.js/core.py")
