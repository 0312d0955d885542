"""What to fly, and to what standard: lessons, weather, aircraft, tolerances and geometry."""
