"""The questions that decision trees and feature matrices ask about a label."""

from dataclasses import dataclass, field

INTEGER_CAPTURE = r"(\d+)"
CAPTURE_DEFAULTS = {INTEGER_CAPTURE: -1.0, r"([\d\.]+)": -1.0, r"([-\d]+)": -50.0}
"""Each capture group that a numeric question may use, and its answer when no match is found."""
STOCK_NAMES = {
    "p1": "LL", "p2": "L", "p3": "C", "p4": "R", "p5": "RR", "p6": "Seg_Fw", "p7": "Seg_Bw",
    "a1": "L-Syl_Stress", "a2": "L-Syl_Accent", "a3": "L-Syl_Num-Segs",
    "b1": "C-Syl_Stress", "b2": "C-Syl_Accent", "b3": "C-Syl_Num-Segs",
    "b4": "Pos_C-Syl_in_C-Word(Fw)", "b5": "Pos_C-Syl_in_C-Word(Bw)",
    "b6": "Pos_C-Syl_in_C-Phrase(Fw)", "b7": "Pos_C-Syl_in_C-Phrase(Bw)",
    "b8": "Num-StressedSyl_before_C-Syl_in_C-Phrase",
    "b9": "Num-StressedSyl_after_C-Syl_in_C-Phrase",
    "b10": "Num-AccentedSyl_before_C-Syl_in_C-Phrase",
    "b11": "Num-AccentedSyl_after_C-Syl_in_C-Phrase",
    "b12": "Num-Syl_from_prev-StressedSyl", "b13": "Num-Syl_from_next-StressedSyl",
    "b14": "Num-Syl_from_prev-AccentedSyl", "b15": "Num-Syl_from_next-AccentedSyl",
    "b16": "C-Syl_Vowel",
    "c1": "R-Syl_Stress", "c2": "R-Syl_Accent", "c3": "R-Syl_Num-Segs",
    "d1": "L-Word_GPOS", "d2": "L-Word_Num-Syls", "e1": "C-Word_GPOS", "e2": "C-Word_Num-Syls",
    "e3": "Pos_C-Word_in_C-Phrase(Fw)", "e4": "Pos_C-Word_in_C-Phrase(Bw)",
    "e5": "Num-ContWord_before_C-Word_in_C-Phrase", "e6": "Num-ContWord_after_C-Word_in_C-Phrase",
    "e7": "Num-Words_from_prev-ContWord", "e8": "Num-Words_from_next-ContWord",
    "f1": "R-Word_GPOS", "f2": "R-Word_Num-Syls",
    "g1": "L-Phrase_Num-Syls", "g2": "L-Phrase_Num-Words",
    "h1": "C-Phrase_Num-Syls", "h2": "C-Phrase_Num-Words",
    "h3": "Pos_C-Phrase_in_Utterance(Fw)", "h4": "Pos_C-Phrase_in_Utterance(Bw)",
    "h5": "C-Phrase_TOBI_End-tone",
    "i1": "R-Phrase_Num-Syls", "i2": "R-Phrase_Num-Words",
    "j1": "Num-Syls_in_Utterance", "j2": "Num-Words_in_Utterance", "j3": "Num-Phrases_in_Utterance",
}  # fmt: skip
"""The names that HTS and Merlin question files give to the stock fields."""
QUINPHONE_KEYS = ("p1", "p2", "p3", "p4", "p5")


@dataclass(frozen=True, slots=True)
class Question:
    """A `QS` line: true of a label if any pattern matches all of it. `*` and `?` are wildcards.

    Attributes:
        field_keys: The keys of the fields that it reads, such as "p3" or "Ke"; empty if unknown.
        group: The feature group of that field, if it reads exactly one.
    """

    name: str
    patterns: tuple[str, ...]
    field_keys: tuple[str, ...] = field(default=(), compare=False)
    group: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class NumericQuestion:
    r"""A `CQS` line, for Merlin and nnmnkwii: the number that `(\d+)` in `pattern` captures."""

    name: str
    pattern: str
    field_keys: tuple[str, ...] = field(default=(), compare=False)
    group: str = field(default="", compare=False)

    @property
    def capture(self) -> str:
        return next(capture for capture in CAPTURE_DEFAULTS if capture in self.pattern)


type AnyQuestion = Question | NumericQuestion
