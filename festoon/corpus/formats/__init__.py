"""A module for each corpus layout. Each implements `CorpusFormat`."""
