"""Listening-test pages, the voice gallery, and the statistics of the answers."""
