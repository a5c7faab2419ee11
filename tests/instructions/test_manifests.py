import pytest

from aletheia.instructions.audit.dependencies import admits
from aletheia.instructions.manifests import Catalogue, entries_in
from aletheia.instructions.tasks import calls_in, task_of
from aletheia.workspace import Workspace

TASKS = {
    "cd web && pnpm lint --fix": ("web/package.json", '{"scripts": {"lint": "x"}}'),
    "make -C . lint": ("Makefile", "A := b\nlint test: x\n\ttrue\n"),
    "just lint": ("justfile", "@lint *args:\n  true\n"),
    "uv run --frozen lint": ("pyproject.toml", '[project.scripts]\nlint = "a:b"\n'),
    "poe lint": ("pyproject.toml", '[tool.poe.tasks.lint]\ncmd = "x"\n'),
}


@pytest.mark.parametrize("command", TASKS)
def test_a_command_leads_to_a_key_that_can_be_an_anchor(repo, command):
    repo.write(*TASKS[command])
    with Workspace(str(repo.root)) as workspace:
        [entry] = task_of(calls_in(command)[-1]).served_by(Catalogue(workspace.tree))
        assert entry.file == TASKS[command][0]
        assert workspace.symbols.declared(entry.file, entry.key)


@pytest.mark.parametrize(
    ("file", "text", "name", "admitted", "excluded"),
    [
        ("Cargo.toml", '[dependencies]\naxum = {version = "0.7.2"}', "axum", "0.7", "0.8"),
        ("Cargo.toml", '[package]\nrust-version = "1.80"', "rust", "1.85", "1.70"),
        ("rust-toolchain.toml", '[toolchain]\nchannel = "1.80.1"', "rust", "1.80", "1.81"),
        ("requirements-dev.txt", "-r a.txt\ndjango~=4.2 # x", "django", "4.3", "5"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.10"', "python", "3", "3.9"),
        ("pyproject.toml", '[dependency-groups]\na = ["b>=1,<2", {}]', "b", "1.5", "2"),
        ("package.json", '{"engines": {"node": "18.x || >=22"}}', "node", "24", "20"),
        ("package.json", '{"packageManager": "pnpm@9.1.0+sha"}', "pnpm", "9", "10"),
        ("package.json", '{"engines": {"node": ">=18 <=20"}}', "node", "20.11", "21"),
        ("Cargo.toml", '[dependencies]\na = ">=1.1, <=1.2"', "a", "1.2.9", "1.3"),
        ("go.mod", "replace a.org/b v1.0.0 => c.org/b v1.2.3", "a.org/b", "1.2", "1.3"),
        (".python-version", "3.12\n3.11\n", "python", "3.11", "3.10"),
        ("go.mod", "require (\n\ta.org/b v1.2.3\n)", "a.org/b", "1.2", "1.3"),
        (".nvmrc", "v22.1\n", "node", "22", "20"),
        (".tool-versions", "nodejs 22.1.0\n", "node", "22.1", "22.2"),
        ("mise.toml", '[tools]\ngo = "1.25"', "go", "1.25.3", "1.24"),
    ],
)
def test_versions(file, text, name, admitted, excluded):
    [entry] = entries_in(file, text)
    assert entry.name == name
    assert admits(entry, admitted)
    assert not admits(entry, excluded)


def test_a_version_that_cannot_be_read_admits_any():
    [entry] = entries_in("package.json", '{"dependencies": {"a": "workspace:*"}}')
    assert admits(entry, "1")
