"""The Pythons that students may use, from the oldest to the newest."""

PYTHONS = ("3.11", "3.12", "3.13", "3.14")

IN_WORDS = f"{PYTHONS[0]} to {PYTHONS[-1]}"
_NEXT = int(PYTHONS[-1].partition(".")[2]) + 1
SPECIFIER = f">={PYTHONS[0]},<3.{_NEXT}"
