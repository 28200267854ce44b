"""The trained voices that are bundled with Festoon, each as an HMM voice and a neural one."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast

from festoon.voices.voice_files import VOICE_SUFFIX, load_voice_file
from festoon_core.errors import UsageError

if TYPE_CHECKING:
    from festoon.neural.voice import NeuralVoice
    from festoon.synthesis.model import AcousticModel
    from festoon.synthesis.speaker import Speaker

type ModelName = Literal["hmm", "neural"]

MODEL_NAMES: tuple[ModelName, ...] = ("hmm", "neural")
DEFAULT_MODEL: ModelName = "neural"
DEFAULT_VOICE = "slt"
BUNDLED_VOICE_DIRECTORY = Path(__file__).parent / "data"
BUNDLED_NEURAL_PATH = BUNDLED_VOICE_DIRECTORY / "bank.nnvoice"
"""One model, whose speakers are the bundled voices."""


def select_model(model: str | None) -> ModelName:
    """Return `model`, or `DEFAULT_MODEL` for None; raise `UsageError` for an unknown one."""
    if model is not None and model not in MODEL_NAMES:
        raise UsageError(f"model must be {' or '.join(MODEL_NAMES)}, got {model!r:.40}")
    return model or DEFAULT_MODEL


def list_bundled_voices() -> list[str]:
    return sorted(path.stem for path in BUNDLED_VOICE_DIRECTORY.glob(f"[!.]*{VOICE_SUFFIX}"))


def get_bundled_path(name: str) -> Path:
    """Return the .htsvoice file of the bundled voice `name`."""
    return BUNDLED_VOICE_DIRECTORY / f"{name}{VOICE_SUFFIX}"


def load_bundled_voice(name: str, model: ModelName = "hmm") -> AcousticModel:
    return blend_bundled_voices({name: 1}, model)


def blend_bundled_voices(weights: Mapping[str, float], model: ModelName) -> AcousticModel:
    """Interpolate the bundled voices that `weights` names."""
    if model == "neural":
        first_speaker = cast("NeuralVoice", load_voice_file(BUNDLED_NEURAL_PATH))
        return first_speaker.model.select_speakers(weights)
    return blend_voice_files({get_bundled_path(name): weights[name] for name in weights})


def blend_voice_files(weights: Mapping[Path, float]) -> AcousticModel:
    """Return the voice in the only file of `weights`, or else a blend of HMM voices."""
    first, *others = voices = list(map(load_voice_file, weights))
    if not others:
        return first
    from festoon.hmm.voice import Blend, require_hmm

    return Blend([require_hmm(voice).voices[0] for voice in voices], list(weights.values()))


def build_bundled_speaker(weights: Mapping[str, float], model: ModelName | None) -> Speaker:
    from festoon.synthesis.speaker import Speaker

    model = select_model(model)
    load_hmm = partial(blend_bundled_voices, weights, "hmm") if model == "neural" else None
    return Speaker(blend_bundled_voices(weights, model), load_hmm=load_hmm)
