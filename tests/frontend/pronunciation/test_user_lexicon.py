import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.pipeline import FrontEnd
from frontend.pronunciation.lexicon_file import parse_lexicon, read_lexicon

TOMATO = "t ax0 m aa1 t ow2"


@pytest.fixture
def load_lexicon(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "my.dict").write_bytes(text.encode(encoding))
        return read_lexicon(tmp_path / "my.dict")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        ";;; a comment\nTOMATO  T AH0 M AA1 T OW2\nTOMATO(1)  T AH0 M EY1 T OW2\n",
        "tomato\tt ax0 m aa1 t ow2 # British\r\n\r\n",
        "tomato\t0.99\t0.1\t1.0\t1.0\tT AH0 M AA1 T OW2",
        "tomato [tomato] t ax0 m aa1 t ow2",
        "SENT-END [] sil\nCAT  k ae t sp\nTOMATO  t ax0 m aa1 t ow2 sp\n",
        "<unk>\t1.0\tspn\n[laughter]\tspn\ntomato\tT AH0 M AA1 T OW2\n",
        'My words\n\nWord,Pronunciation\n"tomato","T AH0 M AA1 T OW2"\n,\n',
        "word,phones,note\ntomato,T AH0 M AA1 T OW2,as Gran says it\n",
        "phones\tword\nT AH0 M AA1 T OW2\ttomato\n",
        "sep=;\ntomato;T AH0 M AA1 T OW2;\n",
        "tomato: T AH0 M AA1 T OW2",
        "tomato = T AH0 M AA1 T OW2",
        "tomato T AH M AA T OW",
        "Tomato\ttəˈmɑːˌtoʊ",
        '(lex.add.entry\n \'("tomato" n (((t ax) 0) ((m aa) 1)\n  ((t ow) 2))))\n',
        'MNCL\n("tomato" nil (((t ax) 0) ((m aa) 1) ((t ow) 2)))\n',
    ],
)
def test_read_lexicon_accepts_format(load_lexicon, transcribe_word, text):
    assert transcribe_word("tomato", load_lexicon(text)) == TOMATO


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_read_lexicon_detects_encoding(load_lexicon, transcribe_word, encoding):
    assert (
        transcribe_word("Zoë", load_lexicon("Zoë Z OW1\ntomato T AH0 M AA1 T OW2\n", encoding))
        == "z ow1"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat K AE1 T\n\ndog D QQ G", r'my.dict:3: "QQ" is not an ARPAbet phone'),
        ("cat k ae t\nwasp w aa sp", r'my.dict:2: "sp" is not an ARPAbet phone'),
        ("hermione her-my-oh-nee", r"my.dict:1: .* not an ARPAbet phone"),
        ("cat K AE1 T\ndog", r'my.dict:2: "dog" has no phones'),
        ('"New York",N UW1 Y AO1 R K', "not one word"),
        ('\n("cat" n (((k qq t) 1)))', r'my.dict:2: "qq"'),
        ('("cat" n (((k ae) 1) ((t))))', "my.dict:1: malformed entry"),
        ('(lex.add.entry \'("." punc nil))\n(lex.add.entry (list "a" b))', "my.dict:2: malformed"),
        ("cat " + "K " * 3000, "limit"),
    ],
)
def test_read_lexicon_error_names_line(load_lexicon, text, message):
    with pytest.raises(FestoonError, match=message):
        load_lexicon(text)


def test_user_lexicon_is_case_sensitive_only_with_both_entries(load_lexicon, transcribe_word):
    lexicon = load_lexicon("Nice N IY1 S\nnice N AY1 S\nHERMIONE HH ER0 M AY1 N IY0")
    assert transcribe_word("Nice", lexicon) == "n iy1 s"
    assert transcribe_word("nice", lexicon) == transcribe_word("NICE", lexicon) == "n ay1 s"
    assert transcribe_word("Hermione", lexicon) == "hh er0 m ay1 n iy0"


def test_user_lexicon_inflects_only_unlisted_forms(load_lexicon, transcribe_word):
    lexicon = load_lexicon("smaug s m aw1 g\nnew n oy1")
    assert (
        transcribe_word("Smaug's", lexicon) == transcribe_word("Smaugs", lexicon) == "s m aw1 g z"
    )
    assert transcribe_word("news", lexicon) == "n uw1 z"


def test_user_lexicon_overrides_homographs_and_rules(load_lexicon, transcribe_sentence):
    words = transcribe_sentence("I have read the end.", load_lexicon("read R IY1 D\nthe D AH0"))
    assert (words["read"], words["the"]) == ("r iy1 d", "d ax0")


def test_join_written_forms_merges_normalized_words(load_lexicon, transcribe_sentence):
    lexicon = load_lexicon("SQL S IY1 K W AH0 L\nJean-Luc ZH AA2 N L UW1 K\nR2D2 AA1 R T UW0")
    words = transcribe_sentence("Jean-Luc likes SQL-based tools, and R2D2's.", lexicon)
    assert list(words) == ["Jean-Luc", "likes", "SQL", "based", "tools", "and", "R2D2's"]
    assert (words["SQL"], words["R2D2's"]) == ("s iy1 k w ax0 l", "aa1 r t uw0 z")


@given(text=st.text('ab K AE1 T,;\t"()#\n0', max_size=30))
def test_read_lexicon_returns_entries_or_raises_for_any_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.dict"
    path.write_text(text)
    try:
        assert all(read_lexicon(path).values())
    except FestoonError as error:
        assert "any.dict" in str(error)


PERMIT_NOUN = '(lex.add.entry \'("permit" n (((p er m) 1) ((ih t) 0)))) ; "not (an) entry"\n'
PERMIT_VERB = '(lex.add.entry \'("permit" v (((p r ah) 0) ((m iy t) 1))))\n'


def list_syllables(front_end, text, spelling):
    words = [word for word in front_end.utterance(text).words if word.text == spelling]
    return [" . ".join(" ".join(phones) for phones, _ in word.syllables) for word in words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PERMIT_NOUN + PERMIT_VERB, ["p r ah . m iy t", "p er m . ih t"]),
        (PERMIT_VERB, ["p r ah . m iy t", "p er . m ih t"]),
        (PERMIT_VERB + PERMIT_VERB.replace("iy", "uw"), ["p r ah . m uw t", "p er . m ih t"]),
        ('MNCL\n("permit" nil (p er1 m iy t))', ["p er . m iy t"] * 2),
        (
            "word,POS,phones\npermit,noun,P ER1 M . IH0 T\npermit,verb,pɚ.ˈmit",
            ["p er . m iy t", "p er m . ih t"],
        ),
    ],
)
def test_lexicon_keeps_part_of_speech_and_syllables(load_lexicon, text, expected):
    front_end = FrontEnd(lexicon=load_lexicon(text))
    assert (
        list_syllables(front_end, "They will permit it if we have a permit.", "permit") == expected
    )


def test_later_lexicon_overrides_every_part_of_speech(load_lexicon):
    lexicon = load_lexicon(PERMIT_NOUN + PERMIT_VERB) | load_lexicon("permit P AA1 M . AH0 T")
    front_end = FrontEnd(lexicon=lexicon)
    assert list_syllables(front_end, "We permit a permit.", "permit") == ["p aa m . ax t"] * 2
    assert list_syllables(front_end, "The permit's gone.", "permit's") == ["p aa m . ax t s"]


def test_input_paths_lists_lexicon_and_model_files(tmp_path):
    paths = [tmp_path / name for name in ("a.dict", "empty.dict", "my.accent")]
    paths[0].write_text("cat K AE1 T")
    paths[1].touch()
    lexicon = {} | read_lexicon(paths[0]) | read_lexicon(paths[1])
    assert FrontEnd(lexicon, accent_model=paths[2]).input_paths == paths
    assert FrontEnd(str(paths[0])).input_paths == paths[:1]


def test_inflection_keeps_given_syllables(load_lexicon):
    front_end = FrontEnd(lexicon=load_lexicon("zorbit Z AO1 R B . IH0 T"))
    assert list_syllables(front_end, "Two zorbits.", "zorbits") == ["z ao r b . ih t s"]


SYLLABLES = st.tuples(st.sampled_from(["k ae t", "ax", "s t iy n"]), st.integers(0, 2))


@given(st.dictionaries(st.text("abc", min_size=3), st.lists(SYLLABLES, min_size=1, max_size=3)))
def test_parse_lexicon_round_trips_festival_entries(entries):
    bodies = {
        word: " ".join(f"(({phones}) {stress})" for phones, stress in syllables)
        for word, syllables in entries.items()
    }
    text = " ".join(f'(lex.add.entry (quote ("{w}" nil\n({body}))))' for w, body in bodies.items())
    actual = parse_lexicon(text, "addenda")
    assert {word: [(" ".join(p), n) for p, n in actual[word]] for word in actual} == entries
