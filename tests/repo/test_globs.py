import pytest

from aletheia.documents.markdown import parse
from aletheia.errors import AletheiaError
from aletheia.repo import globs

PAGES = ["[slug]", "[...slug]", "[[...x]]", "(group)", "[user-id]", "{{name}}", "a{b,c}", "a[b"]


@pytest.mark.parametrize("folder", PAGES)
def test_brackets_and_braces_stand_for_themselves(folder):
    paths = [f"app/{name}/page.ts" for name in PAGES]
    assert globs.select(f"app/{folder}/**", paths) == [f"app/{folder}/page.ts"]
    assert globs.select(f"[a-c]pp/{folder}/*.[jt]s", paths) == [f"app/{folder}/page.ts"]


@pytest.mark.parametrize(
    "glob", ["*.{mjs,{jsx,tsx}}", "src/*.{mjs, [jt]sx}", "{src/a,b}.{m,}*[sx]"]
)
def test_braces(glob):
    paths = ["src/a.mjs", "src/a.tsx", "src/a.py"]
    assert globs.select(glob, paths) == paths[:2]
    assert paths[0].startswith(globs.fixed_folder(glob))


@pytest.mark.parametrize(
    "glob", ["{a,b}" * 40, "{1..999999999}", "[a]" * 40, "{a," * 999 + "}" * 999]
)
def test_a_glob_that_would_explode_is_refused(glob):
    with pytest.raises(AletheiaError, match="not a valid glob"):
        globs.select(glob, ["a"])


@pytest.mark.parametrize(
    "form", ["{}, {}", '"{},{}"', "[{}, {}]", '["{}", "{}"]', "\n- {}\n- '{}'"]
)
def test_front_matter_is_cut_only_between_globs(form):
    written = ["src/**/*.{mjs,{jsx,tsx},cjs}", "[lang]/[[...x]]/*.[c,h]"]
    document = parse("a.md", f"---\nglobs: {form.format(*written)}\n---\n")
    assert [glob.text for glob in document.globs] == written


def test_scopes_anchors_paths_and_audit_read_a_glob_alike(app):
    glob = "app/item/[slug]/**/*.{mjs,{jsx,tsx}}"
    app.write("app/item/[slug]/page.tsx", "let a = 1\n")
    app.write(".cursor/rules/a.mdc", f"---\nglobs: {glob}\n---\nKeep pages small.\n")
    rule = app.remember("Pages never log", f"absent:{glob}::console", kind="rule")
    scoped = app.remember("Keep components small", kind="rule", scope=[glob])
    app.remember("checksum adds bytes", "symbol:app/upload.py::checksum")
    for path in ("app/item/[slug]/page.tsx", "app/item/[slug]", "app/**/*.{ts,tsx}"):
        assert {hit.id for hit in app.project.recall(path=path).hits} == {rule, scoped}
    assert {each["id"] for each in app.json("list", "--path", "*.{ts,tsx}")} == {rule, scoped}
    app.aletheia("audit")
    app.write("app/item/[slug]/b/new.jsx", "console.log(1)\n")
    assert app.project.get(rule).violations
