import tomllib

import pytest

from lfo_core.records.files import read_file
from lfo_core.records.study_file import parse_study, read_study
from tests.records.small_cut import refusal


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("blindd = true", "blindd: unknown setting; did you mean blinded?"),
        ("zzz = 1", "zzz: unknown setting; choose from name, seed"),
        ("[cutoffs]\nevery_day = 1", "cutoffs.every_day: unknown setting; did you mean every_days"),
        ("[cutoffs]\nseed = 1", "cutoffs.seed: unknown setting; move it above the first [table]"),
        ("[models.a.hazards.death]\ncovariate = []", "did you mean covariates?"),
        ("[models.a.effects.b]\nsd = {median = 1, log_sd = 1, logsd = 1}", "mean log_sd?"),
        ("scan_schedule = [{every_days = 1, from = 0}]", "(entry 1).from: unknown setting; did"),
        ("[models.a.hazards.dead]", "models.a.hazards.dead: must be 'non_target', 'death', "),
        ("[models.'a b']", "models.a b: must be up to 64 letters"),
        ("models.a.curve = 'x'", "models.a.curve: 'x' is not a curve"),
        ("exclude_patients = [101]", "exclude_patients (entry 1): must be text in quotes, not 101"),
        ("exclude_visits = [{patient_id = '1'}]", "(entry 1).visit_date: is required"),
        ("horizons_days = 90", "must be a list in square brackets, not 90"),
        ("horizons_days = []", "horizons_days: must not be empty"),
        ("horizons_days = [0]", "must be greater than or equal to 1, not 0"),
        ("cutoffs.dates = ['soon']", "must be a date such as 2025-06-30, not 'soon'"),
        ("seed = 1.5", "seed: must be a whole number, not 1.5"),
        ("detection_limit_mm = inf", "must be a finite number, not inf"),
    ],
)
def test_causes_in_plain_words(text, expected):
    (line,) = refusal(parse_study, tomllib.loads(text), "my.toml").splitlines()
    assert line.startswith("my.toml: ")
    assert expected in line


def test_file(tmp_path):
    path = tmp_path / "study.toml"
    path.write_bytes(b"\xef\xbb\xbfseed = 4\r\n")
    assert read_study(read_file(path)).model_dump(exclude_unset=True) == {"seed": 4}
    path.write_text("seed = \n")
    assert "study.toml is not valid TOML" in refusal(read_study, read_file(path))


@pytest.mark.parametrize(
    ("sampler", "draws_per_chain"),
    [
        ({"kept_draws": 40}, 250),
        ({"chains": 3}, 334),
        ({"kept_draws": 4000}, 1000),
        ({"kept_draws": 4000, "draws_per_chain": 100}, 100),
    ],
)
def test_chains_are_long_enough_for_the_kept_draws_unless_stated(sampler, draws_per_chain):
    study = parse_study({"sampler": sampler}, "study.toml")
    assert study.sampler.draws_per_chain == draws_per_chain
