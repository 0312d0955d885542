"""Devices, published to the recorder from processes of their own."""
