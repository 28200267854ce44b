"""The names that utterances and speakers get in an export."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from festoon.corpus.exports.base import ExportFormat
from festoon.corpus.manifest import CorpusEntry

MAX_SPEAKER_CHARACTERS = 40


class ExportSpeaker(NamedTuple):
    name: str
    entries: Sequence[CorpusEntry]
    export_ids: Mapping[str, str]
    """By the id of each entry."""
    subdirectory: str
    """Where the speaker's files go: "" or a name that ends in "/"."""


def name_speakers(
    groups: Mapping[str, Sequence[CorpusEntry]],
    default_name: str,
    export_format: ExportFormat,
    is_pooled: bool = False,
) -> list[ExportSpeaker]:
    """Return the speakers of `groups` in sorted order. The group "" gets `default_name`.

    With `is_pooled`, the speakers share one directory in any format.

    Ids change only where `export_format` needs it: other characters than letters, digits, `_`, `.`
    and `-` become `_`, and a speaker's name is prefixed if the ids do not sort by speaker.
    """
    # Kaldi's order needs a separator that sorts before every character of a speaker's name.
    pattern = r"\W" if export_format.needs_sorted_ids else r"[^\w-]|^-"
    names = _make_unique(
        re.sub(pattern, "_", (name or default_name)[:MAX_SPEAKER_CHARACTERS]) for name in groups
    )
    named = sorted(zip(names, groups.values(), strict=True), key=lambda pair: pair[0])
    rows = [(name, entry.id) for name, entries in named for entry in entries]
    ids = [entry_id for _, entry_id in rows]
    if export_format.needs_plain_ids:
        ids = _make_unique(re.sub(r"[^\w.-]|^[.-]", "_", entry_id) for entry_id in ids)
    if export_format.needs_sorted_ids:
        pairs = [(name, entry_id) for (name, _), entry_id in zip(rows, ids, strict=True)]
        if sorted(pairs) != sorted(pairs, key=lambda pair: pair[1]):
            ids = list(map("-".join, pairs))
    export_ids = {entry_id: new_id for (_, entry_id), new_id in zip(rows, ids, strict=True)}
    is_split = export_format.has_speaker_directories and len(named) > 1 and not is_pooled
    return [
        ExportSpeaker(name, entries, export_ids, f"{name}/" if is_split else "")
        for name, entries in named
    ]


def _make_unique(names: Iterable[str]) -> list[str]:
    """Append a number to each name that repeats an earlier one, ignoring case."""
    unique: dict[str, str] = {}
    counts: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate.casefold() in unique:
            counts[name] = counts.get(name, 1) + 1
            candidate = f"{name}_{counts[name]}"
        unique[candidate.casefold()] = candidate
    return list(unique.values())
