"""Words for samples of blood or urine, and for what laboratories report about them. See also `words`."""

import re

from icc_core.tables.roles import words
from icc_core.tables.roles.words import label_key, vocabulary
from icc_core.tables.roles.words_of_exposures import POLLUTANT
from icc_core.tables.roles.words_of_time import SETTING, TIME

PERSON = words.OWNER | vocabulary("seqn woman mother worker resident man personne persona")
SAMPLE = vocabulary("sample specimen record lab tube vial probe echantillon muestra campione amostra")
OCCASION = words.TRIAL | vocabulary(
    "sample void period trimester wave cycle month year draw spot specimen probe"
)
# What may stand before a repeat's number, and what names a repeat without one.
NUMBERED_REPEAT = OCCASION | vocabulary("v t s w r wk besuch visite visita echantillon muestra")
NAMED_REPEAT = vocabulary("""baseline followup pre post before after first second third fourth morning evening
    am pm spring summer autumn fall winter monday tuesday wednesday thursday friday saturday sunday mon tue
    wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec""")

WHEN = TIME | vocabulary("void period trimester cycle draw collection season")
# A second result for one sample. The words that only REPLICATE has may also count a person's samples.
DUPLICATE = vocabulary("dup dupl duplicate triplicate duplikat doppelbestimmung duplicado duplicato")
REPLICATE = DUPLICATE | vocabulary(
    "rep replicate replica replikat replicat aliquot injection inj determination"
)
PORTION = vocabulary("well split subsample portion extract extraction digest")  # of one sample
IN_LABORATORY = vocabulary("lab laboratory tech technical analytical analysis analysed analyzed assay run")

# Rows that are no person's.
CONTROL = vocabulary("""qc qa qaqc iqc lqc mqc hqc qcl qcm qch blank blk spike spiked calibrator calibrant
    calibration srm crm nist lcs ccv icv ccb leerwert blindwert""")
MAYBE_CONTROL = vocabulary("standard std cal pool pooled quality blanc blanco bianco")
CONTROL_CODE = vocabulary("fb mb rb eb tb lrb lfb rm")  # kinds of blank or reference, or else initials
CONTROL_OR_GROUP = vocabulary("control ctrl kontrolle controle controllo")  # a study has controls too
BESIDE_CONTROL = vocabulary("""low mid medium high level field method lab reagent solvent matrix procedural
    trip double sample control check material urine serum plasma""")
KIND = vocabulary("type typ tipo kind category class probenart")

MATRIX = vocabulary("matrix medium")
ANALYTE = MATRIX | vocabulary("""chemical analyte compound biomarker metabolite substance parameter congener
    marker analyt substanz stoff compose analito sustancia compuesto""")
VALUE = words.SCORE | vocabulary("concentration conc level konzentration concentracion concentrazione")
LOGGED = vocabulary("ln log")
CHEMICAL = POLLUTANT | vocabulary("""iron iodine sodium potassium calcium magnesium bisphenol phthalate mep
    mbp mnbp mibp mbzp mehp mehhp meohp mecpp dehp paraben benzophenone pfas pfos pfoa pfna pfda pfhxs ohp
    hydroxypyrene naphthol cotinine nicotine tcpy pba cortisol testosterone estradiol progesterone melatonin
    insulin glucose cholesterol hdl ldl triglyceride albumin ferritin folate vitamin crp tsh psa""")

LIMIT = vocabulary("lod llod loq lloq mdl mrl mql pql eql lld limit nachweisgrenze nwg")
SHORT_LIMIT = vocabulary("dl rl ql edl lor")  # but DL-PCBs are dioxin-like, and g_dl is a unit
BELOW = vocabulary("censored cens censor nondetect non not nd bdl blod blq below under undetected lt")
DETECTED = vocabulary("detect detected detectable above quantified")
YES = vocabulary("1 1.0 yes y true t x ja")
FLAG = BELOW | DETECTED | vocabulary("flag qualifier qual")
BESIDE_CHEMICAL = (
    LIMIT | SHORT_LIMIT | FLAG | vocabulary("of detection quantification quantitation reporting is unit")
)

CREATININE = vocabulary("""creatinine creat cre crea crn ucr ucre ucrea ucreat urxucr kreatinin krea
    creatinina osmolality osmolalitat osm osmo uosm""")
CREATININE_UNITS = vocabulary("mgdl gl gdl mgl mgml mmoll umoll")  # "Cr" in any other is chromium
GRAVITY = vocabulary("gravity grav sg usg spgr")
BMI = vocabulary("bmi imc")
SEASON = vocabulary("season jahreszeit saison estacion")
SMOKING = vocabulary("smoking smoker raucher fumeur fumador")
BESIDE_COVARIATE = VALUE | vocabulary("""urine urinary u urin urinaire urinaria serum dl l mmol specific
    sp spec status sampling collection enrolment enrollment entry current ans anos""")

HOME = vocabulary("household family site centre center clinic cohort study village school")
SUMMARY_ROW = vocabulary("gm gsd geomean geometric mean sd")
_HANDLING = vocabulary("""plate volume vol volumen aliquot dilution lot charge lote rack box freezer storage
    fasting technician analyst""")
_PERSONAL = vocabulary("income education parity wt postal plz geburtsjahr naissance nacimiento")
NOT_CONCENTRATION = (
    words.BACKGROUND.union(words.REMARK, words.SUMMARY, words.PART, SUMMARY_ROW, SETTING, TIME)
    | _HANDLING
    | _PERSONAL
    | {"cv"}
) - {"total", "totals", "totale", "sum", "level", "t"}

# An amount in an amount: ug/L, mg_dl, ngml, µg/g creatinine.
CONCENTRATION_UNIT = re.compile(
    r"(?<![^\W_])(?:(?:[mµμunp]|mc)?(?:g|mol)|[mµμuk]?iu)"
    r"(?:(?:/|[ _]per[ _])(?:[mdµμu]?l|[mk]?g|m?mol)|(?<=[^\W_]{2})[ _.]?(?:[md]?l|g))"
    r"(?:[ _](?:creat\w*|lipids?))?(?![^\W_])|(?<![^\W_])pp[bm](?![^\W_])",
    re.IGNORECASE,
)


def concentration_key(unit: str) -> str:
    """
    >>> concentration_key("µg/L") == concentration_key("ug_l") != concentration_key("mg/L")
    True
    """
    return re.sub("[ _./]|per", "", label_key(unit)).replace("μ", "u").replace("mcg", "ug")
