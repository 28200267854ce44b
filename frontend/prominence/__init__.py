"""Pitch accent prediction and contrast detection."""
