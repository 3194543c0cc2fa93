"""What a session has written: which files, and which lines of them."""
