"""Lookup of words, their inflections and their written forms in the user's lexicon."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from frontend.language import Lexicon
from frontend.syntax.tagsets import TAG_INDICES
from frontend.text.characters import fold_spelling
from frontend.utterance import Pronunciation, Utterance, Word

type UserLexicon = Mapping[str, Pronunciation]
"""A lowercase key matches a word in any case; any other key matches only itself.

A key such as "record v" is restricted to a part of speech, in the notation of `normalize_pos`.
"""

PHRASE_SEPARATOR = "␣"
"""Joins the words of a key such as "New␣York"."""

# The source text that may separate the words of one written form, in the first and second pass.
_SEPARATORS_BY_PASS = (("", "-", "&", "/", "."), ("",))
_POS_CLASSES = {
    "n": "n", "noun": "n", "v": "v", "verb": "v", "v_p": "v_p", "j": "j", "adj": "j",
    "adjective": "j", "r": "r", "adv": "r", "adverb": "r",
}  # fmt: skip


class LexiconEntries(dict[str, Pronunciation]):
    """A user lexicon that records its source files, so that no output replaces them."""

    paths: tuple[Path, ...] = ()
    max_phrase_words = 1

    def __or__(self, other: UserLexicon) -> LexiconEntries:  # type: ignore[override]
        return merge_lexicons(self, other)

    def __ror__(self, other: UserLexicon) -> LexiconEntries:  # type: ignore[override]
        return merge_lexicons(other, self)

    __ior__ = __or__  # type: ignore[assignment]


def merge_lexicons(*lexicons: UserLexicon | None) -> LexiconEntries:
    """Return the union of `lexicons`. A later one overrides every entry for its words."""
    merged = LexiconEntries()
    for lexicon in (lexicon for lexicon in lexicons if lexicon is not None):
        for key in [key for key in merged if key.partition(" ")[0] in lexicon]:
            del merged[key]
        merged.update(lexicon)
        merged.paths += getattr(lexicon, "paths", ())
        merged.max_phrase_words = max(merged.max_phrase_words, _get_max_phrase_words(lexicon))
    return merged


def _get_max_phrase_words(lexicon: UserLexicon) -> int:
    return getattr(lexicon, "max_phrase_words", 1)


def normalize_pos(name: str) -> str:
    """Return a lowercase Penn tag, one of Festival's classes n, v, v_p, j and r, or else ""."""
    return _POS_CLASSES.get(name.lower(), name.lower() if name.upper() in TAG_INDICES else "")


def find_user_pronunciation(
    text: str, user_lexicon: UserLexicon, lexicon: Lexicon, tag: str = ""
) -> Pronunciation | None:
    """Look up `text`, which has the Penn `tag`, or else inflect its stem by `lexicon`."""
    classes = tag, "v_p" * (tag in ("VBD", "VBN")), tag[:1]
    suffixes = [*(f" {pos.lower()}" for pos in classes if pos), ""]

    def find_entry(word: str) -> Pronunciation | None:
        keys = (
            spelling + suffix for spelling in (word, fold_spelling(word)) for suffix in suffixes
        )
        return next(filter(None, map(user_lexicon.get, keys)), None)

    return find_entry(text) or lexicon.derive_pronunciation(text, find_entry)


def join_written_forms(
    utterances: Sequence[Utterance], user_lexicon: UserLexicon, lexicon: Lexicon
) -> None:
    """Merge the words that normalization made of one `user_lexicon` entry: "SQL", "Jean-Luc".

    This changes the word count, so it must precede parsing.
    """
    for utterance in utterances:
        if _get_max_phrase_words(user_lexicon) > 1:
            utterance.words = list(_merge_phrases(utterance, user_lexicon, lexicon))
        for separators in _SEPARATORS_BY_PASS:
            utterance.words = [
                word
                for run in _split_runs(utterance, separators)
                for word in _merge_run(run, utterance.text, user_lexicon, lexicon)
            ]


def _merge_phrases(utterance: Utterance, entries: UserLexicon, lexicon: Lexicon) -> Iterator[Word]:
    """Yield the words, with the longest phrase of `entries` at each position as one word."""
    runs, start = list(_split_runs(utterance, _SEPARATORS_BY_PASS[0])), 0
    while start < len(runs):
        words, size = runs[start], 1
        for count in range(min(_get_max_phrase_words(entries), len(runs) - start), 1, -1):
            phrase = [word for run in runs[start : start + count] for word in run]
            if len(merged := _merge_run(phrase, utterance.text, entries, lexicon)) == 1:
                words, size = merged, count
                break
        yield from words
        start += size


def _split_runs(utterance: Utterance, separators: tuple[str, ...]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in utterance.words:
        if run and utterance.text[run[-1].end : word.start] not in separators:
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _merge_run(run: list[Word], text: str, entries: UserLexicon, lexicon: Lexicon) -> list[Word]:
    first, last = run[0], run[-1]
    written = text[first.start : last.end]
    if (written == first.text and first is last) or any(word.syllables for word in run):
        return run
    spelling = PHRASE_SEPARATOR.join(written.split())
    for key in (spelling, spelling.rstrip(".")):
        if syllables := find_user_pronunciation(key, entries, lexicon):
            word = replace(
                first,
                text="-".join(written.split()),
                end=last.end,
                spelled=False,
                syllables=syllables,
            )
            word.punctuation, word.pause_seconds = last.punctuation, last.pause_seconds
            word.boundary = last.boundary
            return [word]
    return run
