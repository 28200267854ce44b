"""SSML and SABLE."""

import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.pronunciation.syllables import format_phones
from frontend.text.document import read_sentences, read_utterance
from frontend.utterance import DEFAULT_DELIVERY, Delivery

SSML = """\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>
<speak version="1.1" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="en-US">
  <!-- a <comment> -->
  <p><s>I said <emphasis level="strong">dark red</emphasis></s><s><![CDATA[café]]> &amp; tea</s></p>
</speak>"""
SABLE = """<?xml version="1.0"?>
<!DOCTYPE SABLE PUBLIC "-//SABLE//DTD SABLE speech mark up//EN"
  "Sable.v0_2.dtd"
[]>
<SABLE><SPEAKER NAME="male1">
<DIV TYPE="sentence">A <EMPH>caf&eacute;</EMPH> <BREAK MSEC="250"/> <MARKER MARK="m"/> sold</DIV>
<RATE SPEED="-50%"><SAYAS MODE="ordinal">3</SAYAS></RATE> <BREAK LEVEL="Large"/>
<PITCH BASE="+100%"><VOLUME LEVEL="quiet"><PRON SUB="pies">π</PRON></VOLUME></PITCH>
<LANGUAGE ID="SPANISH">hola</LANGUAGE>
</SPEAKER></SABLE>"""


def test_ssml_accepts_namespace_and_declaration():
    words = read_utterance(SSML).words
    assert [
        (SSML[word.start : word.end], word.text, word.sentence, word.span) for word in words
    ] == [
        ("I", "I", 0, 0),
        ("said", "said", 0, 0),
        ("dark", "dark", 0, 1),
        ("red", "red", 0, 1),
        ("café", "café", 1, 0),
        ("&amp;", "and", 1, 0),
        ("tea", "tea", 1, 0),
    ]


def test_sable_accepts_festival_document():
    utterance = read_utterance(SABLE)
    _, cafe, sold, third, pies = utterance.words
    assert (cafe.text, cafe.span, cafe.pause_seconds) == ("café", 1, 0.25)
    assert sold.marks == ("m",)
    assert (third.text, third.sentence, third.pause_seconds) == ("third", 1, 0.7)
    assert third.delivery == Delivery(rate=0.5, voice="bdl")
    assert (pies.text, pies.delivery) == ("pies", Delivery(1.0, 12.0, -6.0, "bdl"))
    assert [omission.text for omission in utterance.omissions] == ["hola"]


def test_markup_detection_accepts_rootless_tags_but_not_comparisons(normalize_text):
    words = read_utterance("I said <emphasis>red</emphasis>, R & B").words
    assert [word.text for word in words if word.span] == ["red"]
    assert normalize_text("a < b and c > d") == "A is less than B and C is greater than D"


def test_emphasis_tag_nests_and_can_be_disabled():
    text = (
        '<emphasis>a <emphasis>big</emphasis> <emphasis level="none">red</emphasis> dog</emphasis>'
    )
    assert [word.span for word in read_utterance(text).words] == [1, 1, 0, 1]


def test_tag_separates_words_unless_inside_known_word(normalize_text):
    assert normalize_text("<emphasis>red</emphasis>blue un<emphasis>believ</emphasis>able") == (
        "red blue unbelievable"
    )


def test_break_and_mark_tags_attach_to_words():
    text = (
        '<speak><break time="1s"/><mark name="a"/>One<break time="700ms"/><break time=".3s"/>two,'
        '<break strength="none"/> three. <mark name="b"/>Four<break/><mark name="z"/></speak>'
    )
    utterance = read_utterance(text)
    assert [word.pause_seconds for word in utterance.words] == [1.0, 0, None, 0.4]
    assert [word.marks for word in utterance.words] == [("a",), (), (), ("b",)]
    first, last = read_sentences(text)
    assert utterance.leading_pause_seconds == first.leading_pause_seconds == 1.0
    assert utterance.final_marks == last.final_marks == ("z",)


def test_prosody_and_voice_tags_nest():
    text = (
        '<voice name="bdl"><prosody rate="50%" pitch="+2st" volume="-3dB">one '
        '<prosody rate="+100%" pitch="-3st">two</prosody></prosody></voice> three'
    )
    assert [word.delivery for word in read_utterance(text).words] == [
        Delivery(0.5, 2.0, -3.0, "bdl"),
        Delivery(1.0, -1.0, -3.0, "bdl"),
        DEFAULT_DELIVERY,
    ]


@pytest.mark.parametrize(
    ("attributes", "text", "spoken"),
    [
        ('"characters"', "cat-1", "C A T dash one"),
        ('"cardinal"', "1998", "one thousand nine hundred and ninety eight"),
        ('"cardinal"', "XIV", "fourteen"),
        ('"ordinal"', "21", "twenty first"),
        ('"digits"', "120", "one two zero"),
        ('"fraction"', "9/11", "nine elevenths"),
        ('"telephone"', "5550123", "five five five zero one two three"),
        ('"date" format="dmy"', "1/2/2020", "the first of february twenty twenty"),
        ('"date" format="md"', "1/2", "january second"),
        ('"time"', "2:30pm", "two thirty P M"),
        ('"time" format="hms24"', "7.45", "seven forty five"),
        ('"time" format="hms12"', "at 0745P sharp", "at seven forty five P M sharp"),
        ('"time"', "07.05.09,5 a.m.", "seven oh five and nine point five seconds A M"),
        ('"time"', "8", "eight o'clock"),
        ('"time"', "2'05\"", "two minutes and five seconds"),
        ('"duration" format="ms"', "01:20", "one minute and twenty seconds"),
        ('"cardinal" format=","', "-2.001,75", "minus two thousand and one point seven five"),
        ('"cardinal" format=","', "3,125", "three point one two five"),
        ('"cardinal" detail="."', "3.000", "three thousand"),
        ('"cardinal" detail=" "', "1 20 000", "one hundred twenty thousand"),
        ('"cardinal"', "$5 for 1990", "five dollars for one thousand nine hundred and ninety"),
        ('"ordinal" detail="."', "the 1.000 time", "the one thousandth time"),
        ('"number" format="ordinal"', "iv", "fourth"),
        (
            '"date" format="yyyymmdd" detail="1"',
            "1975-08-02",
            "august second nineteen seventy five",
        ),
        ('"date" format="ddmmyyyy"', "02081975", "the second of august nineteen seventy five"),
        ('"date"', "????0802", "august second"),
        ('"date" format="dm"', "by 2.8.", "by the second of august"),
        ('"date" format="m"', " 8 ", "august"),
        ('"date" format="mdy"', "May 5, 1990", "may fifth nineteen ninety"),
        ('"characters" format="glyphs" detail="1 2"', "Ab1", "capital A B one"),
        ('"digits"', "gate 12.", "gate one two"),
        ('"telephone" format="1"', "call 555-GO now", "call five five five G O now"),
        ('"url"', "see a.io", "see A dot I O"),
    ],
)
def test_say_as_tag_selects_expansion(normalize_text, attributes, text, spoken):
    assert normalize_text(f"<say-as interpret-as={attributes}>{text}</say-as>") == spoken


def test_sub_tag_keeps_source_offsets():
    text = 'Dr. <sub alias="World Wide Web">WWW</sub> came'
    words = read_utterance(text).words
    assert [text[word.start : word.end] for word in words] == ["Dr.", "WWW", "WWW", "WWW", "came"]
    assert not any(word.sentence for word in words)


@pytest.mark.parametrize("attributes", ['ph="ˈkɑt"', 'alphabet="x-arpabet" ph="K AA1 T"'])
def test_phoneme_tag_sets_syllables_and_takes_clitic(attributes):
    (word,) = read_utterance(f"<phoneme {attributes}>cat</phoneme>'s").words
    assert (word.text, format_phones(word.syllables, EN_US_PHONES)) == (
        "cat's",
        ["k", "aa1", "t", "s"],
    )


def test_unsupported_tag_is_listed_as_omission():
    utterance = read_utterance('<audio src="bell.wav">Ding</audio>')
    assert [word.text for word in utterance.words] == ["Ding"]
    assert [omission.text for omission in utterance.omissions] == ['<audio src="bell.wav">']


@pytest.mark.parametrize(
    ("markup", "message"),
    [
        ("<emphasys>red</emphasys>", '<emphasys>: unknown tag; did you mean "emphasis"?'),
        ("<emphasis>red</emphasys>", "malformed markup"),
        ('<break time="soon"/>', 'time "soon" cannot be read'),
        ('<break time="-1s"/>', "is outside 0 to 600 seconds"),
        ('<break tme="1s"/>', 'unknown attribute "tme"; did you mean "time"?'),
        ('<prosody rate="0%">a</prosody>', 'rate "0%" is outside'),
        ('<prosody pitch="-100%">a</prosody>', 'pitch "-100%" is outside'),
        ('<emphasis level="huge">a</emphasis>', 'unknown level "huge"'),
        ("<lookupp>a</lookupp>", 'did you mean "lookup"?'),
        ('<voice age="old">a</voice>', 'age "old" cannot be read'),
        ('<phoneme alphabet="arpabet" ph="QQ">a</phoneme>', "not an ARPAbet phone"),
        ("<sub>a</sub>", "requires the attribute alias"),
        ('<sub alias="a"><s>b</s></sub>', "text but no tags"),
        ("<p>" * 101 + "a" + "</p>" * 101, "nested more than 100 deep"),
    ],
)
@pytest.mark.parametrize("template", ["Fine.\n\n{}", '<?xml version="1.0"?>\n<speak>\n{}</speak>'])
def test_markup_error_names_line(template, markup, message):
    with pytest.raises(FestoonError, match=f"^line 3: .*{re.escape(message)}"):
        read_utterance(template.format(markup))


def test_entity_expansion_is_bounded(normalize_text):
    assert normalize_text(
        '<!DOCTYPE speak [<!ENTITY a "ho"><!ENTITY b "&a; &a;">]><speak>&b;</speak>'
    ) == ("ho ho")
    nested_entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(FestoonError, match=r"line 1: .*entity"):
        read_utterance(f'<!DOCTYPE speak [<!ENTITY e0 "ha ">{nested_entities}]><speak>&e9;</speak>')


def test_external_entity_is_rejected(tmp_path):
    entity_path = tmp_path / "other.txt"
    entity_path.write_text("private")
    with pytest.raises(FestoonError, match="external"):
        read_utterance(
            f'<!DOCTYPE speak [<!ENTITY x SYSTEM "{entity_path.as_uri()}">]><speak>&x;</speak>'
        )


@given(st.text("ab I.,'\"&<>$15é\n", max_size=30))
def test_speak_tag_preserves_tokenization(text):
    def describe_words(source):
        return [
            (word.text, word.punctuation, word.sentence) for word in read_utterance(source).words
        ]

    text = "Say " + text.replace("<", "< ")
    assert describe_words(f"<speak>{escape(text)}</speak>") == describe_words(text)


def test_markup_error_truncates_long_tag():
    with pytest.raises(FestoonError, match=r"^line 1: malformed markup: .{1,200}$"):
        read_utterance(f"<speak><{'a' * 5000}>Hi</speak>")
