"""Counting, entropy, transmission, significance and maximum-entropy fits, on binned variables."""
