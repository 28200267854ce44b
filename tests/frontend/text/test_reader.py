"""Unicode, punctuation, quotations, emphasis marks and omissions."""

from itertools import groupby

import pytest

from festoon_core.errors import FestoonError
from frontend.text.document import read_utterance


def describe_words(text):
    return [
        (word.opening, word.text, word.punctuation, word.sentence, word.quoted, word.spelled)
        for word in read_utterance(text).words
    ]


def group_words(text, field):
    words = read_utterance(text).words
    groups = groupby(words, key=lambda word: getattr(word, field))
    return [(key, " ".join(word.text for word in group)) for key, group in groups]


@pytest.mark.parametrize(
    ("variant", "plain"),
    [
        ("the dog’s bowl", "the dog's bowl"),
        ("It’s fine, don’t", "It's fine, don't"),
        ("‘…fine.’", "'...fine.'"),
        ("Wait—what", "Wait--what"),
        ("Wait – what", "Wait -- what"),
        ("Ten\u00a0miles", "Ten miles"),
        ("\ufeffHello", "Hello"),
        ("One\r\ntwo.\r\n\r\nThree", "One two.\n\nThree"),
        ("One\r\rTwo", "One\n\nTwo"),
        ("«Go», „now“, ``please''", '"Go", "now", "please"'),
        ("hy\u00adphen hel\u200blo ten\u200bmiles", "hyphen hello ten miles"),
        ("ﬁne Ｗｉｄｅ １２！", "fine Wide 12!"),
        ("cafe\u0301", "café"),
        ("well\u2011known", "well-known"),
        ('" Well , yes . . . " he said ( twice ) .', '"Well, yes..." he said (twice).'),
        ("John 's dog does n't", "John's dog doesn't"),
        ("Mr . Lee left .", "Mr. Lee left."),
    ],
)
def test_reader_folds_variant_forms(variant, plain):
    assert describe_words(variant) == describe_words(plain)


def test_reader_attaches_punctuation_to_words():
    assert describe_words('"Wait—no," (he said).') == [
        ('"', "Wait", "--", 0, True, False),
        ("", "no", ',"', 0, True, False),
        ("(", "he", "", 0, False, False),
        ("", "said", ").", 0, False, False),
    ]


def test_reader_does_not_split_accented_words():
    assert group_words("café naïve Zoë résumé", "spelled") == [(False, "café naïve Zoë résumé")]


def test_reader_offsets_index_unfolded_source():
    text = "\ufeffThe ﬁne\r\ncafe\u0301 *took* $5 of Zoë’s."
    sources = [text[word.start : word.end] for word in read_utterance(text).words]
    assert sources == ["The", "ﬁne", "cafe\u0301", "took", "$5", "$5", "of", "Zoë’s"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained.", "Did it?", "Yes!"],
        ["Dr. Who met Mr. J. K. Lee at 5 p.m. on Monday."],
        ["We left at 5 p.m.", "Tom stayed in the U.S.", "It was cold."],
        ["He lives on Elm St.", "It is long."],
        ["So do I.", "Tom agreed."],
        ['"Who?" Ann asked.', '"Me," said Bo.'],
        ['"Go!"', "He ran."],
        ["Oh! how nice... I think."],
        ["it is late.", "is it?", "yes."],
        ["It was *James*.", "*No.*", "John."],
    ],
)
def test_reader_finds_sentence_boundaries(sentences):
    expected = [len(read_utterance(sentence).words) for sentence in sentences]
    actual = group_words(" ".join(sentences), "sentence")
    assert [len(words.split()) for _, words in actual] == expected


def test_reader_distinguishes_quotes_from_apostrophes():
    assert group_words("‘Don’t take ’em, or the dogs’ bowl. I’m goin’,’ he said.", "quoted") == [
        (True, "Don't take 'em or the dogs' bowl I'm goin'"),
        (False, "he said"),
    ]


def test_reader_ends_quotation_at_paragraph_end():
    assert group_words('"One.\n\nTwo. "Three," four', "quoted") == [
        (True, "One"),
        (False, "Two"),
        (True, "Three"),
        (False, "four"),
    ]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("John wanted *Kate*, not *Paul*.", ["Kate", "Paul"]),
        ("**one** _two_ ***three***", ["one", "two", "three"]),
        ("Take *the red. Blue one* now", ["the red Blue one"]),
        ("**a *very big*** dog", ["a very big"]),
        ("*John*'s *$5*", ["John's", "five dollars"]),
        ('"_Un_important," any_thing_', ["Unimportant", "anything"]),
        ("2*3 and 4*5, 2 * 3 * 4", []),
        ("snake_case and my_long_name", []),
        ("a note* and *another", []),
        ("one * * * two\n\n* * *\n\n* three\n* four", []),
        ("*one\n\ntwo*", []),
    ],
)
def test_reader_finds_emphasis_spans(text, spans):
    assert [words for span, words in group_words(text, "span") if span] == spans


def test_reader_lists_unreadable_text_as_omissions():
    text = "I 👨‍👩‍👧 like 你好 and terms* too"
    utterance = read_utterance(text)
    assert [word.text for word in utterance.words] == ["I", "like", "and", "terms", "too"]
    assert [omission.text for omission in utterance.omissions] == ["👨‍👩‍👧", "你好", "*"]
    assert all(text[start:end] == omitted for omitted, start, end in utterance.omissions)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("你好", "'你好' cannot be read"),
        ("...", "has no words"),
        ("", "empty"),
        ("\ufeff\n", "empty"),
    ],
)
def test_read_utterance_rejects_text_without_words(text, message):
    with pytest.raises(FestoonError, match=message):
        read_utterance(text)
