"""Reads Python source, even with syntax errors, and never runs it."""
