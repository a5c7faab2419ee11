import os

import pytest

from aletheia.codemap.sources import source_files_in
from aletheia.errors import AletheiaError
from aletheia.repo.git.submodules import outermost_top
from aletheia.repo.paths import spelling_among
from aletheia.workspace import Workspace


def sources(repo):
    with Workspace(str(repo.root)) as workspace:
        return set(source_files_in(workspace.tree))


def test_a_folder_is_vendored_on_evidence_and_not_by_its_name(repo):
    own = ["src/modules/vendor/a.py", "pkg/dist/a.go", "build/a.py", "src/third_party/a.py"]
    own += ["vendor/license.py", "packages/vendor/a.js", "mine/vendor/a.c", "mine/a_pb2.py"]
    others = ["go/vendor/x/a.go", "php/vendor/x/y/a.php", "web/dist/a.js", "third_party/a.c"]
    others += ["deps/zlib/a.c", "lib/copied/a.py", "api/client.py", "a/node_modules/b.js"]
    signs = ["go/vendor/modules.txt", "php/vendor/x/y/composer.json", "web/package.json"]
    signs += ["deps/zlib/CMakeLists.txt", "mine/vendor/LICENSE", "packages/vendor/package.json"]
    for path in own + others + signs:
        repo.write(path, "a = 1\n")
    repo.write(".gitattributes", "lib/copied/** linguist-vendored\napi/* linguist-generated=true\n")
    repo.write("mine/.gitattributes", "** -linguist-vendored\n")
    repo.commit()
    repo.write("out/a.js", "a = 1\n")
    assert sources(repo) == set(own)


def test_code_is_followed_into_a_folder_of_the_projects_own(app):
    memory_id = app.remember("checksum adds bytes", "symbol:app/upload.py::checksum")
    app.commit()
    app.move("app/upload.py", "src/modules/vendor/upload.py")
    assert app.freshness(memory_id) == "moved"
    app.git("add", "-A")
    app.aletheia("verify", "--staged")


def test_a_linked_work_tree_is_left_out(app):
    app.git("worktree", "add", "-q", "trees/other")
    assert sources(app) == {"app/upload.py"}


def test_git_reads_the_list_of_submodules(app):
    app.git("init", "-q", "lib.js")
    app.write(".gitmodules", '[submodule "a"]\n\turl = lib.js\n')
    assert outermost_top(str(app.root / "lib.js")) == str(app.root / "lib.js")
    app.write(".gitmodules", '[submodule "a"]\r\n\tPath = "lib".js ; ours\r\n')
    assert outermost_top(str(app.root / "lib.js")) == str(app.root)


def test_the_spelling_that_a_file_system_would_choose():
    assert spelling_among(["Tax.py", "tax.py"], "tax.py") == "tax.py"
    assert spelling_among(["a", "tax.py"], "TAX.py") == "tax.py"
    assert spelling_among(["cafe\u0301"], "CAF\u00c9") == "caf\u00e9"
    assert spelling_among(["a"], "B") == "B"


def test_a_path_in_the_wrong_case_is_never_stored(app):
    evidence = {"anchors": ["exists:APP/Upload.py"], "scope": ["App/**"]}
    if not (app.root / "APP").exists():
        with pytest.raises(AletheiaError):
            app.project.remember("Uploads have a module", **evidence)
        return
    memory = app.project.remember("Uploads have a module", **evidence).verdict.memory
    assert (memory.anchors, memory.scopes) == (("exists:app/upload.py",), ("app/**",))


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="needs an endless file")
def test_an_endless_diff_is_refused(app):
    assert "limit of 64 MiB" in app.aletheia("verify", "--diff", "/dev/zero", code=1).stderr
