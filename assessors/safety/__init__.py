"""The scan and the cognitive state, fused into a safety level."""
