"""When a scheduled run holds its links back."""

from typing import ClassVar

from pydantic import Field, NonNegativeFloat

from runtime.settings import Section


class RunSettings(Section):
    table: ClassVar[str] = "run"

    precision: float = Field(
        0.99, gt=0, lt=1, description="The precision that confident links must have, and be measured to have."
    )
    max_shrinkage: float = Field(
        0.05, ge=0, le=1, description="The share of its records that a catalog may lose between two runs."
    )
    max_reverted: float = Field(
        0.05, ge=0, le=1, description="The share of the last batch that people may have rejected."
    )
    resume_hours: NonNegativeFloat = Field(
        20, le=10_000, description="A run that broke off longer ago than this starts over instead of going on."
    )
