"""Rules: a snapshot in, findings with optional fixes out."""
