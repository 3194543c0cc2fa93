"""Arguments in, one error boundary out."""
