import json

import pytest

from aletheia import Project
from aletheia.codemap.mapper import count_source_files
from aletheia.text.display import count_tokens
from aletheia.workspace import Workspace

STORAGE = """\
class Pool:
    def drain(self):
        for connection in self.idle:
            connection.close()
        self.idle = []

    def lend(self):
        return self.idle.pop()  # oldest first, to spread the wear


def open_database(url):
    return Pool()
"""


@pytest.fixture
def shop(app):
    app.write("app/storage.py", STORAGE)
    app.write("app/query.py", "class QueryBuilder:\n    def where(self): ...\n")
    app.write("app/登录.py", "# 签发登录令牌\ndef issue(): ...\n")
    app.write("tests/test_upload.py", "def test_upload_is_sent():\n    Uploader.send(b'')\n")
    for path in ("pyproject.toml", "Makefile", "scripts/tag.sh", ".github/workflows/ci.yml"):
        app.write(path, "")
    app.commit("Add the rest")
    return app


def paths(repo, topic, **options):
    return [file.path for file in Project(repo.root).map(topic, **options).files]


def names(repo, topic):
    return [it.name for it in Project(repo.root).map(topic).files[0].declarations]


def test_a_line_gives_declarations_with_their_ranges(shop):
    line = shop.project.map("uploader send").text.splitlines()[0]
    assert line == "app/upload.py: Uploader.send 9-16, Uploader 6-16, checksum 19-20, MAX_TRIES 3"


@pytest.mark.parametrize(
    ("topic", "first"),
    [
        ("draining", "Pool.drain"),
        ("opening the db", "open_database"),
        ("spread the wear", "Pool.lend"),
        ('File "/srv/shop/app/storage.py", line 8, in <module>', "Pool.lend"),
        (r"C:\shop\app\storage.py:12", "open_database"),
    ],
)
def test_declarations_that_match_come_first(shop, topic, first):
    assert names(shop, topic)[0] == first


@pytest.mark.parametrize(
    ("topic", "first"),
    [
        ("令牌在哪里签发", "app/登录.py"),
        ("看看 app/登录.py", "app/登录.py"),
        ("tests/test_upload.py", "tests/test_upload.py"),
        ("fix the query builder", "app/query.py"),
        ("some pasted words. " * 5000 + "now fix `Pool.drain`", "app/storage.py"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_kinds_of_topic(shop, topic, first):
    found = shop.project.map(topic)
    assert found.files[0].path == first
    assert found.build == []


@pytest.mark.parametrize(
    "topic", ["zeppelin", "add a zeppelin", '"', "?!*", "AND", "§failed§", "天气", "\udcff\0"]
)
def test_a_topic_that_matches_nothing_gives_nothing(shop, topic):
    assert shop.project.map(topic).text == ""


def test_a_build_question_gets_the_build_line_alone(shop):
    found = shop.project.map("how is this project built")
    assert (
        found.text == "build and CI: pyproject.toml, Makefile, scripts/, .github/workflows/ci.yml\n"
    )
    assert found.files == []


def test_a_task_about_tests_gets_the_build_line_the_code_and_its_test(shop):
    found = shop.project.map("add a test for uploads")
    assert found.build[0] == "pyproject.toml"
    assert [file.path for file in found.files] == ["app/upload.py", "tests/test_upload.py"]


def test_no_topic_gives_the_build_line_and_central_files(shop):
    found = shop.project.map()
    assert found.text.startswith("build and CI: ")
    assert found.files[0].path in ("app/upload.py", "app/storage.py")
    assert found.files[-1].path == "tests/test_upload.py"


def test_manifests_below_the_root_stand_in(repo):
    for path in ("server/go.mod", "web/package.json", "web/node_modules/package.json"):
        repo.write(path, "")
    assert Project(repo.root).map("build").build == ["server/go.mod", "web/package.json"]


def test_commit_subjects_lead_to_files_even_after_a_move(shop):
    shop.edit("app/query.py", "...", "pass")
    shop.commit("Stop the injection")
    shop.move("app/query.py", "src/query.py")
    shop.commit("Move")
    assert paths(shop, "injection") == ["src/query.py"]


def test_a_scope_picks_its_folder(repo):
    for folder in ("billing", "mail", "search"):
        repo.write(f"{folder}/client.go", "package x\n\nfunc Retry() {}\n")
    assert paths(repo, "mail: retry more often")[0] == "mail/client.go"


def test_a_language_with_no_grammar_is_listed(repo):
    repo.write("lib/cart.ex", "defmodule Shop.Cart do\n  def checkout(cart) do\n  end\nend\n")
    assert Project(repo.root).map("checkout").text == "lib/cart.ex: checkout 2, Shop.Cart 1\n"


@pytest.mark.parametrize("topic", ["", "upload pool query 令牌 test"])
def test_the_budget_is_never_exceeded(shop, topic):
    for budget in range(0, 130, 7):
        found = shop.project.map(topic, budget=budget)
        assert count_tokens(found.text) <= budget
        assert found.text.count("\n") == len(found.files) + bool(found.build)


def test_five_files_fit_however_long_their_names(repo):
    for number in range(6):
        body = "".join(f"def widget_{'very_' * 15}{it}(): ...\n" for it in range(20))
        repo.write(f"{'deep/' * 16}widget{number}.py", body)
    assert len(paths(repo, "widget")) >= 5


def test_source_files_are_counted_without_the_rest(shop):
    shop.write("vendor/a.py", "")
    shop.write("page.html", "")
    with Workspace(str(shop.root)) as workspace:
        assert count_source_files(workspace.tree) == 6


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_mapped_by_its_code_cells(shop, indent):
    plot = {"data": {"image/png": "iVBOR" * 9_000, "text/plain": ["def printed(): zebra"]}}
    code = ['label = "say \\"hi\\""\n', "def drop_outliers(frame):\n", "    return frame"]
    cells = [
        {"cell_type": "markdown", "source": ["function of the zebra\n"]},
        {"cell_type": "code", "outputs": [plot], "source": code},
        {"cell_type": "code", "source": "import os\nclass Cleaner: ..."},
    ]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=indent)
    shop.write("notebooks/clean.ipynb", text)
    [file] = Project(shop.root).map("drop_outliers").files
    assert file.path == "notebooks/clean.ipynb"
    assert {each.name for each in file.declarations} == {"drop_outliers", "Cleaner"}
    for each in file.declarations:
        assert each.name in text.split("\n")[each.start - 1]
    assert paths(shop, "zebra") == []
