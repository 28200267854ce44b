"""The tags and attributes of SSML 1.1, and the conversion of SABLE and vendor tags to them."""

from typing import NamedTuple

from festoon_core.errors import FestoonError
from festoon_core.wordlists import parse_word_set
from frontend.markup import sable
from frontend.markup.tree import MarkupElement
from frontend.markup.values import Attributes, suggest_choice, validate_choice

_FETCH = "fetchtimeout fetchhint maxage maxstale"
_ATTRIBUTES = {
    "speak": "version base schemalocation startmark endmark", "p": "", "s": "", "paragraph": "",
    "sentence": "", "emphasis": "level", "break": "time strength", "mark": "name", "sub": "alias",
    "say-as": "interpret-as format detail", "phoneme": "ph alphabet type", "lang": "",
    "prosody": "rate pitch volume range contour duration", "token": "role", "w": "role",
    "voice": "name gender age variant languages required ordering onvoicefailure effect",
    "audio": f"src clipbegin clipend repeatcount repeatdur soundlevel speed {_FETCH}",
    "lexicon": f"uri type {_FETCH}", "lookup": "ref", "meta": "name content http-equiv",
    "metadata": "", "desc": "", "bookmark": "mark",
}  # fmt: skip
_COMMON_ATTRIBUTES = {"lang", "id", "onlangfailure", "space"}
_ALIASES = {"paragraph": "p", "sentence": "s", "w": "token", "bookmark": sable.NEUTRAL_TAG}
_UNPREFIXED_VENDOR_TAGS = parse_word_set("bc par seq media math express-as voice-transformation")
_IGNORED_TAGS = parse_word_set("audio lexicon lookup")
_IGNORED_ATTRIBUTES = parse_word_set("range contour duration effect")


class SsmlTag(NamedTuple):
    name: str
    attributes: Attributes
    is_omission: bool
    """Whether the tag requests something that has no effect."""


def convert_tag(element: MarkupElement) -> SsmlTag:
    """Validate the start tag of `element`, and return its SSML equivalent."""
    name = element.name
    attributes = {key: value for key, value in element.attributes.items() if ":" not in key}
    has_vendor_attribute = len(attributes) < len(element.attributes)
    if ":" in name or name in _UNPREFIXED_VENDOR_TAGS:
        common = {key: attributes[key] for key in attributes.keys() & _COMMON_ATTRIBUTES}
        return SsmlTag(sable.NEUTRAL_TAG, common, is_omission=True)
    if name not in _ATTRIBUTES and name not in sable.ATTRIBUTES:
        known = {*_ATTRIBUTES, *sable.ATTRIBUTES}
        raise FestoonError(f"unknown tag; {suggest_choice(name, known)}")
    allowed = set(_ATTRIBUTES.get(name, "").split())
    sable_only = {"mark", *sable.ATTRIBUTES.get(name, "").split()} - allowed
    # break and audio are in both languages.
    is_sable = name in sable.ATTRIBUTES and (not allowed or bool(sable_only & attributes.keys()))
    if is_sable:
        allowed = {"mark", *sable.ATTRIBUTES[name].split()}
    for attribute in sorted(attributes.keys() - _COMMON_ATTRIBUTES if name != "metadata" else ()):
        validate_choice("attribute", attribute, allowed)
    if is_sable:
        name, attributes = sable.TRANSLATIONS[name](attributes)
    is_ignored = name in _IGNORED_TAGS or not _IGNORED_ATTRIBUTES.isdisjoint(attributes)
    return SsmlTag(_ALIASES.get(name, name), attributes, is_ignored or has_vendor_attribute)
