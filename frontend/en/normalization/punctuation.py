"""English elisions, clitics and speech tags, which disambiguate quotation marks."""

from festoon_core.wordlists import parse_word_set
from frontend.en.pronunciation.dictionary import is_known_word
from frontend.text.patterns import GAP, LETTER, WORD_END, compile_lazily
from frontend.text.punctuation import MAX_QUOTE_DISTANCE, opens_quotation

_LEADING_ELISIONS = parse_word_set("""
    em tis twas twere twill twould tisn twasn tain taint til till cause cos coz bout n un uns im
    er ere e ee ad ave as ow ouse ome ead eard ard alf arf appen appened orse undred isself nuff
    neath tween twixt gainst mongst fore scuse spect specially kay cept nother deed sup ello t
""")  # fmt: skip
_AMBIGUOUS_ELISIONS = parse_word_set("as cause till deed fore ad er ere e n t")
_TRAILING_ELISIONS = parse_word_set("o an th t ol d wi a i n tho thro yo fo mo po de ha jus")
_SPEECH_VERBS = """
    said says asked asks cried replied answered exclaimed shouted whispered called muttered added
    demanded inquired enquired repeated screamed yelled murmured continued thought wondered snapped
    sighed gasped laughed began echoed roared groaned protested pleaded begged insisted went.on
"""
SPEECH_TAG_PATTERN = (
    rf"(?:[A-Z][\w']{{0,20}}\.?{GAP}){{1,3}}(?:\w{{2,12}}ly{GAP})?"
    rf"(?:{'|'.join(_SPEECH_VERBS.split())})\b"
)
CLITIC_PATTERN = rf"(?ai:'(?:s|ll|re|ve|d|m)|n't){WORD_END}(?!')"
_LETTERS = compile_lazily(rf"{LETTER}{{1,30}}")
_NEXT_SINGLE_QUOTE = compile_lazily(rf"\n *+\n|(?<!{LETTER})'|'(?!{LETTER})")


def has_leading_elision(text: str, offset: int) -> bool:
    """Return whether the apostrophe at `offset` belongs to the next word, as in 'em."""
    word = _LETTERS().match(text, offset + 1)
    if word is None:
        return False
    if word[0].lower() in _LEADING_ELISIONS:
        if word[0].lower() not in _AMBIGUOUS_ELISIONS or text.startswith("'n'", offset):
            return True
    elif not word[0].islower() or is_known_word(word[0]):
        return False
    return not _precedes_closing_quote(text, offset + 1)


def has_trailing_elision(word: str, text: str, offset: int, is_quoted: bool) -> bool:
    """Return whether the apostrophe at `offset` belongs to `word`, as in goin' and dogs'."""
    word = word.lower().lstrip("'")
    if not word.endswith(("s", "in", "x", "z")) and word not in _TRAILING_ELISIONS:
        return False
    return not is_quoted or _precedes_closing_quote(text, offset + 1)


def _precedes_closing_quote(text: str, offset: int) -> bool:
    for mark in _NEXT_SINGLE_QUOTE().finditer(text, offset, offset + MAX_QUOTE_DISTANCE):
        if mark[0] != "'":
            return False
        word = _LETTERS().match(text, mark.end())
        if word is None or word[0].lower() not in _LEADING_ELISIONS:
            return word is None and not opens_quotation(text, mark.start(), is_quoted=True)
    return False
