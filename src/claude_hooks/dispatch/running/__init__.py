"""Running handlers as the client does: their input, their process or request, and their limits."""
