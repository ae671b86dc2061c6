"""A study, from data to report. README.md says which file does what."""

import coursekit  # noqa: F401  It stops a Python that is too old, with a clear line.
