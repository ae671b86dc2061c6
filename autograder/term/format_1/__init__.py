"""Bring an output folder of format 1 into a term. Start at `migration.migrate`."""
