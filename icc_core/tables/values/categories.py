"""Scores written as words need values before an ICC can be found."""

import re

from icc_core.messages import listed
from icc_core.tables.structure.findings import Findings, answer

# Only ever offered, never assumed.
_SCALES = (
    "none,absent,normal,trace,minimal,slight,mild,moderate,marked,severe,very severe,extreme",
    "very poor,poor,fair,good,very good,excellent",
    "none,very low,low,medium,intermediate,moderate,high,very high",
    "never,rarely,sometimes,often,always",
    "strongly disagree,disagree,neutral,agree,strongly agree",
    "no,n,false,absent,negative,neg,yes,y,true,present,positive,pos",
    "i,ii,iii,iv,v,vi,vii,viii,ix,x",
    "a,b,c,d,e,f",
    "-,+,++,+++,++++",
)


def ask_for_levels(names: list[str], findings: Findings) -> None:
    levels = usual_levels(names)
    offered = [answer(", ".join(f"{name} = {score:g}" for name, score in levels.items()), levels=levels)]
    findings.ask(
        "levels",
        f"The scores include categories: {listed(list(levels or names), 20)}. What is the value of each? "
        "An ICC treats the steps between values as real distances. If the categories have no order, as with "
        "diagnoses, it is the wrong measure: use kappa. If the steps are unequal, consider weighted kappa.",
        *(offered if levels else []),
        categories=tuple(levels or names),
    )


def usual_levels(names: list[str]) -> dict[str, float]:
    """Values in the customary order, or none if there is no such order.

    >>> usual_levels(["Severe", "mild"]), usual_levels(["2 - often", "0 - never"]), usual_levels(["red"])
    ({'mild': 1.0, 'Severe': 2.0}, {'0 - never': 0.0, '2 - often': 2.0}, {})
    """
    numbers = {name: float(found[0]) for name in names if len(found := re.findall(r"\d+", name)) == 1}
    if len(set(numbers.values())) == len(names) and not any(name[-1] in "+-" for name in names):
        return dict(sorted(numbers.items(), key=lambda level: level[1]))
    for scale in _SCALES:
        order = scale.split(",")
        if all(name.lower() in order for name in names):
            ranked = sorted((order.index(name.lower()), name) for name in names)
            return {name: float(rank) for rank, (_, name) in enumerate(ranked, 1)}
    return {}
