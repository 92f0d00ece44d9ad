"""How often the training-region check flags a run whose model is the true one.

Each run is a simulated trial with all its cutoffs. Finished runs are kept in FOLDER, so the study
can be stopped and carried on.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from lfo_core import Study, simulate_cut, take_snapshot
from lfo_core.checks.dated import dated_courses
from lfo_core.checks.flags import flag_tail_areas
from lfo_core.fit.refit import refit
from lfo_core.model.spec import ModelSpec
from lfo_core.pipeline.check_tasks import check_rows
from lfo_core.pipeline.cutoffs import back_test_cutoffs
from lfo_core.snapshot.assessments import assessments
from lfo_core.store.folder import FolderStore

STUDY = Study.model_validate({"name": "false_alarms", "cutoffs": {"every_days": 270}})


def run(seed: int, n_patients: int, store: FolderStore) -> dict[str, float]:
    cut = replace(simulate_cut(n_patients, seed), study=STUDY)
    assessed, tables, unconverged = assessments(cut, cut.data_cutoff), [], 0
    for cutoff in [*back_test_cutoffs(cut), cut.data_cutoff]:
        now = take_snapshot(cut, cutoff)
        fit = refit(now, ModelSpec(error="log_normal"), STUDY, store)
        tables.append(check_rows(fit, now, dated_courses(cut, assessed, cutoff), STUDY))
        unconverged += bool(fit.diagnostics.problems)
    checks = flag_tail_areas(pd.concat(tables))
    return {
        "flagged": bool(checks["flagged"].any()),
        "fits": len(tables),
        "unconverged": unconverged,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--patients", type=int, default=60)
    options = parser.parse_args()
    store, runs = FolderStore(options.folder), []
    for seed in range(1000, 1000 + options.runs):
        key = f"runs/{options.patients}_{seed}.json"
        content = store.get(key) or json.dumps(run(seed, options.patients, store)).encode()
        store.put(key, content)
        runs.append(json.loads(content))
        print(seed, runs[-1], flush=True)
    totals = pd.DataFrame(runs).sum()
    highest = binomtest(int(totals["flagged"]), len(runs), alternative="less").proportion_ci().high
    print(f"{totals['flagged']} of {len(runs)} runs flagged (95% upper bound {highest:.1%})")
    print(f"{totals['unconverged']} of {totals['fits']} fits did not converge")


if __name__ == "__main__":
    main()
