import pytest

from aletheia.documents.markdown import parse
from aletheia.instructions.finding import home_of, read_documents
from aletheia.workspace import Workspace

RULE = """\
---
description: Use this: always
globs: *.ts, src/**/*.{js,jsx}
---
Guide
=====

## Commands
Before a commit:

- Run `make lint`. It is quick, e.g. 2 s. <!-- or `make old` -->
\t- See [the notes](docs/a%20b.md) and @docs/more.md, not `@other.md` or me@example.com

```bash title
# a comment
$ make \\
    test
```

| Name | Default |
|---|---|
| `tries` | 5 |
"""


def read(repo, *given):
    with Workspace(str(repo.root)) as workspace:
        documents, notes = read_documents(workspace, given)
    return {document.path: document for document in documents}, notes


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_passages_have_their_lines_context_and_code(repo, encoding, line_end):
    repo.write(".cursor/rules/a.mdc", RULE.replace("\n", line_end).encode(encoding))
    [document] = read(repo)[0].values()
    assert document.front_matter["description"] == "Use this: always"
    assert [glob[:2] for glob in document.globs] == [("*.ts", 3), ("src/**/*.{js,jsx}", 3)]
    assert document.imports == ["docs/more.md"]
    assert [passage.line for passage in document.passages] == [5, 8, 9, 11, 12, 15, 22]
    *_, item, inner, code, row = document.passages
    assert (item.headings, item.lead_ins) == (("Guide", "Commands"), ("Before a commit:",))
    assert [span.text for span in item.spans] == ["make lint"]
    assert [each.text for each in item.sentences()] == [
        "Run `make lint`.",
        "It is quick, e.g. 2 s.",
    ]
    assert inner.lead_ins[1].startswith("Run") and inner.links[0].text == "docs/a%20b.md"
    assert [command[:2] for command in code.commands()] == [("make test", 16)]
    assert row.cells == (("Name", "`tries`"), ("Default", "5"))


@pytest.mark.parametrize(
    "header", ['paths:\n  - "a/*"\n  - b/**', 'applyTo: "a/*,b/**"', "globs: [a/*, 'b/**']"]
)
def test_globs_as_each_client_writes_them(header):
    assert [glob.text for glob in parse("a.md", f"---\n{header}\n---\n").globs] == ["a/*", "b/**"]


def test_a_mark_covers_its_passage_or_the_next_block_or_section():
    mark = "<!-- aletheia:ignore -->"
    text = f"- a {mark}\n- b\n\n{mark}\n- c\n- d\n\ne\n\n{mark}\n## f\n### g\nh\n## i\n`{mark}`"
    heeded = [passage.text for passage in parse("a.md", text).passages if not passage.is_ignored]
    assert heeded == ["b", "e", "i", f"`{mark}`"]


def test_bad_files_get_a_note_and_the_others_are_read(repo):
    repo.write("CLAUDE.md", "@docs/a.md @package.json @missing.md @../outside.md\n")
    repo.write("docs/a.md", "@../CLAUDE.md\n")
    repo.write("package.json", "{}")
    repo.write("AGENTS.md", b"\x89PNG\0\0")
    repo.write("GEMINI.md", b"word " * 300_000)
    repo.write(".gitignore", ".serena\n")
    repo.write(".serena/memories/a.md", "a\n")
    repo.write("memory-bank/b.md", "b\n")
    documents, notes = read(repo)
    assert set(documents) == {"CLAUDE.md", "docs/a.md", ".serena/memories/a.md", "memory-bank/b.md"}
    assert "AGENTS.md is not text" in notes[0] and "GEMINI.md is over 1 MiB" in notes[2]
    assert notes[1] == "CLAUDE.md imports itself through docs/a.md; it was read once"


def test_a_folder_outside_the_project(repo, tmp_path):
    outside = tmp_path / "notes"
    outside.mkdir()
    (outside / "a.md").write_text("a\n")
    (outside / "b.json").write_text("{}")
    assert list(read(repo, str(outside))[0]) == [str((outside / "a.md").resolve())]


def test_the_folder_that_a_document_speaks_of():
    paths = ["web/.cursor/rules/a.mdc", "web/CLAUDE.md", "memory-bank/a.md"]
    assert list(map(home_of, paths)) == ["web", "web", ""]
