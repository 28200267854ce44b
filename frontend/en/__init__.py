"""English: its phone set, normalization, pronunciation and word lists."""
