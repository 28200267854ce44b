"""The labels that a voice expects, inferred from its questions and its metadata."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from festoon_core.errors import FestoonError
from frontend.en.phones import EN_US_PHONES
from frontend.language import PhoneSet
from labels.dialects import EDGE_SILENCE, convert_dialect, detect_dialect
from labels.features.declaration import Feature
from labels.label import Label
from labels.layout import DIALECTS, Layout, make_layout
from labels.states import convert_to_phone_level

MIN_COMPLETE_PHONE_COUNT = 25  # questions that name this many phones are assumed to name them all

_PHONE_PATTERN = re.compile(r"\*?([\w#]+)\^\*|\*\^([\w#]+)-\*|\*-([\w#]+)\+\*|\*\+([\w#]+)=\*")
_OUTER_PHONE = re.compile(r"\*[@=]([A-Za-z][A-Za-z0-9]*)[_@^/]")  # two phones from the center
_KEY = re.compile(r"/([A-Za-z][A-Za-z0-9]*):")
_EMPHATIC_VALUE = re.compile(r"/[LR]?K[espo]:[a-z]*[AB]\b")
_ENGLISH_FIELD = re.compile(r"/[DEF]:(content|det|in|aux)[_+]|\|[a-z]+/C:")
_HTS_DEMO_DELIMITER = re.compile(r"\*\^\d+=\*|\*=\d+\^\*")
_ENGLISH_PHONES = frozenset(EN_US_PHONES.phones) - {EDGE_SILENCE}
_STOCK_SECTIONS = frozenset("ABCDEFGHIJ")  # RHVoice asks about more, but does not need them


@dataclass(frozen=True)
class LabelSpec:
    """The labels that a model was trained on. The default is any of Festival's US English."""

    phones: Collection[str] = _ENGLISH_PHONES
    """Those that the model distinguishes; empty if unknown."""
    dialect: str | None = None
    is_english: bool = True
    """Whether the stock fields are those of English HTS labels."""
    is_dialect_recorded: bool = False
    """Labels are converted only to a recorded dialect, never to an inferred one."""
    phone_set: PhoneSet = EN_US_PHONES
    matches_phone_set: bool = True
    """Whether the model's phones are those of `phone_set`, so that it can speak text."""
    accepted_phones: frozenset[str] = frozenset()
    """Synthesis rejects any other phone, unless this is empty."""
    sections: frozenset[str] = frozenset()
    """The keys, such as "A", of the stock sections that every label must have."""
    extra_keys: frozenset[str] = frozenset()
    """The extra fields that the model reads."""
    required_keys: frozenset[str] = frozenset()
    """Those of `extra_keys` that a layout must provide."""
    learned_emphasis: frozenset[str] = frozenset()
    """Which of "duration", "pitch" and "energy" the model predicts from the emphasis fields."""

    def make_layout(self, features: Sequence[Feature] = ()) -> Layout:
        """Return the layout for labelling text; `features` default to the installed ones."""
        return _make_layout(self, tuple(features))

    def convert_labels(self, labels: Sequence[Label | str]) -> list[Label]:
        """Return `labels` at phone level and in the recorded dialect; reject incompatible ones."""
        if not labels:
            raise FestoonError("no labels")
        converted = convert_to_phone_level([Label(x) if isinstance(x, str) else x for x in labels])
        if self.dialect and self.is_dialect_recorded:
            dialect = detect_dialect(label.context for label in converted)
            if dialect is None:
                raise FestoonError(
                    f"the voice was trained on English labels in the {self.dialect} dialect, and "
                    f"these are in none that converts to it exactly ({', '.join(DIALECTS)})"
                )
            converted = convert_dialect(converted, dialect, self.dialect, self.phone_set)
        prefixes = [f"/{key}:" for key in sorted(self.sections)]
        for number, label in enumerate(converted, 1):
            if mismatch := self._describe_mismatch(label, prefixes):
                raise FestoonError(f"label {number}, {label.context[:30]!r}, {mismatch}")
        return converted

    def _describe_mismatch(self, label: Label, prefixes: list[str]) -> str | None:
        for prefix in prefixes:
            if prefix not in label.context:
                return f"is not a full-context label for this voice: it lacks the section {prefix}"
        if not self.accepted_phones or (phone := label.phone) in self.accepted_phones:
            return None
        if phone == EDGE_SILENCE and self.matches_phone_set:
            return "has Merlin's sil, which this voice lacks; use `festoon labels convert`"
        return f"has the phone {phone[:20]!r}; expected {' '.join(sorted(self.accepted_phones))}"


@lru_cache(32)
def _make_layout(spec: LabelSpec, features: tuple[Feature, ...]) -> Layout:
    if not spec.matches_phone_set:
        raise FestoonError("this voice is not English; pass its own labels to `festoon synth`")
    dialect = spec.dialect if spec.dialect and spec.is_dialect_recorded else "hts"
    if not spec.extra_keys:
        return make_layout(dialect, plain=True, phone_set=spec.phone_set)
    from labels.features.custom import load_installed_features

    custom_features = features or load_installed_features()
    layout = make_layout(dialect, features=custom_features, phone_set=spec.phone_set)
    if missing := spec.required_keys - {feature.key for feature in layout.extra_features}:
        raise FestoonError(
            f"the voice was trained with the custom features {', '.join(sorted(missing))}; "
            "pass their file with --features"
        )
    return layout


def has_emphasis_pattern(patterns: Collection[str]) -> bool:
    """Return whether any of the question `patterns` matches an A or B accent."""
    return bool(_EMPHATIC_VALUE.search("\n".join(patterns)))


def infer_label_spec(
    patterns: Collection[str],
    dialect: str | None = None,
    feature_keys: Collection[str] = (),
    phones: Collection[str] = (),
) -> LabelSpec:
    """Infer a spec from a model's question `patterns`; the other arguments are recorded values."""
    if dialect and dialect not in DIALECTS:
        raise FestoonError(f"the voice records an unknown dialect, {dialect[:30]!r}")
    text = "\n".join(patterns)
    keys = set(_KEY.findall(text))
    matches = filter(None, map(_PHONE_PATTERN.fullmatch, patterns))
    named = frozenset(name for m in matches for name in m.groups() if name and not name.isdigit())
    matches_phone_set = 4 * len(named & _ENGLISH_PHONES) >= 3 * len(named)
    accepted_phones = frozenset(phones)
    if dialect is None and len(named) >= MIN_COMPLETE_PHONE_COUNT:
        accepted_phones = named.union(_OUTER_PHONE.findall(text))
        if matches_phone_set:
            accepted_phones |= _ENGLISH_PHONES
    is_english = bool(dialect or _ENGLISH_FIELD.search(text))
    extra_keys = frozenset(key for key in keys if len(key) > 1)
    return LabelSpec(
        phones=frozenset(phones) or named,
        dialect=dialect or (_infer_dialect(text, named) if is_english else None),
        is_english=is_english,
        is_dialect_recorded=bool(dialect),
        matches_phone_set=matches_phone_set,
        accepted_phones=accepted_phones,
        sections=_STOCK_SECTIONS & keys,
        extra_keys=extra_keys,
        required_keys=extra_keys.intersection(feature_keys),
    )


def _infer_dialect(patterns: str, phones: Collection[str]) -> str:
    if _HTS_DEMO_DELIMITER.search(patterns):
        return "hts-demo"
    if EDGE_SILENCE in phones:
        return "merlin"
    return "festival" if "*&0+*" in patterns else "hts"


def merge_label_specs(specs: Sequence[LabelSpec]) -> LabelSpec:
    """Return the spec of the labels that satisfy all of `specs`."""
    dialects = sorted({spec.dialect for spec in specs if spec.dialect and spec.is_dialect_recorded})
    if len(dialects) > 1:
        raise FestoonError(f"cannot interpolate voices of the dialects {' and '.join(dialects)}")
    restrictions = [spec.accepted_phones for spec in specs if spec.accepted_phones] or [frozenset()]
    return LabelSpec(
        phones=frozenset.intersection(*(frozenset(spec.phones) for spec in specs)),
        dialect=min(dialects, default=None),
        is_english=all(spec.is_english for spec in specs),
        is_dialect_recorded=bool(dialects),
        phone_set=specs[0].phone_set,
        matches_phone_set=all(spec.matches_phone_set for spec in specs),
        accepted_phones=frozenset.intersection(*restrictions),
        sections=frozenset.union(*(spec.sections for spec in specs)),
        extra_keys=frozenset.union(*(spec.extra_keys for spec in specs)),
        required_keys=frozenset.union(*(spec.required_keys for spec in specs)),
        learned_emphasis=frozenset.intersection(*(spec.learned_emphasis for spec in specs)),
    )
