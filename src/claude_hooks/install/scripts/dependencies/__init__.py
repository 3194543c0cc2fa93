"""Finding the files that a user's script needs, by reading it. Nothing is executed."""
