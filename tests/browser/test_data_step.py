from tests.support.paths import DATA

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
    for value, grade in enumerate(("mild", "moderate", "severe")):
        app.page.get_by_label(grade, exact=True).fill(str(value))
    assert "12 subjects, 2 raters, 24 ratings" in app.click("Use these values").text(".understood")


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
    while app.find(".question").count():
        app.click("it holds ratings")
    assert name in app.step("Results").tab("Variance").find(".legendtext").all_text_contents()
    assert app.page.locator("main img").count() == 0
