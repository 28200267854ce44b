"""The behaviour of the bundled voices in stock hts_engine."""

import subprocess

import numpy as np
import pytest
import soundfile

from festoon.voices.bundled import BUNDLED_VOICE_DIRECTORY
from scripts.build.train_voices import MAX_VOICE_BYTES, VOICE_SPECS
from scripts.evaluate.emphasis import (
    make_hts_engine_synthesizer,
    make_marked_pairs,
    measure_emphasis,
)
from scripts.evaluate.measure_voices import (
    copy_with_b_accent,
    make_label_texts,
    sample_pitch_contour,
)
from scripts.evaluate.word_error import synthesize_with_engine

SENTENCES = [
    "The narrow road runs along the river.",
    "We all knew the man in the garden.",
    "A yellow moon rose over the valley.",
]
VOICE_PATHS = [BUNDLED_VOICE_DIRECTORY / f"{name}.htsvoice" for name in VOICE_SPECS]
parametrize_voice = pytest.mark.parametrize("voice", VOICE_PATHS, ids=list(VOICE_SPECS))


@pytest.fixture
def generate_pitch(program, tmp_path):
    """A function that runs hts_engine on label text, and returns each frame's semitones."""

    def run_engine(labels, *voices):
        models = [part for voice in voices for part in ("-m", voice)]
        command = [program("hts_engine"), *models, "-of", tmp_path / "lf0", "/dev/stdin"]
        subprocess.run(command, input=labels, text=True, check=True)
        log_f0 = np.fromfile(tmp_path / "lf0", np.float32)
        return np.where(log_f0 > 0, log_f0, np.nan) * 12 / np.log(2)

    return run_engine


@pytest.fixture(scope="module")
def labels(program, stock_voice, tmp_path_factory):
    program("festival")
    kinds, directory = ("enriched", "plain", "festival"), tmp_path_factory.mktemp("labels")
    texts = {
        kind: make_label_texts(["Nobody will remember me."], kind, directory)[0] for kind in kinds
    }
    assert {text.count("-pau+") for text in texts.values()} == {2}  # a pause would add length
    return texts


def test_bundled_voices_are_small_and_interpolate(generate_pitch, labels):
    assert max(path.stat().st_size for path in VOICE_PATHS) <= MAX_VOICE_BYTES
    pitches = [np.nanmedian(generate_pitch(labels["enriched"], path)) for path in VOICE_PATHS]
    blended = np.nanmedian(generate_pitch(labels["enriched"], *VOICE_PATHS))
    assert blended == pytest.approx(np.mean(pitches), abs=1)


@parametrize_voice
def test_bundled_voice_realizes_distinct_a_and_b_emphasis(voice, program):
    program("hts_engine")
    synthesize, measurements, distances = make_hts_engine_synthesizer(voice), [], []
    for marked, plain, word in make_marked_pairs(SENTENCES):
        a, b, unmarked = map(synthesize, (marked, copy_with_b_accent(marked, word), plain))
        measurements.append([measure_emphasis(accented, unmarked, word)[:2] for accented in (a, b)])
        distances.append(
            np.sqrt(np.square(sample_pitch_contour(a, word) - sample_pitch_contour(b, word)).mean())
        )
    assert (np.median(measurements, axis=0) >= [2, 0.15]).all() and np.median(distances) > 1


@parametrize_voice
@pytest.mark.parametrize("kind", ["plain", "festival"])
def test_bundled_voice_is_neutral_without_extra_fields(voice, kind, generate_pitch, labels):
    enriched, other = (generate_pitch(labels[name], voice) for name in ("enriched", kind))
    assert np.nanmean(other) == pytest.approx(np.nanmean(enriched), abs=1)
    assert len(other) == pytest.approx(len(enriched), rel=0.12)


@parametrize_voice
def test_bundled_voice_does_not_clip_on_sentence_without_fricatives(voice, program, tmp_path):
    program("hts_engine")
    texts = make_label_texts(["We all knew the man in the garden."], "enriched", tmp_path)
    [path] = synthesize_with_engine(texts, voice, tmp_path)
    samples, _ = soundfile.read(path)
    assert np.abs(samples[-800:]).max() < 1e-3 and 0.1 < np.abs(samples).max() < 0.95
