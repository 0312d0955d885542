"""Experienced difficulty and ability, by the EMA-Transformer."""
