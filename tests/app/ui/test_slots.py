from shiny import reactive, req

from icc_app.ui import shiny_internals
from icc_app.ui.slots import FAULT, fill
from icc_app.ui.state import tell_browser
from tests.support.tiny_app import bare_app, connected


def serve(session):
    text = reactive.Value("<first>")

    def change(new):
        tell_browser(session, "after", {})
        text.set(new)

    session.set_message_handler("change", change)
    with shiny_internals.module_session("page"):
        fill("text", text)
        fill("length", lambda: req(len(text())))
        fill("initial", lambda: {"<": "bracket", "": ""}[text()[:1]])


def after_change(page, text):
    page.heard.clear()
    page.call("change", text)
    page.call("no_such_handler")
    return [message["custom"] for message in page.heard if "custom" in message]


def test_the_slots_that_changed_arrive_escaped_in_one_message_ahead_of_what_follows_them():
    with connected(bare_app(serve)) as (_, page):
        assert after_change(page, "<second>") == [
            {"slots": {"page-text": "&lt;second&gt;", "page-length": "8"}},
            {"after": {}},
        ]
        assert after_change(page, "")[0]["slots"] == {"page-text": "", "page-length": "", "page-initial": ""}


def test_a_fault_costs_one_slot_and_its_text_is_neither_shown_nor_logged(caplog):
    with connected(bare_app(serve)) as (_, page):
        slots = after_change(page, "Ünal")[0]["slots"]
        assert (slots["page-text"], FAULT in slots["page-initial"]) == ("Ünal", True)
        assert "KeyError at ui/test_slots.py" in caplog.text
        assert "Ü" not in caplog.text + slots["page-initial"]
        assert after_change(page, "<third>")[0]["slots"]["page-initial"] == "bracket"
