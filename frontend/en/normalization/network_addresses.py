"""URLs, email addresses, file names and paths."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.letters import say_letters
from frontend.en.normalization.number_words import say_digits
from frontend.en.normalization.rules import rule, spell_letters
from frontend.en.normalization.symbols import SYMBOL_NAMES
from frontend.text.patterns import LATIN, LETTER, WORD_END, compile_lazily

_DOMAINS_AND_EXTENSIONS = parse_word_set("""
    com org net edu gov mil int info biz io ai app dev co uk ca de fr es eu au nz jp cn ru br ch nl
    se dk fi pl kr mx za ie tv fm ly gg xyz tech online site blog store cloud
    txt pdf doc docx xls xlsx ppt pptx csv tsv json xml html htm css js ts py cpp java rs sh md rst
    yml yaml toml ini cfg conf log exe dll zip tar gz png jpg jpeg gif svg wav mp3 mp4 ogg php scm
""")  # fmt: skip
_SPELLED_WORDS = parse_word_set("io ai uk us ca de es eu au ie url api usr etc ui id ini exe")
_SHORT_WORDS = parse_word_set("an as at be by co do go if in is it me my no of on or so to up we")
_ADDRESS_PART = compile_lazily(rf"[0-9]+|[A-Z]+(?![a-z])|[A-Z]?(?:(?![A-Z]){LETTER})+|.")

_LABEL = rf"[0-9{LATIN}][-_0-9{LATIN}]{{0,62}}+"
_PATH_CHARACTER = rf"[-0-9{LATIN}._~:/?#@!$&*+,;=%\\]"
_PATH = rf"{_PATH_CHARACTER}*[0-9{LATIN}/=#_]"


def say_address(written: str) -> str:
    """Say every character of `written`: words as words, digits singly and symbols by name."""
    parts = _ADDRESS_PART().findall(written)
    return " ".join(map(_say_address_part, parts, ["", *parts], strict=False))


def _say_address_part(part: str, before: str) -> str:
    if part.isdecimal():
        return say_digits(part)
    if not part.isalpha():
        return SYMBOL_NAMES[part]
    if part in _SHORT_WORDS and (before != "." or part in ("co", "me")):
        return part
    return spell_letters(part) if part in _SPELLED_WORDS else say_letters(part, 2)


@rule(rf"[0-9{LATIN}][-0-9{LATIN}._%+&]{{0,63}}+@{_LABEL}(?:\.{_LABEL})++(?:/{_PATH})?")
def expand_email_address(match: RuleMatch) -> str:
    return say_address(match[0])


@rule(rf"(?:[A-Za-z]{{2,8}}://|(?ai:www)\.|mailto:){_PATH}")
def expand_url(match: RuleMatch) -> str:
    return say_address(match[0])


@rule(rf"({_LABEL}(?:\.{_LABEL}){{1,8}}+)((?::[0-9]{{2,5}})?(?:/{_PATH}|/|\?\w+={_PATH})?)")
def expand_domain_or_filename(match: RuleMatch) -> str | None:
    """Require a known suffix, so that a missing space after a full stop does not match."""
    labels = match[1].split(".")
    if labels[0].isdigit() and len(labels) == 2 and len(labels[1]) < 3:
        return None
    suffixes = [label.lower() if not label.istitle() else "" for label in labels[1:]]
    is_country = len(labels[0]) > 2 and len(labels[-1]) == 2 and labels[-1].islower()
    is_country = is_country and labels[-1].isalpha() and labels[-1] not in _SHORT_WORDS | {"he"}
    has_known_suffix = is_country or _DOMAINS_AND_EXTENSIONS.intersection(suffixes)
    return say_address(match[0]) if has_known_suffix else None


@rule(
    rf"(?:[A-Za-z]:[\\/]|\\\\|(?<![\w/)])(?:~|\.\.?)/|(?<![^\s(\"'])/(?=[\w.-]+[/.]\w)){_PATH}"
    rf"|\*?(?<![\w.,!?\"')])\.(?:[a-z][a-z0-9]{{1,12}}|NET){WORD_END}"
)
def expand_path(match: RuleMatch) -> str:
    return say_address(match[0])
