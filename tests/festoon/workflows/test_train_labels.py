"""`festoon train --labels`, on Open JTalk's Japanese labels and on Festoon's own."""

import re
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
import soundfile

import festoon
from festoon.alignment import training_data
from festoon.alignment.training_labels import fit_labels, infer_phone_set, read_labelled_corpus
from festoon.corpus.registry import read_corpus
from festoon.hmm.htsvoice import read_voice
from festoon.speech import synthesize
from festoon.voices.bundled import get_bundled_path
from festoon.workflows.starting_voices import select_starting_voices
from festoon.workflows.train_labels import convert_raw_recordings, read_labels_and_recordings
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError, UsageError
from frontend.en.phones import EN_US_PHONES
from hts_questions.question import Question
from labels.formats.mlf import MLF_HEADER, format_mlf_entry
from labels.label import Label, format_labels

DICTIONARY = "/var/lib/mecab/dic/open-jtalk/naist-jdic"
SENTENCES = (
    "駅の近くに、新しい本屋ができました。",
    "彼は毎朝六時に起きて、犬と散歩をします。",
)
PHONES = "a i u e o I U N cl pau sil k ky g s sh z j t ch ts d n h b p m y r w v"
QUESTIONS = "".join(f'QS "C-{p}" {{*-{p}+*}}\nQS "R-{p}" {{*+{p}=*}}\n' for p in PHONES.split())
QUESTIONS += 'CQS "accent_distance" {/A:([-\\d]+)+}\n'


@pytest.fixture(autouse=True)
def allow_small_corpus(monkeypatch):
    monkeypatch.setattr(training_data, "MIN_UTTERANCES", 2)
    monkeypatch.setattr(training_data, "MIN_SPEECH_SECONDS", 0)


def run_open_jtalk(program, voice, text, output):
    command = [program("open_jtalk"), "-x", DICTIONARY, "-m", voice, "-ot", "/dev/stdout"]
    trace = subprocess.check_output([*command, "-ow", output], input=text.encode()).decode()
    return "".join(re.findall(r"(?m)^\d+ \d+ \S+\n", trace))


@pytest.fixture(scope="module")
def japanese(program, data, tmp_path_factory):
    """A directory with wav/, full/ and questions.hed."""
    directory = tmp_path_factory.mktemp("japanese")
    voice = next(data.glob("hts/voices/nitech-m001/*.htsvoice"))
    for name in ("wav", "full"):
        (directory / name).mkdir()
    for index, text in enumerate(SENTENCES):
        labels = run_open_jtalk(program, voice, text, directory / f"wav/{index}.wav")
        (directory / f"full/{index}.lab").write_text(labels)
    (directory / "questions.hed").write_text(QUESTIONS)
    return directory


def train_japanese(japanese, output, **options):
    options = {"labels": japanese / "full", "questions": japanese / "questions.hed"} | options
    return festoon.train(None, output, jobs=1, **options)


def test_japanese_hmm_voice_speaks_in_festoon_hts_engine_and_open_jtalk(
    japanese, program, tmp_path
):
    report = train_japanese(japanese, voice := tmp_path / "a.htsvoice", held_out=0)
    assert (report.utterances, report.failures) == (2, [])
    assert any(usage.name.startswith("accent_distance<=-") for usage in report.questions)
    label_path, recorded = japanese / "full/1.lab", soundfile.info(japanese / "wav/1.wav")
    samples = synthesize(label_path, voice).samples
    assert len(samples) / 16000 == pytest.approx(recorded.duration, rel=0.2)
    subprocess.run([program("hts_engine"), "-m", voice, "-ow", tmp_path / "a.wav", label_path])
    reference, _ = soundfile.read(tmp_path / "a.wav")
    assert (len(samples), samples.std()) == (len(reference), pytest.approx(reference.std(), 0.1))
    assert run_open_jtalk(program, voice, "こんにちは。", tmp_path / "b.wav")
    assert read_voice(voice).gv_off == ("*-pau+*", "*-sil+*")
    assert "v" in read_voice(voice).label_spec.accepted_phones
    with pytest.raises(FestoonError, match="not English"):
        festoon.say("Hello.", voice)


def test_japanese_neural_voice_trains_from_an_mlf(japanese, tmp_path):
    entries = (format_mlf_entry(p.stem, p.read_text()) for p in sorted(japanese.glob("full/*")))
    (japanese / "full.mlf").write_text(MLF_HEADER + "".join(entries))
    voice = tmp_path / "a.nnvoice"
    assert train_japanese(japanese, voice, labels=japanese / "full.mlf", steps=1).utterances == 1
    samples = synthesize(japanese / "full/1.lab", voice).samples
    assert np.isfinite(samples).all() and samples.std() > 0.01


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"questions": None}, UsageError, "need --questions"),
        ({"adapt_from": "slt"}, UsageError, "adapt_from needs English"),
        ({"emphasis": "synthetic"}, UsageError, "needs text"),
        ({"questions": [Question("q", ("*#zz*",))]}, FestoonError, "no question"),
    ],
)
def test_unusable_option_is_rejected(japanese, tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        train_japanese(japanese, tmp_path / "a.htsvoice", **options)


def test_label_file_is_never_an_output(japanese, tmp_path):
    with pytest.raises(UsageError, match="input"):
        train_japanese(
            japanese, tmp_path / "a.htsvoice", report=japanese / "full/0.lab", force=True
        )


def test_english_state_labels_give_a_voice_that_reads_text(examples, tmp_path):
    layout = festoon.labels.layout("merlin", without="syntax")
    (tmp_path / "corpus").mkdir()
    for entry in read_corpus(examples / "corpus").entries[:3]:
        (tmp_path / f"corpus/{entry.id}.txt").write_text(entry.text)
        shutil.copy(entry.recording, tmp_path / "corpus")
    festoon.make_labels(tmp_path / "corpus", tmp_path / "labels", layout=layout, states=True)
    voice = tmp_path / "a.htsvoice"
    report = festoon.train(examples / "corpus", voice, labels=tmp_path / "labels", jobs=1)
    assert (report.utterances, report.failures) == (2, [])
    metadata = read_voice(voice).metadata
    assert (metadata.dialect, metadata.features) == (
        "merlin",
        tuple(f.key for f in layout.extra_features),
    )
    assert festoon.say("I asked for *green*.", voice).samples.std() > 0.01


def make_labels(*rows):
    """Each row is a phone, and its start and end in hundredths of a second."""
    return [Label(f"x-{phone}+x", start * 100_000, end * 100_000) for phone, start, end in rows]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (make_labels(("sil", 5, 30), ("a", 50, 101)), [100, 200]),
        (
            make_labels(("a", 0, 50), ("sil", 50, 50), ("b", 50, 51), ("sil", 51, 90)),
            [98, 103, 200],
        ),
        (make_labels(("a", 0, 30), ("b", 50, 100)), "a gap of 0.200 s precedes phone 2"),
        (make_labels(("a", 0, 60), ("b", 50, 100)), "an overlap of 0.100 s"),
        (make_labels(("a", 0, 30), ("sil", 30, 50)), "different lengths"),
        (make_labels(("sil", 0, 100)), "only pauses"),
        ([Label("x-a+x")], "no times"),
        ([Label("a", 0, 10_000_000)], "monophone"),
    ],
)
def test_labels_are_fitted_to_the_recording_or_rejected(tmp_path, labels, expected):
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(16000)) / 2, 16000)
    (tmp_path / "a.lab").write_text(format_labels(labels))
    shutil.copyfile(tmp_path / "a.lab", tmp_path / "unrecorded.lab")
    labelled = read_labelled_corpus(tmp_path, tmp_path, EN_US_PHONES)
    result, unrecorded = *fit_labels(labelled, {"sil"}, 1), *labelled.corpus.failures
    assert unrecorded.id == "unrecorded"
    if isinstance(expected, str):
        assert expected in result.cause
    else:
        np.testing.assert_allclose(result[1].state_ends[:, -1], expected, atol=1)


def write_raw_corpus(directory, rate, dtype):
    """Write the HTS demo's layout, with labels that stop 0.1 s before the end of each recording."""
    for name in ("raw", "labels/full"):
        (directory / name).mkdir(parents=True)
    times = np.arange(int(1.1 * rate)) / rate
    samples = np.sin(1000 * times) * np.where((times > 0.3) & (times < 0.8), 9000, 30)
    for index in range(2):
        samples.astype(dtype).tofile(directory / f"raw/{index}.raw")
        labels = make_labels(("sil", 0, 30), ("a", 30, 80), ("sil", 80, 100))
        (directory / f"labels/full/{index}.lab").write_text(format_labels(labels))
    return read_labels_and_recordings(directory / "labels", None, None, festoon.labels.layout())


@pytest.mark.parametrize(("rate", "dtype"), [(16000, ">i2"), (44100, "<i2"), (48000, "<i2")])
def test_raw_recordings_get_the_rate_of_their_labels(tmp_path, rate, dtype):
    labelled = write_raw_corpus(tmp_path, rate, dtype)
    entries = convert_raw_recordings(labelled, DiskCache(tmp_path / "cache")).corpus.entries
    samples, actual_rate = soundfile.read(entries[-1].recording, dtype="int16")
    assert actual_rate == rate
    np.testing.assert_array_equal(samples, np.fromfile(tmp_path / "raw/1.raw", dtype))


@pytest.mark.parametrize(("rate", "dtype", "message"), [(64000, "<i2", "rate"), (8000, "f4", "16")])
def test_raw_recordings_of_unknown_format_are_rejected(tmp_path, rate, dtype, message):
    with pytest.raises(FestoonError, match=f"raw: .*{message}.*convert the recordings"):
        convert_raw_recordings(write_raw_corpus(tmp_path, rate, dtype), DiskCache(tmp_path))


def test_speaker_is_selected_by_directory_without_text(tmp_path):
    for name, index in product(("ann", "bo"), range(2)):
        for kind, suffix in (("wav", "wav"), ("full", "lab")):
            (path := tmp_path / f"{kind}/{name}/{index}.{suffix}").parent.mkdir(0o700, True, True)
            path.write_text(format_labels(make_labels(("sil", 0, 1), (name, 1, 2))))

    def list_directories(speaker):
        labelled = read_labels_and_recordings(tmp_path, tmp_path, speaker, festoon.labels.layout())
        return {entry.recording.parent.name for entry in labelled.corpus.entries}

    assert (list_directories("bo"), list_directories("all")) == ({"bo"}, {"ann", "bo"})
    with pytest.raises(FestoonError, match="2 speakers"):
        list_directories(None)


def test_pause_with_an_unusual_name_is_recognized_at_the_edges():
    utterances = [make_labels(("Q", 0, 1), (phone, 1, 2), ("Q", 2, 3)) for phone in "ab"]
    phone_set = infer_phone_set(utterances, ["a", "c"])
    assert (phone_set.silences, set(phone_set.phones)) == (("Q",), set("abcQ"))


def test_starting_voices_follow_the_options():
    assert "slt" in list(select_starting_voices(None, False, False))
    assert not select_starting_voices(None, True, False)
    assert list(select_starting_voices("witch", False, False)) == ["witch"]
    with pytest.raises(UsageError, match="mutually exclusive"):
        select_starting_voices("slt", True, False)
    with pytest.raises(UsageError, match=r"must be a \.nnvoice"):
        select_starting_voices(get_bundled_path("slt"), False, True)
