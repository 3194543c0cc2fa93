"""Statements sent to databases, and the API calls that a pattern cannot tell apart."""

from __future__ import annotations

import re

from claude_hooks_runtime.shell.run import Options
from guard_bash import places
from guard_bash.judge import is_test_database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run
    from guard_bash.judge import Judge

_STRING_OR_COMMENT = r"'[^']*'|\"[^\"]*\"|--\s.*|/\*[\s\S]*?\*/"
_CLIENT_COMMAND = r"(?m)^\s*\\.*"  # such as psql's \connect
_SQL_DROP = r"drop\s+(?:database|schema|table|keyspace|owned|tablespace)\b"
_SQL_DROP_COLUMN = r"alter\s+table\b.*\bdrop\s+column\b"
# A limit, or a condition that is not always true.
_SQL_NARROWING = r".*\b(?:where(?!\s+(?:1\s*=\s*1|true|1)\s*$)|limit)\b"
_SQL_EVERY_ROW = rf"(?:delete\s+from|update\s+\S+\s+set)\b(?!{_SQL_NARROWING})"
_SQL_HARM = rf"^\s*({_SQL_DROP}|truncate\b|{_SQL_DROP_COLUMN}|{_SQL_EVERY_ROW})"
_MONGO_HARM = r"\.(dropDatabase|drop)\s*\(|\.(deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)"
_REDIS_HARM = r"^\s*(flushall|flushdb)\b"
_STATEMENT_FLAGS = "-c --command -e --execute -q -Q --query --eval -cmd"
_HARMFUL_WORDS = ("drop", "truncate", "delete", "update", "remove", "flush")
_SEARCH_PORT = ":9200/"  # of Elasticsearch and OpenSearch


def check(judge: Judge, run: Run) -> None:
    if run.program in ("gh", "curl"):
        _request(judge, run)
        return
    if is_test_database(run) or _is_scratch_file(judge, run):
        return
    if statement := _harmful_statement(run):
        judge.flag("database", run, statement)


def _is_scratch_file(judge: Judge, run: Run) -> bool:
    if run.program not in ("sqlite3", "duckdb"):
        return False
    names = [arg for arg in run.args if not arg.startswith("-")]
    if not names or not names[0]:  # the database is in memory
        return True
    return judge.places.of(run.path(names[0])) == places.DISPOSABLE


def _harmful_statement(run: Run) -> str:
    """The keywords of the first statement that drops or empties data, if there is one."""
    options = Options(run.args, _STATEMENT_FLAGS)
    text = ";\n".join([*options.values(_STATEMENT_FLAGS), *options.operands, run.stdin]).lower()
    if not any(word in text for word in _HARMFUL_WORDS):
        return ""
    if run.program.startswith("mongo"):
        return _harmful_mongo_call(text)
    if run.program.endswith("-cli"):
        return _harmful_redis_command(run.stdin)
    return _harmful_sql(text)


def _harmful_mongo_call(code: str) -> str:
    call = re.search(_MONGO_HARM, re.sub(_STRING_OR_COMMENT, "x", code), re.IGNORECASE)
    if not call:
        return ""
    return call[1] or call[2]


def _harmful_redis_command(commands: str) -> str:
    command = re.search(_REDIS_HARM, commands, re.IGNORECASE | re.MULTILINE)
    return command[1] if command else ""


def _harmful_sql(sql: str) -> str:
    for statement in re.sub(_STRING_OR_COMMENT, _blanked, sql).split(";"):
        statement = re.sub(_CLIENT_COMMAND, "", statement)
        if harm := re.search(_SQL_HARM, statement, re.DOTALL):
            return " ".join(harm[1].upper().split()[:2])
    return ""


def _blanked(string_or_comment: re.Match[str]) -> str:
    """A string still counts as a word, since it may be a table's name."""
    if string_or_comment[0][0] in "'\"":
        return "x"
    return " "


def _request(judge: Judge, run: Run) -> None:
    options = Options(run.args, "-X --request --method -H --header")
    if options.value("-X --request --method").upper() != "DELETE":
        return
    for url in options.operands:
        if _is_repository_or_its_protection(url):
            judge.flag("publishing", run, "DELETE of a repository or its protection")
        elif _is_search_index(url):
            judge.flag("database", run, "DELETE of a search index")


def _is_repository_or_its_protection(url: str) -> bool:
    path = url.partition("repos/")[2]
    return path.strip("/").count("/") == 1 or path.endswith("/protection")


def _is_search_index(url: str) -> bool:
    _, has_port, path = url.partition(_SEARCH_PORT)
    return bool(has_port) and "/" not in path.strip("/")
