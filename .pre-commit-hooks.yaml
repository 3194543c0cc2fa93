# A change to a script can break the hook that runs it, so the whole tree is checked, not just the changed files.
- id: claude-hooks-lint
  name: claude-hooks lint
  description: Find Claude Code hooks and settings that fail silently.
  entry: claude-hooks lint .
  language: python
  files: (^|/)(\.claude/|\.claude-plugin/|hooks/|managed-settings|SKILL\.md$)
  pass_filenames: false
- id: claude-hooks-fix
  name: claude-hooks lint --fix
  description: The same, and apply the fixes that have one possible meaning.
  entry: claude-hooks lint --fix .
  language: python
  files: (^|/)(\.claude/|\.claude-plugin/|hooks/|managed-settings|SKILL\.md$)
  pass_filenames: false
