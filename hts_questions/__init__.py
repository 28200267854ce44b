"""Question files: generation, parsing, matching, vectorization and linting."""
