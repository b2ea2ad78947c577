"""Headings as studies write them. They were written without sight of the readers' own word lists."""

from random import Random

KINDS = ("plain", "misleading", "nonsense", "foreign")

# What a column holds, and the headings that say so.
TELLING = {
    "subject": "ID|Patient|Subject|Participant|patient_id|Study ID|Subject no.|PatID|record_id|Case",
    "rater": "Rater|Examiner|Observer|Reader|Assessor|rater_id|Radiologist|Therapist|Scored by|Operator",
    "rater stem": "Rater |Observer |Reader|Obs|Examiner_|R|Physio |Judge ",
    "rater name": "Ann|Bob|Priya|Chen|Fatima|Dr Okafor|Dr Lindqvist|JM|KLT|Tomasz|Maria|Nguyen|Hiro|Sam",
    "trial": "Trial|Repetition|Attempt|trial_no|Rep|Replicate",
    "occasion stem": "Trial |Session |Day |Test|Visit |Week ",
    "score": "Score|Angle|ROM (deg)|Thickness|Grip strength|Diameter_mm|Volume|Rating|Peak torque|Value",
    "outcome name": "flexion|extension|rotation|abduction|depth|width|stiffness|reach",
    "measure": "Measure|Measurement|Movement|Parameter|Outcome|Variable|Task",
    "side": "Side|Eye|Limb|Knee|Laterality",
    "age": "Age|age_years|Age (y)|Age at entry|AGE",
    "sex": "Sex|Gender|sex|SEX",
    "bmi": "BMI|bmi|BMI (kg/m2)|Body mass index",
    "weight": "Weight|Weight (kg)|Body mass|wt_kg",
    "year": "Year of birth|Birth year|YOB|Enrolment year",
    "postcode": "Postcode|ZIP|Zip code|Phone extension",
    "row": "Row|#|Line|Entry no.",
    "notes": "Notes|Comments|Remarks|comment",
    "temperature": "Room temperature|Room temp (C)|Ambient temp",
    "mean": "Mean|Average|Avg|mean_all",
    "reference": "Reference|True value|Gold standard|Consensus",
    "visit": "Visit|visit_no|Round|Collection|Wave|Timepoint",
    "visit stem": "Visit |Sample |Day |Week |Round ",
    "chemical": "BPA|MEP|Triclosan|MnBP|Lead|Cadmium|Mercury|PFOA|PFOS|Arsenic|PCB153|DDE|BP3|TCPy|Cobalt",
    "analyte": "Analyte|Chemical|Compound|Biomarker|Metabolite",
    "concentration": "Value|Concentration|Result|conc|Level (ng/mL)",
    "creatinine": "Creatinine|creatinine|Urinary creatinine|Creatinine (g/L)",
    "aliquot": "Aliquot volume|Void volume (mL)|Storage days",
    "batch": "Batch|Plate|Freezer box|Lab run",
    "feature": "Gene|gene_id|Feature|Protein|Probe|Symbol",
    "sample": "Sample|sample_id|Specimen|Scan",
    "sample stem": "S|Sample|M|P|Donor",
    "position": "Start|End|Entrez ID|Position|txStart",
    "p value": "p value|padj|FDR|P.Value",
    "fold change": "log2FC|logFC|Fold change|log2FoldChange",
    "description": "Description|Biotype|Pathway|Annotation",
    "time": "Time|Years|Months|Follow-up (years)|Week|Years since baseline|time_yr|Day",
    "date": "Date|Visit date|Exam date|date_of_visit|Seen on",
    "tracked": "RNFL|Thickness|FEV1|eGFR|Score|Value|MMSE|Walk distance (m)|HbA1c",
    "group": "Group|Diagnosis|Arm|Treatment|Cohort|Condition",
    # "SBP" alone could as well be a covariate, so it does not tell its part.
    "endpoint": "Outcome|outcome_sbp|SBP (outcome)|Primary outcome|Health outcome|IQ outcome",
}

# True of the column in some study, though each suggests another part.
MISLEADING = {
    "subject": "Number|Record|Animal|Tooth|Sample|Test no.|Video|Unit|Measure no.",
    "rater": "Source|Name|Staff ID|Method|Student|Device|Group",
    "rater name": "Dr Gold|Alpha|Beta|Delta|Dr Young|Dr Mean|Max|Min|Page|Ward|Day|Dr Long|Sum|Ida|Case",
    "trial": "Order|Run|Number|Reading|Set",
    "score": "Time|Weight|Height|Bone age|Total|Count|Grade|Difference",
    "measure": "Test|Reading|Session type|Assessment",
    "age": "Years|Time|Reading age|Level",
    "weight": "Glucose|Pulse|Baseline|Load|Hb|Score at entry",
    "year": "Class|Intake|Series",
    "postcode": "Area|Zone|Block",
    "temperature": "Reading|Degrees|Mercury",
    "mean": "Final|Panel|Combined|Overall",
    "reference": "Phantom|Robot|Vicon|Key",
    "visit": "Trimester|Sample|Period|Cycle",
    "chemical": "Lead time|AGE|SEX hormone|Gold|Tin|Total|Sum DEHP|Index PAH|IDPN|Smoke PM",
    "analyte": "Test|Name|Code|Type",
    "concentration": "Amount|Reading|Total|Number",
    "aliquot": "Amount|Yield|Urine",
    "batch": "Assay|Series|Level",
    "feature": "Name|ID|Target|Marker",
    "sample": "Name|ID|Library",
    "sample stem": "Gene|Start|Mean|Chr|End",
    "position": "Locus|Site|TSS",
    "p value": "Test|Sig|Q",
    "fold change": "Effect|Response|Tumour",
    "time": "Age|Cycle|Session|Grade|Exposure",
    "date": "Scan|Recorded|Stamp",
    "tracked": "Time to walk|Weight|Bone age|Days off|Reaction time|Monthly visits",
    "group": "Status|Type|Patient type|Stage|Subject class",
    "endpoint": "BMI|Birth weight|Age at menarche|Glucose|SBP|Creatinine|Income",
}

LANGUAGES = ("German", "French", "Spanish", "Polish", "Finnish", "Turkish", "Russian")
LANGUAGES_IN_MANUAL = LANGUAGES[:3]

# One heading for each language, in that order.
FOREIGN = {
    "subject": "Proband|Sujet|Paciente|Pacjent|Potilas|Hasta|Пациент",
    "rater": "Untersucher|Évaluateur|Evaluador|Badający|Arvioija|Gözlemci|Эксперт",
    "rater stem": "Untersucher |Juge |Evaluador |Badacz |Arvioija |Gözlemci |Врач ",
    "trial": "Versuch|Essai|Intento|Próba|Toisto|Deneme|Попытка",
    "occasion stem": "Messung |Séance |Sesión |Pomiar |Mittaus |Ölçüm |Замер ",
    "score": "Winkel|Mesure|Puntuación|Wynik|Tulos|Puan|Оценка",
    "measure": "Bewegung|Mouvement|Movimiento|Ruch|Liike|Hareket|Движение",
    "side": "Seite|Côté|Lado|Strona|Puoli|Taraf|Сторона",
    "age": "Alter|Âge|Edad|Wiek|Ikä|Yaş|Возраст",
    "sex": "Geschlecht|Sexe|Sexo|Płeć|Sukupuoli|Cinsiyet|Пол",
    "bmi": "Körpermasseindex|IMC|IMC|Wskaźnik masy|Painoindeksi|VKİ|ИМТ",
    "weight": "Gewicht|Poids|Peso|Waga|Paino|Kilo|Вес",
    "year": "Geburtsjahr|Année de naissance|Año de nacimiento|Rocznik|Syntymävuosi|Doğum yılı|Год рождения",
    "postcode": "PLZ|Code postal|Código postal|Kod pocztowy|Postinumero|Posta kodu|Индекс",
    "row": "Zeile|Ligne|Fila|Lp.|Rivi|Sıra|Строка",
    "notes": "Bemerkung|Remarques|Observaciones|Uwagi|Huomiot|Notlar|Примечание",
    "temperature": "Raumtemperatur|Température|Temperatura|Temperatura|Lämpötila|Sıcaklık|Температура",
    "mean": "Mittelwert|Moyenne|Promedio|Średnia|Keskiarvo|Ortalama|Среднее",
    "reference": "Sollwert|Référence|Valor real|Wzorzec|Vertailuarvo|Gerçek değer|Эталон",
    "visit": "Besuch|Visite|Visita|Wizyta|Käynti|Ziyaret|Визит",
    "visit stem": "Probe |Visite |Muestra |Wizyta |Käynti |Örnek |Визит ",
    "analyte": "Substanz|Composé|Sustancia|Związek|Yhdiste|Madde|Вещество",
    "concentration": "Konzentration|Teneur|Concentración|Stężenie|Pitoisuus|Derişim|Концентрация",
    "creatinine": "Kreatinin|Créatinine|Creatinina|Kreatynina|Kreatiniini|Kreatinin|Креатинин",
    "aliquot": "Urinmenge|Volume recueilli|Volumen|Objętość|Tilavuus|Hacim|Объём",
    "batch": "Charge|Lot|Lote|Partia|Erä|Parti|Партия",
    "feature": "Merkmal|Gène|Gen|Cecha|Geeni|Özellik|Ген",
    "sample": "Probe|Échantillon|Muestra|Próbka|Näyte|Örnek|Образец",
    "sample stem": "Probe|Éch|Muestra|Próbka|Näyte|Örnek|Образец",
    "position": "Anfang|Début|Inicio|Początek|Alku|Başlangıç|Начало",
    "p value": "p-Wert|Valeur p|Valor p|Istotność|p-arvo|p değeri|Значимость",
    "fold change": "Änderung|Variation|Cambio|Zmiana|Muutos|Değişim|Изменение",
    "description": "Beschreibung|Libellé|Descripción|Opis|Kuvaus|Açıklama|Описание",
    "time": "Jahre|Mois|Tiempo|Czas|Aika|Süre|Время",
    "date": "Datum|Date de visite|Fecha|Data|Päivämäärä|Tarih|Дата",
    "tracked": "Dicke|Épaisseur|Grosor|Grubość|Paksuus|Kalınlık|Толщина",
    "group": "Gruppe|Groupe|Grupo|Grupa|Ryhmä|Grup|Группа",
    "endpoint": "Blutdruck|Tension|Presión arterial|Ciśnienie|Verenpaine|Tansiyon|Давление",
}
FOREIGN_CHEMICALS = (
    "Blei|Kadmium|Quecksilber|Arsen|Kupfer|Zink",
    "Plomb|Cadmium|Mercure|Arsenic|Cuivre|Étain",
    "Plomo|Cadmio|Mercurio|Arsénico|Cobre|Estaño",
    "Ołów|Kadm|Rtęć|Arsen|Miedź|Cynk",
    "Lyijy|Kadmium|Elohopea|Arseeni|Kupari|Sinkki",
    "Kurşun|Kadmiyum|Cıva|Arsenik|Bakır|Çinko",
    "Свинец|Кадмий|Ртуть|Мышьяк|Медь|Цинк",
)


class Headings:
    """Hands out one table's headings, none twice, and remembers those that hide their column's part."""

    def __init__(self, random: Random, kind: str) -> None:
        self.random = random
        self.kind = kind
        self.language = random.randrange(len(LANGUAGES))
        self.share_affected = {"misleading": 0.5, "nonsense": random.choice((0.5, 1))}.get(kind, 1)
        self.hiding: set[str] = set()
        self._used: set[str] = set()

    def take(self, content: str) -> str:
        choices, hides = self._choices(content)
        unused = self._unused(choices)
        if not unused:
            unused, hides = self._unused(TELLING[content].split("|")), False
        heading = self.random.choice(unused)
        self._used.add(heading.strip().casefold())
        if hides:
            self.hiding.add(heading)
        return heading

    def _unused(self, choices: list[str]) -> list[str]:
        return [heading for heading in choices if heading.strip().casefold() not in self._used]

    def _choices(self, content: str) -> tuple[list[str], bool]:
        if self.kind == "plain" or self.random.random() >= self.share_affected:
            return [], False
        if self.kind == "nonsense":
            return [self._nonsense() for _ in range(3)], True
        if self.kind == "misleading":
            return (MISLEADING[content].split("|") if content in MISLEADING else []), True
        hides = LANGUAGES[self.language] not in LANGUAGES_IN_MANUAL
        if content == "chemical":
            return FOREIGN_CHEMICALS[self.language].split("|"), hides
        return ([FOREIGN[content].split("|")[self.language]] if content in FOREIGN else []), hides

    def _nonsense(self) -> str:
        letters = [self.random.choice(pool) for pool in ("qzxkvj", "aeiouy", "bfgwz", "qxkv")]
        return self.random.choice((str.lower, str.upper, str.title))("".join(letters))
