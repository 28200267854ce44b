"""The English lexicon, homographs, letter-to-sound model and postlexical rules."""
