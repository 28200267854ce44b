"""`festoon train` from end to end, on the example corpus."""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import festoon
from festoon.alignment import aligner
from festoon.alignment.training_data import prepare_training_data
from festoon.alignment.training_examples import build_examples
from festoon.audio import analysis
from festoon.audio.pitch import track_pitch
from festoon.cli import carrier_script
from festoon.cli.train import command
from festoon.corpus.registry import read_corpus
from festoon.festival import quote_scheme_string
from festoon.hmm.htsvoice import read_voice
from festoon.hmm.training import trainer
from festoon.labels import layout, tabulate
from festoon.voices.bundled import BUNDLED_VOICE_DIRECTORY
from festoon_core.cache import open_cache
from festoon_core.fingerprint import compute_fingerprint
from scripts.evaluate.emphasis import (
    make_hts_engine_synthesizer,
    make_marked_pairs,
    measure_emphasis,
)

TEXT = "The narrow road runs along the river."
QUESTIONS = 'QS "Vowel" {*-aa+*,*-ae+*,*-ax+*,*-ih+*,*-iy+*}\nQS "Pause" {*-pau+*}\n'


def make_corpus(directory, entries):
    directory.mkdir()
    for entry in entries:
        shutil.copyfile(entry.recording, directory / entry.recording.name)
        (directory / f"{entry.id}.txt").write_text(entry.text)
    return directory


def run_train(corpus, output, *options):
    arguments = [corpus, "-o", output, "--jobs", 1, "--from-scratch", *options]
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def start_train(corpus, output, *options, **popen_options):
    program = [sys.executable, "-m", "festoon", "train", corpus, "-o", output, "-j", "1", *options]
    return subprocess.Popen(
        [*program, "--from-scratch"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **popen_options,
    )


def forbid_call(monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail(f"{name} was called"))


@pytest.fixture(scope="module")
def entries(examples):
    return read_corpus(examples / "corpus").entries


@pytest.fixture(scope="module")
def corpus(entries, tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("training") / "corpus", entries)


@pytest.fixture(scope="module")
def first_run(corpus):
    return run_train(corpus, corpus.parent / "my.htsvoice")


@pytest.fixture(scope="module")
def voice(corpus, first_run):
    return corpus.parent / "my.htsvoice"


def test_train_writes_voice_and_warns_of_small_corpus(first_run, voice):
    assert first_run.exit_code == 0
    assert "Trained on 11 utterances" in first_run.stdout and "1 held out" in first_run.stdout
    assert "minutes of speech" in first_run.stderr and "no recording has" in first_run.stderr
    report = voice.with_suffix(".report.md").read_text()
    assert all(part in report for part in ("mel-cepstral distortion", "`uncertainty`", "Questions"))


def test_train_records_label_layout_in_voice(voice):
    metadata = read_voice(voice).metadata
    assert metadata.dialect == "hts"
    assert metadata.features == tuple(feature.key for feature in layout().extra_features)


def test_train_voice_matches_hts_engine_length_and_speaker_pitch(voice, program):
    program("hts_engine")
    reference = make_hts_engine_synthesizer(voice)(festoon.FrontEnd().utterance(TEXT))
    assert len(reference.samples) == len(festoon.say(TEXT, voice).samples)
    assert 0.1 < np.abs(reference.samples).max() < 0.99
    pitch = track_pitch(reference.samples, reference.sample_rate)
    assert np.mean(pitch > 0) > 0.5 and 160 < np.median(pitch[pitch > 0]) < 210


def test_train_voice_speaks_through_festival_plugin(voice, program, stock_voice, tmp_path):
    plugin = subprocess.check_output([sys.executable, "-m", "festoon", "festival-plugin"]).strip()
    select = f"(voice_festoon {quote_scheme_string(voice)})"
    text2wave = [program("text2wave"), "-eval", plugin, "-eval", select, "-o", tmp_path / "a.wav"]
    subprocess.run(text2wave, input=TEXT, text=True, check=True, timeout=120)
    samples, _ = soundfile.read(tmp_path / "a.wav")
    assert len(samples) == len(festoon.say(TEXT, voice).samples) and np.abs(samples).max() > 0.1


def test_train_voice_interpolates_with_bundled_voice_in_hts_engine(voice, program, tmp_path):
    labels = tabulate([festoon.FrontEnd().utterance(TEXT)], layout()).text(0)
    voices = ["-m", voice, "-m", BUNDLED_VOICE_DIRECTORY / "bdl.htsvoice"]
    engine = [program("hts_engine"), *voices, "-ow", tmp_path / "a.wav", "/dev/stdin"]
    subprocess.run(engine, input=labels, text=True, check=True)
    pitch = track_pitch(*soundfile.read(tmp_path / "a.wav"))
    assert 130 < np.median(pitch[pitch > 0]) < 170


def test_train_puts_emphasis_in_trees(voice, program):
    program("hts_engine")
    synthesize, sentences = (
        make_hts_engine_synthesizer(voice),
        [TEXT, "We all knew the man in the garden."] * 2,
    )
    measurements = [
        measure_emphasis(synthesize(a), synthesize(b), word)
        for a, b, word in make_marked_pairs(sentences)
    ]
    semitones, lengthening, *_ = np.median(measurements, axis=0)
    assert semitones >= 2 and lengthening >= 0.15
    content = voice.read_bytes()
    assert b"/Ke:A/" in content and b"/Ke:B/" in content and b"Ke:0" not in content


def test_train_reuses_alignment_and_analysis_for_other_questions(
    corpus, voice, tmp_path, monkeypatch
):
    forbid_call(monkeypatch, aligner, "adapt_to_speaker")
    forbid_call(monkeypatch, analysis, "analyze_recording")
    (tmp_path / "q.hed").write_text(QUESTIONS)
    options = ["--plain", "--questions", tmp_path / "q.hed", "--report", tmp_path / "r.json"]
    assert run_train(corpus, tmp_path / "v.htsvoice", *options).exit_code == 0
    report = json.loads((tmp_path / "r.json").read_text())
    assert {usage["name"] for usage in report["questions"]} == {"Vowel", "Pause"}
    assert report["emphasis"] == "none"
    assert report["likelihoods"] == sorted(report["likelihoods"])


def test_train_writes_no_voice_and_resumes_after_kill(
    entries, corpus, voice, tmp_path, monkeypatch
):
    cache, output = tmp_path / "cache", tmp_path / "v.htsvoice"
    entry_count = 1 + len(entries) + 3  # the alignment, each analysis, and three trees
    with start_train(corpus, output, "--cache", cache) as process:
        while process.poll() is None and len(list(cache.glob("[!.]*"))) < entry_count:
            time.sleep(0.005)
        process.kill()
    assert not output.exists()
    inodes = {path: path.stat().st_ino for path in cache.glob("[!.]*")}
    forbid_call(monkeypatch, aligner, "adapt_to_speaker")
    forbid_call(monkeypatch, analysis, "analyze_recording")
    assert run_train(corpus, output, "--cache", cache).exit_code == 0
    assert output.read_bytes() == voice.read_bytes()
    assert inodes == {path: path.stat().st_ino for path in inodes}


def test_train_recomputes_corrupt_cache_entries(corpus, voice, tmp_path):
    cache = shutil.copytree(open_cache("training").directory, tmp_path / "cache")
    for path in sorted(cache.iterdir())[::2]:
        path.write_bytes(path.read_bytes()[:-9])
    assert run_train(corpus, tmp_path / "v.htsvoice", "--cache", cache).exit_code == 0
    assert (tmp_path / "v.htsvoice").read_bytes() == voice.read_bytes()


def test_train_writes_one_complete_voice_when_run_concurrently(corpus, voice, tmp_path):
    runs = [start_train(corpus, tmp_path / "v.htsvoice") for _ in range(2)]
    runs[0].stdout.close()  # a closed pipe must not lose the voice
    for run in runs:
        with run:
            assert b"Traceback" not in run.stderr.read()
            run.wait()
    assert runs[1].returncode == 0
    assert (tmp_path / "v.htsvoice").read_bytes() == voice.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["v.htsvoice", "v.report.md"]


def test_train_leaves_no_partial_voice_on_full_disk(corpus, voice, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (voice.stat().st_size // 2,) * 2)

    process = start_train(corpus, tmp_path / "v.htsvoice", preexec_fn=limit_file_size)
    _, errors = process.communicate()
    assert process.returncode == 1 and b"too large" in errors and b"Traceback" not in errors
    assert not list(tmp_path.iterdir())


def test_train_replaces_only_unedited_outputs(corpus, voice, tmp_path, monkeypatch):
    output, report = tmp_path / "v.htsvoice", tmp_path / "v.report.md"
    output.write_bytes(voice.read_bytes().replace(b"ALPHA=0.42", b"ALPHA=0.40"))
    refused = run_train(corpus, output)
    assert refused.exit_code == 1 and "--force" in refused.stderr
    assert b"ALPHA=0.40" in output.read_bytes()
    assert run_train(corpus, output, "--force").exit_code == 0
    assert run_train(corpus, output).exit_code == 0
    report.write_text(report.read_text() + "My notes.\n")
    forbid_call(monkeypatch, trainer, "estimate_trees")
    assert "v.report.md: not written by Festoon, or edited" in run_train(corpus, output).stderr


def test_train_reports_bad_recordings_and_uses_others(entries, tmp_path):
    corpus = make_corpus(tmp_path / "corpus", entries)
    wrong, silent, mistimed, missing = (corpus / entry.id for entry in entries[:4])
    wrong.with_suffix(".txt").write_text(entries[-1].text)
    soundfile.write(silent.with_suffix(".ogg"), np.zeros(16000), 16000)
    assert festoon.make_labels(make_corpus(tmp_path / "one", entries[2:3]), jobs=1).labelled == 1
    shutil.copy(tmp_path / f"one/labels/mono/{mistimed.name}.lab", corpus)
    samples, rate = soundfile.read(mistimed.with_suffix(".ogg"))
    soundfile.write(mistimed.with_suffix(".ogg"), np.tile(samples, 2), rate)
    missing.with_suffix(".ogg").unlink()
    result = run_train(corpus, tmp_path / "v.htsvoice", "--plain", "--held-out", 0)
    assert result.exit_code == 1 and read_voice(tmp_path / "v.htsvoice")
    assert "Trained on 8 utterances" in result.stdout and "4 failed" in result.stdout
    causes = ("wrong transcript", "silent", "different lengths", "no recording")
    for entry, cause in zip(entries, causes, strict=False):
        assert any(entry.id in line and cause in line for line in result.stderr.splitlines())


def test_train_names_noisy_recordings_before_training(entries, tmp_path, monkeypatch):
    corpus, rng = make_corpus(tmp_path / "corpus", entries[:9]), np.random.default_rng(0)
    for path in sorted(corpus.glob("*.ogg")):
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples + rng.normal(0, samples.std() / 4, len(samples)), rate)
    events, estimate_trees = [], trainer.estimate_trees
    monkeypatch.setattr(
        trainer, "estimate_trees", lambda *a: events.append(0) or estimate_trees(*a)
    )
    options = {"layout": layout(plain=True), "on_findings": events.append, "jobs": 1}
    report = festoon.train(corpus, tmp_path / "v.htsvoice", **options)
    assert events == [report.findings, 0] and "noisy" in report.findings[0]
    assert report.findings[0] in (tmp_path / "v.report.md").read_text()
    assert festoon.make_labels(corpus, jobs=1).findings == report.findings
    assert "\twarning\tnoisy" in (corpus / "labels/report.tsv").read_text()


def test_train_rejects_too_little_speech(entries, tmp_path):
    result = run_train(make_corpus(tmp_path / "corpus", entries[:3]), tmp_path / "v.htsvoice")
    assert result.exit_code == 1 and "at least 5 utterances and 20 seconds" in result.stderr
    assert not (tmp_path / "v.htsvoice").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["--rate", "44100"],
        ["--mdl", "nan"],
        ["--held-out", "7"],
        ["--comment", "é" * 200],
        ["--plain", "--emphasis", "synthetic"],
    ],
)
def test_train_rejects_invalid_options(corpus, voice, tmp_path, options):
    assert run_train(corpus, tmp_path / "v.htsvoice", *options).exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [["--dialect", "merlin"], ["--rate", "48000"], ["--emphasis", "recorded"]]
)
def test_train_gives_working_voice_with_other_options(entries, tmp_path, options):
    corpus = make_corpus(tmp_path / "corpus", entries[:8])
    assert run_train(corpus, tmp_path / "v.htsvoice", *options).exit_code == 0
    speech = festoon.say(TEXT, tmp_path / "v.htsvoice")
    assert 1.5 < len(speech.samples) / speech.sample_rate < 4
    assert 0.1 < np.abs(speech.samples).max() < 0.99


def test_train_refuses_to_replace_prompt_list(examples, tmp_path):
    corpus = shutil.copytree(examples / "corpus", tmp_path / "corpus")
    result = run_train(corpus, corpus / "etc/txt.done.data", "--force")
    assert result.exit_code == 2 and "an input" in result.stderr


def test_carrier_script_refuses_to_replace_trained_voice(voice):
    expected = voice.read_bytes()
    result = CliRunner().invoke(carrier_script.command, ["-o", str(voice)])
    assert "another kind of output" in result.stderr and voice.read_bytes() == expected


def test_train_requires_choice_among_named_speakers(entries, corpus, voice, tmp_path):
    corpus, output = shutil.copytree(corpus, tmp_path / "corpus"), tmp_path / "v.htsvoice"
    rows = [f"{entry.id}|Ann Lee|{entry.text}\n" for entry in entries]
    (corpus / "metadata.csv").write_text("".join(rows) + "other_01|Bo Ray|Good morning.\n")
    refused = run_train(corpus, output)
    assert refused.exit_code == 1 and "--speaker NAME: Ann Lee (12) or Bo Ray (1)" in refused.stderr
    assert run_train(corpus, output, "--speaker", "Cy").exit_code == 2
    assert run_train(corpus, output, "--speaker", "ann lee").exit_code == 0
    assert output.read_bytes() == voice.read_bytes()


def test_train_ignores_modules_in_working_directory_and_keeps_cache_private_and_bounded(
    corpus, tmp_path
):
    for name in ("random", "signal"):
        (tmp_path / f"{name}.py").write_text("open('executed', 'w').close()\n")
    (tmp_path / "q.hed").write_text(QUESTIONS)
    (cache := tmp_path / "cache").mkdir()
    (oversized := cache / "festoon-v1-old").touch()
    os.truncate(oversized, 5 << 30)  # sparse
    os.utime(oversized, (0, 0))
    # Like the installed command, -P keeps the working directory out of the main process's path.
    arguments = [sys.executable, "-P", "-m", "festoon", "train", corpus, "-o", "v.htsvoice", "-j2"]
    options = ["--plain", "--questions", "q.hed", "--cache", "cache"]
    subprocess.run(arguments + options, cwd=tmp_path, umask=0o002, check=True)
    assert not (tmp_path / "executed").exists() and not oversized.exists()
    assert {path.stat().st_mode & 0o777 for path in cache.iterdir()} == {0o600}
    for path in cache.iterdir():
        assert open_cache("", cache).has_entry(path.name.removeprefix("festoon-v1-"))
        assert b"morning" not in path.read_bytes()


def test_training_data_from_cache_equals_fresh_data_after_random_edits(entries, tmp_path):
    corpus, rng = make_corpus(tmp_path / "corpus", entries[:8]), random.Random(13)
    settings = {}

    def edit_transcript(entry):
        words = entry.text.split()
        words[rng.randrange(len(words) - 1)] += " the"
        (corpus / f"{entry.id}.txt").write_text(" ".join(words))

    def edit_lexicon(entry):
        word = rng.choice([word for word in entry.text.split() if word.isalpha()])
        (tmp_path / "lexicon.txt").write_text(f"{word} dh ax0\n")
        settings["lexicon"] = tmp_path / "lexicon.txt"

    def edit_recording(entry):
        samples, rate = soundfile.read(entry.recording)
        soundfile.write(corpus / entry.recording.name, samples[rng.randrange(160, 800) :], rate)

    def edit_model(_):
        settings["accent_model"] = "bagged-cart"

    def fingerprint_data(cache_name):
        front_end, cache = festoon.FrontEnd(**settings), open_cache("", tmp_path / cache_name)
        data = prepare_training_data(
            read_corpus(corpus), front_end, analysis.ANALYSIS_FORMATS[16000], True, cache, 1
        )
        examples = [(e.contexts, e.features, e.state_ends) for e in build_examples(data, layout())]
        return compute_fingerprint(examples, data.findings, list(map(str, data.failures)))

    fingerprints = [fingerprint_data("cache")]
    for edit in rng.sample([edit_transcript, edit_lexicon, edit_recording, edit_model], 4):
        edit(rng.choice(entries[:8]))
        fingerprints.append(fingerprint_data("cache"))
        assert fingerprints[-1] == fingerprint_data(edit.__name__)
    assert len(set(fingerprints)) == 5
