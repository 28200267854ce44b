"""TextGrids as the source of a corpus's text."""

import pytest

from festoon.corpus.manifest import Segment
from labels.formats.base import TierInterval
from labels.formats.textgrid import format_textgrid


def format_tiers(tiers):
    return format_textgrid({n: [TierInterval(*item) for item in t] for n, t in tiers.items()})


def make_aligned_tiers(prefix, starts):
    """Return tiers in which "hi" is said at each of `starts`."""
    phones = [item for s in starts for item in [(s, s + 0.25, "ç"), (s + 0.25, s + 0.5, "aj")]]
    return {f"{prefix}words": [(s, s + 0.5, "hi") for s in starts], f"{prefix}phones": phones}


@pytest.mark.parametrize(
    ("tiers", "speaker"),
    [
        ({"transcript": [(0.3, 2, "Tom's home")], "notes": [(0, 1, "too loud")]}, ""),
        ({"Ann": [(0, 2, "Tom's home")]}, "Ann"),
        ({"words": [(0, 1, "Tom"), (1, 1.2, "'s"), (1.2, 1.5, "sil"), (1.5, 2, "home")]}, ""),
    ],
)
def test_read_corpus_takes_text_from_textgrid_without_phones(make_corpus, tiers, speaker):
    [entry] = make_corpus({"a.wav": "", "a.TextGrid": format_tiers(tiers)}).entries
    assert (entry.id, entry.text, entry.speaker) == ("a", "Tom's home", speaker)
    assert (entry.segment, entry.alignment, entry.recording.name) == (None, None, "a.wav")


@pytest.mark.parametrize("files", [{"a.txt": "Go."}, {"metadata.csv": "a|Go."}])
def test_read_corpus_ignores_textgrid_without_phones_beside_text(make_corpus, files):
    grid = format_tiers({"text": [(0, 1, "go home")]})
    [entry] = make_corpus({"a.wav": "", "a.TextGrid": grid, **files}).entries
    assert (entry.text, entry.alignment) == ("Go.", None)


def test_read_corpus_splits_tiers_of_speakers_and_reports_overlap(make_corpus):
    tiers = {"Ann": [(1, 3, "Go home."), (6, 9, "Now.")], "Bo": [(3, 5, "No."), (7, 8, "Why?")]}
    corpus = make_corpus({"a.wav": "", "a.TextGrid": format_tiers(tiers)})
    assert [(e.id, e.speaker, e.text, e.segment) for e in corpus.entries] == [
        ("a_0001", "Ann", "Go home.", Segment(1, 3)),
        ("a_0002", "Bo", "No.", Segment(3, 5)),
    ]
    assert [failure.id for failure in corpus.failures] == ["a_0003", "a_0004"]


def test_read_corpus_combines_input_and_output_of_aligner(make_corpus, tmp_path):
    files = {"in/a.wav": "", "in/a.TextGrid": format_tiers({"Ann": [(0, 1, "Hi!")]})}
    files["out/a.TextGrid"] = format_tiers(make_aligned_tiers("", [0.25]))
    [entry] = make_corpus(files).entries
    assert (entry.text, entry.speaker, entry.conflict) == ("Hi!", "Ann", "")
    assert entry.alignment == tmp_path / "out/a.TextGrid"


@pytest.mark.parametrize(
    ("tiers", "speakers"),
    [
        (make_aligned_tiers("", [1, 30, 200]), ["", "", ""]),
        (make_aligned_tiers("A - ", [1, 3]) | make_aligned_tiers("B - ", [2]), ["A", "B", "A"]),
    ],
)
def test_read_corpus_times_phones_from_start_of_segment(make_corpus, tiers, speakers):
    corpus = make_corpus({"a.wav": "", "a.TextGrid": format_tiers(tiers)})
    assert [entry.speaker for entry in corpus.entries] == speakers
    for entry in corpus.entries:
        assert (entry.text, entry.alignment.name) == ("hi", "a.TextGrid")
        assert [phone.start for phone in entry.phones[:2]] == pytest.approx([0.2, 0.45])
        assert entry.phones[-1].end == pytest.approx(entry.segment.end - entry.segment.start)


def test_read_corpus_reports_textgrid_without_text(make_corpus):
    grid = format_tiers({"phones": [(0, 1, "HH"), (1, 2, "AY1")]})
    [failure] = make_corpus({"a.wav": "", "a.TextGrid": grid}).failures
    assert "no tier with words" in failure.cause
