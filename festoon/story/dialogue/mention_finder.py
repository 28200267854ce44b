"""Detection of mentions and of their grammatical relations, from tags and dependency trees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from festoon.story.dialogue import words as lexicon
from festoon.story.dialogue.mentions import (
    FIRST_PERSON_PRONOUNS,
    PRONOUN_SEXES,
    Mention,
    MentionIndex,
    MentionKind,
    Relation,
)
from festoon.story.dialogue.tokens import Token, TokenIndex
from festoon.story.dialogue.words import ENDEARMENTS, FUNCTION_WORDS, NAME_PARTICLES, TITLES
from festoon_core.wordlists import parse_word_set

PRONOUNS = FIRST_PERSON_PRONOUNS | {*PRONOUN_SEXES, "it", "its", "itself", "they"}
POSSESSIVE_PRONOUNS = parse_word_set("his her my its their our your")
INDEFINITE_PRONOUNS = parse_word_set("one another someone somebody everyone everybody")
MODAL_NAMES = parse_word_set("may will")
NON_NAMES = FUNCTION_WORDS - MODAL_NAMES
ELLIPTICAL_HEADS = parse_word_set("latter former other eldest elder youngest")
EPITHETS = parse_word_set("little old young")
UTTERANCE_NOUNS = parse_word_set("answer reply response question thought speech word cry remark")
PRESENTATIVE_VERBS = parse_word_set("come stand sit live be lie appear go dwell step speak")
NOMINAL_LINKS = parse_word_set("conj appos flat compound nmod:desc")
NOMINAL_POS = "NOUN", "PROPN"
FINITE_TAGS = "VBD", "VBZ", "MD"
MAX_NAME_TOKENS = MAX_MODIFIERS = 6


class MentionFinder:
    """Finds the mentions in `tokens`, using whole-story statistics to disambiguate words."""

    def __init__(self, tokens: TokenIndex) -> None:
        self.tokens = tokens
        self.lowercase_counts = Counter(token.word for token in tokens if token.text.islower())
        capitals = [token for token in tokens if token.is_capitalized and not token.is_initial]
        self.capital_counts = Counter(token.word for token in capitals)
        self.epithets = {
            (token.word, following.word)
            for token in capitals
            if token.word in EPITHETS and (following := self._get_next(token))
        }
        self.speakers = {token for token in tokens if token.pos and self._is_speaker(token)}
        self.speaker_nouns = {t.word for t in self.speakers if t.pos == "NOUN" and t.text.islower()}
        self.speaker_nouns.add("voice")
        self.narrated_words = {token.word for token in tokens if not token.is_quoted}

    def find_mentions(self, labels: Sequence[tuple[int, int]] = ()) -> MentionIndex:
        """Return every mention. In speech, only names and vocatives are mentions.

        Args:
            labels: The offsets of the names in a play's speaker labels.
        """
        spans = (self.tokens.find_between(*label) for label in labels)
        label_runs = {span[0].index: span for span in spans if span}
        mentions: list[Mention] = []
        next_index = 0
        for token in self.tokens:
            if token.index < next_index:
                continue
            if run := label_runs.get(token.index):
                mention: Mention | None = self._build_name(run, is_label=True)
            else:
                mention = self._find_mention(token, next_index)
            if mention:
                mention.relation = self._classify_relation(mention)
                mentions.append(mention)
                next_index = mention.last.index + 1
        return MentionIndex(mentions)

    def _find_mention(self, token: Token, min_index: int) -> Mention | None:
        word = token.word
        if word in PRONOUNS:
            return None if token.is_quoted else Mention.from_token(token, MentionKind.PRONOUN)
        if token.text[0].isupper() and word not in NON_NAMES:
            run = self._find_capitalized_run(token)
            if self._is_name(run):
                return self._add_modifiers(self._build_name(run), min_index)
        if token.is_quoted:
            if not (token.punctuation and lexicon.is_address_noun(word, self.speaker_nouns)):
                return None
            mention = self._add_modifiers(self._build_description(token), min_index)
            return mention if self._is_vocative(mention) else None
        if word in INDEFINITE_PRONOUNS and token in self.speakers:
            mention = self._add_modifiers(self._build_description(token), min_index)
            mention.determiner = mention.determiner or "another"
            return None if token.find_children("nmod") and not token.punctuation else mention
        if token in self.speakers or self._is_animate_head(token):
            mention = self._add_modifiers(self._build_description(token), min_index)
            is_counted = self.tokens[mention.first.index - 1].pos == "NUM"
            return mention if mention.determiner or is_counted or token in self.speakers else None
        return None

    def _get_next(self, token: Token) -> Token | None:
        """Return the next token, unless punctuation or the end of a sentence comes first."""
        if token.punctuation or token.index + 1 == len(self.tokens):
            return None
        following = self.tokens[token.index + 1]
        is_adjacent = (following.sentence, following.quotation) == (token.sentence, token.quotation)
        return following if is_adjacent and not following.opening else None

    def _is_speaker(self, token: Token) -> bool:
        """Return whether `token` is the subject of a tag, animate or not: "teapot", "eldest"."""
        verbs = [self.tokens.get_head(token)] if token.relation == "nsubj" else []
        verbs += [v for v in token.find_children("acl:relcl") if v.index == token.index + 2]
        verb = verbs[-1] if verbs and token.word not in UTTERANCE_NOUNS else None
        if not verb or (token.pos == "PRON" and token.word not in INDEFINITE_PRONOUNS):
            return False
        if verb.index < token.index:
            return verb.pos == "VERB" and self.tokens[verb.index - 1].is_quoted
        if verb.word in lexicon.CORE_SPEECH_VERBS:
            return any(other.is_quoted for other in self.tokens.get_sentence(token))
        following = (
            self.tokens[verb.index : verb.index + 5] if verb.word in lexicon.SPEECH_VERBS else ()
        )
        is_introduction = any(
            b.is_quoted and a.punctuation in (",", ":") for a, b in pairwise(following)
        )
        return is_introduction and verb.lemma not in ("begin", "continue", "return")

    def _is_animate_head(self, token: Token) -> bool:
        if token.word in ELLIPTICAL_HEADS:
            return token.relation.startswith("nsubj")
        if token.word not in self.speaker_nouns and not lexicon.is_animate_noun(token.word):
            return False
        is_mistagged = token.tag in ("VB", "VBP") and self.tokens[token.index - 1].pos in (
            "DET",
            "ADJ",
        )
        if token.pos not in NOMINAL_POS and not is_mistagged:
            return False
        following = None if token.has_clitic else self._get_next(token)
        return not (following and following.pos == "NOUN" and following.text.islower())

    def _find_capitalized_run(self, first: Token) -> list[Token]:
        run = [first]
        while len(run) < MAX_NAME_TOKENS and (token := self._get_next(run[-1])):
            if token.word not in NAME_PARTICLES or token.is_capitalized:
                is_inner_title = (
                    token.word in ("mr", "mrs", "miss", "dr") and first.word not in TITLES
                )
                if not token.text[0].isupper() or token.word in NON_NAMES or is_inner_title:
                    break
                if run[-1].has_clitic and not lexicon.is_animate_noun(token.word):
                    break  # "the Badger's Child" is one name, but "Sara's Emily" is two
                if token.is_initial or (token.text.isupper() and not self._is_name([token])):
                    break
            run.append(token)
        while run[-1].text.islower():
            run.pop()
        return run

    def _is_name(self, run: list[Token]) -> bool:
        """Return whether the first token of `run` is capitalized because it starts a name."""
        token, word = run[0], run[0].word
        capital_count, lowercase_count = self.capital_counts[word], self.lowercase_counts[word]
        if word in TITLES or token.text.endswith("."):
            return True
        if word in ENDEARMENTS:
            return (word, run[1].word) in self.epithets if run[1:] else token in self.speakers
        if token in self.speakers or (token.text.isupper() and token.relation == "nsubj"):
            return True
        if token.text.isupper():
            return capital_count > lowercase_count
        if not token.is_initial:
            return True
        if word in MODAL_NAMES and not run[1:]:  # not "Will you come?"
            return capital_count > 0 and (token.pos == "PROPN" or token.punctuation == ",")
        if capital_count > 0.3 * lowercase_count:
            return True
        is_bare_subject = token.relation == "nsubj" and token.tag in ("NN", "NNP")
        if is_bare_subject and (
            lexicon.is_animate_noun(word) or (token.tag == "NNP" and not lowercase_count)
        ):
            return True  # a count noun without an article: "Owl is old"
        is_given_name = lexicon.get_given_name_sex(word) is not None
        is_rare = word in self.narrated_words and not lexicon.is_common_word(word)
        return not lowercase_count and (is_given_name or is_rare)

    def _build_name(self, run: Sequence[Token], is_label: bool = False) -> Mention:
        head, parts = run[-1], list(run)
        if run[0].index and self.tokens[run[0].index - 1].word in lexicon.DETERMINERS:
            parts += self._find_name_complement(head) if lexicon.is_animate_noun(head.word) else []
        words = [token.text for token in parts[:-1]] + [parts[-1].stem]
        text = " ".join(lexicon.capitalize_name(word) if word.isupper() else word for word in words)
        mention = Mention(MentionKind.NAME, text.rstrip("."), run[0], head, parts[-1])
        mention.is_label = is_label
        return mention

    def _find_name_complement(self, head: Token) -> list[Token]:
        """Return the rest of "the Witch of the North"."""
        complement: list[Token] = []
        token = self._get_next(head)
        for word in ("of", "the"):
            if token and token.text == word and (complement or word == "of"):
                complement.append(token)
                token = self._get_next(token)
        if not complement or not token or not token.is_capitalized or token.word in NON_NAMES:
            return []
        return complement + self._find_capitalized_run(token)[:2]

    def _build_description(self, token: Token) -> Mention:
        return Mention.from_token(token, MentionKind.DESCRIPTION)

    def _add_modifiers(self, mention: Mention, min_index: int) -> Mention:
        """Extend `mention` over its adjectives and its determiner, back to token `min_index`."""
        modifiers: list[Token] = []
        for token in self._iter_preceding(mention.first):
            if token.word in lexicon.DETERMINERS and (token.word != "that" or token.pos == "DET"):
                if token.word not in POSSESSIVE_PRONOUNS or token.tag != "PRP":
                    mention.determiner = token.word
                    mention.first = token if token.index >= min_index else mention.first
                break
            if token.has_clitic and not token.is_quoted and mention.is_description:
                mention.determiner = "'s"
                if not self._is_bare_name(token):  # "the king's son", unlike "Ann's cousin"
                    mention.determiner = "the"
                    modifiers.insert(0, token)
                break
            if token.index < min_index or not _is_modifier(token, mention):
                break
            modifiers.insert(0, token)
            mention.first = token
        mention.adjectives = tuple(t.text.lower() for t in modifiers if t.pos != "ADV")
        mention.compounds = tuple(t.word for t in modifiers if t.pos in NOMINAL_POS)
        mention.start = mention.first.start
        return mention

    def _is_bare_name(self, token: Token) -> bool:
        before = self.tokens[max(0, token.index - 2) : token.index]
        return token.is_capitalized and all(other.word != "the" for other in before)

    def _iter_preceding(self, token: Token) -> Iterator[Token]:
        """Yield the tokens before `token`, last first, up to a mark that is not a list's comma."""
        span = self.tokens[max(0, token.index - MAX_MODIFIERS) : token.index + 1]
        for later, earlier in pairwise(reversed(span)):
            is_list = earlier.punctuation == "," and earlier.pos == later.pos == "ADJ"
            if not is_list and self._get_next(earlier) is not later:
                return
            yield earlier

    def _classify_relation(self, mention: Mention) -> Relation:
        if mention.is_pronoun and mention.key != "it":
            if mention.key in POSSESSIVE_PRONOUNS and mention.token.tag != "PRP":
                return Relation.POSSESSOR
            return Relation.SUBJECT if mention.key in ("he", "she", "i", "they") else Relation.OTHER
        if mention.last.text.endswith(("'s", "s'")):
            return Relation.POSSESSOR
        if mention.is_quoted:
            return Relation.VOCATIVE if self._is_vocative(mention) else Relation.OTHER
        return Relation.SUBJECT if mention.is_label or self._is_subject(mention) else Relation.OTHER

    def _is_vocative(self, mention: Mention) -> bool:
        """Return whether punctuation delimits `mention`, as in "Come here, my dear Watson!"."""
        if mention.determiner not in ("", "my"):
            return False
        following = self._get_next(mention.last)
        if following and following.word not in ("dear", "darling"):
            return False
        before = self._iter_preceding(mention.first)
        return all(token.word in ENDEARMENTS or token.word == "hello" for token in before)

    def _is_subject(self, mention: Mention) -> bool:
        previous = next(self._iter_preceding(mention.first), None)
        if previous and previous.pos == "ADP":
            return False
        following = self._get_next(mention.last)
        if following and following.tag in FINITE_TAGS:
            return True
        if following and mention.is_name and not previous and following.tag in ("NNS", "VBN"):
            return mention.first.is_initial  # "Hedgehog snorts": a mistagged verb
        token = mention.token
        while (head := self.tokens.get_head(token)) and token.relation in NOMINAL_LINKS:
            if head.pos not in (*NOMINAL_POS, "PRON"):
                break
            token = head
        if token.relation.startswith("nsubj"):
            return True
        # "Along comes Mouse": the parser takes an inverted subject for an object.
        is_presented = previous is not None and previous.lemma in PRESENTATIVE_VERBS
        return is_presented and head is previous and not (head and head.find_children("nsubj"))


def _is_modifier(token: Token, mention: Mention) -> bool:
    if token.is_quoted:
        return token.word in ENDEARMENTS
    if token.word in ENDEARMENTS or token.pos == "ADJ" or token.word in ("very", "most"):
        return token.word not in ("o", "oh")
    if token.pos in NOMINAL_POS:
        return mention.is_description and token.relation in ("compound", "amod", "nmod:desc")
    return token.relation == "amod" and token.word not in ("called", "named", "said")
