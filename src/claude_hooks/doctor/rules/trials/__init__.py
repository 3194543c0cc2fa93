"""Rules that need a hook to be run, with `doctor --run`."""
