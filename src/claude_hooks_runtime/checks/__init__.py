"""Running a project's formatters, linters, type checkers and tests on what a session wrote."""
