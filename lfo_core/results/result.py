"""A finished evaluation, in memory."""

from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd

from lfo_core.study import Study


@dataclass(frozen=True)
class Origin:
    """The upload that the service evaluated, with the SHA-256 of each file."""

    cut: str
    uploaded_at: str
    checksums: dict[str, str]


@dataclass(frozen=True)
class Changes:
    """How a result differs from the study's result before it, which `since` names."""

    since: str
    revised_cutoffs: tuple[str, ...]
    changed_settings: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """`tables` has every table of `schema.TABLES`, as `result.tables["elpd"]`."""

    result_id: str
    created_at: datetime
    study: Study
    data_cutoff: date
    input_fingerprint: str
    versions: dict[str, str]
    tables: dict[str, pd.DataFrame]
    upload: Origin | None = None
    changes: Changes | None = None

    @property
    def identity(self) -> dict[str, object]:
        """The columns that every table has."""
        cutoff = pd.Timestamp(self.data_cutoff)
        return {"study": self.study.name, "data_cutoff": cutoff, "result_id": self.result_id}

    @property
    def snapshots(self) -> dict[str, str]:
        """A hash of what was known at each cutoff."""
        fits = self.tables["fits"].itertuples()
        return {str(fit.cutoff.date()): fit.snapshot_fingerprint for fit in fits}
