"""The front end's data model. Each stage sets its own fields of `Word` and `Utterance`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np

type Emphasis = Literal["0", "A", "B"]
type Seconds = float
type Pronunciation = tuple[LexicalSyllable, ...]


class LexicalSyllable(NamedTuple):
    """Phone names and the lexical stress: 0 none, 1 primary, 2 secondary."""

    phones: tuple[str, ...]
    stress: int


def find_strongest_syllable(syllables: Pronunciation) -> int:
    """Return the index of the first primary stress, else of the first secondary stress, else 0."""
    stresses = [syllable.stress for syllable in syllables]
    return next((stresses.index(stress) for stress in (1, 2) if stress in stresses), 0)


class Boundary(IntEnum):
    """The phrase break after a word: Festival's NB, B and BB."""

    NONE = 0
    MINOR = 1
    MAJOR = 2


TYPICAL_HERTZ = 170.0
MAX_SEMITONES = 36.0


class Delivery(NamedTuple):
    """A word's prosody and voice settings from markup. Synthesis applies them; labels omit them."""

    rate: float = 1.0
    semitones: float = 0.0
    decibels: float = 0.0
    voice: str | None = None
    """Space-separated names, in order of preference."""
    hertz: float = 0.0
    """The part of the pitch that does not scale with the voice's own."""

    def compute_semitones(self, voice_hertz: float) -> float:
        """Return the shift for a voice at `voice_hertz`; `semitones` is that at `TYPICAL_HERTZ`."""
        if not self.hertz:
            return self.semitones
        scale = 2 ** (self.semitones / 12) - self.hertz / TYPICAL_HERTZ
        return 12 * math.log2(max(scale + self.hertz / voice_hertz, 2 ** (-MAX_SEMITONES / 12)))


class Omission(NamedTuple):
    """Source text with no spoken form, such as an emoji, and its character offsets."""

    text: str
    start: int
    end: int


DEFAULT_DELIVERY = Delivery()


@dataclass(slots=True, eq=False)
class Word:
    """A spoken word. A token such as "$5" expands to several, which share their offsets."""

    text: str
    start: int = 0
    """With `end`, the character offsets of the source token in `Utterance.text`."""
    end: int = 0

    # Set by normalization and markup.
    sentence: int = 0
    """The index of the word's sentence in the utterance."""
    opening: str = ""
    """The punctuation before the word, in ASCII, with "--" for a dash."""
    punctuation: str = ""
    """The punctuation after the word, in the same notation."""
    quoted: bool = False
    spelled: bool = False
    """Whether the word is a letter, pronounced as its name."""
    span: int = 0
    """The emphatic span's ID: 0 for none, positive from markup, negative from contrast."""
    plain: bool = False
    """Whether markup disables emphasis."""
    role: str = ""
    """The Penn tag from markup that selects a pronunciation, or "SENSE_1" for the rarer one."""
    delivery: Delivery = DEFAULT_DELIVERY
    pause_seconds: Seconds | None = None
    """The duration from markup of the pause after the word; 0 suppresses the pause."""
    marks: tuple[str, ...] = ()
    """The names of the SSML marks directly before the word."""

    # Set by the tagger and parser.
    pos: str = ""
    """The Universal Dependencies part of speech."""
    tag: str = ""
    """The Penn Treebank tag."""
    head: int = -1
    """The index of the dependency head in `Utterance.words`; -1 for a root."""
    deprel: str = ""

    # Set by pronunciation, unless markup supplies the syllables.
    syllables: Pronunciation = ()
    guessed: bool = False
    """Whether the word is in no lexicon."""

    # Set by phrasing.
    break_probability: float = 0.0
    boundary: Boundary = Boundary.NONE
    tone: str = "NONE"
    """The boundary tone of the phrase that the word ends, such as "L-L%"."""
    pauses: int = 0
    """The number of pause segments after the word."""

    # Set by prominence.
    accent: bool = False
    accent_probability: float = 0.0
    uncertainty: float = 0.0
    """In [0, 1]: 0 where the accent model is certain, 1 where it is evenly split."""
    prominence: int = 0
    nuclear: bool = False
    emphasis: Emphasis = "0"
    accented_syllables: tuple[int, ...] | None = None
    """The accented syllables' indices from a .utt file; None to accent the strongest syllable."""


@dataclass(slots=True, eq=False)
class Utterance:
    """One or more sentences that become one label file."""

    text: str
    words: list[Word]
    id: str = ""
    contrasts: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of indices into `words`."""
    omissions: list[Omission] = field(default_factory=list)
    leading_pauses: int = 1
    leading_pause_seconds: Seconds | None = None
    final_marks: tuple[str, ...] = ()
    """The names of the SSML marks after the last word."""
    phone_ends: list[Seconds] | None = None
    """The end time of each segment, pauses included, from an alignment or a .utt file."""
    offset: int = 0
    """The character offset of `text` in its document."""
    word_features: np.ndarray | None = field(default=None, repr=False)
    """(words, features): the accent predictor's inputs, stored for the labels."""
    previous: Utterance | None = field(default=None, repr=False)
    """The preceding sentence of the document."""


def flatten_words(utterances: Iterable[Utterance]) -> list[Word]:
    """Return the words of all `utterances`, in order."""
    return [word for utterance in utterances for word in utterance.words]
