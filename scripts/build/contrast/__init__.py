"""The contrast detector's lexicon, model-labelled data and training."""
