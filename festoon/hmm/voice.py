"""The HMM implementations of `AcousticModel`: a voice, and a blend of voices."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property

import numpy as np

from festoon.hmm.durations import fit_durations_to_ends, fit_durations_to_speed
from festoon.hmm.lookup import Forest, find_leaves, mix_gaussians
from festoon.hmm.mlpg import GlobalVariance, generate_trajectory
from festoon.hmm.trees import Stream, TreeModel
from festoon.synthesis.controls import Controls
from festoon.synthesis.model import AcousticFormat, AcousticModel, DurationPrediction
from festoon.synthesis.parameters import FloatArray, IntArray, Parameters
from festoon.synthesis.spectra import (
    MEL_CEPSTRAL_CODING,
    GeneralizedCepstralCoding,
    LineSpectralCoding,
    SpectrumCoding,
)
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_fingerprint
from labels.spec import LabelSpec, has_emphasis_pattern, infer_label_spec, merge_label_specs


class HmmModel:
    """Generates from the weighted sum of the Gaussians that each of `voices` selects."""

    weights: tuple[float, ...] = (1.0,)
    excitation_weights: tuple[float, ...] = (1.0,)

    @property
    def voices(self) -> tuple[Voice, ...]:
        raise NotImplementedError

    def predict_durations(
        self, contexts: Sequence[str], speed: float, end_frames: Sequence[float | None] | None
    ) -> DurationPrediction:
        leaves, _ = find_leaves(tuple(voice.forest for voice in self.voices), tuple(contexts))
        means, variances, _ = mix_gaussians([v.duration for v in self.voices], leaves, self.weights)
        if end_frames is None:
            durations = fit_durations_to_speed(means, variances, speed)
        else:
            durations = fit_durations_to_ends(means, variances, end_frames)
        spectra = [voice.streams[0].model for voice in self.voices]
        gains = mix_gaussians(spectra, leaves, self.weights, width=1).means
        return DurationPrediction(durations, gains.reshape(durations.shape).argmin(axis=1))

    def generate_parameters(
        self,
        contexts: Sequence[str],
        durations: IntArray,
        controls: Controls,
        shape_pitch: Callable[[FloatArray], FloatArray],
    ) -> Parameters:
        leaves, uses_gv = find_leaves(tuple(voice.forest for voice in self.voices), tuple(contexts))
        first_leaves = {model: indices[:1] for model, indices in leaves.items()}
        states = np.repeat(np.arange(durations.size), durations.ravel())
        gv_mask = np.repeat(uses_gv, durations.sum(axis=1))
        trajectories = []
        for index, stream in enumerate(self.voices[0].streams):
            peers = [voice.streams[index] for voice in self.voices]
            weights = self.excitation_weights if index == 2 else self.weights
            gaussians = mix_gaussians([peer.model for peer in peers], leaves, weights)
            gv = None
            if gv_models := [peer.gv for peer in peers if peer.gv]:
                means, variances, _ = mix_gaussians(gv_models, first_leaves, weights)
                scale = (controls.spectrum_gv, controls.pitch_gv, 1)[index]
                gv = GlobalVariance(means[0] * scale, variances[0], gv_mask)
            threshold = controls.voicing_threshold if stream.is_msd else -np.inf
            mask = gaussians.voiced_weights[states] > threshold
            trajectories.append(generate_trajectory(gaussians, states, mask, stream.windows, gv))
        spectrum, log_f0, *excitation = trajectories
        return Parameters(durations, spectrum, shape_pitch(log_f0[:, 0]), *excitation)


@dataclass(frozen=True)
class VoiceMetadata:
    """The labels that a voice was trained on, as stored in the file's COMMENT."""

    dialect: str
    features: tuple[str, ...] = ()
    """The keys of the extra fields, in label order."""
    phones: tuple[str, ...] = ()
    """Labels with any other phone are rejected."""


@dataclass(frozen=True, eq=False)
class Voice(HmmModel):
    """The content of a .htsvoice file."""

    sample_rate: int
    frame_period: int
    """In samples."""
    duration: TreeModel
    """One tree, with a mean and a variance for each state, in frames."""
    streams: tuple[Stream, ...]
    """The spectrum, log F0, and optionally the excitation."""
    gv_off: tuple[str, ...] = ("*-pau+*", "*-h#+*", "*-brth+*")
    """Patterns of the labels that global variance does not apply to."""
    metadata: VoiceMetadata | None = None
    comment: str = ""
    label_format: str = "HTS_TTS_ENG"
    label_version: str = "1.0"

    @property
    def voices(self) -> tuple[Voice, ...]:
        return (self,)

    @property
    def state_count(self) -> int:
        return self.duration.width

    def iter_models(self) -> Iterator[TreeModel]:
        """Yield the duration model, then each stream's, then the global variance models."""
        yield self.duration
        yield from (stream.model for stream in self.streams)
        yield from (stream.gv for stream in self.streams if stream.gv)

    @cached_property
    def forest(self) -> Forest:
        return Forest(list(self.iter_models()), self.gv_off)

    @cached_property
    def label_spec(self) -> LabelSpec:
        patterns = [model.patterns for model in self.iter_models()]
        by_target = zip(("duration", "energy", "pitch"), patterns, strict=False)
        learned = frozenset(name for name, subset in by_target if has_emphasis_pattern(subset))
        recorded = astuple(self.metadata) if self.metadata else ()
        return replace(infer_label_spec(set.union(*patterns), *recorded), learned_emphasis=learned)

    @cached_property
    def acoustic_format(self) -> AcousticFormat:
        spectrum, _, *excitation = self.streams
        width = excitation[0].vector_length if excitation else 0
        # hts_engine assumes that a third stream holds taps; RHVoice stores aperiodicity there.
        has_taps = width % 2 == 1 and "AP" not in excitation[0].name.upper()
        return AcousticFormat(
            self.sample_rate,
            self.frame_period,
            alpha=float(spectrum.options.get("ALPHA", 0)),
            spectrum_coding=_detect_coding(spectrum),
            low_pass_tap_count=width if has_taps else 0,
            aperiodicity_band_count=0 if has_taps else width,
        )

    @cached_property
    def _fingerprint(self) -> str:
        return compute_fingerprint(*(getattr(self, field.name) for field in fields(self)))

    def compute_fingerprint(self) -> str:
        return self._fingerprint


def _detect_coding(stream: Stream) -> SpectrumCoding:
    """Read GAMMA, which is -1 / gamma or gamma itself.

    With GAMMA, hts_engine always expects line spectral pairs. The header does not distinguish
    those from generalized cepstra, but only their means increase from 0 to pi.
    """
    stages = float(stream.options.get("GAMMA", 0))
    if not stages:
        return MEL_CEPSTRAL_CODING
    gamma = -1 / stages if stages > 0 else stages
    mean = stream.model.trees[0].means[:, 1 : stream.vector_length].mean(axis=0)
    if (np.diff(mean, prepend=0, append=np.pi) > 0).all():
        return LineSpectralCoding(gamma, bool(float(stream.options.get("LN_GAIN", 0))))
    return GeneralizedCepstralCoding(gamma)


class Blend(HmmModel):
    """An interpolation of voices.

    Args:
        voices: Voices with the same rate, states and streams.
        weights: One for each voice, normalized to sum to 1. By default they are equal.
        average_excitation: Whether the third stream ignores `weights`, as in hts_engine.

    Raises:
        FestoonError: `voices` differ in structure, or `weights` are invalid.
    """

    def __init__(
        self,
        voices: Sequence[Voice],
        weights: Sequence[float] | None = None,
        *,
        average_excitation: bool = False,
    ) -> None:
        weights = [1.0] * len(voices) if weights is None else weights
        if len(weights) != len(voices):
            raise UsageError(f"expected {len(voices)} weights, one a voice, got {len(weights)}")
        if not 0 < abs(sum(weights)) < math.inf:
            raise UsageError(
                f"the sum of the weights must be finite and not 0, got {sum(weights):g}"
            )
        expected, *others = map(_describe_structure, voices)
        for name, value in (item for other in others for item in other.items()):
            if value != expected[name]:
                raise FestoonError(
                    f"cannot interpolate voices that differ in {name}: {expected[name]} and {value}"
                )
        self._voices = tuple(voices)
        self.weights = tuple(weight / sum(weights) for weight in weights)
        equal_weights = (1 / len(voices),) * len(voices)
        self.excitation_weights = equal_weights if average_excitation else self.weights

    @property
    def voices(self) -> tuple[Voice, ...]:
        return self._voices

    @cached_property
    def label_spec(self) -> LabelSpec:
        return merge_label_specs([voice.label_spec for voice in self.voices])

    @property
    def acoustic_format(self) -> AcousticFormat:
        return self.voices[0].acoustic_format

    def compute_fingerprint(self) -> str:
        return compute_fingerprint(self.voices, self.weights, self.excitation_weights)


def _describe_structure(voice: Voice) -> dict[str, object]:
    options = voice.streams[0].options
    return {
        "sample rate": voice.sample_rate,
        "frame period": voice.frame_period,
        "states": voice.state_count,
        "label format": voice.label_format,
        "streams": [(stream.vector_length, stream.is_msd) for stream in voice.streams],
        "excitation": [stream.name for stream in voice.streams[2:]],
        "windows": [stream.windows for stream in voice.streams],
        "global variance": [stream.gv is not None for stream in voice.streams],
        "ALPHA, GAMMA or LN_GAIN": [
            float(options.get(key, 0)) for key in ("ALPHA", "GAMMA", "LN_GAIN")
        ],
    }


def require_hmm(model: AcousticModel) -> Voice | Blend:
    """Return `model`; raise `UsageError` if it is another kind of acoustic model."""
    if not isinstance(model, Voice | Blend):
        raise UsageError("only HMM voices can be interpolated or exported; this voice is not one")
    return model
