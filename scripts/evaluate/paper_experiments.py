"""The two experiments of Badino, Clark and Wester (2012), with measurements instead of listeners.

python -m scripts.evaluate.paper_experiments DATA/speech/arctic-slt [--model neural] [--steps N]
"""

import argparse
import tempfile
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np

import festoon
from festoon.alignment.training_data import prepare_training_data
from festoon.alignment.training_examples import TrainingExample, build_examples
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.audio.frames import FRAME_SECONDS
from festoon.corpus.registry import read_corpus
from festoon.hmm.htsvoice import write_voice
from festoon.hmm.training.report import ERROR_NAMES, HmmTrainingReport, TrainingReport
from festoon.hmm.training.trainer import TrainingOptions, train_hmm_voice
from festoon.neural.training.trainer import train_neural_voice
from festoon.synthesis.parameters import SEMITONE
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.speech import Speech
from festoon.voices.bundled import MODEL_NAMES
from festoon_core.cache import open_cache
from frontend.emphasis import settle_prominence
from frontend.utterance import Utterance
from labels.layout import make_layout
from scripts.evaluate.emphasis import (
    PEAK_PERCENTILE,
    UtteranceSynthesizer,
    make_hts_engine_synthesizer,
    measure_emphasis,
    measure_word_peaks,
    speak_utterance,
)

RESAMPLE_COUNT = 10_000
CONTRAST_SENTENCES = """\
We ordered *tea*, but the waiter brought *coffee*.
The train leaves on *Monday*, not on *Friday*.
She painted the *door* before she painted the *window*.
I wanted the *large* box rather than the *small* one.
They *rent* the house, they do not *own* it.
*Anna* wrote the music and *Peter* wrote the words.
The *northern* road is shorter than the *southern* road.
He lost his *wallet*, but he still has his *keys*.
It was *raining* in the valley and *snowing* on the hill.
Put the *forks* on the left and the *knives* on the right.
You may *borrow* my ladder, but you may not *keep* it.
The *old* bridge held, while the *new* bridge fell.
We swim in *summer* and we skate in *winter*.
My *brother* is a baker, and so is my *cousin*.
I said *fifteen* pounds, not *fifty* pounds.
The *parents* were more nervous than the *children* were.
She came by *bus* and went home by *boat*.
The soup was *cold* and the salad was *warm*.
He can *read* French, although he cannot *speak* it.
They sold the *horse* in order to buy a *tractor*.
""".splitlines()


def format_interval(values: Iterable[float], digits: int = 2) -> str:
    """Format the mean of `values`, ignoring NaN, and its 95% bootstrap interval."""
    finite = np.array([value for value in values if not np.isnan(value)])
    means = np.random.default_rng(0).choice(finite, (RESAMPLE_COUNT, len(finite))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{finite.mean():+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def compare_features(reports: dict[str, TrainingReport]) -> None:
    """Run experiment 1: compare each later system with the first, utterance by utterance."""
    stock, *other_systems = (
        np.array(list(report.held_out.values())) for report in reports.values()
    )
    rows = [["", *reports]]
    for column, name in enumerate(ERROR_NAMES):
        changes = [
            format_interval(other[:, column] - stock[:, column], 3) for other in other_systems
        ]
        rows.append([name, f"{np.nanmean(stock[:, column]):.3f}", *changes])
    print_table(rows)
    for name, report in list(reports.items())[1:]:
        if not isinstance(report, HmmTrainingReport):
            continue
        extra = [usage for usage in report.features if "K" in usage.key]
        percentages = (f"{s} {sum(usage.gain[s] for usage in extra):.1f}%" for s in report.leaves)
        print(f"{name}: the added fields' share of the gain is {', '.join(percentages)}")
        print(f"  most used: {', '.join(usage.name for usage in extra[:5])}\n")


def remove_emphasis(utterance: Utterance) -> Utterance:
    """Return the paper's StdC condition: the contrastive words are accented, but not emphatic."""
    standard = deepcopy(utterance)
    for word in standard.words:
        word.span = 0
    settle_prominence(standard)
    return standard


def compare_on_contrasts(synthesize: UtteranceSynthesizer) -> None:
    """Run experiment 2 on sentences with a contrastive pair."""
    front_end, changes, is_pair_highest = festoon.FrontEnd(contrast=False), [], []
    for text in CONTRAST_SENTENCES:
        marked = front_end.utterance(text)
        standard, emphatic = synthesize(remove_emphasis(marked)), synthesize(marked)
        pair = [index for index, word in enumerate(marked.words) if word.span]
        changes += [measure_emphasis(emphatic, standard, word) for word in pair]
        peaks = (np.nan_to_num(measure_word_peaks(speech)) for speech in (standard, emphatic))
        is_pair_highest.append([set(np.argsort(values)[-2:]) == set(pair) for values in peaks])
    print(f"{len(changes)} contrastive words, with a contrastive against a standard accent:")
    print(f"  peak {format_interval(change.semitones for change in changes)} semitones")
    print(f"  length {format_interval((100 * change.lengthening for change in changes), 0)} %")
    standard_count, emphatic_count = np.sum(is_pair_highest, axis=0)
    print(
        f"  the pair has the two highest peaks in {emphatic_count} of {len(is_pair_highest)}",
        end="",
    )
    print(f" sentences, against {standard_count}\n")


def measure_synthesized_word(speech: Speech, word: int) -> tuple[float, float]:
    """Return the peak in semitones and the duration in milliseconds of the word at `word`."""
    return measure_word_peaks(speech)[word], 1000 * (
        speech.words[word].end - speech.words[word].start
    )


def measure_recorded_word(example: TrainingExample, word: int) -> tuple[float, float]:
    pitch = example.features.log_f0[example.frame_words == word] / SEMITONE
    return np.nanpercentile(pitch, PEAK_PERCENTILE), 1000 * FRAME_SECONDS * len(pitch)


def compare_on_recordings(
    synthesize: UtteranceSynthesizer, held_out: Sequence[TrainingExample]
) -> None:
    """Run experiment 2 on the emphatic words of the `held_out` recordings."""
    errors = []
    for example in held_out:
        marked = example.utterance
        if words := [index for index, word in enumerate(marked.words) if word.span]:
            pair = synthesize(remove_emphasis(marked)), synthesize(marked)
            for word in words:
                measurements = [measure_synthesized_word(speech, word) for speech in pair]
                errors.append(np.subtract(measurements, measure_recorded_word(example, word)))
    rows = [[f"{len(errors)} stressed words, less the recording", "standard", "contrastive"]]
    for column, (name, digits) in enumerate([("peak (semitones)", 1), ("length (ms)", 0)]):
        rows.append(
            [name, *(format_interval(values, digits) for values in np.array(errors)[..., column].T)]
        )
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--held-out", type=int, default=150)
    parser.add_argument("--model", choices=MODEL_NAMES, default="hmm")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()

    corpus, cache = read_corpus(args.corpus), open_cache("training")
    from_text, from_audio = (
        prepare_training_data(
            corpus, festoon.FrontEnd(), ANALYSIS_FORMATS[16000], prominence, cache, args.jobs
        )
        for prominence in (False, True)
    )
    systems = {
        "stock": (from_text, make_layout(plain=True)),
        "enriched": (from_text, make_layout()),
        "enriched, accents from the audio": (from_audio, make_layout()),
    }
    reports = {}
    for name, (data, layout) in systems.items():
        options = TrainingOptions(layout, held_out=args.held_out, steps=args.steps)
        if args.model == "neural":
            model, reports[name] = train_neural_voice(data, options, "en-US", cache, args.jobs)
        else:
            voice, reports[name] = train_hmm_voice(data, options, cache, args.jobs)
    print("Experiment 1\n")
    compare_features(reports)

    print("Experiment 2\n")
    examples = build_examples(from_audio, make_layout())
    with tempfile.TemporaryDirectory() as directory:
        if args.model == "neural":
            synthesize = partial(speak_utterance, speaker=Speaker(model.select_speakers()))
        else:
            write_voice(path := Path(directory, "enriched.htsvoice"), voice)
            synthesize = make_hts_engine_synthesizer(path)
        compare_on_contrasts(synthesize)
        held_out = [e for e in examples if e.utterance.id in reports[name].held_out]
        compare_on_recordings(synthesize, held_out)


if __name__ == "__main__":
    main()
