"""The audiobook workflow: from a book, or its edited script, to audio, subtitles and a page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from festoon.story.rendering.chapters import (
    ChapterSelection,
    build_file_labels,
    list_chapters,
    select_chapters,
)
from festoon.story.rendering.encoders import COVER_SUFFIXES
from festoon.story.rendering.line_text import find_omissions, parse_line
from festoon.story.rendering.m4b import find_ffmpeg
from festoon.story.rendering.renderer import (
    LINE_CACHE_NAME,
    LineRenderer,
    count_rendered_lines,
    select_sample_rate,
)
from festoon.story.rendering.subtitles import SUBTITLE_SUFFIXES
from festoon.story.rendering.tags import AudioTags
from festoon.story.rendering.templating import PAGE_SUFFIXES
from festoon.story.rendering.timeline import ChapterMark, Pauses
from festoon.story.rendering.writer import AudioFile
from festoon.story.script.casting import cast_voices, list_cast_files
from festoon.story.script.loading import prepare_script
from festoon.story.script.model import Line, Script
from festoon.voices.bundled import ModelName
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OptionalPath, OutputKind, guard_overwrite, protect_inputs
from festoon_core.parallel import track_progress
from frontend.pipeline import FrontEnd

type Outputs = dict[OutputKind, Path]

OUTPUT_SUFFIXES = {
    OutputKind.AUDIOBOOK: (".wav", ".flac", ".mp3", ".ogg", ".m4b"),
    OutputKind.SUBTITLES: SUBTITLE_SUFFIXES,
    OutputKind.PAGE: PAGE_SUFFIXES,
}
MIN_SPEED, MAX_SPEED = 0.25, 4


@dataclass(frozen=True)
class Audiobook:
    """The result of `tell`."""

    script: Script
    seconds: float
    """The duration of the audio."""
    chapters: list[ChapterMark]
    """Timed from the start of the first file, as if the files were joined."""
    rendered_line_count: int
    """The number of lines that were synthesized; the others were cached."""
    omissions: list[str]
    """The substrings that could not be read aloud."""
    paths: list[Path] = field(default_factory=list)
    """The audio files."""
    cached_line_count: int = 0
    warnings: list[str] = field(default_factory=list)


def tell(
    book: Path | str | Script,
    output: Path | str,
    *,
    subtitles: Path | str | None = None,
    page: Path | str | None = None,
    chapters: ChapterSelection | None = None,
    split_chapters: bool = False,
    cover: Path | str | None = None,
    characters: Path | str | None = None,
    narrator: str | None = None,
    model: ModelName | None = None,
    pauses: Pauses | None = None,
    speed: float = 1.0,
    front_end: FrontEnd | None = None,
    cache: Path | str | None = None,
    jobs: int | None = None,
    force: bool = False,
    on_script_ready: Callable[[Script, Path | None], None] | None = None,
) -> Audiobook:
    """Synthesize an audiobook. A book's script is saved beside `output`, and reused if customized.

    Args:
        book: A book file, a script file or a `Script`.
        output: A .wav, .flac, .mp3, .ogg or .m4b file.
        subtitles: A .srt or .vtt file to write, or only that suffix for one beside the audio.
        page: An .html file to write the read-along page to, or only that suffix.
        chapters: The chapters to read: numbers, or text such as "1,4-6" or a word of a title.
        split_chapters: Write files for each chapter, such as book-01-title.mp3 for book.mp3.
        cover: An image for MP3, M4B and FLAC. The default is the book's own.
        characters: A file that lists the book's characters.
        narrator: The narrator's voice.
        model: The acoustic model of voices from the bank, "hmm" or "neural".
        pauses: The durations of the pauses between lines.
        speed: The speaking rate, from 0.25 to 4.
        front_end: A front end with other options than the defaults, such as a lexicon.
        cache: The directory of rendered lines. The default is in the user's cache directory.
        jobs: The number of worker processes. The default is one for each core.
        force: Replace outputs that Festoon did not write, or that have been edited.
        on_script_ready: Called with the script and its path before synthesis starts.

    Returns:
        The script, with the audio's duration and chapters.

    Raises:
        UsageError: An output has the wrong suffix or is an input, `speed` is out of range, or
            `chapters` matches none.
        FestoonError: `book` has no readable text, or an output needs `force`.
    """
    outputs = resolve_outputs(Path(output), subtitles, page)
    check_speed(speed)
    front_end = front_end or FrontEnd()
    renderer = LineRenderer(open_cache(LINE_CACHE_NAME, cache), front_end, speed, model)
    source = None if isinstance(book, Script) else Path(book)
    with protect_inputs([source, characters, cover, *front_end.input_paths]):
        check_outputs({} if split_chapters else outputs, force)
        script, script_path = load_script(book, Path(output), characters, narrator, force)
        tags, warnings = _read_tags(script, Path(output), cover, source)
        files = list(_plan_files(script, outputs, tags, chapters, split_chapters))
        if not any(parse_line(line, front_end.language) for line in _list_lines(files)):
            raise FestoonError("nothing in it can be read as English", source or script.title)
        with protect_inputs([script_path, *list_cast_files(script)]):
            for file in files:
                check_outputs(file.outputs, force)
            if on_script_ready:
                on_script_ready(script, script_path)
            audiobook = _write_files(script, files, renderer, pauses or Pauses(), jobs, force)
    return replace(audiobook, warnings=warnings)


def resolve_outputs(output: Path, subtitles: OptionalPath, page: OptionalPath) -> Outputs:
    """Return the paths by kind, rejecting those that would otherwise fail only after synthesis."""
    outputs = {}
    for (kind, suffixes), name in zip(
        OUTPUT_SUFFIXES.items(), (output, subtitles, page), strict=True
    ):
        if name:
            is_suffix = str(name).lower() in suffixes and name is not output
            outputs[kind] = path = output.with_suffix(str(name)) if is_suffix else Path(name)
            if path.suffix.lower() not in suffixes:
                raise UsageError(f"the suffix must be one of {', '.join(suffixes)}", path)
    if output.suffix.lower() == ".m4b":
        find_ffmpeg()
    return outputs


def check_speed(speed: float) -> None:
    if not MIN_SPEED <= speed <= MAX_SPEED:
        raise UsageError(f"speed must be in [{MIN_SPEED}, {MAX_SPEED}], got {speed}")


def check_outputs(outputs: Outputs, force: bool) -> None:
    """Raise the overwrite guard's errors before any work is done."""
    with guard_overwrite(outputs, force=force):
        pass


def load_script(
    book: Path | str | Script,
    output: Path,
    characters: OptionalPath,
    narrator: str | None,
    force: bool,
) -> tuple[Script, Path | None]:
    """Return the cast script of `book`, and its file. A new one is saved beside `output`."""
    if isinstance(book, Script):
        return cast_voices(book, narrator), None
    return prepare_script(Path(book), output, characters, narrator, force)


def _read_tags(
    script: Script, output: Path, cover: OptionalPath, source: Path | None
) -> tuple[AudioTags, list[str]]:
    """Return the tags and any warnings. Only a cover that the caller names must be valid."""
    tags = AudioTags(script.title, script.title, script.author)
    if output.suffix.lower() not in COVER_SUFFIXES:
        return tags, [f"{output.suffix} holds no cover; write MP3, M4B or FLAC"] if cover else []
    if not (cover or script.cover):
        return tags, []
    from festoon.story.books.cover import read_cover

    directory = source.parent if source else Path()
    path = directory / script.cover
    path = path if path.exists() else directory / path.name  # the book and its script were moved
    try:
        return replace(tags, cover=read_cover(Path(cover or path))), []
    except FestoonError as error:
        if cover:
            raise
        return tags, [f"left out the cover: {error}"]


def _plan_files(
    script: Script,
    outputs: Outputs,
    tags: AudioTags,
    selection: ChapterSelection | None,
    split_chapters: bool,
) -> Iterator[AudioFile]:
    chapters = list_chapters(script)
    selected = chapters if selection is None else select_chapters(chapters, selection)
    if not split_chapters:
        yield AudioFile(outputs, selected, tags)
        return
    for index, (chapter, label) in enumerate(
        zip(chapters, build_file_labels(chapters), strict=True)
    ):
        if any(chapter is other for other in selected):
            paths = {kind: path.with_stem(f"{path.stem}-{label}") for kind, path in outputs.items()}
            track = f"{index + 1}/{len(chapters)}"
            chapter_tags = replace(tags, title=chapter.title, track=track, chapters=[])
            yield AudioFile(paths, [chapter], chapter_tags)


def _list_lines(files: list[AudioFile]) -> list[Line]:
    return [line for file in files for chapter in file.chapters for line in chapter.lines]


def _write_files(
    script: Script,
    files: list[AudioFile],
    renderer: LineRenderer,
    pauses: Pauses,
    jobs: int | None,
    force: bool,
) -> Audiobook:
    """Render all `files` in one pass, so that the workers stay busy between them."""
    lines = _list_lines(files)
    passages = renderer.plan_passages(replace(script, lines=lines))
    sample_rate = select_sample_rate(passages, renderer.model)
    rendered_lines = iter(
        track_progress(renderer.render_passages(passages, jobs), "Lines", len(lines))
    )
    seconds, marks = 0.0, list[ChapterMark]()
    for file in files:
        part = replace(script, lines=_list_lines([file]))
        with guard_overwrite(file.outputs, force=force):
            duration = file.write_lines(part, rendered_lines, sample_rate, pauses)
        marks += (ChapterMark(title, seconds + start) for title, start in file.tags.chapters)
        seconds += duration
    next(rendered_lines, None)  # the renderer's cleanup follows its last line
    count, language = count_rendered_lines(passages), renderer.front_end.language
    omissions = [text for line in lines for text in find_omissions(line, language)]
    paths = [file.path for file in files]
    return Audiobook(script, seconds, marks, count, omissions, paths, len(lines) - count)
