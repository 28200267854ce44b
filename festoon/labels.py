"""Labels: selecting their fields, computing them, and parsing, checking and converting them."""

from typing import TYPE_CHECKING

from festoon_core.lazy import export_lazily

if TYPE_CHECKING:
    from labels.check import (
        LabelProblem as LabelProblem,
        check_label_file as check_label_file,
        check_labels as check_labels,
    )
    from labels.conversion import convert_labels as convert_labels
    from labels.enrich import enrich as enrich
    from labels.formats.base import TierInterval as TierInterval
    from labels.formats.textgrid import (
        TextGridAlignment as TextGridAlignment,
        format_textgrid as format_textgrid,
        read_textgrid as read_textgrid,
    )
    from labels.label import Label as Label, parse_labels as parse_labels
    from labels.layout import Layout as Layout
    from labels.layout_factory import layout as layout
    from labels.spec import LabelSpec as LabelSpec
    from labels.table import LabelTable as LabelTable, tabulate as tabulate
else:
    __getattr__, __dir__ = export_lazily(__name__)
