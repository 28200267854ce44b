"""Surface forms: the distinct names and descriptions in a story, with their usage statistics."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.links import Link
from festoon.story.dialogue.mentions import PRONOUN_SEXES, Mention, MentionIndex, get_head_noun
from festoon.story.dialogue.turns import Turn
from festoon.story.dialogue.words import FEMALE, MALE, NAME_PARTICLES, TITLES
from festoon_core.wordlists import parse_word_set

RESTRICTIVE_ADJECTIVES = parse_word_set(
    "old young first second third fourth fifth eldest elder oldest youngest younger false true"
)
APPEARANCE_ADJECTIVES = parse_word_set(
    "green blue red black white grey gray fat thin tall stout bearded blind wild"
)
PRONOUN_WEIGHTS = {"he": 1, "she": 1, "his": 3, "her": 3, "its": 3}
PRONOUN_WEIGHTS |= dict.fromkeys(("himself", "herself", "itself"), 4)
ANTECEDENT_DISTANCE = 600
"""The distance, in characters, within which another noun competes as a pronoun's antecedent."""
SCENE_DISTANCE, CUE_DISTANCE = 4000, 300
MIN_DISTINCT_RATIO = 0.07
"""Two forms have distinct referents if this share of the rarer one's mentions co-occurs."""


@dataclass(eq=False)
class SurfaceForm:
    """One name or description, identified by `key`, with its usage counts."""

    key: str
    offsets: list[int] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=Counter)
    """Weighted towards narration, because speech has "Mother" for "his mother"."""
    determiners: Counter[str] = field(default_factory=Counter)
    pronoun_weights: dict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    """The weight of its probable anaphors, by sex; None is for "its"."""
    cooccurrences: Counter[str] = field(default_factory=Counter)
    """The keys of forms that share a sentence with it, that it addresses, or that address it."""
    exchanges: Counter[str] = field(default_factory=Counter)
    """The keys of forms that tag a turn adjacent to one that it tags."""
    direct_exchanges: Counter[str] = field(default_factory=Counter)
    """Those of `exchanges` with no narration between the turns, which are more certain."""
    reply_vocatives: Counter[str] = field(default_factory=Counter)
    """The keys of vocatives in the turns adjacent to one that it tags."""
    species: set[str] = field(default_factory=set)
    """The animal nouns that the narration equates with it."""
    narration_count: int = 0
    subject_count: int = 0
    tag_count: int = 0
    cue_count: int = 0
    """How often it is a subject shortly before a turn that names no speaker."""
    vocative_count: int = 0
    is_label: bool = False

    @cached_property
    def count(self) -> int:
        return len(self.offsets)

    @cached_property
    def spelling(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @cached_property
    def head(self) -> str:
        return get_head_noun(self.key)

    @cached_property
    def title(self) -> str:
        first, *rest = self.key.split()
        return lexicon.TITLE_ABBREVIATIONS.get(first, first) if rest and first in TITLES else ""

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The given names and the surname, without titles, initials or particles."""
        words = self.key.replace("-the-", " ").split()
        while len(words) > 1 and words[0] in TITLES:
            words.pop(0)
        return (*(w for w in words[:-1] if len(w) > 1 and w not in NAME_PARTICLES), words[-1])

    @cached_property
    def title_sex(self) -> str | None:
        return lexicon.get_noun_sex(self.title) if self.title else None

    @property
    def takes_article(self) -> bool:
        article_count = sum(self.determiners[article] for article in ("the", "a", "an", "one"))
        return article_count > 0.4 * self.determiners.total()

    def shares_scene(self, other: SurfaceForm) -> bool:
        return any(
            bisect_right(other.offsets, offset - SCENE_DISTANCE)
            < bisect_right(other.offsets, offset + SCENE_DISTANCE)
            for offset in self.offsets
        )


type Forms = list[SurfaceForm]
type FormsByMention = dict[Mention, SurfaceForm]


def count_mentions(forms: Forms) -> int:
    return sum(form.count for form in forms)


def count_narrated(forms: Forms) -> int:
    return sum(form.narration_count for form in forms)


def count_tags(forms: Forms) -> int:
    return sum(form.tag_count for form in forms)


def count_cooccurrences(first: Forms, second: Forms) -> int:
    """Count how often two sets of forms share a sentence or, with weight 2, exchange turns."""
    return sum(a.cooccurrences[b.key] + 2 * a.exchanges[b.key] for a in first for b in second)


def are_distinct(first: Forms, second: Forms, tolerance: float = 1) -> bool:
    """Return whether two sets of forms co-occur too often to be coreferent."""
    if are_interlocutors(first, second):
        return True
    min_count = min(count_narrated(first), count_narrated(second))
    threshold = tolerance * max(2, 1.5 + MIN_DISTINCT_RATIO * min_count)
    return count_cooccurrences(first, second) >= threshold


def are_interlocutors(first: Forms, second: Forms, tolerance: int = 0) -> bool:
    """Return whether two sets of forms answer each other, or are roles of a play or two species.

    `tolerance` is the number of exchanges to ignore. Frequent speakers get more, for wrong tags.
    """
    if any(form.is_label for form in first) and any(form.is_label for form in second):
        return True
    if any(
        a.species and b.species and a.species.isdisjoint(b.species) for a in first for b in second
    ):
        return True
    pairs = [(a, b.key) for a in first for b in second]
    count = sum(a.exchanges.get(key, 0) + a.direct_exchanges.get(key, 0) for a, key in pairs) / 2
    count -= tolerance
    return count >= 1 and count >= 2 * MIN_DISTINCT_RATIO * min(
        count_tags(first), count_tags(second)
    )


def infer_sex(forms: Forms, margin: float = 0.2) -> str | None:
    """Return the sex that titles, pronouns and given names favour by a relative `margin`."""
    votes: dict[str | None, float] = defaultdict(float)
    for form in forms:
        first_part = form.parts[0]
        for sex, weight in form.pronoun_weights.items():
            votes[sex] += weight
        if form.title_sex:
            votes[form.title_sex] += 10 + 4 * form.count
        elif sex := lexicon.get_given_name_sex(first_part):
            votes[sex] += 5
        elif form.parts[-1] in lexicon.DEFAULT_MALE_NOUNS:
            votes[MALE] += 4
        elif first_part.endswith(("a", "ette", "ine")) and not lexicon.is_common_word(first_part):
            votes[FEMALE] += 1
    difference = votes[MALE] - votes[FEMALE]
    if abs(difference) < max(1, margin * (votes[MALE] + votes[FEMALE]) + votes[None]):
        return None
    return MALE if difference > 0 else FEMALE


def get_form_key(mention: Mention) -> str:
    """Return the key of a mention's form: "old woman" for "the poor old woman"."""
    return " ".join((*mention.qualifiers, mention.key))


def _select_qualifiers(mention: Mention, contrasts: set[tuple[str, str]]) -> tuple[str, ...]:
    """Return the modifiers of a description that tell its referent from another."""
    adjectives = mention.adjectives
    qualifiers = [
        word
        for word in adjectives
        if word in RESTRICTIVE_ADJECTIVES or word.endswith("'s") or (word, mention.key) in contrasts
    ]
    if mention.key in lexicon.GENERIC_NOUNS and not qualifiers:
        qualifiers = [word for word in adjectives if word in APPEARANCE_ADJECTIVES][-1:]
    is_man = mention.key in ("man", "gentleman", "fellow", "friend")
    if is_man and not qualifiers and "little" in adjectives:
        return ("little",)  # in folk tales, a dwarf or goblin
    return tuple(qualifiers)


def _find_contrasts(mentions: MentionIndex, turns: list[Turn]) -> set[tuple[str, str]]:
    """Return (modifier, noun) for recurring compounds, and for interlocutors with one noun."""
    compounds = Counter((word, m.key) for m in mentions for word in m.compounds[-1:])
    contrasts = {pair for pair, count in compounds.items() if count > 1}
    for turn, reply in pairwise(turns):
        if turn.tag and reply.tag and reply.answers(turn):
            first, second = turn.tag.subject, reply.tag.subject
            if first.key == second.key and first.adjectives[-1:] != second.adjectives[-1:]:
                contrasts |= {
                    (word, first.key) for m in (first, second) for word in m.adjectives[-1:]
                }
    return contrasts


def collect_forms(mentions: MentionIndex, turns: list[Turn], links: list[Link]) -> Forms:
    """Return the forms of the names and descriptions in `mentions`, with all their counts."""
    forms_by_key: dict[str, SurfaceForm] = {}
    forms: FormsByMention = {}
    contrasts = _find_contrasts(mentions, turns)
    for mention in (m for m in mentions if not m.is_pronoun and not m.is_generic_vocative):
        if mention.is_description:
            mention.qualifiers = _select_qualifiers(mention, contrasts)
        if (key := get_form_key(mention)) not in forms_by_key:
            forms_by_key[key] = SurfaceForm(key)
        form = forms[mention] = forms_by_key[key]
        form.offsets.append(mention.start)
        spelling = mention.text if mention.is_name else key
        form.spellings[spelling] += 1 if mention.is_quoted else 10
        form.vocative_count += mention.is_vocative
        form.narration_count += not mention.is_quoted
        form.subject_count += mention.is_subject
        form.is_label |= mention.is_label
        if not mention.is_vocative:
            form.determiners[mention.determiner] += 1
    _add_pronoun_weights(forms, mentions)
    _add_linked_nouns(forms, links)
    _add_cooccurrences(forms, turns, links)
    _add_tag_counts(forms, mentions, turns)
    return list(forms_by_key.values())


def _add_pronoun_weights(forms: FormsByMention, mentions: MentionIndex) -> None:
    """Credit each subject or indefinite noun with the pronoun that directly follows it."""
    latest_by_sex: dict[str | None, Mention] = {}
    for noun, following in pairwise(m for m in mentions if not m.is_quoted and m.key != "it"):
        sex = PRONOUN_SEXES.get(following.key)
        if weight := _compute_pronoun_weight(noun, following):
            other = latest_by_sex.get(sex) if sex and not following.key.endswith("self") else None
            if other and noun.start - other.end < ANTECEDENT_DISTANCE and other.key != noun.key:
                weight *= 0.2  # in "Ann came. The wolf took her hand", "her" is not the wolf
            forms[noun].pronoun_weights[sex] += weight
        latest_by_sex[_get_lexical_sex(noun)] = noun


def _compute_pronoun_weight(noun: Mention, pronoun: Mention) -> float:
    is_topic = noun.is_subject or noun.determiner in ("a", "an")
    if noun.is_pronoun or not pronoun.is_pronoun or not is_topic or pronoun.start - noun.end > 120:
        return 0
    if pronoun.key == "her" and pronoun.token.tag == "PRP":
        return 0
    weight = PRONOUN_WEIGHTS.get(pronoun.key, 0)
    distance = pronoun.token.sentence - noun.token.sentence
    return weight if not distance else min(weight, 1) * (distance == 1)


def _add_linked_nouns(forms: FormsByMention, links: list[Link]) -> None:
    """Credit each name with the sex and the species of the nouns that are equated with it."""
    for first, second, _ in links:
        for name, noun in ((first, second), (second, first)):
            if name.is_name and noun.is_description:
                forms[name].pronoun_weights[lexicon.get_noun_sex(noun.head) or ""] += 4
                if lexicon.is_animal_noun(noun.head) and noun.head not in lexicon.ANIMAL_HYPERNYMS:
                    forms[name].species.add(noun.head)


def _get_lexical_sex(mention: Mention) -> str | None:
    if mention.is_pronoun:
        return PRONOUN_SEXES.get(mention.key)
    first_word = mention.key.split()[0]
    return lexicon.get_noun_sex(first_word) or lexicon.get_given_name_sex(first_word)


def _add_cooccurrences(forms: FormsByMention, turns: list[Turn], links: list[Link]) -> None:
    """Count the forms in narration that share a sentence, or that tag adjacent turns."""
    linked = {link.second for link in links}
    for left, right in pairwise(mention for mention in forms if not mention.is_quoted):
        is_near = right.start - left.end < 80 and left.token.sentence == right.token.sentence
        if is_near and right not in linked:
            forms[left].cooccurrences[forms[right].key] += 1
            forms[right].cooccurrences[forms[left].key] += 1
    for turn, reply in pairwise(turns):
        if turn.tag and reply.tag and reply.answers(turn):
            first, second = forms.get(turn.tag.subject), forms.get(reply.tag.subject)
            if first and second and turn.tag.is_unambiguous and reply.tag.is_unambiguous:
                first.exchanges[second.key] += 1
                second.exchanges[first.key] += 1
                first.direct_exchanges[second.key] += reply.answers_directly(turn)
                second.direct_exchanges[first.key] += reply.answers_directly(turn)


def _add_tag_counts(forms: FormsByMention, mentions: MentionIndex, turns: list[Turn]) -> None:
    """Count tags, and vocatives: those in a turn are not its speaker, those next to it may be."""
    for index, turn in enumerate(turns):
        if not turn.tag or turn.tag.subject.is_pronoun or not turn.tag.is_unambiguous:
            start = max(turns[index - 1].end if index else 0, turn.start - CUE_DISTANCE)
            for mention in mentions.find_between(start, turn.start):
                if mention.is_subject and mention in forms:
                    forms[mention].cue_count += 1
        if not turn.tag or turn.tag.subject.is_pronoun:
            continue
        speaker = forms[turn.tag.subject]
        speaker.tag_count += turn.tag.is_unambiguous
        for neighbor in turns[max(0, index - 1) : index + 2]:
            vocatives = mentions.find_vocatives(neighbor.start, neighbor.end)
            for addressee in dict.fromkeys(forms[m] for m in vocatives if m in forms):
                if neighbor is turn:
                    speaker.cooccurrences[addressee.key] += 1
                    addressee.cooccurrences[speaker.key] += 1
                else:
                    speaker.reply_vocatives[addressee.key] += 1
