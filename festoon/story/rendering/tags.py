"""The metadata of an audiobook file."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from festoon.story.rendering.timeline import ChapterMark

GENRE = "Audiobook"


@dataclass
class AudioTags:
    title: str
    album: str
    author: str
    cover: bytes | None = None
    """A JPEG image."""
    track: str = ""
    """Such as "3/12", in a file for each chapter."""
    chapters: list[ChapterMark] = field(default_factory=list)
    seconds: float = 0.0
    """This and `chapters` are set during rendering, and read when the file is closed."""

    def get_texts(self, names: str) -> dict[str, str]:
        """Return the title, album, author, track and genre, under a format's five `names`."""
        texts = self.title, self.album, self.author, self.track, GENRE
        return {
            name: text.encode(errors="replace").decode()  # a file name may hold lone surrogates
            for name, text in zip(names.split(), texts, strict=True)
            if text
        }

    def iterate_chapter_spans(self) -> Iterator[tuple[str, int, int]]:
        """Yield each chapter's title, start and end in milliseconds, covering all the audio."""
        times = [0, *(chapter.start_seconds for chapter in self.chapters[1:]), self.seconds]
        for chapter, start, end in zip(self.chapters, times, times[1:], strict=False):
            yield chapter.title, round(1000 * start), round(1000 * end)
