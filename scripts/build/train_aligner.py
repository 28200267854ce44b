"""Train the aligner's initial model from a flat start. No existing alignment is read.

    python -m scripts.build.train_aligner DATA [CORPUS ...]

Each CORPUS, such as one from scripts.build.read_with_piper, adds a speaker.
"""

import argparse
from pathlib import Path

import numpy as np
import soxr
from scipy import signal

from festoon.alignment.features import SAMPLE_RATE, extract_features
from festoon.alignment.flat_start import TranscribedFeatures, grow_mixtures, train_single_gaussians
from festoon.alignment.graph import build_slots
from festoon.alignment.model import BUNDLED_MODEL_PATH
from festoon.audio.frames import count_frames
from festoon.audio.reading import Audio, read_audio
from festoon.audio.samples import Samples
from festoon.corpus.registry import read_corpus
from frontend.en.language import EN_US
from frontend.pronunciation.stage import pronounce
from frontend.text.document import read_utterance

SPEAKERS = ("arctic-slt", "arctic-bdl", "kathleen")
RECORDINGS_PER_SPEAKER = 400
HELD_OUT_COUNT = 100
"""The last recordings of each corpus are reserved for evaluation."""
COMPONENT_COUNT = 16


def augment_audio(samples: Samples, rng: np.random.Generator) -> Audio:
    """Randomly perturb the vocal tract length and bandwidth, and add reverberation and noise."""
    rate = rng.choice([SAMPLE_RATE, 8000], p=[0.9, 0.1])
    samples = soxr.resample(samples, SAMPLE_RATE * np.exp(rng.uniform(-0.15, 0.12)), rate)
    samples = soxr.resample(samples, rate, SAMPLE_RATE)
    size = len(samples)
    if rng.random() < 0.25:
        decay = np.exp(-np.arange(SAMPLE_RATE // 4) / (SAMPLE_RATE * rng.uniform(0.02, 0.06)))
        impulse_response = 0.02 * rng.standard_normal(len(decay)) * decay
        samples = samples + signal.fftconvolve(samples, impulse_response)[:size]
    if rng.random() < 0.5:
        noise = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.standard_normal(size))
        samples = samples + noise * samples.std() / noise.std() * 10 ** -rng.uniform(0.5, 1.8)
    return Audio(samples.astype(np.float32), SAMPLE_RATE, count_frames(size, SAMPLE_RATE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--without", choices=SPEAKERS, help="a speaker to hold out")
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED_MODEL_PATH)
    args = parser.parse_args()

    rng = np.random.default_rng(0)
    clean: list[TranscribedFeatures] = []
    augmented: list[TranscribedFeatures] = []
    corpora = [args.data / "speech" / name for name in SPEAKERS if name != args.without]
    for corpus in corpora + args.corpora:
        entries = [(e.text, e.recording) for e in read_corpus(corpus).entries if e.recording]
        indices = rng.permutation(len(entries[:-HELD_OUT_COUNT]))[:RECORDINGS_PER_SPEAKER]
        for position, (text, recording) in enumerate(entries[index] for index in indices):
            pronounce([utterance := read_utterance(text)])
            slots, audio = build_slots(utterance, EN_US), read_audio(recording, SAMPLE_RATE)
            if position % 5 < 2:
                clean.append((slots, extract_features(audio)))
            else:
                augmented.append((slots, extract_features(augment_audio(audio.samples, rng))))
    model = train_single_gaussians(clean, EN_US.phone_set)
    grow_mixtures(model, clean + augmented, COMPONENT_COUNT).save(args.output)


if __name__ == "__main__":
    main()
