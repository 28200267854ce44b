"""Universal Dependencies parts of speech and dependency trees."""
