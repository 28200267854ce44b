"""The readings of IPA segments as the Montreal Forced Aligner's English dictionaries use them.

Those write allophones, merge "cot" with "caught", and mark no stress.
"""

from frontend.language import IpaRule

_BACK_VOWEL = "_ (?:[ʉuʊəɚɝɜoɔɑɒɐʌ]|.*\u0329)"
_PALATALS = {
    "bʲ": "b", "fʲ": "f", "mʲ": "m", "pʲ": "p", "vʲ": "v", "cʰ?": "k", "ɟ": "g", "ɲ": "n",
    "c\u0327": "hh", "ʎ": "l", "[tʈ]ʲ": "t", "dʲ": "d",
}  # fmt: skip
_LABIALS = {"[ck]ʷ": "k", "[ɟɡg]ʷ": "g", "pʷ": "p", "[tʈ]ʷ": "t"}

EN_US_IPA_RULES = (
    IpaRule("ɾʲ", "t | d | t y | d y"),
    IpaRule("ɾ\u0303", "n | n t"),
    IpaRule("ɾ", "t | d | r"),
    IpaRule("ʔ", "t | d | "),
    IpaRule("t\u032a", "th | t"),
    IpaRule("d\u032a", "dh | d"),
    IpaRule("ɱ", "m | n"),
    IpaRule("m", "m | n", "_ [fv]"),
    IpaRule("ŋ", "ng | n", "_ [kɡg]"),
    IpaRule("ɲ", "ng | n", "_ [cɟ]"),
    IpaRule("ʋ", "v | w"),
    IpaRule("kp", "p | k p | k w"),
    # A palatal has absorbed a /j/ before a back vowel. American English drops that after alveolars.
    IpaRule("[tʈ]ʲ", "t | t y", "_ ʉ"),
    IpaRule("dʲ", "d | d y", "_ ʉ"),
    IpaRule("ʎ", "l | l y", "_ ʉ"),
    *(IpaRule(ipa, f"{phone} y | {phone}", _BACK_VOWEL) for ipa, phone in _PALATALS.items()),
    IpaRule("ɲ", "n | n y | ng"),
    *(IpaRule(ipa, f"{phone} | {phone} y") for ipa, phone in _PALATALS.items()),
    *(IpaRule(ipa, phone, "_ w") for ipa, phone in _LABIALS.items()),
    *(IpaRule(ipa, f"{phone} w | {phone}") for ipa, phone in _LABIALS.items()),
    IpaRule("n\u0329", "ax n | ih n | n"),
    IpaRule("m\u0329", "ax m | ah m | m"),
    IpaRule("[lɫ]\u0329", "ax l | uh l | l"),
    # Festival's "er" is a vowel and /r/ together, and follows a diphthong as a syllable.
    IpaRule("ə", "ax | er | ah", "_ ɹ"),
    IpaRule("[ɹr]", " | r", "ɜː? _"),
    IpaRule("[ɹr]", "r | ", "[əɚɝ] _"),
    IpaRule("[ɹr]", "r | er", "(?:a[jwɪʊ]|ɔ[jɪ]) _"),
    IpaRule("ə", "ax | ah | er"),
    IpaRule("ɐ", "ah1 | ax"),
    IpaRule("ɚ", "er0"),
    IpaRule("ɝ|ɜː", "er1"),
    IpaRule("ɜ", "er | eh"),
    IpaRule("ɒ", "ao | aa", "_ ɹ"),
    IpaRule("ɒː", "ao1 | aa1"),
    IpaRule("[ɒɑ]", "aa | ao"),
    IpaRule("ɑː", "aa1 | ao1"),
    IpaRule("ɔ", "ao | aa"),
    IpaRule("a", "aa | ae | ax"),
    IpaRule("aː", "aa | ae"),
    IpaRule("e", "eh | ey", "_ ."),
    IpaRule("e", "ey | eh"),
    IpaRule("ɛː", "eh | eh r", "_ ɹ"),
    IpaRule("ɛː", "eh r | eh | er"),
    IpaRule("iː", "iy1"),
    IpaRule("i", "iy0"),
    IpaRule("ɪ", "ih0"),
    IpaRule("[ʉu]ː", "uw1"),
    IpaRule("əw", "ow"),
)
