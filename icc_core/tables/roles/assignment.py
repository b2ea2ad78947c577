"""Which part each column plays: first as the user said, then as the reader proposes."""

from collections.abc import Sequence

from icc_core.messages import InputError, listed
from icc_core.tables.options import IGNORE, Role
from icc_core.tables.structure.table import Table

CHOSEN = "as you chose"


class Roles:
    def __init__(self, table: Table, known: Sequence[Role]) -> None:
        """Start with the user's choices. An unknown column or role becomes the table's error."""
        self._table = table
        self._labels = {role.name: role.label for role in known}
        self._assigned: dict[int, tuple[str, str]] = {}
        for name, role in table.options.roles.items():
            try:
                if role != IGNORE and role not in self._labels:
                    raise InputError(f'"{role}" is not a role here. Use {listed([*self._labels, IGNORE])}.')
                self._assigned[table.column(name)] = role, CHOSEN
            except InputError as error:
                table.findings.fail(str(error))

    @property
    def free(self) -> list[int]:
        """The columns that have no role yet."""
        return [column for column in range(len(self._table.names)) if column not in self._assigned]

    def knows(self, role: str) -> bool:
        return role in self._labels

    def propose(self, column: int, role: str, reason: str) -> None:
        """Give a role, or IGNORE, to a column that has none yet. The reason is shown beside it."""
        self._assigned.setdefault(column, (role, reason))

    def of(self, column: int) -> tuple[str, str]:
        """A column's role and the reason for it."""
        return self._assigned.get(column, (IGNORE, "not needed"))

    def columns(self, role: str) -> list[int]:
        return sorted(column for column, (given, _) in self._assigned.items() if given == role)

    def optional(self, role: str) -> int | None:
        """The column in a role that at most one can have."""
        columns = self.columns(role)
        if len(columns) > 1:
            names = listed([self._table.names[column] for column in columns])
            raise InputError(f'Only one column can be "{self._labels[role]}", but {names} are.')
        return columns[0] if columns else None

    def one(self, role: str) -> int:
        """The column in a role that exactly one must have."""
        column = self.optional(role)
        if column is None:
            raise self.lacking(role)
        return column

    def lacking(self, role: str) -> InputError:
        return InputError(
            f'No column was recognised as "{self._labels[role]}". '
            f"Choose from {listed(self._table.names, 20)} (--{role} COLUMN)."
        )
