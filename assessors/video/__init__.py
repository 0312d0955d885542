"""What can be read from a film of the pilot's face."""
