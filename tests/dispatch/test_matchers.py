import pytest

from claude_hooks.dispatch.matching import regexes
from claude_hooks.dispatch.matching.matcher_problems import dead_names, why_never_fires
from claude_hooks.dispatch.matching.matchers import classify, matches
from claude_hooks.spec.events import EVENTS

PRE = EVENTS["PreToolUse"]
LONG_TOOL = "mcp__plugin_review_github__create_pull_request_review_comment"


@pytest.fixture(autouse=True)
def fresh_budget(monkeypatch):
    monkeypatch.setattr(regexes, "_worker", regexes._Worker())
    regexes.search.cache_clear()


@pytest.mark.parametrize(
    ("event", "matcher", "kind"),
    [
        ("PreToolUse", None, "everything"),
        ("PreToolUse", "*", "everything"),
        ("PreToolUse", "Edit, my-tool|", "list"),
        ("PreToolUse", "Edit\n", "regex"),
        ("PreToolUse", "**", "invalid"),
        ("PreToolUse", "(" * 100_000, "invalid"),
        ("StopFailure", "a,b", "regex"),
        ("Stop", "(", "ignored"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_classify(event, matcher, kind):
    assert classify(EVENTS[event], matcher) == kind


@pytest.mark.parametrize(
    ("matcher", "tool", "expected"),
    [
        ("Edit", "NotebookEdit", False),
        ("(Edit|Write)", "NotebookEdit", True),
        ("Task", "Agent", True),
        (r"\u{42}ash", "Bash", False),
        (r"Bash\b+", "Bash", False),
        ("^(?!Agent)", "Agent", True),
        ("^(Ed|it)+$", "Edit", True),
        ("^(Ed|it)+$", "Write", False),
    ],
)
def test_matches(matcher, tool, expected):
    assert matches(PRE, matcher, tool) is expected


def test_ordinary_regexes_need_no_worker():
    for matcher in ("mcp__.*__write.*", "^(Edit|Write)$", "a.*|b.*|c.*|d.*|e.*|mcp__(x|y)__.*", "(Multi)?Edit"):
        matches(PRE, matcher, LONG_TOOL)
    assert regexes._worker.process is None


def test_any_number_of_catastrophic_regexes_share_one_budget():
    assert matches(PRE, ".*" * 12 + "!", LONG_TOOL) is None
    assert matches(PRE, "^(Ed|it)+$", "Edit") is True
    assert {matches(PRE, f"(.*)*!{number}", LONG_TOOL) for number in range(300)} == {None}
    assert matches(PRE, "mcp__.*", LONG_TOOL) is True


@pytest.mark.parametrize(
    ("event", "matcher", "kind", "suggestion"),
    [
        ("PreToolUse", "edit|write", "wrong-case", "Edit|Write"),
        ("PreToolUse", "^(edit|write)$", "wrong-case", "^(Edit|Write)$"),
        ("PreToolUse", "Bash(git *)", "permission-syntax", "Bash"),
        ("PreToolUse", "Bash(*)", "permission-syntax", "Bash"),
        ("PreToolUse", "Bash:git", "permission-syntax", "Bash"),
        ("PreToolUse", "Edit(*.py)|Write(*.py)", "permission-syntax", "Edit|Write"),
        ("PreToolUse", "*.py", "glob", None),
        ("PreToolUse", r".*\.(ts|js)$", "glob", None),
        ("PreToolUse", "*Edit", "glob", ".*Edit"),
        ("PreToolUse", "[Bash", "invalid-regex", None),
        ("PreToolUse", "(?i)bash", "foreign-regex", "(?i:bash)"),
        ("PreToolUse", r"\ABash\Z", "foreign-regex", "^Bash$"),
        ("PreToolUse", "Bash, mcp__x__.*", "comma-in-regex", "Bash|mcp__x__.*"),
        ("PreToolUse", "mcp__github", "bare-mcp-server", "mcp__github__.*"),
        ("PreToolUse", "Wirte", "misspelt", "Write"),
        ("PreToolUse", "MultiEdit", "former-tool", "Edit"),
        ("PreToolUse", "Edit Write", "impossible-name", "Edit|Write"),
        ("PreToolUse", r"Edit\|Write", "impossible-name", "Edit|Write"),
        ("PreToolUse", 'tool == "Bash"', "impossible-name", "Bash"),
        ("PreToolUse", " ", "impossible-name", "*"),
        ("PreToolUse", r"^(\w+)+!", "slow-regex", None),
        ("SessionStart", "start", "unknown-value", None),
        ("SessionStart", "start-up", "unknown-value", "startup"),
        ("SessionStart", "Bash.*", "unknown-value", None),
        ("StopFailure", "rate_limit,overloaded", "comma-in-regex", "rate_limit|overloaded"),
        ("Notification", "permission-prompt", "misspelt", "permission_prompt"),
    ],
)
def test_never_fires(event, matcher, kind, suggestion):
    flaw = why_never_fires(EVENTS[event], matcher)
    assert (flaw.kind, flaw.suggestion) == (kind, suggestion)


@pytest.mark.parametrize(
    ("event", "matcher"),
    [
        *(("PreToolUse", matcher) for matcher in ("FutureTool", "Edit|MultiEdit", "Bash(.*)", "mcp__x__y", "Task")),
        *(("PreToolUse", matcher) for matcher in ("mcp__(a|b)__.*", ".*write.*", "Bash(ls)|mcp__x__.*", "x{1,2}")),
        ("SubagentStop", "explore"),
        ("SubagentStop", "^plug:agent$"),
        ("Notification", "brand_new_kind"),
        ("FileChanged", ".env|.envrc"),
        ("Stop", "bash("),
    ],
)
def test_might_fire(event, matcher):
    assert why_never_fires(EVENTS[event], matcher) is None


def test_a_dead_name_in_a_live_list_is_repaired_without_widening_the_rest():
    [flaw] = dead_names(PRE, "Edit|mcp__github")
    assert flaw.suggestion == "^(Edit|mcp__github__.*)$"
