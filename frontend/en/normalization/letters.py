"""Alphabetic tokens: uppercase words, acronyms, initials, single letters and prefixes."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import SENTENCE_OPENERS, RuleMatch, opens_sentence
from frontend.en.normalization.rules import Dot, rule, spell_letters
from frontend.en.pronunciation.dictionary import is_known_word
from frontend.en.pronunciation.sounds import find_expressive_syllables
from frontend.text.patterns import GAP, LETTER, WORD_END, compile_lazily

_INITIALISMS = parse_word_set("""
    ABC ACLU ADHD AI AOL API APR ASAP ATM BA BCE CE CEO CIA CIO COO DIY DUI EDT EPA ESL ESP EST ETA
    EU EV FAA FAQ FDA FYI HIV IBM ICU IEEE IMF IOU IP IPA IPO IQ IRA IRS ISBN ISP IV MBA MIT NAACP
    NBA NCAA NYU OECD OK OS RIP ROI SUV UAE UCLA UFO UI UK UN URL USA USB USDA USSR UTC UV VIP YMCA
    AARP AMA DOB IDE OT POW SOS
""")  # fmt: skip
_INITIALISMS_UNLESS_ALL_CAPS = parse_word_set("AD AM DA ID LA ER MIA")
_INITIALISMS_AS_NOUNS = parse_word_set("IT US WHO SAT ACT MA PA LED UPS OR MO")
_INTERJECTION = compile_lazily(
    r"(?ai:h+m+|m+h?m+|s+h+|ps+t|pf+t?|ts+k|g?r{2,}|br{2,}|z{2,}|s{3,}|hmph|nth)"
)
_PRONOUNCEABLE = compile_lazily(
    r"(?:[^aeiou]|[bcfgp][lr]|[dtw]r|[cpstw]h|s[cklmnptw]|s[cpt]r|spl|thr|shr|kn|[dt]w|sch|chr)?"
    r"(?:[aeiouy]{1,3}[^aeiouy]{1,3})*[aeiouy]{1,3}"
    r"(?:[^aeiouy]|ck|ng|[cstp]h|[lmnrs][bcdfgklmnpst]|[cfpx]t|w[dkln]|gh|ght|tch|ff|zz)?s?"
)
_VOWEL = compile_lazily(r"(?ai:[aeiouy]|[^\x00-\x7f])")
_CAMEL_CASE_PART = compile_lazily(r"[A-ZÀ-Þ]+(?![a-zß-ÿ])|[A-ZÀ-Þ]?[^A-ZÀ-Þ]+")
_NAME_PREFIX = compile_lazily(r"(?:Ma?c|Fitz|D[aeiu]|L[ae]|Van)[A-Z][a-z]+")
_NEIGHBOR_WORD = compile_lazily(rf"{LETTER}{{2,}}")
_BEFORE_LETTER_NAMES = parse_word_set("""
    plan vitamin grade type class group option section exhibit appendix figure table part point
    letter row block series team model hepatitis an
""")  # fmt: skip
_MAX_CHECKED_LETTERS = 30
_ALLITERATIVE_COMPOUNDS = parse_word_set("""
    b-boy c-clamp c-class c-clef d-day e-edition f-flat p-plate s-series s-shaped s-shape t-test
""")  # fmt: skip
_BEFORE_INITIALS = parse_word_set("a the mr mrs ms miss dr lord lady")
_SHORT_EXCLAMATIONS = parse_word_set("be ha ho me oh")
_HYPHENATED_LETTER = compile_lazily(r"\b[a-z]-$")


def say_letters(letters: str, max_spelled_length: int) -> str:
    """Say part of a code or an address, spelling `letters` if short or unpronounceable."""
    if len(letters) <= max_spelled_length or not _VOWEL().search(letters):
        return spell_letters(letters)
    if letters.isupper():
        return _say_uppercase(letters, is_all_caps=False)
    is_word = len(letters) > 3 or is_known_word(letters) or _is_pronounceable(letters)
    return letters if is_word else spell_letters(letters)


def _is_pronounceable(letters: str) -> bool:
    if len(letters) > _MAX_CHECKED_LETTERS or not letters.isascii():
        return True
    return bool(_PRONOUNCEABLE().fullmatch(letters.lower()))


def _say_uppercase(letters: str, is_all_caps: bool) -> str:
    if letters in _INITIALISMS or (letters in _INITIALISMS_UNLESS_ALL_CAPS and not is_all_caps):
        return spell_letters(letters)
    if not _VOWEL().search(letters):
        is_word = len(letters) > 2 and bool(_INTERJECTION().fullmatch(letters))
    elif len(letters) <= 3:
        is_word = _is_pronounceable(letters) and (is_all_caps or is_known_word(letters))
    else:
        is_word = _is_pronounceable(letters) or len(letters) > 5 or is_known_word(letters)
    return letters if is_word else spell_letters(letters)


def _is_in_all_caps_text(match: RuleMatch) -> bool:
    """Return whether `match` has an uppercase neighbor or is a one-word exclamation."""
    before = _NEIGHBOR_WORD().findall(match.text_before)[-1:]
    after = _NEIGHBOR_WORD().findall(match.text_after)[:1]
    is_exclamation = opens_sentence(match.word_before) and match.text_after.startswith(("!", "?"))
    if match[0] == "AM" and "I" in (match.word_before, match.word_after):
        return True
    return is_exclamation or any(
        word.isupper() and word not in _INITIALISMS and _is_pronounceable(word)
        for word in before + after
    )


def _is_noun(match: RuleMatch) -> bool:
    """Distinguish "the US" and "IT staff" from a stressed pronoun: "one of US"."""
    if match.word_before.lower() in ("the", "a", "an", "in", "our", "your", "his", "her", "my"):
        return True
    after = match.word_after
    is_function_word = after.title() in SENTENCE_OPENERS or after in ("all", "out", "up", "too")
    return match[0] in ("IT", "US") and after != "" and not is_function_word


def _append_suffix(spoken: str, suffix: str) -> str:
    """Append `suffix` to the last word, before the period that marks a spelled letter."""
    return f"{spoken[:-1]}{suffix}." if spoken.endswith(".") else spoken + suffix


@rule(
    rf"[A-Za-z](?:\.[A-Za-z]){{1,7}}(?:(?<=[A-Z])|(?=\.)){WORD_END}|Ph\.? ?D{WORD_END}", Dot.LEADING
)
def expand_dotted_letters(match: RuleMatch) -> str:
    return spell_letters(match[0])


@rule(rf"[A-Z](?= ?\.{GAP}?[A-Z])", Dot.LEADING)
def expand_initial(match: RuleMatch) -> str | None:
    """Spell the J of "J. Smith", but not a sentence-final letter: "So do I. Tom agreed"."""
    before = match.word_before
    if before.lower() in _BEFORE_LETTER_NAMES:
        return None
    follows_initial = len(before) == 2 and before[0].isupper() and before[1] == "."
    precedes_initial = match.text_after.replace(" ", "")[2:3] == "."
    if match[0] == "I" and not (follows_initial or precedes_initial or match.follows_name):
        return None
    return spell_letters(match[0])


@rule(rf"({LETTER})('s)?{WORD_END}(?!'{LETTER})")
def expand_single_letter(match: RuleMatch) -> str:
    letter, suffix = match[1], match[2] or ""
    if not suffix and not _is_letter_name(match):
        return letter
    return _append_suffix(spell_letters(letter), suffix)


def _is_letter_name(match: RuleMatch) -> bool:
    letter, after = match[0], match.text_after
    if letter in "IO" or not letter.isascii() or (letter in "dotyDT" and after.startswith("'")):
        return False
    before = match.word_before
    if letter == "i":
        return after.lstrip(" ")[:1] in ("=", "+", "<", ">")
    if letter not in "aA":
        return True
    if after[:1] in [*".,;:)?!+/&"] or after.lstrip(" ")[:1] in [*"=<>+×"]:
        return not after.startswith("..")
    following = match.word_after
    if letter == "a":
        return following in ("b", "and", "or")
    if following in ("B", "C") and not before.isupper() and after[2:3] != "-":
        return True
    if after[:1] == "-":
        return not after[1:].partition(" ")[0].endswith(("ing", "ING"))
    if before.lower() in _BEFORE_LETTER_NAMES and not before.isupper():
        return True
    is_mid_sentence = before[-1:].islower() and not match.text_before.endswith(("'", '"'))
    is_isolated_capital = is_mid_sentence and not following[:1].isupper()
    return is_isolated_capital or following in ("and", "or", "is", "to")


@rule(
    rf"(?ai:(?:co|re|pre|de|un|non|ex|bi|a)-(?=[a-z]{{3}})|to-(?=day|night|morrow)){LETTER}++"
    rf"(?:'s)?{WORD_END}"
)
def join_prefixed_word(match: RuleMatch) -> str | None:
    """Join "co-operate" and "to-day" into one word each."""
    joined = match[0].replace("-", "")
    is_respelling = not match[0].lower().startswith(("re-", "a-", "ex-")) or match[0][3] == "e"
    return joined if is_respelling and not joined.isupper() and is_known_word(joined) else None


@rule(r"(?ai:([a-z]{1,5})(-|[—–…] ?|-- ?|\.\.\. ?)(?=((?:[a-z]{1,5}\2){0,6})([a-z]{2,})))")
def expand_stammer(match: RuleMatch) -> str | None:
    """Mark each fragment of "w-wh-what" with a hyphen, so that it is sounded and not spelled."""
    fragment, separator, repeats, word = (group.lower() for group in match.groups())
    if repeats and not word.startswith(fragment):  # "b-b-big-eyed"
        word = next((part for part in repeats.split(separator) if part != fragment), "")
    if word == fragment or not word.startswith(fragment) or not _VOWEL().search(word):
        return None
    before = match.text_before.lower()
    is_repeated = repeats.startswith(fragment + separator) or before.endswith(fragment + separator)
    if len(fragment) == 1:
        is_word = _is_whole_letter(match, word, is_repeated)
    elif _VOWEL().search(fragment):  # "mu-mu-mummy", but not "no-no-not" or "tap-tap-tapping"
        is_common = fragment.title() in SENTENCE_OPENERS or fragment in _SHORT_EXCLAMATIONS
        is_syllable = is_repeated and separator == "-" and len(fragment) == 2 and not is_common
        is_word = is_known_word(fragment) and not is_syllable
    else:
        is_word = _is_expressive(fragment)
    return None if is_word else f"{match[1]}-"


def _is_whole_letter(match: RuleMatch, word: str, is_repeated: bool) -> bool:
    """Return whether the letter of `match` is a word or a letter's name, before `word`."""
    letter, is_hyphenated = match[1].lower(), match[2] == "-"
    if letter in "aio" and (not is_hyphenated or (match[1] == "I" and is_repeated)):
        return True
    if is_repeated:
        return False
    before = match.word_before.lower().rstrip(".")
    is_initial = match[1].isupper() and not is_hyphenated and before in _BEFORE_INITIALS
    return (
        is_initial
        or before in _BEFORE_LETTER_NAMES
        or bool(_HYPHENATED_LETTER().search(match.text_before.lower()))  # "B-O-B—Bob"
        or f"{letter}-{word}" in _ALLITERATIVE_COMPOUNDS
        or (letter in "aio" and word.endswith("ing"))
    )


def _is_expressive(letters: str) -> bool:
    """Return whether `letters` is a sound or an elongated word, and not an acronym or a numeral."""
    is_code = letters.isupper() and (
        len(letters) < 3
        or letters in _INITIALISMS
        or not letters.strip("IVXLC")
        or (len(letters) < 5 and letters.startswith(("AAA", "SS", "FF", "EEE", "RRR")))
    )
    return not is_code and bool(find_expressive_syllables(letters.lower()))


@rule(rf"({LETTER}++)((?:'{LETTER}++)*+)")
def expand_word(match: RuleMatch) -> str:
    letters, suffix = match.groups()
    if len(letters) == 1 or suffix.lower() not in ("", "'s") or _is_expressive(letters):
        return match[0]
    if letters.endswith("s") and letters[:-1].isupper() and len(letters) > 2:  # DVDs
        spoken = _say_uppercase(letters[:-1], is_all_caps=False)
        return _append_suffix(spoken, "'s" if spoken.endswith(".") else suffix or "s")
    if letters in _INITIALISMS_AS_NOUNS and _is_noun(match) and not _is_in_all_caps_text(match):
        return _append_suffix(spell_letters(letters), suffix)
    touches_ampersand = "&" in (match.text_before[-1:], match.text_after[:1])
    if letters.isupper() and len(letters) == 2 and touches_ampersand:  # AT&T
        return _append_suffix(spell_letters(letters), suffix)
    if letters.isupper():
        return _append_suffix(_say_uppercase(letters, _is_in_all_caps_text(match)), suffix)
    if not _VOWEL().search(letters):
        is_elided = match.text_after.startswith("'")
        is_word = is_elided or _INTERJECTION().fullmatch(letters)
        return match[0] if is_word else _append_suffix(spell_letters(letters), suffix)
    if letters == "iOS":  # the lexicon's Ios is an island
        return _append_suffix(spell_letters(letters.upper()), suffix)
    if letters[1:].islower() or _NAME_PREFIX().fullmatch(letters) or is_known_word(letters):
        return match[0]
    parts = _CAMEL_CASE_PART().findall(letters)
    return _append_suffix(" ".join(say_letters(part, 1) for part in parts), suffix)
