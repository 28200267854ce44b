"""Fitting one model to the examples of one or more speakers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from tempfile import TemporaryFile

import numpy as np
import torch

from festoon.alignment.training_examples import TrainingExample
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.neural.answers import AnswerEncoder
from festoon.neural.frames import FREQUENCY_SCALE_RANGE
from festoon.neural.training.batches import BatchDataset
from festoon.neural.training.calibration import calibrate_speaker
from festoon.neural.training.export import export_networks
from festoon.neural.training.inputs import store_examples
from festoon.neural.training.loop import run_training
from festoon.neural.training.network import NetworkShape, VoiceNetwork
from festoon.neural.training.optimization import AdversarialTrainer, Schedule
from festoon.neural.training.vocoder import DifferentiableVocoder
from festoon.neural.training.weights import serialize_weights, transfer_weights
from festoon.neural.voice import NeuralMetadata, NeuralModel, NeuralVoice, SpeakerStatistics
from festoon.synthesis.spectra import make_warped_basis
from festoon.synthesis.vocoders.source_filter_format import FFT_PERIODS
from festoon_core.cache import DiskCache
from festoon_core.fingerprint import compute_fingerprint
from labels.layout import Layout

TRAINING_VERSION = 2
"""Part of a checkpoint's key: increment it whenever a step computes anything differently."""
ENVELOPE_SIZES = {16000: 80, 24000: 92, 32000: 100, 48000: 112}
"""By sample rate: each gives about the same resolution below 8 kHz."""


def make_metadata(
    encoder: AnswerEncoder, layout: Layout, language: str, sample_rate: int
) -> NeuralMetadata:
    read_keys = {key for question in encoder.questions for key in question.field_keys}
    return NeuralMetadata(
        language,
        layout.dialect,
        [feature.key for feature in layout.extra_features if feature.key in read_keys],
        list(layout.phone_set.phones),
        sample_rate,
        ANALYSIS_FORMATS[sample_rate].alpha,
        tract_length_range=sorted(1 / scale for scale in FREQUENCY_SCALE_RANGE),
    )


def fit_model(
    speakers: Mapping[str, Sequence[TrainingExample]],
    encoder: AnswerEncoder,
    metadata: NeuralMetadata,
    schedule: Schedule,
    cache: DiskCache,
    starting_voice: NeuralVoice | None = None,
) -> tuple[NeuralModel, list[float]]:
    """Return the calibrated model and the spectral loss of each step, resuming from `cache`."""
    sample_rate, analysis_format = metadata.sample_rate, ANALYSIS_FORMATS[metadata.sample_rate]
    period = analysis_format.hop_length
    shape = NetworkShape(len(encoder.questions), len(speakers), ENVELOPE_SIZES[sample_rate])
    basis = make_warped_basis(shape.envelope_size, FFT_PERIODS * period, metadata.alpha)
    is_extra = np.array([bool({*q.field_keys} & {*metadata.features}) for q in encoder.questions])
    mean_log_f0 = np.array([_compute_mean_log_f0(examples) for examples in speakers.values()])
    # The system's temporary directory may be in memory, and the cache's is on disk.
    with torch.random.fork_rng(), TemporaryFile(dir=cache.directory) as file:
        stored = store_examples(list(speakers.values()), encoder, analysis_format, file)
        key = compute_fingerprint(
            TRAINING_VERSION, torch.__version__, shape, schedule, is_extra, stored, starting_voice
        )
        torch.manual_seed(0)
        vocoder = DifferentiableVocoder(sample_rate, period, basis)
        trainer = AdversarialTrainer(VoiceNetwork(shape), vocoder, schedule)
        if starting_voice:
            transfer_weights(starting_voice, trainer, encoder, metadata)
        trainer.to("cuda" if torch.cuda.is_available() else "cpu")
        dataset = BatchDataset(
            stored, mean_log_f0, is_extra, schedule.batch_size, schedule.augmentation
        )
        losses = run_training(trainer, dataset, cache, key)
    model = NeuralModel(
        export_networks(trainer.average.get_submodule("module"), shape),
        dict(zip(speakers, map(SpeakerStatistics, mean_log_f0.tolist()), strict=True)),
        encoder,
        metadata,
        serialize_weights(trainer),
    )
    statistics = {name: calibrate_speaker(model, name, speakers[name]) for name in speakers}
    return replace(model, speakers=statistics), losses


def _compute_mean_log_f0(examples: Sequence[TrainingExample]) -> float:
    return float(np.nanmean(np.concatenate([example.features.log_f0 for example in examples])))
