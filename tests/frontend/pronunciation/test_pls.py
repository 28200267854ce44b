import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.pipeline import FrontEnd
from frontend.pronunciation.lexicon_file import parse_lexicon
from frontend.pronunciation.syllables import format_phones

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
ROOT = (
    '<lexicon version="1.0" xmlns="http://www.w3.org/2005/01/pronunciation-lexicon" alphabet="ipa">'
)
LEXEMES = """
<meta name="author" content="Ann"/>
<lexeme><grapheme>Smaug</grapheme><grapheme>Smaog</grapheme>
  <phoneme>smɔːɡ</phoneme><phoneme prefer="true">smaʊɡ</phoneme></lexeme>
<lexeme><grapheme>gif</grapheme><phoneme alphabet="x-sampa">"dZIf</phoneme></lexeme>
<lexeme><grapheme>Zed</grapheme><phoneme alphabet="x-cmu">Z IY1</phoneme></lexeme>
<lexeme><grapheme>SM2</grapheme><alias>Smaug 2</alias></lexeme>
<lexeme><grapheme>Los  Gatos</grapheme><phoneme>lɔs ˈɡætəs</phoneme></lexeme>
<lexeme role="claws:VVI"><grapheme>permit</grapheme><phoneme>pɚˈmiːt</phoneme></lexeme>
<lexeme role="claws:NN1"><grapheme>permit</grapheme><phoneme>ˈpɝmæt</phoneme></lexeme>
"""


def parse_lexemes(lexemes, prolog=DECLARATION):
    return parse_lexicon(f"{prolog}{ROOT}{lexemes}</lexicon>", "my.pls")


@pytest.mark.parametrize("prolog", [DECLARATION, ""])
def test_front_end_pronounces_pls_entries(prolog):
    front_end = FrontEnd(lexicon=parse_lexemes(LEXEMES, prolog) | {}, contrast=False)
    words = front_end.utterance(
        "They permit a permit: Smaog, gif, Zed, SM2, Los Gatos's gate."
    ).words
    assert [" ".join(format_phones(word.syllables, EN_US_PHONES)) for word in words[1:]] == [
        "p er0 m iy1 t", "ax0", "p er1 m ae0 t", "s m aw1 g", "jh ih1 f", "z iy1",
        "s m aw1 g t uw1", "l ao0 s g ae1 t ax0 s ih0 z", "g ey1 t",
    ]  # fmt: skip


def test_parse_lexicon_pronounces_homograph_in_alias():
    lexicon = parse_lexemes("<lexeme><grapheme>RO</grapheme><alias>the live one</alias></lexeme>")
    assert [phones[0] for phones, _ in lexicon["RO"]] == ["dh", "l", "w"]


@pytest.mark.parametrize(
    ("lexemes", "message"),
    [
        ("<lexeme><grapheme>a</grapheme></lexeme>", "needs a <grapheme> and a <phoneme>"),
        ("<lexeme><grapheme>a</grapheme><phoneme>5</phoneme></lexeme>", "not an IPA symbol"),
        ("<lexeme><grapheme>a</grapheme><phoneme alphabet='x'>a</phoneme></lexeme>", "alphabet"),
        ("<lexem/>", "expected <lexeme>"),
        ("<lexeme>", "malformed"),
    ],
)
def test_parse_lexicon_names_line_of_pls_error(lexemes, message):
    with pytest.raises(FestoonError, match=f"my.pls:3: .*{message}"):
        parse_lexemes(f"\n{lexemes}")


def test_parse_lexicon_refuses_external_entity(tmp_path):
    (tmp_path / "alias.txt").write_text("text")
    prolog = f'<!DOCTYPE lexicon [<!ENTITY e SYSTEM "{tmp_path}/alias.txt">]>'
    with pytest.raises(FestoonError, match="entity e is external"):
        parse_lexemes("<lexeme><grapheme>a</grapheme><alias>&e;</alias></lexeme>", prolog)


@given(st.sampled_from(["phoneme", "alias"]), st.text("aɪˈ. &<5", max_size=5))
def test_parse_lexicon_gives_phones_or_located_error(tag, text):
    try:
        assert parse_lexemes(f"<lexeme><grapheme>x</grapheme><{tag}>{text}</{tag}></lexeme>")["x"]
    except FestoonError as error:
        assert str(error).startswith("my.pls:2: ")


def test_alias_spells_the_letter_a():
    lexeme = "<lexeme><grapheme>ATT</grapheme><alias>A T and T</alias></lexeme>"
    assert parse_lexicon(f"<lexicon>{lexeme}</lexicon>", "a.pls")["ATT"][0].phones == ("ey",)
