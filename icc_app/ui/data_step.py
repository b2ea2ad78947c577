"""The first step of every analysis: choose a file, see how it was read, and put that right."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from markupsafe import Markup
from shiny import reactive
from shiny.module import resolve_id

from icc_app.assets import EXAMPLES
from icc_app.export.controls import button, calls, labelled
from icc_app.export.elements import Content, tags
from icc_app.hosting.workers import WorkerError
from icc_app.inputs import FileKind, GivenFile, Loaded
from icc_app.ui import shiny_internals
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, module_root
from icc_app.ui.picker_view import picked
from icc_app.ui.read_request import KeptFile, ReadRequest
from icc_app.ui.reading_view import unreadable_view
from icc_app.ui.revisions import with_answer, with_option, with_row
from icc_app.ui.slots import fill, slot
from icc_app.ui.state import handles, parsed, recall, remember, tell_browser, variable
from icc_app.ui.uploads import Uploads, address_of, drop_zone, send_download
from icc_app.ui.worked_examples import Shared, example_source
from icc_core.tables.options import IGNORE, ReadOptions
from icc_core.tables.source import FileRecord, Source

Data = TypeVar("Data")


def data_step_ui(kind: FileKind[Any], beside: Content = None) -> Markup:
    """`beside` stands next to the drop zone: the worked example's answer, or a word on the file."""
    namespace = resolve_id(kind.name)
    paste = tags.details(
        tags.summary("Paste cells from a spreadsheet"),
        labelled("Copy the cells with their headings, and paste them here", tags.textarea(rows=5)),
        button("Use these cells", {"data-paste": ""}),
    )
    examples = [button(one.label, calls("example", at), kind="link") for at, one in enumerate(kind.examples)]
    templates = [button(label, calls("template", at), kind="link") for at, label in enumerate(kind.templates)]
    chooser = card(
        drop_zone(kind.prompt, namespace, kind.stacks),
        paste,
        tags.p(tags.span("Examples"), examples, class_="links") if examples else None,
        tags.p(tags.span("Blank template"), templates, class_="links") if templates else None,
    )
    return tags.div(
        tags.div(module_root(chooser, namespace=namespace), beside, class_="side-by-side"),
        tags.div(
            module_root(
                [
                    slot(shiny_internals.id_within(namespace, name))
                    for name in ("note", "unreadable", "reading")
                ],
                namespace=namespace,
            ),
            class_="file-outcome",
        ),
    )


class DataStep(Generic[Data]):
    """The server side of `data_step_ui`.

    `on_given` is called as a file arrives. `on_new` is called once a new file has been read with no question
    left open, with the file before it and any settings that describe the new one. Until then the page's
    answers stay the earlier file's, so that a bad upload costs nothing. `offer` is shown above the grid.
    """

    def __init__(
        self,
        kind: FileKind[Data],
        jobs: Jobs,
        on_given: Callable[[], object],
        on_new: Callable[[KeptFile | None, Mapping[str, Any]], None],
        on_removed: Callable[[], None],
        offer: Callable[[], Content] | None,
    ) -> None:
        self.kind = kind
        self.loaded: reactive.Value[Loaded[Data] | None] = variable(None)
        """The last file that was read with no question left open."""
        self.described: reactive.Value[KeptFile | None] = variable(None)
        """The file that the page's answers are about."""
        self._on_given, self._on_new, self._on_removed, self._offer = on_given, on_new, on_removed, offer
        self._request: reactive.Value[ReadRequest | None] = variable(None)
        self._last_good: ReadRequest | None = None
        self._awaited: reactive.Value[KeptFile | None] = variable(None)  # from the browser, in a new session
        self._is_lost = variable(False)
        self._is_example = variable(False)
        self._job = jobs.add_reader(self._describe_reading, self.waiting)
        with shiny_internals.module_session(kind.name) as self._session, reactive.isolate():
            self._uploads = Uploads("file", self._open_upload)
            self._listen()
            self._resume(recall("file", KeptFile))

    def given(self) -> GivenFile | None:
        """The file in view, whether or not it can be read."""
        request = self._request()
        return GivenFile(request.source, request.options) if request else None

    def waiting(self) -> bool:
        """Whether the file in view needs an answer, and so is not the one analysed."""
        shown = self._job.result()
        return self._is_lost() or (shown is not None and shown[0].data is None)

    def is_awaited(self) -> bool:
        return self._awaited() is not None

    def is_empty(self) -> bool:
        return self._request() is None and not self.is_awaited()

    def is_new(self) -> bool:
        request = self._request()
        return request is not None and request.kept() != self.described()

    def is_example(self) -> bool:
        request = self._request()
        return request is not None and request.example is not None

    def was_example(self) -> bool:
        """Whether `loaded` is an example."""
        return self._is_example()

    def restore(self, given: GivenFile | None) -> None:
        """Put a study's own file here, or none, and keep nothing of the last."""
        self._clear()
        if given:
            self._uploads.reserve(sum(len(file.content) for file in given.source.files))
            self._read_as_described(ReadRequest(self.kind, given.source, given.options))
            self._hand_to_browser(given.source)

    def restore_example(self, index: int) -> None:
        self._read_as_described(self._example(index))

    def carry_on(self, options: ReadOptions) -> None:
        """Take the file in view for the study's own, with any answers that it has had laid over `options`."""
        if request := self._request():
            self._read_as_described(
                dataclasses.replace(request, options=with_answer(options, request.options))
            )

    def answer(self, answer: ReadOptions) -> None:
        self._revise(lambda options: with_answer(options, answer))

    def _describe_reading(self) -> ReadRequest | Shared | None:
        request = self._request()
        if request is None or request.example is None or request.options != request.first_options:
            return request
        return Shared((id(self.kind), request.example), request)  # a kind is declared once, for good

    def _read_as_described(self, request: ReadRequest) -> None:
        self.described.set(request.kept())
        self._request.set(request)

    def _hand_to_browser(self, source: Source) -> None:
        """It keeps the file for a reload."""
        files = [
            {"name": file.name, "url": address_of(self._session, file.name, file.content, f"kept{at}")}
            for at, file in enumerate(source.files)
        ]
        tell_browser(self._session, "keep", {"id": self._session.ns("file"), "files": files})

    def _resume(self, kept: KeptFile | None) -> None:
        if kept is None or not kept.checksum:
            return
        self.described.set(None if kept.is_new else kept)
        if kept.example is not None:
            self._request.set(dataclasses.replace(self._example(kept.example), options=kept.options))
        else:
            self._awaited.set(kept)
            tell_browser(self._session, "resend", {"id": self._session.ns("file")})

    def _listen(self) -> None:
        remember("file", self._to_keep)
        handlers: dict[str, Callable[..., Any]] = {
            "example": self._open_example,
            "template": self._send_template,
            "save": self._send_source,
            "remove": self._remove,
            "back": self._go_back,
            "lost": lambda: self._is_lost.set(self.is_awaited()),
            "reset": lambda: self._revise(lambda _: self._job.finished_call.first_options),
            "answer": self._answer,
            "fill": lambda name, entries: self._answer({name: entries}),
            "pick": self._pick,
            "option": self._set_option,
            "row": self._set_row,
            "decode": self._decode,
            "role": self._set_role,
        }
        for name, handler in handlers.items():
            handles(name)(handler)
        # Ahead of the jobs, so that none runs on the new file with the old file's settings.
        reactive.effect(priority=1)(reactive.event(self._job.result)(self._take_reading))
        fill("note", self._note)
        fill("reading", self._reading_view)
        fill("unreadable", self._unreadable_view)

    def _note(self) -> Content:
        remove = button("Remove", calls("remove")) if self.kind.optional else None
        if self._is_lost() and (awaited := self._awaited()):
            text = (
                f"{awaited.name} was too large for this tab to keep. Give it again, and your answers and "
                "corrections will be as you left them."
            )
            return tags.div(tags.p(text), remove, class_="callout warning", role="status")
        parts = [self._offer() if self._offer else None]
        if self.is_new() and (self.waiting() or self._job.stuck()):
            if self._last_good and self._last_good.example is None:
                parts.append(button(f"Go back to {self._last_good.source.name}", calls("back")))
            elif self._job.stuck():
                parts.append(remove)
        return tags.div(parts, class_="callout info study-note") if any(parts) else None

    def _unreadable_view(self) -> Content:
        request = self._request()
        if request is None or self._job.status() != "failed" or isinstance(self._job.error(), WorkerError):
            return None
        return unreadable_view(request.source.name, request.options)

    def _reading_view(self) -> Content:
        shown = self._job.result()
        return Markup(shown[1]) if shown else None

    def _to_keep(self) -> KeptFile:
        if awaited := self._awaited():
            return awaited
        # A file that gave no grid does not take the place of one that did.
        request = self._job.finished_call if self._job.result() else self._request()
        if request is None:
            return KeptFile()
        return dataclasses.replace(request.kept(), is_new=request.kept() != self.described())

    def _example(self, index: int) -> ReadRequest:
        example = self.kind.examples[index]
        return ReadRequest(self.kind, example_source(example.file), example.options, index)

    def _open_example(self, index: int) -> None:
        self._open(self._example(index))

    def _open_upload(self, source: Source) -> None:
        """The very same file again, as after a reload, is read as it was before."""
        request = ReadRequest(self.kind, source, ReadOptions())
        known = next((one for one in (self._awaited(), self.described()) if one == request.kept()), None)
        self._open(dataclasses.replace(request, options=known.options) if known else request)

    def _open(self, request: ReadRequest) -> None:
        self._on_given()
        self._awaited.set(None)
        self._is_lost.set(False)
        self._request.set(request)

    def _go_back(self) -> None:
        if self._last_good:
            self._open(self._last_good)
            self._hand_to_browser(self._last_good.source)

    def _clear(self) -> None:
        self._last_good = None
        for value in (self._request, self._awaited, self.loaded, self.described):
            value.set(None)
        self._is_lost.set(False)
        self._is_example.set(False)
        self._job.forget()
        self._uploads.release()

    def _remove(self) -> None:
        self._clear()
        self._on_removed()

    def _take_reading(self) -> None:
        request, shown = self._job.finished_call, self._job.result()
        if shown is None or shown[0].data is None:
            return
        if request.kept() != self.described():
            described = {} if request.example is None else self.kind.examples[request.example].settings
            self._on_new(self.described(), described)
        self._last_good = request
        self.described.set(request.kept())
        self._is_example.set(request.example is not None)
        self.loaded.set(Loaded(shown[0].data, (FileRecord.of(request.source, request.options),)))

    def _revise(self, change: Callable[[ReadOptions], ReadOptions]) -> None:
        """After a failure the grid in view is still the earlier file's, and so is the change."""
        base = self._job.finished_call if self._job.stuck() else self._request()
        assert base is not None
        self._request.set(dataclasses.replace(base, options=change(base.options)))

    def _answer(self, fields: Mapping[str, Any]) -> None:
        self.answer(parsed(ReadOptions, fields))

    def _pick(self, code: str, edits: Mapping[str, bool | str]) -> None:
        shown = self._job.result()
        for question in shown[0].questions if shown else ():
            if question.code == code and question.picker:
                self.answer(picked(question.picker, edits))

    def _set_option(self, name: str, value: str | bool) -> None:
        self._revise(lambda options: with_option(options, name, value))

    def _set_row(self, row: str, is_wanted: bool) -> None:
        self._revise(lambda options: with_row(options, row, is_wanted))

    def _decode(self, name: str, value: str) -> None:
        """Unlike other changes, this is for the file that could not be read."""
        if request := self._request():
            self._request.set(dataclasses.replace(request, options=with_option(request.options, name, value)))

    def _set_role(self, column: str, role: str) -> None:
        """Naming one column for a role rules out the unnamed, so the others in that role are named too."""
        shown = self._job.result()
        columns = shown[0].columns if shown else ()
        others = [one.name for one in columns if one.role == role != IGNORE and one.name != column]
        shared = role not in self.kind.single_roles or len(others) > 1
        self._answer({"roles": {**dict.fromkeys(others, role if shared else IGNORE), column: role}})

    async def _send_template(self, index: int) -> None:
        name = list(self.kind.templates.values())[index]
        await send_download(self._session, name, Source.from_path(EXAMPLES / name).content)

    async def _send_source(self) -> None:
        for file in self._job.finished_call.source.files:
            await send_download(self._session, file.name, file.content)
