"""Measure the bundled voices for docs/training.md.

python -m scripts.evaluate.measure_voices DATA MEASURE [VOICE...]

words        word error, by synthesizer and kind of labels
naturalness  Distill-MOS in stock hts_engine
emphasis     the accents A and B in stock hts_engine
neutrality   pitch and duration without Festoon's fields
"""

import argparse
import tempfile
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np

from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.pitch import track_pitch
from festoon.festival import quote_scheme_string
from festoon.speech import Speech, load_speaker, say
from festoon.synthesis.parameters import SEMITONE
from festoon.synthesis.pipeline import generate_from_labels
from festoon.voices.bundled import BUNDLED_VOICE_DIRECTORY, list_bundled_voices
from frontend.utterance import Utterance
from scripts.evaluate import emphasis, naturalness, word_error

FESTIVAL_MODULES = "Initialize Text Token_POS Token POS Phrasify Word Pauses Intonation PostLex"
LABEL_KINDS = ("enriched", "plain", "festival")
CONDITIONS = ("festoon", *LABEL_KINDS)
"""Festoon's synthesizer, and hts_engine with each kind of labels."""


def make_label_texts(sentences: Sequence[str], kind: str, directory: Path) -> list[str]:
    """Return the text of each sentence's label file; `kind` is one of `LABEL_KINDS`."""
    if kind != "festival":
        return word_error.make_festoon_labels(sentences, plain=kind == "plain")
    paths = [directory / f"{index}.lab" for index in range(len(sentences))]
    word_error.run_festival(
        f"(set! utt (Utterance Text {quote_scheme_string(text)}))"
        f"(mapcar (lambda (module) (module utt)) (list {FESTIVAL_MODULES} Duration))"
        f"(hts_dump_feats utt nil {quote_scheme_string(path)})"
        for text, path in zip(sentences, paths, strict=True)
    )
    return [path.read_text() for path in paths]


def synthesize_clips(
    sentences: Sequence[str], voice: Path, condition: str, directory: Path
) -> Iterable[Path | Speech]:
    if condition == "festoon":
        return (say(text, voice) for text in sentences)
    label_texts = make_label_texts(sentences, condition, directory)
    return word_error.synthesize_with_engine(label_texts, voice, directory)


def report_word_error(
    sentences: list[str],
    voices: list[Path],
    conditions: Sequence[str],
    quick: bool,
    directory: Path,
) -> None:
    stock_clips = word_error.synthesize_with_festival(sentences, directory)
    score = word_error.measure_word_error(stock_clips, sentences, quick)
    print(f"Festival with its stock voice: {score}", flush=True)
    for condition in conditions:
        for voice in voices:
            clips = synthesize_clips(sentences, voice, condition, directory)
            score = word_error.measure_word_error(clips, sentences, quick)
            print(f"{voice.stem}, {condition}: {score}", flush=True)


def report_naturalness(sentences: list[str], voices: list[Path], directory: Path) -> None:
    texts = make_label_texts(sentences, "enriched", directory)
    systems = {
        "Festival with its stock voice": word_error.synthesize_with_festival(sentences, directory)
    }
    for voice in voices:
        systems[voice.stem] = word_error.synthesize_with_engine(texts, voice, directory)
    for name, clips in systems.items():
        score, error = naturalness.predict_score(list(map(word_error.load_waveform, clips)))
        print(f"{name}: Distill-MOS {score:.2f} ± {error:.2f}", flush=True)


def copy_with_b_accent(utterance: Utterance, word_index: int) -> Utterance:
    """Return a copy with accent B on the word, to compare A and B in the same context."""
    copy = deepcopy(utterance)
    copy.words[word_index].emphasis = "B"
    return copy


def sample_pitch_contour(speech: Speech, word_index: int, point_count: int = 50) -> np.ndarray:
    """Return the word's pitch in semitones at `point_count` evenly spaced voiced frames."""
    _, start, end = speech.words[word_index]
    f0 = track_pitch(speech.samples, speech.sample_rate)
    f0 = f0[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)]
    semitones = 12 * np.log2(f0[f0 > 0])
    indices = np.linspace(0, len(semitones) - 1, point_count).round().astype(int)
    return semitones[indices] if len(semitones) else np.full(point_count, np.nan)


def report_emphasis(sentences: Sequence[str], voice: Path) -> None:
    synthesize = emphasis.make_hts_engine_synthesizer(voice)
    measurements, contours = [], []
    for marked, plain, index in emphasis.make_marked_pairs(sentences):
        accented = synthesize(marked), synthesize(copy_with_b_accent(marked, index))
        baseline = synthesize(plain)
        measurements.append([emphasis.measure_emphasis(s, baseline, index) for s in accented])
        contours.append([sample_pitch_contour(speech, index) for speech in accented])
    print(f"== {voice.stem}")
    for accent, column in zip("AB", zip(*measurements, strict=True), strict=True):
        print(f"{accent}: {emphasis.summarize_measurements(column)}")
    pitch = np.array(contours)  # (sentences, 2, points)
    a_peak, b_peak = np.median(pitch.argmax(axis=2), axis=0) / (pitch.shape[2] - 1)
    distance = np.nanmedian(np.sqrt(np.square(pitch[:, 0] - pitch[:, 1]).mean(axis=1)))
    print(f"A peaks {a_peak:.0%} into the word's voicing, B {b_peak:.0%}", end="; ")
    print(f"their contours lie {distance:.1f} semitones apart (median RMS)", flush=True)


def report_neutrality(sentences: Sequence[str], voices: Sequence[Path], directory: Path) -> None:
    texts_by_kind = {kind: make_label_texts(sentences, kind, directory) for kind in LABEL_KINDS}
    for voice in voices:
        speaker, means = load_speaker(voice), {}
        for kind, texts in texts_by_kind.items():
            batch = ([line.split()[-1] for line in text.splitlines()] for text in texts)
            contours = [generate_from_labels(speaker, labels).log_f0 / SEMITONE for labels in batch]
            means[kind] = np.mean([(np.nanmean(c), np.nanmax(c), len(c)) for c in contours], 0)
        for kind in LABEL_KINDS[1:]:
            mean, peak, _ = means[kind] - means["enriched"]
            length_change = means[kind][2] / means["enriched"][2] - 1
            print(f"{voice.stem}, {kind} labels against enriched: mean pitch {mean:+.2f}", end="")
            print(f" and peak {peak:+.2f} semitones, length {length_change:+.1%}", flush=True)


def main() -> None:
    bundled = list_bundled_voices()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["words", "naturalness", "emphasis", "neutrality"])
    parser.add_argument("voices", nargs="*", default=bundled, help="names or files")
    parser.add_argument("--count", type=int, default=100, help="the number of Harvard sentences")
    parser.add_argument("--skip", type=int, default=0, help="skip the first SKIP sentences")
    parser.add_argument("--way", action="append", choices=CONDITIONS, help="restricts `words`")
    parser.add_argument("--quick", action="store_true", help="as in scripts.evaluate.word_error")
    args = parser.parse_intermixed_args()

    sentences = word_error.read_harvard_sentences(args.data, args.count, args.skip)
    voices = [
        BUNDLED_VOICE_DIRECTORY / f"{name}.htsvoice" if name in bundled else Path(name)
        for name in args.voices
    ]
    with tempfile.TemporaryDirectory() as directory:
        if args.measure == "words":
            report_word_error(
                sentences, voices, args.way or CONDITIONS, args.quick, Path(directory)
            )
        elif args.measure == "naturalness":
            report_naturalness(sentences, voices, Path(directory))
        elif args.measure == "neutrality":
            report_neutrality(sentences, voices, Path(directory))
        else:
            for voice in voices:
                report_emphasis(sentences, voice)


if __name__ == "__main__":
    main()
