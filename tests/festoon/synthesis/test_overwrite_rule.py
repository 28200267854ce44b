"""The Python API replaces files by the same rule as the commands."""

import subprocess
import sys
from dataclasses import replace

import pytest

from festoon import FestoonError, FrontEnd, read_lexicon, say
from festoon.speech import read_voice, record, stream, synthesize, write_voice
from festoon.voices import export_voice

WRITERS = {
    "save": lambda path, voice, **options: say("Go.", voice).save(path, **options),
    "say": lambda path, voice, **options: say("Go.", voice, path, **options),
    "record": lambda path, voice, **options: record(stream("Go.", voice), path, **options),
    "write_voice": write_voice,
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_writer_replaces_unmanaged_file_only_with_force(write, small_voice, tmp_path):
    (path := tmp_path / "a").write_text("unmanaged")
    for invalid_path in (path, tmp_path, path / "b"):
        with pytest.raises(FestoonError):
            write(invalid_path, small_voice)
    assert path.read_text() == "unmanaged"
    write(path, small_voice, force=True)
    write(path, small_voice)
    assert path.stat().st_size > 1000


def test_say_does_not_replace_a_voice(small_voice, tmp_path):
    write_voice(path := tmp_path / "voice", small_voice)
    with pytest.raises(FestoonError, match="another kind"):
        say("Go.", output=path)
    with pytest.raises(FestoonError, match="also an input"):
        say("Go.", path, path, force=True)


def test_record_checks_every_output_before_writing(tmp_path):
    (tmp_path / "a.json").write_text("unmanaged")
    with pytest.raises(FestoonError, match=r"a\.json"):
        record(stream("Go."), tmp_path / "a.wav", timings=tmp_path / "a.json")
    assert not (tmp_path / "a.wav").exists()


def test_write_voice_replaces_own_voice_with_its_edit(small_voice, tmp_path):
    write_voice(written := tmp_path / "a.htsvoice", small_voice)
    export_voice(written, exported := tmp_path / "b.htsvoice")
    for path in (exported, written):
        write_voice(path, replace(read_voice(path), comment="edited"))
        assert read_voice(path).comment == "edited"


@pytest.mark.parametrize("write", [WRITERS[name] for name in ("save", "say", "record")])
def test_force_does_not_replace_main_voice(write, small_voice, tmp_path):
    write_voice(path := tmp_path / "voice", small_voice)
    with pytest.raises(FestoonError, match="also an input"):
        write(path, path, force=True)
    read_voice(path)


def test_force_does_not_replace_voice_named_in_markup(small_voice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_voice("guest", small_voice)
    markup = '<speak>Go. Now. <voice name="guest">Stop.</voice></speak>'
    with pytest.raises(FestoonError, match="also an input"):
        record(stream(markup), "guest", force=True)
    with pytest.raises(FestoonError, match="also an input"):
        say(markup, output="guest", force=True)
    read_voice("guest")


def test_force_does_not_replace_lexicon_or_labels(label_path, tmp_path):
    (lexicon_path := tmp_path / "names.tsv").write_text("Zorp\tZ AO1 R P\n")
    sentences = stream("Zorp.", front_end=FrontEnd(lexicon=read_lexicon(lexicon_path)))
    with pytest.raises(FestoonError, match="also an input"):
        record(sentences, tmp_path / "a.wav", timings=lexicon_path, force=True)
    with pytest.raises(FestoonError, match="also an input"):
        synthesize(label_path).save(label_path, "wav", force=True)


@pytest.mark.parametrize("arguments", ["say --force --format wav -o", "synth - -ow"])
def test_command_does_not_replace_redirected_input(arguments, label_path, tmp_path):
    text = label_path.read_text() if arguments.startswith("synth") else "Go."
    (path := tmp_path / "input").write_text(text)
    with path.open() as file:
        command = [sys.executable, "-m", "festoon", *arguments.split(), path]
        result = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "also an input" in result.stderr
    assert path.read_text() == text
