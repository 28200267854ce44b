"""Synthesis controls, their valid ranges, and their composition."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from festoon.synthesis.vocoders import VOCODERS
from festoon_core.errors import UsageError

CONTROL_RANGES: dict[str, tuple[float, float]] = {
    "speed": (0.05, 20),
    "semitones": (-48, 48),
    "pitch_range": (0, 4),
    "decibels": (-100, 100),
    "tract_length": (0.5, 2),
    "tilt": (-40, 40),
    "breathiness": (0, 1),
    "roughness": (0, 1),
    "tremor": (0, 4),
    "emphasis": (0, 2),
    "postfilter": (0, 1),
    "alpha": (0, 0.99),
    "voicing_threshold": (0, 1),
    "spectrum_gv": (0, 10),
    "pitch_gv": (0, 10),
    "sample_rate": (4000, 192_000),
    "frame_period": (1, 9600),
}
HMM_CONTROLS = (
    "postfilter", "alpha", "voicing_threshold", "spectrum_gv", "pitch_gv", "sample_rate",
    "frame_period",
)  # fmt: skip
"""The settings of hts_engine's own generation and vocoder."""
_MULTIPLICATIVE = ("speed", "pitch_range", "tract_length")
_ADDITIVE = ("semitones", "decibels", "tilt")
_VOICE_QUALITY = ("breathiness", "roughness", "tremor")


@dataclass(frozen=True)
class Controls:
    """Synthesis settings. The defaults reproduce hts_engine's output.

    Raises:
        UsageError: A value is outside `CONTROL_RANGES`, or `vocoder` is not registered.
    """

    speed: float = 1.0
    semitones: float = 0.0
    pitch_range: float = 1.0
    """Scales the deviations of log F0 from its mean."""
    decibels: float = 0.0
    tract_length: float = 1.0
    """Relative vocal tract length: 1.1 lowers the first formants by a tenth."""
    tilt: float = 0.0
    """The gain in dB of the highest frequency over the lowest, at constant power."""
    breathiness: float = 0.0
    """The fraction of voicing that becomes noise, high frequencies first. 1 is a whisper."""
    roughness: float = 0.0
    """Jitter and shimmer, from 0 to 1."""
    tremor: float = 0.0
    """The depth of a slow pitch modulation, in semitones."""
    emphasis: float = 1.0
    """The strength of emphasis shaping. 0 leaves emphasis to the acoustic model."""
    postfilter: float = 0.0
    alpha: float | None = None
    voicing_threshold: float = 0.5
    spectrum_gv: float = 1.0
    pitch_gv: float = 1.0
    sample_rate: int | None = None
    """Overrides the model's sample rate. As in hts_engine, this does not resample."""
    frame_period: int | None = None
    vocoder: str | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in CONTROL_RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise UsageError(f"{name} must be in [{low:g}, {high:g}], got {value:g}")
        if self.vocoder is not None and self.vocoder not in VOCODERS:
            raise UsageError(f"unknown vocoder {self.vocoder!r}; expected {' or '.join(VOCODERS)}")


class ControlOptions(TypedDict, total=False):
    """The fields of `Controls`, as keyword arguments."""

    speed: float
    semitones: float
    pitch_range: float
    decibels: float
    tract_length: float
    tilt: float
    breathiness: float
    roughness: float
    tremor: float
    emphasis: float
    postfilter: float
    alpha: float | None
    voicing_threshold: float
    spectrum_gv: float
    pitch_gv: float
    sample_rate: int | None
    frame_period: int | None
    vocoder: str | None


def has_hmm_controls(controls: Mapping[str, object]) -> bool:
    """Return whether `controls` sets one of `HMM_CONTROLS`, or a vocoder of HMM voices."""
    is_set = any(controls.get(name) is not None for name in HMM_CONTROLS)
    return is_set or controls.get("vocoder") in ("mlsa", "world")


def compose_controls(
    base: Controls, *layers: Mapping[str, Any], accumulate: bool = False
) -> Controls:
    """Apply each of `layers` on top of `base`: factors multiply, offsets add, others replace.

    With `accumulate`, breathiness, roughness and tremor add too, and results are clamped to
    `CONTROL_RANGES` instead of being rejected.
    """
    values = vars(base).copy()
    for name, value in (item for layer in layers for item in layer.items()):
        if name not in values:
            raise UsageError(f"unknown control {name!r}; expected one of {', '.join(values)}")
        if name in _MULTIPLICATIVE:
            value *= values[name]
        elif name in _ADDITIVE or (accumulate and name in _VOICE_QUALITY):
            value += values[name]
        values[name] = value
    if accumulate:
        for name in _MULTIPLICATIVE + _ADDITIVE + _VOICE_QUALITY:
            low, high = CONTROL_RANGES[name]
            values[name] = float(min(max(values[name], low), high))
    return replace(base, **values)
