"""The preference and similarity tests: sections 3.1 and 3.2 of Badino et al. (2012)."""

import copy
from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from festoon.audio.reading import AUDIO_SUFFIXES, read_audio
from festoon.listening.answers import NEITHER, PREFERENCE, SIMILARITY
from festoon.listening.clips import (
    ClipRequest,
    check_clip_count,
    encode_normalized_clip,
    format_voice_label,
    resolve_voices,
    synthesize_clips,
)
from festoon.listening.page import DATA_DIRECTORY, ListeningPage
from festoon.listening.sentences import Prompt, analyze_text, format_transcript, read_prompts
from festoon.listening.trials import Trial, make_test_page, render_trial
from festoon.voices.bundled import DEFAULT_VOICE, ModelName
from festoon_core.errors import FestoonError, UsageError
from frontend.emphasis import settle_prominence
from frontend.utterance import Utterance

STANDARD_PROMINENCE = 1
QUESTIONS = {
    PREFERENCE: "Which version sounds best?",
    SIMILARITY: "Which version sounds more like the original?",
}
OPTIONS = [("a", "A"), (NEITHER, "No preference"), ("b", "B")]
INSTRUCTIONS = (
    "Each screen has two versions of one sentence, A and B. Read any text, listen to all the"
    " clips, and choose. The difference may be small, and sentences come more than once."
)


class _ClipPair(NamedTuple):
    item: str
    audio_by_system: Mapping[str, str]
    context: str = ""
    transcript: str = ""
    original: str | None = None


def preference_page(
    sentences: Path | str | None = None,
    *,
    voice: str | Path = DEFAULT_VOICE,
    against: str | Path | None = None,
    model: ModelName | None = None,
) -> ListeningPage:
    """Build a page on which listeners choose between two synthesized versions of each sentence.

    Args:
        sentences: A sentence file. The default has 20 sentences.
        voice: A name in the bank, or a voice file.
        against: A second voice. Without it, contrastive accents are compared with standard ones.
        model: "hmm" or "neural", for voices of the bank. The default is "neural".

    Returns:
        The page.

    Raises:
        FestoonError: `sentences` is malformed, or the two versions would be identical.
    """
    named_voices = resolve_voices(filter(None, [voice, against])).items()
    voices = {format_voice_label(name, voice, model): voice for name, voice in named_voices}
    prompts = read_prompts(sentences or DATA_DIRECTORY / "contrasts.txt")
    utterances = [analyze_text(prompt.text, prompt.location) for prompt in prompts]
    requests = {name: ClipRequest(voice, utterances, model) for name, voice in voices.items()}
    if not against:
        (request,) = requests.values()
        standard = list(map(_remove_emphasis, prompts, utterances, strict=True))
        requests = {"contrastive": request, "standard": request._replace(utterances=standard)}
    first_clips, second_clips = synthesize_clips([*requests.values()], jobs=1)
    pairs = [
        _ClipPair(
            f"{prompt.context} {prompt.text}".strip(),
            {system: clip.audio for system, clip in zip(requests, clips, strict=True)},
            prompt.context,
            format_transcript(utterance),
        )
        for prompt, utterance, *clips in zip(
            prompts, utterances, first_clips, second_clips, strict=True
        )
    ]
    return _make_paired_page(pairs, sentences, "" if against else next(iter(voices)))


def _remove_emphasis(prompt: Prompt, utterance: Utterance) -> Utterance:
    """Return a copy of `utterance` in which the emphatic words have standard accents."""
    standard = copy.deepcopy(utterance)
    if not (emphatic_words := [word for word in standard.words if word.span]):
        message = "no contrast detected, so the versions are identical; mark words as in *this*"
        raise FestoonError(message, prompt.location)
    for word in emphatic_words:
        word.span, word.prominence = 0, STANDARD_PROMINENCE
    settle_prominence(standard)
    return standard


def comparison_page(
    first: Path | str, second: Path | str, *, originals: Path | str | None = None
) -> ListeningPage:
    """Build a page on which listeners choose between audio files, paired by name.

    Args:
        first: The directory of one system's audio files.
        second: The directory of the other system's.
        originals: A directory of reference recordings, which makes this a similarity test.

    Returns:
        The page.

    Raises:
        FestoonError: A directory lacks a file of the others, or a file is unreadable.
    """
    systems = _derive_system_names(Path(first).resolve(), Path(second).resolve())
    listings = {path: _list_audio_files(Path(path)) for path in (first, second, originals) if path}
    items = sorted(listings[first].keys() | listings[second].keys())
    check_clip_count(2 * len(listings) * len(items))
    for directory, paths in listings.items():
        if missing := [item for item in items if item not in paths]:
            message = f"no audio for {missing[0]}; every directory must have it"
            raise FestoonError(message, directory)
    pairs = []
    for item in items:
        recordings = (read_audio(paths[item]) for paths in listings.values())
        clips = [encode_normalized_clip(audio.samples, audio.sample_rate) for audio in recordings]
        audio_by_system = dict(zip(systems, clips, strict=False))
        pairs.append(_ClipPair(item, audio_by_system, original=clips[-1] if originals else None))
    return _make_paired_page(pairs)


def _derive_system_names(first: Path, second: Path) -> list[str]:
    """Return the last path components that differ: "new" and "old" for new/wav and old/wav."""
    if first == second:
        raise UsageError(f"first and second must be different directories, got {first} twice")
    components = zip(reversed(first.parts), reversed(second.parts), strict=False)
    return next([a, b] for a, b in components if a != b)


def _list_audio_files(directory: Path) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for path in sorted(directory.glob("[!.]*")):
        if path.suffix.lower() in AUDIO_SUFFIXES and paths.setdefault(path.stem, path) != path:
            message = f"{paths[path.stem].name} has the same stem; remove one"
            raise FestoonError(message, path)
    if not paths:
        raise FestoonError(f"no {', '.join(AUDIO_SUFFIXES)} files", directory)
    return paths


def _make_paired_page(
    pairs: Sequence[_ClipPair], source: Path | str | None = None, voice: str = ""
) -> ListeningPage:
    """Present each of `pairs` in both orders, in different rounds."""
    test = SIMILARITY if pairs[0].original else PREFERENCE
    trials = [
        Trial(
            render_trial("preference", pair, a, b, QUESTIONS[test], OPTIONS),
            [{"item": pair.item, "a": a, "b": b}],
            round=order_index ^ (pair_index % 2),
        )
        for pair_index, pair in enumerate(pairs)
        for order_index, (a, b) in enumerate(permutations(pair.audio_by_system))
    ]
    return make_test_page(test, "Two versions", INSTRUCTIONS, trials, source=source, voice=voice)
