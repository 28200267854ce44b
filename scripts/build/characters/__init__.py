"""The model-labelled character set, and the model of characters' attributes."""
