import pandas as pd
import pytest

from tests.support.paths import DATA

pytestmark = pytest.mark.slow

FILES = DATA / "files"
THREE_RATERS = "0.76 (0.60 to 0.87) moderate to good"


def test_a_bad_upload_names_its_cause_and_leaves_the_last_analysis(app):
    app.open().upload(FILES / "semicolons-decimal-commas.csv").upload(FILES / "empty.csv")
    assert "empty" in app.text(".step-bar .error")
    assert app.step("Results").headline() == THREE_RATERS
    assert "last analysis that worked" in app.text(".results")
    app.step("Your data").upload(DATA / "reference/awkward/all-the-same.csv")
    assert "same" in app.text(".error")
    assert app.step("Results").headline() == THREE_RATERS
    assert "semicolons-decimal-commas.csv" in app.text(".results")


def test_a_typo_is_corrected_on_the_spot_and_recorded(app):
    app.open().upload(FILES / "typo.csv")
    assert "C5" in app.text(".question")
    assert "4o.5" in app.text(".question")
    app.page.get_by_label("Cell C5").fill("50.9")
    assert app.click("Apply corrections").step("Results").headline() == THREE_RATERS
    assert "--correct C5=50.9" in app.tab("Record").text()


def test_a_bad_cell_can_be_marked_missing(app):
    app.open().upload(FILES / "score-turned-into-date.xlsx").click("Mark missing")
    assert "89 ratings" in app.text(".understood")


def test_a_question_comes_before_any_result(app):
    app.open().upload(FILES / "missing-as-999.csv")
    assert "999" in app.text(".question")
    assert "missing-as-999" not in app.step("Results").text(".report")
    app.step("Your data").find(".question button").filter(has_text="issing").first.click()
    assert app.settle().step("Results").headline().startswith("0.47")
    assert "Each subject had 2 of 8 raters" in app.text("blockquote")


def test_one_click_changes_a_role_and_one_undoes_it(app):
    app.open().upload(FILES / "numeric-ids.csv")
    app.page.get_by_label("Role of rater_3").select_option("ignore")
    assert "30 subjects, 2 raters, 60 ratings" in app.settle().text(".understood")
    assert "3 raters" in app.click("Undo my changes").text(".understood")


def test_pasted_text_categories_prompt_for_their_values(app):
    grades = [("mild", "mild"), ("severe", "moderate"), ("moderate", "moderate"), ("severe", "severe")] * 3
    cells = ["patient\tA\tB", *(f"P{at}\t{a}\t{b}" for at, (a, b) in enumerate(grades))]
    app.open().find("summary").get_by_text("Paste cells").click()
    app.find("textarea").first.fill("\n".join(cells))
    app.click("Use these cells")
    assert "kappa" in app.step("Results").text(".headline")
    app.step("Your study").click("Measurements")
    for value, grade in enumerate(("mild", "moderate", "severe")):
        app.page.get_by_label(grade, exact=True).fill(str(value))
    assert "12 subjects, 2 raters, 24 ratings" in app.click("Use these values").text(".understood")
    assert "ICC(A,1)" in app.step("Results").text(".headline")


def test_a_filled_in_template_is_read(app, tmp_path):
    header, *rows = app.open().download("A column per rater").decode().splitlines()
    filled = [
        row.replace(",,,", f",{at * 3},{at * 3 + at % 2},{at * 3 - at % 3}")
        for at, row in enumerate(rows[:9])
    ]
    (tmp_path / "mine.csv").write_text("\n".join([header, *filled, *rows[9:]]))
    assert "9 subjects, 3 raters, 27 ratings" in app.upload(tmp_path / "mine.csv").text(".understood")


def test_markup_in_a_name_stays_text(app, tmp_path):
    name = "<img src=x onerror=window.hacked=1>"
    table = (DATA / "reference/complete/shrout-fleiss.csv").read_text()
    (tmp_path / "names.csv").write_text(table.replace("rater_1", name).replace("rater_2", "=1+1"))
    assert name in app.open().upload(tmp_path / "names.csv").text(".grid")
    for box in app.find(".picker input").all():
        box.check()
    app.click("Use these columns")
    assert name in app.step("Results").tab("Variance").find(".legendtext").all_text_contents()
    assert app.page.locator("main img").count() == 0


def cell(app, address):
    return app.find(f'[data-cell="{address}"]')


def test_any_cell_is_edited_by_mouse_or_keyboard(app):
    app.open().upload(FILES / "numeric-ids.csv")
    keyboard = app.page.keyboard
    cell(app, "B2").click()
    assert not app.serious_violations()
    keyboard.type("41.5\n")
    keyboard.press("ArrowDown")
    keyboard.type("52")
    app.settle()  # the first edit's answer must not disturb the second
    keyboard.type(".5\n")
    keyboard.press("ArrowRight")
    keyboard.type("7")
    keyboard.press("Escape")
    name = "<img src=x onerror=alert(1)>"
    cell(app, "A4").click()
    keyboard.type(f"{name}\n")
    app.settle()
    assert [cell(app, at).inner_text() for at in ("B2", "B3", "A4")] == ["41.5", "52.5", name]
    assert app.page.locator("main img").count() == 0
    record = app.step("Results").tab("Record").text()
    assert "--correct B2=41.5 --correct B3=52.5" in record
    assert "C3=" not in record


def test_a_row_is_left_out_and_restored(app):
    app.open().upload(FILES / "mean-row-and-column.xlsx")
    assert "29 subjects" in app.click("Leave out row 2").text(".understood")
    assert not app.serious_violations()
    cell(app, "A2").focus()
    app.page.keyboard.press("ArrowLeft")
    app.page.keyboard.press("Enter")
    assert "30 subjects" in app.settle().text(".understood")
    assert "31 subjects" in app.click("Restore row").text(".understood")
    record = app.step("Results").tab("Record").text()
    assert "--keep-row" in record
    assert "--drop-row" not in record


def test_sheets_are_stacked_and_edited(app):
    app.open().upload(DATA / "layouts/a-sheet-for-each-rater.xlsx").click("each sheet is a rater")
    assert app.step("Results").headline().startswith("0.7")
    cell(app.step("Your data"), "Bob!B2").click()
    app.page.keyboard.type("6o\n")
    assert "Bob!B2" in app.settle().text(".question")
    assert not app.serious_violations()
    record = app.click("Mark missing").step("Results").tab("Record").text()
    assert "--stack-sheets rater --correct 'Bob!B2='" in record


def test_answering_one_question_keeps_what_was_typed_for_another(app, tmp_path):
    rows = [f"P{at},{40 + at},{41 + at + at % 3}" for at in range(25)]
    (tmp_path / "two.csv").write_text("\n".join(["id,A,B", "Q1,4o,41", "Q2,999,44", *rows]))
    app.open().upload(tmp_path / "two.csv").page.get_by_label("Cell B2").fill("40")
    assert app.click("999 means missing").page.get_by_label("Cell B2").input_value() == "40"
    assert "53 ratings" in app.click("Apply corrections").text(".understood")


def test_the_options_filter_and_drop_copies(app):
    app.open().upload(DATA / "layouts/every-row-twice.csv").find("summary").get_by_text(
        "rows to keep"
    ).click()
    assert app.set("drop_duplicates", True).find(".understood.ready").count()
    assert "COLUMN!=VALUE" in app.set("where", "Score>40").text(".callout.error")
    assert "Patient!=P01" in app.set("where", "Patient!=P01").text(".reading-notes")
    assert not app.serious_violations()


def test_an_unreadable_file_can_still_be_given_an_encoding(app):
    app.open().upload(FILES / "empty.csv").set("encoding", "cp1251")
    assert "empty.csv could not be read" in app.text()
    assert app.find("[name=encoding]").first.input_value() == "cp1251"
    assert "could not be read" not in app.upload(FILES / "numeric-ids.csv").text()


def test_a_file_for_each_rater_is_stacked(app, tmp_path):
    sheets = pd.read_excel(DATA / "layouts/a-sheet-for-each-rater.xlsx", sheet_name=None, engine="calamine")
    for name, sheet in sheets.items():
        sheet.to_csv(tmp_path / f"{name}.csv", index=False)
    app.open().upload([tmp_path / f"{name}.csv" for name in sheets]).click("each file is a rater")
    assert app.step("Results").headline().startswith(("0.749", "0.75"))
    assert "icc Ann.csv Bob.csv" in app.tab("Record").text()
