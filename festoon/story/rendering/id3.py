"""The ID3v2.3 tag of an MP3 audiobook. Mutagen and eyeD3, which write chapters, are GPL."""

import struct
from collections.abc import Iterator
from itertools import batched

from festoon.story.rendering.tags import AudioTags

MAX_TABLE_ENTRIES = 255
NO_BYTE_OFFSET = 0xFFFFFFFF
ORDERED_FLAG, TOP_LEVEL_FLAG = 1, 2
FRONT_COVER = b"\3"


def format_id3_tag(tags: AudioTags) -> bytes:
    frames = [_format_text(*item) for item in tags.get_texts("TIT2 TALB TPE1 TRCK TCON").items()]
    if tags.cover:
        frames.append(_format_frame("APIC", b"\0image/jpeg\0" + FRONT_COVER + b"\0" + tags.cover))
    chapter_ids = []
    for index, (title, start, end) in enumerate(tags.iterate_chapter_spans()):
        chapter_ids.append(b"chapter%d\0" % index)
        times = struct.pack(">4I", start, end, NO_BYTE_OFFSET, NO_BYTE_OFFSET)
        frames.append(_format_frame("CHAP", chapter_ids[-1] + times + _format_text("TIT2", title)))
    body = b"".join([*frames, *_format_tables(chapter_ids)])
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 0x7F for shift in (21, 14, 7, 0)) + body


def _format_tables(entry_ids: list[bytes]) -> Iterator[bytes]:
    """Yield the tables of contents, nested where one cannot hold `entry_ids`."""
    while len(entry_ids) > MAX_TABLE_ENTRIES:
        batches, entry_ids = batched(entry_ids, MAX_TABLE_ENTRIES, strict=False), []
        for batch in batches:
            entry_ids.append(b"toc-" + batch[0])
            header = entry_ids[-1] + bytes([ORDERED_FLAG, len(batch)])
            yield _format_frame("CTOC", header + b"".join(batch))
    if entry_ids:
        header = b"toc\0" + bytes([TOP_LEVEL_FLAG | ORDERED_FLAG, len(entry_ids)])
        yield _format_frame("CTOC", header + b"".join(entry_ids))


def _format_text(name: str, text: str) -> bytes:
    return _format_frame(name, b"\1" + f"{text}\0".encode("utf-16", errors="replace"))


def _format_frame(name: str, content: bytes) -> bytes:
    return struct.pack(">4sIH", name.encode(), len(content), 0) + content
