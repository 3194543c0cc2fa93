"""What a shell command would run, worked out without running it. The way in is `walk.Walker`."""
