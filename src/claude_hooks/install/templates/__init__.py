"""Templates: the catalogue, their commands and files, and adding or updating them."""
