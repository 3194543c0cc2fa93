"""Install, explain, test and repair Claude Code hooks and settings."""

__version__ = "0.2.0"
