"""`festoon export`: each format is read back by its consumer, or checked against its definition."""

import json
import os
import re
import shutil
import struct
import subprocess
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from praatio import textgrid

import festoon
from festoon.alignment import training_data
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.audio.pitch import track_pitch
from festoon.audio.signal_libraries import pysptk, pyworld
from festoon.cli.export import FORMAT_NAMES, command
from festoon.corpus.exports.registry import EXPORT_FORMATS
from festoon.corpus.registry import read_corpus
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError, UsageError
from hts_questions.hed import read_questions
from hts_questions.matching import Matcher
from labels.formats.mlf import read_mlf
from labels.label import read_labels

EMPHATIC_ID, NUMERIC_ID = "example_03", "example_04"
IDS = ["example_02", EMPHATIC_ID, NUMERIC_ID]
ARPABET = re.compile("(A[AEHOWY]|E[HRY]|I[HY]|O[WY]|U[HW])[012]|[BDFGKLMNPRSTVWYZ]|[CDHJSTZ]H|NG")


def write_corpus(directory, entries_by_id, speakers=None):
    (directory / "wavs").mkdir(parents=True)
    rows = ["id|text|speaker" if speakers else "id|text"]
    for index, (name, entry) in enumerate(entries_by_id.items()):
        shutil.copyfile(entry.recording, directory / "wavs" / f"{name}{entry.recording.suffix}")
        rows.append("|".join([name, entry.text, *(speakers or [])[index : index + 1]]))
    (directory / "metadata.csv").write_text("\n".join(rows))
    return directory


def run_export(*arguments):
    return CliRunner().invoke(command, [*map(str, arguments), "-j", "1"], catch_exceptions=False)


def read_table(path):
    rows = (line.split(" ") for line in path.read_text().splitlines())
    return {key: values for key, *values in rows}


def read_floats(path, width):
    return np.fromfile(path, "<f4").reshape(-1, width)


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def assert_same_pitch(samples, log_f0):
    actual = track_pitch(samples, 16000)[: len(log_f0)]
    is_voiced = (actual > 0) & (log_f0[: len(actual)] > 0)
    assert is_voiced.sum() > 0.7 * (log_f0 > 0).sum()
    assert np.median(abs(np.log(actual[is_voiced]) - log_f0[: len(actual)][is_voiced])) < 0.03


@pytest.fixture(scope="module")
def entries(examples):
    return {entry.id: entry for entry in read_corpus(examples / "corpus").entries}


@pytest.fixture(scope="module")
def corpus(entries, tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "ann", {i: entries[i] for i in IDS})


@pytest.fixture(scope="module")
def get_export(corpus, tmp_path_factory):
    @cache
    def export_corpus(name, *options):
        directory = tmp_path_factory.mktemp(name)
        result = run_export(corpus, "--to", name, "-o", directory, *options)
        assert result.exit_code == 0, result.output
        return directory

    return export_corpus


def test_command_lists_every_format():
    assert tuple(EXPORT_FORMATS) == FORMAT_NAMES


def test_hts_demo_observations_equal_sptk_deltas(get_export, program):
    data = get_export("hts-demo")
    content = (data / f"cmp/{NUMERIC_ID}.cmp").read_bytes()
    frame_count = read_labels(data / f"labels/full/{NUMERIC_ID}.lab")[-1].end // 50000
    assert struct.unpack("<iihh", content[:12]) == (frame_count, 50000, 4 * 108, 9)
    frames = np.frombuffer(content, "<f4", offset=12).reshape(frame_count, 108)
    windows = [(data / f"win/mgc.win{n}").read_text().split()[1:] for n in (2, 3)]
    delta = [program("sptk"), "delta", "-m", "34", "-d", *windows[0], "-d", *windows[1]]
    output = subprocess.run([*delta, data / f"mgc/{NUMERIC_ID}.mgc"], capture_output=True).stdout
    np.testing.assert_allclose(frames[:, :105].ravel(), np.frombuffer(output, "<f4"), atol=1e-5)

    log_f0 = np.fromfile(data / f"lf0/{NUMERIC_ID}.lf0", "<f4")
    np.testing.assert_array_equal(frames[:, 105], log_f0)
    is_voiced = np.convolve(np.pad(log_f0 > 0, 1, "edge"), np.ones(3), "valid") == 3
    assert (frames[~is_voiced, 106:] == np.float32(-1e10)).all()
    assert abs(frames[is_voiced, 106:]).max() < 1


def test_hts_demo_features_resynthesize_with_sptk(get_export, program):
    data = get_export("hts-demo")
    settings = dict(word.split("=") for word in (data / "configure.args").read_text().split())
    script = (
        "sptk sopr -magic -1e+10 -EXP -INV -m $SAMPFREQ -MAGIC 0 lf0/$0.lf0"
        " | sptk excite -p $FRAMESHIFT"
        " | sptk mlsadf -P 5 -m $MGCORDER -a $FREQWARP -p $FRAMESHIFT mgc/$0.mgc"
    )
    program("sptk")
    output = subprocess.check_output(
        ["sh", "-c", script, IDS[0]], cwd=data, env=os.environ | settings
    )
    actual, recorded = np.frombuffer(output, "<f4"), np.fromfile(data / f"raw/{IDS[0]}.raw", "<i2")
    assert actual.std() == pytest.approx(recorded.std(), rel=0.35)
    assert_same_pitch(actual, np.fromfile(data / f"lf0/{IDS[0]}.lf0", "<f4"))


def test_hts_demo_lists_name_every_model_and_file(get_export):
    data = get_export("hts-demo")
    models = {}
    for kind in ("full", "mono", "gen"):
        paths = (data / "labels" / kind).iterdir()
        models[kind] = {label.context for path in paths for label in read_labels(path)}
    models["full_all"] = models["full"] | models["gen"]
    for name in ("full", "mono", "full_all"):
        assert sorted((data / f"lists/{name}.list").read_text().split()) == sorted(models[name])
    assert (data / "scp/train.scp").read_text().split() == [f"{data}/cmp/{i}.cmp" for i in IDS]
    assert (data / "scp/gen.scp").read_text().split() == sorted(map(str, data.glob("labels/gen/*")))
    assert sorted(read_mlf(data / "labels/mono.mlf")) == IDS
    questions = read_questions(data / "questions/questions_qst001.hed")
    [emphasis] = (question for question in questions if question.patterns == ("*/Ke:A/*",))
    assert Matcher([emphasis]).answer(list(models["full"])).any()
    assert all(re.search(r"/H:\w+=\w+\^", context) for context in models["full_all"])
    assert read_questions(data / "questions/questions_utt_qst001.hed")


def test_merlin_labels_give_a_row_for_each_frame_in_nnmnkwii(get_export):
    from nnmnkwii.frontend.merlin import duration_features, linguistic_features
    from nnmnkwii.io import hts

    data = get_export("merlin")
    assert (data / "file_id_list.scp").read_text().split() == IDS
    labels = hts.load(data / f"label_state_align/{IDS[0]}.lab")
    matrix = linguistic_features(
        labels,
        *hts.load_question_set(data / "questions.hed"),
        add_frame_features=True,
        subphone_features="full",
    )
    for name, width in {"mgc": 60, "lf0": 1, "bap": 1}.items():
        assert len(read_floats(data / name / f"{IDS[0]}.{name}", width)) == len(matrix)
    phones = hts.load(data / f"label_phone_align/{IDS[0]}.lab")
    assert (duration_features(phones)[:, 0] == duration_features(labels).sum(axis=1)).all()
    assert list(phones.silence_phone_indices()) == [0, len(phones) - 1]


def test_merlin_features_resynthesize_with_world(get_export):
    data = get_export("merlin")
    mgc, lf0, bap = (
        read_floats(data / name / f"{IDS[0]}.{name}", width).astype(float)
        for name, width in {"mgc": 60, "lf0": 1, "bap": 1}.items()
    )
    spectrum = pysptk.mc2sp(mgc, 0.58, 1024) / 32768**2
    aperiodicity = pyworld.decode_aperiodicity(bap, 16000, 1024)
    actual = pyworld.synthesize(np.exp(lf0[:, 0]), spectrum, aperiodicity, 16000)
    recorded, _ = soundfile.read(data / f"wav/{IDS[0]}.wav")
    assert actual.std() == pytest.approx(recorded.std(), rel=0.25)
    assert_same_pitch(actual, lf0[:, 0])


def test_textgrid_has_the_tiers_of_mfa_in_praatio(get_export):
    path = get_export("textgrid") / f"{EMPHATIC_ID}.TextGrid"
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=True, reportingMode="error")
    assert grid.tierNames == ("words", "phones", "accents", "emphasis")
    assert grid.maxTimestamp == soundfile.info(path.with_suffix(".wav")).duration
    words, phones, accents, emphasis = (tier.entries for tier in grid.tiers)
    assert [words[0].label, phones[0].label, phones[-1].label] == ["", "", ""]
    assert all(ARPABET.fullmatch(phone.label) for phone in phones if phone.label)
    assert {word.end for word in words} <= {phone.end for phone in phones}
    by_span = {word[:2]: word.label for word in words}
    assert {by_span[x[:2]]: x.label for x in emphasis if x.label} == {"green": "A", "blue": "B"}
    assert {"green", "blue"} <= {by_span[x[:2]] for x in accents if x.label == "nuclear"}
    [green] = (word for word in words if word.label == "green")
    assert [p.label for p in phones if green.start <= p.start < green.end] == ["G", "R", "IY1", "N"]


def test_kaldi_durations_fit_the_phones_and_a_centered_stft(get_export):
    data = get_export("kaldi", "--rate", 22050, "--hop", 300)
    phones, durations = read_table(data / "text.phones"), read_table(data / "durations")
    ctm = [line.split() for line in (data / "phones.ctm").read_text().splitlines()]
    for name, (path,) in read_table(data / "wav.scp").items():
        *frames, end_of_sentence = map(int, durations[name])
        assert (sum(frames), end_of_sentence) == (soundfile.info(path).frames // 300 + 1, 0)
        rows = [row for row in ctm if row[0] == name]
        assert [row[4] for row in rows] == phones[name]
        starts = np.cumsum([0, *frames[:-1]]) * 300 / 22050
        assert abs(starts - [float(row[2]) for row in rows]).max() < 300 / 22050 + 0.001
    assert " ".join(read_table(data / "text")[NUMERIC_ID]).startswith("doctor hale paid twelve")


def test_kaldi_directory_loads_in_lhotse(get_export):
    import lhotse

    data = get_export("kaldi", "--rate", 22050, "--hop", 300)
    recordings, supervisions, _ = lhotse.load_kaldi_data_dir(data, 22050)
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    assert [(segment.id, segment.speaker) for segment in supervisions] == [(i, "ann") for i in IDS]
    aligned = supervisions.with_alignment_from_ctm(data / "words.ctm")[IDS[0]]
    assert [item.symbol for item in aligned.alignment["word"]] == aligned.text.split()


def test_lhotse_manifests_validate_with_their_alignments(get_export):
    import lhotse

    data = get_export("lhotse")
    names = ("recordings", "supervisions", "cuts")
    recordings, supervisions, cuts = (lhotse.load_manifest(data / f"{n}.jsonl.gz") for n in names)
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    lhotse.validate(cuts, read_data=True)
    [segment] = cuts[EMPHATIC_ID].supervisions
    assert segment.text == "I asked for the green kettle, and they sent a blue one."
    assert supervisions[NUMERIC_ID].normalized_text.startswith("Doctor Hale paid twelve dollars")
    words = {item.start: item.symbol for item in segment.alignment["word"]}
    assert [words[item.start] for item in segment.alignment["emphasis"]] == ["green", "blue"]
    phones = segment.alignment["phone"]
    assert all(a.end == pytest.approx(b.start) for a, b in pairwise(phones))
    assert phones[-1].end == pytest.approx(segment.duration)


def test_ljspeech_has_three_columns_and_ipa_on_request(get_export):
    data = get_export("ljspeech", "--ipa")
    rows = [line.split("|") for line in (data / "metadata.csv").read_text().splitlines()]
    assert rows[2] == [
        NUMERIC_ID,
        "Dr. Hale paid $12.50 for a map printed in 1894.",
        "Doctor Hale paid twelve dollars fifty cents for a map printed in eighteen ninety four.",
    ]
    assert "*" not in (data / "metadata.csv").read_text()
    assert "the *green* kettle, " in (data / "metadata_emphasis.csv").read_text()
    assert " ˈɡɹin ˈkɛtəl, " in (data / "metadata_ipa.csv").read_text()
    info = soundfile.info(data / f"wavs/{NUMERIC_ID}.wav")
    assert (info.samplerate, info.channels, info.subtype) == (22050, 1, "PCM_16")


@pytest.mark.parametrize(
    "arguments",
    [("textgrid",), ("lhotse",), ("ljspeech", "--ipa"), ("kaldi", "--rate", 22050, "--hop", 300)],
    ids=lambda arguments: arguments[0],
)
def test_export_is_a_corpus(get_export, arguments):
    corpus = read_corpus(get_export(*arguments))
    assert ([entry.id for entry in corpus.entries], corpus.failures) == (IDS, [])
    assert all(entry.recording for entry in corpus.entries)


def test_training_adds_nothing_to_the_cache_of_export(get_export, corpus, monkeypatch):
    monkeypatch.setattr(training_data, "MIN_UTTERANCES", 0)
    monkeypatch.setattr(training_data, "MIN_SPEECH_SECONDS", 0)
    get_export("hts-demo")
    cache, manifest = open_cache("training"), read_corpus(corpus)
    keys, analysis_format = set(cache.directory.iterdir()), ANALYSIS_FORMATS[16000]
    data = training_data.prepare_training_data(
        manifest, festoon.FrontEnd(), analysis_format, True, cache, 1
    )
    assert (len(data.aligned), set(cache.directory.iterdir())) == (3, keys)


def test_long_recording_is_exported_as_clips(entries, tmp_path):
    (source := tmp_path / "corpus").mkdir()
    entries = {name: entries[name] for name in (NUMERIC_ID, IDS[0])}
    recordings = [soundfile.read(entry.recording)[0] for entry in entries.values()]
    soundfile.write(source / "chapter.wav", np.concatenate(recordings), 16000)
    ends = np.cumsum(list(map(len, recordings))) / 16000
    cues = (
        f"00:{start:06.3f} --> 00:{end:06.3f}\n{entry.text}\n"
        for entry, (start, end) in zip(entries.values(), pairwise([0, *ends]), strict=True)
    )
    (source / "chapter.vtt").write_text("\n".join(["WEBVTT\n", *cues]))
    summary = festoon.export(source, tmp_path / "out", to="ljspeech", rate=16000, jobs=1)
    assert summary.failures == [] and len(list(source.iterdir())) == 2
    rows = [row.split("|") for row in (tmp_path / "out/metadata.csv").read_text().splitlines()]
    [clip_id] = (row[0] for row in rows if row[1] == entries[NUMERIC_ID].text)
    expected = soundfile.info(entries[NUMERIC_ID].recording).duration
    actual = soundfile.info(tmp_path / f"out/wavs/{clip_id}.wav").duration
    assert actual == pytest.approx(expected, abs=0.4)


def test_several_speakers_are_kept_apart(entries, tmp_path):
    sources = {"take 2": entries[IDS[0]], "take 1": entries["example_05"]}
    corpus = write_corpus(tmp_path / "corpus", sources, ["Ann Lee", "Bo"])
    summary = festoon.export(corpus, tmp_path / "kaldi", to="kaldi")
    assert summary.renamed == {"take 2": "Ann_Lee-take_2", "take 1": "Bo-take_1"}
    assert (tmp_path / "kaldi/spk2utt").read_text() == "Ann_Lee Ann_Lee-take_2\nBo Bo-take_1\n"
    festoon.export(corpus, tmp_path / "hts", to="hts-demo")
    assert (tmp_path / "hts/Bo/scp/train.scp").read_text() == f"{tmp_path}/hts/Bo/cmp/take_1.cmp\n"
    assert list(read_mlf(tmp_path / "hts/Ann_Lee/labels/full.mlf")) == ["take_2"]
    festoon.export(corpus, tmp_path / "hts", to="hts-demo", speaker="bo")
    assert [path.relative_to(tmp_path).parts[1] for path in tmp_path.rglob("*.cmp")] == ["cmp"]


def test_failed_utterance_is_named_and_leaves_the_lists(entries, tmp_path):
    source = write_corpus(tmp_path / "ann", dict.fromkeys(IDS[::2], entries[IDS[0]]))
    output = tmp_path / "out"
    assert run_export(source, "--to", "kaldi", "-o", output).exit_code == 0
    next(source.glob(f"wavs/{NUMERIC_ID}.*")).write_bytes(b"not audio")
    result = run_export(source, "--to", "kaldi", "-o", output)
    assert result.exit_code == 1
    assert NUMERIC_ID in result.stderr and "Exported 1 of 2 utterances" in result.stderr
    assert "unreadable" in (output / "export.log").read_text()
    assert list(read_table(output / "wav.scp")) == IDS[:1]
    assert (output / f"wav/{NUMERIC_ID}.wav").exists()


def test_export_replaces_only_its_own_unedited_files(corpus, tmp_path):
    festoon.export(corpus, tmp_path, to="textgrid")
    (tmp_path / f"{IDS[0]}.TextGrid").write_text("corrected")
    expected = read_tree(tmp_path)
    for name, message in {"textgrid": "--force", "lhotse": "holds a textgrid export"}.items():
        with pytest.raises(FestoonError, match=message):
            festoon.export(corpus, tmp_path, to=name)
    assert read_tree(tmp_path) == expected
    festoon.export(corpus, tmp_path, to="lhotse", force=True)
    assert [path.name for path in tmp_path.glob("*.TextGrid")] == [f"{IDS[0]}.TextGrid"]
    assert json.loads((tmp_path / "export.json").read_text())["format"] == "lhotse"


def test_export_never_replaces_its_corpus(corpus, tmp_path):
    source = shutil.copytree(corpus, tmp_path / "ann")
    expected = (source / "metadata.csv").read_bytes()
    with pytest.raises(UsageError, match="input"):
        festoon.export(source, source, to="ljspeech", force=True)
    assert (source / "metadata.csv").read_bytes() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["merlin", "--rate", "22050"], "16000, 48000"),
        (["kaldi", "--rate", "0"], "rate must be in"),
        (["kaldi", "--hop", "0"], "at least 1"),
        (["lhotse", "--hop", "256"], "kaldi only"),
        (["kaldi", "--ipa"], "ljspeech only"),
        (["textgrid", "--plain"], "for hts-demo and merlin"),
    ],
)
def test_inapplicable_option_is_a_usage_error(corpus, tmp_path, options, message):
    result = run_export(corpus, "-o", tmp_path / "out", "--to", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
