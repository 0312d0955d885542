"""Flight in, results out."""
