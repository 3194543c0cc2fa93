"""What Claude Code does with hooks: which ones fire, how they run, and what their answers mean."""
