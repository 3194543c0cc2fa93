"""Turning results into text, JSON and other formats."""
