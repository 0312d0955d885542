"""Responses to scripted events, and the cognitive state."""
