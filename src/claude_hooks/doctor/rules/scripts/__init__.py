"""Rules about the commands and scripts of hooks."""
