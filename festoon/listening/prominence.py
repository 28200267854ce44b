"""The contrastive word detection test: section 3.2 of Badino et al. (2012)."""

import random
from pathlib import Path

from festoon.listening.answers import PROMINENCE
from festoon.listening.clips import (
    ClipRequest,
    format_voice_label,
    resolve_voices,
    synthesize_clips,
)
from festoon.listening.page import DATA_DIRECTORY, ListeningPage
from festoon.listening.sentences import (
    Prompt,
    analyze_text,
    format_transcript,
    format_word,
    read_prompts,
)
from festoon.listening.trials import Trial, make_test_page, render_trial
from festoon.voices.bundled import DEFAULT_VOICE, ModelName
from festoon_core.errors import FestoonError
from frontend.emphasis import settle_prominence
from frontend.utterance import Utterance

TITLE = "The most prominent word"
INSTRUCTIONS = (
    "Listen to each sentence, and choose the word that sounds most prominent."
    " Go by what you hear: it need not be the word that you would stress yourself."
)


def prominence_page(
    sentences: Path | str | None = None,
    *,
    voice: str | Path = DEFAULT_VOICE,
    seed: int = 0,
    model: ModelName | None = None,
) -> ListeningPage:
    """Build a page on which listeners select the most prominent word of each sentence.

    Args:
        sentences: A sentence file with at most one marked word a line. The default is built in.
        voice: A name in the bank, or a voice file.
        seed: Seeds the choice of an accented word to emphasize in each unmarked sentence.
        model: "hmm" or "neural", for voices of the bank. The default is "neural".

    Returns:
        The page.

    Raises:
        FestoonError: A sentence has several marked words, or fewer than two accented words.
    """
    [(name, voice)] = resolve_voices([voice]).items()
    label, rng = format_voice_label(name, voice, model), random.Random(seed)
    prompts = read_prompts(sentences or DATA_DIRECTORY / "prominent-words.txt")
    utterances = [_emphasize_one_word(prompt, rng) for prompt in prompts]
    (clips,) = synthesize_clips([ClipRequest(voice, utterances, model)], jobs=1)
    trials = []
    for utterance, clip in zip(utterances, clips, strict=True):
        target, word = next((n, word) for n, word in enumerate(utterance.words, 1) if word.span)
        row = {
            "voice": label,
            "item": format_transcript(utterance),
            "word": word.text,
            "target": target,
            "accents": sum(word.accent for word in utterance.words),
        }
        options = enumerate(map(format_word, utterance.words), 1)
        trials.append(Trial(render_trial("prominence", clip.audio, options), [row]))
    return make_test_page(PROMINENCE, TITLE, INSTRUCTIONS, trials, source=sentences)


def _emphasize_one_word(prompt: Prompt, rng: random.Random) -> Utterance:
    utterance = analyze_text(prompt.text, prompt.location, contrast=False)
    marked_count = sum(bool(word.span) for word in utterance.words)
    accented_words = [word for word in utterance.words if word.accent]
    if marked_count > 1:
        raise FestoonError(f"{marked_count} words are marked; expected 0 or 1", prompt.location)
    if len(accented_words) < 2:
        raise FestoonError("fewer than two accented words; use a longer sentence", prompt.location)
    if not marked_count:
        rng.choice(accented_words).span = 1
        settle_prominence(utterance)
    return utterance
