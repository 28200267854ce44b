"""Measure word error on held-out words: python -m scripts.evaluate.oov_pronunciation

A prediction is correct if it equals any of CMUdict's variants.
"""

from collections.abc import Callable, Mapping

from frontend.en.pronunciation.dictionary import find_phones
from frontend.en.pronunciation.letter_to_sound import predict_phones
from frontend.en.pronunciation.oov import guess_phones
from frontend.pronunciation.syllables import Phones
from scripts.build.pronunciation.sources import (
    is_held_out,
    parse_festival_phones,
    query_festival,
    read_cmudict,
    strip_stress,
)

FESTIVAL_RULES = "(define (answer word) (cmu_lts_function word nil))"


def keep_primary_stress(phones: Phones) -> Phones:
    bare = strip_stress(phones)
    return tuple(name + "1" * phone.endswith("1") for name, phone in zip(bare, phones, strict=True))


def compute_word_error(
    predictions: Mapping[str, Phones],
    references: Mapping[str, list[Phones]],
    normalize: Callable[[Phones], Phones],
) -> float:
    return sum(
        normalize(predictions[word]) not in map(normalize, references[word]) for word in references
    ) / len(references)


def main() -> None:
    # Festival's rules reject apostrophes.
    references = {
        word: variants
        for word, variants in read_cmudict().items()
        if is_held_out(word) and word.isalpha()
    }
    systems = {
        "Letter-to-sound alone": predict_phones(references),
        "Parts of words first": guess_phones(
            references, lambda word: None if word in references else find_phones(word)
        ),
    }
    print(f"{len(references)} words")
    for name, predictions in systems.items():
        bare, stressed = (
            compute_word_error(predictions, references, normalize)
            for normalize in (strip_stress, keep_primary_stress)
        )
        print(f"{name}: {bare:.1%} with stress ignored, {stressed:.1%} with main stress")
    # Festival marks no primary stress, and was trained on a CMUdict that has most of these words.
    festival = map(parse_festival_phones, query_festival(FESTIVAL_RULES, list(references)))
    error = compute_word_error(
        dict(zip(references, festival, strict=True)), references, strip_stress
    )
    print(f"Festival's letter-to-sound: {error:.1%} with stress ignored")


if __name__ == "__main__":
    main()
