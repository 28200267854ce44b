import subprocess
from functools import partial
from itertools import batched

import numpy as np
import pytest
import soundfile
import soxr

from festoon.alignment import aligner
from festoon.alignment.results import AlignedUtterance, AlignmentRejection
from festoon.audio.reading import read_audio
from festoon.corpus.registry import read_corpus
from festoon_core.cache import DiskCache
from frontend.utterance import Boundary
from labels.layout import make_layout
from labels.table import tabulate
from scripts.build.degradations import shift_voice, simulate_cold
from scripts.evaluate.measure_alignment import (
    compute_boundary_errors,
    list_phone_ends,
    read_reference_ends,
)

SAMPLE_RATE = 16000


def generate_noise(seconds, level):
    return level * np.random.default_rng(0).standard_normal(round(seconds * SAMPLE_RATE))


def list_causes(results):
    return [result.cause if isinstance(result, AlignmentRejection) else None for result in results]


def measure_agreement(actual, expected):
    return np.mean(np.abs(compute_boundary_errors(actual, expected)) <= 0.025)


def list_inner_ends(result, offset=0.0):
    return [(phone, end - offset) for phone, end in list_phone_ends(result.utterance)[1:-1]]


def test_align_covers_each_recording_with_states_on_grid(entries, aligned):
    for entry, result in zip(entries, aligned, strict=True):
        assert result.state_ends.shape == (len(list_phone_ends(result.utterance)), 5)
        assert np.diff(result.state_ends.ravel(), prepend=0).min() >= 1
        assert result.state_ends[-1, -1] == read_audio(entry.recording).frame_count
        assert result.utterance.phone_ends == pytest.approx(result.state_ends[:, -1] * 0.005)


@pytest.mark.parametrize("corpus_size", [1, 5])
def test_align_agrees_with_reference_on_few_utterances(data, align_entries, corpus_size):
    errors, held_out = [], read_corpus(data / "speech/arctic-slt").entries[-10:-5]
    for batch in batched(held_out, corpus_size, strict=True):
        for entry, result in zip(batch, align_entries(batch), strict=True):
            expected = read_reference_ends(data, entry.id)
            errors += compute_boundary_errors(list_phone_ends(result.utterance), expected)
    assert np.mean(np.abs(errors) <= 0.025) >= 0.8


def test_align_agrees_with_flite_on_unseen_speaker(program, align, make_input, tmp_path):
    text, path = "The birch canoe slid on the smooth planks.", tmp_path / "a.wav"
    command = [program("flite"), "-voice", "awb", "-psdur", "-t", text, "-o", path]
    pairs = (pair.split(":") for pair in subprocess.check_output(command, text=True).split())
    expected = [(phone, float(end)) for phone, end in pairs]
    [result] = align([make_input(text, path)])
    assert measure_agreement(list_phone_ends(result.utterance), expected) >= 0.8


def test_align_accepts_single_words_among_sentences(entries, synthesize_entries, align_entries):
    texts = ["Hello.", "No!", "Oh.", entries[0].text, entries[1].text]
    assert list_causes(align_entries(synthesize_entries(texts, "john"))) == [None] * 5


def test_align_is_independent_of_jobs_and_cache(
    entries, align_entries, aligned, monkeypatch, tmp_path
):
    def summarize(results):
        contexts = tabulate([result.utterance for result in results], make_layout()).contexts
        return contexts, [(result.score, result.state_ends.tolist()) for result in results]

    monkeypatch.setattr(aligner, "MIN_PARALLEL_RECORDINGS", 1)
    monkeypatch.setattr(aligner, "RECORDING_BATCH_SIZE", 3)
    assert summarize(align_entries(entries, jobs=2, cache=DiskCache(tmp_path))) == summarize(
        aligned
    )
    monkeypatch.delattr(aligner, "adapt_to_speaker")
    assert summarize(align_entries(entries, cache=DiskCache(tmp_path))) == summarize(aligned)


def test_align_rejects_one_wrong_transcript_in_ten(entries, align, make_input):
    inputs = [make_input(entry.text, entry.recording) for entry in entries]
    inputs[3] = make_input(entries[7].text, entries[3].recording)
    results = align(inputs)
    assert list_causes(results) == [None] * 3 + ["wrong transcript"] + [None] * 6
    assert entries[3].recording.name in results[3].message
    assert results[3].score < min(result.score for result in results[:3])
    assert inputs[3].utterance.phone_ends is None


@pytest.mark.parametrize(
    "transform",
    [partial(shift_voice, semitones=7), partial(simulate_cold, rng=np.random.default_rng(0))],
)
def test_align_tells_unusual_voice_from_wrong_transcript(
    entries, align, make_input, edit_recording, transform
):
    recordings = [edit_recording(entry.recording, transform) for entry in entries[:3]]
    texts = [entries[index].text for index in (0, 1, 8)]
    results = align(list(map(make_input, texts, recordings, strict=True)), prominence=False)
    assert list_causes(results) == [None, None, "wrong transcript"]


def test_align_adapts_separately_to_unusual_voice_among_others(
    entries, align, make_input, edit_recording
):
    inputs = [make_input(entry.text, entry.recording) for entry in entries[:5]]
    shifted = edit_recording(entries[5].recording, partial(shift_voice, semitones=7))
    inputs.append(make_input(entries[5].text, shifted))
    assert list_causes(align(inputs, prominence=False)) == [None] * 5 + ["other speaker"]


def test_align_rejects_prompt_list_shifted_by_one(entries, align, make_input):
    results = align([make_input(entries[i - 1].text, entries[i].recording) for i in range(10)])
    assert all(list_causes(results))


@pytest.mark.parametrize("insertion", ["yellow submarine", "and so on " * 30])
def test_align_rejects_unspoken_words(entries, align, make_input, insertion):
    first, second, remainder = entries[0].text.split(" ", 2)
    results = align([make_input(f"{first} {second} {insertion} {remainder}", entries[0].recording)])
    assert list_causes(results) == ["wrong transcript"]


def test_align_gives_cause_for_each_bad_recording(
    entries, synthesize_entries, align, make_input, edit_recording, tmp_path
):
    text = entries[0].text
    recording = synthesize_entries([text], "slt", "hmm")[0].recording
    transforms = [
        np.zeros_like,
        lambda samples: samples[: len(samples) // 2],
        lambda samples: np.r_[generate_noise(5, 1e-3), samples[SAMPLE_RATE:][: SAMPLE_RATE // 4]],
        lambda _: generate_noise(3, 0.01),
    ]
    paths = [edit_recording(recording, transform) for transform in transforms]
    results = align([make_input(text, path) for path in [*paths, tmp_path / "none.wav", recording]])
    expected = ["silent", "cut off", "collapsed alignment", "silent", "unreadable", None]
    assert list_causes(results) == expected


def test_align_is_robust_to_mixed_rates_and_formats(entries, align, make_input, aligned, tmp_path):
    inputs, formats = [], [(8000, "PCM_16"), (44100, "PCM_24"), (48000, "FLOAT")]
    for entry, (rate, subtype) in zip(entries, formats, strict=False):
        samples = soxr.resample(read_audio(entry.recording).samples, SAMPLE_RATE, rate)
        soundfile.write(tmp_path / f"{rate}.wav", np.outer(samples, [0.1, 0.1]), rate, subtype)
        inputs.append(make_input(entry.text, tmp_path / f"{rate}.wav"))
    for result, original in zip(align(inputs), aligned, strict=False):
        assert measure_agreement(list_inner_ends(result), list_inner_ends(original)) >= 0.85


@pytest.mark.parametrize("level", [0, 0.003, 0.02])
def test_align_is_robust_to_silence_and_noise(
    entries, align, make_input, edit_recording, aligned, level
):
    def pad_samples(samples):
        padded = np.pad(samples, 10 * SAMPLE_RATE)
        return padded + generate_noise(len(padded) / SAMPLE_RATE, level)

    [result] = align(
        [make_input(entries[1].text, edit_recording(entries[1].recording, pad_samples))]
    )
    assert measure_agreement(list_inner_ends(result, 10), list_inner_ends(aligned[1])) >= 0.75


def test_align_keeps_edge_pauses_in_trimmed_audio(
    entries, align, make_input, edit_recording, aligned
):
    ends = aligned[2].utterance.phone_ends
    start, end = ends[0] + 0.03, ends[-2] - 0.02
    span = slice(int(start * SAMPLE_RATE), int(end * SAMPLE_RATE))
    path = edit_recording(entries[2].recording, lambda samples: samples[span])
    [result] = align([make_input(entries[2].text, path)])
    assert list_phone_ends(result.utterance)[0] == ("pau", 0.025)
    assert measure_agreement(list_inner_ends(result, -start), list_inner_ends(aligned[2])) >= 0.85


def test_align_takes_pauses_from_audio(entries, align, make_input, edit_recording, aligned):
    words, silence = aligned[1].utterance.words, generate_noise(0.3, 3e-4)
    phone_count = sum(len(phones) for word in words[:3] for phones, _ in word.syllables)
    offset = int(aligned[1].utterance.phone_ends[phone_count] * SAMPLE_RATE)
    path = edit_recording(entries[1].recording, lambda samples: np.insert(samples, offset, silence))
    text = f"{words[0].text}; " + " ".join(word.text for word in words[1:])
    [result] = align([make_input(text, path)])
    first, _, third, *_ = result.utterance.words
    assert (first.pauses, first.boundary, first.tone) == (0, Boundary.NONE, "NONE")
    assert (third.pauses, third.boundary, third.tone) == (1, Boundary.MINOR, "L-H%")


@pytest.mark.parametrize(("spelling", "vowel"), [("ee ther", "iy"), ("eye ther", "ay")])
def test_align_selects_spoken_variant(synthesize_entries, align, make_input, spelling, vowel):
    [entry] = synthesize_entries([f"Pick {spelling} book."], "john")
    [result] = align([make_input("Pick either book.", entry.recording)])
    assert result.utterance.words[1].syllables[0].phones == (vowel,)


def test_align_gives_same_times_in_long_recording(
    entries, align, make_input, edit_recording, aligned
):
    waveforms = [read_audio(entry.recording).samples for entry in entries]
    path = edit_recording(entries[0].recording, lambda _: np.concatenate(waveforms))
    [result] = align([make_input(" ".join(entry.text for entry in entries), path)])
    assert isinstance(result, AlignedUtterance)
    expected = list_inner_ends(aligned[-1])
    actual = list_inner_ends(result, sum(map(len, waveforms[:-1])) / SAMPLE_RATE)
    assert measure_agreement(actual[-len(expected) :], expected) >= 0.85
