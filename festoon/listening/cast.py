"""Ratings of a cast, individually and as an ensemble, as proposed by Greene et al. (2012)."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from festoon.audio.samples import Samples
from festoon.listening.answers import CAST, CHOSEN, CONTROL, DISTINCT, FIT, TOGETHER
from festoon.listening.clips import encode_clip, format_voice_label
from festoon.listening.page import ListeningPage
from festoon.listening.scenes import MAX_SCENE_WORDS, select_scenes
from festoon.listening.trials import Trial, make_test_page, render_trial
from festoon.story.rendering.read_along import assign_role_hues
from festoon.story.rendering.renderer import LINE_CACHE_NAME, LineRenderer
from festoon.story.rendering.timeline import Pauses, Timeline
from festoon.story.script.casting import cast_voices
from festoon.story.script.loading import find_script
from festoon.story.script.model import NARRATOR, Line, Role, Script
from festoon.voices.bundled import ModelName
from festoon.voices.ranking.ranker import load_ranker
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError, UsageError
from festoon_core.parallel import map_jobs, track_progress
from frontend.pipeline import FrontEnd

MAX_SCENES = 50
SAMPLE_RATE = 24000
INSTRUCTIONS = (
    "Listen to each scene from the story. Then say how well each voice suits its character,"
    " and how well the voices work together. A scene may come again in other voices."
)

type SceneAudio = tuple[list[str], list[tuple[float, str, str]]]
"""The seekable and the hashed clip, and the start time, role and text of each audible line."""


def cast_page(
    book: Path | str | Script,
    *,
    scenes: int = 3,
    control: bool = True,
    groups: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    model: ModelName | None = None,
) -> ListeningPage:
    """Build a page on which listeners rate the cast of a story.

    Args:
        book: A book file, a script file or a `Script`.
        scenes: The maximum number of scenes, from 1 to 50.
        control: Also present each scene with random voices of the same sex.
        groups: Listener groups, such as "child" and "adult", of which each listener selects one.
        seed: Seeds the control voices.
        jobs: The number of worker processes. The default is one for each core.
        model: "hmm" or "neural", for voices of the bank. The default is "neural".

    Returns:
        The page.

    Raises:
        FestoonError: `scenes` is out of range, or no character speaks in a short passage.
    """
    if not 1 <= scenes <= MAX_SCENES:
        raise UsageError(f"scenes must be in [1, {MAX_SCENES}], got {scenes}")
    script = _load_cast_script(book)
    if not (scene_lines := select_scenes(script, scenes)):
        message = f"no character speaks in a passage of up to {MAX_SCENE_WORDS} words"
        raise FestoonError(message, script.title)
    casts = {CHOSEN: script.cast}
    if control:
        casts[CONTROL] = _sample_control_cast(script, scene_lines, random.Random(seed))
    versions = {
        (scene_number, cast_name): replace(script, cast=cast, lines=lines)
        for scene_number, lines in enumerate(scene_lines, 1)
        for cast_name, cast in casts.items()
    }
    render_scene = partial(_render_scene, model=model)
    results = map_jobs(render_scene, versions.values(), jobs if len(versions) > 2 else 1)
    hues = assign_role_hues(script)
    trials = [
        _make_trial(scene, audio, hues, {"scene": scene_number, "cast": cast_name}, model)
        for ((scene_number, cast_name), scene), audio in zip(
            versions.items(), track_progress(results, "Scenes", len(versions)), strict=True
        )
    ]
    title = f"The cast of {script.title}"
    source = None if isinstance(book, Script) else book
    return make_test_page(CAST, title, INSTRUCTIONS, trials, source=source, groups=groups)


def _load_cast_script(book: Path | str | Script) -> Script:
    if isinstance(book, Script):
        return cast_voices(book)
    return find_script(Path(book))


def _sample_control_cast(
    script: Script, scenes: Sequence[Sequence[Line]], rng: random.Random
) -> dict[str, Role]:
    """Give each role in `scenes` another voice of its sex, reusing voices only if none is left."""
    ranker = load_ranker()
    voices = [profile.name for profile in ranker.profiles]
    rng.shuffle(voices)
    cast = dict(script.cast)
    names = (script.resolve_role(line.speaker).name for lines in scenes for line in lines)
    for name in dict.fromkeys(names):
        has_same_sex = ranker.match_sex(cast[name].attributes.get("sex"))
        candidates = (voice for voice in voices if has_same_sex[ranker.get_voice_index(voice)])
        if voice := next((voice for voice in candidates if voice != cast[name].voice), None):
            cast[name] = replace(cast[name], voice=voice)
            voices.append(voices.pop(voices.index(voice)))
    return cast


def _render_scene(scene: Script, model: ModelName | None) -> SceneAudio:
    chunks: list[Samples] = []
    renderer = LineRenderer(open_cache(LINE_CACHE_NAME), FrontEnd(), speed=1.0, model=model)
    timeline = Timeline(chunks.append, SAMPLE_RATE, Pauses())
    lines = []
    for line, sentences in renderer.render_passages(renderer.plan_passages(scene), jobs=1):
        if words := timeline.append_line(line, sentences).sentences:
            name = scene.resolve_role(line.speaker).name
            lines.append((words[0][0].start_seconds, name, line.text.replace("_", "")))
    if not lines:
        message = f"{scene.lines[0].text[:40]!r} cannot be read as English"
        raise FestoonError(message, scene.title)
    samples = np.concatenate(chunks)
    return [encode_clip(samples, SAMPLE_RATE, is_seekable) for is_seekable in (True, False)], lines


def _make_trial(
    scene: Script,
    audio: SceneAudio,
    hues: Mapping[str, int | None],
    cells: Mapping[str, object],
    model: ModelName | None,
) -> Trial:
    clips, lines = audio
    names = sorted(dict.fromkeys(name for _, name, _ in lines), key=lambda name: name == NARRATOR)
    voices = {name: scene.cast[name].voice or "" for name in names}
    rows = [
        {"question": FIT, "character": name, "voice": format_voice_label(Path(v).name, v, model)}
        for name, v in voices.items()
    ]
    rows += [{"question": DISTINCT}, {"question": TOGETHER}]
    html, hashed_html = (render_trial("cast", clip, lines, hues, names) for clip in clips)
    return Trial(html, [{"story": scene.title, **cells, **row} for row in rows], 0, hashed_html)
