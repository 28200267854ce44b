"""The match of a normalization rule, with its context."""

import re

from festoon_core.wordlists import parse_word_set
from frontend.text.patterns import GAP, LATIN, LETTER, PLACEHOLDER, compile_lazily

SENTENCE_OPENERS = parse_word_set("""
    A After All Also An And Any Are As At Because Before Both But By Can Could Did Do Does Each Even
    Every For From Go Had Has Have He Her Here His How However I If In Is It Its Just Let Many Most
    My Next No Nobody Not Nothing Now Of Oh On Once Only Or Our Perhaps Please She Since So Some
    Still Such Thank Thanks That The Their Then There These They This Those Though Thus To Turn Was
    We Well Were What When Where Which While Who Why With Would Yes Yet You Your
""")  # fmt: skip
_CONTEXT_CHARACTERS = 48
_NEXT_WORD = compile_lazily(rf"{GAP}?({LETTER}+|[0-9]+)")
_WORD_AFTER_DOT = compile_lazily(rf"(?: ?\.)?{GAP}?([0-9{LATIN}]+|{PLACEHOLDER})")


class RuleMatch:
    """A regular expression match, with the text and the words around it."""

    def __init__(self, match: re.Match[str]) -> None:
        self._match = match
        self.string = match.string
        self.start, self.end = match.span()
        self.text_before = self.string[max(0, self.start - _CONTEXT_CHARACTERS) : self.start]
        self.text_after = self.string[self.end : self.end + _CONTEXT_CHARACTERS]

    def __getitem__(self, group: int) -> str:
        return self._match[group]

    def groups(self) -> tuple[str, ...]:
        return self._match.groups()

    @property
    def words_before(self) -> list[str]:
        """Up to four preceding tokens of the paragraph, nearest first, padded with ""."""
        tokens = self.text_before.replace(" \n", "\n").rpartition("\n\n")[2].split()
        return [*(token.lstrip("\"'([") for token in tokens[:-5:-1]), "", "", ""]

    @property
    def word_before(self) -> str:
        """The preceding token, including its trailing punctuation."""
        return self.words_before[0]

    @property
    def word_after(self) -> str:
        """The next word or number, or "" at punctuation or the end of a paragraph."""
        word = _NEXT_WORD().match(self.string, self.end)
        return word[1] if word else ""

    @property
    def word_after_dot(self) -> str:
        """Like `word_after`, but skipping an abbreviation's period."""
        word = _WORD_AFTER_DOT().match(self.string, self.end)
        return word[1] if word else ""

    @property
    def follows_name(self) -> bool:
        """Whether the preceding word is capitalized and not a common sentence opener."""
        before = self.word_before
        return before[:1].isupper() and before.isalpha() and before not in SENTENCE_OPENERS

    @property
    def precedes_name(self) -> bool:
        after = self.word_after_dot
        return after == PLACEHOLDER or (after[:1].isupper() and after not in SENTENCE_OPENERS)


def opens_sentence(previous_token: str) -> bool:
    """Return whether a capital after `previous_token` may only mark the start of a sentence."""
    return previous_token.rstrip("\"')]")[-1:] in ("", ".", "!", "?", ":", "…", "—")
