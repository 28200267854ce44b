"""Long recordings, from the corpus to the clips and their labels."""

import csv
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import soundfile
import soxr

import festoon
from festoon.alignment.corpus import split_for_alignment
from festoon.alignment.segmentation import cutting
from festoon.audio.reading import read_audio
from festoon.corpus.manifest import ClipOrigin, Corpus, CorpusEntry, Segment
from festoon.corpus.registry import read_corpus
from festoon.workflows.clips import cut_recordings
from festoon_core.cache import DiskCache

RATE = 16000
UNREAD = "The purple elephants were dancing on the frozen lake."


class Sentence(NamedTuple):
    text: str
    samples: np.ndarray


@pytest.fixture(scope="module")
def sentences(examples):
    entries = read_corpus(examples / "corpus").entries
    return [Sentence(entry.text, read_audio(entry.recording, RATE).samples) for entry in entries]


@pytest.fixture(scope="module")
def front_end():
    return festoon.FrontEnd(contrast=False)


def write_recording(path, sentences, rate=RATE, final_seconds=0):
    """Return the time at which each sentence starts, and at which the last ends."""
    samples = np.concatenate([*(s.samples for s in sentences), np.zeros(final_seconds * RATE)])
    samples = soxr.resample(samples, RATE, rate)
    soundfile.write(path, samples if rate == RATE else np.column_stack([samples, -samples]), rate)
    return np.cumsum([0, *(len(s.samples) / RATE for s in sentences)])


@pytest.fixture
def cut_text(tmp_path, front_end):
    """A function that cuts a recording of `spoken` by the transcript `text`."""

    def cut(spoken, text, suffix=".txt", rate=RATE, audio_suffix=".wav"):
        recording, document = tmp_path / f"a{audio_suffix}", tmp_path / f"a{suffix}"
        times = write_recording(recording, spoken, rate)
        document.write_text(text)
        corpus = Corpus([CorpusEntry("a", "", None, recording, document=document)])
        return cut_recordings(corpus, front_end, DiskCache(tmp_path / "cache")), times

    return cut


def assert_clips(corpus, spoken, times, indices):
    assert [entry.text for entry in corpus.entries] == [spoken[index].text for index in indices]
    for entry, index in zip(corpus.entries, indices, strict=True):
        loud = times[index] + np.flatnonzero(np.abs(spoken[index].samples) > 0.02) / RATE
        assert times[index] - 0.25 < entry.origin.start < loud[0]
        assert loud[-1] < entry.origin.end < times[index + 1] + 0.25


def read_report(directory):
    with (directory / "report.tsv").open() as file:
        return {row["id"]: row for row in csv.DictReader(file, delimiter="\t")}


def test_make_labels_cuts_long_recording_among_clips(tmp_path, sentences):
    (corpus := tmp_path / "corpus").mkdir()
    times = write_recording(corpus / "book.flac", sentences[:7], final_seconds=100)
    texts = [sentence.text for sentence in sentences]
    (corpus / "book.txt").write_text(" ".join([*texts[1:3], UNREAD, *texts[3:5], texts[6]]))
    write_recording(corpus / "short.wav", sentences[8:9])
    (corpus / "short.txt").write_text(texts[8])
    summary = festoon.make_labels(corpus, output := tmp_path / "out", prominence_from_audio=False)
    assert len(list(corpus.iterdir())) == 4 and summary.labelled == 6
    report = read_report(output)
    clips = {f"book_000{number}": index for number, index in {1: 1, 2: 2, 4: 3, 5: 4, 6: 6}.items()}
    assert {path.stem for path in (output / "wav").iterdir()} == clips.keys()
    for name, index in clips.items():
        row = report[name]
        assert row["text"] == texts[index] and row["source"] == str(corpus / "book.flac")
        assert soundfile.info(row["recording"]).duration == pytest.approx(float(row["seconds"]))
    assert UNREAD in report["book_0003"]["cause"]
    assert float(report["book_0003"]["start"]) == pytest.approx(times[3], abs=0.4)
    for name, index in {"book_gap1": 0, "book_gap2": 5}.items():
        actual = float(report[name]["start"]), float(report[name]["end"])
        assert actual == pytest.approx(times[index : index + 2], abs=0.5)

    (corpus / "book.flac").write_bytes(b"damaged" * 200_000)
    (corpus / "book.txt").rename(corpus / "book.md")
    assert festoon.make_labels(corpus, output).retained_ids == list(clips)
    assert len(list((output / "wav").iterdir())) == len(clips)
    assert festoon.make_labels(corpus, tmp_path / "text", align=False).labelled == 7


def test_cut_finds_chapter_in_book_and_keeps_last_take(cut_text, sentences, examples):
    false_start = Sentence("", sentences[5].samples[: 2 * RATE])
    spoken = [sentences[0], false_start, sentences[5], sentences[8], *sentences[8:11]]
    book = (examples / "the-lighthouse-goose.txt").read_text() + "\n\n"
    texts = [sentences[index].text for index in (0, 5, 8, 9, 10)]
    corpus, times = cut_text(
        spoken, f"{3 * book}{' '.join(texts[:3])}\n\n{2 * book}{texts[3]} {texts[4]}"
    )
    assert_clips(corpus, spoken, times, [0, 2, 4, 5, 6])
    causes = [failure.cause.split(": ")[1] for failure in corpus.failures]
    assert sorted(causes) == ["not read"] * 2 + ["untranscribed"] * 2


def test_cut_returns_from_later_repetition_of_text(cut_text, sentences, examples):
    book = (examples / "the-lighthouse-goose.txt").read_text()
    texts = [sentence.text for sentence in sentences]
    corpus, _ = cut_text(sentences, "\n\n".join([*texts[7:], book, *texts]))
    assert corpus.entries[-1].id == "a_0005"


def test_cut_joins_offset_subtitles_of_stereo_mp3_into_sentences(cut_text, sentences):
    words = " ".join(sentence.text for sentence in sentences[:4]).split()
    cues = (
        f"{n}\n00:10:{n:02},000 --> 00:10:{n + 1:02},000\n<i>{' '.join(words[n : n + 5])}</i>\n\n"
        for n in range(0, len(words), 5)
    )
    corpus, times = cut_text(sentences[:4], "".join(cues), ".srt", 44100, ".mp3")
    assert_clips(corpus, sentences, times, range(4))
    assert not corpus.failures and soundfile.info(corpus.entries[0].recording).samplerate == 44100


def test_cut_splits_unpunctuated_text_at_pauses(cut_text, sentences):
    spoken = [sentences[index] for index in (0, 1, 4, 5, 8, 9, 11, 7)]
    text = " ".join(s.text.lower().replace("*", "").replace(",", "")[:-1] for s in spoken)
    corpus, times = cut_text(spoken, text)
    assert " ".join(entry.text for entry in corpus.entries) == text and len(corpus.entries) > 1
    for before, after in pairwise(corpus.entries):
        assert np.abs(times - (before.origin.end + after.origin.start) / 2).min() < 0.3


def test_cut_rejects_another_text(cut_text, sentences, examples):
    corpus, _ = cut_text(sentences[:3], (examples / "the-lighthouse-goose.txt").read_text())
    assert not corpus.entries and ["wrong transcript" in f.cause for f in corpus.failures] == [True]


def test_cut_shares_book_between_recordings_and_reuses_cache(
    tmp_path, sentences, front_end, monkeypatch
):
    texts = [sentence.text for sentence in sentences[:4]]
    (book := tmp_path / "book.md").write_text("\n\n".join([*texts[:2], UNREAD, *texts[2:]]))
    entries = [CorpusEntry(n, "", None, tmp_path / f"{n}.wav", document=book) for n in "ab"]
    write_recording(entries[0].recording, sentences[:2])
    write_recording(entries[1].recording, sentences[2:4])
    cache = DiskCache(tmp_path / "cache")
    corpus = cut_recordings(Corpus(entries), front_end, cache, jobs=1)
    assert [entry.id for entry in corpus.entries] == ["a_0001", "a_0002", "b_0004", "b_0005"]
    assert [UNREAD in failure.cause for failure in corpus.failures] == [True]
    monkeypatch.delattr(cutting, "track_words")
    assert repr(cut_recordings(Corpus(entries), front_end, cache, jobs=1)) == repr(corpus)


def test_cut_copies_segments_exactly(tmp_path, front_end):
    samples = np.random.default_rng(0).integers(-9999, 9999, (3 * RATE, 2), np.int16)
    soundfile.write(recording := tmp_path / "a.wav", samples, RATE)
    segments = [Segment(0.5, 1.25, 1), Segment(2, None, 0), Segment(2, 9, 0), Segment(0, 1, 2)]
    entries = [
        CorpusEntry(str(i), "Hi.", None, recording, segment=s) for i, s in enumerate(segments)
    ]
    corpus = cut_recordings(Corpus(entries), front_end, DiskCache(tmp_path / "cache"), jobs=1)
    first, second = (soundfile.read(entry.recording, dtype="int16")[0] for entry in corpus.entries)
    assert np.array_equal(first, samples[8000:20000, 1])
    assert np.array_equal(second, samples[2 * RATE :, 0])
    assert "ends after 3.00 s" in corpus.failures[0].cause
    assert "channel 3" in corpus.failures[1].cause


def test_cut_keeps_paragraph_that_matches_its_text_whole(tmp_path, sentences, front_end):
    write_recording(recording := tmp_path / "a.wav", sentences[:6], final_seconds=15)
    entry = CorpusEntry("a", " ".join(s.text for s in sentences[:6]), None, recording)
    assert cut_recordings(Corpus([entry]), front_end, DiskCache(tmp_path)).entries == [entry]


def test_split_for_alignment_divides_only_clips_and_speakers():
    def list_sizes(entries):
        return [len(part) for part in split_for_alignment(entries)]

    entry = CorpusEntry("a", "", None)
    ann, bo = entry._replace(speaker="Ann"), entry._replace(speaker="Bo")
    assert list_sizes([entry] * 4000) == list_sizes([ann, bo] * 2000) == [4000]
    assert list_sizes([ann] * 2000 + [bo] * 400) == [2000, 400]
    clip = entry._replace(origin=ClipOrigin(Path("a.wav"), 0, 1))
    assert list_sizes([clip] * 3200) == [1500, 1700]
