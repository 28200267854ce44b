"""Errors, file I/O, the overwrite guard, the disk cache and the parallel map."""
