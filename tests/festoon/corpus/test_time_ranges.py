"""Tables of time ranges, and TIMIT's sample ranges."""

import io

import numpy as np
import pytest
import soundfile

from festoon.corpus.manifest import Segment

EXPECTED_ENTRIES = [
    ("talk_0001", "", "Go home.", "talk.wav", Segment(0.5, 2.0)),
    ("talk_0002", "", "Stay here.", "talk.wav", Segment(3.0, 64.25)),
]
TABLE = "file,start,end,text\ntalk.wav,0.5,2,Go home.\ntalk.wav,3,64.25,Stay here.\n"


def encode_silence(sample_count, sample_rate=100):
    buffer = io.BytesIO()
    soundfile.write(buffer, np.zeros(sample_count), sample_rate, format="WAV")
    return buffer.getvalue()


def summarize_entries(corpus):
    return [(e.id, e.speaker, e.text, e.recording.name, e.segment) for e in corpus.entries]


@pytest.mark.parametrize("name", ["metadata.csv", "segments.tsv"])
@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.partition("\n")[2],
        "My title\n\n" + TABLE.replace("talk.wav", "talk").replace("start,end", "onset,offset"),
        "text\taudio_filepath\toffset\tduration\nGo home.\ttalk.wav\t.5\t1.5\n"
        "Stay here.\ttalk.wav\t3\t61.25\n",
        "Episode;Begin Time;Stop (s);Text\ntalk;0,5;0:02;Go home.\ntalk;3;0:01:04,250;Stay here.\n",
        "start_ms,end_ms,text\n500,2000,Go home.\n3000,64250,Stay here.\n",
        "start\tend\ttext\n500\t2000\tGo home.\n3000\t64250\tStay here.\n",
    ],
)
def test_read_corpus_reads_time_ranges(make_corpus, name, table):
    corpus = make_corpus({name: table, "audio/talk.wav": encode_silence(7000)})
    assert (summarize_entries(corpus), corpus.failures) == (EXPECTED_ENTRIES, [])
    assert corpus.unlisted == []


@pytest.mark.parametrize(("root", "entry_count"), [(".", 2), ("a.csv", 1)])
def test_read_corpus_reads_a_table_for_each_recording(make_corpus, root, entry_count):
    files = {
        f"{n}.csv": f"id,start,end,speaker,text\n{n}1,1,2,ann,Go.\n{n}2,x,3,ann,No.\n" for n in "ab"
    }
    corpus = make_corpus(files | dict.fromkeys(["a.wav", "b.wav"], encode_silence(500)), root)
    expected = [(f"{n}1", "ann", "Go.", f"{n}.wav", Segment(1, 2)) for n in "ab"]
    assert summarize_entries(corpus) == expected[:entry_count]
    assert [failure.location.line for failure in corpus.failures] == [3] * entry_count


def test_read_corpus_combines_time_ranges_with_a_prompt_list(make_corpus):
    files = {"a/metadata.csv": TABLE, "b/metadata.csv": "u1|Wait.\n"}
    corpus = make_corpus(files | dict.fromkeys(["a/talk.wav", "b/u1.wav"], encode_silence(7000)))
    assert sorted(entry.id for entry in corpus.entries) == ["talk_0001", "talk_0002", "u1"]
    assert (corpus.failures, corpus.unlisted) == ([], [])


def test_read_corpus_ignores_source_times_of_clips(make_corpus):
    files = {"metadata.csv": "file,start,end,text\na.wav,1,2,Go.\nb.wav,30,31,Stay.\n"}
    corpus = make_corpus(files | dict.fromkeys(["a.wav", "b.wav"], encode_silence(120)))
    assert [(entry.id, entry.segment) for entry in corpus.entries] == [("a", None), ("b", None)]


@pytest.mark.parametrize(
    ("text", "other_files", "expected"),
    [
        ("0 46797 She had 2 suits.", {}, "She had 2 suits."),
        ("0 46797 10 20000 times.", {}, "10 20000 times."),
        ("80 40000 She had.", {"SA1.PHN": "0 3050 h#\n"}, "She had."),
        ("0 40000 She had.", {"SA2.TXT": "0 30000 Do not ask."}, "She had."),
        ("1999 2000 were good years.", {}, "1999 2000 were good years."),
        ("0 50000 and 9 are numbers.", {}, "0 50000 and 9 are numbers."),
    ],
)
def test_read_corpus_removes_only_sample_ranges(make_corpus, text, other_files, expected):
    corpus = make_corpus({"SA1.TXT": text, "SA1.WAV": encode_silence(46797, 16000)} | other_files)
    assert corpus.entries[0].text == expected
