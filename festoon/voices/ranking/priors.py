"""The maximum-entropy prior over voices that satisfies some constraints."""

import re
from collections.abc import Mapping

import numpy as np

from festoon_core.errors import UsageError

MAX_ITERATIONS = 3000
CONVERGENCE_TOLERANCE, FEASIBILITY_TOLERANCE = 1e-9, 1e-3
_CONSTRAINT = re.compile(r"([^=]+)=(.+):\s*(\d*\.?\d+)\s*(%?)\s*")


def parse_constraint(text: str) -> tuple[str, list[str], float]:
    """Return the name, values and share in "evilness=1,2:10%" or "voice=slt:0.2"."""
    match = _CONSTRAINT.fullmatch(text)
    if not match or (share := float(match[3]) / (100 if match[4] else 1)) > 1:
        raise UsageError(
            f"invalid prior {text!r}; expected ATTRIBUTE=VALUES:SHARE with SHARE in [0, 1],"
            " as in sex=female:0.4 or evilness=1,2:0.1"
        )
    return match[1].strip(), [value.strip() for value in match[2].split(",")], share


def fit_prior(voice_count: int, constraints: Mapping[str, tuple[np.ndarray, float]]) -> np.ndarray:
    """Return (voices,) probabilities that give each constraint's mask of voices its share.

    Iterative proportional fitting from the uniform prior converges to maximum entropy.
    """
    prior = np.full(voice_count, 1 / voice_count)
    errors = dict.fromkeys(constraints, 0.0)
    for _ in range(MAX_ITERATIONS):
        for name, (mask, share) in constraints.items():
            inside, outside = prior[mask].sum(), prior[~mask].sum()
            if (share > 0 and not inside) or (share < 1 and not outside):
                quantifier = "no" if share > 0 and not inside else "every"
                raise UsageError(f"infeasible prior {name}: {quantifier} remaining voice matches")
            errors[name] = abs(inside - share)
            prior *= np.where(mask, share / (inside or 1), (1 - share) / (outside or 1))
        if max(errors.values(), default=0) < CONVERGENCE_TOLERANCE:
            break
    if violated := [name for name, error in errors.items() if error > FEASIBILITY_TOLERANCE]:
        raise UsageError(f"no prior satisfies all of {' and '.join(violated)}; change a share")
    return prior
