"""Canvas without files: pull a class through its API, and push the grades back."""
