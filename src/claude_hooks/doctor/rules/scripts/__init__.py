"""Rules about the commands and scripts of hooks.

The first line of a module's docstring is a heading in the manual, which several modules may share.
"""
