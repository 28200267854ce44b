"""The voices that Festoon loads for the plugin, and the sentences that it synthesizes itself."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from festoon.festival.relations import has_prosody_markup
from festoon.speech import Blend, Speaker, Speech, Voice, load_speaker, select_markup_voice
from festoon.synthesis.utterances import speak_utterances
from festoon.voices.bundled import ModelName
from festoon.voices.resolver import compute_voice_fingerprint, is_bundled_name, resolve_voice
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError
from frontend.language import Language
from frontend.utterance import Utterance
from labels.features.declaration import Feature


class PluginVoice(NamedTuple):
    speaker: Speaker
    reference: str
    """The name or absolute path that selects the voice again."""
    path: Path | None
    """A validated .htsvoice, as a corrupt one crashes Festival; None for a neural voice."""
    model: ModelName | None

    def needs_synthesis(self, utterance: Utterance) -> bool:
        """Return whether Festival's HTS engine would fail or lose some prosody of `utterance`."""
        has_emphasis = any(word.emphasis != "0" for word in utterance.words)
        loses_emphasis = has_emphasis and not self.speaker.label_spec.learned_emphasis
        return self.path is None or loses_emphasis or has_prosody_markup(utterance)

    def speak_utterance(
        self, utterance: Utterance, speed: float, features: Sequence[Feature]
    ) -> Speech:
        def load_markup_voice(names: str) -> Speaker | None:
            selected = select_markup_voice(names)
            return load_speaker(selected, model=self.model, speed=speed) if selected else None

        speaker = self.speaker.compose_controls(speed=speed)
        return next(speak_utterances([utterance], speaker, load_markup_voice, features))


def load_voice(name: str, model: ModelName | None, language: Language) -> PluginVoice:
    """Load a voice file or a voice of the bank; raise `FestoonError` for another phone set."""
    source = resolve_voice(name)
    if isinstance(source, Path) and not source.is_file():  # both processes read it
        raise FestoonError("not a regular file", name)
    speaker = load_speaker(name, model=model)
    _check_phone_set(speaker, name, language)
    if not isinstance(speaker.acoustic_model, Voice | Blend):
        is_file = isinstance(source, Path) and not is_bundled_name(name)
        return PluginVoice(speaker, str(Path(name).absolute()) if is_file else name, None, model)

    def write_file(path: Path) -> None:
        from festoon.voices.bank.export import export_voice

        export_voice(name, path)

    if not isinstance(source, Path):  # cached, as converting a blend takes seconds
        key = compute_voice_fingerprint(name)
        source = open_cache("festival").ensure_file(key, ".htsvoice", write_file)
        speaker = load_speaker(source)
    return PluginVoice(speaker, str(source.absolute()), source.absolute(), model)


def _check_phone_set(speaker: Speaker, name: str, language: Language) -> None:
    spec, expected = speaker.label_spec, language.phone_set
    if not spec.matches_phone_set or spec.phone_set != expected:
        phones = " ".join(sorted(spec.phones)[:8])
        actual = spec.phone_set.name if spec.matches_phone_set else f"({phones} ...)"
        raise FestoonError(
            f"voice {Path(name).name} has phone set {actual}, "
            f"but language {language.name} has phone set {expected.name}"
        )
