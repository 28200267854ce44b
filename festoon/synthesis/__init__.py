"""Speech from labels or utterances, with any `AcousticModel` and any `Vocoder`."""
