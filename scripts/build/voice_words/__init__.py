"""The words that describe voices: model-labelled seeds, expanded through WordNet."""
