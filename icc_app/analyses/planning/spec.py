"""Plan a study: how many subjects it needs."""

from icc_app.analyses.planning.report import plan_report
from icc_app.analyses.planning.settings import PlanSettings
from icc_app.report.model import Report
from icc_app.report.script import Call, call
from icc_app.spec import Analysis, Run
from icc_core.messages import Progress
from icc_core.reliability.planning.plan import SampleSizePlan, plan_study

PlanRun = Run[PlanSettings, SampleSizePlan]


class Planning(Analysis[None, PlanSettings, SampleSizePlan]):
    settings = PlanSettings
    results = (SampleSizePlan,)
    printed = "result.size"
    heading = "How many subjects do you need?"
    invitation = (
        "Say what you expect and what the study should show, and leave with a sentence for the protocol."
    )
    fitting = "Working out the plan"
    epilog = "Give --icc and one goal, --lower or --width: intraclass plan --icc 0.8 --lower 0.6"
    page = "icc_app.analyses.planning.page:PlanPage"

    def fit(self, data: None, settings: PlanSettings, progress: Progress) -> SampleSizePlan:
        return plan_study(settings.study())

    def write(self, run: PlanRun, settings: PlanSettings) -> Report:
        return plan_report(run.fit)

    def steps(self, run: PlanRun, settings: PlanSettings) -> dict[str, Call]:
        return {"result": call(plan_study, **vars(run.fit.study))}
