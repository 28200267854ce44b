"""Utterances as Festival's relations, and the edits that Festival's hooks make to those."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from festoon.synthesis.emphasis import ACCENT_SHAPES, UNACCENTED_DURATION_FACTOR
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_fingerprint
from festoon_core.text import read_bytes
from frontend.emphasis import EMPHATIC_PROMINENCE
from frontend.language import PhoneSet
from frontend.pipeline import FrontEnd
from frontend.utterance import DEFAULT_DELIVERY, Emphasis, Utterance, Word
from labels.formats.est import EstItem, EstNode, EstText, Relations, format_est, parse_est
from labels.formats.utt import MAX_UTT_BYTES, build_relations, build_utterance

MAX_STORED_UTTERANCES = 256
_TOKEN_JOINERS = ("", "-", "&", "/", ".")  # the source text between the words of one token


class UtteranceStore:
    """Writes utterances for Festival, and keeps the latest: .utt files lack their markup."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._utterances: dict[str, Utterance] = {}

    def write_utterance(self, utterance: Utterance | None, phone_set: PhoneSet) -> None:
        """Write the .utt file of `utterance`, or one with empty relations for None."""
        utterance = utterance or Utterance("", [], leading_pauses=0)
        relations = _build_annotated_relations(utterance, phone_set)
        if utterance.words:
            key = compute_fingerprint(repr(utterance))[:16]
            relations["Word"][0].item["festoon_utterance"] = EstText(key)
            self._utterances.pop(key, None)
            self._utterances[key] = utterance
            if len(self._utterances) > MAX_STORED_UTTERANCES:
                del self._utterances[next(iter(self._utterances))]
        features = {
            "festoon_markup": str(int(has_prosody_markup(utterance))),
            "festoon_volume": str(int(any(word.delivery.decibels for word in utterance.words))),
        }
        self.path.write_bytes(format_est(features, relations).encode(errors="replace"))

    def read_utterance(self, front_end: FrontEnd) -> tuple[Utterance, Relations]:
        """Return the utterance that Festival saved, with its edits, and its relations."""
        text = read_bytes(self.path, MAX_UTT_BYTES).decode(errors="replace")
        relations, phone_set = parse_est(text, "utterance"), front_end.language.phone_set
        for segment in relations.get("Segment", ()):  # one that a hook inserted has no time
            segment.item["festoon_end"] = segment.item.pop("end", "0")
        try:
            edited = build_utterance(relations, "", phone_set)
        except ValueError as error:
            raise FestoonError(f"cannot speak this utterance: {error}") from None
        items = [node.item for phrase in relations["Phrase"] for node in phrase.children]
        original = self._utterances.get(items[0].get("festoon_utterance", ""))
        if original and len(original.words) == len(items):
            sent = build_utterance(build_relations(original, phone_set), "", phone_set)
            words = list(map(_merge_word, original.words, sent.words, edited.words, strict=True))
            edited = replace(original, words=words, leading_pauses=edited.leading_pauses)
        else:
            front_end.annotate_utterances([edited])
        for word, item in zip(edited.words, items, strict=True):
            _set_emphasis(word, item.get("festoon_emphasis", "0"))
        return edited, relations


def has_prosody_markup(utterance: Utterance) -> bool:
    return utterance.leading_pause_seconds is not None or any(
        word.delivery != DEFAULT_DELIVERY or word.pause_seconds is not None
        for word in utterance.words
    )


def iter_tokens(utterance: Utterance) -> Iterator[tuple[str, range]]:
    """Yield the source text of each token, such as "$5" or "Jean-Luc", and its word indices."""
    words, start = utterance.words, 0
    for stop, word in enumerate(words, 1):
        if stop == len(words) or not _shares_token(word, words[stop], utterance.text):
            name = " ".join(utterance.text[words[start].start : word.end].split())
            yield name or word.text, range(start, stop)
            start = stop


def _shares_token(word: Word, following: Word, text: str) -> bool:
    if (word.emphasis, word.delivery) != (following.emphasis, following.delivery):
        return False
    is_joined = text[word.end : following.start] in _TOKEN_JOINERS and not word.punctuation
    return is_joined or word.start == following.start


def _build_annotated_relations(utterance: Utterance, phone_set: PhoneSet) -> Relations:
    relations = build_relations(utterance, phone_set)
    items = [node.item for node in relations["Word"]]
    dependents = [EstNode(item) for item in items]
    relations |= {"Token": [], "Dependency": [], "Target": []}
    for word, node in zip(utterance.words, dependents, strict=True):
        node.item |= _get_word_features(word)
        (dependents[word.head].children if word.head >= 0 else relations["Dependency"]).append(node)
    for name, indices in iter_tokens(utterance):
        token = _build_token(name, utterance.words[indices[0]], utterance.words[indices[-1]])
        relations["Token"].append(EstNode(token, [EstNode(items[index]) for index in indices]))
    for segment in relations["Segment"]:
        segment.item["end"] = "0"
    return relations


def _get_word_features(word: Word) -> EstItem:
    return {
        "name": EstText(word.text),
        "festoon_accent": str(int(word.accent)),
        "festoon_accent_probability": f"{word.accent_probability:.4f}",
        "festoon_uncertainty": f"{word.uncertainty:.4f}",
        "festoon_prominence": str(word.prominence),
        "festoon_nuclear": str(int(word.nuclear)),
        "festoon_emphasis": word.emphasis,
        "festoon_upos": word.pos,
        "festoon_dependency": word.deprel,
        "festoon_head": str(word.head + 1),
    }


def _build_token(name: str, first: Word, last: Word) -> EstItem:
    """EMPH and dur_stretch are the features that Festival's own prosody models read."""
    token = {"name": EstText(name), "whitespace": " ", "prepunctuation": first.opening}
    stretch = 1 / first.delivery.rate
    if last.punctuation:
        token["punc"] = last.punctuation
    if first.emphasis != "0":
        token["EMPH"], stretch = "1", stretch * UNACCENTED_DURATION_FACTOR
    if stretch != 1:
        token["dur_stretch"] = f"{stretch:.4f}"
    return token


def _merge_word(original: Word, sent: Word, edited: Word) -> Word:
    """Apply to `original` the differences between `sent` and `edited`, both read from relations."""
    word = replace(original, text=edited.text, pauses=edited.pauses, tone=edited.tone)
    if edited.boundary != sent.boundary:
        word.boundary = edited.boundary
    if (edited.syllables, edited.accented_syllables) != (sent.syllables, sent.accented_syllables):
        word.syllables, word.accented_syllables = edited.syllables, edited.accented_syllables
    if (accented := edited.accented_syllables or ()) != sent.accented_syllables:
        # The last syllable also counts as accented if it has only a boundary tone.
        word.accent = len(accented) > (edited.tone != "NONE")
    return word


def _set_emphasis(word: Word, emphasis: str) -> None:
    if emphasis not in ("0", *ACCENT_SHAPES):
        raise FestoonError(f"festoon_emphasis must be 0, A or B, got {emphasis[:20]!r}")
    word.emphasis = cast(Emphasis, emphasis)
    if emphasis != "0":
        word.accent, word.prominence = True, EMPHATIC_PROMINENCE
