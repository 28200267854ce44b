"""The read-along page, which highlights the current word and its speaker during playback."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from festoon.story.rendering.display_words import split_display_words
from festoon.story.rendering.templating import compute_hue, load_template
from festoon.story.rendering.timeline import TimedLine
from festoon.story.script.model import NARRATOR, Script
from festoon_core.atomic import open_output


def assign_role_hues(script: Script) -> dict[str, int | None]:
    """Map each speaking role to its hue (None for the narrator), by descending word count."""
    names = (name for name, _ in script.count_words_by_role().most_common())
    return {name: None if name == NARRATOR else compute_hue(i) for i, name in enumerate(names)}


@contextmanager
def open_read_along_page(
    path: Path, audio_path: Path, script: Script
) -> Iterator[Callable[[TimedLine], None]]:
    """Yield a function that appends a line to the page `path`, which links only `audio_path`."""
    macros: Any = load_template("read-along.html").module
    roles = {
        name: {
            "role": script.cast[name],
            "voice": Path(script.cast[name].voice or "").name,
            "index": index,
            "hue": hue,
        }
        for index, (name, hue) in enumerate(assign_role_hues(script).items())
    }
    open_tag = None

    def write_line(timed_line: TimedLine) -> None:
        nonlocal open_tag
        line = timed_line.line
        if line.starts_paragraph or not open_tag:
            is_title = not open_tag and line.text.casefold() == script.title.casefold()
            previous_tag, open_tag = open_tag, "h2" if line.heading else "h1" if is_title else "p"
            file.write(macros.render_block_start(previous_tag, open_tag))
        elif line.starts_verse_line:
            file.write("<br>")
        entry = roles[script.resolve_role(line.speaker).name]
        file.write(macros.render_line(entry, split_display_words(timed_line), line.text))

    relative_path = audio_path.resolve().relative_to(path.resolve().parent, walk_up=True)
    with open_output(path) as binary_file:
        file = codecs.getwriter("utf-8")(binary_file)
        file.write(macros.render_header(script, relative_path.as_posix(), roles.values()))
        yield write_line
        file.write(macros.render_footer(open_tag))
