"""What a person can choose about a synthetic study."""

from dataclasses import dataclass

from icc_app.report.settings import setting
from icc_core.biomarkers.samples import Samples
from icc_core.biomarkers.synthetic import Study, repeat_range, synthetic_samples


@dataclass(frozen=True)
class SyntheticSettings:
    subjects: int = setting(Study.subjects, "People")
    repeats: str = setting("3", "Samples from each", "A number, or a range such as 3-10.")
    gm: float = setting(Study.gm, "Geometric mean")
    gsd: float = setting(Study.gsd, "Geometric SD")
    icc: float = setting(Study.icc, "True ICC")
    missing: float = setting(Study.missing, "Share missing", "0.1 loses a random 10% of the samples.")
    seed: int = setting(2, "Seed", "The same seed gives the same data.")
    compare: bool = setting(False, "Compare the three estimators", "On 225 standard designs.", refits=True)
    runs: int = setting(40, "Studies of each design", "In the comparison.", refits=True)
    comparison_seed: int = setting(1, "Seed of the comparison", refits=True)

    def study(self) -> Study:
        return Study(self.subjects, repeat_range(self.repeats), self.gm, self.gsd, self.icc, self.missing)

    def samples(self) -> Samples:
        return synthetic_samples(self.study(), self.seed)
