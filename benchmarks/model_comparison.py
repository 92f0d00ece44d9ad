"""The true model of the reference trial against one with no link and against its own copies, at
8 cutoffs; and what the bootstrap costs beside the refits.
"""

import argparse
from pathlib import Path

import pandas as pd
from distributed import get_task_stream

from benchmarks.reference_trial import CUTOFFS, reference_trial
from benchmarks.scoring import back_test, with_settings
from lfo_core.pipeline.cluster import dask_client
from lfo_core.scores.comparison import comparisons, stacking

SHOWN = ["versus", "horizon_days", "cohort", "component", "elpd_diff", "se_diff", "mcse_diff"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the fits, so that a rerun resumes")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    cut = reference_trial(options.folder / "trial")
    true = cut.study.models["reference"].model_dump()

    def with_link_sd(sd: float) -> dict:
        link = {"link": {"mean": 0, "sd": sd}}
        return true | {"hazards": {name: old | link for name, old in true["hazards"].items()}}

    runs = {
        "no link": (CUTOFFS, {"no_link": with_link_sd(0.001)}),
        # The least change to a prior gives a fit its own random numbers.
        "copies": (CUTOFFS[3:5], {"same_seed": true, "other_seed": with_link_sd(1.000001)}),
    }
    with dask_client(options.workers, None) as client:
        for title, (dates, rivals) in runs.items():
            study = with_settings(cut, models={"true": true, **rivals}, cutoffs={"dates": dates})
            with get_task_stream(client) as stream:
                scores, fits = back_test(client, study, options.folder)
            pairs = pd.concat(comparisons(scores)).query("model == 'true'")
            verdicts = ["p_better", "distinguishable", "within_mc_error"]
            print(f"\n{title}\n{pairs[SHOWN + verdicts].round(2).to_string(index=False)}")
            print(pd.concat(stacking(scores)).round(2).to_string(index=False))
            seconds = sum(
                step["stop"] - step["start"]
                for task in stream.data
                for step in task["startstops"]
                if task["key"].startswith("replicate_rows")
            )
            steps = scores.replicates.drop_duplicates(["model", "cutoff", "replicate"])
            print(f"Bootstrap: {seconds:.1f} s of workers' time")
            print(f"Refits: {fits['cpu_seconds'].sum():.0f} CPU s")
            print("Steps:", steps["step"].value_counts().to_dict())
            print(f"Largest k: {steps['pareto_k'].max():.2f}")
            print(f"{(~fits['converged']).sum()} fits did not converge", flush=True)


if __name__ == "__main__":
    main()
