"""The rating task: section 2.3 and Figure 2 of Greene et al. (2012)."""

import random
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from festoon.listening.clips import ClipRequest, check_clip_count, resolve_voices, synthesize_clips
from festoon.listening.page import DATA_DIRECTORY, ListeningPage
from festoon.listening.sentences import Prompt, analyze_text, read_prompts
from festoon.listening.trials import Trial, make_test_page, render_trial
from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.bundled import ModelName, select_model
from festoon.voices.ranking.ratings import CLIP_COLUMN, CLIP_KINDS
from festoon.voices.resolver import has_both_models
from festoon_core.errors import FestoonError, UsageError
from frontend.utterance import Utterance

SCALE_ORDER = (
    "gentleness", "evilness", "intelligence", "britishness", "silliness",
    "shyness", "naturalness", "smoothness", "pitch",
)  # fmt: skip
SCALE_POLES = {name: ATTRIBUTES[name].poles for name in SCALE_ORDER}
AGE_OPTIONS = [(age, "teenager" if age == "teen" else age) for age in ATTRIBUTES["age"].values]
SEX_OPTIONS = [(sex, sex) for sex in ATTRIBUTES["sex"].values]
INSTRUCTIONS = (
    "You will hear voices for a children's story, one short clip at a time."
    " Describe how each voice sounds, whatever it says. There are no wrong answers."
)


def rating_page(
    voices: Sequence[str | Path] = (),
    *,
    pairs: int = 1,
    excerpts: Path | str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    model: ModelName | None = None,
) -> ListeningPage:
    """Build a page on which listeners rate the attributes of voices.

    Args:
        voices: Names in the bank, or voice files. The default is the whole bank.
        pairs: The number of excerpt pairs, one neutral and one in character, for each voice.
        excerpts: A file of lines "NEUTRAL | IN CHARACTER". The default has 20 pairs.
        seed: Seeds the assignment of excerpts to voices.
        jobs: The number of worker processes. The default is one for each core.
        model: "hmm" or "neural", for voices of the bank. The default is "neural".

    Returns:
        The page.

    Raises:
        FestoonError: A voice is unknown, `pairs` is out of range, or `excerpts` is malformed.
    """
    voice_by_name = {
        f"{name} ({select_model(model)})" if has_both_models(voice) else name: voice
        for name, voice in resolve_voices(voices).items()
    }
    prompts = read_prompts(excerpts or DATA_DIRECTORY / "excerpts.txt")
    if not 1 <= pairs <= len(prompts):
        raise UsageError(f"pairs must be in [1, {len(prompts)}], the excerpt count, got {pairs}")
    check_clip_count(2 * pairs * len(voice_by_name))
    random.Random(seed).shuffle(prompts)
    utterances = cycle([utterance for prompt in prompts for utterance in _analyze_pair(prompt)])
    requests = [
        ClipRequest(v, list(islice(utterances, 2 * pairs)), model) for v in voice_by_name.values()
    ]
    clips_by_name = dict(zip(voice_by_name, synthesize_clips(requests, jobs), strict=True))
    # A round has every voice once, so a listener can stop early; half of its texts are neutral.
    trials = [
        Trial(
            render_trial("rating", clip.audio, AGE_OPTIONS, SEX_OPTIONS, SCALE_POLES),
            [{"voice": name, CLIP_COLUMN: CLIP_KINDS[clip_index % 2]}],
            round=clip_index ^ (voice_index % 2),
        )
        for voice_index, (name, clips) in enumerate(clips_by_name.items())
        for clip_index, clip in enumerate(clips)
    ]
    columns = ["voice", "rater", *ATTRIBUTES, CLIP_COLUMN]
    return make_test_page(columns, "Describe the voices", INSTRUCTIONS, trials, source=excerpts)


def _analyze_pair(prompt: Prompt) -> list[Utterance]:
    if not prompt.context:
        raise FestoonError("expected NEUTRAL TEXT | TEXT IN CHARACTER", prompt.location)
    return [analyze_text(text, prompt.location) for text in (prompt.context, prompt.text)]
