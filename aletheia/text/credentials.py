"""Recognising secrets, which must never reach a shared file or any output."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile

REDACTED = "[redacted]"
_PRIVATE_KEY = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?s:.*?)(?:-----END[A-Z0-9 ]{0,40}-----|\Z)"
# What its shape alone gives away: the kind, its literal prefixes, and a pattern for the rest.
_SHAPES = (
    ("a private key", "-----BEGIN ", _PRIVATE_KEY),
    ("an AWS key", "AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    ("a GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", r"[A-Za-z0-9]{20,}"),
    ("a GitHub token", "github_pat_", r"\w{20,}"),
    ("a Slack token", "xox", r"[a-z]-(?=[\w-]{0,40}\d)[\w-]{10,}"),
    ("a Slack token", "xapp-", r"(?=[\w-]{0,40}\d)[\w-]{10,}"),
    ("a webhook's address", "hooks.slack.com/services/", r"[\w/]{20,}"),
    ("a webhook's address", "discord", r"(?:app)?\.com/api/webhooks/\d+/[\w-]{20,}"),
    ("an API key", "sk-|glpat-|pypi-", r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}"),
    ("an API key", "sk_live_|rk_live_|sk_test_|rk_test_|whsec_", r"[^\W_]{16,}"),
    ("an API key", "AIza|ya29.|GOCSPX-", r"[\w-]{25,}"),
    ("an API key", "npm_|hf_|gsk_|shpat_|dop_v1_|xai-|hvs.", r"[A-Za-z0-9]{24}[\w-]*"),
    ("an API key", "SG.", r"[\w-]{20,}+\.[\w-]{20,}"),
    ("a signed token", "eyJ", r"(?<!-eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    ("a bearer token", "Bearer |bearer ", r"(?=[\w+/.=-]{0,200}\d)[\w+/.=-]{20,}"),
    ("a bearer token", "Authorization: Basic ", r"[\w+/]{12,}=*"),
)
_PREFIXES = [(kind, each, rest) for kind, prefixes, rest in _SHAPES for each in prefixes.split("|")]
# The lines after a private key's heading, which no shape would tell from any other base64.
_KEY_LINES = (
    r"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY.*\n(?:.*\n){0,3}?)"
    r"((?:.*?[A-Za-z0-9+/]{40}.*\n?)+(?:(?!.*-----END).*\n(?=.*-----END))?)"
)
_IN_URL = r"://[^\s/:@]{0,100}:([^\s/@]{3,200})@"

_PASSWORDS = ("password", "passwd", "passphrase", "pwd", "_pass", "密码", "口令")
_KEYS = ("secret", "token", "key", "credential", "_auth", "密钥", "令牌")
_KINDS_OF_KEY = ("api", "access", "secret", "private", "auth", "sign", "crypt", "account", "licen")
_LINKS = (":=", "=>", "=", ":", "：", "是", "为", "is ", "was ", "to ")
_QUOTES = ("'", '"', "`")
_LOWER_CASE = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")
# A name, a lookup, a placeholder or an algorithm tells of a secret, which is worth remembering.
_NO_SECRET = (
    r"^[$<{%*~.]|^/[a-z]+/|^[\w.]+[(\[]|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^\w+://|\.\.\.|^\d+-[a-z]"
    r"|(?i:xxx|^your|^\[?redacted|^placeholder|^pass(?:word|wd)?$|^(?:none|null|true|false)$"
    r"|^(?:base|sha3?|md|aes|argon|pbkdf|hmac|oauth|uuid|utf|rsa|[hepr]s|ed|x|u?int)[-_]?v?\d)"
)
_WORDS = r"(?:[A-Za-z]+\d{0,3}[-_./:])+[A-Za-z]+\d{0,3}|[a-z]+(?:[A-Z][a-z]+\d{0,3}){2,}"


def find(text: str) -> str | None:
    """Return the kind of credential that `text` seems to hold, if any."""
    return next((kind for kind, _, _ in _secrets(text, eager=False)), None)


@lru_cache(maxsize=4096)
def redact(text: str) -> str:
    """Return `text` without what `find` would refuse."""
    return _without_secrets(text, eager=False)


def redact_eagerly(text: str) -> str:
    """Return `text` without anything that may be a secret, as a false alarm costs one word."""
    return _without_secrets(text, eager=True)


def without_key_lines(text: str) -> str:
    """Redact each line of the private keys in a whole file, before any is shown on its own."""
    return re.sub(_KEY_LINES, lambda key: key[1] + re.sub(r"\S.*", REDACTED, key[2]), text)


def _without_secrets(text: str, eager: bool) -> str:
    kept, at = [], 0
    for start, end in sorted(secret[1:] for secret in _secrets(text, eager)):
        if start >= at:
            kept += [text[at:start], REDACTED]
        at = max(at, end)
    return "".join([*kept, text[at:]])


def _secrets(text: str, eager: bool) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each secret; if `eager`, of each doubtful one too."""
    for kind, prefix, rest in _PREFIXES:
        if prefix in text:  # so that most runs compile none of the patterns
            boundary = r"\b" if prefix[0].isalpha() else ""
            for match in re.finditer(boundary + re.escape(prefix) + rest, text, re.ASCII):
                yield kind, *match.span()
    if "://" in text and "@" in text:
        for match in re.finditer(_IN_URL, text):
            if eager or not re.search(_NO_SECRET, match[1]):
                yield "a password in a URL", *match.span(1)
    yield from _labelled(text, eager)
    if eager and any(len(chunk) >= 20 and _is_random(chunk) for chunk in text.split()):
        for match in re.finditer(r"[A-Za-z0-9+/_-]{20,}=*", text):
            if _is_random(match[0]):
                yield "a random string", *match.span()


def _labelled(text: str, eager: bool) -> Iterator[tuple[str, int, int]]:
    """Yield the secrets that follow a word such as "password"."""
    lower = text.translate(_LOWER_CASE)  # unlike lower(), it moves no character
    for label in (*_PASSWORDS, *_KEYS):
        end = 0
        while (at := lower.find(label, end)) >= 0:
            end = at + len(label)
            if label == "key" and not _is_secret_kind_of_key(text, lower, at):
                continue
            link, quote, start, value = _value_after(text[end : end + 400])
            if len(value) > 3 and _is_secret(value, link, quote, label in _PASSWORDS, eager):
                yield "a password or key", end + start, end + start + len(value)
            if len(value) > 100:  # or a text of nothing but labels is read hundreds of times
                end += start + len(value)


def _is_secret_kind_of_key(text: str, lower: str, at: int) -> bool:
    """Tell `API key` and `STRIPE_KEY` from the key of a dictionary or a cache."""
    before = lower[max(0, at - 12) : at]
    return text.endswith("_KEY", 0, at + 3) or any(kind in before for kind in _KINDS_OF_KEY)


def _value_after(text: str) -> tuple[str, str, int, str]:
    """Split what follows a label into a link such as `=`, a quote, an offset and the value."""
    rest = text.removeprefix("_KEY").removeprefix("_key").lstrip("\"'`]").lstrip(" \t")
    if rest.startswith(("for ", "of ")) and 0 < (verb := rest.find(" is ")) < 50:
        rest = rest[verb + 1 :]
    link = next((link for link in _LINKS if rest.startswith(link)), "")
    if not link and not text.startswith(" "):
        return "", "", 0, ""
    rest = rest[len(link) :].lstrip(" \t:")
    quote = rest[0] if rest.startswith(_QUOTES) else ""
    if quote:
        rest = rest[1:]
        value = rest.partition(quote)[0]
    else:
        value = "".join(takewhile(lambda char: "!" <= char <= "~", rest))
        for separator in "&;":  # as in a URL or a connection string, which go on with `name=`
            head, _, tail = value.partition(separator)
            value = head if "=" in tail else value
        value = value.rstrip(".,;?)\"'`")
    return link.strip(), quote, len(text) - len(rest), value


def _is_secret(value: str, link: str, quote: str, is_password: bool, eager: bool) -> bool:
    """Tell whether the value that follows a label is a secret, rather than talk about one."""
    if eager and _may_be_secret(value, link, quote, is_password):
        return True
    is_plain_word = value.replace("-", "").isalpha() and not quote and len(value) < 16
    if is_plain_word or " " in value or re.search(_NO_SECRET, value):
        return False
    if len(value) >= 16 and _is_random(value):
        return bool(link) or len(value) not in (40, 64)  # those may be a commit's id or a seal
    if not link:
        return False
    is_mixed = _has_digit(value) and any(map(str.isalpha, value))
    if _is_assignment(link) and quote in ("'", '"'):
        return is_password or len(value) >= (10 if is_mixed else 20)
    if re.fullmatch(_WORDS, value):
        return False
    if is_password:
        has_symbol = any(char in "!@#$%^*" for char in value)
        return len(value) > 5 and (is_mixed or has_symbol or value.isdigit())
    return is_mixed and len(value) >= 10


def _may_be_secret(value: str, link: str, quote: str, is_password: bool) -> bool:
    """Apply the looser test for redacting, where a false alarm costs only a word of a prompt."""
    if link == "=" or (link and quote):
        return True
    if is_password and _is_assignment(link):
        return True
    if is_password and link in ("is", "was") and not value.endswith(("ed", "ing")):
        return True
    return len(value) > 5 and _has_digit(value)


def _is_assignment(link: str) -> bool:
    return bool(link) and not link.isalpha()


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_random(value: str) -> bool:
    """Tell whether digits, capitals and small letters alternate more often than in any name."""
    shape = "".join(_shape_of(char) for char in value if char.isalnum())
    changes = sum(before != after for before, after in pairwise(shape))
    word_starts = shape.count("Aaa")
    return len(shape) >= 14 and changes - 1.5 * word_starts >= 0.24 * len(shape)


def _shape_of(char: str) -> str:
    if char.isdigit():
        return "0"
    return "A" if char.isupper() else "a"
