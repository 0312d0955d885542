"""Mental workload against the pilot's own rest, by a model trained on real people."""
