"""Forced alignment of utterances to their recordings, and the training data made from it."""
