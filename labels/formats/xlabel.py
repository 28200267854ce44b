"""Festvox's xlabel files: a header that ends in "#", then lines of END COLOUR PHONE."""

import re
from pathlib import Path

from festoon_core.errors import FestoonError, SourceLocation
from labels.formats.base import LabelFormat, LabelRecord, RecordResults, TierInterval

_HEADER = re.compile(r"(?:[a-z]+ .*\n|\n){0,20}?#[ \t]*\n")
_LINE = re.compile(r"\s*([0-9]{1,6}(?:\.[0-9]*)?(?:e-[0-9]+|e\+?0?[0-9])?)\s+[0-9]+\s+([^\s;]+)")
# "#" is also a phone in some sets, so any other header must be followed by a valid line.
_HEADER_END = re.compile(rf"\n#[ \t]*\n(?={_LINE.pattern})")


def _match_header(text: str) -> re.Match[str] | None:
    return _HEADER.match(text) or _HEADER_END.search(text)


def _parse_records(text: str, path: Path, _phone_set: object) -> RecordResults:
    offset = header.end() if (header := _match_header(text)) else 0
    phones: list[TierInterval] = []
    for number, line in enumerate(text[offset:].split("\n"), text.count("\n", 0, offset) + 1):
        if line.strip():
            fields, start = _LINE.match(line), phones[-1].end if phones else 0.0
            if not fields or (end := float(fields[1])) < start:
                message = f"expected END COLOUR PHONE, as in 0.25 125 pau, with END >= {start}"
                raise FestoonError(message, SourceLocation(path, number))
            phones.append(TierInterval(start, end, fields[2]))
    if not phones:
        raise FestoonError("no labels", path)
    return [LabelRecord(path.stem, path, [p.to_label(p.text) for p in phones], phones=phones)]


XLABEL_FORMAT = LabelFormat(".lab", _parse_records, detect_text=_match_header)
