"""Where the pilot looked, and whether it was the right scan."""
