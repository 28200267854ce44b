"""Chapters, tags, pauses, several books and the audition, through the API and the command."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner
from PIL import Image

import festoon
from festoon.cli import main
from festoon.story import Line, Role, Script
from festoon.story.rendering.id3 import format_id3_tag
from festoon.story.rendering.tags import AudioTags
from festoon.story.rendering.timeline import ChapterMark

TITLES = ["Preface", "I. Rain/Sun", "II. Zoë’s Day"]
PARAGRAPHS = ["It is short.", "“Go,” said Ann.", "It ended."]
BOOK = "".join(f"{title}\n\n{text}\n\n" for title, text in zip(TITLES, PARAGRAPHS, strict=True))
PACKAGE = """<package><metadata><title>Zoë; a=b</title><creator>Ann Lee</creator></metadata>
<manifest><item id="a" href="a.html"/>
<item id="c" href="c.png" media-type="image/png" properties="cover-image"/></manifest>
<spine><itemref idref="a"/></spine></package>"""


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book.txt").write_text(BOOK)
    Image.new("RGBA", (30, 40), "red").save("cover.png")
    with zipfile.ZipFile("book.epub", "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="book.opf"/></c>')
        archive.writestr("book.opf", PACKAGE)
        archive.writestr("a.html", f"<pre>{BOOK}</pre>")
        archive.write("cover.png", "c.png")


@pytest.fixture
def probe(program):
    def run_ffprobe(path):
        options = ["-v", "error", "-of", "json", "-show_chapters", "-show_format", "-show_streams"]
        return json.loads(subprocess.check_output([program("ffprobe"), *options, path]))

    return run_ffprobe


def run_tell(*arguments):
    return CliRunner().invoke(main, ["tell", *arguments])


def list_files(pattern):
    return sorted(map(str, Path().glob(pattern)))


@pytest.mark.parametrize("output", ["a.mp3", "a.m4b", "a.flac"])
def test_tell_writes_title_author_chapters_and_cover(probe, output):
    audiobook = festoon.tell("book.epub", output)
    info = probe(output)
    assert float(info["format"]["duration"]) == pytest.approx(audiobook.seconds, abs=0.2)
    tags = {name.lower(): text for name, text in info["format"]["tags"].items()}
    assert (tags["title"], tags["album"], tags["artist"]) == ("Zoë; a=b", "Zoë; a=b", "Ann Lee")
    assert [chapter["tags"]["title"] for chapter in info["chapters"]] == TITLES
    starts = [float(chapter["start_time"]) for chapter in info["chapters"]]
    assert starts == pytest.approx([mark.start_seconds for mark in audiobook.chapters], abs=0.002)
    (cover,) = (stream for stream in info["streams"] if stream["disposition"]["attached_pic"])
    assert (cover["width"], cover["height"]) == (30, 40)


def test_tell_writes_title_and_author_to_ogg():
    festoon.tell("book.epub", "a.ogg")
    with soundfile.SoundFile("a.ogg") as audio:
        assert (audio.title, audio.artist, audio.genre) == ("Zoë; a=b", "Ann Lee", "Audiobook")


def test_format_id3_tag_holds_more_chapters_than_one_table(probe):
    marks = [ChapterMark(f"Part {index}", index) for index in range(300)]
    soundfile.write("a.mp3", [0.0] * 16000, 16000)
    tag = format_id3_tag(AudioTags("Title", "Album", "", chapters=marks, seconds=300))
    Path("b.mp3").write_bytes(tag + Path("a.mp3").read_bytes())
    assert [c["tags"]["title"] for c in probe("b.mp3")["chapters"]] == [m.title for m in marks]
    assert tag.count(b"CTOC") == 3


def test_tell_rejects_invalid_cover_and_warns_of_missing_one():
    with pytest.raises(festoon.FestoonError, match=r"book\.txt: the cover is damaged"):
        festoon.tell("book.epub", "a.mp3", cover="book.txt")
    script = festoon.story.make_script("book.epub")
    Path("book.epub").unlink()
    assert "cover is missing" in festoon.tell(script, "a.mp3").warnings[0]


def test_tell_command_splits_selected_chapters(probe):
    options = ["--chapters", "preface,2", "--split-chapters", "--subtitles", ".srt"]
    assert run_tell("book.txt", "-o", "a.mp3", *options, "--cover", "cover.png").exit_code == 0
    assert list_files("*.mp3") == ["a-00-preface.mp3", "a-02-zoës-day.mp3"]
    tags = probe("a-02-zoës-day.mp3")["format"]["tags"]
    assert (tags["title"], tags["album"], tags["track"]) == (TITLES[2], "book", "3/3")
    subtitles = Path("a-02-zoës-day.srt").read_text()
    assert subtitles.startswith("1\n00:00:00,000") and "It ended." in subtitles
    assert "short" not in subtitles


def test_tell_writes_valid_file_for_chapter_without_speech(probe):
    lines = [Line("narrator", "It ended."), Line("narrator", "你好", heading=True)]
    lines.insert(0, Line("narrator", "Preface", heading=True))
    script = Script("A", "", {"narrator": Role("narrator", voice="slt")}, lines)
    _, path = festoon.tell(script, "a.m4b", split_chapters=True).paths
    assert float(probe(path)["format"]["duration"]) > 0


def test_tell_checks_every_chapter_file_before_writing():
    Path("a-01-rain-sun.wav").write_text("mine")
    with pytest.raises(festoon.FestoonError, match="--force"):
        festoon.tell("book.txt", "a.wav", split_chapters=True)
    assert list_files("*.wav") == ["a-01-rain-sun.wav"]


def test_tell_command_lists_chapters():
    rows = run_tell("book.txt", "--list-chapters").stdout.splitlines()
    assert rows[1:] == ["  1  I. Rain/Sun  (5 words)", "  2  II. Zoë’s Day  (5 words)"]
    assert not list_files("*.script")


def test_tell_command_continues_after_failed_book_and_separates_names():
    Path("other").mkdir()
    Path("other/Book.txt").write_text("It ended.")
    Path("empty.txt").touch()
    books = ["empty.txt", "book.txt", "missing.txt", "book.epub", "other/Book.txt"]
    result = run_tell(*books, "-o", "out", "--format", "wav")
    assert result.exit_code == 1
    assert "empty.txt: the book is empty" in result.stderr and "missing.txt: No" in result.stderr
    expected = ["book-epub.wav", "other-Book.wav", f"{Path.cwd().name}-book.wav"]
    assert sorted(path.name for path in Path("out").glob("*.wav")) == sorted(expected)


def test_tell_books_never_replaces_another_book():
    Path("book.html").write_text("<p>It ended.</p>")
    Path("link.html").symlink_to("book.html")
    Path("link.txt").write_text("It ended.")
    first, second = festoon.story.tell_books(
        ["link.txt", "book.html"], ".", page=".html", force=True
    )
    assert "also an input" in str(first.error) and "also an input" in str(second.error)
    assert Path("book.html").read_text() == "<p>It ended.</p>"


def test_audition_names_each_role_and_saves_script_that_tell_uses():
    assert run_tell("book.txt", "--audition", "cast.wav", "--subtitles", ".vtt").exit_code == 0
    captions = [row for row in Path("cast.vtt").read_text().splitlines() if row.startswith("<v")]
    assert captions[0] == "<v narrator>Narrator"
    assert captions[2:] == ["<v narrator>Ann", "<v Ann>“Go,”"]
    script = Path("book.script")
    script.write_text(script.read_text().replace("It ended.", "It is short."))
    assert festoon.tell("book.txt", "a.wav").script.lines[-1].text == "It is short."


def test_tell_renders_scripted_and_verse_pauses():
    def measure_seconds(*lines):
        script = Script("A", "", {"narrator": Role("narrator", voice="slt")}, list(lines))
        return festoon.tell(script, "a.wav", page=".html").seconds

    first = Line("narrator", "Up we go,")
    speech = measure_seconds(first, Line("narrator", "and down.", pause_before=0))
    paused = Line("narrator", "and down.", pause_before=2)
    final = Line("narrator", "", pause_before=0.5)
    assert measure_seconds(first, paused, final) == pytest.approx(speech + 2.5, abs=0.001)
    verse = Line("narrator", "and down.", starts_verse_line=True)
    assert measure_seconds(first, verse) == pytest.approx(speech + 0.3, abs=0.001)
    assert Path("a.html").read_text().count("<br>") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "book.txt",
        "missing.txt -o a.mp3",
        "book.txt book.epub -o a.mp3",
        "book.txt book.epub -o out --subtitles a.srt",
        "book.txt -o a.mp3 --format wav",
        "book.txt -o -",
        "book.txt book.epub -o out --speed 9",
        "book.txt -o a.mp3 --audition b.mp3",
        "book.txt -o a.mp3 --chapters 2-9",
    ],
)
def test_tell_command_rejects_conflicting_arguments(arguments):
    assert run_tell(*arguments.split()).exit_code == 2
    assert not list_files("**/*.mp3")
