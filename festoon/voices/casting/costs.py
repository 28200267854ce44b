"""The casting objective: voices that suit the characters and are distinguishable.

Costs are in nats, the unit of the ranker's log-likelihoods, times a character's importance.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from festoon.voices.attributes import ATTRIBUTES, AttributeQuery, VoiceProfile
from festoon.voices.casting.assignment import PairwiseCost, solve_assignment
from festoon.voices.casting.suitability import (
    CLEAR_VOICE,
    NARRATOR_VOICE,
    UNSUITABLE_PENALTY,
    Suitability,
)
from festoon.voices.ranking.ranker import Ranker, load_ranker
from festoon_core.errors import FestoonError, UsageError

NARRATOR = "narrator"
MAX_CHARACTERS = 2000
WORDS_PER_LINE = 20
CLEAR_VOICE_COUNT = 3
"""How many of the largest parts lean to a clear voice."""

SIMILARITY_RADIUS = 0.6
"""The width of the similarity kernel, as a fraction of the bank's median distance."""
SIMILARITY_COST = 2.0
"""For a conversation in two indistinguishable voices."""
SHARING_COST = 3.0
"""For joining a voice that already has an average share of the characters."""
COMMON_PARTNER_COST = 3.0
"""For sharing a voice with a character who has a conversation partner in common."""
LEAD_VOICE_FRACTION = 0.25
"""The fraction of the voices that is reserved for the main characters."""
# Constraints on sharing a voice. When voices run short, the lower penalties are violated first.
# UNSUITABLE_PENALTY lies between the first two, and CARICATURE_PENALTY above all.
SURPLUS_PENALTY, LEAD_PENALTY, CONVERSATION_PENALTY, NARRATOR_PENALTY = 1e3, 1e4, 1e5, 1e7


def cast(
    characters: Mapping[str, AttributeQuery | str],
    words: Mapping[str, int] | None = None,
    conversations: Mapping[tuple[str, str], float] | None = None,
    pinned: Mapping[str, str] | None = None,
    ranker: Ranker | None = None,
    effort: float = 1,
) -> dict[str, str]:
    """Choose voices for all characters together. The character "narrator" shares its voice last.

    Args:
        characters: Each character's attributes, or a description in plain words.
        words: How many words each character speaks.
        conversations: How often two characters talk to each other.
        pinned: Fixed voices by character: names in the bank, or files.
        ranker: By default, `load_ranker()`.
        effort: Scales the time spent on improving the first assignment.

    Returns:
        The voice of each character.

    Raises:
        UsageError: A description is invalid, or `pinned` names an unknown character.
        FestoonError: There are over 2,000 characters, or the bank lacks a required sex.
    """
    words, conversations, pinned = words or {}, conversations or {}, pinned or {}
    words = {NARRATOR: sum(words.values()) + WORDS_PER_LINE * len(characters), **words}
    if len(characters) > MAX_CHARACTERS:
        limit = f"the limit of {MAX_CHARACTERS:,}"
        raise FestoonError(f"{len(characters):,} characters exceed {limit}; cast the book in parts")
    if unknown := pinned.keys() - characters.keys():
        raise UsageError(f"{min(unknown)} has a pinned voice, but is not among the characters")
    ranker = ranker or load_ranker()
    indices = {profile.name.casefold(): index for index, profile in enumerate(ranker.profiles)}
    pinned_indices = {name: indices.get(voice.casefold()) for name, voice in pinned.items()}
    names = [name for name in characters if pinned_indices.get(name, 0) is not None]
    names.sort(key=lambda name: (name != NARRATOR, -words.get(name, 0), name))
    if all(name in pinned for name in names):
        return {name: pinned[name] for name in characters}

    queries = {name: _parse_description(name, characters[name], ranker) for name in names}
    importance = np.log2([2 + max(words.get(name, 0), 0) / WORDS_PER_LINE for name in names])
    suitability, leads = (
        Suitability(ranker),
        [n for n in names if n != NARRATOR][:CLEAR_VOICE_COUNT],
    )
    defaults = {name: CLEAR_VOICE for name in leads if name in words}
    defaults[NARRATOR] = NARRATOR_VOICE
    mismatches = [suitability.compute_mismatch(queries[n], defaults.get(n, {})) for n in names]
    penalties = [suitability.compute_penalties(query) for query in queries.values()]
    costs = importance[:, None] * np.array(mismatches) + penalties
    for row, name in enumerate(names):
        if name in pinned_indices:
            costs[row] = np.where(np.arange(len(indices)) == pinned_indices[name], 0, np.inf)
        elif np.isinf(costs[row]).all():
            raise FestoonError(f"{name}: the bank has no {queries[name].get('sex')} voice; add one")
    counts = _count_conversations(names, conversations)
    is_narrator = np.array([name == NARRATOR for name in names])
    pairwise_costs = [
        _build_similarity_cost(counts, importance, is_narrator, ranker.profiles),
        _build_sharing_cost(counts, importance, is_narrator, len(indices)),
        PairwiseCost(np.full_like(counts, SURPLUS_PENALTY), np.diag(_find_surplus(costs, ranker))),
    ]
    for pairwise_cost in pairwise_costs:
        np.fill_diagonal(pairwise_cost.characters, 0)
    assignment = dict(zip(names, solve_assignment(costs, pairwise_costs, effort), strict=True))
    return {name: pinned.get(name) or ranker.voices[assignment[name]] for name in characters}


def _parse_description(name: str, query: AttributeQuery | str, ranker: Ranker) -> AttributeQuery:
    try:
        return ranker.parse_query(query)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None


def _count_conversations(
    names: Sequence[str], conversations: Mapping[tuple[str, str], float]
) -> np.ndarray:
    """Return symmetric (characters, characters) counts."""
    rows = {name: row for row, name in enumerate(names)}
    counts = np.zeros((len(names), len(names)))
    for (first, second), count in conversations.items():
        if first in rows and second in rows and first != second and count > 0:
            counts[rows[first], rows[second]] += count
    return counts + counts.T


def _build_similarity_cost(
    counts: np.ndarray,
    importance: np.ndarray,
    is_narrator: np.ndarray,
    bank: Sequence[VoiceProfile],
) -> PairwiseCost:
    """Penalize similar voices in a conversation. The narrator converses with every character."""
    counts = np.maximum(counts, is_narrator[:, None] | is_narrator)
    pair_importance = np.minimum.outer(importance, importance)
    weights = SIMILARITY_COST * pair_importance * np.log2(1 + counts) ** 0.5
    points = np.array([profile.coordinates for profile in bank], float)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    if not distances.any():
        return PairwiseCost(weights, np.eye(len(bank)))
    radius = SIMILARITY_RADIUS * np.median(distances[distances > 0])
    return PairwiseCost(weights, np.exp(-((distances / radius) ** 2)))


def _build_sharing_cost(
    counts: np.ndarray, importance: np.ndarray, is_narrator: np.ndarray, voice_count: int
) -> PairwiseCost:
    """Penalize two characters with one voice. The rows are in descending order of importance."""
    adjacency = (counts > 0).astype(np.float32)
    is_lead = np.arange(len(counts)) < LEAD_VOICE_FRACTION * voice_count
    is_lead &= importance > np.median(importance)
    has_common_partner = adjacency @ adjacency > 0
    weights = (
        SHARING_COST * np.outer(importance, importance) / (importance.sum() / voice_count)
        + COMMON_PARTNER_COST * has_common_partner * np.minimum.outer(importance, importance)
        + LEAD_PENALTY * (is_lead[:, None] | is_lead)
        + CONVERSATION_PENALTY * np.log2(1 + counts)
        + NARRATOR_PENALTY * (is_narrator[:, None] | is_narrator)
    )
    return PairwiseCost(weights, np.eye(voice_count))


def _find_surplus(costs: np.ndarray, ranker: Ranker) -> np.ndarray:
    """Return (voices,): 1 where that sex has enough suitable voices for nobody to share."""
    is_allowed = costs < UNSUITABLE_PENALTY
    is_pinned = is_allowed.sum(axis=1) == 1
    is_free, candidates = ~is_allowed[is_pinned].any(axis=0), is_allowed[~is_pinned]
    is_free &= candidates.any(axis=0)
    surplus = np.full(len(is_free), float(len(candidates) <= is_free.sum()))
    for sex in ATTRIBUTES["sex"].values:
        has_sex = ranker.match_sex(sex)[: len(is_free)]
        if np.sum(~candidates[:, ~has_sex].any(axis=1)) > np.sum(is_free & has_sex):
            surplus[has_sex] = 0
    return surplus
