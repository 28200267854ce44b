"""The registry of label formats, and reading a file in whichever of them it has."""

from pathlib import Path

from festoon_core.errors import FestoonError
from festoon_core.text import normalize_newlines, read_bytes
from frontend.language import PhoneSet
from labels.formats.base import LabelFormat, LabelRecord, RecordResults
from labels.formats.mlf import HTK_FORMAT, MLF_FORMAT
from labels.formats.textgrid import TEXTGRID_FORMAT
from labels.formats.utt import UTT_FORMAT
from labels.formats.xlabel import XLABEL_FORMAT

LABEL_FORMATS = {
    "lab": HTK_FORMAT,
    "mlf": MLF_FORMAT,
    "textgrid": TEXTGRID_FORMAT,
    "utt": UTT_FORMAT,
    "xlabel": XLABEL_FORMAT,
}


def load_label_file(path: Path) -> tuple[LabelFormat, str, bytes]:
    """Return the format, text and bytes of `path`. For .lab or another suffix, the text decides."""
    formats, suffix = LABEL_FORMATS.values(), path.suffix.lower()
    label_format = next((f for f in formats if f.suffix.lower() == suffix), HTK_FORMAT)
    try:
        data = read_bytes(path, label_format.max_bytes)
    except OSError as error:
        raise FestoonError(error.strerror or str(error), path) from None
    text = normalize_newlines(label_format.decode_text(data, path))
    if label_format is HTK_FORMAT:
        detected = (f for f in formats if f.detect_text and f.detect_text(text))
        label_format = next(detected, HTK_FORMAT)
    return label_format, text, data


def read_label_records(path: Path, phone_set: PhoneSet) -> RecordResults:
    """Return a record, or an error, for each utterance in `path`."""
    try:
        label_format, text, _ = load_label_file(path)
        return label_format.parse_records(text, path, phone_set)
    except FestoonError as error:
        return [error]


def read_label_record(path: Path, phone_set: PhoneSet) -> LabelRecord:
    """Return the only utterance in `path`, or raise `FestoonError`."""
    match read_label_records(path, phone_set):
        case [LabelRecord() as record]:
            return record
        case [FestoonError() as error]:
            raise error
        case results:
            raise FestoonError(f"expected one utterance, got {len(results)}", path)
