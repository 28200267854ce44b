"""Rendering a script to audio, subtitles and a read-along page."""
