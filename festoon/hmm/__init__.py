"""HMM voices: the .htsvoice format, parameter generation, training and transforms."""
