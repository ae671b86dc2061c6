"""What leaves the private repository: releases, and their generated files."""
