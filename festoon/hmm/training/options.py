"""The options that the HMM and the neural trainer share."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from festoon.synthesis.model import AcousticModel
from festoon_core.errors import UsageError
from hts_questions.question import Question
from labels.layout import Layout

type EmphasisSource = Literal["auto", "synthetic", "recorded"]

MIN_RECORDED_EMPHATIC_WORDS = 300
CALIBRATION_UTTERANCE_COUNT = 60
"""Training utterances that are synthesized to calibrate the level and the pitch variance."""
MAX_COMMENT_BYTES = 400  # hts_engine reads a header line into a fixed buffer


@dataclass(frozen=True)
class TrainingOptions:
    """The settings of a trainer. Raises `UsageError` for a value that is out of range."""

    layout: Layout
    questions: Sequence[Question] | None = None
    """None selects the questions generated for `layout`."""
    mdl: float = 1.0
    held_out: int | None = None
    emphasis: EmphasisSource = "auto"
    comment: str = ""
    steps: int | None = None
    """Of a neural voice; None chooses by the length of the corpus."""
    starting_voices: Mapping[str, AcousticModel] = field(default_factory=dict)
    """The voices that the trainer may adapt, by name. A lookup may read the voice's file."""
    must_adapt: bool = False
    """Whether the user named the only starting voice, which rules out training from scratch."""
    has_text: bool = True
    """False for a user's own labels, from which no synthetic emphasis can be made."""

    def __post_init__(self) -> None:
        if (size := len(json.dumps(self.comment))) > MAX_COMMENT_BYTES:
            raise UsageError(f"comment must be at most {MAX_COMMENT_BYTES} bytes, got {size}")
        if not 0.05 <= self.mdl <= 100:
            raise UsageError(f"mdl must be in [0.05, 100], got {self.mdl}")
        if self.held_out is not None and self.held_out < 0:
            raise UsageError(f"held_out must be at least 0, got {self.held_out}")
        if self.steps is not None and self.steps < 1:
            raise UsageError(f"steps must be at least 1, got {self.steps}")
        if self.emphasis not in ("auto", "synthetic", "recorded"):
            raise UsageError(f"emphasis must be auto, synthetic or recorded, got {self.emphasis!r}")
        if self.emphasis == "synthetic" and not self.has_text:
            raise UsageError("emphasis=synthetic needs text, so it cannot be used with labels")

    def resolve_emphasis_source(self, has_emphasis_questions: bool, marked_count: int) -> str:
        """Return "synthetic", "recorded" or "none", for a corpus of `marked_count` marked words."""
        if not has_emphasis_questions:
            if self.emphasis != "auto":
                raise UsageError(
                    f"emphasis={self.emphasis} requires the field Ke and the questions */Ke:A/*"
                    " and */Ke:B/*"
                )
            return "none"
        if self.emphasis != "auto":
            return self.emphasis
        if marked_count >= MIN_RECORDED_EMPHATIC_WORDS:
            return "recorded"
        return "synthetic" if self.has_text else "none"
