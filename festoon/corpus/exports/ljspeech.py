"""The layout of LJ Speech. Its readers expect three columns, so others get their own files."""

from festoon.corpus.exports.base import (
    ExportFormat,
    ExportItem,
    ExportSettings,
    FileContents,
    encode_audio,
)
from festoon.corpus.exports.transcripts import (
    format_ipa_text,
    format_marked_text,
    format_spoken_text,
    format_written_text,
)

SAMPLE_RATE = 22050


def format_item(item: ExportItem, settings: ExportSettings) -> FileContents:
    utterance = item.utterance
    written, spoken = format_written_text(utterance), format_spoken_text(utterance)
    rows = {
        "metadata.csv": (written, spoken),
        "metadata_emphasis.csv": (written, format_marked_text(utterance)),
    }
    if settings.has_ipa:
        rows["metadata_ipa.csv"] = written, format_ipa_text(utterance, settings.language.phone_set)
    if settings.has_several_speakers:
        rows["metadata_speakers.csv"] = item.speaker, spoken
    lines = {  # the format has no quoting
        name: "|".join([item.id, *(cell.replace("|", " ") for cell in row)]) + "\n"
        for name, row in rows.items()
    }
    return {f"wavs/{item.id}.wav": encode_audio(item.audio), **lines}


LJSPEECH_EXPORT = ExportFormat(
    format_item,
    ("wavs", "metadata.csv", "metadata_emphasis.csv", "metadata_ipa.csv", "metadata_speakers.csv"),
    sample_rate=SAMPLE_RATE,
)
