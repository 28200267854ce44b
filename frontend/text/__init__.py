"""Language-independent tokenization: words, punctuation, emphasis marks and sentences."""
