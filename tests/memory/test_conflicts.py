from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aletheia.anchors.check import Checker
from aletheia.errors import Conflict
from aletheia.memory import conflicts
from aletheia.memory.comparison import CONTRADICTS, REPEATS, RESEMBLES, Gist, relation
from aletheia.memory.conflicts import ClashFinder
from aletheia.model import Memory
from aletheia.repo.cache import Cache
from aletheia.repo.view import View

SEND = "symbol:app/upload.py::Uploader.send"
CHECKSUM = "symbol:app/upload.py::checksum"
NO_CODE = Checker(View(None, Cache(None)))
RETRIED = "Failed uploads are retried by Uploader.send, at most 5 times"

OTHER_VALUES = """
the timeout is 30s | the timeout is 60s
the timeout is 30s | The default timeout is now 2 minutes
the timeout is 30 seconds | the timeout is 30 ms
The upload timeout is 30s | Uploads time out in 60 seconds
Uploader.send retries 5 times | `send` retries three times
Failed uploads are retried by Uploader.send, at most 5 times
    | Uploader.send retries failed uploads 3 times
`send` defaults `timeout` to 30 | `send` defaults `timeout` to 60
`send` defaults `timeout` to `30` | `send` defaults `timeout` to `None`
`send` defaults `mode` to `fast` | `send` defaults `mode` to `safe`
MAX_TRIES = 5 | MAX_TRIES = 7
MAX_TRIES is 5 | MAX_TRIES equals -5
`timeout=30` in send | `timeout=60` in send
send retries thirty times | send retries 20 times
send has a timeout of 30000 ms | send has a timeout of 3 seconds
The limit is 30 MB | The limit is 30 seconds
The timeout is in seconds | The timeout is in milliseconds
We require Python 3.1 | We require Python 3.10
Caching is on by default | Caching is disabled by default
Names are case-sensitive | Names are case-insensitive
上传失败最多重试二十次 | 上传失败最多重试12次
We require Python 3.11 | We require Python 3.12
The pool holds 1 to 5 connections | The pool holds 5 to 1 connections
DEBUG is true in staging | DEBUG is false in staging
`strict` is `True` | `strict` is `False`
Caching is enabled | Caching is disabled
Autoescaping is on by default | Autoescaping is off by default
The bucket is named "blobs" | The bucket is named "files"
The cookie is called 'sid' | The cookie is called 'session'
The default mode is `fast` | The default mode is `safe`
The log level is debug | The log level is info
The database is Postgres | The database is MySQL
Tokens are signed with HS256 | Tokens are signed with RS256
Passwords are hashed with bcrypt | Passwords are hashed with argon2
Sessions are stored in Redis | Sessions are stored in Postgres
We use pytest for tests | We use unittest for tests
send retries failed uploads | send does not retry failed uploads
send retries failed uploads | send doesn't retry failed uploads
`send` calls `log` | `send` never calls `log`
`validate` runs before `save` | `validate` runs after `save`
`validate` runs before `save` | `save` runs before `validate`
超时时间是30秒 | 超时时间是60秒
超时时间是30秒 | 超时时间为 60 秒。
上传失败最多重试三次 | 上传失败最多重试五次
上传失败会重试 | 上传失败不会重试
缓存默认开启 | 缓存默认关闭
数据库是Postgres | 数据库是MySQL
タイムアウトは30秒です | タイムアウトは60秒です
Таймаут равен 30 | Таймаут равен 60
"""
REWORDED = """
Failed uploads are retried by Uploader.send, at most 5 times
    | Uploader.send retries failed uploads up to five times
Failed uploads are retried by Uploader.send
    | Failed uploads are always retried by `Uploader.send()`!
Failed uploads are retried by Uploader.send
    | Failed uploads are retried by Uploader.send with backoff
the timeout is 30s | the timeout is 30 seconds
send has a timeout of 30000 ms | send has a timeout of 30 seconds
send retries thirty times | send retries 30 times
The limit is two hundred rows | The limit is 200 rows
The limit is 1 MiB | The limit is 1024 KB
Sessions expire after a day | Sessions expire after 24 hours
超时时间是两分钟 | 超时时间是120秒
The limit is 10,000 rows | The limit is 10_000 rows
The log level is debug | debug is the log level
`send` calls `log` and `post` | `send` calls `post` and `log`
`send` calls `log` | `log` is called by `send`
Expired sessions are deleted by a nightly job | A nightly job removes expired sessions
Le café est fermé le lundi | Le cafe est ferme le lundi
登录令牌由IssueToken签发 | IssueToken签发登录令牌
"""
BOTH_TRUE = """
f calls g | f calls h
f calls g | g calls f
send calls log | send calls post
dump calls write | dumps calls write
get calls route | put calls route
`send` calls `log` | `send` calls `post`
`send` calls `Page` | `send` calls `Pages`
`send` calls `get` | `send` calls `before`
send never calls log | send calls post
f defaults a to 1 | f defaults b to 2
f defaults a to 1 | f defaults b to 1
`f` defaults `a` to 1 | `f` defaults `s` to 2
send defaults timeout to 30 | send defaults retries to 5
send defaults name to None | send defaults value to None
send defaults old to 1 | send defaults new to 2
the read timeout is 30s | the write timeout is 60s
the read timeout is 30s | the write timeout is 30s
The HTTP client of the upload service gives each request a read timeout of 30s
    | The HTTP client of the upload service gives each request a write timeout of 30s
The orders service retries failed HTTP calls 3 times with backoff
    | The payments service retries failed HTTP calls 3 times with backoff
The upload timeout is 30s | The upload timeout for admins is 60s
MAX_TRIES is 5 | MAX_SIZE is 5
send raises ValueError | send raises KeyError
send logs "started" | send logs "done"
The router handles 404 | The router handles 500
send returns 404 when the blob is missing | send returns 403 when the token is wrong
Uploader depends on Bucket | Uploader depends on Clock
The parser is fast | The parser is recursive
The project uses Postgres | The project uses Redis
Step 1 builds the image | Step 2 builds the image
GET /users needs a token | GET /orders needs a token
the timeout is not 30s | the timeout is 60s
读取超时是30秒 | 写入超时是60秒
send调用log | send调用post
"""


def pairs(table):
    return [line.split(" | ") for line in table.replace("\n    |", " |").strip().splitlines()]


def clash(old, new):
    rivals = ClashFinder(NO_CODE, [Memory("aaa", "aaa.md", old)])
    return next((each.how for each in rivals.clashes_with(Memory("bbb", "bbb.md", new))), None)


@pytest.mark.parametrize(
    ("first", "second", "how"),
    [
        (*pair, how)
        for table, how in [(OTHER_VALUES, CONTRADICTS), (REWORDED, RESEMBLES), (BOTH_TRUE, None)]
        for pair in pairs(table)
    ],
)
def test_two_claims_in_either_order(first, second, how):
    assert (clash(first, second), clash(second, first)) == (how, how)


@given(st.text(), st.text(alphabet="ab 1.`'\"=:是不的_#/’"))
def test_any_text_repeats_itself_and_compares_alike_both_ways(first, second):
    assert clash(first, first + " ") == REPEATS
    one, other = Gist(first), Gist(second)
    assert relation(one, other) == relation(other, one)


def test_the_command_exits_3_and_names_the_memory(app):
    first = app.remember("the timeout is 30s")
    refused = app.aletheia("remember", "the timeout is 60s", code=3)
    assert first in refused.stderr
    app.aletheia("remember", "the timeout is 60s", "--supersedes", first)
    assert [hit.memory.claim for hit in app.project.recall("timeout").hits] == [
        "the timeout is 60s"
    ]


def test_like_wording_about_another_declaration_is_no_conflict(app):
    app.remember("It gives up after 5 rounds", SEND)
    app.remember("It gives up after 251 rounds", CHECKSUM)
    with pytest.raises(Conflict):
        app.remember("It gives up after 4 rounds", SEND)


def test_a_claim_conflicts_with_one_whose_code_has_moved(app):
    app.remember(RETRIED, SEND)
    app.move("app/upload.py", "app/sending.py")
    with pytest.raises(Conflict):
        app.remember(RETRIED.replace("5", "3"), SEND.replace("upload.py", "sending.py"))


def test_distinct_facts_about_a_real_project_never_clash_even_without_their_anchors():
    data = Path(__file__).parents[2] / "bench/data/flask_memories.tsv"
    rivals = ClashFinder(NO_CODE, [])
    for row in data.read_text(encoding="utf-8").splitlines()[2:]:
        name, _, claim = row.split("\t")
        memory = Memory(name, name, claim)
        assert not any(rivals.clashes_with(memory))
        rivals.add(memory)


def test_a_claim_is_compared_with_a_bounded_number_and_still_finds_the_oldest(monkeypatch):
    claims = [f"The handler of route_{number} waits 30 seconds" for number in range(1_000)]
    rivals = ClashFinder(
        NO_CODE, [Memory(str(at), str(at), claim) for at, claim in enumerate(claims)]
    )
    compared = []
    monkeypatch.setattr(conflicts, "relation", lambda *two: compared.append(two) or relation(*two))
    assert not any(rivals.clashes_with(Memory("new", "new", claims[0].replace("_0", "_x"))))
    assert len(compared) < 100
    assert (
        next(rivals.clashes_with(Memory("new", "new", claims[0].replace("30", "9")))).other.id
        == "0"
    )
