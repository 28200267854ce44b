"""The gallery: a card with a clip for every voice of the bank."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from festoon.listening.clips import ClipRequest, synthesize_clips
from festoon.listening.page import TEMPLATE_DIRECTORY, ListeningPage
from festoon.listening.sentences import MAX_CHARACTERS, analyze_text, format_transcript
from festoon.story.rendering.templating import compute_hue, load_template
from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.bank.listing import list_traits, list_voices
from festoon.voices.bundled import ModelName
from festoon.voices.ranking import descriptions
from festoon_core.errors import UsageError

DEFAULT_TEXT = "Good evening! Would you like a story? I know one about a *dragon*."
MIN_F0, MAX_F0 = 50, 560
PLOT_WIDTH, PLOT_HEIGHT = 300, 64


def gallery_page(
    text: str | None = None, *, jobs: int | None = None, model: ModelName | None = None
) -> ListeningPage:
    """Build a page on which every voice of the bank reads one text.

    Args:
        text: The text, of at most 600 characters. The default is a built-in greeting.
        jobs: The number of worker processes. The default is one for each core.
        model: "hmm" or "neural", for voices of the bank. The default is "neural".

    Returns:
        The page.

    Raises:
        FestoonError: `text` is too long, or cannot be read aloud.
    """
    text = DEFAULT_TEXT if text is None else text
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"text must have at most {MAX_CHARACTERS} characters, got {len(text)}")
    utterance = analyze_text(text, "the text")
    voices = list_voices()
    requests = [ClipRequest(voice["name"], [utterance], model) for voice in voices]
    clips = synthesize_clips(requests, jobs)
    cards = [
        (voice, list_traits(voice), compute_hue(index), _format_pitch_path(clip.f0), clip.audio)
        for index, (voice, (clip,)) in enumerate(zip(voices, clips, strict=True))
    ]
    filters = {
        name: [("", f"any {name}"), *((value, value) for value in ATTRIBUTES[name].values)]
        for name in ("sex", "age")
    }
    html = load_template("gallery.html", TEMPLATE_DIRECTORY).render(
        text=format_transcript(utterance),
        filters=filters,
        cards=cards,
        attributes=ATTRIBUTES,
        vocabulary=_export_vocabulary(),
        plot_width=PLOT_WIDTH,
        plot_height=PLOT_HEIGHT,
    )
    return ListeningPage(html, len(voices))


def _export_vocabulary() -> dict[str, object]:
    """Return the ranker's vocabulary for gallery.js, with the words of one meaning together."""
    words_by_meaning = defaultdict(list)
    for word, meaning in descriptions.load_meanings().items():
        words_by_meaning[meaning].append(word)
    modifiers = descriptions.INTENSIFIERS | descriptions.DOWNTONERS
    return {
        "meanings": [(" ".join(words), *meaning) for meaning, words in words_by_meaning.items()],
        "negators": sorted(descriptions.NEGATORS),
        "stopWords": sorted(descriptions.STOP_WORDS | modifiers | {"of"}),
        "minYearsByAge": [*descriptions.MIN_YEARS_BY_AGE.items()],
    }


def _format_pitch_path(f0: np.ndarray) -> str:
    """Return an SVG path of the voiced frames, on a log axis from `MIN_F0` to `MAX_F0`."""
    f0 = f0[np.linspace(0, len(f0) - 1, PLOT_WIDTH).astype(int)]
    heights = np.log(f0 / MIN_F0) / np.log(MAX_F0 / MIN_F0)
    points = enumerate(PLOT_HEIGHT * (1 - heights.clip(0, 1)))
    runs = (run for is_voiced, run in groupby(points, lambda p: np.isfinite(p[1])) if is_voiced)
    return "".join("M" + " ".join(f"{x},{y:.1f}" for x, y in run) for run in runs)
