"""Words for exposures, health outcomes and what is adjusted for. See also `words`."""

import re

from icc_core.tables.roles import words
from icc_core.tables.roles.words import vocabulary

HEALTH_OUTCOME = vocabulary("outcome response endpoint zielgrosse endpunkt desenlace esito desfecho")
POLLUTANT = vocabulary("""aluminium aluminum antimony arsenic barium beryllium cadmium caesium cesium chromium
    cobalt copper lead lithium manganese mercury methylmercury molybdenum nickel platinum selenium strontium
    thallium tungsten uranium vanadium zinc pb cd hg mn cu zn ni sb tl pcb pbde bde pbb pah ddt dde hcb hch
    dioxin furan mirex dieldrin bpa bps bpf triclosan triclocarban glyphosate perchlorate nitrate thiocyanate
    fluoride benzene toluene xylene""")
EXPOSURE = POLLUTANT | vocabulary("""exposure exposition exposicion esposizione exposicao chemical chem
    pollutant contaminant congener metal pesticide ozone nox radon noise traffic""")
# Families of compounds, and the abbreviations of fluorinated acids, phthalate metabolites and dioxins.
POLLUTANT_FORM = re.compile(
    r"phthal|paraben|phenol|chlor[od]|bromo|fluoro|(?<![a-z])"
    r"(?:pf[a-z]{1,4}[as]|m[a-z]{0,3}[bhe]z?p|[a-z]{1,2}cd[df]|pm ?(?:2[._]?5|10)|[ns]o2|o3)(?![a-z])"
)
# Units so small that a pollutant is likelier than a clinical value.
TRACE_UNIT = re.compile(r"(?<![a-z])(?:[µμunp](?:g|mol) ?[/_] ?(?:[dm]?l|k?g|m[3³])|pp[bm])(?![a-z])")
# Codes for categories that have no order.
NOMINAL = vocabulary("race ethnicity ethnic site centre center region batch season marital cohort")
CONFOUNDER = NOMINAL | vocabulary("""covariate confounder age sex gender bmi education income smoking smoker
    alcohol parity alter geschlecht sexe edad sexo eta sesso idade leeftijd geslacht""")
# Adjusted for in one study, and the outcome or an exposure in the next.
CLINICAL = vocabulary("""height weight mass waist creatinine creat cr ucr cotinine gravity lipid cholesterol
    triglyceride tg hdl ldl glucose insulin crp tsh alt ast ggt il tnf ferritin albumin cell pct diagnosis
    group""")
# Each names measures of one thing: where one is the outcome, another is a second outcome.
OUTCOME_FAMILIES = (
    vocabulary(
        "bp sbp dbp mbp map systolic diastolic sys dia pressure hypertension htn rr bpxsy bpxdi pas pad"
    ),
    vocabulary("iq fsiq viq piq wisc wppsi bayley mdi pdi"),
    vocabulary("fev fvc fef pef"),
    vocabulary("egfr gfr ckd cystatin"),
    vocabulary("hba homa glucose insulin diabetes"),
    vocabulary("cholesterol ldl hdl"),
)
ELEMENTS = {"pb": "lead", "cd": "cadmium", "hg": "mercury", "as": "arsenic", "mn": "manganese"}
ELEMENTS |= {
    "cu": "copper",
    "zn": "zinc",
    "ni": "nickel",
    "se": "selenium",
    "sb": "antimony",
    "tl": "thallium",
}
# NHANES's weights, strata and sampling units, and the same in words.
SURVEY_DESIGN = re.compile(r"^(?:wt[a-z0-9]*\dyr?|wt[a-z]+prp|sdmv[a-z]+)$|(?:survey|sampl(?:e|ing)).?weight")
HANDLING = vocabulary("volume temperature temp humidity storage freezer thaw dilution")
# What sets apart results that may have been reported in another unit.
BATCH = vocabulary(
    "batch plate run lot lab laboratory labor charge shipment site centre center cohort cycle wave"
)
CONTACT = vocabulary("zip zipcode postcode postal phone telephone address")
# Said of a measurement, and not the measurement itself.
QUALIFIER = vocabulary("lod loq mdl limit flag detected sum total time date")
EXPOSURE_LIST = vocabulary("""exposure name column variable chemical analyte congener substance compound
    stoff substanz analyt sustancia sostanza stof""")
EXPOSURE_GROUP = vocabulary(
    "group family class category type gruppe klasse groupe famille grupo gruppo groep"
)
# Beside an exposure's name, for the column that marks its results below detection.
FLAG = vocabulary("""flag flg qualifier qual q lc code comment cens censored nd nondetect non not detect
    detected det bdl blod blq below under lt above lod loq mdl dl rl mrl is""")
PERSON = words.SUBJECT - {"sample", "specimen", "record"}
