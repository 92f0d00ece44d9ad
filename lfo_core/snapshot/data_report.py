"""What a cut holds at its data cutoff, and what the rules leave out or find odd."""

import pandas as pd

from lfo_core.records.cut import GROUPS, TARGET_RESPONSE, Cut, Finding
from lfo_core.records.findings import Findings
from lfo_core.snapshot.assessments import assessments
from lfo_core.snapshot.clocks import Snapshot, take_snapshot

PROGRESSION_DIFFERS = "progression_date_differs"
UNUSED_DATES, FEW_EVENTS = "unused_dates", "few_events"
# Findings that should make a reader doubt a whole result.
CAUTIONS = (UNUSED_DATES, FEW_EVENTS)
_ENOUGH_EVENTS = 10
_DATE_LIKE = r"\d{1,4}([-/. ]\w{1,3}[-/. ]|[A-Za-z]{3})\d{2,4}"


def data_report(cut: Cut) -> list[Finding]:
    snapshot = take_snapshot(cut, cut.data_cutoff)
    assessed = assessments(cut, cut.data_cutoff)
    findings = Findings([*_counts(snapshot), *cut.findings])
    _note_few_events(findings, cut, snapshot)
    _note_unused_columns(findings, cut, snapshot)
    _note_scans(findings, cut, assessed, snapshot)
    _note_recorded_responses(findings, assessed)
    _note_progression_dates(findings, progression_disagreements(cut, assessed))
    if cut.study.death_follow_up == "last_contact":
        _note_follow_up(findings, cut, snapshot)
    return findings


def progression_disagreements(cut: Cut, assessed: pd.DataFrame | None = None) -> pd.DataFrame:
    """By patient: the `recorded` date of progression, and the one `derived` from the scans.

    Empty for a trial that recorded neither progressions nor responses.
    """
    assessed = assessments(cut, cut.data_cutoff) if assessed is None else assessed
    recorded = cut.patients.set_index("patient_id")["progression_date"]
    shown = assessed[assessed["target_progression"] | assessed["non_target_progression"]]
    derived = shown.groupby("patient_id")["visit_date"].min().reindex(recorded.index)
    differs = (recorded != derived) & (recorded.notna() | derived.notna())
    has_records = recorded.notna().any() or TARGET_RESPONSE in cut.visits
    return pd.DataFrame({"recorded": recorded, "derived": derived})[differs & has_records]


def _counts(snapshot: Snapshot) -> list[Finding]:
    patients = snapshot.patients
    progressed, died = patients["progression_day"].notna(), patients["death_day"].notna()
    counts = {
        "patients": (len(patients), "patients"),
        "scans": (len(snapshot.scans), "assessments from baseline to progression"),
        "progressions": (progressed.sum(), "progressions"),
        "deaths_after_progression": ((died & progressed).sum(), "deaths after progression"),
        "deaths_without_progression": ((died & ~progressed).sum(), "deaths without progression"),
    }
    return [Finding(kind, int(count), message) for kind, (count, message) in counts.items()]


def _note_few_events(findings: Findings, cut: Cut, snapshot: Snapshot) -> None:
    possible = {*cut.study.possible_transitions()}
    for can_happen, column, events, endpoint in (
        (possible - {"non_target"}, "death_day", "deaths", "overall survival"),
        (cut.study.recist or "non_target" in possible, "progression_day", "progressions", "PFS"),
    ):
        if can_happen and (count := int(snapshot.patients[column].count())) < _ENOUGH_EVENTS:
            message = (
                f"{events} in all are too few to learn from or to test on: forecasts of "
                f"{endpoint} rest largely on the priors, and scores say little about them"
            )
            findings.append(Finding(FEW_EVENTS, count, message))


def _note_unused_columns(findings: Findings, cut: Cut, snapshot: Snapshot) -> None:
    named, covariates = cut.study.named_covariates(), snapshot.covariates
    used = {*GROUPS, *named, *cut.study.forecasts.subgroups}
    unused = [name for name in covariates if name not in used]
    dated = [name for name in unused if covariates[name].str.match(_DATE_LIKE).any()]
    rules = {
        "unused_columns": (unused, "columns of patients are not used"),
        UNUSED_DATES: (
            dated,
            "columns of dates are not used; a last contact or a progression counts only under "
            "the heading last_known_alive_date or progression_date",
        ),
    }
    for kind, (names, message) in rules.items():
        if names:
            findings.append(Finding(kind, len(names), f"{message}: {', '.join(names)}"))
    # Models use these groups by default, unless the whole column is empty.
    by_default = covariates.filter(["trial", "arm"]).dropna(axis=1, how="all")
    for name in sorted({*named, *by_default}):
        findings.note(
            "missing_covariate",
            covariates.index[covariates[name].isna()].to_series(),
            f"patients have no {name}; a fit gives them the average, or no pooled effect",
        )


def _note_scans(findings: Findings, cut: Cut, assessed: pd.DataFrame, snapshot: Snapshot) -> None:
    on_study, scanned = assessed["on_study"], assessed["scanned"]
    limit = cut.study.detection_limit_mm
    rules = {
        "scans_after_progression": (
            scanned & assessed["after_progression"],
            "scans after progression are left out of the model",
        ),
        "screening_scans": (
            ~on_study & ~assessed["after_progression"],
            "scans on or before enrolment are not the baseline, and are left out",
        ),
        "scans_without_size": (
            on_study & scanned & assessed["measured_mm"].isna(),
            "scans have no complete SLD; they count as assessments, and can prove PD",
        ),
        "scans_under_limit": (
            on_study & (assessed["measured_mm"] < limit),
            f"SLDs are under the detection limit of {limit:g} mm",
        ),
    }
    for kind, (applies, message) in rules.items():
        findings.note(kind, assessed.loc[applies, "patient_id"], message)

    patients = snapshot.patients.reset_index()
    no_size = patients["nadir_mm"].isna()
    findings.note(
        "no_usable_sld",
        patients.loc[no_size, "patient_id"],
        "patients have no usable SLD; they stay in the event model",
    )
    findings.note(
        "no_baseline",
        patients.loc[patients["baseline_mm"].isna() & ~no_size, "patient_id"],
        "patients have no baseline SLD; their first SLD starts the nadir",
    )


def _note_recorded_responses(findings: Findings, assessed: pd.DataFrame) -> None:
    if TARGET_RESPONSE not in assessed:
        return
    read = assessed[assessed["on_study"] & (assessed["response"] != "NE")]
    recorded = read[TARGET_RESPONSE]
    findings.note(
        "recorded_cr",
        read.loc[(read["response"] == "CR") & (read["sld_mm"] > 0), "patient_id"],
        "scans with an SLD above 0 are CR, as recorded; lymph nodes need not vanish",
    )
    findings.note(
        "target_response_differs",
        read.loc[
            recorded.notna() & (recorded != "NE") & (recorded != read["response"]), "patient_id"
        ],
        "scans' recorded target response is not the one that their SLD gives, which is used",
    )


def _note_progression_dates(findings: Findings, dates: pd.DataFrame) -> None:
    recorded, derived = dates["recorded"], dates["derived"]
    kinds = {
        "recorded earlier": recorded < derived,
        "recorded later": recorded > derived,
        "only recorded": derived.isna(),
        "not recorded": recorded.isna(),
    }
    counts = ", ".join(f"{which.sum()} {kind}" for kind, which in kinds.items() if which.any())
    findings.note(
        PROGRESSION_DIFFERS,
        dates.index.to_series(),
        f"patients' recorded progression is not on the date that their scans give ({counts}); "
        "the earlier one is used",
    )


def _note_follow_up(findings: Findings, cut: Cut, snapshot: Snapshot) -> None:
    advice = 'If deaths are reported whatever the last contact, set death_follow_up = "registry"'
    survivors = snapshot.patients[snapshot.patients["death_day"].isna()]
    lag = survivors["cutoff_day"] - survivors["follow_up_day"]
    lag = lag[lag > 0]
    findings.note(
        "follow_up_trails",
        lag.index.to_series(),
        f"survivors' follow-up ends before the data cutoff, by a median of {lag.median():.0f} "
        f"days and at most {lag.max():.0f}. {advice}",
    )
    patients = cut.patients
    findings.note(
        "deaths_after_last_contact",
        patients.loc[patients["death_date"] > patients["last_known_alive_date"], "patient_id"],
        "deaths are dated after last_known_alive_date. Counting those while censoring survivors "
        f"at last contact overstates the death hazard. {advice}",
    )
