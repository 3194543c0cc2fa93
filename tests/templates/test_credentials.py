import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_hooks_runtime.credentials import find, hard_coded_lines, is_credential, mask

RANDOM = "q7Zr2Lw9Xc4Vb8Nm3Kd6Hs1Tg5Yp0Uf" * 3
KEY_HEADER = "-----BEGIN RSA PRIVATE " + "KEY-----"
TOKENS = [
    "AKIA" + RANDOM[:16].upper(),
    "ghp_" + RANDOM[:36],
    "github_pat_" + RANDOM[:22] + "_" + RANDOM[:59],
    "glpat-" + RANDOM[:20],
    "sk-ant-" + "api03-" + RANDOM,
    "sk-proj-" + RANDOM,
    "sk-" + RANDOM[:48],
    "sk_live_" + RANDOM[:24],
    "xoxb-" + "1234567890-" + RANDOM[:24],
    "AIza" + RANDOM[:35],
    "npm_" + RANDOM[:36],
    "SG." + RANDOM[:22] + "." + RANDOM[:43],
    "eyJ" + RANDOM[:20] + ".eyJ" + RANDOM[:30] + "." + RANDOM[:43],
    "hooks.slack.com/" + "services/T0123ABCD/B0123ABCD/" + RANDOM[:24],
    "discord.com/api/" + "webhooks/123456/" + RANDOM[:60],
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:8])
def test_a_token_is_found_and_masked_wherever_it_stands(token):
    for form in ("{}", "é x='{}';", "a\\n{} b", "${{X:-{}}}", "x " * 150_000 + "{}"):
        text = form.format(token)
        assert token in [text[start:end] for _, start, end in find(text)]
        assert mask(text) == form.format("***")
    assert is_credential("ANYTHING", token)


@pytest.mark.parametrize(
    "text",
    [
        f"{KEY_HEADER}\n{RANDOM}\n",
        f'"private_key": "{KEY_HEADER}\\n{RANDOM}\\n"',
        f"{KEY_HEADER}\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,AB12\r\n\r\n{RANDOM}",
        f"postgres://app:{RANDOM[:12]}@db.internal.net/app",
        f"aws_secret_access_key = {RANDOM[:12]}/{RANDOM[:27]}",
        f'const apiKey: string = "{RANDOM[:32]}"',
        f"curl -H 'Authorization: Bearer {RANDOM[:32]}'",
    ],
    ids=range(7),
)
def test_other_sure_credentials(text):
    assert any(find(text))
    assert RANDOM[:12] not in mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-ant-" + "your-api-key-goes-in-here",
        f"task-{RANDOM[:40]}",
        f'if text.startswith("{KEY_HEADER}"): return parse(text)',
        "postgres://postgres:postgres@db.internal.net postgres://app:s3cr3t@localhost/app https://u:${PASS}@a.net",
        "http://localhost:3000/@vite/client",
        f'cache_key = "{RANDOM[:32]}"; public_key = "{RANDOM[:32]}"; key = "{RANDOM[:32]}"',
        f'"integrity": "sha512-{RANDOM}"',
        'token = "550e8400-e29b" + compute_sha256_of_base64_v2_payload',
        "secret: projects/123456/secrets/db-1/versions/2",
    ],
    ids=range(11),
)
def test_what_only_resembles_one_is_not_found(text):
    assert not any(find(text))


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD={} run", "PGPASSWORD='{}' psql", '{{"API_KEY": "{}", "x": 1}}', '{{\\"apiKey\\": \\"{}\\"}}',
        "run --token {} --fast", "run --api-key={}", "X-Api-Key: {}", "Bearer {}", "-H 'Authorization: Basic {}'",
        "https://me:{}@host/x", "redis://:{}@localhost", "https://a.net/?a=1&access_token={}&b=2", "https://a.net?sig={}",
        "https://hooks.slack.com/{}", "curl -u me:{} https://a.net", "mysql -u root -p{} db", "SECRET_KEY_BASE={}",
    ],
)  # fmt: skip
def test_a_value_is_masked_by_its_place_but_a_reference_is_not(form):
    assert mask(form.format("hunter2")) == form.format("***")
    for reference in ("$TOKEN", "${TOKEN}"):
        assert mask(form.format(reference)) == form.format(reference)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LEVEL", "1"), ("MAX_THINKING_TOKENS", "8000"), ("apiKeyHelper", "get-key"), ("GIT_AUTHOR_NAME", "Al"),
        ("CLAUDE_CODE_SKIP_BEDROCK_AUTH", "1"), ("CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "3600000"), ("PWD", "/a"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json"), ("SSH_AUTH_SOCK", "/tmp/a"), ("TOKEN_URL", "https://a.net"),
        ("Authorization", "Bearer ${TOKEN}"), ("API_KEY", ""), ("TOKEN", "$(gh auth token)"), ("sortKey", "name"),
    ],
)  # fmt: skip
def test_ordinary_settings_stay(name, value):
    assert not is_credential(name, value)
    for text in (f"{name}={value}", f'"{name}": "{value}"'):
        assert mask(text) == text


def test_credentials_by_name_or_shape():
    assert is_credential("GITHUB_TOKEN", "abc") and is_credential("Authorization", "Bearer abc")
    assert is_credential("DATABASE_URL", "postgres://a:b1@c/d")
    assert not is_credential("API_KEY", "your-key-here")


def test_hard_coded_lines():
    lines = ['password = "hunter22"', "password = read()", 'TOKEN_KEY = "auth_token"', 'password: "Enter password"']
    assert hard_coded_lines("\n".join([*lines, TOKENS[1]])) == {0, 4}


@given(st.lists(st.sampled_from([*"\"'\\=:@$ {}\nİ\ud800", "://", "token", "Bearer ", "--", "key", RANDOM[:24]])))
def test_a_token_never_survives_any_surroundings(parts):
    text = f"{''.join(parts)} {TOKENS[1]} {''.join(parts)}"
    assert any(find(text))
    assert TOKENS[1] not in mask(text)


@pytest.mark.parametrize(
    "text",
    ["redis-cli -a %s ping", "echo %s | docker login --password-stdin", "npm set _authToken %s", "The password is %s"],
)
def test_a_password_is_masked_by_the_words_around_it(text):
    assert mask(text % "hunter22") == text % "***"


@pytest.mark.parametrize(
    "form",
    [
        "KEY=%s run", "export PASS='%s'", "ADMIN_PW=%s", "${DB_PASSWORD:-%s}", 'os.getenv("API_KEY", "%s")',
        'run(["--password", "%s"])', "TOKEN=$(login password=%s )", 'OTLP_HEADERS="a=b,x-honeycomb-team=%s"',
        '"apiKeyHelper": "echo \\"%s\\""', """"apiKeyHelper": "sh -c 'echo -n %s'\"""",
    ],
)  # fmt: skip
def test_a_short_word_is_masked_by_its_place(form):
    assert mask(form % "abc") == form % "***"


@pytest.mark.parametrize(
    "text",
    [
        "PASS: all is well", '"credentials": {', '"requireAuth": true,',
        "--set KEY=VALUE", "sorted(a, key=len)", "PASS=$((PASS + 1))", "${TOKEN:-}",
        "${TOKEN:?is not set}", '"apiKeyHelper": "echo $API_KEY"', '"apiKeyHelper": "op read op://a/b"',
        'HEADERS="anthropic-beta: context1m2025,Authorization=Bearer $TOKEN"', '"a": "--token", "b": "c"',
    ],
)  # fmt: skip
def test_what_only_stands_in_such_a_place_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit", ["token=", "--token=", "token=$(", "token=${a:-", "token=/a.", "cookie:", "://a/webhook/"]
)
def test_a_repeated_name_is_searched_under_a_cap_on_processor_time(world, unit):
    code = (
        "import sys; from claude_hooks_runtime.credentials import *; text = sys.stdin.read(); "
        "mask(text); hard_coded_lines(text); print('done')"
    )
    text = unit * (900_000 // len(unit))
    done = world.call("sh", "-c", 'ulimit -t 20; exec "$@"', "sh", sys.executable, "-c", code, stdin=text)
    assert (done.stdout, done.stderr) == ("done\n", "")
