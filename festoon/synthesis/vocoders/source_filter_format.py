"""The parameters and the constants of the source-filter vocoder, shared with its training.

A frame's excitation is a cosine series for the logit of its aperiodicity, then a sine series for
the phase that is added to the minimum phase, both on the mel-cepstrum's warped frequency axis.
"""

APERIODICITY_SIZE, PHASE_SIZE = 32, 16
EXCITATION_SIZE = APERIODICITY_SIZE + PHASE_SIZE
PULSE_HALF_WIDTH = 8
"""In samples: where the window of a pulse's sinc function ends."""
FFT_PERIODS = 6
"""The FFT's length in frame periods. A Hann window of two starts half a period into it."""
