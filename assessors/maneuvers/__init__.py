"""Recognises manoeuvres with a variational segmenter, and scores them against references."""
