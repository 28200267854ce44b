"""Detection of the dialect of existing labels, and conversion between dialects."""

from collections.abc import Iterable, Sequence

from festoon_core.errors import FestoonError
from frontend.language import PhoneSet
from labels.label import Label, Ticks
from labels.layout import DIALECTS, match_label

FRAME_TICKS = 50_000
EDGE_SILENCE = "sil"


def detect_dialect(contexts: Iterable[str]) -> str | None:
    """Return the key in DIALECTS of one utterance's `contexts`, or None if none matches.

    A phrase's first word has no preceding content word, so its e5 equals the dialect's origin.
    """
    e5_origin, delimiter, is_normalized = 1, None, False
    for context in contexts:
        fields = match_label(context)
        if fields is None or "xx" in fields.groups():
            return None
        delimiter = fields["h3_delimiter"]
        is_normalized |= fields["p3"] == EDGE_SILENCE
        if fields["e3"] == "1" and fields["e5"].isdigit():
            e5_origin = int(fields["e5"])
            break
    detected = (e5_origin, delimiter, is_normalized)
    return next((name for name, dialect in DIALECTS.items() if dialect == detected), None)


def convert_dialect(
    labels: Sequence[Label], source: str, target: str, phone_set: PhoneSet
) -> list[Label]:
    """Convert one utterance from dialect `source` to `target`, keeping extra fields and states."""
    old, new = DIALECTS[source], DIALECTS[target]
    if old == new:
        return list(labels)
    converted = []
    for number, label in enumerate(labels, 1):
        fields, context = match_label(label.context), label.context
        if fields is None:
            raise FestoonError(f"label {number} is not an English HTS label: {context[:60]}")
        e5 = fields["e5"]
        if e5.isdigit():
            e5 = str(int(e5) + new.e5_origin - old.e5_origin)
        context = (
            context[: fields.start("e5")]
            + e5
            + context[fields.end("e5") : fields.start("h3_delimiter")]
            + new.h3_delimiter
            + context[fields.end("h3_delimiter") :]
        )
        if old.is_normalized:
            context = _replace_in_quinphone(context, EDGE_SILENCE, phone_set.pause)
        converted.append(label._replace(context=context))
    if new.is_normalized:
        return list(normalize_for_merlin(converted, phone_set.pause).values())
    return converted


def normalize_for_merlin(labels: Sequence[Label], pause: str) -> dict[int, Label]:
    """Apply Merlin's normalizer to one utterance; key each retained label by its input index."""
    phones = [label.phone for label in labels]
    starts_phone = [label.state in (None, labels[0].state) for label in labels]
    total = sum(flag and phone != pause for flag, phone in zip(starts_phone, phones, strict=True))
    retained: dict[int, Label] = {}
    spoken_count, last_index, is_repeated = 0, 0, False
    for index, (context, start, end, state) in enumerate(labels):
        is_pause = phones[index] == pause
        if starts_phone[index]:
            spoken_count += not is_pause
            is_repeated = is_pause and index > 0 and phones[index - 1] == pause
        if is_repeated:
            retained[last_index] = retained[last_index]._replace(end=_round_time(end))
            continue
        # Near either end Merlin renames the quinphone's pauses, then restores an inner centre one.
        if spoken_count <= 2 or spoken_count > total - 2:
            context = _replace_in_quinphone(context, pause, EDGE_SILENCE)
            if is_pause and 0 < spoken_count < total:
                context = context.replace(f"-{EDGE_SILENCE}+", f"-{pause}+", 1)
        retained[last_index := index] = Label(context, _round_time(start), _round_time(end), state)
    return retained


def _replace_in_quinphone(context: str, old: str, new: str) -> str:
    quinphone, separator, rest = context.partition("@")
    return quinphone.replace(old, new) + separator + rest


def _round_time(time: Ticks | None) -> Ticks | None:
    """Round `time` to the nearest frame boundary; ties round down."""
    return None if time is None else (time + FRAME_TICKS // 2 - 1) // FRAME_TICKS * FRAME_TICKS
