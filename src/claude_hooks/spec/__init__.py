"""Facts about Claude Code, as data."""

CLIENT_VERSION = "2.1.358"
"""The release of Claude Code that these facts were checked against."""
