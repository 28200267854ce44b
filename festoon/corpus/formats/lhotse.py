"""The records of lhotse's JSON manifests: cuts, or supervisions with a manifest of recordings."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from festoon.corpus.audio_commands import parse_audio_command
from festoon.corpus.listed_recordings import RecordingResolver, make_segment, parse_seconds
from festoon.corpus.manifest import CorpusEntry, EntryFailure
from festoon_core.errors import FestoonError, SourceLocation

type Record = Mapping[str, Any]


def is_supervision(record: Record) -> bool:
    has_path = any("audio" in key or "path" in key or "file" in key for key in record)
    return "recording_id" in record and not has_path and "supervisions" not in record


def find_recordings_manifest(supervisions: Path) -> Path:
    """Return the sibling whose name has "recordings" for "supervisions", or else the only one."""
    paths = sorted(supervisions.parent.glob("*recordings*.json*"))
    name = supervisions.name.replace("supervisions", "recordings").partition(".json")[0]
    matches = [path for path in paths if path.name.partition(".json")[0] == name]
    if not matches and len(paths) != 1:
        raise FestoonError(f"expected the recordings manifest {name}.jsonl beside it", supervisions)
    return (matches or paths)[0]


def convert_record(
    record: Record,
    recordings: Mapping[str, Record],
    location: SourceLocation,
    resolver: RecordingResolver,
) -> Iterator[CorpusEntry | EntryFailure]:
    """Yield an entry for each supervision of the cut `record`, or for the supervision `record`."""
    cut = record if "supervisions" in record else None
    supervisions = record.get("supervisions", [record])
    if not (isinstance(supervisions, list) and all(isinstance(s, dict) for s in supervisions)):
        yield EntryFailure(str(record.get("id", "")), location, "supervisions must be objects")
        return
    for supervision in supervisions:
        entry_id, text = str(supervision.get("id", "")), str(supervision.get("text") or "")
        speaker = "" if supervision.get("speaker") is None else str(supervision["speaker"])
        entry = CorpusEntry(entry_id, text, location, speaker=speaker)
        recording = (cut or {}).get("recording") or recordings.get(str(record.get("recording_id")))
        try:
            if not recording:
                raise FestoonError("the manifests do not have its recording")
            yield _attach_recording(entry, supervision, cut, recording, resolver)
        except FestoonError as error:
            yield entry.make_failure(error.message)
        except (LookupError, TypeError, AttributeError) as error:
            yield entry.make_failure(f"not a valid lhotse record: {error!r:.80}")


def _attach_recording(
    entry: CorpusEntry,
    supervision: Record,
    cut: Record | None,
    recording: Record,
    resolver: RecordingResolver,
) -> CorpusEntry:
    if recording.get("transforms") and {t["name"] for t in recording["transforms"]} != {"Resample"}:
        raise FestoonError("its recording has transforms; save the audio with lhotse first")
    channel = supervision.get("channel", 0)
    first_channel = channel[0] if isinstance(channel, list) else channel
    source = next((s for s in recording["sources"] if first_channel in s["channels"]), None)
    if source is None or source["type"] not in ("file", "command"):
        raise FestoonError(f"its recording has no file for channel {channel!r:.40}")
    listed, selected = source["source"], None
    if source["type"] == "command":
        listed, selected = parse_audio_command(listed)
    elif len(source["channels"]) > 1 and channel != source["channels"]:
        selected = source["channels"].index(first_channel)
    # The supervisions of a cut are timed from its start, and may begin before that.
    start = parse_seconds("start", supervision["start"] + (cut["start"] if cut else 0))
    end = round(start + parse_seconds("duration", supervision["duration"]), 7)
    segment = make_segment(start, end, selected)
    return entry._replace(recording=resolver.resolve_path(listed), segment=segment)
