"""Streaming of documents, and the input limits."""

import subprocess
import sys
import tracemalloc

import pytest

from festoon_core.errors import FestoonError
from frontend.text.document import read_sentences, read_utterance


def test_read_sentences_sets_text_and_offsets():
    text = 'A Title\r\n\r\n"It was *hard\r\nwrapped. Twice*," she said.\n\n* * *\n\n*The* end'
    sentences = list(read_sentences(text))
    assert [sentence.text for sentence in sentences] == [
        "A Title",
        '"It was *hard\r\nwrapped.',
        'Twice*," she said.',
        "*The* end",
    ]
    for sentence in sentences:
        assert text.startswith(sentence.text, sentence.offset)
        assert all(sentence.text[word.start : word.end] == word.text for word in sentence.words)
    wrapped, twice = sentences[1].words[-1], sentences[2].words[0]
    assert twice.quoted
    assert twice.span == wrapped.span != 0


def test_read_sentences_keeps_omissions_of_wordless_sentences():
    sentences = list(read_sentences("你好。\n\nOne.\n\n😀\n\nTwo.\n\n再见"))
    assert [[word.text for word in sentence.words] for sentence in sentences] == [["One"], ["Two"]]
    omitted = [
        sentence.text[start:end] for sentence in sentences for _, start, end in sentence.omissions
    ]
    assert omitted == ["你好", "😀", "再见"]


def test_read_sentences_handles_document_without_words():
    assert list(read_sentences(" ...\n")) == []
    with pytest.raises(FestoonError, match="cannot be read"):
        list(read_sentences("你好"))


@pytest.mark.parametrize("separator", [" ", "\n\n"])
def test_read_sentences_is_independent_of_block_boundaries(separator):
    part = '"Mr. Lee paid $5 million. *Every single penny. Truly gone*," said Ann.'

    def describe_sentences(text):
        return [
            [(word.text, word.punctuation, word.quoted, word.span > 0) for word in sentence.words]
            for sentence in read_sentences(text)
        ]

    assert describe_sentences(separator.join([part] * 1000)) == describe_sentences(part) * 1000


def test_read_sentences_uses_constant_memory():
    def measure_peak_bytes(sentence_count):
        text = "The quick brown fox jumps over the lazy dog. " * sentence_count
        tracemalloc.start()
        assert sum(1 for _ in read_sentences(text)) == sentence_count
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    assert measure_peak_bytes(6000) < 1.5 * measure_peak_bytes(1500)


def test_read_sentences_is_lazy():
    sentences = read_sentences("First. " + "More words follow. " * 5000 + "x" * 3000)
    assert next(sentences).text == "First."
    with pytest.raises(FestoonError, match="2,000 characters without a space"):
        list(sentences)


def test_reader_limits_sentence_length():
    (sentence,) = read_sentences("word " * 2000)
    assert len(sentence.words) == 2000
    for read_text in (read_utterance, lambda text: list(read_sentences(text))):
        with pytest.raises(FestoonError, match="line 2: a sentence of more than 10,000 words"):
            read_text("Short.\n" + "word " * 10_001)


def test_read_utterance_imports_no_heavy_library():
    code = (
        "import sys; from frontend.text.document import read_utterance\n"
        "read_utterance('I said *this*, Mr. Lee.')\n"
        "print({'lxml', 'numpy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_read_utterance_limits_word_count():
    with pytest.raises(FestoonError, match="an utterance of more than 40,000 words"):
        read_utterance("Some words here. " * 10**6)
