"""Construction of a story's characters from its surface forms."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from festoon.story.dialogue import forms as usage, words as lexicon
from festoon.story.dialogue.forms import Forms, SurfaceForm, count_mentions, infer_sex
from festoon.story.dialogue.links import Link
from festoon.story.dialogue.mention_finder import INDEFINITE_PRONOUNS
from festoon.story.dialogue.mentions import MentionIndex
from festoon.story.dialogue.names import choose_display_name, cluster_names
from festoon.story.dialogue.turns import Turn
from festoon.story.dialogue.words import FEMALE, RELATION_NOUNS, TITLES, WordClass
from festoon.voices.attributes import AttributeQuery
from festoon_core.wordlists import parse_word_set

NON_CHARACTER_NAMES = parse_word_set(
    "god heaven lord heavens christ sir madam miss mr mrs ma english french majesty"
)
UNSPECIFIC_NOUNS = lexicon.GENERIC_NOUNS | lexicon.RELATION_NOUNS
LOCATION_NOUNS = parse_word_set(
    "park lodge street square road lane house abbey court place inn farm cottage church castle city"
)
MAX_ANAPHOR_DISTANCE = 6000
"""The distance, in characters, over which "the witch" can refer back to "the old witch"."""
MAX_SHORT_STORY_LENGTH = 40_000
MAX_CHARACTERS = 1000


@dataclass(eq=False)
class Character:
    """A potential speaker. `forms[0]` is its primary form."""

    name: str
    forms: Forms = field(default_factory=list)
    sex: str | None = None
    is_named: bool = True
    """False if there is only a lowercase description, such as "the wolf"."""
    is_narrator: bool = False
    is_described: bool = False
    """True for "the wolf" and "the Mock Turtle"."""
    is_generic: bool = False
    """Whether the description, such as "the girl", may refer to several other characters."""
    is_listed: bool = False
    """Whether the user's character list has it, in which case it is never merged into another."""
    attributes: AttributeQuery = field(default_factory=dict)
    """The voice attributes that the user's character list gives it."""

    @property
    def head(self) -> str:
        """The head noun of the primary form: "witch" for the Witch of the North."""
        return self.forms[0].head if self.forms else ""

    @property
    def has_variable_referent(self) -> bool:
        """Whether the referent can change within one scene, as that of "the other" does."""
        return self.head in lexicon.UNINFORMATIVE_NOUNS and self.head != "stranger"

    @property
    def agreement(self) -> str:
        """The value that a pronoun must agree with: the sex, "plural", or "" for any."""
        is_group = self.is_described and lexicon.is_plural(self.head)
        return lexicon.PLURAL if is_group else self.sex or ""


def find_characters(
    mentions: MentionIndex, turns: list[Turn], links: list[Link]
) -> tuple[list[Character], int]:
    """Set the referent of each non-pronoun.

    Return the characters by decreasing salience, and the number of speakers over MAX_CHARACTERS.
    """
    forms = sorted(usage.collect_forms(mentions, turns, links), key=_compute_salience, reverse=True)
    surnames = {f.parts[-1] for f in forms if f.title and not _is_description(f, set())}
    descriptions = [form for form in forms if _is_description(form, surnames)]
    names = [form for form in forms if not _is_description(form, surnames) and _may_be_name(form)]
    characters = [
        _build_named_character(cluster.forms)
        for cluster in cluster_names(names[: 2 * MAX_CHARACTERS])
        if any(_is_person_name(form, is_short_story(mentions)) for form in cluster.forms)
    ]
    speaker_heads = {form.head for form in descriptions if form.tag_count} - UNSPECIFIC_NOUNS
    characters += [
        _build_described_character(form)
        for form in descriptions
        if _may_speak(form, speaker_heads) or (form.narration_count and is_short_story(mentions))
    ]
    characters.sort(key=lambda c: sum(map(_compute_salience, c.forms)), reverse=True)
    omitted = [[form] for form in names[2 * MAX_CHARACTERS :]]
    omitted += [character.forms for character in characters[MAX_CHARACTERS:]]
    del characters[MAX_CHARACTERS:]
    _assign_referents(mentions, characters)
    return characters, sum(usage.count_tags(group) > 0 for group in omitted)


def is_short_story(mentions: MentionIndex) -> bool:
    """Return whether the story is short enough for "the man" to have one referent throughout."""
    return not mentions or mentions[-1].start - mentions[0].start < MAX_SHORT_STORY_LENGTH


def _compute_salience(form: SurfaceForm) -> int:
    return form.count + 20 * form.tag_count


def _may_be_name(form: SurfaceForm) -> bool:
    key = form.key
    is_location = form.parts[-1] in LOCATION_NOUNS and not form.title
    is_adverb = lexicon.has_class(key, WordClass.ADVERB) and not lexicon.get_given_name_sex(key)
    return bool(form.tag_count) or not (is_location or is_adverb or key in NON_CHARACTER_NAMES)


def _may_speak(form: SurfaceForm, speaker_heads: set[str]) -> bool:
    """Return whether a description tags a turn, is a frequent subject, or extends a speaker's."""
    is_lowercase = form.spelling.islower()
    is_specific = not is_lowercase or form.head not in UNSPECIFIC_NOUNS
    if form.tag_count or ((form.subject_count > 2 or form.cue_count > 1) and is_specific):
        return True
    return form.head in speaker_heads and (form.count > 1 or " of " in form.key or is_lowercase)


def _is_description(form: SurfaceForm, surnames: set[str]) -> bool:
    """Return whether `form` is like "the wolf" or "the Mock Turtle", and not a personal name."""
    if form.spelling.islower():
        return True
    if form.key in RELATION_NOUNS and not form.takes_article and form.narration_count:
        return False
    if form.key in surnames or (form.title and " of " not in form.key and form.head not in TITLES):
        return False
    return form.takes_article or (form.key in TITLES and not form.tag_count)


def _is_person_name(form: SurfaceForm, is_short: bool) -> bool:
    """Return whether `form` names a person, and not a location or an object."""
    return bool(
        form.tag_count
        or form.title
        or form.species
        or (
            is_short
            and (form.cue_count or (form.narration_count and lexicon.is_animate_noun(form.head)))
        )
        or form.vocative_count > max(lexicon.is_common_word(form.key), 0.15 * form.count)
        or form.subject_count > 0.25 * form.narration_count
        or (form.vocative_count + form.subject_count and lexicon.get_given_name_sex(form.parts[0]))
    )


def _build_named_character(forms: Forms) -> Character:
    forms = sorted(forms, key=_compute_salience, reverse=True)
    is_described = forms[0].takes_article and not forms[0].title
    return Character(choose_display_name(forms), forms, infer_sex(forms), is_described=is_described)


def _build_described_character(form: SurfaceForm) -> Character:
    determiners = [determiner for determiner, _ in form.determiners.most_common() if determiner]
    is_possessed = determiners and {*determiners} <= {"his", "her", "my", "their", "our"}
    name = f"{determiners[0] if is_possessed else 'the'} {form.spelling}"
    if form.key in INDEFINITE_PRONOUNS:
        name = "everyone" if form.key.startswith("every") else "someone"
    character = Character(name, [form], is_named=not form.spelling.islower(), is_described=True)
    if not lexicon.is_plural(form.head):
        character.sex = lexicon.get_noun_sex(form.head) or infer_sex([form])
    words = form.key.split()
    is_specific = character.is_named or "'s " in form.key or words[0] in usage.APPEARANCE_ADJECTIVES
    character.is_generic = not is_specific and words[-1] in UNSPECIFIC_NOUNS
    return character


def _find_expansions(characters: list[Character]) -> dict[int, list[int]]:
    """Map each short description, such as "the colonel", to the characters that it may refer to."""
    indices_by_word: dict[str, list[int]] = defaultdict(list)
    for index, character in enumerate(characters):
        # A title that only speech gives to a woman, such as "Doctor Jo", is jocular.
        titles = {f.title for f in character.forms if f.narration_count or character.sex != FEMALE}
        modifiers = {character.forms[0].key.split()[0]} & usage.RESTRICTIVE_ADJECTIVES
        for word in {character.head, *(titles - UNSPECIFIC_NOUNS), *modifiers}:
            indices_by_word[word].append(index)
    candidates = {
        index: [n for n in indices_by_word[short.head] if _is_expansion(short, characters[n])]
        for index, short in enumerate(characters)
        if short.is_described
    }
    expansions = {}
    for index, others in candidates.items():
        expansions[index] = [other for other in others if not candidates.get(other)]
        # If "the Rat" occurs throughout the book, a rare "Sea Rat" must not capture its mentions.
        short = characters[index]
        counts = (characters[other].forms[0].count for other in others)
        if short.is_named and all(8 * count < short.forms[0].count for count in counts):
            expansions[index].sort(key=lambda other: characters[other].forms[0].offsets[0])
            del expansions[index][1:]
    return expansions


def _is_expansion(short: Character, full: Character) -> bool:
    words = set(short.forms[0].key.split())
    return (
        full is not short
        and any(form.narration_count for form in full.forms)
        and any(words < {form.title, *form.key.split()} - {""} for form in full.forms)
        and not (short.is_generic and full.is_named)
        and not (short.is_generic and short.forms[0].count > 4 * full.forms[0].count)
        and not usage.are_distinct(short.forms, full.forms, tolerance=3 if short.is_named else 1)
    )


def _assign_referents(mentions: MentionIndex, characters: list[Character]) -> None:
    """Set the referent of each non-pronoun. A short description takes its latest expansion."""
    indices_by_key = {form.key: index for index, c in enumerate(characters) for form in c.forms}
    expansions = _find_expansions(characters)
    last_offsets: dict[int, int] = {}
    referent_counts: dict[int, Counter[int]] = defaultdict(Counter)
    for mention in mentions:
        is_noun = not mention.is_pronoun and not mention.is_generic_vocative
        index = indices_by_key.get(usage.get_form_key(mention)) if is_noun else None
        if index is None:
            continue
        mention.referent = index
        if candidates := expansions.get(index):
            is_title = mention.head in TITLES and mention.head not in UNSPECIFIC_NOUNS
            max_distance = MAX_ANAPHOR_DISTANCE * (10 if is_title else 1)
            latest = max(candidates, key=lambda other: last_offsets.get(other, -max_distance))
            is_recent = mention.start - last_offsets.get(latest, -max_distance) < max_distance
            is_anaphor = is_recent and mention.determiner not in lexicon.INDEFINITE_DETERMINERS
            if is_anaphor or _is_alias(characters[index], characters[latest], len(candidates)):
                mention.referent = latest
            referent_counts[index][mention.referent] += 1
        if not mention.is_quoted or mention.referent not in last_offsets:
            penalty = MAX_ANAPHOR_DISTANCE // 2 if mention.is_quoted else 0
            last_offsets[mention.referent] = mention.start - penalty
    for index, counts in referent_counts.items():
        if (target := counts.most_common(1)[0][0]) != index:
            short, full = characters[index], characters[target]
            rename_ratio = 1 if not full.is_named else 10 if short.is_named else 40
            if rename_ratio * count_mentions(full.forms) < short.forms[0].count:
                full.name = short.name
            full.forms += short.forms
            full.sex = (None if full.sex and not full.is_described else short.sex) or full.sex


def _is_alias(short: Character, full: Character, candidate_count: int) -> bool:
    """Return whether `short` refers to `full` at any distance: "the fox" and "the old fox"."""
    adds_only_old = full.forms[0].key == f"old {short.forms[0].key}"
    return short.is_named or (adds_only_old and candidate_count == 1 and not short.is_generic)
