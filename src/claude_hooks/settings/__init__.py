"""Find, load, validate and merge the settings layers, keeping the origin of each value."""
