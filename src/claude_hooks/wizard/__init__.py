"""The wizard: questions in, one change out."""
