"""Praat TextGrids as the Montreal Forced Aligner writes them, each beside its audio and text."""

from festoon.corpus.exports.base import (
    ExportFormat,
    ExportItem,
    ExportSettings,
    FileContents,
    encode_audio,
)
from festoon.corpus.exports.tiers import build_tiers, fill_silences
from festoon.corpus.exports.transcripts import format_marked_text
from labels.formats.textgrid import format_textgrid


def format_item(item: ExportItem, settings: ExportSettings) -> FileContents:
    tiers = build_tiers(item, settings.language.phone_set)
    filled = {name: fill_silences(tier, item.seconds, "") for name, tier in tiers.items()}
    return {
        f"{item.id}.TextGrid": format_textgrid(filled),
        f"{item.id}.wav": encode_audio(item.audio),
        f"{item.id}.lab": format_marked_text(item.utterance) + "\n",
    }


TEXTGRID_EXPORT = ExportFormat(
    format_item,
    ("{id}.TextGrid", "{id}.wav", "{id}.lab"),
    has_speaker_directories=True,
    needs_plain_ids=False,
)
