"""English letter names, and the conversion of accented spellings to ASCII."""

import re
import unicodedata

from frontend.pronunciation.syllables import Phones, demote_stress

LETTER_NAMES = {
    "a": "ey1", "b": "b iy1", "c": "s iy1", "d": "d iy1", "e": "iy1", "f": "eh1 f", "g": "jh iy1",
    "h": "ey1 ch", "i": "ay1", "j": "jh ey1", "k": "k ey1", "l": "eh1 l", "m": "eh1 m",
    "n": "eh1 n", "o": "ow1", "p": "p iy1", "q": "k y uw1", "r": "aa1 r", "s": "eh1 s",
    "t": "t iy1", "u": "y uw1", "v": "v iy1", "w": "d ah1 b ax0 l y uw0", "x": "eh1 k s",
    "y": "w ay1", "z": "z iy1",
}  # fmt: skip

# Latin letters that have no Unicode decomposition into a base letter and a diacritic.
_ASCII_EQUIVALENTS = str.maketrans({
    "æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i",
    "ħ": "h", "ŋ": "ng", "ə": "e",
})  # fmt: skip

# English spellings of the sounds that diacritics indicate.
_DIACRITIC_RESPELLINGS = (
    ("ée?(?=s?$)", "ay"), ("(?<=\\w\\w)èd$", "id"), ("ñ", "ny"), ("ç", "ss"), ("[šśş]", "sh"),
    ("[čć]", "ch"), ("ž", "zh"),
)  # fmt: skip


def strip_diacritics(spelling: str) -> str:
    """Convert the folded `spelling` to ASCII, dropping letters of other scripts."""
    if spelling.isascii():
        return spelling
    decomposed = unicodedata.normalize("NFKD", spelling).translate(_ASCII_EQUIVALENTS)
    return decomposed.encode("ascii", "ignore").decode()


def anglicize_spelling(spelling: str) -> str:
    """Convert the folded `spelling` to a-z and apostrophes, respelling its diacritics."""
    if not spelling.isascii():
        for accented, plain in _DIACRITIC_RESPELLINGS:
            spelling = re.sub(accented, plain, spelling)
    return re.sub("[^a-z']", "", strip_diacritics(spelling))


def spell_out(spelling: str) -> Phones:
    """Return the letter names of `spelling`, with the primary stress on the last."""
    names = [tuple(LETTER_NAMES[letter].split()) for letter in spelling if letter in LETTER_NAMES]
    names[:-1] = map(demote_stress, names[:-1])
    return tuple(phone for name in names for phone in name)
