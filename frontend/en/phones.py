"""Festival's phone set for American English."""

from frontend.en.ipa import EN_US_IPA_RULES
from frontend.language import PhoneSet

_CONSONANTS = (
    "b", "ch", "d", "dh", "f", "g", "hh", "jh", "k", "l", "m", "n",
    "ng", "p", "r", "s", "sh", "t", "th", "v", "w", "y", "z", "zh",
)  # fmt: skip
# The onset clusters of Festival's lexicon, with which the stock voice was trained.
_CLUSTERS = {
    "b": "l r w y", "d": "r w y", "f": "l r y", "g": "l r w y", "hh": "l r w y", "k": "l r w y",
    "l": "y", "m": "r y", "n": "y", "p": "l r w y", "s": "f k l m n p r t v w", "s k": "l r w y",
    "s p": "l r y", "s t": "r", "sh": "l m n r w", "t": "r w y", "th": "r w", "v": "l r y",
    "z": "l w",
}  # fmt: skip
# The IPA symbols that are nearest to each phone.
_IPA_SYMBOLS = {
    "aa": "ɑ ɒ a ɶ", "ae": "æ", "ah": "ʌ ɤ ɐ", "ao": "ɔ", "aw": "aʊ aw ɑʊ æʊ", "ax": "ə ɘ ɵ",
    "ay": "aɪ aj ai ɑɪ ʌɪ", "eh": "ɛ e", "er": "ɝ ɚ ɜ ɜr ər ɝr ø œ ɞ r̩", "ey": "eɪ ej ei ɛɪ",
    "ih": "ɪ ɨ ᵻ ɩ", "iy": "i y", "ow": "oʊ əʊ ow ou o", "oy": "ɔɪ ɔj oɪ ɔi", "uh": "ʊ ʏ ᵿ ɷ",
    "uw": "u ʉ ɯ", "ih r": "ɪər", "eh r": "ɛər eər ɛə eə", "uh r": "ʊər", "ao r": "or",
    "ax l": "l̩ əl̩", "ax m": "m̩ əm̩", "ax n": "n̩ ən̩", "ax ng": "ŋ̍ ŋ̩", "n y": "ɲ", "t s": "ʦ",
    "d z": "ʣ", "b": "b ɓ ʙ", "ch": "tʃ ʧ tɕ ʨ", "d": "d ɖ ɗ ɾ", "dh": "ð", "f": "f ɸ",
    "g": "g ɡ ɟ ɣ ɢ ɠ ʛ ʄ", "hh": "h ɦ ç ħ ʜ ʕ ʢ", "jh": "dʒ ʤ dʑ ʥ", "k": "k c x χ q ǃ ǂ ǁ",
    "l": "l ʎ ɬ ɭ ɮ ʟ ɺ", "m": "m ɱ", "n": "n ɳ", "ng": "ŋ ɴ", "p": "p ʘ", "r": "r ɽ", "s": "s",
    "sh": "ʃ ʂ ɕ ɧ", "t": "t ɾ ʔ ʈ ʡ ǀ", "th": "θ", "v": "v β ʋ ⱱ", "w": "w ʍ ɥ ɰ", "y": "j ʝ",
    "z": "z", "zh": "ʒ ʐ ʑ",
}  # fmt: skip

EN_US_PHONES = PhoneSet(
    name="radio",
    vowels=(
        "aa", "ae", "ah", "ao", "aw", "ax", "ay", "eh",
        "er", "ey", "ih", "iy", "ow", "oy", "uh", "uw",
    ),
    consonants=_CONSONANTS,
    silences=("pau", "sil", "h#", "brth"),
    # .utt files and the stock voice's questions have these.
    rare_vowels=("axr", "el", "em", "en", "ix"),
    rare_consonants=("dx", "hv", "nx"),
    onsets=frozenset(
        [(phone,) for phone in _CONSONANTS if phone != "ng"]
        + [(*start.split(), last) for start, ends in _CLUSTERS.items() for last in ends.split()]
    ),
    full_vowels={"ax": "ah"},
    aliases={
        "axr": "er", "ix": "ih", "ux": "uw", "el": "ax l", "em": "ax m", "en": "ax n", "dx": "t",
        "nx": "n", "h": "hh", "hv": "hh", "wh": "w",
    },
    ipa_symbols=_IPA_SYMBOLS,
    # A bare "e" is the vowel of "bed" in British dictionaries, but that is never long or final.
    ipa_substitutions=(
        ("[ɹɻʁʀ˞ʳʴ]", "r"), ("ɫ", "l"), ("ᵊ", "ə"), (r"e(?:[ː:]|(?=[/\]]?$))", "eɪ"),
    ),
    ipa_rules=EN_US_IPA_RULES,
    ipa_spellings={"er0": "ɚ", "g": "ɡ", "r": "ɹ"},
)  # fmt: skip
