"""Recall by meaning. What is marked `model` runs the real one, which is downloaded once."""

import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from aletheia import AletheiaError, Project
from aletheia.clock import Deadline
from aletheia.install import semantic
from aletheia.memory.recall import Question, recall
from aletheia.memory.session import Session
from aletheia.store.semantic import meaning
from aletheia.store.semantic.choice import chosen_folder
from aletheia.workspace import Workspace
from tests.conftest import Repo, posix_only
from tests.memory.test_recall import BROKEN, ids, put

model = pytest.mark.model

CLAIMS = {
    "money": "Prices are kept as integer cents, never as floats",
    "photos": "Images larger than 5 MB are shrunk before they are stored",
    "parser": "The parser reads its configuration from parse_settings",
    "token": "登录令牌由网关签发",
}
REWORDED = "do big pictures get resized?"


def fill(repo):
    project = Project.init(repo.root)
    for name, claim in CLAIMS.items():
        put(project, name, claim)
    repo.commit()
    return repo


@pytest.fixture
def shop(repo):
    return fill(repo)


@pytest.fixture(scope="module")
def first_home(tmp_path_factory):
    return tmp_path_factory.mktemp("downloaded")


@pytest.fixture
def downloaded(first_home, monkeypatch):
    """A home in which `init --semantic` has downloaded the model."""
    for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    if not (first_home / ".cache/aletheia").exists():
        home = {"HOME": str(first_home), "USERPROFILE": str(first_home)}
        Repo(first_home).aletheia("init", "--semantic", "project", env=home)
    return first_home


@pytest.fixture
def source(downloaded):
    """The folder of the model as it is published."""
    return next(downloaded.glob(".cache/huggingface/hub/*/snapshots/*"))


@pytest.fixture
def meaningful(shop, downloaded, scratch_home):
    shutil.copytree(downloaded / ".cache/aletheia", scratch_home / ".cache/aletheia")
    shop.write(".aletheia/local/model", (downloaded / "project/.aletheia/local/model").read_bytes())
    return shop


@pytest.fixture
def embedded(meaningful, monkeypatch):
    """The first wording of everything that is embedded from now on."""
    from aletheia.store.semantic.encoder import Encoder

    texts, vector = [], Encoder.vector

    def noting(self, *wordings):
        texts.append(wordings[0])
        return vector(self, *wordings)

    monkeypatch.setattr(Encoder, "vector", noting)
    return texts


def hurried(repo, query, seconds):
    with Workspace(str(repo.root), Deadline(seconds)) as workspace:
        answer = recall(
            {workspace: Session(workspace.root, None)}, Question(query, by_meaning=True)
        )
    return [hit.id for hit in answer.hits]


def test_without_the_extra_init_says_how_to_get_it(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(AletheiaError, match=r"pip install .*\[semantic\]"):
        semantic.turn_on(shop.root, None, None)
    assert chosen_folder(str(shop.root)) is None


def test_words_serve_while_the_model_is_missing(shop):
    shop.write(".aletheia/local/model", "0123456789abcdef\n")
    assert ids(shop.project, "cents") == hurried(shop, "cents", 30) == ["money"]
    assert "recall: by words alone" in shop.aletheia("doctor", code=1).stdout
    assert "turned off recall by meaning" in shop.aletheia("uninstall").stdout
    assert chosen_folder(str(shop.root)) is None


@pytest.mark.parametrize("choice", [b"../../model", b"/model", b"", b"\xff\x00"])
def test_a_project_cannot_name_a_model_of_its_own(shop, choice):
    shop.write(".aletheia/local/model", choice)
    assert chosen_folder(str(shop.root)) is None
    assert ids(shop.project, "cents") == ["money"]


@model
def test_init_adds_meaning_and_changes_no_tracked_file(shop, source):
    assert ids(shop.project, REWORDED) == []
    shop.aletheia("init", "--semantic", "--model", source, env={"HF_HUB_OFFLINE": "1"})
    assert shop.status() == ""
    assert (shop.root / ".git/aletheia/state/cache/vectors").is_file()
    assert ids(shop.project, REWORDED) == hurried(shop, REWORDED, 30) == ["photos"]
    assert "by words and by meaning" in shop.aletheia("doctor").stdout
    shop.aletheia("uninstall")
    assert ids(shop.project, REWORDED) == []


@model
@posix_only
def test_an_init_on_a_full_disk_leaves_words_and_the_next_finishes(shop, source):
    arguments = ("init", "--semantic", "--model", source)
    shop.run("sh", "-c", 'ulimit -f 2048; exec aletheia "$@"', "sh", *arguments, code=1)
    assert ids(shop.project, "cents")[0] == "money"
    shop.aletheia(*arguments)
    assert ids(shop.project, REWORDED) == ["photos"]
    assert shop.status() == ""


@model
def test_the_download_is_not_repeated(shop, downloaded):
    environment = {"HF_HOME": str(downloaded / ".cache/huggingface"), "HF_HUB_OFFLINE": "1"}
    assert "turned on" in shop.aletheia("init", "--semantic", env=environment).stdout


class CutOff(BaseHTTPRequestHandler):
    """A hub that sends less of a file than it promised."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", "2" * 40)
        self.send_header("Content-Length", "1000")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"half")

    def log_message(self, *_arguments):
        pass


@model
def test_a_download_that_is_cut_off_leaves_words_working(shop, scratch_home):
    with HTTPServer(("127.0.0.1", 0), CutOff) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(scratch_home / "hub"),
            "no_proxy": "127.0.0.1",
        }
        done = shop.aletheia("init", "--semantic", env=environment, code=None)
        hub.shutdown()
    assert done.returncode and "could not download" in done.stderr and "--model" in done.stderr
    assert chosen_folder(str(shop.root)) is None
    assert ids(shop.project, "cents") == ["money"]


class Impostor(CutOff):
    """A hub that sends whole files, but not the published ones."""

    def do_HEAD(self):
        self.server.paths.append(self.path)
        super().do_HEAD()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"x" * 1000)


@model
def test_only_the_pinned_files_are_asked_for_and_accepted(shop, scratch_home):
    with HTTPServer(("127.0.0.1", 0), Impostor) as hub:
        hub.paths = []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(scratch_home / "hub"),
            "no_proxy": "127.0.0.1",
        }
        done = shop.aletheia("init", "--semantic", env=environment, code=1)
        hub.shutdown()
    assert "SHA-256" in done.stderr
    assert all(f"/resolve/{semantic.REVISION}/" in path for path in hub.paths)
    assert chosen_folder(str(shop.root)) is None


@model
def test_a_folders_own_pooling_is_followed_or_refused(meaningful, source, tmp_path):
    from aletheia.store.semantic.encoder import Encoder

    by_mean = Encoder(chosen_folder(str(meaningful.root))).vector(REWORDED)
    copy = shutil.copytree(source, tmp_path / "copy")
    settings = copy / "1_Pooling/config.json"
    settings.parent.mkdir()
    settings.write_text('{"pooling_mode_max_tokens": true}')
    with pytest.raises(AletheiaError, match="pooling by 'max_tokens'"):
        semantic.turn_on(meaningful.root, copy, None)
    settings.write_text('{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}')
    semantic.turn_on(meaningful.root, copy, None)
    assert Encoder(chosen_folder(str(meaningful.root))).vector(REWORDED) @ by_mean < 0.9


@model
def test_a_bad_folder_is_refused_and_the_model_in_use_stays(meaningful, source, tmp_path):
    with pytest.raises(AletheiaError, match="holds no model"):
        semantic.turn_on(meaningful.root, tmp_path, None)
    shutil.copyfile(source / "tokenizer.json", tmp_path / "tokenizer.json")
    (tmp_path / "model.onnx").write_bytes(b"half")
    with pytest.raises(AletheiaError, match="does not run"):
        semantic.turn_on(meaningful.root, tmp_path, None)
    assert ids(meaningful.project, REWORDED) == ["photos"]


@model
def test_a_damaged_model_is_reported_and_words_serve(meaningful):
    folder = chosen_folder(str(meaningful.root))
    Path(folder, "model.ort").write_bytes(b"half")
    assert ids(meaningful.project, "cents") == ["money"]
    assert "does not load" in semantic.problem_with(folder)[0]


@model
def test_names_errors_and_other_scripts_are_found_as_by_words(meaningful):
    error = 'Traceback:\n  File "run.py", line 3, in parse_settings\nKeyError: banana'
    for query in ("parse_settings", "my cat dislikes parse_settings on rainy days", error):
        assert ids(meaningful.project, query) == ["parser"]
    assert ids(meaningful.project, "令牌") == ["token"]
    for query in ("今天天气怎么样", "who won the football match?", "\ud800 \0", "?"):
        assert meaningful.project.recall(query).text == ""


@model
def test_the_model_only_ranks(meaningful):
    project = meaningful.project
    assert ids(project, REWORDED, tag="other") == []
    put(project, "photos", CLAIMS["photos"], BROKEN)
    answer = project.recall(REWORDED)
    assert (answer.hits, [verdict.id for verdict in answer.hidden_stale]) == ((), ["photos"])
    put(project, "photos", CLAIMS["photos"], status="superseded")
    assert project.recall(REWORDED).text == ""


@model
def test_only_new_wordings_are_embedded_and_damage_is_mended(meaningful, embedded):
    project = meaningful.project
    before = project.recall(REWORDED).text
    embedded.clear()
    put(project, "money", CLAIMS["money"], confidence=0.5)
    put(project, "mail", "Mail goes out at night")
    assert project.recall(REWORDED).text == before
    assert embedded == [REWORDED, "Mail goes out at night"]
    file = meaningful.root / ".git/aletheia/state/cache/vectors"
    file.write_bytes(file.read_bytes()[:-9])
    assert project.recall(REWORDED).text == before


@model
def test_a_prompt_with_no_time_to_embed_is_served_by_words(meaningful, embedded, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(meaning, "_SECONDS_FOR_A_BATCH", 0)
        assert hurried(meaningful, "cents", 30) == ["money"]
    assert embedded == ["cents"]
    assert hurried(meaningful, REWORDED, 30) == ["photos"]


@model
def test_a_late_model_is_left_behind_and_doctor_says_so(meaningful, monkeypatch):
    from aletheia.store.semantic import encoder

    released = threading.Event()
    monkeypatch.setattr(encoder, "encoder_in", lambda folder: released.wait())
    monkeypatch.setattr(meaning, "_SECONDS_KEPT_FOR_CHECKING", 29)
    assert hurried(meaningful, "cents", 30) == ["money"]
    released.set()
    assert "too late" in meaningful.aletheia("doctor").stdout


@model
def test_a_prompt_loads_the_model_and_a_tool_event_does_not(meaningful, installed):
    def imports(**event):
        stdin = json.dumps({"session_id": "one", "cwd": str(meaningful.root), **event})
        environment = {"PYTHONPROFILEIMPORTTIME": "1"}
        return meaningful.aletheia("hook", stdin=stdin, env=environment).stderr

    read = {"tool_name": "Read", "tool_input": {"file_path": str(meaningful.write("a.py", ""))}}
    assert "onnxruntime" not in imports(hook_event_name="PostToolUse", **read)
    on_prompt = imports(hook_event_name="UserPromptSubmit", prompt=REWORDED)
    assert "numpy" in on_prompt and "huggingface_hub" not in on_prompt
