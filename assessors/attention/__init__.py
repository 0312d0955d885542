"""Attention: stated rules on the head and eyes, and M3D-Net."""
