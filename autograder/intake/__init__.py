"""Folders, zips and a platform's downloads become submissions.

For a class, start at `exports.read_class`. `platforms` read the download's names into
claims, `staging` gives each a folder or zip, and `owners` matches those to the roster.
For one submission, start at `submission.read_submission`.
"""
