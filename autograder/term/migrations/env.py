"""Alembic runs this, on the connection and in the transaction of `Term.open`."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
