"""Train the pronoun model and then the alias model of the dialogue analysis.

    python -m scripts.build.coreference DATA

The pronoun model learns from LitBank's coreference, and from the pronouns in the tags of PDNC's
development novels and of the children's books. The alias model learns from the labelled names.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from festoon.story.dialogue.alias_features import AliasEvidence
from festoon.story.dialogue.aliases import ALIAS_MODEL_PATH
from festoon.story.dialogue.analysis import Story, parse_story
from festoon.story.dialogue.character_list import normalize_name
from festoon.story.dialogue.forms import count_tags, get_form_key
from festoon.story.dialogue.mentions import Mention
from festoon.story.dialogue.pronouns import PRONOUN_MODEL_PATH, PronounResolver, Ranker
from festoon.story.dialogue.scorer import Scorer
from festoon.story.dialogue.speech_filter import normalize_punctuation
from scripts.build.characters.dataset import read_labelled_books
from scripts.evaluate import dialogue_corpora as corpora
from scripts.evaluate.childrens_quotations import read_childrens_books

HIDDEN_SIZE, ENSEMBLE_SIZE, BATCH_SIZE = 16, 3, 512
TAG_WEIGHT = 4
"""Of a pronoun in a tag of a children's book, against any other."""
UNLABELLED_WEIGHTS = 0.2, 0.5
"""Of a pair with an unlabelled character, silent or speaking, which may be a missing alias."""
ALIAS_DECAY = 2.5
ALIAS_PRIOR = {
    "NAMING": 7, "CLOSE_APPOSITION": 4, "APPOSITION": 3, "COPULA": 3.5, "links": 2,
    "introduction": 4, "subset": 2.5, "same head": 1.5, "shared word": 1.5, "same prefix": 1,
    "same kinship": 4.5, "synonym": 1, "paraphrase": 3, "hypernym": 2, "nickname": 4,
    "generic anaphor": 2, "youth and name": 1, "conflicting modifiers": -2, "two names": -2,
    "two kinds": -1.5, "two ages": -2.5, "two sexes": -2, "animal and person": -1.5, "clause": -2,
    "sentence": -1, "addresses": -2, "answers": -2, "later is introduced": -1,
}  # fmt: skip
"""In logits. A few hundred labelled aliases are too few to learn rare constructions from zero."""

type ParsedBook = tuple[corpora.AnnotatedBook, Story]
type Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Returns the gradient of the loss by the logits, given those and the indices of the batch."""


def fit_scorer(
    features: np.ndarray, gradient: Gradient, step_count: int, decay: float, prior: np.ndarray
) -> Scorer:
    """Fit networks by AdamW to (examples, ..., features), and return their mean as one.

    The linear weights start at `prior` and decay towards it; the others decay towards zero.
    """
    members = []
    for seed in range(ENSEMBLE_SIZE):
        generator = np.random.default_rng(seed)
        shapes = (features.shape[-1], HIDDEN_SIZE), (HIDDEN_SIZE,), (HIDDEN_SIZE,), (), prior.shape
        weights = [np.array(generator.normal(0, 0.15, shape), np.float32) for shape in shapes]
        moments = [np.zeros((2, *shape), np.float32) for shape in shapes]
        for step in range(1, step_count + 1):
            batch = generator.integers(len(features), size=BATCH_SIZE)
            inputs = features[batch].reshape(-1, features.shape[-1])
            hidden = np.maximum(inputs @ weights[0] + weights[1], 0)
            logits = hidden @ weights[2] + weights[3] + inputs @ (prior + weights[4])
            logits = logits.reshape(BATCH_SIZE, *features.shape[1:-1])
            outer = gradient(logits, batch).ravel().astype(np.float32) / BATCH_SIZE
            inner = np.outer(outer, weights[2]) * (hidden > 0)
            gradients = inputs.T @ inner, inner.sum(0), outer @ hidden, outer.sum(), outer @ inputs
            rate = 0.02 * (1 - step / (step_count + 1))
            for weight, moment, value in zip(weights, moments, gradients, strict=True):
                moment[0] += 0.1 * (value - moment[0])
                moment[1] += 0.01 * (value**2 - moment[1])
                update = moment[0] / (np.sqrt(moment[1] / (1 - 0.99**step)) + 1e-6)
                weight -= rate * (update + decay * weight * (weight.ndim > 0))
        members.append(weights)
    hidden_weights, hidden_biases, output_weights, biases, linear = zip(*members, strict=True)
    return Scorer(
        np.hstack(hidden_weights),
        np.hstack(hidden_biases),
        np.hstack(output_weights) / ENSEMBLE_SIZE,
        np.mean(biases, dtype=np.float32),
        prior + np.mean(linear, axis=0),
    )


def identify_characters(reference: corpora.AnnotatedBook, story: Story) -> list[str | None]:
    """Return the annotated character for each of `story.characters`, from its tags and names."""
    votes: dict[int | None, Counter[str]] = defaultdict(Counter)
    for quotation, turn in corpora.align_quotations(reference, story):
        if turn and not quotation.speaker.startswith("_"):
            votes[turn.explicit_speaker][quotation.speaker] += 3
    for mention in (mention for mention in story.mentions if not mention.is_pronoun):
        keys = " ".join((*mention.adjectives, mention.key)), get_form_key(mention)
        names = reference.referents.get(mention.end), *map(reference.aliases.get, keys)
        if name := next(filter(None, names), None):
            votes[mention.referent][name] += 1
    return [max(votes[n], key=votes[n].get, default=None) for n in range(len(story.characters))]


def collect_pronoun_examples(
    reference: corpora.AnnotatedBook, story: Story, scorer: Scorer | None
) -> list[tuple[list[list[float]], list[bool], float]]:
    """Return (features, targets, weight). Without `scorer`, the labels guide the resolver."""
    identities = dict(enumerate(identify_characters(reference, story)))
    speakers = {
        turn.tag.subject: quotation.speaker
        for quotation, turn in corpora.align_quotations(reference, story)
        if turn and turn.tag and turn.tag.is_unambiguous
    }
    examples = []

    def rank(pronoun: Mention, nouns: list[Mention], features: list[list[float]]) -> np.ndarray:
        if entity := reference.referents.get(pronoun.end):
            targets = [reference.referents.get(noun.end) == entity for noun in nouns]
        else:
            targets = [identities.get(n.referent, "") == speakers.get(pronoun, "_") for n in nouns]
        if any(targets):
            weight = 1 if reference.genre == "adult novel" else TAG_WEIGHT
            examples.append((features, targets, weight))
        if scorer:
            return scorer.compute_logits(features)
        return np.array(targets) * 10.0 + [noun.is_subject for noun in nouns]

    resolve_pronouns(story, rank)
    return examples


def resolve_pronouns(story: Story, ranker: Ranker) -> None:
    PronounResolver(story.mentions, story.turns, story.characters).resolve_pronouns(ranker)


def train_pronoun_model(books: list[ParsedBook], scorer: Scorer | None) -> Scorer:
    """Fit a model to the discourse states that `scorer`'s own decisions lead to."""
    examples = [example for book in books for example in collect_pronoun_examples(*book, scorer)]
    width = max(len(targets) for _, targets, _ in examples)
    features = np.zeros((len(examples), width, len(examples[0][0][0])), np.float32)
    targets, is_candidate = np.zeros((2, len(examples), width), bool)
    for index, (rows, row_targets, _) in enumerate(examples):
        features[index, : len(rows)], targets[index, : len(rows)] = rows, row_targets
        is_candidate[index, : len(rows)] = True
    weights = np.array([weight for *_, weight in examples])[:, None]

    def compute_gradient(logits: np.ndarray, batch: np.ndarray) -> np.ndarray:
        scores = (
            np.exp(np.clip(logits - logits.max(1, keepdims=True), -60, 0)) * is_candidate[batch]
        )
        correct = scores * targets[batch]
        difference = scores / scores.sum(1, keepdims=True) - correct / correct.sum(1, keepdims=True)
        return difference * weights[batch]

    model = fit_scorer(
        features,
        compute_gradient,
        step_count=400,
        decay=0.2,
        prior=np.zeros(features.shape[-1], np.float32),
    )
    best = np.where(is_candidate, model.compute_logits(features), -np.inf).argmax(1)
    print(f"pronouns: {len(best)} examples, {targets[np.arange(len(best)), best].mean():.1%} right")
    return model


def collect_alias_examples(
    reference: corpora.AnnotatedBook, story: Story
) -> Iterator[tuple[dict[str, float], bool, float]]:
    """Yield (features, whether the two are one, weight) for the pairs with a labelled character."""
    identities, evidence = identify_characters(reference, story), AliasEvidence(story)
    for minor, major in evidence.find_candidate_pairs():
        first, second = identities[minor], identities[major]
        is_linked = evidence.count_pair("link", minor, major) > 0
        if (first and second) or ((first or second) and not is_linked):
            speaks = count_tags(story.characters[major if first else minor].forms) > 0
            weight = 1 if first and second else UNLABELLED_WEIGHTS[speaks]
            yield evidence.extract_features(minor, major), first == second, weight


def train_alias_model(books: list[ParsedBook]) -> Scorer:
    examples = [example for book in books for example in collect_alias_examples(*book)]
    names, rows = examples[0][0], [(list(values.values()), *rest) for values, *rest in examples]
    features, targets, weights = (np.array(c, np.float32) for c in zip(*rows, strict=True))
    print(f"aliases: {len(targets)} pairs, of which {targets.sum():.0f} are one character")
    return fit_scorer(
        features,
        lambda logits, batch: (0.5 + np.tanh(logits / 2) / 2 - targets[batch]) * weights[batch],
        step_count=1000,
        decay=ALIAS_DECAY,
        prior=np.array([ALIAS_PRIOR.get(name, 0) for name in names], np.float32),
    )


def read_alias_books(
    data: Path, references: list[corpora.AnnotatedBook]
) -> Iterator[corpora.AnnotatedBook]:
    """Yield the short stories whose characters are labelled, or add to their `references`."""
    by_name = {reference.name: reference for reference in references}
    for prefix in ("modern", "fairytaleqa"):
        for name, book, characters in read_labelled_books(data, "train", prefix):
            title = name.partition(":")[2]
            reference = by_name.get(title) or corpora.AnnotatedBook(title, book, [], {}, {}, {})
            for character in characters:
                keys = [normalize_name(alias) for alias in character.names]
                entity = next(filter(None, map(reference.aliases.get, keys)), keys[0])
                reference.aliases = dict.fromkeys(keys, entity) | reference.aliases
            if title not in by_name:
                yield reference


def parse_books(
    references: Iterator[corpora.AnnotatedBook] | list[corpora.AnnotatedBook],
) -> list[ParsedBook]:
    books = ((r, parse_story(r.book, normalize_punctuation(r.book.text))) for r in references)
    return [(reference, story) for reference, story in books if story.characters]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    references = list(read_childrens_books(data, "training", "development"))
    alias_books = parse_books(list(read_alias_books(data, references)))
    novels = data / "text" / "pdnc" / "data"
    books = parse_books(
        references + [corpora.read_pdnc(novels / n) for n in corpora.DEVELOPMENT_NOVELS]
    )
    books += parse_books(corpora.read_litbank(data / "text" / "litbank"))
    scorer = train_pronoun_model(books, train_pronoun_model(books, None))
    np.savez(PRONOUN_MODEL_PATH, **scorer._asdict())
    for _, story in books + alias_books:
        resolve_pronouns(story, lambda _, __, features: scorer.compute_logits(features))
    np.savez(ALIAS_MODEL_PATH, **train_alias_model(books + alias_books)._asdict())


if __name__ == "__main__":
    main()
