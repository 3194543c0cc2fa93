"""The forms of issued credentials, as data."""

# What it is, the texts that it can start with, and a pattern for the rest.
TOKENS = (
    ("AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{30,}"),
    ("GitHub token", "github_pat_", r"\w{30,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt-", r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"),
    ("Anthropic API key", "sk-ant-", r"[\w-]{20,}"),
    ("OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", r"[\w-]{20,}"),
    ("API key", "sk-", r"(?:or-v1-)?[A-Za-z0-9]{32,}"),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{20,}"),
    ("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"\d[A-Za-z0-9-]{14,}"),
    ("Google API key", "AIza", r"[\w-]{35,}"),
    ("Google OAuth secret", "GOCSPX- ya29.", r"[\w-]{24,}"),
    ("npm token", "npm_", r"[A-Za-z0-9]{36,}"),
    ("PyPI token", "pypi-AgE", r"[\w-]{40,}"),
    ("Hugging Face token", "hf_", r"[A-Za-z0-9]{34,}"),
    ("SendGrid key", "SG.", r"[\w-]{20,24}\.[\w-]{40,}"),
    ("Docker Hub token", "dckr_pat_", r"[\w-]{24,}"),
    ("DigitalOcean token", "dop_v1_ doo_v1_", r"[a-f0-9]{64}"),
    ("Shopify token", "shpat_ shpss_ shpca_", r"[a-fA-F0-9]{32}"),
    ("API key", "gsk_ xai- pplx- lin_api_ ntn_ sbp_", r"[A-Za-z0-9]{40,}"),
    ("Vault token", "hvs.", r"[\w-]{24,}(?<![a-z_]{12})"),
    ("age secret key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    ("JSON Web Token", "eyJ", r"[A-Za-z0-9]{10}[\w-]{0,1000}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
    ("Slack webhook URL", "hooks.slack.com/", r"(?:services|workflows|triggers)/T\w+/[\w/]{20,}"),
    ("Discord webhook URL", "discord.com/api/webhooks/", r"\d+/[\w-]{30,}"),
    ("Discord webhook URL", "discordapp.com/api/webhooks/", r"\d+/[\w-]{30,}"),
)

# The header alone is no secret: code that reads keys holds it too.
PRIVATE_KEY = (
    r"PRIVATE KEY(?: BLOCK)?-----"
    # Quotes, line breaks (which may be escaped, as in JSON) and lines such as `Proc-Type: …`.
    r"(?:[\s\"'+,]|\\[rn]|[A-Z][\w-]{2,20}: [^\n\\]{0,80}(?=[\n\\])){0,80}"
    r"([A-Za-z0-9+/]{20}[A-Za-z0-9+/=\s\\\"',]*[A-Za-z0-9+/=])"
)

# Its groups are the password and the host.
URL_PASSWORD = r"://[^\s/:@\"'<>]{0,200}:([^\s/\"'<>]{1,200})@([\w.\[\]-]+)"

# Words of a name such as DB_PASSWORD or apiKey. These mark a credential wherever they stand,
STRONG_WORDS = (
    *("token", "secret", "password", "passwd", "passphrase", "passcode", "credential"),
    *("credentials", "apikey", "accesskey", "privatekey", "secretkey", "dbpass"),
    *("pgpass", "sshpass"),
)
# these only at the end,
LAST_WORDS = {
    *("auth", "authorization", "cookie", "creds", "jwt", "key", "pass", "pat", "psk", "pw", "pwd"),
    *("signature", "webhook"),
}
LAST_PAIRS = {"api keys", "honeycomb team", "webhook url"}
# where words such as these may still follow,
VARIANT_WORDS = {
    *("b64", "backup", "base64", "dev", "live", "local", "new", "old", "prod", "production"),
    *("staging", "test", "value"),
}
# and a last word such as these shows that the value only describes one.
DESCRIBING_WORDS = {
    *("algorithm", "arn", "budget", "cmd", "command", "count", "dir", "disabled", "enabled"),
    *("endpoint", "env", "expiration", "expires", "expiry", "field", "file", "filename", "format"),
    *("header", "helper", "host", "id", "ids", "kind", "label", "length", "lifetime", "limit"),
    *("manager", "max", "method", "min", "mode", "ms", "name", "path", "pattern", "policy"),
    *("prefix", "provider", "ref", "regex", "region", "required", "scope", "seconds", "size"),
    *("source", "stdin", "store", "threshold", "timeout", "ttl", "type", "uri", "url", "usage"),
    *("user", "username", "var", "variable", "version"),
}
# The last words of headers whose values can look issued, but are not.
PLAIN_HEADER_WORDS = {"accept", "agent", "beta", "dataset", "encoding", "model", "project"}
# Kinds of keys and tokens that are no secret.
PUBLIC_KINDS = {
    *("cache", "foreign", "hash", "host", "hot", "idempotency", "lookup", "max", "next", "object"),
    *("page", "partition", "primary", "project", "pub", "public", "publishable", "routing", "row"),
    *("s3", "site", "sort", "storage", "translation", "unique"),
}

PLACEHOLDER_PARTS = (
    *("example", "placeholder", "changeme", "change-me", "change_me", "redacted", "dummy"),
    *("your_", "your-", "replace_", "replace-", "xxxxxx", "***", "..."),
)
STOCK_PASSWORDS = {"mypassword", "passwd", "password", "postgres", "secret"}
