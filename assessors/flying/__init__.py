"""Finds take-offs, circuits, approaches and landings in flight data, and grades them."""
