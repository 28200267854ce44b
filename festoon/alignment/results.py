"""The input and result types of the aligner."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from festoon.audio.frames import FrameIndices
from festoon.audio.quality import RecordingQuality
from frontend.utterance import Utterance
from labels.formats.base import TierInterval


class AlignmentInput(NamedTuple):
    utterance: Utterance
    """Annotated by the front end. If it has `phone_ends`, they are kept."""
    recording: Path | None
    """May be None only if the phone times are known."""
    alignment: Path | None = None
    """A TextGrid, label or .utt file whose phones and phone times are kept."""
    phones: Sequence[TierInterval] = ()
    """If `recording` is a clip, the part of `alignment` that it holds."""


class AlignedUtterance(NamedTuple):
    utterance: Utterance
    """The input's utterance, modified in place to describe the recording."""
    state_ends: FrameIndices
    """(phones, 5): the exclusive end frame of each state. Each state has at least one frame, so an
    existing phone of under five frames is longer here than in `utterance.phone_ends`."""
    score: float
    """The goodness of fit: 1 at best, and about 0.6 for another sentence's transcript."""
    fixed_phone_ends: bool
    """Whether the phone boundaries come from the user."""
    warning: str = ""
    """The defects that do not prevent labelling, as "cause: detail", separated by " | "."""
    quality: RecordingQuality = RecordingQuality()

    @property
    def has_defect(self) -> bool:
        """Whether `warning` names a defect, and not only a stretch that fits badly."""
        return ": " in self.warning


class AlignmentRejection(NamedTuple):
    cause: str
    """One of: unreadable, silent, cut off, too long, wrong transcript, collapsed alignment,
    different lengths, bad alignment file, noisy, reverberant, clipped, wrong sample rate,
    other speaker."""
    message: str
    score: float = math.nan
    quality: RecordingQuality = RecordingQuality()
