"""Recognising secrets, which must never reach a file that is committed or replayed to an agent."""

from __future__ import annotations

import re

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END[A-Z ]*-----|\Z)",
    "an AWS key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    "a Slack token": r"\bxox[abeprs]-[A-Za-z0-9-]{10,}|hooks\.slack\.com/services/[\w/]{20,}",
    "an API key": (
        r"\b(?:(?:sk|glpat|pypi)-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}"
        r"|AIza[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,}|SG\.[\w-]{20,}\.[\w-]{20,})"
    ),
    "a signed token": r"\beyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    "a bearer token": r"\b(?:Bearer|Basic) (?=[\w+/.=-]{0,200}\d)[\w+/.=-]{20,}",
    "a password in a URL": r"(?<=://)[^\s/:@]{0,100}:(?![$<{*%]|pass(?:word)?@)[^\s/@]{3,200}(?=@)",
}
_KNOWN = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_ASSIGNED = re.compile(
    r"(?i)(?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|private|secret)[ _-]?key|密码)"
    r"[\"']?\s{0,3}(?P<link>[:=：是]|is\b)\s{0,3}(?P<quote>[\"'`]?)(?P<value>[!#-&(-+\--_a-~]{6,})"
)
# A name, a lookup or a placeholder says where a secret is, which is worth remembering.
_NOT_A_VALUE = re.compile(r"^[$<{%*/]|[(\[]|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^\w+(?:[./]\w+)+$")
_ALGORITHM = re.compile(r"(?i)^(?:base|sha|aes|argon|pbkdf|hmac|oauth|uuid|utf|[her]s)-?v?\d|^\d+-")


def find(text: str) -> str | None:
    """What kind of credential `text` seems to hold, if any."""
    for kind, shape in _KNOWN.items():
        if shape.search(text):
            return kind
    return "a password or key" if any(map(_is_secret, _ASSIGNED.finditer(text))) else None


def redact(text: str) -> str:
    for shape in _KNOWN.values():
        text = shape.sub("[redacted]", text)
    return _ASSIGNED.sub(
        lambda match: (
            match[0].replace(match["value"], "[redacted]") if _is_secret(match) else match[0]
        ),
        text,
    )


def _is_secret(match: re.Match[str]) -> bool:
    value = match["value"].rstrip(".;)")
    if _NOT_A_VALUE.search(value) or _ALGORITHM.search(value):
        return False
    if re.search(r"[A-Za-z]", value) and re.search(r"\d", value):
        return len(value) >= (7 if "pass" in match[0].lower() else 10)
    is_assigned = match["link"] in ":=" and bool(match["quote"])
    return is_assigned and (len(value) >= 20 or match[0].lower().startswith("passw"))
