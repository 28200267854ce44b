"""Scoring an alignment, and diagnosing a bad one."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from festoon.alignment.features import SPEECH_DECIBELS, AlignmentFeatures, Float32Array
from festoon.alignment.graph import SearchGraph, Segmentation, WordSlot
from festoon.alignment.model import FILLER_STATE, AlignmentModel
from festoon.alignment.results import AlignmentRejection
from festoon.alignment.viterbi import IndexArray
from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.quality import RecordingQuality
from festoon.audio.reading import RecordingError
from frontend.language import PhoneSet
from labels.states import STATES_PER_PHONE

WRONG_TRANSCRIPT = "wrong transcript"
MIN_SCORE = 0.75
MIN_LOCAL_SCORE = 0.55
WARNING_LOCAL_SCORE = 0.7
LOCAL_WINDOW_FRAMES = 80  # about a word and a half
COLLAPSED_PHONE_FRAMES = STATES_PER_PHONE + 1
COLLAPSED_PAUSE_FRACTION = 0.5
MIN_UNREACHED_STATES = 3 * STATES_PER_PHONE
MIN_PREFIX_SCORE = 0.8
MIN_PREFIX_GAIN = 0.05
"""A recording is cut off if a prefix of its transcript meets these three. The gain is that of the
prefix's local score over the whole transcript's."""


class AlignmentFit(NamedTuple):
    """A frame scores 1 in its best state, and on average 0 in a random one.

    This scale makes scores comparable across speakers and noise levels.
    """

    score: float = 0.0
    """The mean over the speech frames."""
    local_score: float = 0.0
    """The mean over the worst window, where a word may have been inserted or deleted."""
    worst_frame: int = 0

    @property
    def is_acceptable(self) -> bool:
        return self.score >= MIN_SCORE and self.local_score >= MIN_LOCAL_SCORE

    def format_warning(self) -> str:
        """Return the time of the worst window if it fits badly, and "" otherwise."""
        if self.local_score >= WARNING_LOCAL_SCORE and self.is_acceptable:
            return ""
        return f"the sound fits the text badly near {self.worst_frame * FRAME_SECONDS:.1f} s"


class AlignmentDefect(NamedTuple):
    cause: str
    detail: str

    def make_rejection(
        self, source: Path | str, score: float = np.nan, quality: RecordingQuality | None = None
    ) -> AlignmentRejection:
        message = str(RecordingError(source, *self))
        return AlignmentRejection(self.cause, message, score, quality or RecordingQuality())

    def append_to(self, text: str) -> str:
        return f"{text} | {self.cause}: {self.detail}".removeprefix(" | ")


COLLAPSED = AlignmentDefect(
    "collapsed alignment",
    "silence takes most of the frames and the phones have their minimum length;"
    " check that the recording contains the whole transcript",
)


def measure_fit(
    scores: Float32Array, features: AlignmentFeatures, states: IndexArray
) -> AlignmentFit:
    """Score each frame in its entry of `states`. A pause frame counts only if it is loud."""
    is_loud = (features.decibels > SPEECH_DECIBELS) & ~features.is_background
    frames = np.flatnonzero((is_loud & (states != FILLER_STATE)) | (states >= STATES_PER_PHONE))
    if len(frames) == 0:
        return AlignmentFit()
    baseline = np.median(scores[frames[::4], STATES_PER_PHONE:], axis=1).mean()
    fits = 1 - scores[frames, states[frames]] / baseline
    local = ndimage.uniform_filter1d(fits, LOCAL_WINDOW_FRAMES, mode="constant", cval=1)
    return AlignmentFit(float(fits.mean()), float(local.min()), int(frames[local.argmin()]))


def is_collapsed(segmentation: Segmentation, phone_set: PhoneSet) -> bool:
    """Return whether pauses take most of the frames, and most phones are near minimum length."""
    lengths = np.diff(segmentation.state_ends[:, -1], prepend=0)
    is_pause = np.array(segmentation.realization.list_phones(phone_set)) == phone_set.pause
    is_short = np.median(lengths[~is_pause]) <= COLLAPSED_PHONE_FRAMES
    return bool(is_short and lengths[is_pause].sum() > COLLAPSED_PAUSE_FRACTION * lengths.sum())


def find_defect(
    slots: list[WordSlot],
    model: AlignmentModel,
    scores: Float32Array,
    features: AlignmentFeatures,
    segmentation: Segmentation | None,
    fit: AlignmentFit,
) -> AlignmentDefect | None:
    """Return the reason to reject `segmentation`, the best one of `slots`, if any."""
    if features.is_background.all():
        return AlignmentDefect("silent", "it contains only stationary noise; record it again")
    if segmentation and is_collapsed(segmentation, model.phone_set):
        return COLLAPSED
    ends_in_speech = features.decibels[-4 * STATES_PER_PHONE :].max() >= SPEECH_DECIBELS
    if ends_in_speech and _fits_prefix(SearchGraph(slots, model), scores, features, fit):
        return AlignmentDefect("cut off", "the audio ends before the transcript; record it again")
    if segmentation is None:
        detail = f"the transcript has more states than the recording's {len(scores)} frames"
    elif fit.score < MIN_SCORE:
        detail = f"the score is under {MIN_SCORE}; the recording has another text, or is unclear"
    elif not fit.is_acceptable:
        detail = f"{fit.format_warning()}; a word may be missing, added or misread"
    else:
        return None
    return AlignmentDefect(WRONG_TRANSCRIPT, detail)


def _fits_prefix(
    graph: SearchGraph, scores: Float32Array, features: AlignmentFeatures, fit: AlignmentFit
) -> bool:
    states, unreached_count = graph.decode_prefix(scores)
    prefix = measure_fit(scores, features, states)
    is_better = prefix.local_score >= fit.local_score + MIN_PREFIX_GAIN
    return (
        unreached_count >= MIN_UNREACHED_STATES and is_better and prefix.score >= MIN_PREFIX_SCORE
    )
