"""English boundary tones: yes/no questions rise; wh-questions and alternative questions fall."""

from itertools import dropwhile, pairwise

from festoon_core.wordlists import parse_word_set
from frontend.utterance import Word

_SEPARATORS = frozenset(".?!;:,-()[]")
_WH_WORDS = parse_word_set("""
    who whom whose what which when where why how whence whither wherefore whoever whatever wherever
""")  # fmt: skip
_DISCOURSE_MARKERS = parse_word_set("so then now well just exactly pray yet")
_POLAR_QUESTION_CUES = parse_word_set("""
    any anyone anybody anything ever never either neither without whether if sooner
""")  # fmt: skip
_VAGUE_ALTERNATIVES = parse_word_set(
    "so something anything somebody someone somewhere other whatever"
)
_APPROXIMATIONS = frozenset([("more", "less"), ("once", "twice")])


def has_rising_tone(clause: list[Word]) -> bool:
    """Return whether `clause`, a list of parsed words, is a yes/no question."""
    if "?" not in clause[-1].punctuation:
        return False
    chunks = _split_at_punctuation(_select_final_quotation(clause))
    return not (_is_wh_question(chunks) or _is_alternative_question(chunks))


def _select_final_quotation(words: list[Word]) -> list[Word]:
    """Return the quotation that ends `words`, or `words` if there is none."""
    start = max((i for i, word in enumerate(words) if '"' in word.opening), default=0)
    is_quoted = '"' in words[-1].punctuation and not words[start].punctuation.startswith('"')
    return words[start:] if is_quoted else words


def _split_at_punctuation(words: list[Word]) -> list[list[Word]]:
    ends = [end for end, w in enumerate(words[:-1], 1) if not _SEPARATORS.isdisjoint(w.punctuation)]
    return [words[start:end] for start, end in pairwise([0, *ends, len(words)])]


def _is_wh_question(chunks: list[list[Word]]) -> bool:
    """Classify by the first interrogative chunk: the last in "Ann, when he comes, will you go?"."""
    for chunk in chunks:
        words = list(dropwhile(_is_discourse_marker, chunk))
        if words and words[0].pos == "AUX":
            return False
        if words and _is_wh_word(words[0]) and not _is_parenthetical(words, chunk is chunks[-1]):
            return True
    return False


def _is_alternative_question(chunks: list[list[Word]]) -> bool:
    """Match "Red or blue?", but not "Any brothers or sisters?" or "May I stay a day or two?"."""
    start = max((i for i, chunk in enumerate(chunks) if chunk[0].pos == "AUX"), default=0)
    words = [word for chunk in chunks[start:] for word in chunk]
    texts = [word.text.lower() for word in words]
    if "or" not in texts[1:-1]:
        return False
    index = texts.index("or", 1)
    if words[index + 1].pos == "AUX":
        return True
    is_vague = texts[index + 1] in _VAGUE_ALTERNATIVES and not _starts_phrase(words, index + 1)
    is_approximate = (texts[index - 1], texts[index + 1]) in _APPROXIMATIONS or (
        texts[index + 1] == "two" and words[index - 1].tag == "NN" and "one" not in texts[:index]
    )
    return not (is_vague or is_approximate) and _POLAR_QUESTION_CUES.isdisjoint(texts[:index])


def _starts_phrase(words: list[Word], index: int) -> bool:
    """Return whether `words[index]` starts a longer alternative, as in "or something cold"."""
    next_words = words[index + 1 : index + 2]
    return not words[index].punctuation and any(word.pos in ("ADJ", "NOUN") for word in next_words)


def _is_wh_word(word: Word) -> bool:
    return word.text.lower().partition("'")[0] in _WH_WORDS


def _is_discourse_marker(word: Word) -> bool:
    is_marker = word.pos in ("CCONJ", "INTJ", "ADP") or word.text.lower() in _DISCOURSE_MARKERS
    return is_marker and not _is_wh_word(word)


def _is_parenthetical(chunk: list[Word], is_last: bool) -> bool:
    """Match a wh-initial `chunk` that is not interrogative: "Why, ..." or "When he came, ..."."""
    if any(word.deprel == "acl:relcl" for word in chunk[1:3]):
        return True
    if is_last:
        return False
    wh_word = chunk[0].text.lower()
    if len(chunk) == 1:
        return wh_word in ("what", "why")
    return wh_word in ("when", "where") and chunk[1].pos in ("PRON", "DET", "NOUN", "PROPN")
