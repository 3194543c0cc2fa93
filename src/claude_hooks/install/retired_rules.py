"""Doctor rules of earlier releases, which a record's `[doctor]` table may still name."""

from typing import Any

RETIRED: dict[str, str | None] = {
    "order-assumed": None,
    "output-not-seen": "unseen-output:note",
    "program-missing-in-branch": "missing-program:note",
    "project-path-in-local-hook": "project-path-in-personal-hook:note",
    "project-path-in-user-hook": "project-path-in-personal-hook:warning",
    "refusal-only-informs": "refusal-has-no-effect:note",
    "trial-block-without-reason": "reason-not-seen:note",
    "trial-blocks-everything": "always-blocks",
    "trial-guard-misses": None,
    "trial-invalid-answer": "invalid-answer:warning",
    "trial-output-not-seen": "unseen-output:note",
    "trial-reason-not-seen": "reason-not-seen:warning",
    "trial-refusal-does-not-block": "refusal-does-not-block",
    "trial-stop-hook-loops": "stop-hook-loops",
    "trial-unquoted-export": "environment-not-kept",
    "warning-not-seen": "unseen-output:warning",
}
"""What now switches off the same findings; None for a rule that is gone.

With a severity, the rule's more severe findings stay switched on.
"""


def current_names(names: list[str]) -> list[str]:
    if RETIRED.keys().isdisjoint(names):
        return names
    return list(dict.fromkeys(filter(None, (RETIRED.get(name, name) for name in names))))


def migrated(value: Any) -> Any:
    """A `[doctor]` table, or a part of one, with the current names. Malformed parts stay."""
    if isinstance(value, dict):
        return {key: migrated(item) for key, item in value.items()}
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return current_names(value)
    return value
