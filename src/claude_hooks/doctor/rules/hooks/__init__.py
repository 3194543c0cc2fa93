"""Rules about how hooks are declared."""
