"""Which group is the norm."""

from dataclasses import replace

from icc_core.messages import InputError, Note, listed
from icc_core.tables.roles import words, words_of_time
from icc_core.trends.visits import MOST_GROUPS, Visits

_ASSUMED = "reference-assumed"
# Those with no response are the worst off, and those with no data are no group.
_NO_NORM_WITHOUT = words.vocabulary("""response responder improvement remission recovery healing benefit
    control success adherence compliance data information record answer diagnosis""")


def plain_controls(names: tuple[str, ...]) -> str | None:
    """The one group whose name says that it is the controls.

    >>> plain_controls(("severe", "no albuminuria")), plain_controls(("AD", "Healthy controls"))
    ('no albuminuria', 'Healthy controls')
    >>> plain_controls(("high tension", "normal tension")), plain_controls(("healthy", "placebo", "drug"))
    (None, None)
    """
    if set(names) == {"0", "1"}:
        return "0"
    found = [name for name in names if words_of_time.names_controls(name)]
    without = [name for name in names if words.tokens(name)[:1] in words_of_time.WITHOUT]
    found = found or [name for name in without if not words.mentions(name, _NO_NORM_WITHOUT)]
    found = [name for name in found if not any(map(str.isdigit, words.tokens(name)))]  # "No. 2"
    return found[0] if len(found) == 1 else None


def ask_for_reference(names: tuple[str, ...], remedy: str) -> InputError:
    return InputError(
        "Which is the reference group, that the others are compared with? The groups are "
        f"{listed(names, MOST_GROUPS)}. {remedy}"
    )


def lacks_reference(visits: Visits) -> bool:
    return any(note.code == _ASSUMED for note in visits.notes)


def with_reference_first(visits: Visits, reference: str | None) -> Visits:
    names = visits.group.names
    if chosen := reference or plain_controls(names):
        return visits.with_reference(chosen)
    if len(names) == 1:
        return visits
    if visits.file:
        raise ask_for_reference(names, 'Choose one under "Your study" (--reference GROUP).')
    message = (
        "No group is plainly the controls, so there is no norm and no cut-off for unusual change. "
        f'Differences are from the first group, "{names[0]}". Name the norm with reference=.'
    )
    return replace(visits, notes=(Note(_ASSUMED, message, "warning"), *visits.notes))
