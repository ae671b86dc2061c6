"""Each platform's layout. `read` returns its hand-ins, and the items that are none.

A reader says whose each hand-in is from names alone. Whatever it does beyond that goes
through `guarded`, so that one hand-in cannot stop the class.
"""
