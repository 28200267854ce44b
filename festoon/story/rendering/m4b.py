"""M4B audiobooks with tags, chapter marks and a cover, encoded by ffmpeg."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from festoon.audio.samples import Samples
from festoon.audio.writing import SampleWriter
from festoon.story.rendering.tags import AudioTags
from festoon_core.atomic import make_temporary_path, open_atomic_path
from festoon_core.errors import FestoonError

BITS_PER_SAMPLE = 3


def find_ffmpeg() -> str:
    """Return the path of the ffmpeg executable, or raise `FestoonError`."""
    if not (executable := shutil.which("ffmpeg")):
        raise FestoonError("M4B output requires ffmpeg; install it, or write MP3, FLAC or WAV")
    return executable


@contextmanager
def open_m4b(path: Path, sample_rate: int, tags: AudioTags) -> Iterator[SampleWriter]:
    """Yield a function that appends samples to `path`. `tags` is read when the block exits."""
    ffmpeg = [find_ffmpeg(), "-nostdin", "-loglevel", "error", "-xerror", "-y"]

    def write_samples(samples: Samples) -> None:
        assert encoder.stdin
        encoder.stdin.write(samples.astype("<f4").tobytes())

    with (
        open_atomic_path(path) as temporary_path,
        _open_temporary_directory(path) as directory,
        Path(directory, "log").open("w+", errors="replace") as log,
    ):
        audio_path, metadata_path = Path(directory, "audio.m4a"), Path(directory, "metadata.txt")
        command = [*ffmpeg, "-f", "f32le", "-ar", str(sample_rate), "-ac", "1", "-i", "pipe:0"]
        command += ["-c:a", "aac", "-aac_coder", "fast", "-b:a", str(BITS_PER_SAMPLE * sample_rate)]
        command += [f"file:{audio_path}"]
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        with suppress(BrokenPipeError), encoder:  # the log has the cause of an early exit
            yield write_samples
        metadata_path.write_text(_format_metadata(tags), encoding="utf-8", errors="replace")
        command = [*ffmpeg, "-i", f"file:{audio_path}", "-f", "ffmetadata"]
        command += ["-i", f"file:{metadata_path}"]
        if tags.cover:
            (cover_path := Path(directory, "cover.jpg")).write_bytes(tags.cover)
            command += ["-f", "jpeg_pipe", "-i", f"file:{cover_path}", "-map", "0", "-map", "2"]
            command += ["-disposition:v", "attached_pic"]
        command += ["-map_metadata", "1", "-map_chapters", "1"]
        command += ["-c", "copy", "-movflags", "+faststart", "-f", "ipod", f"file:{temporary_path}"]
        if encoder.wait() or subprocess.run(command, stderr=log).returncode:
            log.seek(0)
            raise FestoonError(f"ffmpeg failed: {log.read().strip()}", path)


@contextmanager
def _open_temporary_directory(path: Path) -> Iterator[Path]:
    """Yield a directory beside `path`. After a kill, the next guard of `path` removes it."""
    directory = make_temporary_path(path.resolve())
    try:
        directory.mkdir(mode=0o700)
        yield directory
    except OSError as error:
        if Path(error.filename or "").is_relative_to(directory):
            error.filename = str(path)
        raise
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def _format_metadata(tags: AudioTags) -> str:
    texts = tags.get_texts("title album artist track genre")
    lines = [";FFMETADATA1", "media_type=2"]  # iTunes' code for an audiobook
    lines += (f"{key}={_escape_metadata(text)}" for key, text in texts.items())
    for title, start, end in tags.iterate_chapter_spans():
        lines += ["[CHAPTER]", "TIMEBASE=1/1000", f"START={start}", f"END={end}"]
        lines.append(f"title={_escape_metadata(title)}")
    return "\n".join(lines) + "\n"


def _escape_metadata(text: str) -> str:
    # ffmpeg treats a trailing backslash as a line continuation, even if it is escaped.
    return re.sub(r"[=;#\\]", r"\\\g<0>", " ".join(text.split()).rstrip("\\"))
