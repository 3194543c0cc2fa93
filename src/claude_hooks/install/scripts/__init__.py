"""The user's own hooks: starters, and scripts that are copied with the files that they need."""
