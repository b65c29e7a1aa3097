"""Prestruct timed beside its peers: `python -m benchmarks`."""
