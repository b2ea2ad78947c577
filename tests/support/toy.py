"""A whole analysis in one file: the trimmed mean of each rater's scores."""

from dataclasses import dataclass

from scipy.stats import trim_mean

from icc_app.inputs import Example, FileKind
from icc_app.report import numbers
from icc_app.report.model import Headline, Report, Section, Table
from icc_app.report.settings import setting
from icc_app.spec import Analysis, StudyCard
from icc_core import read_ratings
from icc_core.tables.ratings.roles import RATING_ROLES


@dataclass(frozen=True)
class RaterMeans:
    means: dict[str, float]

    def to_dict(self):
        return self.means


def rater_means(data, trim=0.0):
    ratings = data[0]
    scores = {name: ratings.score[ratings.rater.codes == at] for at, name in enumerate(ratings.rater.names)}
    return RaterMeans({name: float(trim_mean(own, trim)) for name, own in scores.items()})


@dataclass(frozen=True)
class ToySettings:
    trim: float = setting(0.0, "Share trimmed from each end", refits=True)
    score_unit: str = setting("", "Unit of the scores")


class Toy(Analysis):
    settings = ToySettings
    file = FileKind(
        "data", "Your ratings", read_ratings, RATING_ROLES, [Example("Textbook", "shrout-fleiss.csv")]
    )
    function = staticmethod(rater_means)
    heading, invitation = "Who scores highest?", "Give it ratings, and get each rater's mean."
    cards = (StudyCard("How should the means be taken?", ("trim", "score_unit")),)

    def write(self, run, settings):
        means = run.fit.means
        top = max(means, key=means.get)
        headline = Headline("Highest mean", f"{numbers.fixed(means[top])} {settings.score_unit}", top, "", "")
        table = Table(
            "Means", ("Rater", "Mean"), [(name, numbers.fixed(mean)) for name, mean in means.items()]
        )
        return Report(
            "Raters' means", run.subtitle(f"{len(means)} raters"), [headline], [Section("All", [table])]
        )
