"""What a hook's code does, found without running it. Each language has a reader; all report the same facts."""
