"""The Pythons that students may use, from the oldest to the newest."""

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
