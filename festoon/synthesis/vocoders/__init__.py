"""The vocoder interface and its registry."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from festoon.audio.samples import Samples
    from festoon.synthesis.controls import Controls
    from festoon.synthesis.model import AcousticFormat
    from festoon.synthesis.parameters import Parameters


class Vocoder(Protocol):
    def synthesize_waveform(
        self, parameters: Parameters, acoustic_format: AcousticFormat, controls: Controls
    ) -> Samples:
        """Return `frame_period` samples for each frame, on the scale of 16-bit integers.

        The vocoder applies the tilt, breathiness and roughness in `controls`.
        """


VOCODERS: dict[str, Vocoder | str] = {
    "mlsa": f"{__name__}.mlsa",
    "world": f"{__name__}.world",
    "source-filter": f"{__name__}.source_filter",
}
"""Maps each name to a vocoder, or to a module that is one and is imported on first use."""


def get_vocoder(name: str) -> Vocoder:
    vocoder = VOCODERS[name]
    return cast(Vocoder, import_module(vocoder)) if isinstance(vocoder, str) else vocoder
