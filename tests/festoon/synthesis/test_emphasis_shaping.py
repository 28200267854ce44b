from dataclasses import replace

import numpy as np
import pytest

from festoon import FrontEnd
from festoon.speech import generate, load_speaker, say, synthesize
from festoon.synthesis.emphasis import apply_emphasis, find_foci, parse_foci
from festoon.synthesis.utterances import speak_utterances
from frontend.en.phones import EN_US_PHONES
from hts_questions.question import Question
from labels.layout import make_layout
from labels.table import tabulate
from scripts.evaluate.emphasis import make_marked_pairs, measure_emphasis

SENTENCES = [
    "My brother painted the garden gate on Sunday.",
    "Nobody wanted a lemon in the morning.",
    "They rowed over a narrow river.",
]


def get_word_pitch(speech, word_index):
    times, hertz = speech.pitch.T
    _, start, end = speech.words[word_index]
    return 12 * np.log2(hertz[(times > start) & (times < end) & ~np.isnan(hertz)])


def test_emphasis_makes_marked_word_most_prominent(plain_voice):
    for *utterances, word_index in make_marked_pairs(SENTENCES):
        marked, plain = speak_utterances(utterances, load_speaker(plain_voice))
        measurement = measure_emphasis(marked, plain, word_index)
        assert measurement.semitones >= 2
        assert measurement.lengthening >= 0.15
        assert measurement.is_most_prominent


def test_accent_a_peaks_earlier_and_higher_than_b(plain_voice):
    speech = say("It was *Lou*, not *Lou*, who sang.", plain_voice)
    a, b = get_word_pitch(speech, 2), get_word_pitch(speech, 4)
    assert a.argmax() / len(a) < b.argmax() / len(b) - 0.1
    assert a.max() > b.max()


def test_emphasis_compresses_post_focus_pitch(plain_voice):
    text = "*Ann* rolled a lemon along the lane."
    shaped, unshaped = (say(text, plain_voice, emphasis=strength) for strength in (1, 0))
    assert get_word_pitch(shaped, 3).max() < get_word_pitch(unshaped, 3).max() - 0.3


def test_parse_foci_reads_emphasis_field(make_label_text):
    contexts = make_label_text("A *banana* fell, not *two plums*.").split()
    a, b = parse_foci(contexts, EN_US_PHONES)
    assert a[:3] == ("A", range(2, 8), (range(4, 6),))
    assert a.post_focus.start == 8
    assert (b.accent_type, len(b.accented_syllables), len(b.post_focus)) == ("B", 2, 0)
    assert parse_foci(make_label_text("A *banana* fell.", plain=True).split(), EN_US_PHONES) == []


@pytest.mark.parametrize("dialect", ["hts", "merlin"])
def test_find_foci_in_plain_table_equals_parse_foci(dialect):
    texts = "Go.", "A *banana* fell, not *two plums*."
    utterances = list(map(FrontEnd(contrast=False).utterance, texts))
    contexts = tabulate(utterances[1:], make_layout(dialect)).contexts
    table = tabulate(utterances, make_layout(dialect, plain=True))
    assert (find_foci(table, 0), find_foci(table, 1)) == ([], parse_foci(contexts, EN_US_PHONES))


def test_emphasis_is_equal_from_labels_and_text(plain_voice, make_label_text):
    text = "Give it to *Anna* today."
    from_labels = synthesize(make_label_text(text).split(), plain_voice)
    assert np.array_equal(from_labels.samples, say(text, plain_voice).samples)


def test_learned_emphasis_is_not_lengthened_twice(small_voice, make_label_text):
    duration = replace(small_voice.duration, questions=(Question("A", ("*/Ke:A/*",)),))
    voice = replace(small_voice, duration=duration)
    labels = make_label_text("Give *Anna* one.").split()
    shaped, unshaped = (generate(labels, voice, emphasis=strength) for strength in (1, 0))
    assert np.array_equal(shaped.durations, unshaped.durations)


def test_apply_emphasis_shapes_existing_parameters(plain_voice, make_label_text):
    labels = make_label_text("Give it to *Anna* today.").split()
    neutral, [focus] = generate(labels, plain_voice, emphasis=0), parse_foci(labels, EN_US_PHONES)
    before, after = (
        p.slice_phones(focus.phones) for p in (neutral, apply_emphasis(neutral, [focus]))
    )
    assert len(after.log_f0) == after.durations.sum() > 1.2 * len(before.log_f0)
    assert np.nanmax(after.log_f0) - np.nanmax(before.log_f0) > 3 * np.log(2) / 12
    assert after.spectrum[:, 0].max() - before.spectrum[:, 0].max() == pytest.approx(0.35, abs=0.15)
