"""An analysis, declared once. Its command, its page, its record and `icc_app.report` all come from here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar

from icc_app.inputs import FileKind, Loaded
from icc_app.report.model import Block, Report
from icc_app.report.record import record_section
from icc_app.report.script import Call, Identifier, Script, call, defaults_of, reading
from icc_app.report.settings import declared, refitting
from icc_core.messages import Progress, silent
from icc_core.results import Request, Result
from icc_core.tables.source import FileRecord

Data = TypeVar("Data")
Settings = TypeVar("Settings")
Fit = TypeVar("Fit")

DATA = Identifier("data")


@dataclass(frozen=True)
class Run(Generic[Settings, Fit]):
    """All that is slow to compute. Runs on the same files with the same settings are equal."""

    files: tuple[FileRecord | None, ...]
    settings: Settings
    fit: Fit = field(compare=False)

    def subtitle(self, counts: str, part: str = "") -> str:
        """It names the file, so that a result is never taken for another's."""
        source = ", ".join(filter(None, [*(file.name for file in self.files[:1] if file), part]))
        return f"{source}: {counts}" if source else counts


@dataclass(frozen=True)
class StudyCard:
    """One question of the page's second step."""

    title: str
    fields: Sequence[str] = ()
    # What to show in place of the fields' plain controls, from the data and those fields.
    blocks: Callable[[Any, Any], Sequence[Block]] | None = None
    folded: tuple[str, Sequence[str]] | None = None  # a summary, and the further fields under it
    link_to_data: str = ""  # the label of a button that goes back to the columns


class Analysis(ABC, Generic[Data, Settings, Fit]):
    """A spec needs `settings`, `file`, `function`, the page's words, and `write`. The rest has defaults.

    Methods run in worker processes, so whatever they take or give must pickle.
    """

    settings: type[Settings]  # a frozen dataclass of `setting` fields
    file: FileKind[Any] | None = None
    further_files: Sequence[FileKind[Any]] = ()  # `together` joins them to the first
    needs_file = True
    function: ClassVar[Any]  # the public function that does the same in Python, as a staticmethod
    results: tuple[type[Result], ...] = ()  # those that `icc_app.report` hands to this analysis
    printed = "result"  # by the record's Python

    applies_to = "this analysis"  # the studies that it is for, where it is one branch of several
    heading = ""
    invitation = ""
    cards: Sequence[StudyCard] = ()
    fitting = "Fitting the model"
    epilog = ""  # of the command's help

    # An analysis that needs more than the generic page or command names a subclass of its own.
    page = "icc_app.ui.page:AnalysisPage"
    command_line = "icc_app.cli.command:AnalysisCommand"

    def __init__(self, command: str) -> None:
        self.command = command

    @property
    def branches(self) -> Sequence["Analysis[Any, Any, Any]"]:
        """The analyses that do its work."""
        return (self,)

    @property
    def file_kinds(self) -> list[FileKind[Any]]:
        return [self.file, *self.further_files] if self.file else []

    def together(self, loaded: Mapping[str, Loaded[Any]]) -> Loaded[Any] | None:
        """What `fit` takes, from each file that was given, by the name of its kind."""
        return loaded.get(self.file.name) if self.file else None

    def fit(self, data: Data, settings: Settings, progress: Progress) -> Fit:
        """It may depend only on the settings that are declared with `refits`."""
        return self.function(data, **self.refit_values(settings))

    def examine(self, fit: Fit) -> None:
        """Work out ahead whatever is slow, and is needed by the report but not by the JSON."""
        return

    @abstractmethod
    def write(self, run: Run[Settings, Fit], settings: Settings) -> Report:
        """The report, but for its record."""

    def json(self, run: Run[Settings, Fit], settings: Settings) -> Any:
        fit: Any = run.fit
        return fit.to_dict()

    def check(self, run: Run[Settings, Fit], settings: Settings) -> None:
        """Refuse what a page would only warn of, since a script needs the error."""
        return

    def in_force(self, settings: Settings, fit: Fit | None) -> Settings:
        """On a page, the settings without any earlier answer that no longer applies."""
        return settings

    def keywords(self, settings: Settings) -> dict[str, Any]:
        """The settings that `function` takes."""
        accepted = defaults_of(self.function)
        return {name: value for name, value in vars(settings).items() if name in accepted}

    def refit_values(self, settings: Settings) -> dict[str, Any]:
        return {name: getattr(settings, name) for name in refitting(self.settings)}

    def recorded(self, run: Run[Settings, Fit], settings: Settings) -> Mapping[str, Any]:
        """The settings that the record lists and its command repeats."""
        return vars(settings)

    def steps(self, run: Run[Settings, Fit], settings: Settings) -> Mapping[str, Call]:
        """The record's Python: each variable, and the call that makes it."""
        return {**self.reading_step(run), "result": call(self.function, DATA, **self.keywords(settings))}

    def reading_step(self, run: Run[Settings, Fit]) -> dict[str, Call]:
        file = run.files[0] if run.files else None
        return {DATA.name: reading(self.file.read, file)} if file and self.file else {}

    def adopt(self, result: Result, request: Request, changes: Mapping[str, Any]) -> Run[Settings, Fit]:
        """The run behind a result that was made in Python. By default its request is run again."""
        return self.run(as_loaded(request.data), self.settings_from({**request.choices, **changes}))

    def settings_from(self, values: Mapping[str, Any]) -> Settings:
        return self.settings(**{name: values[name] for name in declared(self.settings) if name in values})

    def run(
        self, loaded: Loaded[Any] | None, settings: Settings, progress: Progress = silent
    ) -> Run[Settings, Fit]:
        data: Any = loaded.data if loaded else None
        return Run(loaded.files if loaded else (), settings, self.fit(data, settings, progress))

    def as_fitted(self, run: Run[Settings, Fit], settings: Settings) -> Settings:
        """A report states the settings that its fit used, even while a newer fit runs or has failed."""
        return self.settings(**(vars(settings) | self.refit_values(run.settings)))

    def report(self, run: Run[Settings, Fit], settings: Settings) -> Report:
        settings = self.as_fitted(run, settings)
        report = self.write(run, settings)
        script = Script(self.steps(run, settings), self.printed)
        record = record_section(self.command, run.files, self.settings, self.recorded(run, settings), script)
        return replace(report, sections=[*report.sections, record])


def as_loaded(data: Any) -> Loaded[Any] | None:
    """Data from one of the readers, which remember their file. Several outcomes share one."""
    if data is None:
        return None
    return Loaded(data, ((data[0] if isinstance(data, tuple) else data).file,))
