"""The checker of question files."""
