"""Converting blends and controls into a single HMM voice."""
