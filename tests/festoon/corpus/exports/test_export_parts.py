"""The names, texts and times that the export formats share."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from festoon.audio.reading import Audio
from festoon.corpus.exports.base import ExportItem
from festoon.corpus.exports.kaldi import KALDI_EXPORT, compute_durations
from festoon.corpus.exports.naming import name_speakers
from festoon.corpus.exports.tiers import build_tiers, fill_silences
from festoon.corpus.exports.transcripts import format_marked_text, format_written_text
from festoon.corpus.manifest import CorpusEntry
from frontend.en.phones import EN_US_PHONES
from frontend.pipeline import FrontEnd
from frontend.utterance import LexicalSyllable, Utterance, Word
from labels.formats.base import TierInterval

NAMES = st.text("aAb-_. é+1", min_size=1, max_size=4)


def make_item(utterance, sample_count):
    return ExportItem("a", "s", utterance, None, Audio(np.zeros(sample_count), 16000, 0), None)


@given(st.dictionaries(NAMES, NAMES, min_size=1))
def test_kaldi_ids_are_unique_tokens_that_sort_by_speaker(speakers_by_id):
    groups = {}
    for entry_id, speaker in speakers_by_id.items():
        groups.setdefault(speaker, []).append(CorpusEntry(entry_id, "", None))
    rows = [
        (export_id, speaker.name)
        for speaker in name_speakers(groups, "corpus", KALDI_EXPORT)
        for export_id in sorted(speaker.export_ids[entry.id] for entry in speaker.entries)
    ]
    assert rows == sorted(rows) == sorted(rows, key=lambda row: row[::-1])
    assert len({export_id.casefold() for export_id, _ in rows}) == len(speakers_by_id)
    assert all(len(" ".join(row).split()) == 2 for row in rows)


@given(st.lists(st.integers(1, 40), min_size=1), st.integers(-39, 39), st.integers(1, 2000))
def test_durations_add_up_to_the_frames_of_a_centered_stft(frame_counts, remainder, hop):
    ends = np.cumsum(frame_counts) / 200
    phones = [TierInterval(start, 0, "") for start in [0, *ends[:-1]]]
    sample_count = 80 * sum(frame_counts) + remainder
    durations = compute_durations(phones, make_item(None, sample_count), hop)
    assert (len(durations), sum(durations)) == (len(phones), sample_count // hop + 1)
    assert min(durations) >= 0


def test_tiers_merge_pauses_and_clitics_and_expand_rare_phones():
    syllables = LexicalSyllable(("b", "aa"), 1), LexicalSyllable(("dx", "el", "z"), 0)
    words = [Word("Bottle", syllables=syllables), Word("'s", pauses=1)]
    utterance = Utterance("", words, leading_pauses=2, phone_ends=[1, 2, 3, 4, 5, 6, 7, 8])
    tiers = build_tiers(make_item(utterance, 8 * 16000), EN_US_PHONES)
    assert tiers["words"] == [(2, 7, "bottle's")]
    assert [phone[1:] for phone in fill_silences(tiers["phones"], 8, "sil")] == [
        (2, "sil"), (3, "B"), (4, "AA1"), (5, "T"), (5.5, "AH0"), (6, "L"), (7, "Z"), (8, "sil"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "written", "marked"),
    [
        ("*Mary Ann* paid\n$2*3.", "Mary Ann paid $2*3.", "*Mary Ann* paid two dollars"),
        ("A well-known *dog*—yes.", "A well-known dog—yes.", "A well known *dog* -- yes."),
        (
            "<speak>Go <emphasis>now</emphasis> &amp; eat.</speak>",
            "Go now and eat.",
            "Go *now* and",
        ),
    ],
)
def test_transcripts_have_no_markup_unless_marked(text, written, marked):
    utterance = FrontEnd(contrast=False).utterance(text)
    assert format_written_text(utterance) == written
    assert format_marked_text(utterance).startswith(marked)
