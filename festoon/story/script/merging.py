"""A three-way merge that carries a script's edits over to a changed text of its book.

The common ancestor is `Script.paragraph_digests`, which tells a user's change to a paragraph from
the book's. An unchanged paragraph stays as the user left it; any other is taken from the new text.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from festoon.story.books.book import ALPHANUMERIC
from festoon.story.script.model import NARRATOR, Line, OmittedText, Script

DIGEST_LENGTH = 6
MIN_MATCHING_SHARE = 0.2
"""With a smaller share of its lines in the new text, a script is taken to be of another book."""

type Item = Line | OmittedText
type Paragraph = list[Item]


def _split_paragraphs(script: Script) -> list[Paragraph]:
    """Group the items of `script`. Omitted text starts a paragraph."""
    paragraphs: list[Paragraph] = [[]]
    for item in script.iter_items():
        if paragraphs[-1] and (isinstance(item, OmittedText) or item.starts_paragraph):
            paragraphs.append([])
        paragraphs[-1].append(item)
    return paragraphs


def _compute_digest(paragraph: Paragraph) -> str:
    text = "".join("".join(item.text.split()) for item in paragraph)
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


def compute_paragraph_digests(script: Script) -> tuple[str, ...]:
    return tuple(map(_compute_digest, _split_paragraphs(script)))


def _normalize_text(line: Line) -> str:
    return "".join(ALPHANUMERIC.findall(line.text.casefold()))


def is_same_book(edited: Script, new: Script) -> bool:
    texts = set(map(_normalize_text, new.lines))
    count = sum(_normalize_text(line) in texts for line in edited.lines)
    return count >= MIN_MATCHING_SHARE * min(len(edited.lines), len(new.lines))


def merge_scripts(edited: Script, new: Script) -> Script:
    """Return `new` with the cast and the edits of `edited`. An added role has no voice."""
    old_paragraphs, new_paragraphs = _split_paragraphs(edited), _split_paragraphs(new)
    base = edited.paragraph_digests or compute_paragraph_digests(edited)
    plan = list(_plan_paragraphs(base, old_paragraphs, new_paragraphs))
    kept = {id(paragraph) for paragraph in plan}
    displaced: dict[str, list[Line]] = defaultdict(list)
    for line in _list_lines(p for p in old_paragraphs if id(p) not in kept):
        displaced[_normalize_text(line)].append(line)
    speakers, new_ids = _map_speakers(edited, new), set(map(id, new_paragraphs))
    merged = replace(new, title=edited.title, author=edited.author, cast=dict(edited.cast))
    merged.lines, merged.omitted_texts, merged.cover = [], [], edited.cover or new.cover
    for paragraph in plan:
        for item in paragraph:
            if isinstance(item, OmittedText):
                merged.omitted_texts.append(replace(item, line_index=len(merged.lines)))
            elif id(paragraph) not in new_ids:
                merged.lines.append(item)
            elif matches := displaced.get(_normalize_text(item)):
                merged.lines.append(_copy_edits(matches.pop(0), item))
            else:
                merged.lines.append(_translate_line(item, speakers, merged, new))
    return merged


def _list_lines(paragraphs: Iterable[Paragraph]) -> list[Line]:
    return [item for paragraph in paragraphs for item in paragraph if isinstance(item, Line)]


def _plan_paragraphs(
    base: Sequence[str], old: list[Paragraph], new: list[Paragraph]
) -> Iterator[Paragraph]:
    """Yield the paragraphs of the merge, each from `old` or `new`. `base` has digests."""
    blocks = SequenceMatcher(None, base, [*map(_compute_digest, new)]).get_matching_blocks()
    new_indices = {a + n: b + n for a, b, size in blocks for n in range(size)}
    position = 0
    for start, stop, paragraphs in _align_edits(base, old):
        indices = [new_indices.get(index) for index in range(start, stop)]
        if None in indices:
            continue  # the book changed these paragraphs
        for index in indices:
            yield from new[position:index]
            position = (index or 0) + 1
        yield from paragraphs
    yield from new[position:]


def _align_edits(
    base: Sequence[str], old: list[Paragraph]
) -> Iterator[tuple[int, int, list[Paragraph]]]:
    """Yield (start, stop, paragraphs): what the user made of each smallest span of `base`."""
    opcodes = SequenceMatcher(None, base, [*map(_compute_digest, old)]).get_opcodes()
    for _, start, stop, old_start, old_stop in opcodes:
        if stop - start == old_stop - old_start or old_start == old_stop:
            paragraphs = old[old_start:old_stop]
            yield from (
                (n, n + 1, paragraphs[n - start : n - start + 1]) for n in range(start, stop)
            )
        else:
            yield start, stop, old[old_start:old_stop]


def _copy_edits(old: Line, new: Line) -> Line:
    layout = {name: getattr(new, name) for name in ("starts_paragraph", "starts_verse_line")}
    return replace(old, text=new.text, **layout)


def _map_speakers(edited: Script, new: Script) -> dict[str, str]:
    """Map each role of `new` to its namesake in `edited`, or to the role that has its lines."""
    old_speakers = {_normalize_text(line): line.speaker for line in edited.lines}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for line in new.lines:
        if (speaker := old_speakers.get(_normalize_text(line), NARRATOR)) != NARRATOR:
            votes[line.speaker][speaker] += 1
    namesakes = {name.lower(): name for name in edited.cast}
    speakers = {name: counts.most_common(1)[0][0] for name, counts in votes.items()}
    return speakers | {n: namesakes[n.lower()] for n in new.cast if n.lower() in namesakes}


def _translate_line(line: Line, speakers: dict[str, str], merged: Script, new: Script) -> Line:
    """Return the new `line` with a speaker from `merged.cast`, to which its role may be added."""
    if line.alias in merged.cast and line.alias not in new.cast:  # the user split it off
        return replace(line, speaker=line.alias, alias="")
    if line.speaker not in speakers:
        merged.cast.setdefault(line.speaker, replace(new.cast[line.speaker], voice=None))
    return replace(line, speaker=speakers.get(line.speaker, line.speaker))
