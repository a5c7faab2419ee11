"""Every fake secret is put together at run time, so that no scanner trips on this file."""

import random
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aletheia.errors import AletheiaError
from aletheia.text.credentials import find, redact, redact_eagerly


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


HEX = "0123456789abcdef"
WEAK = "hunter" + "2"
SELF_EVIDENT = [
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + noise(64),
    "-----BEGIN OPENSSH "
    + "PRIVATE KEY-----\n"
    + noise(64)
    + "\n-----END OPENSSH PRIVATE KEY-----",
    "AK" + "IA" + noise(16, string.ascii_uppercase),
    "gh" + "p_" + noise(36),
    "github" + "_pat_" + noise(60),
    "xo" + "xb-" + "1234567890-" + noise(24),
    "sk" + "-ant-api03-" + noise(80),
    "sk" + "_live_" + noise(24),
    "AI" + "za" + noise(35),
    "gl" + "pat-" + noise(20),
    "np" + "m_" + noise(36),
    "ey" + "J" + noise(20) + ".ey" + "J" + noise(30) + "." + noise(43),
    "Bear" + "er " + noise(40),
    "hooks.slack" + ".com/services/T01/B02/" + noise(24),
]
IN_CONTEXT = [
    ("the password is {}", WEAK),
    ("The password for the staging database is {}.", "Tr0ub4dor" + "&3"),
    ("set the password DB_PASSWORD={}", WEAK),
    ("DB_PASSWORD={} make run", "s3cr3t" + "Pa55"),
    ('password = "{}"', "sword" + "fish"),
    ('{{"password": "{}"}}', "correct-horse" + "-battery"),
    ("postgres://app:{}@db/shop", WEAK),
    ("API_KEY={}", noise(32, HEX)),
    ("STRIPE_KEY: {}", noise(24)),
    ("use the api key {} for staging", noise(32)),
    ("aws_secret_access_key = {}", noise(13) + "/" + noise(7) + "/" + noise(18)),
    ("SECRET_KEY = '{}'", noise(50, string.ascii_lowercase + string.digits + "!@#^&*(-_=+)")),
    ("the deploy token is `{}`", noise(40, HEX)),
    ("curl https://example.com/?token={}&page=2", noise(24)),
    ("clientSecret: '{}'", noise(28, string.ascii_letters)),
    ("数据库密码是{}，不要外传", WEAK),
    ("İİİ password: {}", WEAK),
]
ORDINARY = f"""
the token is signed with HS256
The token is HS256-signed and the secret is base64-encoded
reads API_KEY from the environment
password hashing uses bcrypt
The password is argon2id-hashed, and the secret is 32-byte
The password is required, and the token is refreshed every 15 minutes
Token handling was fixed in {noise(40, HEX)}
symbol:auth.py::issue_token@{noise(16, HEX)}
file:config/secret.yaml@{noise(64, HEX)}
file:deploy/token@{noise(64, HEX)}
The cache key is {noise(32, HEX)}
SECRET_KEY = os.environ["SECRET_KEY"]
password = request.form.get("password")
token: ${{{{ secrets.GITHUB_TOKEN }}}}
The token is `OAuth2PasswordBearer`, and the secret is `settings.jwt_secret_v2`
The secret is /run/secrets/db_password1
The private key is Ed25519, and the password is `user_password`
API_KEY=<your-key-here> and password=********
Clients send Authorization: Bearer <token>
DATABASE_URL looks like postgres://user:password@host:5432/db or redis://:${{PASS}}@host
GitHub tokens start with ghp_ and Stripe keys with sk_live_
Run the task-scheduler-integration-tests-v2 job, not sk-learn
MAX_TOKENS = 100000, and the token is 128-bit
The CSRF token is X-CSRF-Token, and the access key is AWS_ACCESS_KEY_ID
connect(password=password, token=access_token)
登录令牌由IssueToken签发，密码是bcrypt哈希
""".strip().splitlines()


@pytest.mark.parametrize(
    ("wording", "secret"),
    [*(("deploy with {} today", secret) for secret in SELF_EVIDENT), *IN_CONTEXT],
    ids=range(len(SELF_EVIDENT) + len(IN_CONTEXT)),
)
def test_a_secret_is_found_and_redacted(wording, secret):
    text = wording.format(secret)
    assert find(text)
    assert "[redacted]" in redact(text)
    assert not any(secret[at : at + 6] in redact(text) for at in range(len(secret) - 5))
    assert secret[-2:] not in redact(text).partition("[redacted]")[2][:3]


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_talk_of_secrets_is_no_secret(text):
    assert find(text) is None


def test_no_claim_about_a_real_project_is_taken_for_a_secret():
    data = Path(__file__).parents[1] / "bench/data/flask_memories.tsv"
    assert [row for row in data.read_text(encoding="utf-8").splitlines() if find(row)] == []


@pytest.mark.parametrize("alphabet", [HEX, string.ascii_letters + string.digits + "+/"])
def test_nearly_every_random_key_is_found(alphabet):
    keys = [noise(32, alphabet, seed) for seed in range(200)]
    assert sum(bool(find(f"api_key={key}")) for key in keys) >= 198
    assert sum(key not in redact_eagerly(f"try {key} instead") for key in keys) >= 190


@pytest.mark.parametrize("text", ["my password is swordfish", "mysql --password=swordfish shop"])
def test_redact_errs_towards_removing(text):
    assert "swordfish" not in redact_eagerly(text)


def test_an_ordinary_prompt_is_left_alone():
    prompt = "Fix the token refresh in app/auth/SessionTokenRefresher.java: the password is ignored"
    assert redact_eagerly(prompt) == prompt


@given(
    st.lists(st.sampled_from(["password", "token", " is ", "=", '"', " ", "\n", "é", WEAK, "&"]))
)
def test_whatever_is_found_is_redacted(parts):
    text = "".join(parts)
    assert not find(text) or "[redacted]" in redact(text)


@pytest.mark.parametrize(
    "unit", ["eyJ-", "sk-", "://a:", "a", "key ", "token=", "-----BEGIN ", "SG.a", "Ab"]
)
def test_a_long_repetitive_body_is_no_secret(unit):
    assert find("PRIVATE KEY @ " + unit * (65_536 // len(unit))) is None


def test_remember_refuses_a_secret_anywhere_unless_forced(app):
    secret = SELF_EVIDENT[3]
    for options in ({"body": secret}, {"tags": [secret]}):
        with pytest.raises(AletheiaError, match="credential"):
            app.remember("Deploys need a token", **options)
    refused = app.aletheia("remember", f"Deploys use {secret}", code=1)
    assert secret not in refused.stderr
    assert app.remember(f"Deploys use {secret}", force=True)
