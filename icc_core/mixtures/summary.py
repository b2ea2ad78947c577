"""Each method's fit as JSON fields."""

from dataclasses import fields
from typing import Any

from icc_core.inference import FTest


def json_fields(fit: Any) -> dict[str, Any]:
    """A field that is kept out of the repr, such as a value for each person, is kept out of the JSON too."""
    shown = {field.name: getattr(fit, field.name) for field in fields(fit) if field.repr}
    return {name: value._asdict() if isinstance(value, FTest) else value for name, value in shown.items()}
