"""Speaker attribution: explicit tags first, and the speaker model for the other turns."""

import gc
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.story.books.book import Book
from festoon.story.dialogue.addressees import assign_addressees
from festoon.story.dialogue.analysis import Story, analyze_story
from festoon.story.dialogue.character_list import ListedCharacter
from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.descriptions import resolve_descriptions
from festoon.story.dialogue.pronouns import infer_speaker_sexes, update_pronoun_referents
from festoon.story.dialogue.segmentation import split_stories
from festoon.story.dialogue.speech_filter import normalize_punctuation
from festoon.story.dialogue.windows import FeatureColumns, TurnWindow, WindowBuilder
from festoon.story.dialogue.words import DATA_DIRECTORY, FEMALE, MALE, PLURAL
from frontend.onnx import load_session

MODEL_PATH = DATA_DIRECTORY / "speakers.onnx"
UNKNOWN_SPEAKER_NAMES = {
    None: "someone",
    MALE: "some man",
    FEMALE: "some woman",
    PLURAL: "everyone",
}
MIN_SPEAKER_PROBABILITY = 0.01
SELF_ADDRESS_FACTOR = 0.2
"""Multiplies the probability of a character who is a vocative in the turn."""
EXPLICIT_TAG_CONFIDENCE = 0.98
DOUBT_THRESHOLD = 0.7
"""A line with a lower confidence is marked as doubtful."""


class AttributionModel(NamedTuple):
    columns: FeatureColumns
    predict: Callable[[TurnWindow], np.ndarray]
    """Returns (candidates + 1, turns) probabilities. The last row is for no candidate."""
    training_books: list[str]


@cache
def load_attribution_model(path: Path = MODEL_PATH) -> AttributionModel:
    session = load_session(path)
    metadata = session.get_modelmeta().custom_metadata_map
    groups = json.loads(metadata["columns"])
    return AttributionModel(
        FeatureColumns(*({name: index for index, name in enumerate(names)} for names in groups)),
        lambda window: session.run(None, {"turns": window.turns, "pairs": window.pairs})[0],
        json.loads(metadata["trained on"]),
    )


def attribute_book(book: Book, entries: Sequence[ListedCharacter] = ()) -> list[Story]:
    """Return the attributed stories of `book`. `entries` is the user's character list."""
    text = normalize_punctuation(book.text)
    with _pause_garbage_collection():
        stories = [analyze_story(section, text, entries) for section in split_stories(book, text)]
        for story in stories:
            attribute_speakers(story)
    return stories


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Avoid repeated scans of the tokens, of which a novel has 100,000 and frees none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def attribute_speakers(story: Story, model: AttributionModel | None = None) -> None:
    """Set `speaker` and `confidence` on each turn of `story`."""
    if not story.turns or not story.characters:
        for turn in story.turns:
            sex = turn.tag.subject_sex if turn.tag else None
            turn.speaker = _get_or_add_unknown_speaker(story.characters, sex)
        return
    model = model or load_attribution_model()
    posteriors = _compute_speaker_posteriors(story, model)
    referents = [mention.referent for mention in story.mentions], len(story.characters)
    confidences = resolve_descriptions(story, posteriors.copy())
    update_pronoun_referents(story.mentions)
    if referents != ([mention.referent for mention in story.mentions], len(story.characters)):
        posteriors = _compute_speaker_posteriors(story, model)
    agreements = np.array([character.agreement for character in story.characters])
    for turn, row in zip(story.turns, posteriors, strict=True):
        if (speaker := turn.explicit_speaker) is not None:
            default = max(EXPLICIT_TAG_CONFIDENCE, float(row[speaker]))
            turn.speaker, turn.confidence = speaker, confidences.get(turn, default)
            continue
        if sex := turn.tag.subject_sex if turn.tag and turn.tag.is_unambiguous else None:
            row *= (agreements == sex) | ((agreements == "") & (sex != PLURAL))
        for mention in story.mentions.find_vocatives(turn.start, turn.end):
            if mention.referent is not None:
                row[mention.referent] *= SELF_ADDRESS_FACTOR
        turn.speaker, turn.confidence = int(row.argmax()), float(row.max())
        if (
            turn.confidence < MIN_SPEAKER_PROBABILITY
            and turn.tag
            and turn.tag.subject.referent is not None
        ):
            turn.speaker = turn.tag.subject.referent
        elif turn.confidence < MIN_SPEAKER_PROBABILITY:
            turn.speaker = _get_or_add_unknown_speaker(story.characters, sex)
    infer_speaker_sexes(story.characters, story.turns, story.mentions)
    assign_addressees(story)


def _get_or_add_unknown_speaker(characters: list[Character], sex: str | None) -> int:
    name = UNKNOWN_SPEAKER_NAMES[sex]
    if all(character.name != name for character in characters):
        characters.append(Character(name, sex=None if sex == PLURAL else sex, is_named=False))
    return [character.name for character in characters].index(name)


def _compute_speaker_posteriors(story: Story, model: AttributionModel) -> np.ndarray:
    """Return (turns, characters) probabilities, averaged over the overlapping windows."""
    builder = WindowBuilder(story)
    posteriors = np.zeros((len(story.turns), len(story.characters)), np.float32)
    weights = np.zeros((len(story.turns), 1), np.float32)
    for start in builder.window_starts:
        window = builder.build_window(start, model.columns)
        length = len(window.turns)
        rows = slice(start, start + length)
        # Triangular weights favour the centre of a window, which has context on both sides.
        taper = np.minimum(np.arange(length), np.arange(length)[::-1]) + 1
        posteriors[rows, window.candidates] += (model.predict(window)[:-1] * taper).T
        weights[rows, 0] += taper
    posteriors /= weights
    return posteriors
