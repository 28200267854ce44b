"""`festoon accent`: fit an accent model to labelled text, or evaluate one."""

from pathlib import Path

import click

from festoon.cli import _fitting
from festoon.cli._common import FestoonGroup
from festoon_core.errors import FestoonError
from festoon_core.overwrite import OutputKind, guard_overwrite


@click.group("accent", cls=FestoonGroup)
def command() -> None:
    """Fit and evaluate accent models on your own labelled text.

    A labelled file has a word or a punctuation mark on each line, then its prominence: 0, 1, 2,
    or NA for none. An empty line ends a sentence. The Helsinki Prosody Corpus is read as it is.

    \b
    Examples:
      festoon accent fit labelled.tsv -o mine.accent
      festoon accent evaluate labelled.tsv --model network --model bagged-cart
      make-labels corpus --accent-model mine.accent
    """


@command.command("fit")
@_fitting.fit_options
@click.option("--paper-only", is_flag=True, help="Use the paper's features, without the network.")
def fit_model(
    labelled: Path, output: Path, test: Path | None, paper_only: bool, as_json: bool, force: bool
) -> None:
    """Fit bagged CARTs to all of LABELLED, and compare them with the default on held-out words.

    \b
    Examples:
      festoon accent fit labelled.tsv -o mine.accent
      festoon accent fit train.tsv --test test.tsv --paper-only -o mine.accent
    """
    from frontend.prominence import evaluation
    from frontend.prominence.accent import AccentPredictor
    from frontend.prominence.labelled import read_labelled

    with guard_overwrite({OutputKind.ACCENT_MODEL: output}, force=force):
        text, test_set = read_labelled(labelled), read_labelled(test) if test else None
        try:
            model = evaluated_model = evaluation.fit_accent(text, paper_only)
            if test_set is None:
                training_set, test_set = evaluation.hold_out(text)
                evaluated_model = evaluation.fit_accent(training_set, paper_only)
            predictors = {"fitted": AccentPredictor(evaluated_model), "network": AccentPredictor()}
            scores = {
                name: evaluation.evaluate_accent(test_set, p) for name, p in predictors.items()
            }
        except FestoonError as error:
            raise FestoonError(str(error), labelled) from error
        model.save(output, force=force)
    _fitting.print_scores(scores, as_json, evaluation.format_accent_scores)


@command.command("evaluate")
@_fitting.labelled_argument
@_fitting.make_models_option("network", "bagged-cart or a fitted file")
@_fitting.json_option
def evaluate_models(labelled: Path, models: tuple[str, ...], as_json: bool) -> None:
    """Measure accuracy and calibration on LABELLED.

    \b
    Examples:
      festoon accent evaluate labelled.tsv
      festoon accent evaluate labelled.tsv -m network -m mine.accent --json
    """
    from frontend.prominence.accent import AccentPredictor
    from frontend.prominence.evaluation import evaluate_accent, format_accent_scores
    from frontend.prominence.labelled import read_labelled

    predictors, text = {name: AccentPredictor(name) for name in models}, read_labelled(labelled)
    scores = {name: evaluate_accent(text, predictor) for name, predictor in predictors.items()}
    _fitting.print_scores(scores, as_json, format_accent_scores)
