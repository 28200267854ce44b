"""Seeded scripts that rebuild the bundled models."""
