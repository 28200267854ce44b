"""Corpora: reading their layouts into a `Corpus`, and writing their labels."""
