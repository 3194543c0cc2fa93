"""What a handler's result means, and what the client does once all have answered."""
