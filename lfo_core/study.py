"""The settings of study.toml. Everything has a default, and an unknown key is an error."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, field_validator, model_validator

from lfo_core.forecasts.settings import Days, Enrolment, ForecastSettings
from lfo_core.model.settings import Settings
from lfo_core.model.spec import TRANSITIONS, ModelSpec, Transition
from lfo_core.records.input_settings import InputSettings

# Names become parts of paths and object keys.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
NAME_RULE = "up to 64 letters, digits, '.', '_' or '-', starting with a letter or digit"
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]


class CutoffSchedule(Settings):
    every_days: Days = 90
    anchor: date = date(2000, 1, 1)
    min_patients: Annotated[int, Field(ge=1)] = 20
    min_events: NonNegativeInt = 10
    dates: tuple[date, ...] = ()


class ScanPeriod(Settings):
    from_day: NonNegativeInt = 0
    every_days: Days


class ExcludedVisit(Settings):
    patient_id: str
    visit_date: date


class Sampler(Settings):
    chains: Annotated[int, Field(ge=2, le=64)] = 4
    draws_per_chain: Annotated[int, Field(ge=20, le=100_000)] = 250
    kept_draws: Annotated[int, Field(ge=40, le=100_000)] = 1000
    max_attempts: Annotated[int, Field(ge=1, le=20)] = 15

    @model_validator(mode="after")
    def _draw_enough_to_keep(self) -> Self:
        if "draws_per_chain" not in self.model_fields_set:
            enough = max(self.draws_per_chain, -(-self.kept_draws // self.chains))
            object.__setattr__(self, "draws_per_chain", enough)
        return self


class Study(Settings):
    name: Name | None = None
    seed: NonNegativeInt = 1
    models: dict[Name, ModelSpec] = Field(default={"stein_fojo": ModelSpec()}, min_length=1)
    method: Literal["exact", "psis"] = "exact"
    bootstrap_replicates: Annotated[int, Field(ge=20, le=10_000)] = 1000
    cutoffs: CutoffSchedule = CutoffSchedule()
    horizons_days: Annotated[tuple[Days, ...], Field(min_length=1)] = (90, 365)
    reporting_lag_days: Annotated[int, Field(ge=0, le=36500)] = 30
    predictive_checks: Literal["data_cutoff", "every_cutoff"] = "data_cutoff"
    band: Annotated[float, Field(gt=0, lt=1)] = 0.9
    scan_schedule: tuple[ScanPeriod, ...] = ()
    target_trial: str | None = None
    recist: bool = True
    transitions: Annotated[tuple[Transition, ...], Field(min_length=1)] = TRANSITIONS
    typical_size: Annotated[float, Field(ge=1e-8, le=1e8)] = 60.0
    detection_limit_mm: NonNegativeFloat = 5.0
    baseline_window_days: NonNegativeInt = 7
    death_follow_up: Literal["last_contact", "registry"] = "last_contact"
    blinded: bool = False
    exclude_patients: tuple[str, ...] = ()
    exclude_visits: tuple[ExcludedVisit, ...] = ()
    forecasts: ForecastSettings = ForecastSettings()
    enrolment: Enrolment = Enrolment()
    input: InputSettings = InputSettings()
    sampler: Sampler = Sampler()

    def named_covariates(self) -> set[str]:
        return {name for model in self.models.values() for name in model.named_covariates()}

    def possible_transitions(self) -> list[Transition]:
        can_progress = self.recist or "non_target" in self.transitions
        return [name for name in TRANSITIONS[: 2 + can_progress] if name in self.transitions]

    @model_validator(mode="after")
    def _another_marker_states_its_scale(self) -> Self:
        if not self.recist and {"typical_size", "detection_limit_mm"} - self.model_fields_set:
            raise ValueError(
                "with recist = false the defaults in mm mean nothing: state typical_size and "
                "detection_limit_mm (0 for none), in the marker's own unit"
            )
        return self

    @field_validator("horizons_days")
    @classmethod
    def _sorted_horizons(cls, horizons: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(horizons)))

    @field_validator("models")
    @classmethod
    def _sorted_models(cls, models: dict[str, ModelSpec]) -> dict[str, ModelSpec]:
        return dict(sorted(models.items()))

    @field_validator("scan_schedule")
    @classmethod
    def _periods_follow_on(cls, periods: tuple[ScanPeriod, ...]) -> tuple[ScanPeriod, ...]:
        starts = [period.from_day for period in periods]
        if starts and (starts[0] != 0 or starts != sorted(set(starts))):
            raise ValueError("from_day must start at 0 and increase")
        return periods
