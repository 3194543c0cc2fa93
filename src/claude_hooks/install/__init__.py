"""Turning a request to add, change or remove hooks into a plan."""
