"""Speakers and files that directories identify."""

import io

import pytest
import soundfile

from festoon_core.errors import FestoonError, UsageError
from labels.formats.base import TierInterval
from labels.formats.textgrid import format_textgrid


def list_speakers(corpus):
    return [entry.speaker for entry in corpus.entries]


@pytest.mark.parametrize(
    ("transcript", "recording"),
    [
        ("{}/1.txt", "{}/1.wav"),
        ("txt/{}/1.txt", "wav48/{}/1.wav"),
        ("{}/text/1.lab", "{}/audio/1.flac"),
        ("train/{}/session1/1.txt", "train/{}/session1/1.wav"),
    ],
)
def test_read_corpus_separates_equal_names_by_speaker(make_corpus, tmp_path, transcript, recording):
    names = ["ann", "bo"]
    files = {path.format(name): name for name in names for path in (transcript, recording)}
    corpus = make_corpus(files)
    assert [(e.speaker, e.text, e.recording, e.conflict) for e in corpus.entries] == [
        (name, name, tmp_path / recording.format(name), "") for name in names
    ]
    assert not corpus.failures and len({entry.id for entry in corpus.entries}) == 2


@pytest.mark.parametrize(
    ("directories", "expected"),
    [
        (["chapter1", "chapter2"], ["", ""]),
        (["ch01", "ch02"], ["", ""]),
        (["01", "02"], ["", ""]),
        (["train", "test"], ["", ""]),
        (["2024-01-03", "2024-02-05"], ["", ""]),
        (["wavs/LJ001", "wavs/LJ002"], ["", ""]),
        (["speaker1", "speaker2"], ["speaker1", "speaker2"]),
        (["ann_session1", "ann_session2", "bo_2024-01-03"], ["ann", "ann", "bo"]),
        (["emma_chapter_1", "emma_chapter_2"], ["", ""]),
        (["train-clean-100", "dev-other"], ["", ""]),
        (["female", "male"], ["female", "male"]),
        (["19", "2086"], ["19", "2086"]),
        (["female/judy/emma", "male/eliot/kim"], ["judy", "eliot"]),
        (["DR1/FCJF0", "DR2/MARC0"], ["FCJF0", "MARC0"]),
    ],
)
def test_read_corpus_tells_speakers_from_other_directories(make_corpus, directories, expected):
    files = {f"{d}/u{n}{s}": d for n, d in enumerate(directories) for s in (".txt", ".wav")}
    assert list_speakers(make_corpus(files)) == expected


def test_read_corpus_reads_vctk_with_first_microphone(make_corpus):
    files = {"speaker-info.txt": "ID AGE", "update.txt": "News.", "license_text.txt": "CC"}
    for stem in ("p225/p225_001", "p226/p226_001", "p315/p315_001"):
        files |= {f"wav48_silence_trimmed/{stem}_mic{number}.flac": stem for number in (1, 2)}
        files |= {} if "315" in stem else {f"txt/{stem}.txt": "Please call Stella."}
    corpus = make_corpus(files)
    assert [(e.id, e.speaker, e.recording.name) for e in corpus.entries] == [
        ("p225_001", "p225", "p225_001_mic1.flac"),
        ("p226_001", "p226", "p226_001_mic1.flac"),
    ]
    assert [failure.id for failure in corpus.failures] == ["p315_001_mic1"]
    selected, _ = corpus.select_speaker("P226")
    assert ([entry.id for entry in selected.entries], selected.failures) == (["p226_001"], [])


@pytest.mark.parametrize(
    ("root", "expected"), [(".", ["19", "19", "84"]), ("dev/19", ["19", "19"])]
)
@pytest.mark.parametrize("is_libritts", [False, True])
def test_read_corpus_names_librivox_readers(make_corpus, root, expected, is_libritts):
    files = {"SPEAKERS.TXT": "; ID | SEX"}
    for reader, chapter in [(19, 198), (19, 227), (84, 121)]:
        prefix = f"dev/{reader}/{chapter}/{reader}"
        if is_libritts:
            suffixes = (".wav", ".normalized.txt", ".original.txt")
            files |= {f"{prefix}_{chapter}_000_001{suffix}": suffix for suffix in suffixes}
            files[f"{prefix}_{chapter}.trans.tsv"] = "id\ttext"
        else:
            files[f"{prefix}-{chapter}-0000.flac"] = ""
            files[f"{prefix}-{chapter}.trans.txt"] = f"{reader}-{chapter}-0000 GO HOME\n"
    corpus = make_corpus(files, root)
    assert (list_speakers(corpus), corpus.failures) == (expected, [])
    assert {e.text for e in corpus.entries} == {".normalized.txt" if is_libritts else "GO HOME"}


def test_read_corpus_reads_prompt_list_of_each_speaker(make_corpus):
    files = {"cy/metadata.csv": "a1|One.", "cy/wavs/a1.wav": "cy"}
    for name in ("cmu_us_bdl_arctic", "cmu_us_slt_arctic"):
        files |= {f"{name}/etc/txt.done.data": '( a1 "One." )', f"{name}/wav/a1.wav": name}
    corpus = make_corpus(files)
    assert (list_speakers(corpus), corpus.failures) == (["bdl", "slt", "cy"], [])
    assert all(entry.speaker in entry.recording.read_text() for entry in corpus.entries)


def test_read_corpus_finds_recording_in_directory_of_speaker_column(make_corpus):
    table = "id,speaker,text\n1,Ann,Go.\n1,Bo,Stay.\n"
    corpus = make_corpus({"metadata.csv": table, "wavs/ann/1.wav": "Ann", "wavs/bo/1.wav": "Bo"})
    assert [(e.id, e.recording.read_text()) for e in corpus.entries] == [
        ("Ann_1", "Ann"),
        ("Bo_1", "Bo"),
    ]


def test_select_speaker_accepts_any_directory(make_corpus):
    corpus = make_corpus({f"ch{n}/u{n}{s}": str(n) for n in (1, 2) for s in (".txt", ".wav")})
    assert [entry.id for entry in corpus.select_speaker("ch2")[0].entries] == ["u2"]
    with pytest.raises(UsageError, match="got 'ch3'"):
        corpus.select_speaker("ch3")


@pytest.mark.parametrize(
    ("name", "root"),
    [("a.srt", "."), ("a.en.vtt", "."), ("book.epub", "."), ("a.srt", "a.srt"), ("a.md", "a.mp3")],
)
def test_read_corpus_pairs_recording_with_document(make_corpus, tmp_path, name, root):
    [entry] = make_corpus({"a.mp3": "", name: "Text.", "README.md": "About."}, root).entries
    assert (entry.recording, entry.document) == (tmp_path / "a.mp3", tmp_path / name)


def test_read_corpus_pairs_lone_recording_with_lone_text(make_corpus):
    [entry] = make_corpus({"take.wav": "", "transcript.txt": "One line.\nAnother.\n"}).entries
    assert (entry.recording.name, entry.text) == ("take.wav", "One line.\nAnother.")


def test_read_corpus_gives_one_book_to_every_recording(make_corpus):
    corpus = make_corpus({"1.mp3": "", "2.mp3": "", "book.epub": ""})
    assert [(e.id, e.document.name) for e in corpus.entries] == [(n, "book.epub") for n in "12"]


def encode_silence(seconds):
    soundfile.write(buffer := io.BytesIO(), [0.0] * int(8000 * seconds), 8000, format="WAV")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "texts", [{"metadata.csv": "a|One.\nb|Two."}, {"txt/a.txt": "One.", "txt/b.txt": "Two."}]
)
@pytest.mark.parametrize(
    ("names", "seconds", "is_split"),
    [("ann bo", 0.3, True), ("ann bo", 0.11, False), ("take1 take2", 0.3, False),
     ("ann synth", 0.3, False)],
)  # fmt: skip
def test_read_corpus_shares_texts_among_speakers(make_corpus, texts, names, seconds, is_split):
    lengths = dict(zip(names.split(), (0.1, seconds), strict=True))
    audio = {
        f"wavs/{name}/{i}.wav": encode_silence(lengths[name]) for name in lengths for i in "ab"
    }
    entries = make_corpus(texts | audio).entries
    if is_split:
        assert [(e.id, e.speaker, e.recording.parent.name, e.conflict) for e in entries] == [
            (f"{name}_{i}", name, name, "") for i in "ab" for name in lengths
        ]
    else:
        assert [entry.conflict.partition(":")[0] for entry in entries] == ["ambiguous"] * 2


@pytest.mark.parametrize(
    ("names", "texts", "expected"),
    [("emma kim", "A B", True), ("emma kim", "A A", False), ("spk1 spk2", "A B", False)],
)
def test_read_corpus_marks_tentative_speakers(make_corpus, names, texts, expected):
    pairs = zip(names.split(), texts.split(), strict=True)
    files = {f"{name}/{name}{suffix}": text for name, text in pairs for suffix in (".txt", ".wav")}
    assert make_corpus(files).has_tentative_speakers == expected


def test_read_corpus_attaches_textgrid_named_after_microphone(make_corpus):
    tiers = {name: [TierInterval(0, 1, text)] for name, text in [("words", "a"), ("phones", "EY1")]}
    grids = {f"grids/p225_001_mic{n}.TextGrid": format_textgrid(tiers) for n in (1, 2)}
    audio = {f"wav/p225_001_mic{n}.flac": "" for n in (1, 2)}
    corpus = make_corpus({"txt/p225_001.txt": "A.", **audio, **grids})
    assert [(e.id, e.alignment.stem) for e in corpus.entries] == [("p225_001", "p225_001_mic1")]
    assert not corpus.failures


def test_read_corpus_does_not_ignore_unsupported_audio(make_corpus):
    with pytest.raises(FestoonError, match=r"a\.m4a: unsupported audio format"):
        make_corpus({"a.m4a": "", "a.epub": ""})
    assert make_corpus({"a.txt": "Go."}).entries[0].recording.name == "a.m4a"
