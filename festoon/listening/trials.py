"""A listening test is a list of trials, each with clips and questions, which yield CSV rows.

templates/trials.html has the markup of each kind of trial, and templates/test.js runs them.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from festoon.listening.answers import BLINDED_COLUMNS, AnswerSchema
from festoon.listening.page import TEMPLATE_DIRECTORY, ListeningPage
from festoon.story.rendering.templating import load_template
from festoon.voices.blinding import blind_name

HIDDEN_COLUMNS = (*BLINDED_COLUMNS, "target", "word")
"""The columns that would tell a listener the system, or the expected answer."""

type Row = Mapping[str, object]


class Trial(NamedTuple):
    html: str
    """The result of `render_trial`."""
    rows: Sequence[Row]
    """For each CSV row, the cells that do not depend on the answers."""
    round: int = 0
    """Rounds are presented in order; the trials of a round are shuffled for each listener."""
    hashed_html: str = ""
    """Replaces `html` in the test's id, which hashes the variable-bitrate form of each clip."""


def render_trial(macro_name: str, *arguments: object) -> str:
    """Call the macro `macro_name` of templates/trials.html with `arguments`."""
    return getattr(load_template("trials.html", TEMPLATE_DIRECTORY).module, macro_name)(*arguments)


def make_test_page(
    schema: AnswerSchema | Sequence[str],
    title: str,
    instructions: str,
    trials: Sequence[Trial],
    *,
    source: Path | str | None = None,
    voice: str = "",
    groups: Sequence[str] = (),
) -> ListeningPage:
    """Return a page that runs `trials`, and saves the answers as a CSV file.

    Args:
        schema: The format of the file, or the columns of a ratings file.
        title: The page's heading.
        instructions: The text of the first screen.
        trials: The screens.
        source: The user's file that the trials were made from.
        voice: The cell "voice" of the rows that have none.
        groups: The values from which a listener selects the cell "group".
    """
    if isinstance(schema, AnswerSchema):
        key = _compute_storage_key(trials, {"test": f"{schema.name} v1"})
        cells = {"test": schema.label, "id": f"t{key}"}
        plan = {"key": key, "file": schema.name, "columns": schema.columns, "cells": cells}
    else:
        key = _compute_storage_key(trials, {})
        plan = {"key": key, "file": "ratings", "columns": schema, "cells": {}}
    records = [
        {
            "rows": [_blind_row({"voice": voice, **row}, trial.html) for row in trial.rows],
            "round": trial.round,
        }
        for trial in trials
    ]
    html = load_template("test.html", TEMPLATE_DIRECTORY).render(
        title=title,
        instructions=instructions,
        groups={group: group for group in groups}.items(),
        trials=trials,
        plan={**plan, "trials": records},
    )
    return ListeningPage(html, len(trials), [Path(source).resolve()] if source else [])


def _blind_row(row: Row, salt: str) -> Row:
    return {
        column: blind_name(str(cell), salt) if cell and column in HIDDEN_COLUMNS else cell
        for column, cell in row.items()
    }


def _compute_storage_key(trials: Sequence[Trial], leading_cells: Row) -> str:
    """Hash the clips and questions, so that a browser resumes only an identical test.

    The key is a released format, which fixes `leading_cells` and the spelling of the escapes.
    """
    html = "\n".join(trial.hashed_html or trial.html for trial in trials)
    html = html.replace("&#39;", "&#x27;").replace("&#34;", "&quot;")
    records = [
        {"rows": [{**leading_cells, **row} for row in trial.rows], "round": trial.round}
        for trial in trials
    ]
    text = html + json.dumps(records).replace("<", r"\u003c")
    return hashlib.sha256(text.encode()).hexdigest()[:16]
