"""Train the speaker embedding of the corpus check, on utterances with even indices.

python -m scripts.build.train_speaker_model DATA
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from festoon.alignment import embedding
from festoon.alignment.embedding import PhoneSpectra, SpeakerModel, compute_residuals
from festoon.alignment.features import SAMPLE_RATE, extract_features
from festoon.alignment.graph import SearchGraph, build_slots
from festoon.alignment.model import AlignmentModel
from festoon.audio.frames import count_frames
from festoon.audio.reading import Audio, read_audio
from festoon.corpus.registry import read_corpus
from frontend.en.language import EN_US
from frontend.pronunciation.stage import pronounce
from frontend.text.document import read_utterance
from scripts.build.degradations import change_channel, change_speed
from scripts.build.train_aligner import SPEAKERS

SPEED_RATIOS = (0.84, 0.92, 1.09, 1.19)
"""A recording at each of these speeds counts as another speaker's."""
VARIANCE_FLOOR = 0.05
SPEAKER_DIMENSIONS = 6
OTHER_DIMENSION_WEIGHT = 0.45
"""The training speakers differ in a few directions only, and other speakers in the others too."""


def collect_spectra(data: Path) -> dict[tuple[str, float], list[PhoneSpectra]]:
    """Return the statistics by speaker and speed ratio. Half are of a simulated channel."""
    rng, model = np.random.default_rng(0), AlignmentModel.load(EN_US.phone_set)
    groups = defaultdict(list)
    for speaker in SPEAKERS:
        for index, entry in enumerate(read_corpus(data / "speech" / speaker).entries[::2]):
            assert entry.recording
            pronounce([utterance := read_utterance(entry.text)])
            ratio = rng.choice(SPEED_RATIOS) if index % 3 == 0 else 1.0
            samples = change_speed(read_audio(entry.recording, SAMPLE_RATE).samples, ratio)
            samples = change_channel(samples, rng) if index % 2 else samples
            audio = Audio(samples, SAMPLE_RATE, count_frames(len(samples), SAMPLE_RATE))
            features, graph = (
                extract_features(audio),
                SearchGraph(build_slots(utterance, EN_US), model),
            )
            if path := graph.find_segmentation(model.score_frames(features)):
                spectra = embedding.accumulate_spectra(features, path, EN_US.phone_set)
                groups[speaker, ratio].append(spectra)
    return groups


def fit_speaker_model(spectra: dict[tuple[str, float], list[PhoneSpectra]]) -> SpeakerModel:
    """Fit a regularized linear discriminant analysis that keeps every dimension."""
    groups = spectra.values()
    counts, sums = (sum(arrays) for arrays in zip(*(s for g in groups for s in g), strict=True))
    phone_means = sums / counts[:, None]
    residuals = [np.array([compute_residuals(s, phone_means) for s in group]) for group in groups]
    within = np.vstack([group - group.mean(axis=0) for group in residuals])
    variances, axes = np.linalg.eigh(np.cov(within.T))
    whitening = axes / np.sqrt(variances + VARIANCE_FLOOR)
    whitening /= np.sqrt((within @ whitening).var(axis=0).sum())
    centroids = np.array([group.mean(axis=0) for group in residuals]) @ whitening
    rotation = np.linalg.svd(centroids - centroids.mean(axis=0)).Vh.T
    rotation[:, SPEAKER_DIMENSIONS:] *= OTHER_DIMENSION_WEIGHT
    by_key = dict(zip(spectra, centroids @ rotation, strict=True))
    slope = sum(np.log(r) * (by_key[s, r] - by_key[s, 1.0]) for s, r in spectra)
    slope /= sum(np.log(ratio) ** 2 for _, ratio in spectra)
    arrays = phone_means, whitening @ rotation, slope / (slope @ slope)
    return SpeakerModel(*(array.astype(np.float32) for array in arrays))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    arrays = fit_speaker_model(collect_spectra(parser.parse_args().data))._asdict()
    np.savez_compressed(embedding.BUNDLED_MODEL_PATH, version=embedding.FORMAT_VERSION, **arrays)


if __name__ == "__main__":
    main()
