"""The lexicon, the letter-to-sound model and the homograph classifiers."""
