"""What `audit` finds in today's tree alone: nothing here is committed."""

import json

import pytest

from aletheia import Project
from aletheia.install import agent_notes

PACKAGE = {
    "name": "shop",
    "scripts": {"build": "tsc"},
    "engines": {"node": ">=20"},
    "dependencies": {"react": "^19.1.0", "zod": "~3.22.1", "@changesets/cli": "2.0.0"},
}
FILES = {
    "package.json": json.dumps(PACKAGE),
    "web/package.json": '{"name": "web", "scripts": {"storybook:dev": "x"}}',
    "go.mod": "module shop\n\ngo 1.25\n",
    "pyproject.toml": """\
        [project]
        requires-python = ">=3.11"
        dependencies = ["httpx>=0.27", "rich", "sphinx"]
        scripts = {serve-shop = "app.main:run"}
        optional-dependencies = {docs = ["furo"]}
        [tool.poe.tasks]
        fmt = "ruff format"
        """,
    "Makefile": "OUT = bin/shop\n$(OUT):\n\ttrue\ntest-%:\n\ttrue\n",
    "justfile": "alias c := check\ncheck flag='a':\n  true\n",
    ".gitignore": "local/\n",
    "compose.yml": "services: {}\n",
    "config.json": '{"ai": {"batch_size": 15}}',
    "app/agent.py": """\
        import os, tqdm
        MAX_ITEMS = 50
        PATIENCE = 30
        PORT = os.getenv("SHOP_PORT", "8000")
        class Settings:
            mode: str = Field(default="fast")
        class CsvWriter: pass
        class XmlWriter: pass
        def run(max_steps=500, timeout_ms=2000, wait=PATIENCE, is_verbose=False): pass
        def send_all():
            for attempt in range(3):
                send()
        """,
    "app/cli.py": """\
        import typer
        @cart.command("show")
        def show_cart(dry_run: bool): pass
        @cart.command()
        def empty(): pass
        @cart.command()
        def check_out(): pass
        @stock.command("count")
        def count_stock(): pass
        """,
    "app/tools.py": """\
        class OrderState(Enum):
            OPEN = 1
            PAID = 2
        def find_order(query, page_size=10): pass
        COLUMNS = ["unit_price", "net_weight"]
        """,
    "store/store.go": "package store\nfunc OpenFile() {}\n",
    "app/main.py": "open('state_file.json')\n",
    "tests/test_agent.py": "def test_runs(): pass\ndef test_stops(): pass\n",
    "store/store_test.go": "package store\nfunc TestOpens(t *testing.T) {}\n",
}
STACK = "## Dependencies\n- `httpx`: requests\n- `rich`: colour\n- `tqdm`: bars\n"
DRAWING = "```\nshop/\n├── app/\n│   ├── agent.py\n│   ├── main.py\n│   └── {}\n└── go.mod\n```"
CART = """```sh
serve-shop cart show --dry-run
serve-shop cart empty
serve-shop cart check-out
{}
```"""
STALE = {
    CART.format("serve-shop cart merge-all"): ("command", "merge-all"),
    CART.format("uv run serve-shop cart count"): ("command", "count"),
    CART.format("serve-shop cart show --as-table"): ("command", "--as-table"),
    "`pip install -e '.[docs,dev]'`": ("command", "dev"),
    "```sh\n./bin/shop-admin list\n```": ("command", "./bin/shop-admin"),
    "- **unit_price**: in cents\n- **tax_rate**: generated from the land": ("name", "tax_rate"),
    "The fields are unit_price, net_weight, gross_weight.": ("name", "gross_weight"),
    "Do this to avoid leaks:\n```go\nstore.ResetAll()\n```": ("name", "store.ResetAll"),
    "Rows leave by `CsvWriter.flush_rows()`.": ("name", "CsvWriter.flush_rows"),
    "- `find_order(query, sort_by)` - searches": ("name", "sort_by"),
    "The shop has 4 order states.": ("value", "4 order states"),
    DRAWING.format("cli.py  # commands (~400 lines)"): ("value", "~400 lines"),
    "It starts at `app/main.py:120`.": ("value", "app/main.py:120"),
    "- `app/jobs.py` - creates and writes new jobs": ("path", "app/jobs.py"),
    "```\napp/\n  agent.py  runs\n  main.py\n  cli.py\n  jobs.py  waits\n```": ("path", "jobs.py"),
    "See `HOOKS.md` for more.": ("path", "HOOKS.md"),
    "## Environment\n```\nSHOP_REGION=eu\n```": ("variable", "SHOP_REGION"),
    "`max_steps` (default: `100`)": ("value", "max_steps"),
    "`wait` defaults to 10 seconds.": ("value", "wait"),
    "`mode` (default `'slow'`)": ("value", "mode"),
    "`is_verbose` is true by default": ("value", "is_verbose"),
    "There is a cap, `MAX_ITEMS = 20`": ("value", "MAX_ITEMS"),
    "| Name | Default |\n|-|-|\n| `SHOP_PORT` | 3000 |": ("value", "SHOP_PORT"),
    "## Settings in config.json\n- Batch size: 45 items": ("value", "batch_size"),
    "`app/agent.py` runs it (213 lines)": ("value", "213 lines"),
    "pytest runs 1 tests": ("value", "1 tests"),
    "`send_all` makes 5 attempts.": ("value", "send_all"),
    "The cart holds `MAX_ITEMS` of 20.": ("value", "MAX_ITEMS"),
    "Go 1.24": ("version", "Go 1.24"),
    "Needs Python 3.9 or later": ("version", "Python 3.9 or later"),
    "- **Runtime**: Node.js 18+": ("version", "Node.js 18+"),
    "## Stack\n- React 18": ("version", "React 18"),
    "We pin zod v4": ("version", "zod v4"),
    STACK + "- `requests`: more": ("dependency", "requests"),
    "The client depends on `left-pad`.": ("dependency", "left-pad"),
    "Pages are `app/**/*.html`": ("glob", "app/**/*.html"),
    "---\nglobs: lib/**/*.py, app/*.py\n---": ("glob", "lib/**/*.py"),
    "`pytest tests/test_agent.py::test_waits`": ("test", "tests/test_agent.py::test_waits"),
    "`go test ./store -run TestCloses`": ("test", "TestCloses"),
    "`docker compose -f compose.local.yml up`": ("path", "compose.local.yml"),
    "```sh\ncd web\n./scripts/start.sh\n```": ("path", "./scripts/start.sh"),
    "Jobs are in `app/jobs.py`.": ("path", "app/jobs.py"),
    "See [the guide](docs/guide.md) first.": ("path", "docs/guide.md"),
    "@docs/style.md": ("path", "@docs/style.md"),
    DRAWING.format("jobs/"): ("path", "jobs/"),
    "`CsvWriter`, `XmlWriter` and `PdfWriter` share a base.": ("name", "PdfWriter"),
    "It starts in `agent.start_loop()`.": ("name", "agent.start_loop"),
    "## Environment\n- `SHOP_REGION`: where it runs": ("variable", "SHOP_REGION"),
    "Run `pnpm lint`.": ("command", "pnpm lint"),
    "Run `yarn e2e`.": ("command", "yarn e2e"),
    "```console\n$ CI=1 npm test -- -u # all\n```": ("command", "npm test"),
    "`bun run db:seed`": ("command", "bun run db:seed"),
    "`just deploy`": ("command", "just deploy"),
    "`make -j4 V=1 docs`": ("command", "make -j4 V=1 docs"),
    "`make test-unit V=1 gone`": ("command", "make test-unit V=1 gone"),
    "`uv run index-project`": ("command", "uv run index-project"),
    "`poetry run poe lint`": ("command", "poe lint"),
    "`cd web && npm run build`": ("command", "npm run build"),
    "`pnpm --filter web build`": ("command", "pnpm --filter web build"),
}
FINE = [
    "`max_steps` (default: `500`), `timeout_ms` (default: 2 seconds), `mode` (default: `fast`)",
    "If `MAX_ITEMS` is 0, nothing is kept.",
    "Go 1.25, Python 3.12, Node 22+, React 19, React 18+ and zod 3.22.4 are the stack.",
    "Generics came in Go 1.18, so never support Python 2.7.",
    "`pnpm install`, `yarn add x`, `bun test`, `npm ci`, `uv sync`, `poetry install`, `just -l`",
    "`pnpm build`, `pnpm tsc`, `yarn changeset`, `yarn storybook:dev`, `pnpm -C web storybook:dev`",
    "`make test-unit`, `just c`, `poe fmt`, `uv run serve-shop`, `uv run sphinx-build`",
    "`npm run <script>`, `npm run lint --if-present`, `make TARGET=x`, `uv run pytest`",
    "```\nmake sure that it works\n```",
    "```sh\ngit clone https://example.com/other\ncd other\nnpm run dev\n```",
    "```sh\ncp compose.yml compose.local.yml\ndocker compose -f compose.local.yml up\n```",
    "`pytest tests/test_agent.py::test_runs`, `pytest tests/test_file.py::test_name`",
    "`go test ./... -run TestOpen`",
    STACK,
    "`app/*.py`, `tests/**/*.{py,go}`, `local/notes.md`, `dist/app.js`, `app/state_file.json`",
    "---\nglobs: *.py, *.tsx\n---",
    "`app/sync_v1.py` was deleted; do not bring it back.",
    "Rust crates declare modules in `lib.rs` or `main.rs`.",
    "## Tutorial\nOpen `my-app/src/index.tsx`, then `app/hello.py`, and run `npm run dev`.",
    "Put each job in a file, e.g. `app/jobs.py`. Create `app/tasks.py` for more.",
    "<!-- `pnpm lint` -->\n\n`app/jobs.py` <!-- aletheia:ignore -->",
    "<!-- aletheia:ignore -->\n```sh\npnpm lint\n```",
    "## Environment\n- `RUST_LOG`, `SHOP_PORT` and `SENTRY_DSN`",
    "Use `useMemo` and `useCallback` for slow work.",
    DRAWING.format("<name>.py"),
    "It has `app/a.py`, `app/b.py` and `app/c.py`, as the project that this was copied from.",
    CART.format("serve-shop cart show weekly --help --no-dry-run\nserve-shop run x --its-own"),
    "`serve-shop stock count`, `serve-shop somewhere`, `pip install .[docs]`, `./bin/shop`",
    "- **CsvWriter**: rows\n- **DataGrip**: to look at them",
    "- `find_order(query, page_size)` - one of 2 order states, as it has 2 order states",
    "Keep `app/agent.py` short (300 lines).",
    "- `app/jobs.py` - generated by the build",
    "Use `CsvWriter` and `XmlWriter` (not `PdfWriter`).",
    "# Notes\n## 2025-11-29: review\n`app/jobs.py` held the queue.",
    "```sh\nmake test-unit   runs them\nmake test-unit to check\nmake test-unit -j 4 > log\n```",
    "`npm run env`, `npm run restart`, `pnpm clean`, `make docs -f ../Makefile`",
    "`app/sync_v1.py` wurde entfernt.",
    "Each run takes zod ~2 seconds.",
]


@pytest.fixture
def shop(repo):
    for path, text in FILES.items():
        repo.write(path, text)
    return repo


def audit(repo, text):
    repo.write("CLAUDE.md", text + "\n")
    return Project.around(repo.root).audit().reports


@pytest.mark.parametrize("text", STALE)
def test_reported(shop, text):
    assert [(report.kind, report.reference) for report in audit(shop, text)] == [STALE[text]]


@pytest.mark.parametrize("text", FINE)
def test_left_alone(shop, text):
    assert audit(shop, text) == []


def test_a_malformed_manifest_may_have_any_script(shop):
    shop.write("web/package.json", "{")
    assert audit(shop, "`npm run lint`") == []


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("`npm start`", {"server.js": ""}),
        ("`pnpm lint`", {"api/package.yaml": "scripts: {lint: x}"}),
        ("`make hello`", {"hello.c": ""}),
        ("`make hello`", {"Makefile": ".go:\n\tgo build $<\n"}),
        ("`make b`", {"Makefile": "T = a\nT += b\n$(T):\n\ttrue\n"}),
        ("`make c`", {"Makefile": "ifeq (1,1)\n  T = c\nelse\nT = b\nendif\n$(T):\n\ttrue\n"}),
        ("`make b`", {"Makefile": "T = a \\\n b\n$(T):\n\ttrue\n"}),
        ("`make b`", {"Makefile": "all:\ninclude .env rules.inc\n"}),
        ("`just deploy`", {"justfile": "import 'ci/recipes'\ncheck:\n  true\n"}),
        ("`just deploy`", {"justfile": "deploy a \\\n  b:\n  true\n"}),
        ("`poe lint`", {"poe_tasks.yaml": "tasks: {lint: x}"}),
        ("`poe lint`", {"poe_tasks.toml": "include = 'more.toml'"}),
        ("`poe lint`", {"poe_tasks.toml": "["}),
        ("Node 18.11", {"package.json": '{"engines": {"node": ">=16 <=18"}}'}),
        ("Node 18.20", {".tool-versions": "nodejs 22.1.0 18.20.4 # both"}),
        ("We pin zod v4", {"web/package.json": '{"overrides": {"zod": "4.0.1"}}'}),
    ],
)
def test_what_a_runner_accepts_is_left_alone(shop, text, files):
    assert audit(shop, text)
    for path, content in files.items():
        shop.write(path, content)
    assert audit(shop, text) == []


def test_the_example_in_our_own_notes_is_left_alone(shop):
    shop.write("app/upload.py", "x = 1\n")
    [report] = audit(shop, agent_notes.BLOCK + "\nIt starts at `app/upload.py:40`.")
    assert report.reference == "app/upload.py:40"


def test_a_default_that_is_always_overridden_is_left_alone(shop):
    text = "`llm_timeout` (default: 90)\n\n`llm_timeout` is 90 seconds."
    code = "class Limits:\n    llm_timeout: int = 60\nfirst = Limits(llm_timeout=pick())\n"
    shop.write("app/limits.py", code)
    assert audit(shop, text) == []
    shop.write("app/limits.py", code + "second = Limits()\n")
    assert audit(shop, text)[0].reason == "is set to 60 in app/limits.py:2, not 90"


def test_a_default_is_followed_through_its_import(shop):
    shop.write("app/slow.py", "LIMIT = 9\n")
    shop.write("app/fast.py", "QUICK = 4\n")
    shop.write("app/send.py", "from app.fast import QUICK as LIMIT\ndef send(tries=LIMIT): pass\n")
    assert audit(shop, "`tries` defaults to 4.") == []
    [report] = audit(shop, "`tries` defaults to 9.")
    assert report.reason == "defaults to 4 in app/fast.py:1, not 9"
    shop.write("app/fast.py", "QUICK = 4\nif DEBUG:\n    QUICK = 9\n")
    assert audit(shop, "`tries` defaults to 9.") == []


def test_history_explains_a_lack_and_settles_a_doubt(shop):
    shop.edit("package.json", '"build"', '"storybook": "x", "build"')
    shop.edit("pyproject.toml", '"rich"', '"rich", "celery"')
    shop.write("src/main.rs", "fn main() {}\n")
    shop.write("app/sync_v1.py", "x = 1\n")
    text = "\n\n".join(["`pnpm storybook`", "Jobs run with Celery.", *FINE[16:18]])
    assert audit(shop, text) == []
    shop.commit()
    for path in ("package.json", "pyproject.toml"):
        shop.write(path, FILES[path])
    shop.git("rm", "-q", "src/main.rs", "app/sync_v1.py")
    shop.commit()
    script, package = audit(shop, text)
    assert script.reason.startswith("(package.json::scripts.storybook) was removed in ")
    assert package.reference == "Celery" and "was removed in" in package.reason


@pytest.mark.parametrize(
    ("old_code", "text", "reference"),
    [
        ("route('/api/refunds')", "`POST /api/refunds` pays back.", "/api/refunds"),
        ("option('--keep-going')", "`--keep-going` skips errors.", "--keep-going"),
        ("open('sales.db')", "It is kept in `~/.shop/sales.db`.", "~/.shop/sales.db"),
        ("get('max_basket')", "```toml\nmax_basket = 3\n```", "max_basket"),
        ("tool('ask_stock')", "Questions go through `ask_stock`.", "ask_stock"),
    ],
)
def test_a_string_that_only_a_comment_still_has(shop, old_code, text, reference):
    shop.write("app/wiring.py", f"{old_code}\n")
    shop.commit()
    assert audit(shop, text) == []
    shop.write("app/wiring.py", f"# {old_code}\n")
    assert [report.reference for report in audit(shop, text)] == [reference]


def test_advice_against_a_lost_name_still_holds(shop):
    shop.commit()
    shop.edit("app/agent.py", "def send_all", "def send_each")
    assert audit(shop, "Loop yourself instead of calling `send_all`.") == []
    assert audit(shop, "Call `send_all`.") != []


def test_the_projects_own_version(shop):
    shop.write("package.json", '{"version": "2.1.0"}')
    shop.commit()
    shop.write("package.json", '{"version": "2.4.0"}')
    [report] = audit(shop, "**Version:** v2.1.0\n\nVersion: 2.4.0\n\nVersion: 7.1.0")
    assert (report.line, report.reason) == (1, "is not the version in package.json: 2.4.0")


def test_a_borrowed_skill_is_not_about_what_the_project_once_had(shop):
    shop.write("src/index.ts", "export function moveCursor() {}\n")
    shop.commit()
    shop.git("rm", "-q", "src/index.ts")
    skill = "Call `moveCursor()` in `src/index.ts`.\n"
    shop.write(".claude/skills/tui/SKILL.md", skill)
    shop.write(".claude/skills/ours/SKILL.md", skill + "Then see `app/agent.py`.\n")
    assert {report.file for report in audit(shop, "")} == {".claude/skills/ours/SKILL.md"}


def test_reports_with_one_cause_are_grouped(shop):
    shop.write("AGENTS.md", "`pnpm lint`\n\nGo 1.24\n")
    shop.write("CLAUDE.md", "`npm run lint`\n")
    assert shop.aletheia("audit", code=1).stdout.splitlines() == [
        "AGENTS.md:1: pnpm lint names no script of package.json or the others",
        "  also CLAUDE.md:1: npm run lint",
        "AGENTS.md:3: Go 1.24 is not what go.mod has: go >=1.25",
        "3 stale references in 2 files",
    ]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("tsx tools/seed.ts --all", "runs tools/seed.ts, which does not exist"),
        ("tsx tools/there.ts", None),
        ("node dist/seed.js", None),
        ("tsc && node tools/seed.js", None),
        ("cd tools && tsx there.ts", None),
        ("node tools/$NAME.js", None),
    ],
)
def test_a_script_whose_file_is_gone(shop, script, reason):
    shop.write("tools/there.ts", "export {}\n")
    shop.write("package.json", f'{{"scripts": {{"seed": "{script}"}}}}')
    reports = audit(shop, "`npm run seed`")
    assert [report.reason for report in reports] == ([reason] if reason else [])
