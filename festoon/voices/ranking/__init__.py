"""Ranking voices for one character, from estimated attributes and listeners' ratings."""
