import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia import Project
from aletheia.clock import Deadline
from aletheia.memory.recall import Question, recall
from aletheia.memory.session import Session
from aletheia.store import reader
from aletheia.text.display import count_tokens
from aletheia.workspace import Workspace

SEND = "symbol:app/upload.py::Uploader.send"
CHECKSUM = "symbol:app/upload.py::checksum"
HOLDS, BROKEN = "exists:.aletheia", "exists:gone.py"
CLAIMS = {
    "upload": "Failed uploads are retried by Uploader.send",
    "ranking": "Ranking uses BM25, as was decided in #11",
    "token": "登录令牌由IssueToken签发，写文件前要加锁",
    "hooks": "The pre-commit hook in src/a.py isn't run on merges",
    "config": "The parser reads its configuration from parse_settings",
    "japanese": "サーバーの設定は起動時に読み込まれる",
    "korean": "로그인 토큰은 한 시간 후에 만료되고 키는 매일 바뀐다",
    "french": "Le résumé est généré chaque nuit",
    "auth": "Authentication is checked by the gateway",
}
CHAT = (
    "Morning! I spent yesterday on the quarterly report and did not get far. The designers want a "
    "new colour for the banner, and somebody should answer the customer from Oslo. {} "
    "Anyway, have a look when you can, and tell me what you think before lunch."
)
LOG = [
    f"2026-12-01 10:{n // 60}:{n % 60} INFO worker-{n} polled shard {n * 7}" for n in range(2000)
]
ANSWERED = [
    ("fix the upload retry bug", "upload"),
    ("how do uploads work in production?", "upload"),
    ("are uploads retried, for example in syncPhotos?", "upload"),
    ("uploader", "upload"),
    ("what gets sent", "upload"),
    ("upload retry backoff jitter", "upload"),
    (CHAT.format("Also I suspect that we keep retrying uploads forever."), "upload"),
    (CHAT.format("Where does the gateway come in?"), "auth"),
    (CHAT.format("The intern mentioned Uploader during our long budget meeting."), "upload"),
    ("\n".join([*LOG[:900], "WARN slow call to parse_settings, giving up", *LOG[900:]]), "config"),
    ("\n".join([*LOG[:50], "    at Uploader.send (bundle.js:10:4)", *LOG[50:99]]), "upload"),
    ("how are results ranked", "ranking"),
    ("bm25", "ranking"),
    ("令牌", "token"),
    ("IssueToken", "token"),
    ("锁", "token"),
    ("请问登录令牌是在哪里签发的？", "token"),
    ("where is the login token issued", "token"),
    ("上传失败会重试吗", "upload"),
    ("pre-commit", "hooks"),
    ("src/a.py", "hooks"),
    ("config", "config"),
    ("parseSettings", "config"),
    ("設定", "japanese"),
    ("サーバーの設定はどこにありますか", "japanese"),
    ("토큰", "korean"),
    ("키", "korean"),
    ("토큰이 언제 만료되나요?", "korean"),
    ("resume", "french"),
    ("how does auth work", "auth"),
]
UNANSWERED = [
    "what is this, and how was it used?",
    "please look at #11",
    "#11",
    "there are 11 apples",
    "isn't",
    '"',
    "AND",
    "NEAR(x y) OR * ^z:",
    "ok, go ahead and check it",
    "checked looks good",
    "how do database migrations get rolled back",
    "今天天气怎么样",
    "これは何ですか",
    CHAT.format("The photographer will upload the portraits from the party."),
    "\n".join(LOG),
]


def put(project, name, claim, anchor=HOLDS, body="", **fields):
    """Straight into the store, which is quick and lets a memory be stale from the start."""
    fields = {"claim": claim, "anchors": [anchor] if anchor else [], **fields}
    header = "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items())
    with open(f"{project.root}/.aletheia/memories/{name}.md", "w", encoding="utf-8") as file:
        file.write(f"---\n{header}---\n{body}")


def ids(project, query="", **options):
    return [hit.id for hit in project.recall(query, **options).hits]


def short(value):
    return value[:30].encode("ascii", "replace").decode()


@pytest.fixture
def empty(tmp_path):
    return Project.init(tmp_path)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    project = Project.init(tmp_path_factory.mktemp("small"))
    for name, claim in CLAIMS.items():
        put(project, name, claim)
    return project


@pytest.fixture(scope="module")
def templated(tmp_path_factory):
    project = Project.init(tmp_path_factory.mktemp("templated"))
    for n in range(600):
        confidence = 0.9 if n == 555 else 0.8
        put(project, f"m{n:03}", f'Widget "{n}" is painted 😀', confidence=confidence)
    project.recall()
    return project


@pytest.fixture(scope="module")
def declarations(tmp_path_factory):
    """A thousand claims of one pattern, some of which share the everyday words of a request."""
    root = tmp_path_factory.mktemp("declarations")
    project = Project.init(root)
    names = ["Site.Render", "Site", "Pager", "Build", "Question", "TestHandleErrors"]
    names += [f"Site.step{n}" for n in range(30)]
    names += [f"{verb}Error{n}" for verb in ("handle", "render", "build", "test") for n in range(9)]
    names += [f"widget{n}" for n in range(1_000 - len(names))]
    for n, name in enumerate(names):
        put(project, f"m{n:03}", f"{name} is declared in site.go", f"symbol:site.go::{name}")
    return project, names


@pytest.mark.parametrize("name", ["Site.Render", "Site", "Pager", "Build", "Question"])
def test_a_name_in_a_request_finds_its_memory_among_a_thousand_alike(declarations, name):
    project, names = declarations
    found = ids(project, f"please look at how {name} handles errors, and add a test", stale=True)
    assert f"m{names.index(name):03}" in found[:3]


@pytest.mark.parametrize(
    "query", ["rename PagerCursorCodec", "Does Site support websockets or CORS?"]
)
def test_a_known_word_does_not_answer_for_an_unknown_name(declarations, query):
    assert ids(declarations[0], query, stale=True) == []


def test_a_subject_is_not_taken_for_small_talk_with_the_same_stem(empty):
    put(empty, "response", "Responses are compressed")
    assert ids(empty, "what about the response?") == ["response"]
    assert ids(empty, "who is responsible for billing?") == []


@pytest.mark.parametrize(("query", "name"), ANSWERED, ids=short)
def test_a_query_finds_its_memory_among_a_few_and_alone(small, empty, query, name):
    assert ids(small, query) == [name]
    put(empty, name, CLAIMS[name])
    assert ids(empty, query) == [name]


@pytest.mark.parametrize("query", UNANSWERED, ids=short)
def test_a_query_about_something_else_finds_nothing(small, query):
    assert ids(small, query) == []


def test_keywords_and_sentences_may_each_find_a_memory(small):
    assert set(ids(small, "upload gateway ranking")) == {"upload", "auth", "ranking"}
    assert set(ids(small, "How are uploads retried? What is the gateway?")) == {"upload", "auth"}


@settings(max_examples=60)
@given(st.text() | st.text(alphabet="ab.#`\"'(*\0\n ?の锁키_1"))
def test_any_query_is_plain_text(small, query):
    assert set(ids(small, query)) <= set(CLAIMS)


def test_tags_bodies_and_anchored_names_are_searched_and_the_claim_counts_most(app):
    project = app.project
    put(project, "body", "Blobs are verified on arrival", body="The checksum is a sum.")
    put(project, "claim", "Blobs carry a checksum", CHECKSUM)
    put(project, "name", "Sums are taken modulo a prime", CHECKSUM)
    put(
        project, "tag", "Corrupt blobs are dropped by the receiving side at once", tags=["checksum"]
    )
    assert ids(project, "checksum") == ["claim", "name", "tag", "body"]


def test_a_weak_match_is_no_padding(empty):
    put(empty, "retry", "Failed uploads are retried with backoff")
    put(empty, "size", "Uploads are at most 5 MB")
    assert ids(empty, "upload retry") == ["retry"]
    assert set(ids(empty, "upload")) == {"retry", "size"}


@pytest.mark.parametrize("query", ["", "cache eviction"])
def test_confidence_and_verdict_set_the_order(empty, query):
    put(empty, "unchecked", "Cache eviction", None, confidence=1)
    put(empty, "doubtful", "Cache eviction is hourly", confidence=0.3)
    put(empty, "sure", "Cache eviction is random", confidence=0.9)
    put(empty, "broken", "Cache eviction is manual", BROKEN, confidence=1)
    put(empty, "retired", "Cache eviction is daily", status="superseded")
    assert ids(empty, query) == ["sure", "doubtful", "unchecked"]
    assert ids(empty, query, stale=True) == ["sure", "doubtful", "unchecked", "broken"]


def test_the_closing_line_counts_what_was_hidden_sent_and_left_out(empty):
    put(empty, "broken", "Cache eviction", BROKEN, confidence=1)
    for name in ("aaa", "bbb", "ccc", "ddd"):
        put(empty, name, "Cache eviction")
    assert ids(empty, "cache", limit=1, session="one") == ["aaa"]
    assert empty.recall("cache", limit=1, session="one").text.splitlines() == [
        "bbb [ok] Cache eviction (.aletheia)",
        "(1 stale hidden: broken; 1 already sent; 2 left out)",
    ]


def test_a_session_hears_again_only_of_a_changed_verdict(app):
    saved = app.remember("Sums are taken modulo a prime", CHECKSUM)
    assert [ids(app.project, "prime", session=name) for name in "aab"] == [[saved], [], [saved]]
    app.move("app/upload.py", "app/sums.py")
    assert [ids(app.project, "prime", session="a") for _ in range(2)] == [[saved], []]
    app.edit("app/sums.py", "251", "7")
    assert ids(app.project, "prime", session="a") == []
    app.edit("app/sums.py", "% 7", "% 251")
    assert ids(app.project, "prime", session="a") == [saved]


def test_a_path_keeps_what_is_anchored_there_or_has_moved_there(app):
    app.write("apples/tree.py", "def grow():\n    return 1\n")
    send = app.remember("Failed uploads are retried", SEND)
    grow = app.remember("Trees grow, and are never retried", "symbol:apples/tree.py::grow")
    app.remember("Nothing is retried on Sundays")
    assert ids(app.project, path="app") == ids(app.project, path="app/upload.py") == [send]
    assert ids(app.project, "retried uploads", path="apples/") == [grow]
    app.move("app/upload.py", "lib/sending.py")
    assert ids(app.project, path="lib") == ids(app.project, path="lib/sending.py") == [send]
    assert app.project.recall(path="apples", limit=1).omitted == 0


def test_a_tag_narrows_the_field_before_weak_matches_are_dropped(empty):
    put(empty, "best", "Cache eviction is random")
    put(empty, "tagged", "The cache is warm", tags=["Ops"])
    assert ids(empty, "cache eviction", tag="ops") == ids(empty, tag="OPS") == ["tagged"]
    assert ids(empty, tag="none") == []


def test_full_adds_bodies_and_skips_one_that_does_not_fit(empty):
    put(empty, "long", "Cache eviction", body="word " * 2_000, confidence=1)
    put(empty, "short", "Cache eviction", body="Oldest first.")
    assert "Oldest" not in empty.recall("cache").text
    assert empty.recall("cache", full=True).text.endswith("  | Oldest first.\n(1 left out)")


def test_an_unreadable_file_is_named_and_stops_no_other(empty):
    put(empty, "good", "Cache eviction")
    put(empty, "merged", "Cache eviction", body="", **{"<<<<<<< HEAD\nx": 1})
    found = empty.recall("cache", limit=1)
    assert [[it.id for it in group] for group in (found.hits, found.hidden_stale)] == [
        ["good"],
        ["merged"],
    ]
    assert "merged.md" in found.text
    assert ids(empty, "cache", stale=True) == ["good", "merged"]


@pytest.mark.parametrize("budget", [0, 1, 5, 12, 20, 33, 100, 1_000])
def test_the_budget_is_never_exceeded(templated, budget):
    found = templated.recall("widget", budget=budget, limit=500)
    assert not found.text or count_tokens(found.text + "\n") <= budget
    assert len(found.hits) + found.omitted == 600
    assert len(found.hits) >= budget // 20


@pytest.mark.parametrize("most", [0, 30, 100, 101, 5_000])
def test_max_characters_bounds_the_escaped_text_in_whole_entries(templated, most):
    question = Question("widget", 10**6, 500, max_characters=most)
    with Workspace(templated.root) as workspace:
        found = recall({workspace: Session(templated.root, None)}, question)
    size = len(json.dumps(found.text, ensure_ascii=False).encode("utf-16-le")) // 2 - 2
    assert most - 70 < size <= most
    assert found.text.count("😀 (.aletheia)") == len(found.hits)


def test_a_large_limit_is_met(templated):
    found = templated.recall("painted widgets", limit=500, budget=10**6)
    assert (len({hit.id for hit in found.hits}), found.omitted) == (500, 100)


@pytest.mark.parametrize("query", ["", "widget"])
def test_only_the_memories_shown_are_loaded(templated, monkeypatch, query):
    loaded, load = [], reader.load
    monkeypatch.setattr(reader, "load", lambda view, file: loaded.append(file) or load(view, file))
    assert ids(templated, query, limit=3) == ["m555", "m000", "m001"]
    assert len(loaded) == 3


def test_what_time_did_not_allow_is_counted(app):
    app.remember("Sums are taken modulo a prime", CHECKSUM)
    app.edit("app/upload.py", "251", "257")
    with Workspace(str(app.root)) as workspace:
        workspace.search.refresh()
        workspace.view.deadline = Deadline(0)
        found = recall({workspace: Session(workspace.root, None)}, Question("prime"))
    assert (found.hits, found.text) == ((), "(1 left out for lack of time)")


def test_cold_warm_and_damaged_caches_agree(empty, tmp_path):
    def answers():
        queries = ["", "widget", *(query for query, _ in ANSWERED[:5])]
        return [empty.recall(query).text for query in queries]

    for name, claim in [*CLAIMS.items(), *((f"w{n:02}", "A widget") for n in range(12, 0, -1))]:
        put(empty, name, claim)
        empty.recall()  # indexed in another order than a cold run's
    warm = answers()
    for damage in (lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1]):
        for file in (tmp_path / ".aletheia/cache").glob("*.db"):
            file.write_bytes(damage(file.read_bytes()))
        assert answers() == warm


def test_the_command_prints_json(app):
    put(app.project, "good", "Cache eviction", body="Oldest first.")
    put(app.project, "broken", "Cache eviction", BROKEN)
    found = app.json("recall", "cache", "--full")
    assert [(hit["id"], hit["body"]) for hit in found.pop("hits")] == [("good", "Oldest first.")]
    assert found == {"closest": [], "hidden_stale": ["broken"], "already_sent": 0, "omitted": 0}


VAGUE = "the photographer from Oslo will upload portraits of the wedding party"


def closest(project, query, **options):
    return [verdict.id for verdict in project.recall(query, **options).closest]


def test_the_closest_are_shown_only_when_nothing_matches_well(small):
    answer = small.recall(VAGUE)
    assert (answer.hits, closest(small, VAGUE)) == ((), ["upload"])
    assert answer.text.startswith("No memory matches well.")
    assert closest(small, "how are uploads retried") == []
    assert small.recall("banana bread recipe").text == ""


def test_a_related_word_makes_a_memory_close(empty):
    put(empty, "gzip", "Responses use gzip")
    assert (ids(empty, "is anything compressed?"), closest(empty, "is anything compressed?")) == (
        [],
        ["gzip"],
    )


def test_the_closest_are_three_checked_memories_within_the_limits(empty):
    put(empty, "broken", "Uploads are slow", BROKEN, confidence=1)
    for name in ("aaa", "bbb", "ccc", "ddd"):
        put(empty, name, "Uploads are retried", tags=[name])
    assert closest(empty, VAGUE) == ["aaa", "bbb", "ccc"]
    assert [verdict.id for verdict in empty.recall(VAGUE).hidden_stale] == ["broken"]
    assert closest(empty, VAGUE, limit=1) == ["aaa"]
    assert closest(empty, VAGUE, tag="ddd") == ["ddd"]
    for budget in (0, 20, 40):
        assert count_tokens(empty.recall(VAGUE, budget=budget).text) <= budget


def test_a_memory_shown_as_closest_still_arrives_when_it_matches(small):
    assert closest(small, VAGUE, session="near") == ["upload"]
    assert ids(small, "upload retry", session="near") == ["upload"]


def test_the_command_shows_the_closest_and_the_hook_does_not(app):
    put(app.project, "upload", CLAIMS["upload"])
    put(app.project, "auth", CLAIMS["auth"])
    answer = app.json("recall", VAGUE)
    assert (answer["hits"], [entry["id"] for entry in answer["closest"]]) == ([], ["upload"])
    heading, shown = app.aletheia("recall", VAGUE).stdout.splitlines()
    assert "closest" in heading and shown.startswith("upload [ok]")
    assert "[ok]" not in app.aletheia("hook", "--dry-run", VAGUE).stdout


def test_no_budget_is_not_taken_for_no_match(app):
    put(app.project, "upload", CLAIMS["upload"])
    done = app.aletheia("recall", "uploads", "--budget", "0")
    assert (done.stdout, done.stderr) == ("", "(1 left out)\n")


def test_a_memory_is_found_by_the_words_of_its_evidence(app):
    quoted = app.remember("Blobs go to one place", cite=["app/upload.py:16"])
    matched = app.remember("There is a bound", "contains:app/upload.py::MAX_TRIES")
    assert ids(app.project, "bucket") == [quoted]
    assert ids(app.project, "MAX_TRIES") == [matched]


def test_the_opening_of_a_go_task_map_matches_nothing(empty):
    put(empty, "task", 'Map: a task like "add invoices" touches billing.go')
    assert [empty.recall(query).text for query in ("map", "a task like this", "task")] == [""] * 3
    assert ids(empty, "invoices") == ["task"]


def test_a_doubted_memory_gives_its_place_to_an_equally_good_one(app):
    doubted = app.remember("Sums wrap around", cite=["app/upload.py:20"], confidence=0.9)
    put(app.project, "plain", "Sums wrap around")
    assert ids(app.project, "wrap around", limit=1) == [doubted]
    app.edit("app/upload.py", "251", "257")
    assert ids(app.project, "wrap around", limit=1) == ["plain"]
    assert ids(app.project, "wrap around") == ["plain", doubted]


@pytest.mark.parametrize(
    ("claim", "unrelated", "related"),
    [
        (
            "El total de la factura se guarda en el servidor",
            "cambia el color de la cabecera en el menú",
            "¿dónde se guarda la factura?",
        ),
        (
            "Die Rechnung wird in der Nacht von dem Server erzeugt",
            "die Farbe von dem Kopf wird in der App rot",
            "wann wird die Rechnung erzeugt?",
        ),
        (
            "La facture est créée dans le module de la nuit",
            "le titre de la page est dans le menu",
            "où est la facture ?",
        ),
        (
            "Os valores da fatura ficam em uma tabela do banco",
            "mude os ícones da barra em uma tela",
            "onde ficam os valores da fatura?",
        ),
        ("Workers die when the os kills them", "der Knopf, die Farbe", "why do they die"),
    ],
)
def test_function_words_of_other_languages_match_nothing(app, claim, unrelated, related):
    app.remember(claim, HOLDS)
    assert not app.project.recall(unrelated).hits
    assert app.project.recall(related).hits


def test_cues_find_a_memory_and_are_not_served(empty):
    cues = ["the spinner hangs forever on a flaky network", "slow photo sharing"]
    put(empty, "cued", "Failed uploads are retried five times", when=cues)
    put(empty, "plain", "Invoices are rounded to cents")
    answer = empty.recall("Why does the spinner hang when the network drops?")
    assert [hit.id for hit in answer.hits] == ["cued"]
    assert "spinner" not in answer.text
    assert ids(empty, "uploads") == ids(empty, "photo") == ["cued"]
    for number in range(38):  # in a store of the usual size, two words may meet by chance
        put(empty, f"other-{number}", f"Ledger {number} is closed monthly")
    assert ids(empty, "Give the spinner a rounder shape on the network settings page") == []
