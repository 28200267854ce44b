"""The front end's annotations of an utterance, as JSON-compatible data and as a text table."""

import re
from typing import Any

from festoon_core.formatting import align_columns
from frontend.language import PhoneSet
from frontend.pronunciation.syllables import format_phones
from frontend.utterance import Utterance, Word
from labels.features.batch import UtteranceBatch
from labels.features.declaration import UNDEFINED, Feature
from labels.layout import Layout, make_layout


def generate_line_ids(stem: str, count: int) -> list[str]:
    """Return ids for the `count` utterances of the file `stem`, which has none of its own."""
    stem, width = re.sub(r"\s+", "_", stem), max(5, len(str(count)))
    return [f"{stem}_{number:0{width}}" for number in range(1, count + 1)]


def describe(utterance: Utterance, layout: Layout | None = None) -> dict[str, Any]:
    """Describe an utterance as `festoon analyze --json` does.

    Args:
        utterance: An utterance that the front end has annotated.
        layout: Supplies the phone set, and the custom features to include for each word.

    Returns:
        A JSON-compatible dictionary with the keys "text", "words", "contrasts" and "left_out".

    Raises:
        FestoonError: A custom feature failed.
    """
    layout = layout or make_layout(plain=True)
    words = [_describe_word(word, layout.phone_set) for word in utterance.words]
    enabled = (feature for feature in layout.custom_features if feature in layout.extra_features)
    if features := [feature for feature in enabled if not feature.offset]:
        batch = UtteranceBatch([utterance], layout.phone_set)
        columns = {feature.key: _list_word_values(feature, batch) for feature in features}
        for index, word in enumerate(words):
            word["features"] = {key: values[index] for key, values in columns.items()}
    return {
        "text": utterance.text,
        "words": words,
        "contrasts": [list(pair) for pair in utterance.contrasts],
        "left_out": [omission._asdict() for omission in utterance.omissions],
    }


def _describe_word(word: Word, phone_set: PhoneSet) -> dict[str, Any]:
    return {
        "text": word.text,
        "start": word.start,
        "end": word.end,
        "sentence": word.sentence,
        "phones": format_phones(word.syllables, phone_set),
        "in_lexicon": not word.guessed,
        "pos": word.pos,
        "tag": word.tag,
        "head": word.head if word.head >= 0 else None,
        "deprel": word.deprel,
        "accent": bool(word.accent),
        "accent_probability": round(word.accent_probability, 4),
        "uncertainty": round(word.uncertainty, 4),
        "prominence": word.prominence,
        "nuclear": word.nuclear,
        "emphasis": word.emphasis,
        "boundary": int(word.boundary),
        "tone": word.tone if word.boundary else None,
    }


def _list_word_values(feature: Feature, batch: UtteranceBatch) -> list[Any]:
    """Return each word's value of `feature`: a list at phone and syllable level."""
    values: list[dict[int, Any]] = [{} for _ in batch.words]
    units, codes = batch.find_units(feature.level).tolist(), feature.compute_column(batch).tolist()
    for word_index, unit, code in zip(batch.find_units("word").tolist(), units, codes, strict=True):
        if word_index >= 0:
            values[word_index][unit] = feature.decode_value(code)
    if feature.level in ("phone", "syllable"):
        return [list(by_unit.values()) for by_unit in values]
    return [next(iter(by_unit.values()), None) for by_unit in values]


def format_description(description: dict[str, Any]) -> str:
    """Format the result of `describe`: the text, a row for each word, and the contrasts."""
    words = description["words"]
    keys = list(words[0].get("features", ()))
    rows = [["", "word", "phones", "pos", "head", "deprel", "accent", "emphasis", "break", *keys]]
    for number, word in enumerate(words, 1):
        accent = "nuclear" if word["nuclear"] else "yes" if word["accent"] else ""
        row = [
            str(number),
            word["text"],
            " ".join(word["phones"]),
            word["pos"],
            str(0 if word["head"] is None else word["head"] + 1),
            word["deprel"],
            f"{word['accent_probability']:.2f} {accent}",
            word["emphasis"].strip("0"),
            word["tone"] or "",
        ]
        values = (word["features"][key] for key in keys)
        rows.append(row + [UNDEFINED if value is None else str(value) for value in values])
    lines = align_columns(rows)
    pairs = [" / ".join(words[i]["text"] for i in pair) for pair in description["contrasts"]]
    return "\n".join([description["text"], *lines, *(f"contrast: {pair}" for pair in pairs), ""])
