"""Reading and writing .htsvoice files."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from festoon.hmm.tree_text import (
    MAX_TOKEN_BYTES,
    Topology,
    format_patterns,
    format_trees,
    parse_patterns,
    parse_trees,
)
from festoon.hmm.trees import Stream, Tree, TreeModel, Window
from festoon.hmm.voice import Voice, VoiceMetadata
from festoon.synthesis.controls import CONTROL_RANGES
from festoon_core.atomic import open_output
from festoon_core.errors import FestoonError
from festoon_core.text import read_bytes

METADATA_VERSION = 1
MAX_PHONES_BYTES = 500  # hts_engine reads a header line into a fixed buffer
MAX_VOICE_BYTES = 256 << 20
MAX_STATES = 32
MAX_VECTOR_LENGTH = 1024
MAX_WINDOWS = 8
MAX_WINDOW_LENGTH = 15
MAX_GAMMA_STAGES = 64
MAX_STATE_FRAMES = 10_000
MAX_ABSOLUTE_MEAN = 1e9

_DATA_MARKER = b"\n[DATA]\n"


def read_voice(path: Path | str) -> Voice:
    """Read an HMM voice.

    Args:
        path: A .htsvoice file.

    Returns:
        The voice, validated.

    Raises:
        FestoonError: The file is malformed, or exceeds a limit.
    """
    return parse_voice(read_bytes(path, MAX_VOICE_BYTES), path)


def write_voice(path: Path | str, voice: Voice) -> None:
    """Write `path` atomically; the caller guards against overwriting."""
    with open_output(path) as file:
        file.write(format_voice(voice))


def parse_voice(content: bytes, source: Path | str = "voice") -> Voice:
    """Parse a .htsvoice file. Allocations are bounded by the size of `content`."""
    if b"[GLOBAL]" not in content[:MAX_TOKEN_BYTES]:
        raise FestoonError("not a .htsvoice file: it does not start with [GLOBAL]", source)
    try:
        return _parse_voice(_VoiceFile(content))
    except FestoonError as error:
        raise FestoonError(f"invalid voice: {error}", source) from None


class _VoiceFile:
    """The header's values by key, and the data section that they index."""

    def __init__(self, content: bytes) -> None:
        header, marker, self._data = content.partition(_DATA_MARKER)
        if not marker and b"[DATA]\r\n" in content:
            raise FestoonError("its line ends were converted; copy it again as a binary file")
        if not marker:
            raise FestoonError("no [DATA] section; the file may be truncated")
        lines = (line.partition(":") for line in header.decode(errors="replace").split("\n"))
        self.header = {key.strip(): value.strip() for key, _, value in lines}

    def get_text(self, key: str) -> str:
        if key not in self.header:
            raise FestoonError(f"the header lacks {key}")
        return self.header[key]

    def get_integer(self, key: str, low: float, high: float) -> int:
        return int(_parse_number(self.get_text(key), key, low, high))

    def iter_blocks(self, key: str) -> Iterator[bytes]:
        for span in self.get_text(key).split(","):
            first, last = (int(_parse_number(x, key, 0, 1e12)) for x in span.partition("-")[::2])
            if last >= len(self._data):
                raise FestoonError(f"truncated: {key} lacks {last + 1 - len(self._data)} bytes")
            yield self._data[first : last + 1]


def _parse_number(text: str, name: str, low: float, high: float) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        raise FestoonError(f"{name} must be a number in [{low:g}, {high:g}], got {text[:20]!r}")
    return value


def _parse_voice(file: _VoiceFile) -> Voice:
    state_count = file.get_integer("NUM_STATES", 1, MAX_STATES)
    names = file.get_text("STREAM_TYPE").split(",")
    if len(names) != file.get_integer("NUM_STREAMS", 2, 3):
        raise FestoonError(f"STREAM_TYPE has {len(names)} names, which differs from NUM_STREAMS")
    metadata, comment = _parse_comment(file.header.get("COMMENT", ""))
    voice = Voice(
        sample_rate=file.get_integer("SAMPLING_FREQUENCY", *CONTROL_RANGES["sample_rate"]),
        frame_period=file.get_integer("FRAME_PERIOD", *CONTROL_RANGES["frame_period"]),
        duration=_parse_model(file, "DURATION_{}", tree_count=1, width=state_count),
        streams=tuple(_parse_stream(file, name, state_count) for name in names),
        gv_off=parse_patterns(file.header.get("GV_OFF_CONTEXT", "")),
        metadata=metadata,
        comment=comment,
        label_format=file.header.get("FULLCONTEXT_FORMAT", ""),
        label_version=file.header.get("FULLCONTEXT_VERSION", ""),
    )
    _validate_voice(voice)
    return voice


def _validate_voice(voice: Voice) -> None:
    if np.abs(voice.duration.trees[0].means).max() > MAX_STATE_FRAMES:
        raise FestoonError(f"DURATION_PDF has a state of over {MAX_STATE_FRAMES:,} frames")
    spectrum, pitch, *excitation = voice.streams
    _parse_number(spectrum.options.get("ALPHA", "0"), "ALPHA", -0.99, 0.99)
    _parse_number(spectrum.options.get("GAMMA", "0"), "GAMMA", -1, MAX_GAMMA_STAGES)
    _parse_number(spectrum.options.get("LN_GAIN", "0"), "LN_GAIN", 0, 1)
    if pitch.vector_length != 1:
        raise FestoonError(f"VECTOR_LENGTH[{pitch.name}] must be 1, got {pitch.vector_length}")
    for stream in (spectrum, *excitation):
        if stream.is_msd:
            raise FestoonError(f"{stream.name} is multi-space, which only log F0 may be")


def _parse_stream(file: _VoiceFile, name: str, state_count: int) -> Stream:
    length = file.get_integer(f"VECTOR_LENGTH[{name}]", 1, MAX_VECTOR_LENGTH)
    window_count = file.get_integer(f"NUM_WINDOWS[{name}]", 1, MAX_WINDOWS)
    windows = tuple(map(_parse_window, file.iter_blocks(f"STREAM_WIN[{name}]")))
    if len(windows) != window_count or not any(windows[0]):
        raise FestoonError(f"{name} must have {window_count} windows, the first of them static")
    is_msd = bool(file.get_integer(f"IS_MSD[{name}]", 0, 1))
    model = _parse_model(file, f"STREAM_{{}}[{name}]", state_count, length * window_count, is_msd)
    has_gv = file.get_integer(f"USE_GV[{name}]", 0, 1)
    gv = _parse_model(file, f"GV_{{}}[{name}]", tree_count=1, width=length) if has_gv else None
    options = (item.partition("=") for item in file.header.get(f"OPTION[{name}]", "").split(","))
    return Stream(name, model, windows, gv, {key: value for key, _, value in options if key})


def _parse_window(block: bytes) -> Window:
    count, *taps = block.decode(errors="replace").split() or [""]
    if _parse_number(count, "a window's length", 1, MAX_WINDOW_LENGTH) != len(taps):
        raise FestoonError(f"a window declares {count} taps, but has {len(taps)}")
    return tuple(_parse_number(tap, "a window's tap", -1e3, 1e3) for tap in taps)


def _parse_model(
    file: _VoiceFile, key: str, tree_count: int, width: int, is_msd: bool = False
) -> TreeModel:
    """Parse the blocks named `key`, with TREE and PDF substituted for its braces."""
    tree_key, pdf_key = key.replace("{}", "TREE", 1), key.replace("{}", "PDF", 1)
    topologies: list[Topology]
    if tree_key in file.header:
        text = next(file.iter_blocks(tree_key)).decode(errors="replace")
        questions, topologies = parse_trees(text)
    else:  # hts_engine then uses the first Gaussian
        questions, topologies = (), [0]
    if len(topologies) != tree_count:
        raise FestoonError(f"{tree_key} has {len(topologies)} trees, expected {tree_count}")
    block = next(file.iter_blocks(pdf_key))
    tables = _parse_gaussians(block, pdf_key, tree_count, 2 * width + is_msd)
    trees = (_build_tree(*pair, pdf_key) for pair in zip(topologies, tables, strict=True))
    return TreeModel(questions, tuple(trees))


def _parse_gaussians(block: bytes, key: str, tree_count: int, width: int) -> list[np.ndarray]:
    """Return a (leaves, width) table for each tree."""
    counts = [int.from_bytes(block[4 * i : 4 * i + 4], "little") for i in range(tree_count)]
    if (size := 4 * (tree_count + sum(counts) * width)) != len(block):
        raise FestoonError(f"{key} has {len(block)} bytes, but its leaf counts require {size}")
    values = np.frombuffer(block, "<f4", offset=4 * tree_count).reshape(-1, width)
    if not np.isfinite(values).all():
        raise FestoonError(f"{key} has non-finite values")
    return np.split(values, np.cumsum(counts)[:-1])


def _build_tree(topology: Topology, table: np.ndarray, key: str) -> Tree:
    last_leaf = topology if isinstance(topology, int) else ~topology[:, 1:].min()
    if last_leaf >= len(table):
        raise FestoonError(f"a tree has leaf {last_leaf + 1}, but {key} has only {len(table)}")
    if isinstance(topology, int):
        topology, table = np.empty((0, 3), np.int32), table[topology : topology + 1]
    width, is_msd = divmod(table.shape[1], 2)
    means, variances = table[:, :width], table[:, width : 2 * width]
    if variances.min() < 0 or np.abs(means).max() > MAX_ABSOLUTE_MEAN:
        raise FestoonError(f"{key} has a negative variance, or a mean over {MAX_ABSOLUTE_MEAN:g}")
    return Tree(topology, means, variances, table[:, -1] if is_msd else None)


def _parse_comment(text: str) -> tuple[VoiceMetadata | None, str]:
    if not text.startswith('{"festoon":'):
        return None, text
    try:
        record = json.loads(text[:MAX_TOKEN_BYTES])
        if record["festoon"] != METADATA_VERSION:
            raise FestoonError("a newer Festoon wrote it; upgrade Festoon")
        features, phones = (tuple(record[key].split()) for key in ("features", "phones"))
        return VoiceMetadata(str(record["dialect"]), features, phones), str(record["comment"])
    except ValueError, KeyError, AttributeError, RecursionError:
        raise FestoonError("the JSON metadata in COMMENT is malformed") from None


def _format_comment(voice: Voice) -> str:
    if voice.metadata is None:
        return " ".join(voice.comment.splitlines())
    phones = " ".join(voice.metadata.phones)
    record = {
        "festoon": METADATA_VERSION,
        "dialect": voice.metadata.dialect,
        "features": " ".join(voice.metadata.features),
        "phones": phones if len(json.dumps(phones)) <= MAX_PHONES_BYTES else "",
        "comment": voice.comment,
    }
    return json.dumps(record, separators=(",", ":"))


def format_voice(voice: Voice) -> bytes:
    header = [*_format_settings(voice), "[POSITION]"]
    data = bytearray()
    for key, blocks in _format_blocks(voice):
        spans = []
        for block in blocks:
            spans.append(f"{len(data)}-{len(data) + len(block) - 1}")
            data += block
        header.append(f"{key}:{','.join(spans)}")
    for line in header:
        if len(line.encode()) > MAX_TOKEN_BYTES:
            key = line.partition(":")[0]
            raise FestoonError(f"{key} exceeds the {MAX_TOKEN_BYTES} bytes that hts_engine reads")
    return "\n".join(header).encode() + _DATA_MARKER + data


def _format_settings(voice: Voice) -> Iterator[str]:
    streams = voice.streams
    yield "[GLOBAL]"
    yield "HTS_VOICE_VERSION:1.0"
    yield f"SAMPLING_FREQUENCY:{voice.sample_rate}"
    yield f"FRAME_PERIOD:{voice.frame_period}"
    yield f"NUM_STATES:{voice.state_count}"
    yield f"NUM_STREAMS:{len(streams)}"
    yield f"STREAM_TYPE:{','.join(stream.name for stream in streams)}"
    yield f"FULLCONTEXT_FORMAT:{voice.label_format}"
    yield f"FULLCONTEXT_VERSION:{voice.label_version}"
    if voice.gv_off:
        yield f"GV_OFF_CONTEXT:{format_patterns(voice.gv_off)}"
    yield f"COMMENT:{_format_comment(voice)}"
    yield "[STREAM]"
    yield from (f"VECTOR_LENGTH[{stream.name}]:{stream.vector_length}" for stream in streams)
    yield from (f"IS_MSD[{stream.name}]:{stream.is_msd:d}" for stream in streams)
    yield from (f"NUM_WINDOWS[{stream.name}]:{len(stream.windows)}" for stream in streams)
    yield from (f"USE_GV[{stream.name}]:{stream.gv is not None:d}" for stream in streams)
    for stream in streams:
        options = ",".join(f"{key}={value}" for key, value in stream.options.items())
        yield f"OPTION[{stream.name}]:{options}"


def _format_blocks(voice: Voice) -> Iterator[tuple[str, list[bytes]]]:
    yield "DURATION_PDF", [_format_gaussians(voice.duration)]
    yield "DURATION_TREE", [format_trees(voice.duration, "dur").encode()]
    for stream in voice.streams:
        yield f"STREAM_WIN[{stream.name}]", [_format_window(window) for window in stream.windows]
    stream_models = {stream.name: stream.model for stream in voice.streams}
    gv_models = {stream.name: stream.gv for stream in voice.streams if stream.gv}
    for kind, models in (("STREAM", stream_models), ("GV", gv_models)):
        for name, model in models.items():
            yield f"{kind}_PDF[{name}]", [_format_gaussians(model)]
        for name, model in models.items():
            yield f"{kind}_TREE[{name}]", [format_trees(model, name.lower()).encode()]


def _format_window(window: Window) -> bytes:
    return f"{len(window)} {' '.join(str(float(tap)) for tap in window)}\n".encode()


def _format_gaussians(model: TreeModel) -> bytes:
    counts = np.array([len(tree.means) for tree in model.trees], "<u4")
    columns = ((tree.means, tree.variances, tree.voiced_weights) for tree in model.trees)
    tables = [np.column_stack([x for x in arrays if x is not None]) for arrays in columns]
    return counts.tobytes() + np.concatenate(tables).astype("<f4").tobytes()
