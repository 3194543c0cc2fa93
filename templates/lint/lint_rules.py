"""What is known about the linters' rules, as far as it matters while Claude is still writing."""

from __future__ import annotations

import re

from claude_hooks_runtime.checks.findings import Finding

# The next edit may use the name, assign to the variable, or fill in the block or the string.
_UNFINISHED_CODES = re.compile(
    # ruff and flake8
    r"F401|F504|F541|F841|F842|ARG\d+|B007|B027|ERA001|PIE790|PLR6301|RUF029|RUF059|RUF100|TCH?\d+"
    # shellcheck
    r"|SC2034|SC2329"
)
_UNFINISHED_NAMES = re.compile(
    r"unused|no-?empty|empty-function|prefer-const|useConst|prefer-readonly|require-await|useAwait"
    r"|consistent-type-imports|useImportType|no-useless-assignment|no-unassigned-vars"
    r"|class-methods-use-this|f-string-without|f-string-missing|unnecessary-pass"
    r"|TS6133|TS6192|TS6196",
    re.IGNORECASE,
)
# go vet and clippy name no rule in their short reports.
_UNFINISHED_MESSAGES = re.compile(
    r"and not used|: unused |never (used|read|constructed)|does not need to be mutable",
)

# These change only the layout, or one spelling for another that means the same whatever stands
# around it.
_FINAL_CODES = re.compile(
    r"W29\d|W391|E[23]\d\d|E703|E71[34]|I001|Q00\d|COM81[29]|UP0(04|08|09|11|15|25|32|34|39)"
)
_FINAL_NAMES = re.compile(
    r"(@stylistic(/\w+)?|prettier|simple-import-sort)/.+|import(-x)?/order|sort-imports"
    r"|semi|quotes|quote-props|comma-dangle|indent|eol-last|no-extra-semi|no-(trailing|multi)-spaces"
    r"|no-multiple-empty-lines|[\w-]+-spacing|space-[\w-]+|unsorted-imports"
)


def is_normal_in_mid_work(finding: Finding) -> bool:
    if not finding.rule:
        return bool(_UNFINISHED_MESSAGES.search(finding.message))
    return bool(_UNFINISHED_CODES.fullmatch(finding.rule) or _UNFINISHED_NAMES.search(finding.rule))


def has_final_fix(finding: Finding) -> bool:
    """Whether no further edit can make its fix wrong. Any other waits for the end of the turn."""
    return bool(_FINAL_CODES.fullmatch(finding.rule) or _FINAL_NAMES.fullmatch(finding.rule))
