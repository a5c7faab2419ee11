"""Text is read right or refused by name, and never garbled."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aletheia.store import memory_file
from aletheia.store.yaml_header import MalformedMemory
from aletheia.text import decoding

WESTERN = [
    "Le téléversement est réessayé 5 fois",
    "«\xa0Été chaud\xa0» est créé\xa0!",
    "Die Größe wird nach dem Öffnen geprüft",
    "¿Por qué falla? Está vacío",
    "A conexão não é reutilizada após exceções",
    "Køen tømmes før nedlukning",
    "Älä käytä välimuistia, määrä on pieni",
    "La priorità è più alta",
    "Það er þörf á að endurræsa",
    "The timeout is 30 µs at 20 °C ± 2, see § 3",
    "Don’t call “flush” twice – it costs 5 €…",
]
OTHER_SCRIPTS = [
    ("gbk", "gb18030", "上传失败后重试五次"),
    ("gbk", "", "send 重试 5 次"),
    ("big5", "big5", "上傳失敗後重試五次"),
    ("shift_jis", "cp932", "設定は起動時に読む"),
    ("shift_jis", "cp932", "キャッシュ"),
    ("euc_kr", "cp949", "업로드는 다섯 번 재시도한다"),
    ("cp1251", "cp1251", "Кэш хранится в Redis"),
    ("utf-16-le", "UTF-16 with no BOM", "Uploads are retried"),
]


def file_with(claim, encoding):
    body = "The rest of this memory is in plain English.\n" * 10
    return f'---\nclaim: "{claim}"\nconfidence: 0.8\n---\n{body}'.encode(encoding)


@given(st.sampled_from([b"", codecs.BOM_UTF8]), st.text(st.characters(codec="utf-8")), st.binary())
def test_a_stray_byte_is_latin_1_as_stored_seals_expect(bom, text, noise):
    raw = b"#" + noise + text.encode() + noise
    escaped = raw.decode("utf-8", "surrogateescape")
    expected = escaped.translate({0xDC00 + byte: byte for byte in range(0x80, 0x100)})
    assert decoding.decode(bom + raw) == expected.replace("\r\n", "\n")


@given(st.sampled_from([codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE]), st.binary())
def test_utf16_is_read_even_if_it_is_broken(bom, rest):
    expected = (bom + rest).decode("utf-16", "replace")
    assert decoding.decode(bom + rest) == expected.replace("\r\n", "\n")
    assert not decoding.is_binary(bom + rest)


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "utf-16-le", "utf-16-be"])
def test_nothing_is_called_absent_that_an_uncertain_file_may_have(app, encoding):
    bans = [r"eval\(x\)$", "秘密", r"\p{Han}", "密码"]
    memories = [app.remember(f"Ban {ban}", f"absent:*.py::{ban}", force=True) for ban in bans]
    app.write("legacy.py", "eval(x)\r\n# 秘密\r\n".encode(encoding))
    assert [app.freshness(memory) for memory in memories] == [*["stale"] * 3, "verified"]


@given(
    st.sampled_from(["gbk", "big5", "cp932", "euc_jp", "cp949", "cp1251", "cp1252", "utf-16-be"]),
    st.text("秘密設定はキ업로Кэшéß€ (x)\n", min_size=1),
    st.sampled_from([1, 300]),
)
def test_the_true_text_of_an_uncertain_file_is_among_its_readings(encoding, text, lines):
    raw = ("# coding: cp1252\n" * lines + text).encode(encoding, "ignore")
    if decoding.is_uncertain(raw):
        assert raw.decode(encoding).encode() in decoding.readings(raw)


@pytest.mark.parametrize(
    "raw", [b"", "秘密".encode(), "秘密\n".encode("utf-16"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"]
)
def test_unicode_and_binary_files_are_not_uncertain(raw):
    assert not decoding.is_uncertain(raw)


@pytest.mark.parametrize("claim", WESTERN)
def test_a_western_memory_file_keeps_its_claim_through_an_edit(claim):
    raw = file_with(claim, "cp1252")
    assert memory_file.read(raw)["claim"] == claim
    fields = memory_file.read(memory_file.edit(raw, {"tags": ["上传"]}))
    assert (fields["claim"], fields["tags"]) == (claim, ["上传"])


def test_a_stray_byte_does_not_spoil_a_chinese_memory():
    fields = memory_file.read(file_with("上传失败后重试五次", "utf-8") + b"caf\xe9")
    assert fields["claim"] == "上传失败后重试五次"
    assert fields["body"].endswith("café")


@pytest.mark.parametrize(("encoding", "name", "claim"), OTHER_SCRIPTS)
def test_a_memory_file_in_another_encoding_is_refused_by_name(encoding, name, claim):
    with pytest.raises(MalformedMemory, match=f"{name}.*save it as UTF-8"):
        memory_file.read(file_with(claim, encoding))


def test_verify_names_a_memory_saved_as_gbk(app):
    app.write(".aletheia/memories/by-hand.md", file_with("上传失败后重试五次", "gbk"))
    done = app.aletheia("verify", code=1)
    assert "by-hand.md:1: it is not UTF-8 but perhaps gb18030" in done.stdout + done.stderr


@pytest.mark.parametrize("arguments", [["-"], ["Uploads are retried", "--body", "-"]])
@pytest.mark.parametrize(
    ("claim", "encoding"), [("上传失败", "gbk"), ("café", "cp1252"), ("plain", "utf-16-le")]
)
def test_remember_refuses_input_that_is_not_utf8(app, arguments, claim, encoding):
    piped = f'{{"claim": "{claim}"}}\n'.encode(encoding)
    assert "send it as UTF-8" in app.aletheia("remember", *arguments, stdin=piped, code=1).stderr
    assert app.project.verify() == []


def test_remember_reads_utf16_with_a_bom(app):
    app.aletheia("remember", "-", stdin='{"claim": "上传失败"}\r\n'.encode("utf-16"))
    assert [verdict.memory.claim for verdict in app.project.verify()] == ["上传失败"]


def test_the_hook_reads_a_bom_and_logs_an_event_that_is_not_unicode(app):
    memory_id = app.remember("上传失败后重试五次")
    fields = {"hook_event_name": "UserPromptSubmit", "prompt": "上传失败后重试"}
    event = json.dumps(fields, ensure_ascii=False)
    for encoding in ("utf-8-sig", "utf-16"):
        assert memory_id in app.aletheia("hook", stdin=event.encode(encoding)).stdout
    assert app.aletheia("hook", stdin=event.encode("gbk")).stdout == ""
    assert "the event is not valid UTF-8" in app.read(".git/aletheia/state/hook.log")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gbk", "上传失败后重试五次"), ("shift_jis", "設定は起動時に読む"), ("cp1252", WESTERN[-1])],
)
def test_a_legacy_source_is_quoted_legibly_and_its_changes_are_shown_so(app, encoding, text):
    source = f'def fail(job):\n    report(job, "{text}", 5)\n'
    app.write("legacy.py", source.encode(encoding))
    memory = app.remember("fail reports the job", cite=["legacy.py:2"])
    assert text in app.read(f".aletheia/memories/{memory}.md")
    assert app.freshness(memory) == "verified"
    app.write("legacy.py", source.replace("5)", "6)").encode(encoding))
    assert f'+ report(job, "{text}", 6)' in app.aletheia("get", memory, code=None).stdout
