"""The networks' phone-level input: the answers to a voice's questions, scaled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hts_questions.matrices import Vectoriser
from hts_questions.question import AnyQuestion


@dataclass(frozen=True, eq=False)
class AnswerEncoder:
    questions: Sequence[AnyQuestion]
    """The binary ones, then the numeric ones."""
    numeric_scaling: np.ndarray
    """(4, numeric questions): each one's mean, scale, minimum and maximum."""

    @cached_property
    def _vectoriser(self) -> Vectoriser:
        return Vectoriser(self.questions)

    @cached_property
    def scaling_by_question(self) -> dict[AnyQuestion, np.ndarray]:
        """Each numeric question's column of `numeric_scaling`."""
        numeric = self.questions[len(self.questions) - self.numeric_scaling.shape[1] :]
        return dict(zip(numeric, self.numeric_scaling.T, strict=True))

    def encode_contexts(self, contexts: Sequence[str]) -> np.ndarray:
        """Return (phones, questions). A field that is undefined or absent gives 0."""
        answers = self._vectoriser.answers(contexts)
        mean, scale, minimum, maximum = self.numeric_scaling
        numbers = answers[:, answers.shape[1] - len(mean) :]
        numbers[:] = np.where(numbers < 0, 0, (numbers.clip(minimum, maximum) - mean) / scale)
        return answers
