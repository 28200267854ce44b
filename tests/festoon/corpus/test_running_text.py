import pytest
from hypothesis import given, strategies as st

from festoon.corpus.running_text import read_subtitles
from festoon_core.errors import FestoonError

WORDS = st.lists(
    st.sampled_from(["ferry", "12", "it's", "café", "a&b", "Ann."]), min_size=1, max_size=5
)


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    path = tmp_path_factory.mktemp("subtitles") / "a.srt"

    def parse_content(content, encoding="utf-8"):
        path.write_bytes(content.encode(encoding))
        return read_subtitles(path)

    return parse_content


@given(
    st.lists(WORDS, min_size=1, max_size=6),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 3),
    st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_read_subtitles_returns_words_and_times_of_srt(parse, cues, newline, spacing, encoding):
    content = ("\n" * spacing).join(
        f"{n + 1}\n01:00:0{n},250 --> 01:00:0{n},900\n{' '.join(words)}"
        for n, words in enumerate(cues)
    )
    text, actual = parse(content.replace("\n", newline), encoding)
    assert [text[cue.offset :].partition("\n")[0].split() for cue in actual] == cues
    assert [cue.start for cue in actual] == [3600.25 + n for n in range(len(cues))]


def test_read_subtitles_removes_what_vtt_does_not_speak(parse):
    text, cues = parse(
        "WEBVTT - a title\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000 line:0\n"
        "<v.loud Ann>Fish &amp; <b>chips</b>\n[door slams] ♪\n\nNOTE two\nlines\n\nsecond cue\n"
        "00:03.000 --> 00:04.000\n- BO: {\\an8}Yes (I think).\n>> (SIGHS) No.\n"
    )
    assert text == "Fish & chips\n\nYes (I think). No.\n"
    assert [(cue.start, cue.speaker) for cue in cues] == [(1, "Ann"), (3, "")]


def test_read_subtitles_merges_rolling_captions(parse):
    rows = [" \nthe<00:00:01.100><c> ferry</c>", "the ferry\n ", "the ferry\nleft<c> early</c>"]
    cues = (f"00:00:0{n}.000 --> 00:00:0{n + 1}.000\n{row}\n\n" for n, row in enumerate(rows))
    assert parse("WEBVTT\nKind: captions\n\n" + "".join(cues)).text == "the ferry\nleft early\n"


def test_read_subtitles_rejects_file_without_cues(parse):
    with pytest.raises(FestoonError, match=r"a\.srt: no subtitles"):
        parse("Just some text.")
