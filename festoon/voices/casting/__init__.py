"""Assigning voices to all the characters of an ensemble together."""
