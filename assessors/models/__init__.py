"""The one path by which every model is trained, judged, stored and run."""
