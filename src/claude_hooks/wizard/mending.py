from claude_hooks.changes.plan import Plan


def ask_fixes(plan: Plan) -> None: ...
