"""What installed hooks share.

It is copied beside them, so it uses only the standard library of Python 3.9.
"""
