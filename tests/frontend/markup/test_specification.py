"""The parts of SSML 1.1, of its vendors' extensions and of SABLE that interact."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st

from festoon.cli.analyze import command as analyze_command
from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.pipeline import FrontEnd
from frontend.pronunciation.syllables import format_phones
from frontend.text.document import read_utterance


@pytest.mark.parametrize(
    ("markup", "spoken", "omissions"),
    [
        ("<w>sun</w><token>flower</token>s", "sun flower S", []),
        ("<w>sun<emphasis>beam</emphasis></w>, <w>Bo</w>'s", "sunbeam bo's", []),
        ("<emphasis>rain</emphasis><mark name='m'/><prosody>bow</prosody>", "rain bow", []),
        ('<s xml:lang="de">Ja <lang xml:lang="en-GB">yes</lang> gut</s>', "yes", ["Ja", "gut"]),
        ('<p xml:lang="de"><s xml:lang="">fine</s></p>', "fine", []),
        ('ok <lang xml:lang="enm"><sub alias="a">ye</sub></lang>', "ok", ["ye"]),
        (
            '<speak onlangfailure="ignorelang"><w xml:lang="it">pasta</w> '
            '<s xml:lang="it" onlangfailure="ignoretext">no</s></speak>',
            "pasta",
            ['<w xml:lang="it">', "no"],
        ),
        (
            '<speak startmark="a" endmark="b">one <s>two <mark name="a"/>three</s> four'
            '<mark name="b"/> <sub alias="five">5</sub></speak>',
            "three four",
            [],
        ),
        ('<lookup ref="names">Bo</lookup>', "bo", ['<lookup ref="names">']),
        (
            '<audio src="a" clipBegin="1s" maxage="0">bell<desc>a bell</desc></audio>',
            "bell",
            ['<audio src="a" clipBegin="1s" maxage="0">'],
        ),
        ("<speak><amazon:sub>quiet</amazon:sub></speak>", "quiet", ["<amazon:sub>"]),
        ('<speak xmlns:v="urn:v">hi <v:break/></speak>', "hi", ["<v:break/>"]),
        ('<prosody x:y="1">hi</prosody>', "hi", ['<prosody x:y="1">']),
        ("<speak><metadata><rdf:RDF>notes</rdf:RDF></metadata>hi</speak>", "hi", []),
        ('<say-as interpret-as="song">la</say-as>', "la", ['<say-as interpret-as="song">']),
        (
            '<say-as interpret-as="date" format="md">13/1</say-as>',
            "the thirteenth of january",
            ['<say-as interpret-as="date" format="md">'],
        ),
        ('<say-as interpret-as="characters">a😀b</say-as>', "A B", ["😀"]),
    ],
)
def test_markup_speaks_text_and_lists_omissions(normalize_text, markup, spoken, omissions):
    assert normalize_text(markup) == spoken
    assert [omission.text for omission in read_utterance(markup).omissions] == omissions


def test_foreign_text_keeps_marks_and_breaks():
    markup = 'Say <s xml:lang="fr">oui<break time="2s"/><bookmark mark="m"/></s> now'
    say, now = read_utterance(markup).words
    assert (say.pause_seconds, now.marks) == (2, ("m",))


def test_startmark_must_name_a_mark():
    with pytest.raises(FestoonError, match='line 1: <speak>: startmark "x" must name 1 mark'):
        read_utterance('<speak startmark="x">Hi</speak>')


@pytest.mark.parametrize(
    ("outer", "inner", "field", "expected"),
    [
        ('prosody rate="40%"', 'prosody rate="150%"', "rate", 1.5),
        ('prosody rate="40%"', 'prosody rate="2"', "rate", 2),
        ('prosody rate="40%"', 'prosody rate="+50%"', "rate", 0.6),
        ('prosody volume="silent"', 'prosody volume="+30dB"', "decibels", -120),
        ("SABLE", 'PITCH BASE="-50%" MIDDLE="0%" RANGE="0%"', "semitones", -12),
        ("SABLE", 'PITCH BASE="-50%" MED="+100%"', "semitones", 12),
        ("SABLE", 'SPEAKER NAME="kal_diphone" AGE="older"', "voice", "grandfather"),
        ('voice gender="male"', 'voice name="" gender="" age="7"', "voice", "boy"),
        ('voice gender="female"', 'voice variant="2"', "voice", "kathleen"),
        ("speak", 'voice name="john  cori" gender="male"', "voice", "john cori bdl"),
    ],
)
def test_nested_tags_set_delivery(outer, inner, field, expected):
    utterance = read_utterance(f"<{outer}><{inner}>a</{inner.split()[0]}></{outer.split()[0]}>")
    assert getattr(utterance.words[0].delivery, field) == pytest.approx(expected)
    assert not utterance.omissions


@pytest.mark.parametrize(
    ("markup", "phones"),
    [
        ('<phoneme ph="ˈfɑːðəʳ">x</phoneme>', "f aa1 dh er0"),
        ('<phoneme ph="ˈkɒtᵊn˩">x</phoneme>', "k aa1 t ax0 n"),
        (
            '<phoneme alphabet="x-sampa" ph=\'%t_hi"t_S3`r\\{l=\'>x</phoneme>',
            "t iy2 ch er1 r ae0 ax0 l",
        ),
        ('<w role="amazon:VBD">read</w>', "r eh1 d"),
        ('<w role="claws:VV0">read</w> it yesterday', "r iy1 d"),
        ('<w role="amazon:SENSE_1">bass</w> guitar', "b ae1 s"),
    ],
)
def test_markup_selects_pronunciation(markup, phones):
    word = FrontEnd().utterance(markup).words[0]
    assert " ".join(format_phones(word.syllables, EN_US_PHONES)) == phones


def test_ssml_file_is_decoded_as_declared(tmp_path):
    path = tmp_path / "latin2.ssml"
    markup = '<?xml version="1.0" encoding="ISO-8859-2"?>\n<speak>Dvořák</speak>'
    path.write_bytes(markup.encode("iso8859-2"))
    result = CliRunner().invoke(analyze_command, [str(path), "--json"])
    assert "Dvořák" in str(json.loads(result.stdout))


@given(
    kind=st.sampled_from(
        "characters digits cardinal ordinal fraction telephone url date time duration".split()  # noqa: SIM905
    ),
    text_format=st.sampled_from(["", ",", ".", "dmy", "yyyymmdd", "d", "hms", "glyphs", "dd"]),
    detail=st.sampled_from(["", ",", ".", " ", "1 2"]),
    text=st.text("0129 .,:/-+?aPmxé(", max_size=10),
)
def test_say_as_accepts_any_content(kind, text_format, detail, text):
    attributes = f'interpret-as="{kind}" format="{text_format}" detail="{detail}"'
    words = read_utterance(f"Say <say-as {attributes}>{text}</say-as>").words
    assert all(word.text for word in words)
    assert len(words) > 1 or not any(map(str.isdigit, text))
