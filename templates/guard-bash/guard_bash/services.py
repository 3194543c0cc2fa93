"""Statements sent to databases, and the API calls that a pattern cannot tell apart."""

from __future__ import annotations

import re

from claude_hooks_runtime.shell.run import Options
from guard_bash import places
from guard_bash.hook import is_test_database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run
    from guard_bash.hook import Judge

_SQL_DATA = r"'[^']*'|\"[^\"]*\"|--\s.*|/\*[\s\S]*?\*/"
_SQL_HARM = (
    r"^\s*(drop\s+(?:database|schema|table|keyspace|owned|tablespace)\b|truncate\b|alter\s+table\b.*\bdrop\s+column\b"
    r"|(?:delete\s+from|update\s+\S+\s+set)\b(?!.*\b(?:where(?!\s+(?:1\s*=\s*1|true|1)\s*$)|limit)\b))"
)
_MONGO_HARM = r"\.(dropDatabase|drop)\s*\(|\.(deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)"
_REDIS_HARM = r"^\s*(flushall|flushdb)\b"
_STATEMENT_FLAGS = "-c --command -e --execute -q -Q --query --eval -cmd"
_HARMFUL_WORDS = ("drop", "truncate", "delete", "update", "remove", "flush")


def check(judge: Judge, run: Run) -> None:
    if run.program in ("gh", "curl"):
        _request(judge, run)
    elif not is_test_database(run) and not _is_scratch_file(judge, run) and (harm := _harmful_statement(run)):
        judge.flag("database", run, harm)


def _is_scratch_file(judge: Judge, run: Run) -> bool:
    if run.program not in ("sqlite3", "duckdb"):
        return False
    name = "".join([arg for arg in run.args if arg[:1] != "-"][:1])
    return not name or judge.places.of(run.path(name)) == places.DISPOSABLE


def _harmful_statement(run: Run) -> str:
    options = Options(run.args, _STATEMENT_FLAGS)
    text = ";\n".join([*options.values(_STATEMENT_FLAGS), *options.operands, run.stdin]).lower()
    if not any(word in text for word in _HARMFUL_WORDS):
        return ""
    if run.program.startswith("mongo"):
        found = re.search(_MONGO_HARM, re.sub(_SQL_DATA, "x", text), re.IGNORECASE)
        return found[1] or found[2] if found else ""
    if run.program.endswith("-cli"):
        found = re.search(_REDIS_HARM, run.stdin, re.IGNORECASE | re.MULTILINE)
        return found[1] if found else ""
    statements = re.sub(_SQL_DATA, lambda data: "x" if data[0][0] in "'\"" else " ", text).split(";")
    for statement in statements:
        if found := re.search(_SQL_HARM, re.sub(r"^\s*\\.*", "", statement, flags=re.MULTILINE), re.DOTALL):
            return " ".join(found[1].upper().split()[:2])
    return ""


def _request(judge: Judge, run: Run) -> None:
    options = Options(run.args, "-X --request --method -H --header")
    if options.value("-X --request --method").upper() != "DELETE":
        return
    for url in options.operands:
        _, is_repository, rest = url.partition("repos/")
        if is_repository and (rest.strip("/").count("/") == 1 or rest.endswith("/protection")):
            judge.flag("publishing", run, "DELETE of a repository or its protection")
        elif ":9200/" in url and "/" not in url.partition(":9200/")[2].strip("/"):
            judge.flag("database", run, "DELETE of a search index")
