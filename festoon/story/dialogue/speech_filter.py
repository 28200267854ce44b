"""Classification of quotations as direct speech, or as quoted names, signs and phrases."""

import re
from collections.abc import Sequence
from itertools import pairwise

from festoon.story.books.book import Book
from festoon.story.dialogue.quotations import Quotation
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon.story.dialogue.words import is_speech_verb

PUNCTUATION_TABLE = str.maketrans("\n\t\u00a0_*‘’“”„«»–", '     \'\'"""""—')
CONTEXT_LENGTH = 160
SIGN_NOUN = (
    r"(?:sign(?:board|post)?|notice|label|placard|poster|inscription|plate|plaque|banner|headline"
    r"|caption|ticket|card|board|sticker|motto|title|screen|tag|note|lettering)s?"
)
SIGN_VERB = r"(?:reads?|reading|said|says|saying|ran|announced|proclaimed|declared|warned)"
NON_SPEECH_PREFIX = re.compile(
    rf"\b(?:(?:the|a|an|this|that|its|one|whose)(?: [\w-]+){{0,2}} {SIGN_NOUN}"
    rf"(?: (?:on|in|at|by|over|above|outside|under)(?: [\w'-]+){{1,4}}?)?,?(?: which| that)?"
    rf"(?: [a-z]+ly| still| now)? {SIGN_VERB}"
    r"|(?:which|that|it) reads?|labell?ed|marked|entitled|titled|inscribed|engraved|printed"
    r"|painted|headed|named|christened|nicknamed|known as|so-called|spelt|spelled"
    r"|(?:was|were|is|are|be|been) (?:called|written)|called (?:it|him|her|them)"
    r"|the (?:word|name|title|phrase|term|letters?|inscription|legend|motto)(?: of)?)[ ,:—-]*$",
    re.IGNORECASE,
)
NON_SPEECH_SUFFIX = re.compile(
    rf"[ ,]*(?:{SIGN_VERB} (?:the|a)(?: [\w-]+)? {SIGN_NOUN}\b(?!-)"
    rf"|(?:the|a) {SIGN_NOUN} {SIGN_VERB}\b"
    r"|(?:was |were |[a-z]+ly )*(?:written|printed|painted|carved|engraved|inscribed)\b)"
)
CONVERSATIONAL_WORD = re.compile(r"\b(?:I|[Yy]ou|[Ww]e|[Yy]es|Oh)\b")


def normalize_punctuation(text: str) -> str:
    """Straighten quotation marks, and blank out line breaks and italic markers. Keep offsets."""
    return text.translate(PUNCTUATION_TABLE)


def filter_speech(
    book: Book, text: str, tokens: TokenIndex, quotations: list[Quotation]
) -> list[Quotation]:
    """Return the `quotations` that are direct speech or thought. `text` is normalized."""
    speech: list[Quotation] = []
    for index, quotation in enumerate(quotations):
        paragraph = book.paragraphs[quotation.paragraph_index]
        previous = quotations[index - 1] if index else None
        previous_end = previous.end if previous else 0
        next_start = quotations[index + 1].start if index + 1 < len(quotations) else len(text)
        start = max(paragraph.start, quotation.start - CONTEXT_LENGTH, previous_end)
        end = min(paragraph.end, quotation.end + CONTEXT_LENGTH, next_start)
        is_speech = bool(speech) and speech[-1] is previous
        if not quotation.is_continuation:
            before = " ".join(text[start : quotation.start].split())
            after = " ".join(text[quotation.end : end].split())
            is_sign = NON_SPEECH_PREFIX.search(before[-80:]) or NON_SPEECH_SUFFIX.match(after)
            is_speech = not is_sign and _is_speech(
                tokens.find_between(start, quotation.start),
                text[quotation.start : quotation.end].strip("\"' "),
                tokens.find_between(quotation.end, end),
                follows_speech=is_speech and start == previous_end,
            )
        if is_speech and re.search(r"\w", text[quotation.start : quotation.end]):
            speech.append(quotation)
    return speech


def _is_speech(
    before: Sequence[Token], quoted: str, after: Sequence[Token], follows_speech: bool
) -> bool:
    is_closed = not before or before[-1].punctuation.rstrip("\"')").endswith((*".!?",))
    prefix = [] if is_closed else [t for t in before if t.sentence == before[-1].sentence]
    if not quoted or (not prefix and not after):
        return True
    word_count, is_punctuated = len(quoted.split()), quoted.endswith((*",.!?;:—-…",))
    if not prefix or prefix[-1].punctuation:
        has_tag = _has_speech_verb([t for t in after[:4] if t.sentence == after[0].sentence])
        is_introduced = follows_speech or _has_speech_verb(prefix)
        is_embedded = after and after[0].text.islower() and not is_punctuated and word_count <= 8
        is_dialogue = quoted[:1].isupper() and word_count > 2 and CONVERSATIONAL_WORD.search(quoted)
        return has_tag or is_introduced or not is_embedded or bool(is_dialogue)
    # The quotation is a constituent of a sentence of narration.
    if prefix[-1].word == "that" and word_count > 3 and _has_speech_verb(prefix[-12:]):
        return True  # reported speech, quoted verbatim
    if not quoted[0].isupper():
        return follows_speech and (is_punctuated or len(prefix) < 5 or not after)
    if quoted.endswith(("!", "?")) or (is_punctuated and word_count > 3):
        return True
    return _has_speech_verb([token for token in prefix[-3:] if not token.word.startswith("call")])


def _has_speech_verb(tokens: Sequence[Token]) -> bool:
    words = [token.word for token in tokens]
    return any(map(is_speech_verb, [*words, *map(" ".join, pairwise(words))]))
