"""Allow rules that are narrow enough to suggest, and those that amount to allowing everything."""

import re

from claude_hooks.permissions.command_patterns import has_wildcard
from claude_hooks.permissions.rules import Rule
from claude_hooks.wording import word_set

# Given free arguments, each of these runs any code.
_RUNS_ANYTHING = word_set("""
    bash bunx busybox cmd command dash deno doas env eval exec fish ksh lua nice node nohup npx
    osascript perl php powershell pwsh py python ruby sh su sudo time timeout tsx uvx xargs zsh""")
_RUNS_ANYTHING_AFTER = {
    *("bun x", "bundle exec", "conda run", "npm exec", "pipenv run", "pipx run", "pnpm dlx"),
    *("pnpm exec", "poetry run", "uv run", "yarn dlx", "yarn exec"),
}
_CODE_OPTIONS = word_set("- -c -e -m -p -r -lc --eval /c -Command")
_SUBCOMMAND = r"[a-z][a-z0-9:-]*"
_HAVE_SUBCOMMANDS = word_set("""
    aws az brew bun bundle cargo composer docker dotnet flutter gcloud gh git go gradle helm just
    kubectl make mise mix mvn npm pip pip3 pnpm poetry swift terraform uv yarn""")
_ROUTINE = word_set("""
    add build check checks clippy commit describe dev diff fetch fmt format get install lint list
    log logs ls plan ps show status test type-check typecheck up validate vet view""")
"""Subcommands that are about as harmless with any arguments as with some."""
_GROUPS_OF_SUBCOMMANDS = word_set("compose config exec mod pip remote run stash tool worktree")


def allows_everything(rule: Rule) -> bool:
    if rule.tool not in ("Bash", "PowerShell"):
        return False
    if rule.pattern is None or rule.pattern.startswith("*"):
        return True
    found = re.fullmatch(r"([^*]*?)[: ]?\*+", rule.pattern)
    return found is not None and runs_anything(found[1].split())


def runs_anything(words: list[str]) -> bool:
    """Whether further arguments, or else stdin, choose the code that these words run."""
    if not words:
        return True
    if " ".join(words[:2]) in _RUNS_ANYTHING_AFTER:
        return runs_anything(words[2:])
    program = re.sub(r"[\d.]*(?:\.exe)?$", "", words[0].strip("\"'").rpartition("/")[2])
    only_checks_syntax = words[:2] == ["node", "-c"]
    if program not in _RUNS_ANYTHING or only_checks_syntax:
        return False
    rest = [word for word in words[1:] if word not in _CODE_OPTIONS and not word.isdecimal()]
    return runs_anything([word for word in rest if word.strip("\"'")])


def family_of(text: str) -> str | None:
    """The program and subcommand, such as `npm test` or `gh pr view`, if that is a routine one."""
    words = text.split()
    if len(words) < 2 or words[0] not in _HAVE_SUBCOMMANDS:
        return None
    has_group = words[0] in ("gh", "aws", "az", "gcloud") or words[1] in _GROUPS_OF_SUBCOMMANDS
    length = 3 if has_group else 2
    family = words[:length]
    if len(family) < length or not all(re.fullmatch(_SUBCOMMAND, word) for word in family[1:]):
        return None
    if family[-1].partition(":")[0] not in _ROUTINE or runs_anything(family):
        return None
    return " ".join(family)


def rule_for_command(text: str, restrictions: list[Rule]) -> str | None:
    """For a routine subcommand with arguments, a rule for any arguments; else just that command."""
    family = family_of(text)
    if not family or family == text:
        return exact_rule_for(text)
    # Where some of its forms are denied, a wildcard would allow their other spellings.
    if any(family in (rule.pattern or "") for rule in restrictions):
        return exact_rule_for(text)
    return f"Bash({family} *)"


def exact_rule_for(text: str) -> str | None:
    """None where a star would turn the rule into a wider one, or it would serve only once."""
    if has_wildcard(text) or "\n" in text or "\0" in text:
        return None
    escaped = re.sub(r"[\\()]", r"\\\g<0>", text)
    return f"Bash({escaped})"
