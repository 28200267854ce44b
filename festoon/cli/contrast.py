"""`festoon contrast`: fit a contrast model to labelled text, or evaluate one."""

from pathlib import Path

import click

from festoon.cli import _fitting
from festoon.cli._common import FestoonGroup
from festoon_core.errors import FestoonError
from festoon_core.overwrite import OutputKind, guard_overwrite

DEFAULT_MODEL = "default"


@click.group("contrast", cls=FestoonGroup)
def command() -> None:
    """Fit and evaluate contrast models on your own labelled text.

    A labelled file has a passage on each line, with the two sides of a contrast in braces and a
    number after those of each further pair. A line without braces has no contrast.

    \b
      {John} likes {tea}2, but {Mary} likes {coffee}2.
      We bought tea, coffee and milk.

    \b
    Examples:
      festoon contrast fit labelled.txt -o mine.contrast
      festoon contrast evaluate unseen.txt --model default --model mine.contrast
      make-labels corpus --contrast-model mine.contrast
    """


@command.command("fit")
@_fitting.fit_options
def fit_model(labelled: Path, output: Path, test: Path | None, as_json: bool, force: bool) -> None:
    """Fit a model to all of LABELLED, and compare it with the default on held-out passages.

    \b
    Examples:
      festoon contrast fit labelled.txt -o mine.contrast
      festoon contrast fit train.txt --test test.txt -o mine.contrast
    """
    from frontend.prominence.contrast.detector import ContrastDetector
    from frontend.prominence.contrast.evaluation import evaluate_contrast, format_contrast_scores
    from frontend.prominence.contrast.fitting import fit_contrast
    from frontend.prominence.contrast.labelled import read_passages

    with guard_overwrite({OutputKind.CONTRAST_MODEL: output}, force=force):
        passages, test_set = read_passages(labelled), read_passages(test) if test else None
        source = str(labelled)
        try:
            model = evaluated_model = fit_contrast(passages)
            if test_set is None:
                source, test_set = f"{labelled}, without its held-out fifth", passages[4::5]
                evaluated_model = fit_contrast([p for i, p in enumerate(passages) if i % 5 != 4])
        except FestoonError as error:
            raise FestoonError(error.message, source) from error
        model.save(output, force=force)
    detectors = {"fitted": ContrastDetector(evaluated_model), DEFAULT_MODEL: ContrastDetector()}
    scores = {name: evaluate_contrast(test_set, detector) for name, detector in detectors.items()}
    _fitting.print_scores(scores, as_json, format_contrast_scores)


@command.command("evaluate")
@_fitting.labelled_argument
@_fitting.make_models_option(DEFAULT_MODEL, "or a fitted file")
@_fitting.json_option
def evaluate_models(labelled: Path, models: tuple[str, ...], as_json: bool) -> None:
    """Measure precision, recall, and emphasis in the neutral passages of LABELLED.

    \b
    Examples:
      festoon contrast evaluate labelled.txt
      festoon contrast evaluate labelled.txt -m default -m mine.contrast --json
    """
    from frontend.prominence.contrast.detector import ContrastDetector
    from frontend.prominence.contrast.evaluation import evaluate_contrast, format_contrast_scores
    from frontend.prominence.contrast.labelled import read_passages

    detectors = {name: ContrastDetector(None if name == DEFAULT_MODEL else name) for name in models}
    passages = read_passages(labelled)
    scores = {name: evaluate_contrast(passages, detector) for name, detector in detectors.items()}
    _fitting.print_scores(scores, as_json, format_contrast_scores)
