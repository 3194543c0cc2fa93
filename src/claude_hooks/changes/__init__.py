"""The only writer: plan, diff, commit, undo."""
