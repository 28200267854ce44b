"""English cue words for contrast, and the closed word sets whose members often contrast."""

from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from frontend.prominence.contrast.lexicon import CoarsePos
from frontend.prominence.information import hash_words


class Cue(IntEnum):
    """A cue word's class. From AND on, each is a connective, in order of increasing strength."""

    NONE = 0
    ARTICLE = auto()
    TITLE = auto()
    TO = auto()
    FOR = auto()
    OF = auto()
    ONE = auto()
    AS = auto()
    ONLY = auto()
    ALSO = auto()
    MORE = auto()
    RATHER = auto()
    NEGATIVE = auto()
    NO = auto()
    NOT = auto()
    AUXILIARY_NOT = auto()
    SAID = auto()
    FROM = auto()
    CHANGE = auto()
    EXPECT = auto()
    PREFER = auto()
    EITHER = auto()
    NEITHER = auto()
    CORRECTION = auto()
    AND = auto()
    BECAUSE = auto()
    IF = auto()
    NOR = auto()
    OR = auto()
    THOUGH = auto()
    WHILE = auto()
    BUT = auto()
    THAN = auto()
    UNLIKE = auto()
    BARE_NOT = auto()  # a chunk-initial "not", as in "tea, not coffee"
    INSTEAD = auto()  # also "rather than"


AUXILIARIES = {
    "be": "be am is are was were been being isn't aren't wasn't weren't ain't",
    "do": "do does did don't doesn't didn't",
    "have": "have has had haven't hasn't hadn't",
    "can": "can could can't cannot couldn't",
    "will": "will would shall won't wouldn't shan't",
    "should": "should shouldn't",
    "must": "must mustn't",
}
PRONOUNS = {
    "i": "i me my mine myself i'm i'll i've i'd",
    "you": "you your yours yourself you're you'll you've you'd",
    "he": "he him his himself he's he'll he'd",
    "she": "she her hers herself she's she'll she'd",
    "we": "we us our ours ourselves we're we'll we've we'd",
    "they": "they them their theirs themselves they're they'll they've they'd",
}
FORMS_BY_STEM = AUXILIARIES | PRONOUNS | {"it": "it its it's that's it'll", "a": "a an the"}
NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "mis", "anti")
COMMON_SUFFIXES = ("ing", "ly", "ed", "ion")

WORDS_BY_CUE = {
    Cue.ARTICLE: "a an the",
    Cue.TITLE: "mister missus miss ms doctor sir saint",
    Cue.TO: "to into",
    Cue.FOR: "for with over",
    Cue.OF: "of",
    Cue.ONE: "one ones",
    Cue.AS: "as",
    Cue.ONLY: "only just merely simply",
    Cue.ALSO: "also too",
    Cue.MORE: "more less fewer better worse",
    Cue.RATHER: "rather sooner",
    Cue.NEGATIVE: "nothing nobody none hardly scarcely without",
    Cue.NO: "no nope nay",
    Cue.NOT: "not never",
    Cue.AUXILIARY_NOT: " ".join(
        form for form in " ".join(AUXILIARIES.values()).split() if form.endswith(("n't", "not"))
    ),
    Cue.SAID: "said replied cried answered exclaimed",
    Cue.FROM: "from",
    Cue.CHANGE: "change changes changed changing switch switches switched switching replace "
    "replaces replaced replacing swap swapped traded exchanged moved shifted shift turned rose "
    "risen fell fallen dropped increased decreased reduced raised cut grew grown converted "
    "postponed migrated upgraded jumped climbed mistook mistaken",
    Cue.EXPECT: "want wants wanted expect expected meant thought hoped planned intended promised "
    "supposed ordered asked used looks looked seems seemed predicted assumed claimed",
    Cue.PREFER: "prefer prefers preferred preferring preferable value values choose chooses "
    "chose chosen favour favours favoured favor favors favored outnumber outnumbered outweigh "
    "outweighs",
    Cue.EITHER: "either whether which",
    Cue.NEITHER: "neither both between",
    Cue.CORRECTION: "actually sorry mean wait wrong correction contrary however contrast",
    Cue.AND: "and",
    Cue.BECAUSE: "because when until unless where who",
    Cue.IF: "if",
    Cue.NOR: "nor",
    Cue.OR: "or",
    Cue.THOUGH: "though although",
    Cue.WHILE: "while whilst whereas",
    Cue.BUT: "but yet",
    Cue.THAN: "than",
    Cue.UNLIKE: "unlike versus vs opposed compared",
    Cue.INSTEAD: "instead",
}

CLOSED_SETS = [
    (CoarsePos.NOUN, " ".join(PRONOUNS.values())),
    (CoarsePos.QUANTITY | CoarsePos.ADJECTIVE, "this that these those"),
    (CoarsePos.QUANTITY, "some others other another all many few most none one half several"),
    (CoarsePos.QUANTITY, "more less fewer much little"),
    (CoarsePos.ADJECTIVE, "first second third fourth fifth sixth last next former latter previous"),
    (CoarsePos.ADVERB, "today tomorrow yesterday tonight now then later once"),
    (CoarsePos.ADVERB, "here there home abroad indoors outdoors upstairs downstairs"),
    (CoarsePos.ADVERB, "always never sometimes often rarely seldom usually"),
    (CoarsePos.NOUN, "monday tuesday wednesday thursday friday saturday sunday mondays fridays "
     "saturdays sundays weekdays weekends"),
    (CoarsePos.NOUN, "january february march april may june july august september october "
     "november december spring summer autumn winter"),
    (CoarsePos.NOUN, "morning afternoon evening night day noon midnight week month year hours "
     "minutes seconds days weeks months years"),
    (CoarsePos.ADJECTIVE, "red green blue yellow black white brown grey gray pink purple orange "
     "silver gold"),
    (CoarsePos.ADJECTIVE, "north south east west northern southern eastern western left right "
     "front back top bottom upper lower"),
    (CoarsePos.NOUN, "mother father sister brother son daughter wife husband uncle aunt cousin "
     "niece nephew man woman men women boy girl boys girls parents children adults"),
    (CoarsePos.PREPOSITION, "up down in out on off over under above below before after behind "
     "with without for against inside outside near beside towards away onto"),
    (CoarsePos.PARTICLE, WORDS_BY_CUE[Cue.TITLE]),
    (CoarsePos.PARTICLE, "yes no maybe"),
    (CoarsePos.PARTICLE, "what who where when why how whether"),
    (CoarsePos.QUANTITY, "zero two three four five six seven eight nine ten eleven twelve thirteen "
     "fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty "
     "seventy eighty ninety hundred thousand million billion"),
]  # fmt: skip
PRONOUN_SET, DEMONSTRATIVE_SET = 1, 2


class CueTable(NamedTuple):
    """The word lists as arrays, sorted by word hash. Row 0 represents all other words."""

    keys: np.ndarray
    cues: np.ndarray
    closed_sets: np.ndarray
    """0, or 1 + an index into CLOSED_SETS."""
    coarse_pos: np.ndarray
    stems: np.ndarray
    """0, or the hash of the word's stem in FORMS_BY_STEM."""


@cache
def build_cue_table() -> CueTable:
    cues = {word: cue for cue, words in WORDS_BY_CUE.items() for word in words.split()}
    sets = {word: n for n, (_, words) in enumerate(CLOSED_SETS, 1) for word in words.split()}
    stems = {word: stem for stem, words in FORMS_BY_STEM.items() for word in words.split()}
    words = ["", *cues | sets | stems]
    keys, set_numbers = hash_words(words), np.array([sets.get(word, 0) for word in words])
    columns = (
        keys,
        np.array([cues.get(word, Cue.NONE) for word in words]),
        set_numbers,
        np.array([0, *(coarse_pos for coarse_pos, _ in CLOSED_SETS)], np.uint8)[set_numbers],
        hash_words(stems.get(word, "") for word in words),
    )
    return CueTable(*(column[keys.argsort()] for column in columns))
