"""A Kaldi data directory, with CTM files and the phone durations that ESPnet reads."""

from collections.abc import Iterable, Sequence

import numpy as np

from festoon.corpus.exports.base import (
    DirectorySummary,
    ExportFormat,
    ExportItem,
    ExportSettings,
    FileContents,
    encode_audio,
)
from festoon.corpus.exports.tiers import SILENCE, build_tiers, fill_silences
from labels.formats.base import TierInterval

DEFAULT_HOP = 256


def format_item(item: ExportItem, settings: ExportSettings) -> FileContents:
    tiers, wav_name = build_tiers(item, settings.language.phone_set), f"wav/{item.id}.wav"
    phones = tiers["phones"] = fill_silences(tiers["phones"], item.seconds, SILENCE)
    rows: dict[str, Iterable[object]] = {
        "text": (word.text for word in tiers["words"]),
        "wav.scp": [settings.directory / wav_name],
        "utt2spk": [item.speaker],
        "utt2dur": [item.seconds],
        "reco2dur": [item.seconds],
        "text.phones": (phone.text for phone in phones),
        "durations": [*compute_durations(phones, item, settings.hop), 0],  # 0 is for <sos/eos>
    }
    return {
        wav_name: encode_audio(item.audio),
        **{name: " ".join(map(str, [item.id, *row])) + "\n" for name, row in rows.items()},
        **{f"{name}.ctm": _format_ctm(item.id, tier) for name, tier in tiers.items()},
    }


def compute_durations(phones: Sequence[TierInterval], item: ExportItem, hop: int) -> list[int]:
    """Return the frames of each phone. They add up to those of a centered STFT of the audio."""
    frame_count = len(item.audio.samples) // hop + 1
    starts = np.array([phone.start for phone in phones]) * item.audio.sample_rate / hop
    # Frame `n` is centered on sample `n * hop`, and belongs to the phone that holds that sample.
    first_frames = np.ceil(starts.round(6)).astype(int).clip(max=frame_count)
    return np.diff(first_frames, append=frame_count).tolist()


def _format_ctm(utterance_id: str, tier: Sequence[TierInterval]) -> str:
    """The ends are rounded down, so that the last is within the audio."""
    spans = ((int(round(1000 * start, 6)), int(round(1000 * end, 6))) for start, end, _ in tier)
    return "".join(
        f"{utterance_id} 1 {start / 1000:.3f} {(end - start) / 1000:.3f} {interval.text}\n"
        for (start, end), interval in zip(spans, tier, strict=True)
    )


def format_directory(summary: DirectorySummary, settings: ExportSettings) -> FileContents:
    lines = (f"{speaker} {' '.join(ids)}\n" for speaker, ids in summary.ids_by_speaker.items())
    return {"spk2utt": "".join(lines)}


KALDI_EXPORT = ExportFormat(
    format_item,
    (
        "wav", "text", "wav.scp", "utt2spk", "spk2utt", "utt2dur", "reco2dur", "text.phones",
        "durations", "words.ctm", "phones.ctm", "accents.ctm", "emphasis.ctm",
    ),
    format_directory,
    needs_sorted_ids=True,
)  # fmt: skip
