"""What the rules know about hooks: the scripts that they start, what those do, and this machine."""
