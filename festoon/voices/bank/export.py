"""Exporting a voice of the bank as a .htsvoice file."""

import textwrap
from dataclasses import replace
from pathlib import Path

from festoon.hmm.htsvoice import format_voice
from festoon.hmm.transforms.conversion import convert_speaker_to_voice, list_conversion_losses
from festoon.hmm.voice import require_hmm
from festoon.synthesis.speaker import Speaker
from festoon.voices.bank.acoustics import analyze_passage
from festoon.voices.resolver import resolve_speaker
from festoon.voices.sources import list_voice_files
from festoon_core.atomic import open_output
from festoon_core.overwrite import OutputKind, guard_overwrite

EXPORT_MARKER = "From the voice bank."
MAX_CREDITS_LENGTH = 300  # hts_engine has a fixed line buffer


def export_voice(voice: str | Path, output: Path | str, force: bool = False) -> list[str]:
    """Write a voice for stock hts_engine, with its recipe applied to the models.

    Args:
        voice: A name in the bank, or a voice file.
        output: The .htsvoice file to write. An unmodified earlier export is replaced.
        force: Replace any other file too.

    Returns:
        A message for each property of the recipe that the format cannot represent.

    Raises:
        FestoonError: `voice` is unknown or cannot be converted, or `output` may not be replaced.
    """
    speaker, inputs = resolve_speaker(voice, "hmm"), list_voice_files(voice)
    with guard_overwrite({OutputKind.EXPORTED_VOICE: output}, inputs=inputs, force=force):
        converted = convert_speaker_to_voice(speaker, analyze_passage)
        with open_output(output) as file:
            file.write(format_voice(replace(converted, comment=_merge_credits(speaker))))
    return list_conversion_losses(speaker)


def _merge_credits(speaker: Speaker) -> str:
    voices = require_hmm(speaker.voice).voices
    comments = dict.fromkeys(voice.comment.replace(EXPORT_MARKER, "") for voice in voices)
    return f"{textwrap.shorten(' '.join(comments), MAX_CREDITS_LENGTH)} {EXPORT_MARKER}".strip()
