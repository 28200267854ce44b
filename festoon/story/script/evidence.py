"""The words that a story associates with each speaker, by the construction that links them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from festoon.story.dialogue.addressees import collect_mentions
from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.characters import Character
from festoon.story.dialogue.mentions import PRONOUN_SEXES, Mention
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon.story.dialogue.turns import Turn
from festoon.story.dialogue.words import (
    FUNCTION_WORDS,
    TITLES,
)
from festoon.story.script.channels import Channel, Evidence, Observation
from festoon.story.script.cues import classify_given_name, classify_word
from festoon.story.script.descriptions import describe_mention, is_animal
from festoon.story.script.pronouns import PronounLink, link_pronouns

PRONOUN_WEIGHT = 0.5
MAX_VOCATIVE_LENGTH = 4
MIN_NAME_ADJECTIVE_SHARE = 0.35
MAX_PICTURE_BOOK_TOKENS, MIN_NOVEL_TOKENS = 1000, 10_000
TITLE_CLASSES = frozenset(("child", "adult", "old", "small"))
SURNAME_TITLES = frozenset(("mr", "mrs", "ms"))
GIVEN_NAME_TITLE_CLASSES = frozenset(("child", "small", "female", "male"))
OBJECT_PRONOUNS = frozenset(("you", "your", "thee", "him", "her", "them"))


def collect_evidence(story: Story) -> dict[int, Evidence]:
    """Return the evidence about each character who speaks, by character index."""
    speakers = sorted({turn.speaker for turn in story.turns if turn.speaker is not None})
    evidence: dict[int, Evidence] = {n: defaultdict(lambda: defaultdict(float)) for n in speakers}

    def add_observations(index: int | None, items: Iterable[Observation], weight: float) -> None:
        if index in evidence:
            channels = evidence[index]
            for channel, word in items:
                channels[channel][word] += weight

    links = list(link_pronouns(story))
    for pronoun, referent, kind in links:
        add_observations(referent, [(Channel(kind), pronoun.key)], 1)
    mentions = collect_mentions(story)
    for index in speakers:
        evidence[index].update(_describe_name(story.characters[index], mentions[index]))
    for mention, referent, weight in _weigh_mentions(story, chain.from_iterable(mentions), links):
        if referent in evidence:
            add_observations(referent, dict.fromkeys(describe_mention(story, mention)), weight)
            if mention.key in PRONOUN_SEXES:
                add_observations(mention.referent, [(Channel.RESOLVED_PRONOUN, mention.key)], 1)
    for turn in story.turns:
        speech = _list_speech(story.tokens, turn)
        vocatives = list(_find_vocative_words(speech))
        words = [token.word for token in speech]
        words += [f"{a} you" for a, b in pairwise(words) if b in OBJECT_PRONOUNS]
        for listener, channel, items in (
            (turn.speaker, Channel.SAYS, words),
            (turn.addressee, Channel.HEARS, words),
            (turn.speaker, Channel.CALLS, vocatives),
            (turn.addressee, Channel.CALLED, vocatives),
        ):
            add_observations(listener, ((channel, word) for word in items), turn.confidence)
        add_observations(turn.speaker, _describe_tag(story.tokens, turn), turn.confidence)
    _add_facts(story, evidence, {index: len(mentions[index]) for index in speakers})
    _add_shared_evidence(story, evidence)
    return evidence


def _weigh_mentions(
    story: Story, mentions: Iterable[Mention], links: Iterable[PronounLink]
) -> Iterator[tuple[Mention, int | None, float]]:
    """Yield (mention, referent, weight). A close link that agrees in sex overrules an estimate."""
    referents = {
        pronoun: referent
        for pronoun, referent, kind in links
        if referent is not None and kind != Channel.LOOSE_PRONOUN
        if story.characters[referent].sex in (None, PRONOUN_SEXES[pronoun.key])
    }
    yield from ((pronoun, referent, 1) for pronoun, referent in referents.items())
    for mention in mentions:
        if mention not in referents:
            is_estimate = mention.is_pronoun and mention.key != "i"
            yield mention, mention.referent, PRONOUN_WEIGHT if is_estimate else 1


def _describe_name(character: Character, mentions: list[Mention]) -> Evidence:
    """Weigh the words of each name by its share of the mentions, relative to the commonest."""
    evidence: Evidence = defaultdict(lambda: defaultdict(float))
    # For a character with a name, "the boy" is an epithet, and less certain.
    names = [f for f in character.forms if character.is_described or not f.spelling.islower()]
    forms = [
        (form.key, form.count, form.takes_article or form.spelling.islower()) for form in names
    ]
    max_count = max((count for _, count, _ in forms), default=1)
    for key, count, is_description in forms or [(character.name.lower(), 1, False)]:
        words = re.sub(r"^.*'s | (?:of|with|in) .*", "", key).split() or [key]
        title_classes = classify_word(words[0])
        has_title = words[0] in TITLES or bool(title_classes & TITLE_CLASSES)
        takes_surname = words[0] in SURNAME_TITLES or not title_classes & GIVEN_NAME_TITLE_CLASSES
        for position, word in enumerate(words):
            channel = Channel.NAME
            if not is_description and (position or not has_title):
                is_given_name = position == has_title and not (has_title and takes_surname)
                channel = Channel.GIVEN_NAME if is_given_name else Channel.NAME_PART
            evidence[channel][word] = max(evidence[channel][word], (count / max_count) ** 0.5)
    if evidence[Channel.NAME]:  # "Reyes" beside "Commander Reyes" is no given name
        for word in evidence[Channel.NAME_PART]:
            evidence[Channel.GIVEN_NAME].pop(word, None)
    nominals = [m for m in mentions if not m.is_pronoun and not m.is_quoted]
    for word, count in Counter(word for m in nominals for word in m.adjectives).items():
        if count > max(1, MIN_NAME_ADJECTIVE_SHARE * len(nominals)):  # "Little Red-Cap"
            evidence[Channel.NAME][word] = 1
    return evidence


def _list_speech(tokens: TokenIndex, turn: Turn) -> list[Token]:
    return [token for q in turn.quotations for token in tokens.find_between(q.start, q.end)]


def _find_vocative_words(speech: Sequence[Token]) -> Iterator[str]:
    """Yield the words of each short phrase between punctuation marks, such as "you brat"."""
    start = 0
    for end, token in enumerate(speech, 1):
        if token.punctuation:
            words, start = [token.word for token in speech[start:end]], end
            others = words[words[0] in ("my", "you", "your") :]
            if len(words) <= MAX_VOCATIVE_LENGTH and FUNCTION_WORDS.isdisjoint(others[:-1]):
                yield from others
                if "little" in others[:-1] or "young" in others[:-1]:
                    yield " ".join(others[-2:])


def _describe_tag(tokens: TokenIndex, turn: Turn) -> Iterator[Observation]:
    if turn.tag:
        yield Channel.TAG, turn.tag.verb
        for token in tokens.find_between(turn.tag.start, turn.tag.end):
            if token.word.endswith("ly") and token.pos == "ADV":
                yield Channel.TAG, token.word
            elif token.word in ("voice", "tone"):
                yield from ((Channel.VOICE, child.word) for child in token.find_children("amod"))


def _add_facts(story: Story, evidence: dict[int, Evidence], mention_counts: dict[int, int]) -> None:
    lead = max(mention_counts, key=mention_counts.__getitem__, default=None)
    for index, channels in evidence.items():
        character, facts = story.characters[index], channels[Channel.FACT]
        facts["lead"] = index == lead
        facts["described"] = character.is_described
        names = [word for word, share in channels[Channel.NAME].items() if share > 0.5]
        titles = [word for word in names if word in TITLES or "adult" in classify_word(word)]
        facts["untitled"] = bool(channels[Channel.GIVEN_NAME]) and not titles
        facts["untitled"] *= not character.is_described
        is_given_name = classify_given_name(character.head).endswith(" name")
        is_given_name = is_given_name and not character.is_described
        is_given_name = is_given_name and "animal" not in classify_word(character.head)
        facts["species name"] = is_animal(character.head) and not is_given_name
        facts["animal"] = facts["species name"] or any(map(is_animal, channels[Channel.NOUN]))
        facts["plural"] = character.agreement == "plural"
        facts["novel"] = len(story.tokens) > MIN_NOVEL_TOKENS
        facts["short"] = len(story.tokens) < MAX_PICTURE_BOOK_TOKENS


def _add_shared_evidence(story: Story, evidence: dict[int, Evidence]) -> None:
    """Give every speaker the same counts. They include its own, which weigh little among them."""
    story_words = Counter(token.word for token in story.tokens)
    cast_words: dict[str, float] = defaultdict(float)
    peer_words: dict[str, float] = defaultdict(float)
    for channels in evidence.values():
        for word in channels[Channel.GIVEN_NAME]:
            del story_words[word]
        for word, count in channels[Channel.NAME].items():
            cast_words[word] += count
        if channels[Channel.FACT]["untitled"]:
            for word in (*channels[Channel.NOUN], *channels[Channel.AGE]):
                peer_words[word] += 1
    for channels in evidence.values():
        channels.update({Channel.CAST: cast_words, Channel.PEERS: peer_words})
        channels[Channel.STORY] = story_words  # type: ignore[assignment]
