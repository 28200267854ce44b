"""What a line break means: a line of verse, a divided word, or a page break inside a sentence."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from festoon.story.books.book import Replacement
from festoon.story.books.draft import Block, Draft, Reason, ends_sentence

SPEAKER_LABEL = re.compile(r"_?[A-Z][\w.'’ -]{0,30}?_?(?: ?[(\[][^)\]]{0,60}[)\]])?:_?\s")
LINE_NUMBER = re.compile(
    r"(?m)(?:(?<=[^\s\d])[ \t]{2,}|(?<=\D[,;:.!?]) )\d{0,3}[05]$|^[ \t]*\d{0,3}[05][ \t]{2,}(?=\S)"
)
WIDE_GAP = re.compile(r"\t| {3}")
LINE_END_HYPHEN = re.compile(r"[-‐\xad](?<=[^\W\d_].)[ \t]*\n")
CONTINUATION = re.compile(r"\s*([^\W\d_]+)")
MAX_VERSE_WIDTH = 80
MAX_WORD_LENGTH = 40


def join_interrupted_paragraphs(draft: Draft) -> None:
    """Join the halves of a sentence that a page number, a caption or a note separates."""
    blocks: list[Block] = []
    gap: list[Block] = []
    for block in draft.blocks:
        if block.reason:
            gap.append(block)
            continue
        if gap and blocks and _continues_sentence(blocks[-1], gap, block):
            previous = blocks[-1]
            draft.replacements.append(Replacement(previous.end, block.start, "\n"))
            draft.omitted += map(Block.to_omitted_text, gap)
            if previous.text.endswith("-") and previous.text[-2:-1].isalpha():
                draft.replacements[-1] = Replacement(previous.end - 1, block.start)
            previous.text = draft.text[previous.start : block.end]
        else:
            blocks += [*gap, block]
        gap = []
    draft.blocks = blocks + gap


def _continues_sentence(previous: Block, gap: list[Block], block: Block) -> bool:
    if any(b.is_heading or b.is_verse for b in (previous, block)) or ends_sentence(previous.text):
        return False
    is_page_break = any(b.reason is Reason.PAGE_NUMBER for b in gap) and len(previous.text) > 40
    has_quotation = any(re.search('["“”‘«]', b.text) for b in gap)  # it would be taken for speech
    return (block.text[0].islower() or is_page_break) and not has_quotation


def mark_verse(draft: Draft) -> None:
    """Mark the blocks whose lines were not broken by wrapping, and leave out line numbers."""
    blocks = [block for block in draft.list_story_blocks() if not block.is_heading]
    lengths = sorted(len(line) for block in blocks for line in block.text.split("\n"))
    width = min(lengths[len(lengths) * 9 // 10] if lengths else 0, MAX_VERSE_WIDTH)
    for block in (block for block in blocks if "\n" in block.text):
        block.is_verse = block.is_verse or _is_verse(block.text, width)
    _omit_line_numbers(draft, [block for block in blocks if block.is_verse])


def _omit_line_numbers(draft: Draft, stanzas: list[Block]) -> None:
    """Leave out the numbers that a wide gap sets apart, or that agree with the count of lines."""
    candidates, line_count = [], 0
    for stanza in stanzas:
        for position, line in enumerate(re.finditer(".+", stanza.text), 1):
            line_count += 1
            if match := LINE_NUMBER.search(stanza.text, *line.span()):
                is_certain = WIDE_GAP.search(match[0]) or int(match[0]) == position
                candidates.append((stanza, match, int(match[0]) - line_count, is_certain))
    counts = Counter([0, *(difference for _, _, difference, _ in candidates)])
    for stanza, match, difference, is_certain in candidates:
        if is_certain or counts[difference] > 1:
            start = stanza.start
            draft.omit_span(start + match.start(), start + match.end(), Reason.LINE_NUMBER)


def _is_verse(text: str, width: int) -> bool:
    lines = [line.strip() for line in text.split("\n")]
    if not all(lines) or text.isupper() or SPEAKER_LABEL.match(text) or lines[0].isupper():
        return False
    if LINE_END_HYPHEN.search(text) and len(lines) < 4:
        return False
    pairs = list(pairwise(lines))
    lettered = [line for line in lines[1:] if not line[0].isdecimal()]
    capitalized = fmean(line.lstrip("\"'“‘(_")[:1].isupper() for line in lettered or lines[1:])
    needed_widths = [len(line) + 1 + len(following.split()[0]) for line, following in pairs]
    short = fmean(needed < 0.85 * width for needed in needed_widths)
    punctuated = fmean(not line[-1].isalnum() and line[-1] != "-" for line in lines[:-1])
    ragged = fmean(needed < max(map(len, lines[:50])) for needed in needed_widths)
    if capitalized >= 0.75:
        is_wrapped = min(needed_widths) > max(60, 0.9 * width) and len(pairs) < 6
        return max(map(len, lines)) <= MAX_VERSE_WIDTH and not is_wrapped
    is_phrased = punctuated >= 0.6 and len(pairs) > 2 and max(needed_widths) < 60
    return is_phrased or (short >= 0.75 and max(punctuated, ragged) >= 0.5)


def join_divided_words(draft: Draft) -> None:
    """Join each word that a line end divides. A compound keeps its hyphen."""
    blocks = [block for block in draft.list_story_blocks() if not block.is_verse]
    matches = [m for b in blocks for m in LINE_END_HYPHEN.finditer(draft.text, b.start, b.end)]
    counts = _count_words(block.text for block in blocks) if matches else Counter()
    for match in matches:
        before = draft.text[max(0, match.start() - MAX_WORD_LENGTH) : match.start()]
        head, tail = re.split(r"[\W\d_]", before)[-1], CONTINUATION.match(draft.text, match.end())
        if tail and tail[1] not in ("and", "or"):  # "pre- and post-war"
            is_joined = match[0][0] == "\xad" or _is_one_word(head, tail[1], counts)
            start = match.start() + (not is_joined)
            draft.replacements.append(Replacement(start, tail.start(1)))


def _count_words(texts: Iterable[str]) -> Counter[str]:
    """Count the words, and each pair of words around a hyphen."""
    text = " ".join(texts).lower()
    return Counter(re.findall(r"\w+", text) + re.findall(r"\b(?=(\w+-\w+))", text))


def _is_one_word(head: str, tail: str, counts: Counter[str]) -> bool:
    """Prefer the book's own spelling elsewhere, then the dictionary's."""
    from frontend.en.pronunciation.dictionary import is_known_word

    joined, hyphenated = counts[f"{head}{tail}".lower()], counts[f"{head}-{tail}".lower()]
    if joined != hyphenated:
        return joined > hyphenated
    if len(head) < 2 or tail.lower().startswith(head.lower()) or tail.istitle():
        return is_known_word(head + tail) and not tail.istitle()
    is_compound = all(is_known_word(part) and len(part) > 1 for part in (head, tail))
    return is_known_word(head + tail) or not is_compound or tail in ("ing", "ed", "er", "ness")
