"""The words that describe a character at one mention, found through the dependency tree."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.mentions import Mention, Relation
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon.story.dialogue.words import (
    DETERMINERS,
    FUNCTION_WORDS,
    is_animal_noun,
    is_person_noun,
)
from festoon.story.script.channels import Channel, Observation
from festoon.story.script.cues import classify_word
from festoon.voices.ranking.descriptions import INTENSIFIERS, NEGATORS

MAX_APPOSITIVE_LENGTH, MAX_PREDICATE_LENGTH, CONTEXT_TOKENS = 5, 8, 15
COPULAS = frozenset(("am", "are", "art", "is", "was"))
PREDICATE_POS = frozenset(("DET", "ADV", "ADJ", "NOUN", "CCONJ"))
ANIMATE_CLASSES = frozenset(("robot", "monster", "giant", "sprite", "adult", "old", "child"))
NAMING_WORDS = frozenset(("called", "named", "whose", "name", "was", "is"))
STATED_AGE = re.compile(
    r"(?:'[sm]|'re|,|,? (?:who (?:[^.,;\"]{1,40} and )?)?(?:was|is|am|are|(?:\w+ ){0,2}turned))"
    r"(?: (?:only|just|nearly|almost|about|not|yet|quite|now|then|but))*"
    r"(?: an? (?:[a-z-]+ ){1,3}of(?: about)?| aged)? (\d{1,3}|[a-z]+(?:-[a-z]+)?)"
    r"(?= years? (?:old|of age)| and |[.,;!])"
)


def describe_mention(story: Story, mention: Mention) -> Iterator[Observation]:
    token, tokens = mention.token, story.tokens
    if not mention.is_vocative:
        for word in mention.adjectives:
            if "-year" in word:
                yield Channel.AGE, f"aged {word.partition('-year')[0]}"
            elif not mention.is_quoted or word != "old":  # "good old Peter"
                yield Channel.ADJECTIVE, word
        if mention.is_description:
            yield Channel.EPITHET, mention.head
        if age := STATED_AGE.match(re.sub(r"\s+", " ", story.text[mention.end : mention.end + 99])):
            yield Channel.AGE, f"aged {age[1]}"
    if not mention.is_pronoun and not mention.is_vocative:
        for other in tokens[max(0, token.index - CONTEXT_TOKENS) : token.index + CONTEXT_TOKENS]:
            is_same_clause = (other.sentence, other.quotation) == (token.sentence, token.quotation)
            if is_same_clause and other is not token and other.pos != "PROPN":
                yield Channel.CONTEXT, other.word
    if mention.is_quoted:
        yield from _describe_in_speech(tokens, mention)
    else:
        yield from _describe_in_narration(tokens, mention)


def _describe_in_narration(tokens: TokenIndex, mention: Mention) -> Iterator[Observation]:
    token = mention.token
    if not mention.is_pronoun:
        yield from _describe_appositives(tokens, mention)
    yield from _describe_copula(tokens[token.index + 1 : token.index + 2 + MAX_PREDICATE_LENGTH])
    for clause in token.find_children("acl:relcl"):
        if any(subject.word == "who" for subject in clause.find_children("nsubj")):
            yield from _describe_predicate(clause)
    if not (head := tokens.get_head(token)):
        return
    if token.relation == "nsubj":
        yield from _describe_predicate(head)
    elif token.relation in ("obj", "nsubj:pass"):
        yield Channel.PATIENT, head.word
    elif token.relation == "nmod:poss":
        channel = Channel.VOICE if head.word == "voice" else Channel.POSSESSION
        yield from ((channel, part.word) for part in (head, *head.find_children("amod")))


def _describe_copula(following: Sequence[Token]) -> Iterator[Observation]:
    """Read "was the meanest man" by tags alone, as the parser often errs in longer sentences."""
    following = following[bool(following) and following[0].word == "who" :]
    if not following or following[0].word not in COPULAS or following[0].is_quoted:
        return
    for token, after in pairwise([*following[1:], None]):
        if token is None or token.word in NEGATORS or token.pos not in PREDICATE_POS:
            return
        if token.word in ("as", "how", "too") or token.has_clitic or token.is_quoted:
            return
        if token.pos == "ADJ" and not (after and after.word == "enough"):
            yield Channel.ADJECTIVE, token.word
        elif token.pos == "NOUN" and (token.punctuation or not after or after.pos != "NOUN"):
            yield from _describe_noun(token)
            return
        if token.punctuation not in ("", ","):
            return


def _describe_appositives(tokens: TokenIndex, mention: Mention) -> Iterator[Observation]:
    """Describe Ann in "Ann, the cook", "her sister Ann" and "a girl called Ann"."""
    token = mention.token
    nouns = token.find_children("appos")
    index = tokens.find_index(mention.start) - 1
    while index > 0 and mention.is_name and tokens[index].word in NAMING_WORDS:
        index -= 1
    if index >= 0 and mention.is_name and (previous := tokens[index]).sentence == token.sentence:
        is_adjacent = previous.end + 1 >= mention.start
        is_named = tokens[index + 1].word in ("called", "named", "whose")
        if is_adjacent or is_named or token.head == index:
            nouns.append(previous)
    following = tokens[token.index + 1 : token.index + 1 + MAX_APPOSITIVE_LENGTH]
    if mention.is_name and following and following[0].word in DETERMINERS:
        if token.punctuation == ",":  # the parser often attaches these to the verb of a tag
            nouns += [other for other in following if other.punctuation][:1]
        elif not token.punctuation and following[0].word == "the":
            nouns += following[1:2]
    for noun in dict.fromkeys(nouns):
        if noun.text.islower() and not noun.is_quoted and _is_animate(noun.word):
            yield from _describe_noun(noun)


def _is_animate(noun: str) -> bool:
    return is_person_noun(noun) or is_animal(noun) or bool(classify_word(noun) & ANIMATE_CLASSES)


def is_animal(noun: str) -> bool:
    classes = classify_word(noun)
    return "animal" in classes or (is_animal_noun(noun) and not classes & {"giant", "child"})


def _describe_noun(noun: Token) -> Iterator[Observation]:
    modifiers = noun.find_children("amod", "compound")
    modifiers += [other for modifier in modifiers for other in modifier.find_children("conj")]
    yield Channel.NOUN, noun.word
    for modifier in modifiers:
        yield Channel.ADJECTIVE, modifier.word
        if modifier.word in ("little", "baby", "small"):
            yield Channel.NOUN, f"little {noun.word}"
        elif "old" in classify_word(modifier.word) and noun.word not in ("friend", "enemy"):
            yield Channel.NOUN, modifier.word


def _describe_predicate(predicate: Token) -> Iterator[Observation]:
    """Describe the subject of `predicate`, and of the predicates that are coordinated with it."""
    conjuncts = [t for t in predicate.find_children("conj") if not t.find_children("nsubj")]
    has_copula = False
    for token in (predicate, *conjuncts):
        has_copula = has_copula or bool(token.find_children("cop"))
        modifiers = {child.word for child in token.children}
        if modifiers & NEGATORS or any(word.endswith("n't") for word in modifiers):
            continue
        if token.pos == "VERB":
            yield Channel.ACTION, token.word
            yield from ((Channel.ACTION, adverb.word) for adverb in token.find_children("advmod"))
        elif token.pos == "ADJ" and has_copula and not modifiers & {"years", "enough", "how", "as"}:
            yield Channel.ADJECTIVE, token.word
        elif token.pos in ("NOUN", "PROPN") and has_copula and not token.find_children("case"):
            yield from _describe_noun(token)


def _describe_in_speech(tokens: TokenIndex, mention: Mention) -> Iterator[Observation]:
    """Speech is not parsed, for speed, so take the words that follow "my" or "I am"."""
    token = mention.token
    following = list(_take_phrase(tokens[token.index : token.index + MAX_PREDICATE_LENGTH]))[1:]
    if mention.relation is Relation.POSSESSOR:
        words = list(takewhile(lambda word: word not in FUNCTION_WORDS, following[:2]))
        yield from ((Channel.POSSESSION, word) for word in words)
    elif token.text.endswith(("'m", "'re", "'s")) or COPULAS.intersection(following[:1]):
        skipped = COPULAS | INTENSIFIERS | {"a", "an", "the", "only", "such", "just"}
        words = [word for word in following if word not in skipped]
        yield from ((Channel.CLAIM, w) for w in takewhile(lambda w: w not in FUNCTION_WORDS, words))


def _take_phrase(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        yield token.word
        if token.punctuation:
            return
