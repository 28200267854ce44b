"""The listening pages as files: their clips and source, invalid input, and overwriting."""

import base64
import io
import re
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, strategies as st

import festoon
from festoon import voices
from festoon.audio.loudness import measure_lufs
from festoon.listening.answers import PROMINENCE
from festoon.listening.scenes import MAX_SCENE_WORDS, select_scenes
from festoon.listening.sentences import read_prompts
from festoon.listening.trials import Trial, make_test_page, render_trial
from festoon.story import Line, Role, Script
from festoon.voices.blinding import reveal_name
from festoon_core.errors import FestoonError, UsageError

EXCERPT_PAIR = "It is there. | Bow to me!\n"
BOOK = '"Let me in," said the wolf.\n'
PHRASES = st.lists(st.text("aé*,’?", min_size=1, max_size=5), min_size=1, max_size=5).map(" ".join)


def read_source(path):
    """Return the page without its audio, in whose base64 any short word may occur."""
    return re.sub(r"base64,[^\"]+", "", Path(path).read_text())


def reveal_cells(path, column):
    return {*map(reveal_name, re.findall(rf'"{column}": "([^"]+)"', read_source(path)))}


@pytest.mark.parametrize(
    ("command", "column", "names"),
    [
        ("test-preference x.txt", "a", {"contrastive", "standard"}),
        ("test-preference x.txt", "voice", {"slt"}),
        ("test-preference x.txt -m kathleen --against bdl", "b", {"kathleen", "bdl"}),
        ("test-prominence x.txt -m kathleen", "voice", {"kathleen"}),
        ("rate kathleen john --excerpts x.txt", "voice", {"kathleen (neural)", "john (neural)"}),
        ("test-prominence x.txt --model hmm", "voice", {"slt (hmm)"}),
    ],
)
def test_page_source_does_not_name_systems(voices_command, text_file, command, column, names):
    text_file("Who sold it? | *Mary* sold the house.\n", "x.txt")
    voices_command(f"{command} -o x.html")
    assert not {name.split()[0] for name in names} & {*re.findall(r"\w+", read_source("x.html"))}
    assert reveal_cells("x.html", column) == names


def test_cast_page_uses_edited_script_beside_book(voices_command, text_file):
    script = festoon.story.make_script(text_file(BOOK, "pig.txt"), narrator="kathleen")
    festoon.story.write_script(script, "pig.script")
    text_file(Path("pig.script").read_text().replace("Let me in", "Open up"), "pig.script")
    voices_command("test-cast pig.txt")
    assert "Open up" in read_source("cast.html")
    assert not re.search("kathleen|chosen", read_source("cast.html"))
    assert "kathleen" in reveal_cells("cast.html", "voice")


def test_comparison_page_normalizes_loudness_and_requires_pairs(voices_command, tmp_path):
    for name, sample_rate, amplitude in ("new", 44100, 0.5), ("old", 8000, 0.05), ("x", 96000, 0.2):
        (tmp_path / name).mkdir()
        tone = amplitude * np.sin(2 * np.pi * 300 * np.arange(sample_rate) / sample_rate)
        soundfile.write(tmp_path / name / "one.flac", tone, sample_rate)
    voices_command("test-audio new old --originals x")
    clips = map(base64.b64decode, re.findall(r"base64,([^\"]+)", Path("audio.html").read_text()))
    assert np.ptp([measure_lufs(*soundfile.read(io.BytesIO(clip))) for clip in clips]) < 0.5
    Path("x/one.flac").copy("new/two.flac")
    assert "old: no audio for two" in voices_command("test-audio new old", 1).stderr


def test_storage_key_matches_released_format():
    html = render_trial("prominence", "AAAA", [(1, "It's"), (2, '"<so>"')])
    trials = [Trial(html, [{"item": "<'é"}])]
    assert '"key": "649353a1aad5a926"' in make_test_page(["item"], "", "", trials).html
    assert '"key": "f2e0665ef1e8732f"' in make_test_page(PROMINENCE, "", "", trials).html


def test_page_save_keeps_foreign_file_and_input(text_file):
    book, notes = text_file(f"<p>{BOOK}</p>", "book.html"), text_file("mine", "notes.html")
    page = voices.cast_page(book, control=False)
    with pytest.raises(FestoonError, match="--force"):
        page.save(notes)
    with pytest.raises(UsageError, match="also an input"):
        page.save(book, force=True)
    assert (notes.read_text(), book.read_text()) == ("mine", f"<p>{BOOK}</p>")
    page.save(notes, force=True)
    page.save(notes)


def test_select_scenes_covers_cast_within_word_limit():
    def make_exchange(*names):
        lines = [Line(name, "word " * 12, starts_paragraph=True) for name in names]
        return [*lines, Line("narrator", "word " * 200, starts_paragraph=True)]

    lines = make_exchange(*"ABABABABAB") + make_exchange(*"ABAB") + make_exchange(*"CD")
    script = Script("", "", {name: Role(name) for name in ["narrator", *"ABCD"]}, lines)
    scenes = select_scenes(script, 2)
    assert [{line.speaker for line in scene} for scene in scenes] == [{*"AB"}, {*"CD"}]
    assert 12 * len(scenes[0]) <= MAX_SCENE_WORDS
    assert select_scenes(Script("", "", script.cast, make_exchange()), 2) == []


@pytest.mark.parametrize("command", ["test-preference", "test-prominence", "rate slt"])
def test_page_commands_use_built_in_sentences(voices_command, command):
    screen_count = int(
        re.search(r"(\d+) screens", voices_command(f"{command} -o x.html").stderr)[1]
    )
    assert screen_count == {"test-preference": 40, "test-prominence": 10, "rate slt": 2}[command]


def test_page_command_is_deterministic_and_keeps_edited_page(voices_command, text_file, tmp_path):
    text_file("Mary sold the house.\n", "lines.txt")
    voices_command("test-prominence lines.txt")
    page = tmp_path / "prominence.html"
    first = page.read_text()
    voices_command("test-prominence lines.txt")
    assert page.read_text() == first
    page.write_text(first + "mine")
    assert "--force" in voices_command("test-prominence lines.txt", status=1).stderr
    assert page.read_text().endswith("mine")
    voices_command("test-prominence lines.txt --force")
    assert page.read_text() == first


def test_page_command_leaves_no_partial_output_on_full_disk(tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "festoon", "voices", "test-prominence"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (1, "Error: prominence.html: File too large\n")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("command", "text", "status", "message"),
    [
        ("test-preference x.txt", "# none\nIt rained.\n", 1, "x.txt:2: no contrast detected"),
        ("test-preference x.txt", "a | b | c\n", 1, "x.txt:1: 3 parts"),
        ("test-preference x.txt", "\n", 1, "expected 1 to 1,000 sentences"),
        ("test-preference x.txt --against slt", "Go.", 2, "duplicate voice name 'slt'"),
        ("test-prominence x.txt", "*Go* and *stay*.\n", 1, "x.txt:1: 2 words are marked"),
        ("test-prominence x.txt", "Go.\n", 1, "x.txt:1: fewer than two accented words"),
        ("test-prominence x.txt", "Mary sold 你好 houses.\n", 1, "'你好' cannot be read aloud"),
        ("rate slt --excerpts x.txt", "Only one.\n", 1, "x.txt:1: expected NEUTRAL TEXT |"),
        ("rate slt --excerpts x.txt --pairs 2", EXCERPT_PAIR, 2, "pairs must be in [1, 1]"),
        ("rate nobody", "", 2, "no voice 'nobody'"),
        ("rate -o x.txt", "", 2, "with the suffix .html"),
        ("test-cast x.txt", "It rained all day.\n", 1, "no character speaks"),
    ],
)
def test_page_commands_reject_invalid_input_without_output(
    voices_command, text_file, command, text, status, message
):
    directory = text_file(text, "x.txt").parent
    assert message in voices_command(command, status).stderr
    assert [path.name for path in directory.iterdir()] == ["x.txt"]


@given(
    st.lists(
        st.tuples(st.just("") | PHRASES, st.sampled_from(["|", " | ", "\t"]), PHRASES), min_size=1
    ),
    st.sampled_from(["\n", "\r\n", "\n\n# note\n"]),
)
def test_read_prompts_round_trips(tmp_path_factory, lines, line_end):
    path = tmp_path_factory.getbasetemp() / "sentences.txt"
    path.write_text(line_end.join(map("".join, lines)), "utf-8")
    assert [prompt[1:] for prompt in read_prompts(path)] == [line[::2] for line in lines]


def test_rank_imports_neither_listening_nor_story():
    command = [sys.executable, "-X", "importtime", "-m", "festoon", "voices", "rank", "old"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search(r"festoon\.(listening|story)", imports)
