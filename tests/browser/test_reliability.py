import io

import docx
import openpyxl
import pytest

from tests.support.paths import DATA

TEXTBOOK = DATA / "reference/complete/shrout-fleiss.csv"
TABS = (
    "Manuscript",
    "Variance",
    "Measurement error",
    "Rater bias",
    "Disagreement",
    "QQ plots",
    "All forms",
    "Record",
)


def answer(app, *labels):
    for label in labels:
        app.find(".option > span").get_by_text(label, exact=True).click()
        app.settle()


def test_the_textbook_table_from_upload_to_result(app):
    app.open()
    assert "A worked example" in app.text()
    app.upload(TEXTBOOK)
    assert "6 subjects, 4 raters, 24 ratings" in app.text(".understood")
    assert "not described your study" in app.step("Results").text()
    app.click("Answer the questions")
    answer(
        app,
        "Measurements",
        "Several raters",
        "The same raters",
        "One rating",
        "The scores must match",
        "These raters",
    )
    assert "Your study calls for ICC(A,1)" in app.text(".wizard")
    app.click("Show the result")
    assert app.headline() == "0.29 (0.02 to 0.76) poor to good"
    assert "not described your study" not in app.text()
    assert "knee" not in app.text(), "the example's wording must not describe the user's study"
    drawn = set()
    for tab in TABS:
        app.tab(tab)
        drawn |= set(app.text("figure:has(.main-svg .trace) figcaption strong").splitlines())
    assert {
        "Where the ICC falls",
        "Variance partition",
        "QQ plot of residuals",
        "Every subject's ratings",
    } <= drawn
    assert len(drawn) == app.page.locator(".results figure").count()


def test_each_claim_shows_its_interval_and_the_headline_follows_the_answer(app):
    app.open().upload(DATA / "reference/complete/test-retest.csv").step("Your study")
    answer(app, "Several raters", "The same raters", "One rating", "The scores must match")
    these, others = (
        text.split(": ")[0].removeprefix("95% CI ") for text in app.text(".option strong").splitlines()
    )
    assert these != others
    answer(app, "Raters in general")
    assert f"({others})" in app.step("Results").headline()
    assert "for raters in general" in app.text(".headline")
    assert these not in app.text(".headline")
    app.step("Your study").find(".crumb").first.click()
    answer(app, "Test and retest")
    assert "Claim" not in app.text(".crumbs")
    assert f"({these})" in app.step("Results").headline()
    assert "in general" not in app.text()


def test_eyes_are_described_as_eyes_until_the_user_says_they_are_independent(app, tmp_path):
    rows = [f"P{at // 2},{'LR'[at % 2]},{at // 2 + at % 3},{at // 2 + at % 4}" for at in range(39)]
    (tmp_path / "eyes.csv").write_text("\n".join(["Patient,Eye,Ann,Bob", *rows]))
    app.open().upload(tmp_path / "eyes.csv").step("Results")
    assert "in 39 eyes of 20 patients" in app.text("blockquote")
    assert "eyes of the same patient are not independent" in app.text(".callout")
    app.step("Your study").find("summary").get_by_text("Set the form directly").click()
    app.set("independent", True).step("Results")
    assert "in 39 subjects" in app.text("blockquote")
    assert "39 eyes of 20 patients" in app.click("Allow for clusters").text("blockquote")


def test_listeners_who_hear_one_child_each_lead_to_the_one_way_average(app):
    app.open().upload(TEXTBOOK).step("Your study")
    answer(app, "Measurements", "Several raters", "Each had their own raters", "The mean of the raters")
    assert "Your study calls for ICC(1,k)" in app.text(".wizard")
    assert app.step("Results").headline().startswith("0.44 (-0.88 to 0.91)")


def test_the_wizard_and_the_expert_view_stay_in_step(app):
    app.open().upload(TEXTBOOK).step("Your study")
    app.find("summary").get_by_text("Set the form directly").click()
    answer(app, "Measurements", "Test and retest")
    assert "same occasions" in app.text(".wizard h3")
    assert app.find("[name=study]").input_value() == "occasions"
    app.set("model", "two-way-mixed").set("type", "consistency").set("confidence", 0.9).click("Match")
    assert "Same spacing" in app.text(".option[aria-pressed=true]")
    assert app.step("Results").headline().startswith("0.71 (0.41 to 0.93)")
    app.step("Your study").set("model", "one-way")
    assert "Match" not in app.text(".crumbs")
    assert app.step("Results").headline().startswith("0.17")


def test_the_wizard_works_by_keyboard(app):
    app.open().step("Your study")
    app.find(".option").first.focus()
    for _ in range(5):
        app.page.keyboard.press("Enter")
        app.settle()
        app.page.keyboard.press("Tab")
    app.page.keyboard.press("Enter")
    assert "ICC(A,1)" in app.settle().text(".results .headline-label")


def test_a_choice_that_the_data_cannot_support_is_explained(app, tmp_path):
    rows = [f"child {at // 2},listener {at},{at // 2 * 3 + at % 3}" for at in range(20)]
    (tmp_path / "own.csv").write_text("\n".join(["subject,rater,score", *rows]))
    app.open().upload(tmp_path / "own.csv").step("Your study")
    answer(app, "Several raters")
    assert "Each subject had 2 raters of their own" in app.text(".option em")
    answer(app, "The same raters")
    assert "No rater scored more than one subject" in app.step("Results").text(".step-bar")
    assert app.headline() == ""


def test_a_log_scale_is_one_click_away(app, tmp_path):
    rows = [f"S{at},{1.3**at:.3f},{1.3**at * (1.2 if at % 2 else 0.8):.3f}" for at in range(24)]
    (tmp_path / "skewed.csv").write_text("\n".join(["subject,A,B", *rows]))
    app.open().upload(tmp_path / "skewed.csv").step("Results").click("Try a log scale")
    assert "SEM for agreement was a ratio of 1.1" in app.text()


def test_each_of_several_outcomes_opens_its_full_result(app):
    app.open().click("Several outcomes").step("Results")
    row = app.find("tr").filter(has_text="Internal rotation")
    estimate = float(row.locator("td").nth(2).inner_text())
    app.click("Internal rotation")
    assert float(app.headline().split()[0]) == pytest.approx(estimate, abs=0.0051)
    assert "The full result below is for Internal rotation" in app.text(".table-block")


def test_every_download_holds_the_icc(app, tmp_path):
    app.open().upload(TEXTBOOK).step("Results")
    word = docx.Document(io.BytesIO(app.download("Word")))
    assert any("0.29 (0.02 to 0.76)" in paragraph.text for paragraph in word.paragraphs)
    figures = app.page.locator(".results figure").count()
    assert len(word.inline_shapes) == figures
    estimates = openpyxl.load_workbook(io.BytesIO(app.download("Excel")))["Estimates"]
    assert {row[1]: row[2] for row in estimates.values}["ICC(A,1)"] == pytest.approx(0.289763779527559)
    assert app.download("Save as PNG").startswith(b"\x89PNG")
    assert b"Where the ICC falls" in app.download("Save as SVG")

    (tmp_path / "report.html").write_bytes(app.download("HTML"))
    app.page.context.set_offline(True)
    app.page.goto((tmp_path / "report.html").as_uri())
    assert "0.29 (0.02 to 0.76)" in " ".join(app.settle().text(".headline-value").split())
    assert app.find("figure:has(.main-svg .trace)").count() == figures


def test_no_serious_accessibility_violation_and_no_sideways_scroll_at_tablet_width(app):
    app.page.set_viewport_size({"width": 768, "height": 1024})
    app.open().upload(DATA / "files/typo.csv")
    visits = [lambda: app, lambda: app.step("Your study"), lambda: app.step("Results")]
    for visit in [*visits, *(lambda tab=tab: app.tab(tab) for tab in ("Rater bias", "All forms", "Record"))]:
        assert visit().serious_violations() == []
        assert app.page.evaluate("document.documentElement.scrollWidth") <= 768


def test_the_zoom_tools_cover_no_label(app):
    figure = app.open().step("Results").find("icc-figure").first
    figure.hover()
    tools, saves = (figure.locator(part).bounding_box() for part in (".modebar", ".figure-saves"))
    lowest = max(
        box["y"] + box["height"]
        for label in figure.locator(".annotation-text, .xtick text").all()
        if (box := label.bounding_box())
    )
    assert lowest <= tools["y"]
    assert tools["x"] + tools["width"] <= saves["x"]
