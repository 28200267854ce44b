"""The expensive features, for shortlisted pairs: semantics, parallelism, trees and competitors."""

import numpy as np

from frontend.en.contrast_cues import COMMON_SUFFIXES, NEGATIVE_PREFIXES, PRONOUN_SET, Cue
from frontend.prominence.contrast.features import (
    DiscreteFeature,
    FeatureMap,
    encode_count,
    encode_flag,
)
from frontend.prominence.contrast.lexicon import PERSON_CATEGORY, load_semantic_lexicon
from frontend.prominence.contrast.pairs import compute_similarity, get_stem_antonymy
from frontend.prominence.contrast.word_groups import WordGroups
from frontend.prominence.contrast.word_table import WordPairs, WordTable
from frontend.syntax.tagsets import POS_INDICES

WINDOW_SIZE = 7
"""The number of words compared on each side of a pair's words."""
MAX_ANCESTOR_COUNT = 3
SCORE_BIN_WIDTH = 0.25


def compute_context_features(words: WordTable, pairs: WordPairs, scores: np.ndarray) -> FeatureMap:
    """Return the features of the shortlisted `pairs`, whose linear scores are `scores`."""
    features = _compute_semantic_features(words, pairs) | _compute_parallelism(words, pairs)
    features |= _compute_tree_features(words, pairs)
    return features | _compute_competition_features(words, pairs, scores)


def _compute_semantic_features(words: WordTable, pairs: WordPairs) -> FeatureMap:
    lexicon = load_semantic_lexicon()
    rows = left_row, right_row = words.lexicon_row[pairs.left], words.lexicon_row[pairs.right]
    texts = ([words.words[index].text.lower() for index in side.tolist()] for side in pairs)
    morphology = np.array(list(map(_compare_affixes, *texts, strict=True)), np.intp)
    categories = lexicon.categories[left_row], lexicon.categories[right_row]
    is_name = (words.pos == POS_INDICES["PROPN"]) | (words.closed_set == PRONOUN_SET)
    is_person = is_name[np.array(pairs)] | (np.array(categories) == PERSON_CATEGORY)
    is_unknown = (np.minimum(*rows) == 0) | (np.maximum(*rows) >= len(lexicon.vectors))
    return {
        "person count": DiscreteFeature(is_person.sum(axis=0), 3),
        "same hypernym": encode_flag(lexicon.have_same_hypernym(*rows)),
        "same category": encode_flag((categories[0] == categories[1]) & (left_row > 0)),
        "forms are antonyms": encode_flag(lexicon.get_antonymy(*rows) > 0),
        "unknown": encode_flag(is_unknown),
        "morphology": DiscreteFeature(morphology, 4),
    }


def _compare_affixes(left: str, right: str) -> int:
    """Return 3 for fair/unfair, 2 for import/export, 1 for useful/useless, and otherwise 0."""
    shorter, longer = sorted((left, right), key=len)
    if longer.endswith(shorter) and longer.removesuffix(shorter) in NEGATIVE_PREFIXES:
        return 3
    if len(shorter) > 3 and shorter[-4:] == longer[-4:] and not shorter.endswith(COMMON_SUFFIXES):
        return 2
    return int(len(shorter) > 2 and shorter[:3] == longer[:3])


def _get_window(words: WordTable, centers: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (pairs, WINDOW_SIZE) neighbour indices, nearest first, and their in-chunk mask."""
    chunks, indices = words.chunks, centers[:, None] + step * np.arange(1, WINDOW_SIZE + 1)
    mask = (indices >= chunks.first[centers, None]) & (indices <= chunks.last[centers, None])
    return np.where(mask, indices, 0), mask


def _compute_parallelism(words: WordTable, pairs: WordPairs) -> FeatureMap:
    """Measure how much of each word's context recurs in the other word's context."""
    (left, right), stem, is_content = pairs, words.stem, words.is_content
    features: FeatureMap = {}
    is_cue = (words.cue >= Cue.AND) | (words.cue == Cue.NOT)
    for side, step in [("before", -1), ("after", 1)]:
        (a, a_mask), (b, b_mask) = (_get_window(words, centers, step) for centers in pairs)
        a_mask &= (a < right[:, None]) & ~is_cue[a]
        b_mask &= (b > left[:, None]) & ~is_cue[b]
        matches = (stem[a][:, :, None] == stem[b][:, None]) & a_mask[:, :, None]
        matches &= b_mask[:, None] & (a[:, :, None] != b[:, None])
        a_matched, b_matched = matches.any(axis=2), matches.any(axis=1)
        same_pos = (words.pos[a] == words.pos[b]) & a_mask & b_mask
        features |= {
            f"same words {side}": encode_count(matches.diagonal(0, 1, 2).cumprod(1).sum(1), 3),
            f"same pos {side}": encode_count(same_pos.cumprod(1).sum(1), 3),
            f"matches {side}": encode_count(b_matched.sum(1), 3),
            f"content matches {side}": encode_count((b_matched & is_content[b]).sum(1), 2),
            f"left only {side}": encode_count((a_mask & ~a_matched & is_content[a]).sum(1), 3),
            f"right only {side}": encode_count((b_mask & ~b_matched & is_content[b]).sum(1), 3),
            f"all matched {side}": encode_flag((b_matched == b_mask).all(axis=1)),
            f"same pos sequence {side}": encode_flag(((a_mask | b_mask) == same_pos).all(axis=1)),
        }
    for side, word, other in [("left", left, right), ("right", right, left)]:
        windows = [_get_window(words, other, step) for step in (-1, 1)]
        indices, mask = map(np.hstack, zip(*windows, strict=True))
        is_repeat = (stem[indices] == stem[word, None]) & mask & (indices != word[:, None])
        features[f"{side} repeated"] = encode_flag(is_repeat.any(axis=1))
    between = np.minimum(left[:, None] + np.arange(1, 3 * WINDOW_SIZE), right[:, None])
    features["strongest cue between"] = DiscreteFeature(words.cue[between].max(axis=1), len(Cue))
    return features


def _compute_tree_features(words: WordTable, pairs: WordPairs) -> FeatureMap:
    """Encode the dependency path between the two words, and compare their heads."""
    ancestors = [np.array(pairs)]
    for _ in range(MAX_ANCESTOR_COUNT):
        ancestors.append(words.head[ancestors[-1]])
    left, right = np.stack(ancestors, axis=2)  # each (pairs, MAX_ANCESTOR_COUNT + 1)
    is_common = (left[:, :, None] == right[:, None]).reshape(-1, len(ancestors) ** 2)
    path = np.where(is_common.any(axis=1), is_common.argmax(axis=1) + 1, 0)
    heads = WordPairs(*ancestors[1])
    similarity = (compute_similarity(words, heads).clip(0) * 5).astype(np.intp)
    return {
        "path": DiscreteFeature(path, len(ancestors) ** 2 + 1),
        "head similarity": encode_count((heads.left != heads.right) * similarity, 4),
        "heads are antonyms": encode_flag(get_stem_antonymy(words, heads) > 0),
    }


def _compute_other_max(group_ids: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return (pairs,): the maximum of `scores` over the other pairs with the same group ID."""
    order = np.lexsort((-scores, group_ids))
    groups, ranked = WordGroups(np.diff(group_ids[order], prepend=-1) != 0), scores[order]
    second_best = np.where(groups.last > groups.first, np.append(ranked[1:], 0), -np.inf)
    result = np.empty(len(scores))
    result[order] = np.where(groups.is_start, second_best, ranked[groups.first])
    return result


def _encode_score(scores: np.ndarray, minimum: float, maximum: float) -> DiscreteFeature:
    bins = (scores.clip(minimum, maximum) - minimum) / SCORE_BIN_WIDTH
    return encode_count(bins.astype(np.intp), round((maximum - minimum) / SCORE_BIN_WIDTH))


def _compute_competition_features(
    words: WordTable, pairs: WordPairs, scores: np.ndarray
) -> FeatureMap:
    """Compare each pair with the pairs that share one of its words, or both of its chunks."""
    (left, right), word_count, chunk = pairs, len(words.words), words.chunks.index
    group_ids = {"left": left * word_count + words.sentences.index[right], "right": right}
    left_max, right_max = (_compute_other_max(ids, scores) for ids in group_ids.values())
    best_scores = np.where((scores >= left_max) & (scores >= right_max), scores, -np.inf)
    parallel_max = _compute_other_max(chunk[left] * word_count + chunk[right], best_scores)
    criteria = {"most similar": compute_similarity(words, pairs), "nearest": left - right}
    return {
        f"{name} for {side} word": encode_flag(values >= _compute_other_max(ids, values))
        for name, values in criteria.items()
        for side, ids in group_ids.items()
    } | {
        "left margin": _encode_score(scores - left_max, -0.5, 0.5),
        "right margin": _encode_score(scores - right_max, -0.5, 0.5),
        "chunk margin": _encode_score(
            scores - _compute_other_max(chunk[right], scores), -0.75, 0.5
        ),
        "parallel pair": _encode_score(parallel_max, -1.25, 0.75),
    }
