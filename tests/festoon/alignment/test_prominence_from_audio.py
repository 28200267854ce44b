from functools import partial

import numpy as np
import pytest

from festoon.corpus.registry import read_corpus
from scripts.evaluate.measure_alignment import emphasize_word, select_target_word


def list_emphatic_indices(result):
    return [index for index, word in enumerate(result.utterance.words) if word.emphasis != "0"]


def list_predictions(utterance):
    return [(word.accent_probability, word.uncertainty) for word in utterance.words]


def assert_neutral(results):
    words = [word for result in results for word in result.utterance.words]
    assert np.mean([word.emphasis != "0" for word in words]) <= 0.02
    assert np.mean([word.accent for word in words if word.pos == "NOUN"]) > 0.7
    assert np.mean([word.accent for word in words if word.pos in ("DET", "ADP")]) < 0.3
    assert {word.prominence for word in words} == {0, 1, 2}


@pytest.fixture
def emphasize_entry(entries, aligned, edit_recording):
    """A function that returns entry `index` with emphasis on a word, and that word's index."""

    def emphasize(index):
        entry, utterance = entries[index], aligned[index].utterance
        target = select_target_word(utterance)
        transform = partial(emphasize_word, utterance=utterance, index=target)
        return entry._replace(recording=edit_recording(entry.recording, transform)), target

    return emphasize


def test_prominence_is_neutral_in_synthesized_speech(aligned):
    assert_neutral(aligned)


@pytest.mark.parametrize("speaker", ["arctic-slt", "arctic-bdl", "kathleen"])
def test_prominence_is_neutral_in_public_corpora(data, align_entries, speaker):
    assert_neutral(align_entries(read_corpus(data / "speech" / speaker).entries[-30:]))


def test_prominence_detects_emphasized_word(emphasize_entry, align_entries):
    entries, targets = zip(*map(emphasize_entry, range(5, 10)), strict=True)
    detected = [list_emphatic_indices(result) for result in align_entries(entries)]
    assert all(target in indices for target, indices in zip(targets, detected, strict=True))
    assert sum(map(len, detected)) <= len(targets) + 1


def test_prominence_keeps_user_marks(emphasize_entry, align, make_input):
    entry, _ = emphasize_entry(0)
    [result] = align([make_input("*{}* {}".format(*entry.text.split(" ", 1)), entry.recording)])
    assert list_emphatic_indices(result) == [0]
    assert result.utterance.words[0].accent


def test_prominence_disabled_keeps_text_accents(emphasize_entry, align_entries, front_end):
    entry, _ = emphasize_entry(0)
    [result] = align_entries([entry], prominence=False)
    assert list_emphatic_indices(result) == []
    expected = [word.accent for word in front_end.utterance(entry.text).words]
    assert [word.accent for word in result.utterance.words] == expected


def test_prominence_changes_accents_but_not_predictions(entries, aligned, front_end):
    changed_count = 0
    for entry, result in zip(entries, aligned, strict=True):
        from_audio, from_text = result.utterance, front_end.utterance(entry.text)
        assert list_predictions(from_audio) == list_predictions(from_text)
        assert np.array_equal(from_audio.word_features, from_text.word_features, equal_nan=True)
        pairs = zip(from_audio.words, from_text.words, strict=True)
        changed_count += sum(measured.accent != predicted.accent for measured, predicted in pairs)
    assert changed_count > 0
