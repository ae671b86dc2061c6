"""The files that staff and students read. Words are made here, last.

`assignment` and `term_files` say which files there are, and `own_files` writes them.
"""
