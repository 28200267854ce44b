"""The clips of a page: synthesis, and encoding as base64 MP3."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from festoon.audio.loudness import normalize_loudness
from festoon.audio.samples import Samples, convert_to_pcm, resample
from festoon.audio.writing import MP3_SAMPLE_RATES, open_encoder
from festoon.synthesis.utterances import speak_utterances
from festoon.voices.bank.catalog import load_catalog
from festoon.voices.bundled import DEFAULT_MODEL, ModelName, select_model
from festoon.voices.resolver import (
    has_both_models,
    resolve_speaker,
    resolve_voice,
    resolve_voice_name,
)
from festoon_core.errors import UsageError
from festoon_core.parallel import map_jobs, track_progress
from frontend.utterance import Utterance

MAX_CLIPS = 4000  # a page of about 100 MB
MIN_SAMPLE_RATE = 16000


class Clip(NamedTuple):
    audio: str
    """Base64 MP3."""
    f0: np.ndarray
    """In Hz; shape (frames,); NaN where unvoiced."""


class ClipRequest(NamedTuple):
    voice: str
    """A name in the bank, or the absolute path of a voice file."""
    utterances: Sequence[Utterance]
    model: ModelName | None


def resolve_voices(voices: Iterable[str | Path]) -> dict[str, str]:
    """Map the name of each of `voices` (default: the bank) to its `ClipRequest.voice`."""
    pairs = [(resolve_voice_name(voice), voice) for voice in voices or load_catalog()]
    name, count = Counter(name.casefold() for name, _ in pairs).most_common(1)[0]
    if count > 1:
        raise UsageError(f"duplicate voice name {name!r}; give each voice once, or rename a file")
    return {
        name: str(Path(voice).resolve()) if resolve_voice(voice) == Path(voice) else name
        for name, voice in pairs
    }


def format_voice_label(name: str, voice: str | Path, model: ModelName | None) -> str:
    """Return `name` for an answer file: "slt (hmm)" if `model` changes how `voice` sounds."""
    is_default = select_model(model) == DEFAULT_MODEL or not has_both_models(voice)
    return name if is_default else f"{name} ({model})"


def synthesize_clips(requests: Sequence[ClipRequest], jobs: int | None) -> list[list[Clip]]:
    """Return, for each of `requests`, one clip for each utterance."""
    check_clip_count(sum(len(request.utterances) for request in requests))
    clips = map_jobs(_synthesize_request, requests, jobs if len(requests) > 2 else 1)
    return list(track_progress(clips, "Voices", len(requests)))


def check_clip_count(clip_count: int) -> None:
    if clip_count > MAX_CLIPS:
        raise UsageError(f"a page holds at most {MAX_CLIPS:,} clips, got {clip_count:,}")


def _synthesize_request(request: ClipRequest) -> list[Clip]:
    speaker = resolve_speaker(request.voice, request.model)
    return [
        Clip(encode_normalized_clip(speech.samples, speech.sample_rate), speech.pitch[:, 1])
        for speech in speak_utterances(request.utterances, speaker)
    ]


def encode_normalized_clip(samples: Samples, sample_rate: int) -> str:
    """Encode `samples` at the target loudness; listeners are biased toward the louder clip."""
    return encode_clip(normalize_loudness(samples, sample_rate), sample_rate)


def encode_clip(samples: Samples, sample_rate: int, is_seekable: bool = False) -> str:
    """Encode `samples` as base64 MP3, at the lowest supported rate that keeps their bandwidth.

    The bitrate is variable unless `is_seekable`: browsers seek exactly only at a constant one.
    """
    min_rate = max(sample_rate, MIN_SAMPLE_RATE)
    mp3_rate = next((rate for rate in MP3_SAMPLE_RATES if rate >= min_rate), MP3_SAMPLE_RATES[-1])
    samples, buffer = resample(samples, sample_rate, mp3_rate), io.BytesIO()
    if is_seekable:
        with open_encoder(buffer, mp3_rate, "mp3") as write_samples:
            write_samples(samples)
    else:
        soundfile.write(buffer, convert_to_pcm(samples), mp3_rate, format="mp3")
    return base64.b64encode(buffer.getvalue()).decode()
