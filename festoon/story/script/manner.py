"""Manners of speech, such as "whispered": their keywords and their synthesis controls."""

import re
from typing import NamedTuple

from festoon_core.wordlists import parse_word_set


class Manner(NamedTuple):
    decibels: float
    """Applied after loudness normalization."""
    controls: dict[str, float]


MANNERS = {
    "whispered": Manner(-6, {"pitch_range": 0.6, "breathiness": 0.8}),
    "shouted": Manner(4, {"semitones": 2.5, "pitch_range": 1.25, "tilt": 4}),
    "soft": Manner(-3, {"semitones": -0.5, "pitch_range": 0.8, "tilt": -2, "breathiness": 0.15}),
    "angry": Manner(2, {"speed": 1.04, "tilt": 3, "roughness": 0.15}),
    "sad": Manner(-1, {"speed": 0.9, "semitones": -1, "pitch_range": 0.7}),
    "afraid": Manner(0, {"semitones": 1, "tremor": 0.6}),
    "excited": Manner(1, {"speed": 1.06, "semitones": 1.5, "pitch_range": 1.3}),
    "quick": Manner(0, {"speed": 1.15}),
    "slow": Manner(0, {"speed": 0.85}),
}
MANNER_KEYWORDS = {
    "whispered": "whispered whispers whispering whisper breathed hissed",
    "shouted": """shouted shouts shouting shout yelled yells screamed screams screaming shrieked
        roared bellowed bawled thundered screeched loudly loud""",
    "soft": "murmured muttered mumbled softly quietly faintly gently low undertone",
    "angry": "growled snarled snapped angrily furiously fiercely indignantly angry",
    "sad": "sighed sobbed moaned sadly mournfully sorrowfully wearily gloomily melancholy",
    "afraid": "stammered faltered quavered whimpered tremulously fearfully nervously trembling",
    "excited": "eagerly excitedly joyfully gaily merrily delightedly triumphantly",
    "quick": "hastily hurriedly quickly rapidly breathlessly",
    "slow": "slowly drawled sleepily drowsily",
}
CLAUSE_BOUNDARY = re.compile(r"[,;:]| (?:and|as|but|while|when|who|for|that|then) ")
NEGATIONS = parse_word_set("not never without no")


def detect_manner(tag_text: str, verb: str) -> str | None:
    """Return the key in MANNERS that the clause of `verb`, or an adverbial after it, selects."""
    before, _, after = " ".join(tag_text.lower().split()).partition(verb) if verb else ("", "", "")
    after = re.sub(r", (?=in |with |(?:very |rather )?\w+ly\b)", " ", after)
    before, after = CLAUSE_BOUNDARY.split(before)[-1], CLAUSE_BOUNDARY.split(after)[0]
    words = set(re.findall(r"[a-z]+", " ".join([*before.split()[-2:], verb, after])))
    if words & NEGATIONS:
        return None
    return next((name for name, text in MANNER_KEYWORDS.items() if words & {*text.split()}), None)
