"""Lhotse's manifests of recordings, of supervisions with alignments, and of cuts."""

import json

from festoon.corpus.exports.base import (
    ExportFormat,
    ExportItem,
    ExportSettings,
    FileContents,
    encode_audio,
)
from festoon.corpus.exports.tiers import SILENCE, build_tiers, fill_silences
from festoon.corpus.exports.transcripts import format_spoken_text, format_written_text

ALIGNMENT_KEYS = {"words": "word", "phones": "phone", "accents": "accent", "emphasis": "emphasis"}
MANIFEST_NAMES = ("recordings.jsonl.gz", "supervisions.jsonl.gz", "cuts.jsonl.gz")


def format_item(item: ExportItem, settings: ExportSettings) -> FileContents:
    wav_name = f"wav/{item.id}.wav"
    recording = {
        "id": item.id,
        "sources": [
            {"type": "file", "channels": [0], "source": f"{settings.directory}/{wav_name}"}
        ],
        "sampling_rate": item.audio.sample_rate,
        "num_samples": len(item.audio.samples),
        "duration": item.seconds,
        "channel_ids": [0],
    }
    span = {"id": item.id, "start": 0.0, "duration": item.seconds, "channel": 0}
    supervision = span | {
        "recording_id": item.id,
        "text": format_written_text(item.utterance),
        "language": settings.language.name,
        "speaker": item.speaker,
        "custom": {"normalized_text": format_spoken_text(item.utterance)},
        "alignment": _build_alignment(item, settings),
    }
    cut = span | {"supervisions": [supervision], "recording": recording, "type": "MonoCut"}
    lines = (json.dumps(record) + "\n" for record in (recording, supervision, cut))
    return {wav_name: encode_audio(item.audio), **dict(zip(MANIFEST_NAMES, lines, strict=True))}


def _build_alignment(item: ExportItem, settings: ExportSettings) -> dict[str, list[object]]:
    """Return the fields of each `AlignmentItem`: symbol, start, duration and score."""
    tiers = build_tiers(item, settings.language.phone_set)
    tiers["phones"] = fill_silences(tiers["phones"], item.seconds, SILENCE)
    return {
        ALIGNMENT_KEYS[name]: [[x.text, x.start, round(x.end - x.start, 7), None] for x in tier]
        for name, tier in tiers.items()
    }


LHOTSE_EXPORT = ExportFormat(format_item, ("wav", *MANIFEST_NAMES), needs_plain_ids=False)
