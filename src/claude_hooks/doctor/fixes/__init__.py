"""Making fixes, and checking that they do no harm."""
