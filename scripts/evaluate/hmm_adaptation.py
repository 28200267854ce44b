"""Compare adapted HMM voices with voices from scratch, on the first minutes of a corpus.

python -m scripts.evaluate.hmm_adaptation DATA/speech/arctic-bdl --exclude bdl [--words DATA]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from festoon.alignment.training_data import TrainingData, prepare_training_data
from festoon.alignment.training_examples import TrainingExample, build_examples
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.audio.frames import FRAME_SECONDS
from festoon.corpus.registry import read_corpus
from festoon.hmm.htsvoice import write_voice
from festoon.hmm.training.options import TrainingOptions
from festoon.hmm.training.report import ERROR_NAMES
from festoon.hmm.training.trainer import train_hmm_voice
from festoon.hmm.voice import Voice
from festoon.synthesis.parameters import SEMITONE
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker
from festoon.voices.bundled import list_bundled_voices, load_bundled_voice
from festoon_core.cache import open_cache
from frontend.pipeline import FrontEnd
from labels.layout import make_layout
from scripts.evaluate import word_error

HELD_OUT_COUNT = 20
SENTENCE_COUNT = 40


def select_minutes(data: TrainingData, minutes: float) -> TrainingData:
    """Return the first `minutes` of `data`, plus as many utterances as are held out."""
    ends = np.cumsum([len(features.log_f0) for features in data.features]) * FRAME_SECONDS
    count = int(np.searchsorted(ends, 60 * minutes)) + HELD_OUT_COUNT
    return data._replace(
        aligned=data.aligned[:count],
        recordings=data.recordings[:count],
        features=data.features[:count],
    )


def measure_pitch_shift(voice: Voice, examples: Sequence[TrainingExample]) -> float:
    """Return the median pitch of `voice` less that of `examples`, in semitones."""
    generated = [generate_from_labels(Speaker(voice), e.contexts).log_f0 for e in examples]
    recorded = [example.features.log_f0 for example in examples]
    actual, expected = (np.nanmedian(np.concatenate(pitch)) for pitch in (generated, recorded))
    return float(actual - expected) / SEMITONE


def measure_engine_word_error(voice: Voice, sentences: Sequence[str]) -> word_error.WordErrorScore:
    with tempfile.TemporaryDirectory() as directory:
        write_voice(path := Path(directory, "voice.htsvoice"), voice)
        labels = word_error.make_festoon_labels(sentences)
        clips = word_error.synthesize_with_engine(labels, path, Path(directory))
        return word_error.measure_word_error(clips, sentences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--exclude", default="", help="the bundled voice of the same speaker")
    parser.add_argument("--minutes", type=float, nargs="+", default=[3, 10, 20])
    parser.add_argument("--words", type=Path, metavar="DATA", help="also measure word error")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()

    cache, layout = open_cache("training"), make_layout()
    corpus = read_corpus(args.corpus)
    data = prepare_training_data(
        corpus, FrontEnd(), ANALYSIS_FORMATS[16000], True, cache, args.jobs
    )
    unseen = build_examples(data, layout)[-HELD_OUT_COUNT:]
    names = [name for name in list_bundled_voices() if name != args.exclude]
    print(f"minutes, starting voice: {', '.join(ERROR_NAMES)}, median pitch shift (semitones)")
    for minutes in args.minutes:
        for voices in ({}, {name: load_bundled_voice(name) for name in names}):
            options = TrainingOptions(
                layout, held_out=HELD_OUT_COUNT, starting_voices=voices, must_adapt=bool(voices)
            )
            voice, report = train_hmm_voice(
                select_minutes(data, minutes), options, cache, args.jobs
            )
            figures = [*(report.errors or ()), measure_pitch_shift(voice, unseen)]
            print(f"{report.minutes:.1f}, {report.adapted_from}:", *(f"{x:.2f}" for x in figures))
            if args.words:
                sentences = word_error.read_harvard_sentences(args.words, SENTENCE_COUNT)
                print(f"  word error: {measure_engine_word_error(voice, sentences)}", flush=True)


if __name__ == "__main__":
    main()
