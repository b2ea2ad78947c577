"""Finding the name that a person meant."""

from collections.abc import Callable, Sequence


def match_name(
    typed: str, names: Sequence[str], *keys: Callable[[str], object], unique: bool = False
) -> int | None:
    """The position of the name as typed or, failing that, under the first of `keys` that matches one.

    With `unique`, a key counts only if it leaves something of the name, and matches no second one.

    >>> match_name("bpa", ["MEP", "BPA", "Bpa"], str.lower), match_name("Bpa", ["BPA", "Bpa"], str.lower)
    (1, 1)
    >>> match_name("bpa", ["BPA", "Bpa"], str.lower, unique=True) is None
    True
    """
    for key in (str, *keys):
        wanted = key(typed)
        found = [at for at, name in enumerate(names) if key(name) == wanted]
        if found and (not unique or (wanted and len(found) == 1)):
            return found[0]
    return None
