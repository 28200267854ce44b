"""Conversion of labels between dialects, levels and field sets."""

from collections.abc import Sequence
from typing import Literal

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.language import PhoneSet
from labels.dialects import convert_dialect, detect_dialect
from labels.label import Label
from labels.layout import DIALECTS, match_label, validate_dialect
from labels.states import convert_to_phone_level, convert_to_state_level


def convert_labels(
    labels: Sequence[Label],
    dialect: str | None = None,
    level: Literal["phone", "state"] | None = None,
    mono: bool = False,
    plain: bool = False,
    times: bool = True,
    phone_set: PhoneSet = EN_US_PHONES,
) -> list[Label]:
    """Apply the requested conversions, and no others, to one utterance.

    Args:
        labels: The utterance's labels.
        dialect: The target dialect; the source dialect is detected.
        level: "phone" merges states; "state" divides each phone's frames evenly among five.
        mono: Whether to reduce each label to its centre phone.
        plain: Whether to remove the extra fields.
        times: Whether to keep the times.
        phone_set: The phone set of `labels`.

    Returns:
        The converted labels.

    Raises:
        FestoonError: The source or target dialect is unknown, or the states are out of sequence.
    """
    labels = convert_to_phone_level(labels) if level == "phone" else list(labels)
    if dialect:
        validate_dialect(dialect)
        if not (source := detect_dialect(label.context for label in labels)):
            raise FestoonError(f"expected full-context labels in one of {', '.join(DIALECTS)}")
        labels = convert_dialect(labels, source, dialect, phone_set)
    if level == "state":
        labels = convert_to_state_level(labels)
    if mono or plain:
        labels = [x._replace(context=x.phone if mono else _strip_extras(x.context)) for x in labels]
    return labels if times else [Label(label.context, state=label.state) for label in labels]


def _strip_extras(context: str) -> str:
    fields = match_label(context)
    return context[: fields.end("j3")] if fields else context
