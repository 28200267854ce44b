from itertools import accumulate, pairwise

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from labels.formats.base import TierInterval
from labels.formats.textgrid import format_textgrid, normalize_phone_name, read_textgrid

WORDS = [TierInterval(0, 0.1, ""), TierInterval(0.1, 0.5, "hello"), TierInterval(0.5, 0.6, "")]
PHONES = [
    TierInterval(tenth / 10, (tenth + 1) / 10, text)
    for tenth, text in enumerate(["", "HH", "AH0", "L", "OW1", ""])
]
LONG_FORM = format_textgrid({"words": WORDS, "phones": PHONES})
SHORT_FORM = """File type = "ooTextFile"
Object class = "TextGrid"

0
1
<exists>
1
"IntervalTier"
"slt - Phones"
0
1
3
0.2
0.4
"AY1"
0.4
0.5
"sp"
0.5
0.9
"sil\""""


def write_and_read(directory, text):
    (directory / "a.TextGrid").write_text(text)
    return read_textgrid(directory / "a.TextGrid")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_read_textgrid_returns_words_and_phones(tmp_path, encoding):
    (tmp_path / "a.TextGrid").write_text(LONG_FORM, encoding, newline="\r\n")
    words, phones = read_textgrid(tmp_path / "a.TextGrid")
    assert (words, phones) == (WORDS, PHONES)
    assert [normalize_phone_name(p.text, EN_US_PHONES) for p in phones] == [
        "pau",
        "hh",
        "ax",
        "l",
        "ow",
        "pau",
    ]


def test_read_textgrid_fills_gaps_and_merges_silences_in_short_form(tmp_path):
    assert write_and_read(tmp_path, SHORT_FORM) == (
        [],
        [(0, 0.2, ""), (0.2, 0.4, "AY1"), (0.4, 1, "")],
    )


@given(st.lists(st.tuples(st.integers(1, 10**7), st.text('Aé"1 =', min_size=1).map("p{}q".format))))
def test_textgrid_round_trips(tmp_path_factory, phones):
    phones = [(10, "first"), *phones]
    boundaries = [ticks / 1e7 for ticks in accumulate((ticks for ticks, _ in phones), initial=0)]
    tier = [
        TierInterval(*span, text)
        for span, (_, text) in zip(pairwise(boundaries), phones, strict=True)
    ]
    assert (
        write_and_read(tmp_path_factory.getbasetemp(), format_textgrid({"phones": tier})).phones
        == tier
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 50000 pau", "not a TextGrid"),
        (LONG_FORM[: LONG_FORM.rindex("intervals [5]")], "truncated"),
        (SHORT_FORM[: SHORT_FORM.rindex("0.5")], "truncated"),
        (LONG_FORM.replace('"phones"', '"tones"'), "no interval tier is named 'phones'"),
        (LONG_FORM.replace('"words"', '"bdl - phones"'), "keep one speaker's"),
        (SHORT_FORM.replace("0.9", "0,9"), "TextGrid:20: .* expected a number, got '0,9'"),
        (SHORT_FORM.replace("\n3\n", "\n2\n"), "TextGrid:19: .* the declared numbers"),
        (SHORT_FORM.replace("0.4\n0.5", "0.3\n0.5"), "interval 2 .* overlaps"),
    ],
)
def test_read_textgrid_rejects_invalid_file(tmp_path, text, message):
    with pytest.raises(FestoonError, match=message):
        write_and_read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        """File type = "ooTextFile"\nObject class = "TextGrid"
        xmin = -0.25 xmax = 1 tiers? <exists> size = 2 item []:
        item [1]: class = "TextTier" name = "tones" xmin = -0.25 xmax = 1 points: size = 1
            points [1]: time = 0.3 mark = "H*"
        item [2]: class = "IntervalTier" name = "phones" xmin=-0.25 xmax=1 intervals: size = 1
            intervals [1]: xmin = -0.05 xmax = 0.5 text = "a!\nxmin = ""2""\"""",
        """"ooTextFile"\n"TextGrid" ! 2 tiers: "tones" is omitted
        -0.25 1 <exists> 1 "IntervalTier" "phones" -2.5e-1 1 1
        -5E-02 +0.5 "a!\nxmin = ""2""\" ! the end""",
        """"Praat chronological TextGrid text file"\n-0.25 1 ! Time domain.\n2 ! Number of tiers.
        "TextTier" "tones" -0.25 1 "IntervalTier" "phones" -0.25 1
        2 -0.05 0.5 "a!\nxmin = ""2""\" 1 0.3 "H*\"""",
    ],
)
def test_read_textgrid_reads_negative_times_comments_and_point_tiers(tmp_path, text):
    expected = [(-0.25, -0.05, ""), (-0.05, 0.5, 'a!\nxmin = "2"'), (0.5, 1, "")]
    phones = write_and_read(tmp_path, text).phones
    assert phones == expected
    assert write_and_read(tmp_path, format_textgrid({"phones": phones})).phones == expected


@given(st.integers(0, len(SHORT_FORM)), st.integers(0, 5), st.text('-1e. \n"<![=', max_size=4))
def test_read_textgrid_returns_phones_or_located_error(tmp_path_factory, offset, count, inserted):
    text = SHORT_FORM[:offset] + inserted + SHORT_FORM[offset + count :]
    try:
        assert write_and_read(tmp_path_factory.getbasetemp(), text).phones
    except FestoonError as error:
        assert error.location
