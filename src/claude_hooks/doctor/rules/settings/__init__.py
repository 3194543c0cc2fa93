"""Rules about the settings files."""
