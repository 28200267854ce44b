"""Text to utterances: markup, normalization, pronunciation, syntax and prominence."""
