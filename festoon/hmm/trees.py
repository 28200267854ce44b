"""Decision trees with Gaussian leaves, and the streams that hold them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from festoon_core.fingerprint import compute_fingerprint
from hts_questions.question import Question

type Window = tuple[float, ...]
DEFAULT_WINDOWS: tuple[Window, ...] = ((1.0,), (-0.5, 0.0, 0.5), (1.0, -2.0, 1.0))
"""Static, delta and delta-delta."""


@dataclass(frozen=True, eq=False)
class Tree:
    """A decision tree and the Gaussians at its leaves. A single leaf needs no nodes."""

    nodes: NDArray[np.int32]
    """(nodes, 3): the index of the question in the model, the child for no, the child for yes.

    Node 0 is the root, and parents precede their children. A negative child is leaf `~child`.
    """
    means: NDArray[np.float32]
    """(leaves, width). A stream has its static values first, then each order of delta."""
    variances: NDArray[np.float32]
    """(leaves, width)."""
    voiced_weights: NDArray[np.float32] | None = None
    """(leaves,): the probability of voicing, in a multi-space stream."""


@dataclass(frozen=True, eq=False)
class TreeModel:
    """Trees that share their questions: one for each state in a stream, otherwise one."""

    questions: tuple[Question, ...]
    trees: tuple[Tree, ...]

    @property
    def width(self) -> int:
        return self.trees[0].means.shape[1]

    @property
    def patterns(self) -> set[str]:
        return {pattern for question in self.questions for pattern in question.patterns}

    def compute_fingerprint(self) -> str:
        # One string is hashed much faster than thousands of separate patterns.
        return compute_fingerprint(repr([q.patterns for q in self.questions]), self.trees)


@dataclass(frozen=True, eq=False)
class Stream:
    """One kind of parameter: the spectrum, log F0 or the excitation."""

    name: str
    """Such as MCP, LF0, LPF (low-pass taps) or BAP (band aperiodicity)."""
    model: TreeModel
    windows: tuple[Window, ...] = DEFAULT_WINDOWS
    gv: TreeModel | None = None
    """The global variance of the static values, selected by an utterance's first label."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Of the spectrum: ALPHA, and GAMMA and LN_GAIN if it is not a mel-cepstrum."""

    @property
    def vector_length(self) -> int:
        """The number of static values in a frame."""
        return self.model.width // len(self.windows)

    @property
    def is_msd(self) -> bool:
        return self.model.trees[0].voiced_weights is not None
