"""What `python -m coursekit.pack` puts in the zip, and what it says is undone."""
