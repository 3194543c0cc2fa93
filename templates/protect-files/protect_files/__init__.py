"""Keeps Claude out of secret files, and from editing generated ones by hand."""
