"""The evidence from a whole story on whether two characters are one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from math import log1p, sqrt

from festoon.story.dialogue import forms as usage, words as lexicon
from festoon.story.dialogue.characters import Character, is_short_story
from festoon.story.dialogue.links import LinkKind
from festoon.story.dialogue.mentions import Mention
from festoon.story.dialogue.pronouns import count_pronoun_sexes
from festoon.story.dialogue.story import CONTEXT_DISTANCE, Story, find_self_introductions
from festoon.story.dialogue.words import FEMALE, MALE
from festoon_core.wordlists import parse_word_set
from frontend.prominence.contrast.lexicon import VECTOR_NORM, load_semantic_lexicon
from frontend.prominence.information import hash_words

SYNONYM_SETS = [
    parse_word_set(words)
    for words in (
        "dwarf hobgoblin goblin manikin mannikin elf gnome", "giant ogre troll monster",
        "prince son", "princess daughter", "king majesty emperor monarch", "witch hag crone dame",
        "wife woman dame", "mother stepmother woman", "husband man", "father man",
        "boy youth lad son fellow", "girl maiden maid damsel bride lass daughter",
        "child boy girl baby", "stranger visitor guest traveller", "devil demon fiend",
    )
]  # fmt: skip
PARAPHRASES = (
    {"prince", "king's son", "young prince"},
    {"princess", "king's daughter"},
    {"king", "majesty"},
    {"boy", "lad", "youth", "young man", "young fellow"},
    {"girl", "maiden", "damsel", "lass", "lassie"},
)
YOUTH_WORDS = lexicon.YOUTH_NOUNS | parse_word_set("young youngest younger baby")
AGE_WORDS = parse_word_set("old aged stepmother step-mother widow").union(
    *lexicon.KINSHIP_TERMS.values()
)
VAGUE_NOUNS = lexicon.GENERIC_NOUNS | lexicon.RELATION_NOUNS | lexicon.UNINFORMATIVE_NOUNS
LINK_RELIABILITIES = {LinkKind.NAMING: 12}
POSSESSIVES = "his", "her", "their", "my", "our", "'s"

type Pair = tuple[int, int]


@dataclass(slots=True)
class Profile:
    """What the pair features need to know about one character."""

    key: str
    words: set[str]
    head: str
    sex: str | None
    """The sex that its title or noun states."""
    pronoun_sex: str | None
    age: int
    """-1 for a word of youth, 1 for one of age, or else 0."""
    is_proper: bool
    is_specific: bool
    """Whether it is a description that names a kind or a trade, unlike "the man"."""
    is_animal: bool
    is_person: bool
    kinships: set[str]
    synonym_sets: set[int]
    count: int
    tag_count: int
    span: tuple[int, int]
    constants: dict[str, float]


class AliasEvidence:
    """Counts of how the characters of `story` occur together, by pair of indices."""

    def __init__(self, story: Story) -> None:
        self.story, self.is_short = story, is_short_story(story.mentions)
        self.counts: Counter[tuple[str, int, int]] = Counter()
        self.first_mentions: dict[int, Mention] = {}
        self.nearby_pairs: set[Pair] = set()
        self._count_anaphora()
        self._count_links()
        self._count_turns()
        votes = count_pronoun_sexes(story.mentions)
        self.profiles = {
            index: self._build_profile(index, character, votes[index])
            for index, character in enumerate(story.characters)
            if character.forms and (self.is_short or not character.is_generic)
        }
        semantics = load_semantic_lexicon()
        rows = semantics.find_word_rows(hash_words(c.head for c in story.characters))
        self.vectors = semantics.get_vectors(rows) / VECTOR_NORM

    def _add(self, name: str, first: int | None, second: int | None) -> None:
        if first is not None and second is not None and first != second:
            self.counts[name, first, second] += 1
            self.nearby_pairs.add((max(first, second), min(first, second)))

    def _count_anaphora(self) -> None:
        """Count, for each mention, the characters that precede it."""
        recent: dict[int, Mention] = {}
        characters = self.story.characters
        for mention in self.story.mentions:
            if (index := mention.referent) is None or mention.is_quoted:
                continue
            if not mention.is_pronoun:
                is_first = self.first_mentions.setdefault(index, mention) is mention
                agreement, is_nearest = characters[index].agreement, True
                for other, previous in reversed(recent.items()):
                    if mention.start - previous.start > CONTEXT_DISTANCE:
                        break
                    if other == index:
                        continue
                    self._add("near", index, other)
                    if (
                        previous.token.sentence == mention.token.sentence
                        and not previous.is_pronoun
                    ):
                        is_clause = previous.token.head in (mention.token.head, mention.token.index)
                        is_clause |= mention.token.head == previous.token.index
                        self._add("clause" if is_clause else "sentence", index, other)
                    if is_nearest and (
                        not agreement or characters[other].agreement in (agreement, "")
                    ):
                        is_nearest = False
                        self._add("first nearest" if is_first else "nearest", index, other)
            recent.pop(index, None)
            recent[index] = mention

    def _count_links(self) -> None:
        for first, second, kind in self.story.links:
            referent = (
                _resolve_linked_pronoun(first, second) if first.is_pronoun else first.referent
            )
            self._add(kind.name, referent, second.referent)
            self._add("link", referent, second.referent)

    def _count_turns(self) -> None:
        turns, mentions = self.story.turns, self.story.mentions
        speakers = [turn.tag.subject.referent if turn.tag else None for turn in turns]
        for index, (turn, speaker) in enumerate(zip(turns, speakers, strict=True)):
            for other in find_self_introductions(self.story, turn):
                self._add("introduction", speaker, other)
            for mention in mentions.find_between(turn.start, turn.end):
                if mention.is_quoted:
                    self._add(
                        "addresses" if mention.is_vocative else "speaks of",
                        speaker,
                        mention.referent,
                    )
                for n in (index - 1, index + 1) if mention.is_vocative else ():
                    if 0 <= n < len(turns) and speakers[n] != speaker:
                        self._add("responds to", speakers[n], mention.referent)
            if index and turn.answers(turns[index - 1]):
                self._add("answers", speaker, speakers[index - 1])
                if index > 1 and speakers[index - 1] not in (speaker, speakers[index - 2]):
                    self._add("alternates", speaker, speakers[index - 2])
            elif index and turn.start - turns[index - 1].end < 200:
                self._add("continues", speaker, speakers[index - 1])

    def _build_profile(
        self, index: int, character: Character, votes: Counter[str | None]
    ) -> Profile:
        forms, head = character.forms, character.head
        words = {word for form in forms for word in form.key.replace("-", " ").split()}
        head_word = head.rpartition("-")[2]
        determiners = sum((form.determiners for form in forms), Counter[str]())
        first, count = self.first_mentions.get(index), usage.count_mentions(forms)
        tag_count = usage.count_tags(forms)
        offsets = [offset for form in forms for offset in (form.offsets[0], form.offsets[-1])]
        is_vague = head in VAGUE_NOUNS or character.is_generic
        constants = {
            "proper": not character.is_described,
            "generic": head in lexicon.GENERIC_NOUNS,
            "relation": head in lexicon.RELATION_NOUNS,
            "uninformative": head in lexicon.UNINFORMATIVE_NOUNS,
            "count": log1p(count) / 4,
            "tags": log1p(tag_count) / 3,
            "introduced": bool(first and first.determiner in lexicon.INDEFINITE_DETERMINERS),
            "possessed": sum(determiners[word] for word in POSSESSIVES) / count,
            "vocative share": sum(form.vocative_count for form in forms) / count,
            "rank": 1 / (1 + index),
        }
        balance, kin_words = votes[MALE] - votes[FEMALE], {head, forms[0].title}
        primary_words = set(forms[0].key.split())
        return Profile(
            key=forms[0].key,
            words=words,
            head=head_word,
            sex=lexicon.get_noun_sex(forms[0].title or head),
            pronoun_sex=character.sex or (MALE if balance > 0 else FEMALE if balance else None),
            age=bool(primary_words & AGE_WORDS) - bool(primary_words & YOUTH_WORDS),
            is_proper=not character.is_described and head not in lexicon.RELATION_NOUNS,
            is_specific=character.is_described and not is_vague,
            is_animal=lexicon.is_animal_noun(head_word),
            is_person=lexicon.is_person_noun(head_word) and character.is_described,
            kinships={key for key, terms in lexicon.KINSHIP_TERMS.items() if kin_words & terms},
            synonym_sets={n for n, nouns in enumerate(SYNONYM_SETS) if head_word in nouns},
            count=count,
            tag_count=tag_count + sum(form.cue_count for form in forms),
            span=(min(offsets), max(offsets)),
            constants=constants,
        )

    def count_pair(self, name: str, first: int, second: int) -> int:
        return self.counts[name, first, second] + self.counts[name, second, first]

    def find_candidate_pairs(self) -> Iterator[Pair]:
        """Yield the compatible (less salient, more salient) pairs that have a speaker."""
        for minor, a in self.profiles.items():
            for major, b in self.profiles.items():
                if major >= minor:
                    break
                is_related = (minor, major) in self.nearby_pairs or a.head in b.words
                is_related = (
                    is_related
                    or b.head in a.words
                    or bool(a.kinships & b.kinships or a.synonym_sets & b.synonym_sets)
                )
                is_relevant = b.tag_count or a.tag_count or self.count_pair("link", minor, major)
                if is_related and is_relevant and not self.are_incompatible([minor], [major]):
                    yield minor, major

    def are_incompatible(self, first: Iterable[int], second: Iterable[int]) -> bool:
        """Return whether two groups of characters differ in sex or number, or talk together."""
        characters = self.story.characters
        for minor, major in ((a, b) for a in first for b in second):
            a, b = characters[minor], characters[major]
            if {self.profiles[minor].sex, self.profiles[major].sex} == {MALE, FEMALE}:
                return True
            if (a.agreement == lexicon.PLURAL) != (b.agreement == lexicon.PLURAL) or (
                a.is_listed and b.is_listed
            ):
                return True
            tolerance = 2 * self.count_pair("link", minor, major)
            tolerance += 2 * self.count_pair("introduction", minor, major)
            if not tolerance and (_are_relatives(a, b) or _are_relatives(b, a)):
                return True
            if usage.are_interlocutors(a.forms, b.forms, tolerance):
                return True
        return False

    def extract_features(self, minor: int, major: int) -> dict[str, float]:
        """Return the model's inputs for a pair, in the order of its weights."""
        a, b = self.profiles[minor], self.profiles[major]
        features = self._compare_words(minor, major) | self._compare_usage(minor, major)
        features["novel"] = not self.is_short
        for role, profile in (("minor", a), ("major", b)):
            features |= {f"{role} {name}": value for name, value in profile.constants.items()}
        return features

    def _compare_words(self, minor: int, major: int) -> dict[str, float]:
        a, b = self.profiles[minor], self.profiles[major]
        orders, has_same_head = ((a, b), (b, a)), a.head == b.head
        is_subset = a.words <= b.words or b.words <= a.words
        shares_word = a.head in b.words or b.head in a.words
        is_kin, is_synonym = bool(a.kinships & b.kinships), bool(a.synonym_sets & b.synonym_sets)
        is_unrelated = not (shares_word or is_kin or is_synonym)
        return {
            "subset": is_subset,
            "same head": has_same_head,
            "shared word": shares_word and not has_same_head,
            "conflicting modifiers": has_same_head and not is_subset,
            "same prefix": not has_same_head and a.head[:3] == b.head[:3],
            "same kinship": is_kin,
            "synonym": is_synonym and not has_same_head,
            "paraphrase": any(a.key in keys and b.key in keys for keys in PARAPHRASES),
            "hypernym": any(x.head in lexicon.ANIMAL_HYPERNYMS and y.is_animal for x, y in orders),
            "similarity": float(self.vectors[minor] @ self.vectors[major]) * (not has_same_head),
            "two names": is_unrelated and a.constants["proper"] and b.constants["proper"],
            "two kinds": is_unrelated and a.is_specific and b.is_specific,
            "two ages": a.age * b.age < 0,
            "same age": a.age * b.age > 0,
            "same sex": bool(a.pronoun_sex) and a.pronoun_sex == b.pronoun_sex,
            "two sexes": {a.pronoun_sex, b.pronoun_sex} == {MALE, FEMALE},
            "animal and person": any(x.is_animal and y.is_person for x, y in orders),
            "youth and name": any(x.age < 0 and y.is_proper and not y.age for x, y in orders),
        }

    def _compare_usage(self, minor: int, major: int) -> dict[str, float]:
        a, b = self.profiles[minor], self.profiles[major]
        count, scale = (
            partial(self.count_pair, first=minor, second=major),
            sqrt(min(a.count, b.count)),
        )
        # Two proper names are equated only by a naming phrase; otherwise the parse is wrong.
        kinds = [LinkKind.NAMING] if a.is_proper and b.is_proper else list(LinkKind)
        # Frequent characters collect wrong parses, so one link counts for less.
        features: dict[str, float] = {
            kind.name: min(count(kind.name) * LINK_RELIABILITIES.get(kind, 2) / scale, 1)
            * (kind in kinds)
            for kind in LinkKind
        }
        link_count = sum(count(kind.name) for kind in kinds)
        features |= {
            "links": min(link_count / scale, 1),
            "introduction": min(count("introduction"), 1),
        }
        for name in ("clause", "sentence"):
            features[name] = log1p(max(0, count(name) - link_count) / scale)
        for name in ("addresses", "speaks of", "responds to", "answers", "alternates", "continues"):
            features[name] = log1p(count(name) / scale)
        overlap = min(a.span[1], b.span[1]) - max(a.span[0], b.span[0])
        later, earlier, profile = (minor, major, a) if a.span > b.span else (major, minor, b)
        is_anaphor = not profile.is_proper and not profile.constants["introduced"]
        nearest_count = (
            self.counts["nearest", later, earlier] + self.counts["first nearest", later, earlier]
        )
        nearest_share = nearest_count / (profile.count + 1)
        return features | {
            "nickname": min(count("responds to") / a.count, 1) * a.constants["vocative share"],
            "later is introduced": profile.constants["introduced"] and not count("link"),
            "anaphor": is_anaphor * nearest_share,
            "generic anaphor": is_anaphor * nearest_share * (not profile.is_specific),
            "first follows": is_anaphor * self.counts["first nearest", later, earlier],
            "name follows": profile.is_proper * self.counts["first nearest", later, earlier],
            "minor is near": self.counts["near", minor, major] / (a.count + 1),
            "major is near": self.counts["near", major, minor] / (b.count + 1),
            "overlap": max(overlap, 0) / (a.span[1] - a.span[0] + 500),
            "gap": log1p(max(-overlap, 0) / 500),
        }


def _resolve_linked_pronoun(pronoun: Mention, predicate: Mention) -> int | None:
    """Return a confident referent. "His name was Mo" is said of one who has no name yet."""
    ranked = sorted(pronoun.alternatives, key=lambda alternative: -alternative[1])
    if predicate.is_name and (unnamed := [a for a in ranked if not a[0].is_name and a[1] > 0.05]):
        return unnamed[0][0].referent
    return ranked[0][0].referent if ranked and ranked[0][1] > 0.7 else None


def _are_relatives(first: Character, second: Character) -> bool:
    """Return whether `cluster_names` kept a titled surname, "Mr. Vane", apart from a Vane."""
    surnames = {f.parts[0] for f in first.forms if f.title and len(f.parts) == 1}
    are_names = not first.is_described and not second.is_described
    return are_names and any(form.parts[-1] in surnames for form in second.forms)
