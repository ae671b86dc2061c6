"""Keep the output folder, and write what staff and students read.

A run passes through these in turn, as `autograder.jobs` directs:

1. What came: `singles` or `downloads` list it, and `versions` says which work counts.
2. What is remembered: `stored` is the format, and `folder` reads and writes it.
3. What staff decided: `marks`, `entries` and `lateness` lead to the scores in `finals`.
4. What is written: `results` for each hand-in, then `summaries` for the class.
   All of it goes through `own_files`, which keeps other people's files safe.
"""
