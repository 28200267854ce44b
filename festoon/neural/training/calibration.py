"""Matching a trained speaker to the recordings' pitch variance, and to the standard level."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from festoon.alignment.training_examples import TrainingExample
from festoon.audio.pitch import sample_evenly
from festoon.hmm.training.filters import CALIBRATION_GAIN, measure_level_gain
from festoon.hmm.training.options import CALIBRATION_UTTERANCE_COUNT
from festoon.neural.voice import NeuralModel, SpeakerStatistics
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker

PITCH_SCALE_RANGE = (1, 1.6)


def calibrate_speaker(
    model: NeuralModel, name: str, examples: Sequence[TrainingExample]
) -> SpeakerStatistics:
    """Return the statistics of the uncalibrated speaker `name`, fitted to its `examples`."""

    def make_speaker(statistics: SpeakerStatistics) -> Speaker:
        speakers = {**model.speakers, name: statistics}
        return Speaker(replace(model, speakers=speakers).select_speakers({name: 1}))

    examples, statistics = (
        sample_evenly(examples, CALIBRATION_UTTERANCE_COUNT),
        model.speakers[name],
    )
    utterances, speaker = [example.contexts for example in examples], make_speaker(statistics)
    recorded = _measure_deviation([example.features.log_f0 for example in examples])
    generated = _measure_deviation([generate_from_labels(speaker, x).log_f0 for x in utterances])
    pitch_scale = float(np.clip(recorded / max(generated, 1e-6), *PITCH_SCALE_RANGE))
    statistics = statistics._replace(pitch_scale=pitch_scale, log_gain=np.log(CALIBRATION_GAIN))
    gain = measure_level_gain(make_speaker(statistics), utterances)
    return statistics._replace(log_gain=float(np.log(gain)))


def _measure_deviation(contours: Sequence[np.ndarray]) -> float:
    """Return the median of the utterances' standard deviations of log F0."""
    return float(np.median([np.nanstd(c) for c in contours if not np.isnan(c).all()] or [0]))
