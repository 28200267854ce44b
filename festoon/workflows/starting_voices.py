"""The voices that a trainer may adapt."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from festoon.hmm.voice import Blend, Voice
from festoon.synthesis.model import AcousticModel
from festoon.voices.bundled import ModelName, list_bundled_voices, load_bundled_voice
from festoon.voices.resolver import resolve_speaker, resolve_voice_name
from festoon.voices.voice_files import NEURAL_SUFFIX, VOICE_SUFFIX
from festoon_core.errors import UsageError


@dataclass(frozen=True, eq=False)
class _LazyVoices(Mapping[str, AcousticModel]):
    """Reads a voice only when it is looked up."""

    names: Sequence[str]
    load_voice: Callable[[str], AcousticModel]

    def __getitem__(self, name: str) -> AcousticModel:
        if name not in self.names:
            raise KeyError(name)
        return self.load_voice(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def select_starting_voices(
    adapt_from: Path | str | None, from_scratch: bool, is_neural: bool
) -> Mapping[str, AcousticModel]:
    """Return the candidates by name: `adapt_from`, none, or the bundled voices of one kind.

    A recipe gives its base voice, because adaptation replaces what its controls change.

    Raises:
        UsageError: Both options are given, or `adapt_from` is a voice of the other kind.
    """
    model: ModelName = "neural" if is_neural else "hmm"
    if adapt_from is None:
        names = [] if from_scratch else list_bundled_voices()
        return _LazyVoices(names, partial(load_bundled_voice, model=model))
    if from_scratch:
        raise UsageError("adapt_from and from_scratch are mutually exclusive")
    voice = resolve_speaker(adapt_from, model).acoustic_model
    if isinstance(voice, Voice | Blend) == is_neural:
        suffix = NEURAL_SUFFIX if is_neural else VOICE_SUFFIX
        raise UsageError(f"adapt_from must be a {suffix} voice, as the output is, got {adapt_from}")
    return {resolve_voice_name(adapt_from): voice}
