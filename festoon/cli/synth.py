"""`festoon synth`: synthesizes label files."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import filterfalse
from pathlib import Path

import click

from festoon.audio.writing import AUDIO_FORMATS
from festoon.cli._common import PATH, force_option, jobs_option
from festoon.cli._speaker_options import SynthesisCommand, report_limiting, speaker_options
from festoon.speech import VoiceLike, load_speaker
from festoon.synthesis.controls import ControlOptions
from festoon.synthesis.engine_files import PARAMETER_KINDS
from festoon.voices.bundled import ModelName
from festoon.workflows.synthesize import synthesize_files, synthesize_input
from festoon_core.atomic import is_stream, open_output
from festoon_core.errors import UsageError
from festoon_core.overwrite import check_not_inputs, check_writable, protect_inputs
from labels.formats.inputs import list_label_inputs


@click.command(cls=SynthesisCommand, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("labels", metavar="LAB...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Write DIR/ID.wav for each input.")
@click.option("--format", type=click.Choice(AUDIO_FORMATS), default="wav", help="Of audio in DIR.")
@click.option("--parameters", is_flag=True, help="Also write ID.mgc, ID.lf0 and ID.dur in DIR.")
@click.option("-vp", "--use-times", is_flag=True, help="Take the durations from the labels' times.")
@speaker_options
@click.option("-ow", "wav", type=PATH, help="Write one utterance's audio as WAV.")
@click.option("-or", "raw", type=PATH, help="... as raw 16-bit samples.")
@click.option("-od", "dur", type=PATH, help="... its labels with their times.")
@click.option("-om", "mgc", type=PATH, help="... its spectrum, as 32-bit floats.")
@click.option("-of", "-op", "lf0", type=PATH, help="... its log F0, likewise.")
@click.option("-ol", "lpf", type=PATH, help="... its third stream, likewise.")
@click.option("-ot", "trace", type=PATH, help="... its settings and state durations, as text.")
@click.option("-z", type=int, expose_value=False, help="Ignored; for hts_engine compatibility.")
@jobs_option
@force_option
def command(
    labels: Sequence[Path],
    output: Path | None,
    format: str,
    parameters: bool,
    use_times: bool,
    voice: VoiceLike,
    model: ModelName | None,
    controls: ControlOptions,
    jobs: int | None,
    force: bool,
    **engine_outputs: Path | None,
) -> None:
    """Speak HTS labels with any voice.

    LAB is a label file, a directory of them, a master label file, or - for standard input.
    hts_engine's flags work as they do there. Its output flags, -i and --parameters select the HMM
    voice of a name from the bank, unless --model is given.

    \b
    Examples:
      festoon synth labels/full -m slt -o audio --parameters
      festoon synth -m my.htsvoice -r 1.2 -ow a.wav a.lab
      festoon synth -m slt -m bdl -i 2 0.7 0.3 -ow between.wav a.lab
    """
    paths = {kind: path for kind, path in engine_outputs.items() if path}
    if bool(paths) == bool(output) or (parameters and paths):
        raise UsageError("give either -o DIR, or files for one utterance, such as -ow OUT.wav")
    if output and output.suffix[1:] in AUDIO_FORMATS and not output.is_dir():
        raise UsageError(f"-o takes a directory; for a file, use -ow {output.with_suffix('.wav')}")
    speaker, inputs = load_speaker(voice, model=model, **controls), list_label_inputs(labels)
    input_paths = [*labels, *(item.location.source for item in inputs if item.labels is None)]
    if Path("-") in labels:
        input_paths.append("/dev/stdin")  # it may be redirected from a file
    if output:
        kinds = (format, *PARAMETER_KINDS) if parameters else (format,)
        with protect_inputs(input_paths):
            failures, limited_decibels = synthesize_files(
                speaker, inputs, output, kinds, use_times, jobs, force
            )
        report_limiting(limited_decibels)
        if failures:
            click.echo("\n".join(failures), err=True)
            raise click.ClickException(f"{len(failures)} of {len(inputs)} utterances failed")
        return
    if len(inputs) != 1:
        raise UsageError(f"-ow and similar flags take one utterance, got {len(inputs)}; use -o DIR")
    check_not_inputs((path for path in paths.values() if not path.is_char_device()), input_paths)
    for path in filterfalse(is_stream, paths.values()):
        check_writable(path)
    contents, limited_decibels = synthesize_input(speaker, inputs[0], paths.keys(), use_times)
    with ExitStack() as stack:  # open all first, so that a failure leaves none
        files = {kind: stack.enter_context(open_output(path)) for kind, path in paths.items()}
        for kind, file in files.items():
            file.write(contents[kind])
    report_limiting(limited_decibels)
