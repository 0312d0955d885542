"""Downwind's signal processing, on your own arrays."""

from assessors.signals.beats import heartbeats
from assessors.signals.denoising import denoise
from assessors.signals.gaze import gaze_events
from assessors.video.landmarks import face

__all__ = ["denoise", "face", "gaze_events", "heartbeats"]
