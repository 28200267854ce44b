"""Questions about labels: generation, parsing, matching, checking and feature matrices."""

from typing import TYPE_CHECKING

from festoon_core.lazy import export_lazily

if TYPE_CHECKING:
    from hts_questions.explanation import (
        Explainer as Explainer,
        LabelExplanation as LabelExplanation,
    )
    from hts_questions.files import question_files as question_files
    from hts_questions.generation import generate as generate, merlin_questions as merlin_questions
    from hts_questions.groups import QuestionGroup as QuestionGroup, read_groups as read_groups
    from hts_questions.hed import (
        format_questions as format_questions,
        read_questions as read_questions,
    )
    from hts_questions.lint.checker import check_questions as check_questions
    from hts_questions.lint.findings import Finding as Finding
    from hts_questions.matching import Matcher as Matcher, answer as answer
    from hts_questions.matrices import Vectoriser as Vectoriser
    from hts_questions.question import NumericQuestion as NumericQuestion, Question as Question
else:
    __getattr__, __dir__ = export_lazily(__name__)
