"""The properties that an element inherits: delivery, voice features, emphasis and language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from frontend.language import Language
from frontend.markup import values
from frontend.markup.schema import SsmlTag
from frontend.markup.values import Attributes, validate_choice
from frontend.utterance import DEFAULT_DELIVERY, Delivery

_IS_EMPHATIC = {"strong": True, "moderate": True, "none": False, "reduced": False}
_LANGUAGE_FAILURE_ACTIONS = ("processorchoice", "changevoice", "ignoretext", "ignorelang")
_UNSPECIFIED_LANGUAGES = ("", "und", "mul", "zxx")
_ADULT_AGE = 40
# The variants of each gender, by minimum age.
_VOICES = {
    "female": {
        0: "girl schoolgirl poppet", 13: "maiden tomboy", 20: "slt kathleen cori",
        65: "grandmother duchess",
    },
    "male": {
        0: "boy schoolboy urchin", 13: "lad apprentice", 20: "bdl john gentleman",
        65: "grandfather colonel",
    },
}  # fmt: skip


class MarkupStyle(NamedTuple):
    delivery: Delivery = DEFAULT_DELIVERY
    span: int | None = None
    """None keeps the span that *emphasis marks* give; 0 forbids emphasis."""
    age: int = _ADULT_AGE
    role: str = ""
    is_foreign: bool = False
    ignores_language: bool = False

    @property
    def is_muted(self) -> bool:
        return self.is_foreign and not self.ignores_language


def derive_style(
    style: MarkupStyle, tag: SsmlTag, language: Language, span_numbers: Iterator[int]
) -> MarkupStyle:
    """Return the style of the content of `tag`, whose parent has `style`."""
    name, attributes, _ = tag
    if "lang" in attributes:
        style = style._replace(is_foreign=_is_foreign(attributes["lang"], language))
    if action := attributes.get("onlangfailure"):
        action = validate_choice("onlangfailure", action, _LANGUAGE_FAILURE_ACTIONS)
        style = style._replace(ignores_language=action == "ignorelang")
    if name == "emphasis":
        level = validate_choice("level", attributes.get("level", "moderate"), _IS_EMPHATIC)
        return style._replace(span=(style.span or next(span_numbers)) if _IS_EMPHATIC[level] else 0)
    if name == "prosody":
        rate, semitones, decibels, voice, hertz = style.delivery
        rate = values.parse_rate(attributes.get("rate", "+0%"), rate)
        semitones, hertz = values.parse_pitch(attributes.get("pitch", "+0st"), semitones, hertz)
        decibels = values.parse_volume(attributes.get("volume", "+0dB"), decibels)
        return style._replace(delivery=Delivery(rate, semitones, decibels, voice, hertz))
    if name == "token":
        return style._replace(role=_convert_role(attributes.get("role", "")))
    return _select_voice(style, attributes) if name == "voice" else style


def _is_foreign(tag: str, language: Language) -> bool:
    """`tag` is a BCP 47 tag, a three-letter code or, in SABLE, the name of a language."""
    code, name = re.split("[-_]", tag.strip().lower())[0], language.display_name.lower()
    codes = *_UNSPECIFIED_LANGUAGES, language.name.partition("-")[0].lower(), name[:3]
    return code not in codes and not code.endswith(name)


def _convert_role(roles: str) -> str:
    """Return the first of `roles` without its prefix, with CLAWS tags as Penn tags."""
    role = "".join(roles.split()[:1]).rpartition(":")[2].upper()
    role = {"NOUN": "NN", "VERB": "VB", "ADJ": "JJ", "ADJECTIVE": "JJ"}.get(role, role)
    return re.sub("^VV", "VB", role)


def _select_voice(style: MarkupStyle, attributes: Attributes) -> MarkupStyle:
    """List the named voices, then the bank's voice for the gender, the age and the variant."""
    names = attributes.get("name", "").split()
    gender = validate_choice("gender", attributes.get("gender") or "neutral", ("neutral", *_VOICES))
    if attributes.get("age"):
        style = style._replace(age=values.parse_count("age", attributes["age"]))
    if gender == "neutral" and (attributes.get("age") or attributes.get("variant")):
        current = (style.delivery.voice or "").split(" ")[-1]
        gender = "male" if current in " ".join(_VOICES["male"].values()).split() else "female"
    if voices := _VOICES.get(gender):
        variants = voices[max(age for age in voices if age <= style.age)].split()
        number = values.parse_count("variant", attributes.get("variant") or "1")
        names.append(variants[(number - 1) % len(variants)])
    voice = " ".join(dict.fromkeys(names)) or style.delivery.voice
    return style._replace(delivery=style.delivery._replace(voice=voice))
