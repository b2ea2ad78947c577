"""One question for all the columns that may or may not hold scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from icc_core.messages import listed
from icc_core.tables.options import IGNORE
from icc_core.tables.ratings.roles import CLUSTER
from icc_core.tables.roles import words
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import Verdict
from icc_core.tables.structure.findings import answer
from icc_core.tables.structure.reading import Answer
from icc_core.tables.structure.table import Table

_MOST_REASONS = 3


@dataclass(frozen=True)
class ScoreQuestion:
    prefix: str  # of the code that confirms a column
    about_one: str
    about_several: str
    yes: str

    def code(self, column: ColumnProfile) -> str:
        return f"{self.prefix}:{column.name}"

    def confirmed(self, columns: Sequence[ColumnProfile]) -> set[ColumnProfile]:
        return {column for column in columns if self.code(column) in column.table.options.accept}

    def ask(self, table: Table, verdicts: Mapping[ColumnProfile, Verdict]) -> None:
        doubts = {column: verdict for column, verdict in verdicts.items() if not verdict.is_settled}
        if not doubts:
            return
        sure = [column for column, verdict in verdicts.items() if verdict.is_settled and verdict.fits]
        reasons = [f'"{column.name}" {verdict.reason}.' for column, verdict in doubts.items()]
        groupings = [
            column for column in doubts if column.means(words.OWNER) and column.can_label and column.repeats
        ]
        if len(doubts) == 1:
            ((column, verdict),) = doubts.items()
            no, yes = self._keeping("No, leave it out", [], [column]), self._keeping(self.yes, [column], [])
            grouping = answer("No, it says which rows belong to one individual", roles={column.name: CLUSTER})
            table.findings.ask(
                self.code(column),
                f"{reasons[0]} {self.about_one.format(others=_names(sure))}",
                *([grouping] if groupings else []),
                *((yes, no) if verdict.fits else (no, yes)),
            )
            return
        if len(reasons) > _MOST_REASONS:
            reasons[_MOST_REASONS:] = [f"Also in doubt: {_names(list(doubts)[_MOST_REASONS:])}."]
        likely = tuple(column for column, verdict in doubts.items() if verdict.fits)
        table.findings.ask(
            f"{self.prefix}-columns",
            f"{' '.join(reasons)} {self.about_several}",
            *(
                self._keeping(
                    ("All of " if len(kept) == len(doubts) else "Only ")
                    + _names(sorted([*sure, *kept], key=lambda column: column.index)),
                    kept,
                    [column for column in doubts if column not in kept],
                )
                for kept in dict.fromkeys([likely, tuple(doubts), ()])
                if sure or kept
            ),
            *(
                answer(f'"{one.name}" says which rows belong to one individual', roles={one.name: CLUSTER})
                for one in groupings
            ),
        )

    def _keeping(self, label: str, kept: Sequence[ColumnProfile], dropped: Sequence[ColumnProfile]) -> Answer:
        return answer(label, accept=tuple(map(self.code, kept)), roles={one.name: IGNORE for one in dropped})


def _names(columns: Sequence[ColumnProfile]) -> str:
    return listed([column.name for column in columns])


WHICH_RATERS = ScoreQuestion(
    "rater",
    "Does it hold a rater's scores?",
    "Which columns hold the raters' scores?",
    "Yes, it holds ratings",
)
WHICH_OUTCOMES = ScoreQuestion(
    "outcome",
    "Is it an outcome to analyse, besides {others}?",
    "Which columns are outcomes to analyse?",
    "Yes, it is an outcome",
)
