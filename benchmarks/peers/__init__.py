"""Other autograders, set up to run our hidden tests."""
