"""Translation of Festival's SABLE tags to the equivalent SSML tags."""

import re
from collections.abc import Callable

from frontend.markup.values import Attributes, get_required_attribute, validate_choice

type Translation = tuple[str, Attributes]

NEUTRAL_TAG = "span"
"""The translation of a tag that leaves its content unchanged."""
ATTRIBUTES = {
    "sable": "", "div": "type", "emph": "level", "break": "level msec type", "marker": "",
    "pron": "ipa sub origin", "sayas": "mode modetype", "rate": "speed", "volume": "level",
    "pitch": "base middle med range", "speaker": "name gender age", "language": "id code",
    "engine": "id data", "audio": "src mode level",
}  # fmt: skip
"""The attributes of each tag. Every tag also accepts MARK."""

_SSML_LABELS = {
    "fastest": "x-fast", "slowest": "x-slow", "highest": "x-high", "lowest": "x-low",
    "loudest": "x-loud", "quiet": "soft",
}  # fmt: skip
_BREAK_STRENGTHS = {"none": "none", "small": "weak", "medium": "medium", "large": "strong"}
_AGES = {"child": "8", "teen": "15", "younger": "25", "middle": "45", "older": "70"}
_STOCK_SPEAKER = re.compile(
    r"(?i)(?:voice_)?(?:(female\d*|us1_mbrola|cmu_us_(?:slt|clb)_\w+)"
    r"|male\d*|\w+_diphone|us[23]_mbrola|cmu_us_(?:awb|bdl|rms)_\w+)"
)
_NO_CHANGE = re.compile(r"(?i)[-+]?0*\.?0+%|default|medium|")
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+")


def _translate_value(written: str, unit: str) -> str:
    """Return the SSML name of a label, or a number with SABLE's implicit `unit` appended."""
    written = written.strip().lower()
    if _NUMBER.fullmatch(written):
        return written + unit
    is_unsigned_percentage = written[:1].isdigit() and written.endswith("%")
    return f"+{written}" if is_unsigned_percentage else _SSML_LABELS.get(written, written)


def _translate_div(attributes: Attributes) -> Translation:
    kind = validate_choice("type", attributes.get("type", "paragraph"), ("paragraph", "sentence"))
    return kind[0], {}


def _translate_emph(attributes: Attributes) -> Translation:
    level = attributes.get("level", "moderate")
    if _NUMBER.fullmatch(level):
        level = "moderate" if float(level) >= 1 else "none"
    return "emphasis", {"level": level}


def _translate_break(attributes: Attributes) -> Translation:
    if "msec" in attributes:
        return "break", {"time": f"{attributes['msec']}ms"}
    level = attributes.get("level", "medium")
    if _NUMBER.fullmatch(level):
        level = list(_BREAK_STRENGTHS)[max(0, min(round(float(level)), 3))]
    level = validate_choice("level", level, _BREAK_STRENGTHS)
    return "break", {"strength": _BREAK_STRENGTHS[level]}


def _translate_pron(attributes: Attributes) -> Translation:
    if "ipa" in attributes:
        return "phoneme", {"ph": attributes["ipa"]}
    return ("sub", {"alias": attributes["sub"]}) if "sub" in attributes else (NEUTRAL_TAG, {})


def _translate_sayas(attributes: Attributes) -> Translation:
    mode = get_required_attribute(attributes, "mode")
    return "say-as", {"interpret-as": mode, "format": attributes.get("modetype", "")}


def _translate_pitch(attributes: Attributes) -> Translation:
    """As in Festival, BASE applies unless MIDDLE, which it also calls MED, changes the pitch."""
    changes = {
        name: value for name, value in attributes.items() if not _NO_CHANGE.fullmatch(value.strip())
    }
    pitch = changes.get("middle") or changes.get("med") or changes.get("base")
    pitch = pitch or attributes.get("base") or attributes.get("middle", "0%")
    unused = {"range": changes["range"]} if "range" in changes else {}
    return "prosody", {"pitch": _translate_value(pitch, "Hz"), **unused}


def _translate_volume(attributes: Attributes) -> Translation:
    level = attributes.get("level", "medium")
    is_factor = _NUMBER.fullmatch(level)
    volume = f"{float(level) * 100:f}" if is_factor else _translate_value(level, "")
    return "prosody", {"volume": volume}


def _translate_speaker(attributes: Attributes) -> Translation:
    """Map the names of Festival's stock speakers, such as male1 and kal_diphone, to a gender."""
    voice = dict(attributes)
    if stock_speaker := _STOCK_SPEAKER.fullmatch(voice.get("name", "")):
        voice |= {"name": "", "gender": "female" if stock_speaker[1] else "male"}
    if "age" in voice:
        voice["age"] = _AGES.get(voice["age"].lower(), voice["age"])
    return "voice", voice


def _translate_engine(attributes: Attributes) -> Translation:
    is_supported = attributes.get("id", "").lower().startswith(("festival", "festoon"))
    return ("sub", {"alias": attributes.get("data", "")}) if is_supported else (NEUTRAL_TAG, {})


TRANSLATIONS: dict[str, Callable[[Attributes], Translation]] = {
    "sable": lambda _: ("speak", {}),
    "marker": lambda _: (NEUTRAL_TAG, {}),
    "audio": lambda _: ("audio", {}),
    "rate": lambda tag: ("prosody", {"rate": _translate_value(tag.get("speed", "0%"), "wpm")}),
    "language": lambda tag: ("lang", {"lang": get_required_attribute(tag, "id", "code")}),
    "div": _translate_div,
    "emph": _translate_emph,
    "break": _translate_break,
    "pron": _translate_pron,
    "sayas": _translate_sayas,
    "pitch": _translate_pitch,
    "volume": _translate_volume,
    "speaker": _translate_speaker,
    "engine": _translate_engine,
}
