"""Language-independent pronunciation: syllables, phone notation and user lexicons."""
