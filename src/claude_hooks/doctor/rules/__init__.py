"""The rules, a file for each subject. Every module here is loaded, and its docstring heads its part of the manual."""
