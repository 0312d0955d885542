"""Downwind's signal processing, on your own arrays."""

from assessors.signals.beats import heartbeats
from assessors.signals.denoising import denoise
from assessors.signals.gaze import gaze_events

__all__ = ["denoise", "gaze_events", "heartbeats"]
