"""The acoustic measurements of a voice, and the distance between two voices."""

import math
from typing import Any, NamedTuple

FORMAT_VERSION = 1
NEAR_DUPLICATE_DISTANCE = 2.0


class VoiceMeasurements(NamedTuple):
    """Measured on a fixed passage; harmonicity, jitter and tremor at constant pitch."""

    pitch: float
    """The median F0, in Hz."""
    pitch_range: float
    """From the 10th percentile to the 90th, in semitones."""
    rate: float
    """Syllables per second, excluding pauses."""
    tract_length: float
    """Relative to slt's."""
    tilt: float
    """The slope of the mean vowel spectrum, in dB per octave."""
    harmonicity: float
    """The harmonics-to-noise ratio of the vowels, in dB."""
    jitter: float
    """The median absolute second difference of F0, in semitones."""
    tremor: float
    """The depth of slow F0 modulation, in semitones."""
    loudness: float
    """The RMS level of the words, in dBFS."""
    timbre: tuple[float, ...]
    """The cosine coefficients of the mean vowel spectrum after level and tilt, in dB."""

    @property
    def coordinates(self) -> tuple[float, ...]:
        """The measurements in units that approximate one just-noticeable difference."""
        return (
            12 * math.log2(self.pitch),
            self.pitch_range / 2,
            math.log(self.rate, 1.08),
            math.log(self.tract_length, 1.04),
            self.tilt,
            self.harmonicity / 3,
            self.jitter / 0.25,
            self.tremor / 0.25,
            *(coefficient / 2 for coefficient in self.timbre),
        )

    def compute_distance(self, other: VoiceMeasurements) -> float:
        return math.dist(self.coordinates, other.coordinates)

    def to_rounded_dict(self) -> dict[str, object]:
        """Return the stored form, rounded to three decimals."""
        return {
            key: [round(item, 3) for item in value] if isinstance(value, tuple) else round(value, 3)
            for key, value in self._asdict().items()
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> VoiceMeasurements:
        return cls(**fields)._replace(timbre=tuple(fields["timbre"]))
