"""An acoustic model with its controls."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from festoon.synthesis.controls import Controls, compose_controls
from festoon.synthesis.model import AcousticFormat, AcousticModel
from festoon_core.fingerprint import compute_fingerprint
from labels.spec import LabelSpec


@dataclass(frozen=True)
class Speaker:
    """Everything that synthesis needs besides the labels."""

    acoustic_model: AcousticModel
    controls: Controls = field(default_factory=Controls)
    load_hmm: Callable[[], AcousticModel] | None = field(default=None, repr=False, compare=False)
    """For a neural voice of the bank, loads the HMM voice of the same name."""

    @cached_property
    def voice(self) -> AcousticModel:
        """The HMM voice of a name in the bank, whichever model speaks; else `acoustic_model`."""
        return self.load_hmm() if self.load_hmm else self.acoustic_model

    @property
    def label_spec(self) -> LabelSpec:
        return self.acoustic_model.label_spec

    @cached_property
    def acoustic_format(self) -> AcousticFormat:
        """The format of `acoustic_model`, after the overrides in `controls`."""
        return self.acoustic_model.acoustic_format.apply_controls(self.controls)

    def replace_controls(self, **controls: Any) -> Speaker:
        """Return a speaker with the same voice and with `controls` replaced."""
        return replace(self, controls=replace(self.controls, **controls))

    def compose_controls(self, **controls: Any) -> Speaker:
        """Return a speaker with the same voice and with `controls` on top of its own."""
        return replace(self, controls=compose_controls(self.controls, controls))

    def compute_fingerprint(self) -> str:
        return compute_fingerprint(self.acoustic_model, self.controls)
