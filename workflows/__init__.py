"""Whole jobs, which commands and screens call."""
