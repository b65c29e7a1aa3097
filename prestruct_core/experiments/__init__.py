"""Both papers' experiments: repeated runs, their statistics, and the claims that they check."""
