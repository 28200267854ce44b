"""Training of HMM voices: clustering, re-estimation, emphasis and global variance."""
