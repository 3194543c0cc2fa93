"""Stops destructive shell commands."""
