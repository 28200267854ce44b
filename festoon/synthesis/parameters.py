"""What a vocoder needs of an utterance, frame by frame."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SEMITONE = math.log(2) / 12
"""In log F0."""
DECIBEL = math.log(10) / 20
"""In log amplitude."""
SMOOTHING_FRAMES = 9

FloatArray = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Parameters:
    """Generated from a voice, or analysed from a recording."""

    durations: NDArray[np.int64]
    """(phones, states), in frames."""
    spectrum: FloatArray
    """(frames, size): mel-cepstra, or whatever the voice has in their place."""
    log_f0: FloatArray
    """(frames,): NaN where unvoiced."""
    excitation: FloatArray | None = None
    """(frames, size): low-pass taps or band aperiodicities."""

    @property
    def phone_boundaries(self) -> NDArray[np.int64]:
        """(phones + 1,): the first frame of each phone, then the number of frames."""
        return np.concatenate([[0], np.cumsum(self.durations.sum(axis=1))])

    def contour(self, values: FloatArray) -> FloatArray:
        """A value for each phone, as a smooth course over the frames."""
        return smooth(np.repeat(values, self.durations.sum(axis=1)))

    def excerpt(self, phones: range) -> Parameters:
        frames = slice(*self.phone_boundaries[[phones.start, phones.stop]])
        excitation = None if self.excitation is None else self.excitation[frames]
        durations = self.durations[phones.start : phones.stop]
        return Parameters(durations, self.spectrum[frames], self.log_f0[frames], excitation)

    def retimed(self, durations: NDArray[np.int64]) -> Parameters:
        """The same sounds, with each state stretched to its new duration."""
        old_edges, new_edges = (np.append(0, np.cumsum(d)) for d in (self.durations, durations))
        centres = np.interp(np.arange(new_edges[-1]) + 0.5, new_edges, old_edges) - 0.5
        centres = centres.clip(0, len(self.log_f0) - 1)
        before, after, nearest = (way(centres).astype(int) for way in (np.floor, np.ceil, np.rint))

        def between(values: FloatArray) -> FloatArray:
            mixed = (values[before].T + (centres - before) * (values[after] - values[before]).T).T
            return np.where(np.isnan(mixed), values[nearest], mixed)  # at the edges of voicing

        excitation = None if self.excitation is None else between(self.excitation)
        return Parameters(durations, between(self.spectrum), between(self.log_f0), excitation)


def smooth(contour: FloatArray) -> FloatArray:
    """A contour, (frames,), with its steps and corners rounded off."""
    window = np.hanning(SMOOTHING_FRAMES + 2)[1:-1]
    padded = np.pad(contour, SMOOTHING_FRAMES // 2, mode="edge")
    return np.convolve(padded, window / window.sum(), mode="valid")
