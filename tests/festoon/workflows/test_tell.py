import html
import json
import re
import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import festoon
from festoon.audio.loudness import TARGET_LUFS, measure_lufs
from festoon.cli import main
from festoon_core.cache import DiskCache
from festoon_core.errors import UsageError

BOOK = """CHAPTER I. Rain

"Who is _there_?" asked the little girl. Nobody came.

"It is I, with $5," said the giant.

CHAPTER II. Sun = fun; #2

"Come in, <b>friend</b> & all," whispered the little girl.
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)
    return tmp_path / "book.txt"


@pytest.fixture
def tell(book, cache):
    def run_tell(output="out.wav", **options):
        return festoon.tell(book, book.parent / output, **{"cache": cache, "jobs": 1} | options)

    return run_tell


def read_captions(path):
    pattern = r"(\d+):(\d+):([\d.]+) --> (\d+):(\d+):([\d.]+)\n<v (.*?)>(.*?)\n\n"
    return [
        (60 * int(m[2]) + float(m[3]), 60 * int(m[5]) + float(m[6]), m[7], m[8])
        for m in re.finditer(pattern, path.read_text(), re.DOTALL)
    ]


def edit_file(path, old, new):
    text, count = re.subn(old, new, path.read_text(), count=1)
    assert count
    path.write_text(text)


def test_tell_vtt_has_every_word_and_ends_with_audio(tell, tmp_path):
    tell(subtitles=tmp_path / "out.vtt")
    captions = read_captions(tmp_path / "out.vtt")
    caption_text = " ".join(text for *_, text in captions)
    assert "&lt;b&gt;friend" in caption_text
    assert caption_text.split() == html.escape(BOOK.replace("_", ""), quote=False).split()
    assert all(first[0] < first[1] <= second[0] for first, second in pairwise(captions))
    assert captions[-1][1] == pytest.approx(
        soundfile.info(tmp_path / "out.wav").duration, abs=0.001
    )


def test_tell_srt_replaces_markup_characters(tell, tmp_path):
    tell(subtitles=tmp_path / "out.srt")
    text = (tmp_path / "out.srt").read_text()
    assert text.startswith("1\n00:00:00,000 --> ")
    assert "‹b›friend" in text


def test_tell_normalizes_loudness_and_applies_manner_gain(tell, tmp_path):
    cast = tell(subtitles=tmp_path / "out.vtt").script.cast
    assert len({role.voice for role in cast.values()}) == 3
    samples, sample_rate = soundfile.read(tmp_path / "out.wav", dtype="float32")
    for start, end, _, text in read_captions(tmp_path / "out.vtt"):
        lufs = measure_lufs(samples[int(start * sample_rate) : int(end * sample_rate)], sample_rate)
        assert lufs == pytest.approx(TARGET_LUFS - 6 * ("Come in" in text), abs=1)
    assert np.abs(samples).max() < 1


def test_tell_changes_pauses_without_rendering(tell):
    default = tell()
    longer = tell(pauses=festoon.story.Pauses(paragraph=1.75))
    assert longer.rendered_line_count == 0
    assert longer.seconds == pytest.approx(default.seconds + 1, abs=0.001)


def test_tell_renders_only_edited_lines(tell, tmp_path):
    tell()
    script = tmp_path / "out.script"
    edit_file(script, "narrator: said the giant", "the giant: said the giant")
    assert tell().rendered_line_count == 1
    edit_file(script, r"(?s)(\nthe girl .*?voice: )\S+", r"\1robot")
    audiobook = tell()
    assert (audiobook.rendered_line_count, audiobook.script.cast["the girl"].voice) == (2, "robot")
    edit_file(script, r"(\nthe giant  #.*\n)", r"\1  same as: the girl\n")
    assert tell().rendered_line_count == 2
    assert "same as: the girl" in script.read_text().split("[cast]")[1]


def test_tell_renders_again_after_lexicon_edit(tell, tmp_path):
    lexicon = tmp_path / "lexicon.txt"
    for phones in ("JH IY1 AH0 N T", "G IY1 AH0 N T"):
        lexicon.write_text(f"giant {phones}\n")
        assert tell(front_end=festoon.FrontEnd(lexicon=lexicon)).rendered_line_count


def test_tell_never_overwrites_book(tmp_path):
    book = tmp_path / "book.html"
    book.write_text("<p>It rained.</p>")
    with pytest.raises(UsageError, match="also an input"):
        festoon.tell(book, tmp_path / "out.wav", page=book, force=True)


def test_tell_keeps_edited_script_of_other_text(tell, book, tmp_path):
    tell()
    edit_file(tmp_path / "out.script", "Nobody", "Somebody")
    book.write_text("Another text.")
    with pytest.raises(festoon.FestoonError, match="made from another text"):
        tell()
    assert len(tell(force=True).script.lines) == 1


def test_tell_force_replaces_foreign_output_and_keeps_edits(tell, tmp_path):
    tell()
    edit_file(tmp_path / "out.script", "Nobody", "Somebody")
    (tmp_path / "out.wav").write_text("my own recording")
    with pytest.raises(festoon.FestoonError, match="--force"):
        tell()
    assert any("Somebody" in line.text for line in tell(force=True).script.lines)


def test_tell_resumes_to_identical_audio_after_interrupt(tell, tmp_path, monkeypatch):
    reference = tell("reference.wav", cache=tmp_path / "first")
    store_values = DiskCache.store_values

    def interrupt_fourth_entry(self, key, values):
        if len(list(self.directory.glob("*"))) == 3:
            raise KeyboardInterrupt
        store_values(self, key, values)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(DiskCache, "store_values", interrupt_fourth_entry)
        tell(cache=tmp_path / "second")
    assert not (tmp_path / "out.wav").exists()
    corrupt_entry = next((tmp_path / "second").iterdir())
    corrupt_entry.write_bytes(corrupt_entry.read_bytes()[:-100])
    assert tell(cache=tmp_path / "second").rendered_line_count == reference.rendered_line_count - 2
    assert (tmp_path / "out.wav").read_bytes() == (tmp_path / "reference.wav").read_bytes()


@pytest.mark.parametrize("suffix", ["flac", "mp3"])
def test_tell_writes_compressed_formats(tell, tmp_path, suffix):
    seconds = tell(f"out.{suffix}").seconds
    assert soundfile.info(tmp_path / f"out.{suffix}").duration == pytest.approx(seconds, abs=0.2)


def test_tell_m4b_has_chapter_marks(tell, tmp_path, program):
    command = [program("ffprobe"), "-of", "json", "-show_chapters", tmp_path / "out.m4b"]
    audiobook = tell("out.m4b")
    chapters = json.loads(subprocess.run(command, capture_output=True).stdout)["chapters"]
    assert [c["tags"]["title"] for c in chapters] == [
        "CHAPTER I. Rain",
        "CHAPTER II. Sun = fun; #2",
    ]
    assert float(chapters[1]["start_time"]) == pytest.approx(
        audiobook.chapters[1].start_seconds, abs=0.01
    )


def test_tell_reports_omissions(tell, book):
    book.write_text("She wrote 你好 on the wall.\n\nΚαλημέρα\n")
    assert tell().omissions == ["你好", "Καλημέρα"]


def run_festoon(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_script_command_prints_and_guards_script(book):
    records = list(map(json.loads, run_festoon("script", book, "--json").stdout.splitlines()))
    assert all(BOOK[record["start"] : record["end"]] == record["text"] for record in records)
    assert [record["speaker"] for record in records[:3]] == ["narrator", "the girl", "narrator"]
    assert "sex: male" in run_festoon("script", book, "--cast").stdout
    assert run_festoon("script", book).exit_code == 0
    edit_file(book.with_suffix(".script"), "Nobody", "Somebody")
    assert run_festoon("script", book).exit_code == 1
    assert run_festoon("script", book, "-o", book, "--force").exit_code == 2


def test_tell_command_uses_edited_script_beside_book(book, cache, tmp_path):
    run_festoon("script", book)
    edit_file(book.with_suffix(".script"), "Nobody", "Somebody")
    output, subtitles = tmp_path / "audio" / "a.flac", tmp_path / "a.srt"
    result = run_festoon("tell", book, "-o", output, "--subtitles", subtitles, "--cache", cache)
    assert result.exit_code == 0
    assert "the giant" in result.stderr
    assert "Somebody" in subtitles.read_text()


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "a.xyz"),
        ("-o", "a.wav", "--pause", "comma=1"),
        ("-o", "a.wav", "--pause", "tag=-1"),
        ("-o", "a.wav", "--speed", "nan"),
        ("-o", "a.wav", "--narrator", "nobody"),
    ],
)
def test_tell_command_rejects_invalid_usage_without_output(book, options, monkeypatch):
    monkeypatch.chdir(book.parent)
    assert run_festoon("tell", book, *options).exit_code == 2
    assert list(Path().iterdir()) == [Path("book.txt")]


def test_force_does_not_replace_a_voice_of_the_cast(tell, book):
    voice_path = book.with_name("voice.wav")
    festoon.speech.write_voice(voice_path, festoon.speech.load_speaker("slt").voice)
    with pytest.raises(UsageError, match="also an input"):
        tell(voice_path.name, narrator=str(voice_path), force=True)
    script = festoon.story.make_script(book, narrator=str(voice_path))
    with pytest.raises(UsageError, match="also an input"):
        festoon.story.write_script(script, voice_path, force=True)
