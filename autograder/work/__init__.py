"""A folder or zip becomes one value: the code to grade, and the answers to mark.

Start at `submission.read_submission` for the code, and at `digests.read_work` for what
a term keeps.
"""
