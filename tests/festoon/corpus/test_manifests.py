"""Kaldi directories and JSON manifests."""

import gzip
import json

import numpy as np
import pytest
import soundfile
from hypothesis import given, strategies as st

from festoon.audio.reading import RecordingError, read_audio
from festoon.corpus.audio_commands import parse_audio_command
from festoon.corpus.manifest import Segment
from festoon.corpus.registry import read_corpus
from festoon_core.errors import FestoonError

AUDIO = {"audio/a.wav": "", "audio/b.wav": ""}
SEGMENTS = [
    ("u1", "ann", "Go home.", "a.wav", Segment(0.5, 2.0)),
    ("u2", "bo", "Stay.", "a.wav", Segment(3.0, 4.25)),
]
RECORDING = {
    "id": "r",
    "sources": [{"type": "file", "channels": [0], "source": "/old/audio/a.wav"}],
}


def summarize_entries(corpus):
    assert all(entry.recording.is_file() for entry in corpus.entries)
    return [(e.id, e.speaker, e.text, e.recording.name, e.segment) for e in corpus.entries]


def format_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def list_supervisions(origin=0):
    return [
        {"id": name, "recording_id": "r", "start": start - origin, "duration": end - start}
        | {"channel": 0, "text": text, "speaker": speaker}
        for name, speaker, text, _, (start, end, _) in SEGMENTS
    ]


@pytest.mark.parametrize("root", [".", "data/train", "data/train/wav.scp"])
def test_read_corpus_reads_kaldi_segments(make_corpus, tmp_path, root):
    tables = {
        "text": "u1 Go home.\r\n\r\nu2\tStay.\r\n",
        "wav.scp": "r sox audio/a.wav -t wav -r 16k - |\n",
        "segments": "u1 r 0.5 2\nu2 r 3 4.25\n",
        "utt2spk": "u1 ann\nu2 bo\n",
    }
    corpus = make_corpus(AUDIO | {f"data/train/{n}": text for n, text in tables.items()}, root)
    assert (summarize_entries(corpus), corpus.failures) == (SEGMENTS, [])
    assert tmp_path / "data/train/utt2spk" in corpus.list_input_files()


def test_read_corpus_reports_bad_kaldi_lines_and_runs_no_command(make_corpus, tmp_path):
    table = f"a audio/a.wav\nb touch {tmp_path}/ran |\nc x.ark:12\ne audio/b.wav\n"
    files = {"text": "a A.\nb B.\nc C.\nd D.\n", "wav.scp": table, "utt2spk": "a a\n"}
    corpus = make_corpus(AUDIO | files)
    assert summarize_entries(corpus) == [("a", "", "A.", "a.wav", None)]
    assert [(f.id, f.location.source.name, f.location.line) for f in corpus.failures] == [
        ("b", "wav.scp", 2),
        ("c", "wav.scp", 3),
        ("d", "text", 4),
        ("e", "wav.scp", 4),
    ]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("flac -c -d -s /d/a.flac |", ("/d/a.flac", None)),
        ("/usr/bin/sox 'my take.wav' -t wav -b 16 -e signed - remix 2 |", ("my take.wav", 1)),
        ("ffmpeg -i a.mp3 -f wav -ar 16000 -ab 16 -ac 1 - |", ("a.mp3", None)),
        ("sph2pipe -f wav -p -c 1 a.sph | sox - -t wav - rate 16000 |", ("a.sph", 0)),
    ],
)
def test_parse_audio_command_returns_file_and_channel(command, expected):
    assert parse_audio_command(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "sox a.wav -t wav - speed 0.9 |", "sox a.wav -t wav - trim 1 2 |", "sox a.wav b.wav - |",
        "ffmpeg -ss 3 -i a.mp3 -f wav - |", "sox 'a.wav |", "|", "cat a.wav; true |",
    ],
)  # fmt: skip
def test_parse_audio_command_rejects_edits(command):
    with pytest.raises(FestoonError, match="never run"):
        parse_audio_command(command)


NEMO_RECORDS = [
    {"id": name, "audio_filepath": "audio/a.wav", "offset": start, "duration": end - start}
    | {"text": "raw", "normalized_text": text, "speaker": speaker}
    for name, speaker, text, _, (start, end, _) in SEGMENTS
]
CUT = {"id": "c", "start": 0.25, "recording": RECORDING, "supervisions": list_supervisions(0.25)}


@pytest.mark.parametrize(
    "files",
    [
        {"train.json": format_lines(NEMO_RECORDS), "val.json": format_lines(NEMO_RECORDS[1:])},
        {"m.json": json.dumps(NEMO_RECORDS, indent=1)},
        {"m.jsonl": format_lines(NEMO_RECORDS).encode("utf-16")},
        {"lists/cuts.jsonl.gz": gzip.compress(format_lines([CUT]).encode())},
        {
            "x_supervisions_all.jsonl": format_lines(list_supervisions()),
            "x_recordings_all.jsonl.gz": gzip.compress(format_lines([RECORDING]).encode()),
            "x_cuts_all.jsonl": format_lines([CUT]),
        },
    ],
)
def test_read_corpus_reads_segments_of_json_manifest(make_corpus, files):
    files = files | AUDIO | {"config.json": '{"rate": 1}'}
    for root in (".", next(iter(files))):
        corpus = make_corpus(files, root)
        assert (summarize_entries(corpus), corpus.failures) == (SEGMENTS, [])


def test_read_corpus_names_json_records_after_files(make_corpus):
    records = [{"file_name": f"{name}/1.wav", "transcription": name} for name in ("ann", "bo")]
    files = {"metadata.jsonl": format_lines(records), "ann/1.wav": "", "bo/1.wav": ""}
    assert summarize_entries(make_corpus(files)) == [
        ("ann_1", "ann", "ann", "1.wav", None),
        ("bo_1", "bo", "bo", "1.wav", None),
    ]


@pytest.mark.parametrize(
    ("times", "segment"),
    [
        ({"duration": 0.7}, None),
        ({"offset": 0, "duration": 1}, None),
        ({"offset": 0, "duration": 0.7}, Segment(0, 0.7)),
    ],
)
def test_read_corpus_keeps_whole_recording_without_segment(make_corpus, tmp_path, times, segment):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), 8000)
    record = {"audio_filepath": "a.wav", "text": "Go.", "speaker": 0, **times}
    corpus = make_corpus({"m.json": format_lines([record])})
    assert summarize_entries(corpus) == [("a", "0", "Go.", "a.wav", segment)]


def test_read_corpus_reports_bad_json_lines_and_keeps_others(make_corpus):
    good = {"audio": {"path": "audio/a.wav"}, "text": "Go."}
    text = format_lines([good, [], good | {"offset": -1}, {"audio": "b.wav"}]) + '{"audio": "c'
    corpus = make_corpus(AUDIO | {"m.jsonl": text})
    assert [entry.id for entry in corpus.entries] == ["a"]
    assert [failure.location.line for failure in corpus.failures] == [2, 3, 4, 5]


def test_read_corpus_names_truncated_gzip_file(make_corpus):
    with pytest.raises(FestoonError, match=r"m\.jsonl\.gz: invalid gzip data"):
        make_corpus({"m.jsonl.gz": gzip.compress(format_lines(NEMO_RECORDS).encode())[:-20]})


KEYS = [
    "id",
    "text",
    "audio",
    "offset",
    "duration",
    "start",
    "supervisions",
    "recording",
    "sources",
]
JSON_VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text("a/.\0 ", max_size=4),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.sampled_from(KEYS), values),
    max_leaves=8,
)


@given(st.lists(JSON_VALUES, max_size=3))
def test_read_corpus_gives_entries_or_error_for_any_json(tmp_path_factory, records):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(format_lines(records))
    try:
        assert all(entry.id for entry in read_corpus(path).entries)
    except FestoonError as error:
        assert path.name in str(error)


@pytest.mark.parametrize(
    "others",
    [
        {"splits/val.jsonl": '{"audio_filepath": "a.wav", "text": "Other."}'},
        {"a.json": '{"file": "a.wav", "text": "Other."}'},
        {"kaldi/wav.scp": "a a.wav", "kaldi/text": "a OTHER"},
        {"wav.scp": "a a.wav"},
    ],
)
def test_read_corpus_prefers_transcripts_to_incidental_manifest(make_corpus, others):
    corpus = make_corpus({"a.wav": "", "a.txt": "One.", "b.wav": "", "b.txt": "Two.", **others})
    assert [entry.text for entry in corpus.entries] == ["One.", "Two."]


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "a"},
        {"audio_filename": "wavs/a"},
        {"audio": "wavs/a.wav", "start": 0.25, "end": 1.25},
    ],
)
def test_read_corpus_finds_whole_recording_of_json_record(make_corpus, tmp_path, fields):
    (tmp_path / "wavs").mkdir()
    soundfile.write(path := tmp_path / "wavs/a.wav", [0.0] * 8000, 8000)
    [entry] = make_corpus({"list.jsonl": json.dumps({"text": "One.", **fields})}).entries
    assert (entry.id, entry.recording, entry.segment) == ("a", path, None)


def test_listed_raw_recording_is_unreadable(make_corpus):
    record = '{"audio": "a.raw", "text": "One.", "offset": 0, "duration": 1}'
    [entry] = make_corpus({"list.jsonl": record, "a.raw": "0000"}).entries
    with pytest.raises(RecordingError, match="no header"):
        read_audio(entry.recording)
