"""Reading plain or marked-up text as one utterance or as a stream of sentences."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from festoon_core.errors import FestoonError
from frontend.en.language import EN_US
from frontend.language import Language
from frontend.text.emphasis import MAX_SPAN_CHARACTERS, find_spans
from frontend.text.excerpt import Excerpt, build_line_error
from frontend.text.patterns import compile_lazily
from frontend.text.reader import TextReader
from frontend.utterance import Utterance

MAX_SENTENCE_WORDS = 10_000
MAX_UTTERANCE_WORDS = 40_000
"""An utterance is labelled in memory, at about 8 kB per word; a document is streamed."""

_BLOCK_CHARACTERS = 4_000
_PARAGRAPH_END = compile_lazily(r"\n[ \t\r]*+\n")
# No rule looks across the space between two lower-case words, so a block may end there.
_SAFE_GAP = compile_lazily(r"(?<=[a-z]{4})\s(?=[a-z]{4})")
_ANY_GAP = compile_lazily(r"\s|\Z")
_TAG = compile_lazily(
    r"(?i)\A[\s\ufeff]*+<\?xml|</[a-z][\w:-]*+\s*+>|<[a-z][\w:-]*+(?:\s*+/>|\s++[\w:-]++=)"
    r"|<(?:speak|sable|emphasis|emph|break|prosody|voice|say-as|phoneme)[\s/]*+>"
)
_OPEN_ROOT = compile_lazily(
    r"(?i)\A\s*+<(?:\?xml|!DOCTYPE|speak|sable)\b(?!.*</(?:speak|sable)\s*>)"
)


def read_utterance(text: str, id: str = "", *, language: Language = EN_US) -> Utterance:
    """Tokenize and normalize `text` as one utterance.

    Args:
        text: Plain text with *emphasis marks*, SSML or SABLE.
        id: The utterance's identifier.
        language: Supplies the normalization rules.

    Returns:
        An utterance whose words have only the fields that the text determines.

    Raises:
        FestoonError: `text` has no words, has invalid markup or exceeds a limit.
    """
    reader = TextReader(text, language)
    utterance = Utterance(text, reader.words, id, omissions=reader.omissions)
    if is_markup(text):
        _read_markup(reader, utterance)
    else:
        for block in _split_blocks(text):
            first_unchecked = max(len(reader.sentence_starts) - 1, 0)
            reader.read_excerpt(block)
            _check_sentence_lengths(reader, first_unchecked)
            if len(reader.words) > MAX_UTTERANCE_WORDS:
                break
    if len(reader.words) > MAX_UTTERANCE_WORDS:
        raise FestoonError(f"an utterance of more than {MAX_UTTERANCE_WORDS:,} words; split it up")
    if not reader.words:
        raise _build_no_words_error(reader)
    bounds = [start.word_index for start in reader.sentence_starts[1:]] + [len(reader.words)]
    for number, (first, last) in enumerate(pairwise(bounds), 1):
        for word in reader.words[first:last]:
            word.sentence = number
    return utterance


def read_sentences(text: str, *, language: Language = EN_US) -> Iterator[Utterance]:
    """Yield the sentences of the document `text` lazily; otherwise like `read_utterance`.

    An omission between two sentences belongs to the first. Text without words yields nothing,
    unless it has omissions, which raises `FestoonError`.
    """
    reader = TextReader(text, language)
    if is_markup(text):
        yield from _read_markup_sentences(reader)
    else:
        for block in _split_blocks(text):
            reader.read_excerpt(block)
            _check_sentence_lengths(reader)
            yield from _pop_sentences(reader, keep_last=True)
        yield from _pop_sentences(reader, keep_last=False)
    if reader.omissions and not reader.words:
        raise _build_no_words_error(reader)


def is_markup(text: str) -> bool:
    """Return whether `text` has a tag, known or not; "a < b" and "press <Enter>" have none."""
    return "<" in text and bool(_TAG().search(text))


def is_markup_document(text: str) -> bool:
    """Return whether `text` opens an SSML or SABLE root that its first line does not close."""
    return bool(_OPEN_ROOT().match(text))


def _read_markup(reader: TextReader, utterance: Utterance) -> None:
    from frontend.markup.interpreter import read_markup

    read_markup(reader, utterance)
    _check_sentence_lengths(reader)


def _read_markup_sentences(reader: TextReader) -> list[Utterance]:
    """Read all the markup first, so that a late error is raised before any synthesis."""
    document = Utterance(reader.source, reader.words)
    _read_markup(reader, document)
    sentences = list(_pop_sentences(reader, keep_last=False))
    if sentences:
        sentences[0].leading_pause_seconds = document.leading_pause_seconds
        sentences[-1].final_marks = document.final_marks
    return sentences


def _split_blocks(text: str) -> Iterator[Excerpt]:
    """Split `text` into blocks of a few thousand characters that tokenize independently."""
    start = 0
    while start < len(text):
        end = _find_block_end(text, start)
        yield Excerpt.from_source(text, start, end)
        start = end


def _find_block_end(text: str, start: int) -> int:
    min_end, max_end = start + _BLOCK_CHARACTERS, start + 4 * _BLOCK_CHARACTERS
    if max_end >= len(text):
        return len(text)
    if paragraph_end := _PARAGRAPH_END().search(text, min_end, max_end):
        return paragraph_end.end()
    end = _find_next_gap(text, max_end)
    for span in find_spans(text[start : end + MAX_SPAN_CHARACTERS]):
        if start + span.start < end < start + span.end:
            end = start + span.end
    return end


def _find_next_gap(text: str, offset: int) -> int:
    limit = offset + _BLOCK_CHARACTERS
    gap = _SAFE_GAP().search(text, offset, limit) or _ANY_GAP().search(text, offset, limit)
    return gap.start() if gap else limit


def _check_sentence_lengths(reader: TextReader, first: int = 0) -> None:
    if len(reader.words) <= MAX_SENTENCE_WORDS:
        return
    starts = reader.sentence_starts[first:]
    ends = [start.word_index for start in starts[1:]] + [len(reader.words)]
    for start, end in zip(starts, ends, strict=True):
        if end - start.word_index > MAX_SENTENCE_WORDS:
            message = f"a sentence of more than {MAX_SENTENCE_WORDS:,} words; add full stops"
            raise build_line_error(reader.source, start.offset, message)


def _build_no_words_error(reader: TextReader) -> FestoonError:
    if reader.omissions:
        sample = " ".join(omission.text for omission in reader.omissions[:5])[:40]
        name = reader.language.display_name
        return FestoonError(f"nothing to say: {sample!r} cannot be read as {name}")
    if reader.source.strip("\ufeff\u200b").strip():
        return FestoonError(f"nothing to say: {reader.source.strip()[:40]!r} has no words")
    return FestoonError("nothing to say: the text is empty")


def _pop_sentences(reader: TextReader, keep_last: bool) -> Iterator[Utterance]:
    """Remove and yield the sentences of `reader`; `keep_last` retains the unfinished last one."""
    source, words, omissions = reader.source, reader.words, reader.omissions
    bounds = [
        (index, _include_emphasis_marks(source, min(offset, words[index].start)))
        for index, offset in reader.sentence_starts
    ]
    if not keep_last:
        bounds.append((len(words), len(source)))
    omission_count = 0
    for (first, start), (last, limit) in pairwise(bounds):
        end_index = bisect_left(omissions, limit, omission_count, key=attrgetter("start"))
        sentence = Utterance("", words[first:last], omissions=omissions[omission_count:end_index])
        omission_count = end_index
        yield _rebase_sentence(source, sentence, start, limit)
    if len(bounds) > 1 and keep_last:
        del words[: bounds[-1][0]], omissions[:omission_count]
        reader.sentence_starts[:] = [reader.sentence_starts[-1]._replace(word_index=0)]


def _include_emphasis_marks(source: str, offset: int) -> int:
    """Move the sentence start `offset` back over any opening emphasis marks."""
    before = source[max(0, offset - 7) : offset]
    unmarked = before.rstrip("*_")
    return offset - len(before) + len(unmarked) if not unmarked[-1:].strip() else offset


def _rebase_sentence(source: str, sentence: Utterance, start: int, limit: int) -> Utterance:
    """Set `sentence.text` to its slice of `source`, and make its offsets relative to that."""
    end = sentence.words[-1].end
    if sentence.omissions:
        start = min(start, sentence.omissions[0].start)
        end = max(end, sentence.omissions[-1].end)
    paragraph_end = _PARAGRAPH_END().search(source, end, limit)
    tail = source[end : paragraph_end.start() if paragraph_end else limit]
    sentence.text, sentence.offset = source[start:end] + tail.rstrip(), start
    for word in sentence.words:
        word.start -= start
        word.end -= start
    sentence.omissions = [
        omission._replace(start=omission.start - start, end=omission.end - start)
        for omission in sentence.omissions
    ]
    return sentence
