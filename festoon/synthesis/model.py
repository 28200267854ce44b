"""The interface between synthesis and an acoustic model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

from festoon.synthesis.controls import Controls
from festoon.synthesis.parameters import FloatArray, IntArray, Parameters
from festoon.synthesis.spectra import MEL_CEPSTRAL_CODING, SpectrumCoding
from labels.spec import LabelSpec


@dataclass(frozen=True)
class AcousticFormat:
    """How a vocoder interprets the `Parameters` of a model."""

    sample_rate: int
    frame_period: int
    """In samples."""
    alpha: float = 0.0
    """The all-pass constant of the spectrum's frequency warping."""
    spectrum_coding: SpectrumCoding = MEL_CEPSTRAL_CODING
    low_pass_tap_count: int = 0
    """The width of `Parameters.excitation` if it holds low-pass filters."""
    aperiodicity_band_count: int = 0
    """The width of `Parameters.excitation` if it holds band aperiodicities."""
    has_cepstral_excitation: bool = False
    """Whether `Parameters.excitation` is that of `vocoders.source_filter_format`."""
    tract_length_range: tuple[float, float] = (1, 1)
    """The values of the `tract_length` control that the model itself generates."""
    vocoder: str = "mlsa"

    @property
    def frame_seconds(self) -> float:
        return self.frame_period / self.sample_rate

    def clip_tract_length(self, tract_length: float) -> float:
        return min(max(tract_length, self.tract_length_range[0]), self.tract_length_range[1])

    def apply_controls(self, controls: Controls) -> Self:
        """Return the format with the overrides in `controls`; `tract_length` changes `alpha`."""
        alpha = self.alpha if controls.alpha is None else controls.alpha
        remainder = controls.tract_length / self.clip_tract_length(controls.tract_length)
        slope = remainder * (1 + alpha) / (1 - alpha)  # of the warping, at 0 Hz
        return replace(
            self,
            sample_rate=controls.sample_rate or self.sample_rate,
            frame_period=controls.frame_period or self.frame_period,
            alpha=(slope - 1) / (slope + 1),
            vocoder=controls.vocoder or self.vocoder,
        )


class DurationPrediction(NamedTuple):
    durations: IntArray
    """(phones, states), in frames. A model without states has one column."""
    quietest_states: IntArray
    """(phones,): the state that a timed pause is extended in."""


class AcousticModel(Protocol):
    """Maps the full-context labels of one utterance to durations and vocoder parameters."""

    @property
    def label_spec(self) -> LabelSpec: ...

    @property
    def acoustic_format(self) -> AcousticFormat: ...

    def predict_durations(
        self, contexts: Sequence[str], speed: float, end_frames: Sequence[float | None] | None
    ) -> DurationPrediction:
        """Predict durations at `speed`, or so that each phone ends at its `end_frames` entry."""

    def generate_parameters(
        self,
        contexts: Sequence[str],
        durations: IntArray,
        controls: Controls,
        shape_pitch: Callable[[FloatArray], FloatArray],
    ) -> Parameters:
        """Generate parameters whose log F0 has passed through `shape_pitch`, once.

        The caller applies the other timbre and emphasis controls.
        """

    def compute_fingerprint(self) -> str:
        """Return a digest of everything that determines the model's output."""
