import contextlib
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from festoon import FestoonError
from festoon.hmm.htsvoice import format_voice, parse_voice, read_voice, write_voice
from festoon.hmm.voice import VoiceMetadata
from festoon.speech import synthesize


def run_engine(program, voice_path, label_path):
    command = [program("hts_engine"), "-m", voice_path, "-or", "/dev/stdout", label_path]
    return subprocess.run(command, capture_output=True, check=True).stdout


def test_write_voice_preserves_engine_output(program, stock_voice, label_path, tmp_path):
    metadata, path = VoiceMetadata("hts", ("Ka", "Ke"), ("aa", "pau")), tmp_path / "copy.htsvoice"
    write_voice(path, replace(read_voice(stock_voice), metadata=metadata, comment="a: b"))
    copy = read_voice(path)
    assert (copy.metadata, copy.comment) == (metadata, "a: b")
    assert run_engine(program, path, label_path) == run_engine(program, stock_voice, label_path)


def test_write_voice_preserves_other_stream_structures(program, data, label_path, tmp_path):
    paths, copy, labels = (
        sorted(data.glob("hts/voices/*/*.htsvoice")),
        tmp_path / "v",
        tmp_path / "l",
    )
    assert len(paths) == 3
    labels.write_text("".join(label_path.read_text().splitlines(True)[:4]))
    for path in paths:
        write_voice(copy, read_voice(path))
        assert run_engine(program, copy, labels) == run_engine(program, path, labels)


@given(st.text(max_size=40), st.lists(st.from_regex("K[a-z]", fullmatch=True), max_size=9))
def test_metadata_round_trips(small_voice, comment, features):
    voice = replace(small_voice, metadata=VoiceMetadata("merlin", tuple(features)), comment=comment)
    copy = parse_voice(format_voice(voice))
    assert (copy.metadata, copy.comment) == (voice.metadata, comment)
    assert format_voice(copy) == format_voice(voice)


@given(st.floats(0, 0.9999))
def test_parse_voice_rejects_truncated_file(small_voice, fraction):
    content = format_voice(small_voice)
    with pytest.raises(FestoonError, match=r"truncated|not a \.htsvoice"):
        parse_voice(content[: int(fraction * len(content))])


@pytest.mark.filterwarnings("error")
@given(st.randoms(use_true_random=False))
def test_corrupt_voice_gives_error_or_bounded_samples(small_voice, label_path, rng):
    content = bytearray(format_voice(small_voice))
    for _ in range(3):
        content[rng.randrange(len(content))] = rng.randrange(256)
    with contextlib.suppress(FestoonError):
        speech = synthesize(label_path.read_text().split()[:3], parse_voice(bytes(content)))
        assert abs(speech.samples).max() <= 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"VECTOR_LENGTH[MCP]:35", b"VECTOR_LENGTH[MCP]:2000000000", r"in \[1, 1024\]"),
        (b"VECTOR_LENGTH[MCP]:35", b"VECTOR_LENGTH[MCP]:34", "leaf counts require"),
        (b'"mcp_s2_2"', b'"mcp_s2_9"', "has leaf 9"),
        (b'"mcp_s2_2"', b'"mcp_s2_0"', "positive integer"),
        (b'"mcp_s2_2"', b"         0", "before its parent"),
        (b"{*}[3]", b"{*}[4]", "out of order"),
        (b"0 C-voiceless", b"0 C-voicemore", "not defined"),
        (b"NUM_STATES:5\n", b"", "lacks NUM_STATES"),
        (b"COMMENT:", b'COMMENT:{"festoon":2}', "newer Festoon"),
        (b"\n", b"\r\n", "line ends"),
    ],
)
def test_parse_voice_reports_cause(small_voice, old, new, message):
    with pytest.raises(FestoonError, match=f"my.htsvoice: .*{message}"):
        parse_voice(format_voice(small_voice).replace(old, new), "my.htsvoice")
