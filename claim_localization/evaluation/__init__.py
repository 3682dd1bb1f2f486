"""Metrics and significance tests as pure functions over lists and NumPy arrays."""
