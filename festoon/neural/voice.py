"""A neural voice in memory, and its inference with ONNX Runtime."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.samples import FULL_SCALE
from festoon.hmm.durations import fit_durations_to_ends, fit_durations_to_speed
from festoon.neural.answers import AnswerEncoder
from festoon.neural.frames import (
    FRAMES_PER_STEP,
    compute_positions,
    make_condition,
    make_noise_channels,
)
from festoon.synthesis.controls import Controls
from festoon.synthesis.model import AcousticFormat, DurationPrediction
from festoon.synthesis.parameters import FloatArray, IntArray, Parameters, interpolate_unvoiced
from festoon.synthesis.vocoders.source_filter_format import EXCITATION_SIZE, PHASE_SIZE
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_fingerprint
from frontend.onnx import create_session
from hts_questions.question import Question
from labels.spec import LabelSpec, infer_label_spec
from labels.states import STATES_PER_PHONE

NETWORK_NAMES = ("encoder", "pitch", "decoder")

_load_session = lru_cache(8 * len(NETWORK_NAMES))(create_session)


class SpeakerStatistics(NamedTuple):
    """What a voice knows of one speaker besides the networks. Each value blends linearly."""

    mean_log_f0: float
    pitch_scale: float = 1.0
    """Restores the variance that the pitch predictor's averaging removes."""
    log_gain: float = 0.0


class NeuralMetadata(NamedTuple):
    """The labels and the audio that a model was trained on."""

    language: str
    dialect: str
    features: Sequence[str]
    """The keys of the extra fields that the questions read."""
    phones: Sequence[str]
    sample_rate: int
    alpha: float
    has_learned_emphasis: bool = False
    tract_length_range: Sequence[float] = (1, 1)
    """The relative vocal tract lengths that the training data was resampled to."""
    comment: str = ""


@dataclass(frozen=True, eq=False)
class NeuralModel:
    """What a .nnvoice file holds: networks that one or more speakers share."""

    networks: Mapping[str, bytes]
    """An ONNX graph for each of `NETWORK_NAMES`."""
    speakers: Mapping[str, SpeakerStatistics]
    answer_encoder: AnswerEncoder
    metadata: NeuralMetadata
    training_weights: bytes = b""
    """What adaptation starts from; speaking does not read it."""

    @cached_property
    def label_spec(self) -> LabelSpec:
        metadata, questions = self.metadata, self.answer_encoder.questions
        patterns = [pattern for q in questions if isinstance(q, Question) for pattern in q.patterns]
        keys = frozenset(metadata.features)
        learned = ["duration", "pitch", "energy"] if metadata.has_learned_emphasis else []
        spec = infer_label_spec(patterns, metadata.dialect, keys, metadata.phones)
        return replace(
            spec, extra_keys=keys, required_keys=keys, learned_emphasis=frozenset(learned)
        )

    @cached_property
    def acoustic_format(self) -> AcousticFormat:
        shortest, longest = self.metadata.tract_length_range
        return AcousticFormat(
            self.metadata.sample_rate,
            round(self.metadata.sample_rate * FRAME_SECONDS),
            self.metadata.alpha,
            has_cepstral_excitation=True,
            tract_length_range=(shortest, longest),
            vocoder="source-filter",
        )

    def validate(self) -> None:
        """Raise `FestoonError`, or a built-in error of a wrong type, if the parts do not agree."""
        acoustic_format, spec = self.acoustic_format, self.label_spec
        Controls(sample_rate=acoustic_format.sample_rate, alpha=acoustic_format.alpha)
        for tract_length in acoustic_format.tract_length_range:
            Controls(tract_length=tract_length)
        has_phones = spec.accepted_phones or not self.metadata.dialect
        if not (isinstance(acoustic_format.sample_rate, int) and has_phones):
            raise FestoonError("sample_rate must be an integer, and phones must not be empty")
        durations = np.ones((1, STATES_PER_PHONE), np.int64)
        parameters = self.select_speakers().generate_parameters(
            ["x"], durations, Controls(), np.copy
        )
        excitation_shape = np.shape(parameters.excitation)  # type: ignore[arg-type]
        if excitation_shape[1:] != (EXCITATION_SIZE,) or parameters.spectrum.shape[1] <= PHASE_SIZE:
            raise FestoonError(f"the decoder gives an excitation of shape {excitation_shape}")

    def run_network(self, name: str, **inputs: np.ndarray) -> list[np.ndarray]:
        """Run a network on one utterance; `inputs` and the results have no batch axis."""
        try:
            batch = {
                key: value[None].astype(np.float32, copy=False) for key, value in inputs.items()
            }
            return [output[0] for output in _load_session(self.networks[name]).run(None, batch)]
        except Exception as error:  # ONNX Runtime's exceptions have no common base class
            raise FestoonError(f"the voice's {name} network is corrupt: {error!s:.200}") from None

    def select_speakers(self, weights: Mapping[str, float] | None = None) -> NeuralVoice:
        """Return the voice of a blend of speakers, by default that of the first."""
        weights = weights or {next(iter(self.speakers)): 1}
        if unknown := weights.keys() - self.speakers.keys():
            raise UsageError(f"no speaker {min(unknown)!r}; expected {', '.join(self.speakers)}")
        total = sum(weights.values())
        return NeuralVoice(self, tuple(weights.get(name, 0) / total for name in self.speakers))


@dataclass(frozen=True)
class NeuralVoice:
    """An `AcousticModel`: one speaker of a `NeuralModel`, or a blend of its speakers."""

    model: NeuralModel
    weights: tuple[float, ...]
    """One for each of the model's speakers; they sum to 1."""

    @property
    def label_spec(self) -> LabelSpec:
        return self.model.label_spec

    @property
    def acoustic_format(self) -> AcousticFormat:
        return self.model.acoustic_format

    @cached_property
    def statistics(self) -> SpeakerStatistics:
        return SpeakerStatistics(*np.dot(self.weights, list(self.model.speakers.values())))

    def predict_durations(
        self, contexts: Sequence[str], speed: float, end_frames: Sequence[float | None] | None
    ) -> DurationPrediction:
        _, log_durations = _encode_phones(self, tuple(contexts))
        means = np.exp(log_durations, dtype=float)
        # With variances proportional to the means, a change of speed scales every state alike.
        if end_frames is None:
            durations = fit_durations_to_speed(means, means, speed)
        else:
            durations = fit_durations_to_ends(means, means, end_frames)
        return DurationPrediction(durations, np.full(len(means), STATES_PER_PHONE // 2))

    def generate_parameters(
        self,
        contexts: Sequence[str],
        durations: IntArray,
        controls: Controls,
        shape_pitch: Callable[[FloatArray], FloatArray],
    ) -> Parameters:
        frame_count, model, statistics = int(durations.sum()), self.model, self.statistics
        step_count = math.ceil(frame_count / FRAMES_PER_STEP)
        times = np.arange(step_count * FRAMES_PER_STEP) + 0.5
        phones, positions = compute_positions(durations, times)
        encodings, _ = _encode_phones(self, tuple(contexts))
        frequency_scale = 1 / model.acoustic_format.clip_tract_length(controls.tract_length)
        inputs = {
            "encodings": encodings[phones].reshape(step_count, FRAMES_PER_STEP, -1).mean(axis=1),
            "positions": positions.reshape(step_count, -1),
            "condition": make_condition(self.weights, frequency_scale),
        }
        relative_log_f0, voicing = (x[:frame_count] for x in model.run_network("pitch", **inputs))
        log_f0 = statistics.mean_log_f0 + statistics.pitch_scale * relative_log_f0.astype(float)
        is_voiced = (1 + np.tanh(voicing / 2)) / 2 > controls.voicing_threshold
        log_f0 = shape_pitch(np.where(is_voiced, log_f0, np.nan))
        spectrum, excitation = model.run_network(
            "decoder",
            **inputs,
            log_f0=np.pad(interpolate_unvoiced(log_f0), (0, len(times) - frame_count), "edge"),
            noise=make_noise_channels(step_count, np.random.default_rng(0)),
        )
        spectrum[:, 0] += statistics.log_gain + math.log(FULL_SCALE)
        return Parameters(durations, spectrum[:frame_count], log_f0, excitation[:frame_count])

    def compute_fingerprint(self) -> str:
        return self._fingerprint

    @cached_property
    def _fingerprint(self) -> str:
        return compute_fingerprint(self.model, self.weights)


@lru_cache(2)  # durations and parameters are requested one after the other
def _encode_phones(voice: NeuralVoice, contexts: tuple[str, ...]) -> list[np.ndarray]:
    answers = voice.model.answer_encoder.encode_contexts(contexts)
    return voice.model.run_network(
        "encoder", answers=answers, condition=make_condition(voice.weights)
    )
