"""Dialogue analysis: quotations, characters and speaker attribution."""
