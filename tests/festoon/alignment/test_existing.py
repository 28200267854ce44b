import numpy as np
import pytest
from hypothesis import given, strategies as st

from festoon.alignment.results import AlignmentInput, AlignmentRejection
from frontend.en.phones import EN_US_PHONES
from frontend.pronunciation.syllables import format_phones
from labels.formats.base import TierInterval
from labels.formats.textgrid import format_textgrid
from labels.formats.utt import format_utt, read_utt
from labels.label import read_labels
from scripts.evaluate.measure_alignment import list_phone_ends

HELLO = [("", 0.1237), ("HH", 0.2), ("AH0", 0.31), ("L", 0.45), ("OW1", 0.8), ("", 1.0)]
COLLAPSED = [("", 3), ("HH", 3.025), ("AH0", 3.05), ("L", 3.075), ("OW1", 3.1)]
PHONES = [*EN_US_PHONES.vowels, *EN_US_PHONES.consonants, "pau", "spn"]
STREET = [("S", 0.1), ("T", 0.2), ("R", 0.3), ("IY1", 0.4), ("T", 0.5)]


def list_spans(times):
    starts = [0, *(end for _, end in times)]
    return [(start, end, name) for start, (name, end) in zip(starts, times, strict=False)]


def format_phone_tier(times):
    return format_textgrid({"phones": [TierInterval(*span) for span in list_spans(times)]})


def format_htk(times):
    return "".join(
        f"{a * 1e7:.0f} {b * 1e7:.0f} {name or 'sil'}\n" for a, b, name in list_spans(times)
    )


def format_xlabel(times):
    lines = (f"  {end:.5f} 125 {name or 'pau'}\n" for name, end in times)
    return "separator ;\nnfields 1\n#\n" + "".join(lines)


@pytest.fixture(scope="module")
def align_existing(align, make_input, tmp_path_factory):
    """A function that aligns `text` with an alignment file that holds `content`."""
    directory = tmp_path_factory.mktemp("alignments")

    def align_with_file(text, content, recording=None):
        path = directory / ("a.TextGrid" if "ooTextFile" in content else "a.lab")
        path.write_text(content)
        return align([make_input(text, recording, path)])[0]

    return align_with_file


@pytest.fixture
def make_recording(entries, edit_recording):
    return lambda frames: edit_recording(
        entries[0].recording, lambda samples: samples[: frames * 80]
    )


@pytest.mark.parametrize("format_file", [format_phone_tier, format_htk, format_xlabel])
def test_existing_alignment_keeps_boundaries_on_grid_and_infers_states(
    align_existing, make_recording, format_file
):
    result = align_existing("Hello.", format_file(HELLO), make_recording(200))
    assert result.fixed_phone_ends
    assert format_phones(result.utterance.words[0].syllables, EN_US_PHONES) == [
        "hh",
        "ax0",
        "l",
        "ow1",
    ]
    assert result.utterance.phone_ends == [0.125, 0.2, 0.31, 0.45, 0.8, 1.0]
    assert result.state_ends[:, -1].tolist() == [25, 40, 62, 90, 160, 200]
    lengths = np.diff(result.state_ends.ravel(), prepend=0).reshape(-1, 5)
    assert lengths.min() >= 1
    assert np.ptp(lengths, axis=1).max() > 1


@pytest.mark.parametrize("frame_count", [197, 203, 225])
def test_existing_alignment_tolerates_small_length_difference(
    align_existing, make_recording, frame_count
):
    result = align_existing("Hello.", format_htk(HELLO), make_recording(frame_count))
    assert result.state_ends[:, -1].tolist() == [25, 40, 62, 90, 160, frame_count]


def test_existing_alignment_of_half_length_is_rejected(align_existing, make_recording):
    result = align_existing("Hello.", format_htk(HELLO), make_recording(400))
    assert result.cause == "different lengths"
    assert "200 frames" in result.message
    assert "400" in result.message


def test_existing_alignment_keeps_boundaries_of_phone_under_five_frames(align_existing):
    result = align_existing("Hello.", format_htk([*HELLO[:2], ("AH0", 0.21), *HELLO[3:]]))
    assert result.utterance.phone_ends[1:3] == [0.2, 0.21]
    assert result.state_ends[1:3, -1].tolist() == [38, 43]


def test_existing_alignment_overrides_phones_and_pauses(align_existing):
    names = "sil sil HH EH1 L OW0 sp spn DH EH1 R"
    times = [(name, 0.2 * number) for number, name in enumerate(names.split(), 1)]
    utterance = align_existing("Hello Zork there.", format_htk(times)).utterance
    pronunciations = [
        " ".join(format_phones(word.syllables, EN_US_PHONES)) for word in utterance.words
    ]
    assert pronunciations == ["hh eh1 l ow0", "z ao1 r k", "dh eh1 r"]
    assert [utterance.leading_pauses, *(word.pauses for word in utterance.words)] == [2, 1, 0, 0]
    assert utterance.phone_ends[6:11] == [1.4, 1.45, 1.5, 1.55, 1.6]


@pytest.mark.parametrize(
    ("content", "cause", "detail"),
    [
        (format_htk(COLLAPSED), "collapsed alignment", "silence"),
        (format_htk(STREET), "wrong transcript", "phones"),
        (format_htk([("", 1)]), "wrong transcript", "phones"),
        (format_htk([("HX", 0.1), ("AY", 0.2)]), "bad alignment file", "'HX' is not in ARPAbet"),
        (format_htk([("h", 0.1), ("あ", 0.2)]), "bad alignment file", "not an IPA symbol"),
        ("0 2000000 hh\n1000000 3000000 ax\n", "bad alignment file", "phone 2 starts before"),
        ("hh\nax\n", "bad alignment file", "no times"),
        ("#\n0.1 125 hh\nax\n", "bad alignment file", "a.lab:3"),
    ],
)
def test_existing_alignment_is_rejected_with_cause(align_existing, content, cause, detail):
    result = align_existing("Hello.", content)
    assert result.cause == cause
    assert detail in result.message


@given(
    st.dictionaries(st.integers(0, 12), st.sampled_from(PHONES)),
    st.lists(st.integers(0, 3000), min_size=13, max_size=13),
)
def test_existing_alignment_is_valid_or_rejected_for_any_labels(align_existing, changes, lengths):
    names = (
        dict(enumerate(["pau", "hh", "ax", "l", "ow", "b", "ih", "g", "w", "er", "l", "d", "pau"]))
        | changes
    )
    times = list(zip(names.values(), np.cumsum(lengths) / 1e4, strict=True))
    result = align_existing("Hello big world.", format_htk(times))
    if not isinstance(result, AlignmentRejection):
        assert len(list_phone_ends(result.utterance)) == len(result.state_ends)
        assert np.diff(result.state_ends.ravel(), prepend=0).min() >= 1
        assert np.diff(result.utterance.phone_ends, prepend=0).min() > 0.004


def test_existing_alignment_keeps_state_boundaries(data, align, make_input):
    path = data / "hts/nnmnkwii/arctic_a0009_state.lab"
    text = "He turned sharply, and faced Gregson across the table."
    [result] = align([make_input(text, data / "speech/arctic-slt/wav/arctic_a0009.flac", path)])
    ends = [label.end // 50000 for label in read_labels(path)]
    assert result.state_ends.ravel().tolist()[:-1] == ends[:-1]


def test_existing_alignment_is_read_from_utt_as_utterance_or_as_alignment(
    entries, align, make_input, tmp_path
):
    text, recording = entries[0].text, entries[0].recording
    [first] = align([make_input(text, recording)])
    (tmp_path / "a.utt").write_text(format_utt(first.utterance))
    inputs = [
        AlignmentInput(read_utt(tmp_path / "a.utt", EN_US_PHONES), recording),
        make_input(text, recording, tmp_path / "a.utt"),
    ]
    for result in align(inputs):
        assert result.fixed_phone_ends
        assert list_phone_ends(result.utterance) == list_phone_ends(first.utterance)
        assert np.mean(np.abs(result.state_ends - first.state_ends) <= 1) > 0.9


@pytest.mark.parametrize(
    ("text", "ipa", "expected"),
    [
        ("A ladder, Zorb.", "ə l æ ɾ ɚ sil spn", "ax0 l ae1 d er0 z ao1 r b"),
        ("The red button.", "ð ə ɹ ɛ d b ɐ ʔ n̩", "dh ax0 r eh1 d b ah1 t ax0 n"),
        ("I say.", "aj s ej", "ay1 s ey1"),
        ("Cute salary.", "c ʉː t s æ l ə ɹ i", "k y uw1 t s ae1 l er0 iy0"),
    ],
)
@pytest.mark.parametrize("format_file", [format_phone_tier, format_htk])
def test_align_utterances_converts_ipa_phones(align_existing, format_file, text, ipa, expected):
    times = [(name, number / 10) for number, name in enumerate(["", *ipa.split(), ""], 1)]
    utterance = align_existing(text, format_file(times)).utterance
    syllables = [syllable for word in utterance.words for syllable in word.syllables]
    assert " ".join(format_phones(syllables, EN_US_PHONES)) == expected
    assert [round(end, 3) for end in utterance.phone_ends[:2]] in ([0.1, 0.2], [0.1, 0.15])
    assert utterance.phone_ends[-1] == pytest.approx(times[-1][1])
