"""Audio encoders that also write an audiobook's tags."""

import shutil
import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from festoon.audio.writing import SampleWriter, open_encoder
from festoon.story.rendering.id3 import format_id3_tag
from festoon.story.rendering.m4b import open_m4b
from festoon.story.rendering.tags import AudioTags
from festoon_core.atomic import open_output

COVER_SUFFIXES = (".mp3", ".m4b", ".flac")
VORBIS_NAMES = "title album artist tracknumber genre"
STREAMINFO, VORBIS_COMMENT, PICTURE, LAST_BLOCK_FLAG = 0, 4, 6, 0x80
"""The types of FLAC's metadata blocks, from RFC 9639."""
FRONT_COVER = 3


def open_tagged_audio(
    path: Path, sample_rate: int, tags: AudioTags
) -> AbstractContextManager[SampleWriter]:
    """Open `path` for samples. Ogg holds only the texts of `tags`, and WAV nothing."""
    match format := path.suffix[1:].lower():
        case "m4b":
            return open_m4b(path, sample_rate, tags)
        case "mp3":
            return _open_with_header(path, sample_rate, format, lambda _: format_id3_tag(tags))
        case "flac":
            return _open_with_header(path, sample_rate, format, lambda f: _tag_flac(f, tags))
    return _open_with_texts(path, sample_rate, format, tags)


@contextmanager
def _open_with_texts(
    path: Path, sample_rate: int, format: str, tags: AudioTags
) -> Iterator[SampleWriter]:
    texts = tags.get_texts(VORBIS_NAMES)
    with open_output(path) as file, open_encoder(file, sample_rate, format, tags=texts) as write:
        yield write


@contextmanager
def _open_with_header(
    path: Path, sample_rate: int, format: str, build_header: Callable[[BinaryIO], bytes]
) -> Iterator[SampleWriter]:
    """Encode, and then write `build_header(audio)` and the part of `audio` that it did not read."""
    with open_output(path) as file:
        directory = None if path.is_fifo() else path.resolve().parent
        with tempfile.TemporaryFile(dir=directory) as audio:
            with open_encoder(audio, sample_rate, format) as write_samples:
                yield write_samples
            audio.seek(0)
            file.write(build_header(audio))
            shutil.copyfileobj(audio, file)


def _tag_flac(audio: BinaryIO, tags: AudioTags) -> bytes:
    """Read the metadata blocks of `audio`, and return a header that has `tags` in their place."""
    header, blocks = audio.read(4), {}
    while block_header := audio.read(4):
        content = audio.read(int.from_bytes(block_header[1:]))
        if block_header[0] & ~LAST_BLOCK_FLAG == STREAMINFO:
            blocks[STREAMINFO] = content
        if block_header[0] & LAST_BLOCK_FLAG:
            break
    blocks[VORBIS_COMMENT] = _format_vorbis_comment(tags)
    if tags.cover:  # no description; a width, height, depth and color count of 0 mean unknown
        fields = struct.pack(">II10s20xI", FRONT_COVER, 10, b"image/jpeg", len(tags.cover))
        blocks[PICTURE] = fields + tags.cover
    for kind, content in blocks.items():
        flag = LAST_BLOCK_FLAG if kind == max(blocks) else 0
        header += bytes([kind | flag]) + len(content).to_bytes(3) + content
    return header


def _format_vorbis_comment(tags: AudioTags) -> bytes:
    texts = tags.get_texts(VORBIS_NAMES.upper())
    for index, (title, start, _) in enumerate(tags.iterate_chapter_spans(), 1):
        minutes, milliseconds = divmod(start, 60_000)
        time = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
        texts |= {f"CHAPTER{index:03}": time, f"CHAPTER{index:03}NAME": title}
    comments = [f"{name}={text}".encode(errors="replace") for name, text in texts.items()]
    header = struct.pack("<II", 0, len(comments))  # the vendor string is empty
    return header + b"".join(struct.pack("<I", len(comment)) + comment for comment in comments)
