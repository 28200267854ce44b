"""Transcribers' tags for sounds that are not words: [laughter], <unk>, {LG}, (laughs)."""

import re
from collections.abc import Container

from frontend.language import Language
from frontend.text.document import is_markup, read_utterance
from frontend.text.patterns import compile_lazily
from frontend.utterance import Omission, Utterance

# Brackets also enclose spoken words, as in "he [Oswald] left", so a tag must name a known event,
# or have the form that `_UNLISTED_TAG` describes.
_EVENT = r"""(?: (?:laugh|cough|sigh|gasp|sniff|sob|yawn|grunt|groan|click|beep|snort|swallow|burp
        |gulp|moan|scoff|hiccup|whisper|cheer|clap|smack|scream|hum|cry|snicker|stutter|stammer
        |mutter|murmur|bark|slam|knock|creak|thud|bang|tsk|overlap)(?:s|ter|[bpm]?ing|ed)?
    | (?:chuckl|giggl|sneez|breath|inhal|exhal|sniffl|paus|mumbl|whistl|rustl|wheez|snor|shuffl)
        (?:es?|s|ing|ed)?
    | cries | noises? | music | applause | silence | static | inaudible | indistinct
    | unintelligible | indiscernible | crosstalk | hesitation | non-?speech | lip-?smacks? | throat
    | ring(?:s|ing) | unk | sil | spn | nsn | oov | blank[_ ]audio | unclear | garbled
    | footsteps | typing | panting | foreign[_ ](?:language|speech) )"""
_QUALIFIER = r"""(?: background | vocali[sz]ed | spoken | long | short | loud | deep | heavy | soft
    | nervous | audience | crowd | all | both | phone | door | mouth | lips? | cross | talk | speech
    | clear(?:s|ing)? | play(?:s|ing) | continues | his | her | in | out | and | upbeat | [a-z]+ly
    | takes(?:[ ]a)? | fades | stops | tongue | dog | baby | paper | chair | bell | mic
    | [\d:.]+s? )"""
_DESCRIPTION = (
    rf"\s*(?:{_QUALIFIER}[ _-]){{0,3}}{_EVENT}(?:,?[ _-](?:{_QUALIFIER}|{_EVENT})){{0,3}}\s*"
)
_TAG = compile_lazily(
    rf"""(?x) (?i: \[/?{_DESCRIPTION}\] | \({_DESCRIPTION}\) | \{{{_DESCRIPTION}\}}
                 | </?{_DESCRIPTION}/?> | \[[a-z]+_[a-z_]+\] | <[a-z]+_[a-z_]+> )
    | %HESITATION | \[(?i:sic|foreign|unknown)\]
    | \{{[A-Za-z_-]{{2,30}}\}} | \+\+[A-Z_]{{2,30}}\+\+  # as in LDC's and Sphinx's transcripts
    | \(\(\s*\)\) | \[(?:SPK|FIL|INT|STA|LG|NS|BR|CG|LS)\]"""
)
# Outside markup, one word in angle brackets is a tag, unless it is capitalized, as in <Enter>.
_ANGLE_TAG = compile_lazily(r"<(?:[a-z]{2,30}|[A-Z]{2,30})>")
# In square brackets, a few words in one case may be a tag, as may a phrase between sentences. An
# editor's insertion is a name, a part of a word, or starts with a function word: "[the mayor]".
_UNLISTED_TAG = compile_lazily(
    r"""(?x) (?<![\w=]) (?<!=["']) (?! \[ (?i: an? | the | i | s?he | it | we | they | you | hi[ms]
        | her | its | them | their | our | my | this | that | is | are | was | were | ha[sd] | have
        | will | would | not | and | or | but | of | to | in | on | for | with | by ) [\]\s'’] )
      (?: \[ [*/]? [a-z]{2}[a-z-]{0,30} (?:,?[ ][a-z][a-z-]{0,30}){0,4} [*/]? \]
        | \[ [A-Z]{2}[A-Z-]{0,30} (?:,?[ ][A-Z][A-Z-]{0,30}){0,4} \]
        | (?: ^ | (?<=[.?!][ ]) ) \[ [A-Z][A-Za-z ,-]{1,60} \.? \] (?= [ ]["“]?[A-Z] | \s*$ )
      ) (?![\w(]|['’]s)"""
)
# Capitals, a subject with its verb ("[car passing by]"), or a usual source of noise.
_SOUND_DESCRIPTION = compile_lazily(
    r"""(?x) [A-Z]{2} | [ ][a-z]+(?:ing|[^su]s)\b | [*/] | \b (?: (?:door)?bell | buzz(?:er)? | horn
    | alarm | siren | gong | chime | tone | (?:tele)?phone | ring | ding | door | traffic | engine
    | dog | bird | thunder | wind | rain | crash | hiss | pop | tap | thump | squeak | echo | sound
    | gunshot | explosion | interruption | filler | um | uh ) s? \b"""
)
_SENTENCE_END = re.compile(r"""(?:^|[.?!\]]["'”’]?|\n\s*\n)\s*$""")
_SENTENCE_START = re.compile(r"""\s{0,80}(?:["'“‘]?[A-Z][^A-Z]|\[|$)""")
_TAG_START = re.compile(r"[\[(<{+%]")


def find_ambiguous_tags(text: str) -> list[re.Match[str]]:
    """Return the bracketed phrases that may be tags or spoken words: "[bell]", "[very]"."""
    return list(_UNLISTED_TAG().finditer(_TAG().sub(_blank_match, text))) if "[" in text else []


def _predict_spoken_offsets(text: str) -> set[int]:
    """Return the offset of each ambiguous tag that is inside a sentence and describes no sound."""

    def is_between_sentences(match: re.Match[str]) -> bool:
        before = match.string[max(match.start() - 8, 0) : match.start()]
        return bool(
            _SENTENCE_END.search(before) and _SENTENCE_START.match(match.string, match.end())
        )

    tags = (tag for tag in find_ambiguous_tags(text) if not is_between_sentences(tag))
    return {tag.start() for tag in tags if not _SOUND_DESCRIPTION().search(tag[0])}


def blank_non_speech(text: str) -> str:
    """Return `text` with as many spaces in place of each tag, except those that may be words."""
    return _extract_tags(text, None)[0]


def _extract_tags(
    text: str, spoken_offsets: Container[int] | None
) -> tuple[str, list[re.Match[str]]]:
    if not _TAG_START.search(text):
        return text, []
    matches: list[re.Match[str]] = []
    offsets = _predict_spoken_offsets(text) if spoken_offsets is None else spoken_offsets

    def extract_match(match: re.Match[str]) -> str:
        if match.start() in offsets:
            return match[0]
        matches.append(match)
        return _blank_match(match)

    text = _UNLISTED_TAG().sub(extract_match, _TAG().sub(extract_match, text))
    return text if is_markup(text) else _ANGLE_TAG().sub(extract_match, text), matches


def read_transcript(
    text: str, language: Language, spoken_offsets: Container[int] | None = None
) -> Utterance:
    """Return the utterance of `text`. Its tags become omissions.

    `spoken_offsets` are those of the ambiguous tags to read as words; None predicts them.
    """
    blanked, matches = _extract_tags(text, spoken_offsets)
    if not matches:
        return read_utterance(text, language=language)
    utterance = read_utterance(blanked, language=language)
    utterance.text = text
    utterance.omissions += [Omission(match[0], *match.span()) for match in matches]
    utterance.omissions.sort(key=lambda omission: omission.start)
    return utterance


def _blank_match(match: re.Match[str]) -> str:
    return " " * len(match[0])
