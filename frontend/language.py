"""The interface between a language and the language-independent code."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:  # synthesis imports this module only for PhoneSet
    from frontend.utterance import Pronunciation, Word

type StemLookup = Callable[[str], Pronunciation | None]


class IpaRule(NamedTuple):
    """How to read an IPA segment that stands between spaces, as in an aligner's dictionary."""

    symbol: str
    """A pattern for the whole segment, in NFD."""
    phones: str
    """The phones that it may stand for, separated by "|", the default first. A digit marks a vowel
    that is usually stressed (1) or unstressed (0)."""
    context: str = ""
    """A pattern to find in "PREVIOUS _ NEXT"."""


@dataclass(frozen=True)
class PhoneSet:
    """The phone symbols of a language, by class."""

    name: str
    vowels: tuple[str, ...]
    consonants: tuple[str, ...]
    silences: tuple[str, ...]
    """The first is the pause that the front end inserts."""
    rare_vowels: tuple[str, ...] = ()
    """Valid in labels and questions, but absent from the lexicon; likewise `rare_consonants`."""
    rare_consonants: tuple[str, ...] = ()
    onsets: frozenset[tuple[str, ...]] = field(default=frozenset(), repr=False)
    """The consonant sequences that may start a syllable."""
    full_vowels: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """The stressed counterpart of each reduced vowel."""
    aliases: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """The space-separated phones for each other symbol that a user may write."""
    ipa_symbols: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """The space-separated IPA symbols that map to each phone or phone sequence. Where a
    symbol maps to several, the last is the default."""
    ipa_substitutions: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """(pattern, replacement) pairs that are applied to IPA before `ipa_symbols`."""
    ipa_rules: tuple[IpaRule, ...] = field(default=(), hash=False, repr=False)
    """The first rule that matches overrides `ipa_symbols`."""
    ipa_spellings: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """The IPA to write for a phone ("er") or a phone with a stress ("er0"), where that is not the
    first of its `ipa_symbols`."""

    @property
    def pause(self) -> str:
        return self.silences[0]

    @cached_property
    def nuclei(self) -> frozenset[str]:
        """The phones that can be a syllable's nucleus."""
        return frozenset(self.vowels + self.rare_vowels)

    @cached_property
    def reduced_vowels(self) -> dict[str, str]:
        return {full: reduced for reduced, full in self.full_vowels.items()}

    @cached_property
    def phones(self) -> tuple[str, ...]:
        """Every symbol, in the order of its integer code."""
        return (
            self.vowels + self.rare_vowels + self.consonants + self.rare_consonants + self.silences
        )


class LexiconEntry(NamedTuple):
    syllables: Pronunciation
    guessed: bool


class Lexicon(Protocol):
    """The pronunciations and the morphology of a language. Implementations must be picklable."""

    def __contains__(self, text: str) -> bool:
        """Return whether `text` is listed, ignoring case and diacritics."""

    def look_up_words(self, texts: Iterable[str]) -> dict[str, LexiconEntry]:
        """Return the context-free entry of each of `texts`, guessing those that are not listed."""

    def list_pronunciations(self, text: str) -> list[Pronunciation]:
        """Return the listed pronunciations of `text`, the default first."""

    def pronounce_letter(self, text: str) -> Pronunciation:
        """Return the name of the spelled letter `text`, including any suffix."""

    def attach_clitic(self, host: Pronunciation, clitic: str) -> Pronunciation:
        """Return `host` followed by `clitic`, or `host` if `clitic` is not a clitic."""

    def derive_pronunciation(self, text: str, find_stem: StemLookup) -> Pronunciation | None:
        """Pronounce `text` as an inflected form of a stem that `find_stem` knows, if it is one."""

    def is_context_dependent(self, text: str) -> bool:
        """Return whether `text` needs `pronounce_in_context`."""

    def pronounce_in_context(self, words: Sequence[Word], index: int) -> Pronunciation:
        """Pronounce `words[index]`, given the context-free syllables of all `words`."""


class Expansion(NamedTuple):
    spoken: str
    """Space-separated words, in which "B." is a spelled letter and "," is a comma."""
    end: int
    """The offset of the first character after the expanded token."""


class SayAs(NamedTuple):
    """The attributes of a <say-as> tag; `kind` is its interpret-as."""

    kind: str
    format: str = ""
    detail: str = ""


class Normalizer(NamedTuple):
    """The language-specific rules of the tokenizer. `text` is always folded."""

    expand_token: Callable[[str, int], Expansion | None]
    """(text, offset): the expansion, or None for punctuation and unreadable characters."""
    expand_say_as: Callable[[str, SayAs], list[tuple[int, int, str]]]
    """(text, request): the offsets and the spoken words of each part of the requested kind."""
    has_leading_elision: Callable[[str, int], bool]
    """(text, offset): whether the apostrophe at `offset` starts a word."""
    has_trailing_elision: Callable[[str, str, int, bool], bool]
    """(word, text, offset, is_quoted): whether the apostrophe at `offset` ends `word`."""
    ambiguous_words: frozenset[str]
    """Words that look plain but must go through `expand_token`."""
    clitic_pattern: str
    speech_tag_pattern: str
    """Matches an attribution that continues a sentence after a quotation: Ann asked."""
    capitalized_prefixes: tuple[str, ...]
    """Text whose capital does not indicate the start of a sentence."""
    conjunctions: tuple[str, ...]
    """The space-padded words that follow a suspended hyphen: pre- and post-war."""


class Stage(StrEnum):
    """The annotation stages, in execution order."""

    SYNTAX = auto()
    PRONUNCIATION = auto()
    ACCENT = auto()
    PHRASING = auto()
    CONTRAST = auto()


@dataclass(frozen=True)
class Language:
    """Everything language-specific that the front end uses."""

    name: str
    """The BCP 47 tag, such as "en-US"."""
    display_name: str = field(repr=False)
    phone_set: PhoneSet = field(repr=False)
    lexicon: Lexicon = field(repr=False, compare=False)
    normalizer: Normalizer = field(repr=False, compare=False)
    has_rising_tone: Callable[[list[Word]], bool] = field(repr=False, compare=False)
    """Whether a question with the given words ends in a rise."""
    stages: tuple[Stage, ...] = field(default=tuple(Stage), repr=False)
