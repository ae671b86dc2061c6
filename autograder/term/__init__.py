"""A term: one database of facts, and the rules that make grades of them.

- What is kept: `facts` defines it, and `database` appends and loads it.
- How it gets there: `imports`, `mark_sheets` and `decisions`.
- The rules, as pure functions of the facts and the settings: `students`, `matching`,
  `roster_times`, `attempts`, `entries`, `lateness`, `scores` and `totals`.
  `gradebook` applies them in turn.
"""
