"""The [forecasts] and [enrolment] tables of study.toml."""

from datetime import date
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from lfo_core.model.settings import Settings

MOST_GROUPS = 12
_MOST_PATIENTS = 200_000
_SORTED = AfterValidator(lambda values: tuple(sorted(set(values))))

Endpoint = Annotated[str, Field(pattern="^(os|pfs)$")]
Days = Annotated[int, Field(ge=1, le=36500)]
Patients = Annotated[int, Field(ge=1, le=_MOST_PATIENTS)]
CutPoints = Annotated[tuple[float, ...], Field(min_length=1, max_length=MOST_GROUPS - 1), _SORTED]
Targets = Annotated[tuple[Patients, ...], Field(min_length=1, max_length=20), _SORTED]


class ForecastSettings(Settings):
    subgroups: Annotated[tuple[str, ...], Field(max_length=8), _SORTED] = ()
    cut_points: dict[str, CutPoints] = Field(default={})
    min_group_size: Annotated[int, Field(ge=2)] = 5
    landmark_days: Annotated[tuple[Days, ...], Field(max_length=20), _SORTED] = (180, 365, 730)
    target_events: dict[Endpoint, Targets] = Field(default={})

    @model_validator(mode="after")
    def _cut_points_belong_to_subgroups(self) -> Self:
        if idle := sorted(self.cut_points.keys() - {*self.subgroups}):
            raise ValueError(f"cut_points.{idle[0]} would have no effect: list it in subgroups too")
        return self


class Enrolment(Settings):
    # Each is simulated once a draw, and one worker must hold them all.
    planned_total: Annotated[int, Field(ge=1, le=10_000)] | None = None
    per_month: Annotated[float, Field(ge=0.001)] | None = None
    end: date | None = None

    @model_validator(mode="after")
    def _one_pace_for_a_total(self) -> Self:
        if self.per_month and self.end:
            raise ValueError("state per_month or end, not both")
        if (self.per_month or self.end) and not self.planned_total:
            raise ValueError("per_month and end need a planned_total")
        return self
