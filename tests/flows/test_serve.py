"""One deployment on S3, SQS and ECS (moto), taken through each thing that can go wrong."""

import json
import threading
import time
from datetime import date

import httpx
import pandas as pd
import pytest

from lfo_core import fetch_result, list_cuts, list_results, upload_cut
from lfo_core.pipeline.cluster import connect
from lfo_core.store.location import open_store
from lfo_core.store.s3 import aws_client
from tests.cli.command import lfo, refused
from tests.exchange.stand_in import land
from tests.flows.service import assert_same_as_lfo_run, deployed, descendants, has_ended, write_cut
from tests.proxy import FAIL, s3_proxy
from tests.servers import running, wait_for

BUCKET = "served"
LATER = date(2025, 4, 1)


def event(study, cut):
    detail = {"bucket": {"name": BUCKET}, "object": {"key": f"incoming/{study}/{cut}/cut.json"}}
    return json.dumps({"detail": detail})


def worker_count():
    found = aws_client("ecs").describe_services(cluster="served", services=["worker"])
    return found["services"][0]["desiredCount"]


def queue_is_empty(service):
    found = aws_client("sqs").get_queue_attributes(QueueUrl=service.queue, AttributeNames=["All"])
    counts = ("ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible")
    return all(found["Attributes"][count] == "0" for count in counts)


@pytest.fixture(scope="module")
def service(tmp_path_factory, moto_env):
    s3, sqs, events, ecs = map(aws_client, ("s3", "sqs", "events", "ecs"))
    s3.create_bucket(Bucket=BUCKET)
    s3.put_bucket_notification_configuration(
        Bucket=BUCKET, NotificationConfiguration={"EventBridgeConfiguration": {}}
    )
    queue = sqs.create_queue(QueueName="served", Attributes={"VisibilityTimeout": "5"})["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["All"])["Attributes"]["QueueArn"]
    # Events for the study named "unheard" are lost.
    markers = {"object": {"key": [{"wildcard": "incoming/trial*/*/cut.json"}]}}
    pattern = {"source": ["aws.s3"], "detail": {"bucket": {"name": [BUCKET]}, **markers}}
    events.put_rule(Name="served", EventPattern=json.dumps(pattern))
    events.put_targets(Rule="served", Targets=[{"Id": "queue", "Arn": arn}])
    ecs.create_cluster(clusterName="served")
    ecs.create_service(cluster="served", serviceName="worker", desiredCount=0)

    with s3_proxy(moto_env["AWS_ENDPOINT_URL"]) as proxy:
        env = {
            "AWS_ENDPOINT_URL_S3": proxy.url,
            "LFO_QUEUE_URL": queue,
            "LFO_ECS_WORKERS": "served/worker",
            "LFO_SWEEP_CRON": "0 0 29 2 *",
        }
        with deployed(tmp_path_factory.mktemp("service"), f"s3://{BUCKET}", env) as service:
            service.proxy, service.queue = proxy, queue
            yield service


@pytest.fixture(scope="module")
def first(service, tmp_path_factory):
    cut = write_cut(tmp_path_factory.mktemp("first") / "may")
    upload_cut(cut, service.store, "trial")
    wait_for(worker_count)
    service.settle("trial", "published")
    return cut


def test_an_upload_alone_gives_the_numbers_of_lfo_run(service, first, tmp_path):
    assert_same_as_lfo_run(first, service.store, "trial", tmp_path)
    assert worker_count() == 0


def test_prefect_shows_the_tasks_each_refit_and_a_summary(service, first):
    (run,) = service.runs("trial")
    ours = {"id": {"any_": [run["id"]]}}
    wait_for(lambda: len(service.ask("task_runs/filter", flow_runs=ours)) == 3)
    tasks = {task["name"].split("-")[0] for task in service.ask("task_runs/filter", flow_runs=ours)}
    assert tasks == {"validate", "evaluate", "publish"}
    logs = service.ask("logs/filter", logs={"flow_run_id": ours["id"]})
    assert sum(log["message"].startswith("Refit of stein_fojo at") for log in logs) == 2
    (artifact,) = service.ask("artifacts/filter", flow_runs=ours)
    assert "| stein_fojo | enrolled | 90 |" in artifact["data"]


def test_workers_never_import_prefect_and_prefect_wants_its_password(service, first):
    with connect(service.scheduler) as client:
        loaded = client.run(eval, "{'prefect', 'lfo_core'} & set(__import__('sys').modules)")
    assert set().union(*loaded.values()) == {"lfo_core"}
    assert httpx.post(f"{service.prefect_url}/flow_runs/filter").status_code == 401


def test_a_second_cut_computes_only_new_and_revised_snapshots(service, first, tmp_path):
    cut = write_cut(tmp_path / "april", LATER)
    upload_cut(cut, service.store, "trial")
    service.settle("trial", "published", "published")
    second = service.manifest("trial")
    assert list(second["snapshots"]) == ["2023-08-28", "2024-08-22", "2025-04-01"]
    assert second["fits"] == {"computed": 2, "reused": 1}
    assert second["changes"]["revised_cutoffs"] == second["changes"]["changed_settings"] == []

    visits = pd.read_csv(cut / "visits.csv")
    baselines = visits.drop_duplicates("patient_id")
    visits.loc[baselines.index[baselines["visit_date"] > "2023-08-28"][0], "sld_mm"] += 1
    visits.to_csv(cut / "visits.csv", index=False)
    (cut / "study.toml").write_text("band = 0.8\n" + (cut / "study.toml").read_text())
    upload_cut(cut, service.store, "trial")
    wait_for(lambda: service.manifest("trial") != second)
    third = fetch_result(service.store, "trial")
    assert list(third.tables["fits"]["reused"]) == [True, False, False]
    assert third.manifest["changes"] == {
        "since": second["result_id"],
        "revised_cutoffs": ["2024-08-22", "2025-04-01"],
        "changed_settings": ["band"],
    }
    assert b"past cutoffs: 2024-08-22" in third.files["report.html"]
    assert len(list_results(service.store, "trial")) == 3
    (issued,) = third.tables["issued"].itertuples()
    assert (issued.issued_id, issued.band) == (second["changes"]["since"], 0.9)
    for name in ("km_as_issued", "event_forecast_as_issued"):
        assert set(third.tables[name]["same_patients"]) == {True}


def test_two_cuts_at_once_with_events_repeated_and_out_of_order(service, tmp_path):
    for name, day in {"new": date(2023, 8, 1), "old": date(2023, 7, 1)}.items():
        upload_cut(write_cut(tmp_path / name, day), service.store, "trial-twice")
    for name in ("old", "new", "new", "old"):
        aws_client("sqs").send_message(
            QueueUrl=service.queue, MessageBody=event("trial-twice", name)
        )
    wait_for(lambda: queue_is_empty(service))
    service.settle("trial-twice", "published", "published")
    results = list_results(service.store, "trial-twice")
    assert results[["cut", "latest"]].to_numpy().tolist() == [["old", False], ["new", True]]


def test_the_sweep_finds_a_cut_whose_event_was_lost_and_stops_idle_workers(service, tmp_path):
    aws_client("ecs").update_service(cluster="served", service="worker", desiredCount=5)
    with connect(service.scheduler, name="lfo-run"):
        service.sweep()
        assert worker_count() == 5
    service.sweep()
    assert worker_count() == 0
    upload_cut(write_cut(tmp_path / "cut", date(2023, 7, 1)), service.store, "unheard")
    time.sleep(1)
    assert service.runs("unheard") == []
    service.sweep()
    service.settle("unheard", "published")
    assert "lfo_event=sweep_finished" in service.log("flow")


def test_a_killed_worker_loses_nothing_and_leaves_nothing_behind(service, tmp_path):
    def sampling():
        return [p for worker in service.workers for p in descendants(worker, "num_samples=3000")]

    def scratch_files():
        return list(service.folder.glob("worker*/tmp/**/*.json"))

    upload_cut(write_cut(tmp_path / "cut", date(2023, 8, 1), 3000), service.store, "trial-worker")
    (cmdstan,) = wait_for(sampling)
    files = scratch_files()
    cmdstan.parent().kill()
    assert files
    wait_for(lambda: has_ended(cmdstan) and not any(file.exists() for file in files), seconds=10)
    service.settle("trial-worker", "published")
    assert [run["state_type"] for run in service.runs("trial-worker")] == ["COMPLETED"]
    assert scratch_files() == []


@pytest.mark.parametrize("file", ["report.html", "manifest.json"])
def test_a_flow_killed_while_publishing_shows_nothing_until_the_sweep(service, tmp_path, file):
    study, killed = f"trial-{file}", threading.Event()

    def kill_flow_run(method, path):
        if method == "PUT" and path.endswith(f"/{file}") and not killed.is_set():
            for process in descendants(service.flow, "spawn_main"):
                process.kill()
            killed.set()
            return FAIL
        return None

    service.proxy.fault = kill_flow_run
    upload_cut(write_cut(tmp_path / "cut", date(2023, 7, 1)), service.store, study)
    wait_for(killed.is_set)
    wait_for(lambda: service.runs(study)[0]["state_type"] == "CRASHED")
    assert list_results(service.store, study).empty
    service.sweep()
    service.settle(study, "published")
    keys = [entry.key for entry in open_store(service.store).entries(f"results/{study}/")]
    assert {key.split("/")[2] for key in keys} == {
        service.manifest(study)["result_id"],
        "status",
        "latest.json",
    }


def test_s3_errors_for_a_while_are_ridden_out(service, tmp_path):
    outages = {}

    def fail_for_three_seconds_in_each_stage(method, path):
        stage = next((s for s in ("visits.csv", "fit.npz", "elpd.parquet") if s in path), None)
        outages.setdefault(stage, time.monotonic() + 3 * bool(stage))
        return FAIL if time.monotonic() < max(outages.values()) else None

    service.proxy.fault = fail_for_three_seconds_in_each_stage
    upload_cut(write_cut(tmp_path / "cut", date(2023, 7, 1)), service.store, "trial-outage")
    service.settle("trial-outage", "published")
    assert len(outages) == 4
    assert len(list_results(service.store, "trial-outage")) == 1


def test_a_refused_cut_fails_its_run_once_and_no_patient_reaches_prefect(service, first):
    visits = "patient_id,visit_date,sld_mm\nS00001,2024-01-15,40\n"
    land(open_store(service.store), study="trial-bad", visits_csv=visits)
    service.settle("trial-bad", "refused")
    service.sweep()
    assert [run["state_type"] for run in service.runs("trial-bad")] == ["FAILED"]
    assert "lfo_event=cut_refused study='trial-bad'" in service.log("flow")
    assert b"S00001" in open_store(service.store).get("results/trial-bad/status/patients/june.txt")
    kept = service.all_that_prefect_keeps()
    assert b"lfo_event=cut_refused" in kept
    assert b"S000" not in kept + service.log("flow").encode()


def test_a_run_that_takes_too_long_fails_and_its_sampling_stops(service, tmp_path):
    store, env = tmp_path / "store", service.addresses | {"LFO_MAX_HOURS": "0.002"}
    upload_cut(write_cut(tmp_path / "cut", draws=10_000), store, "slow")
    with running("lfo-service", "sweep", store, env=env) as sweep:
        wait_for(lambda: [p for w in service.workers for p in descendants(w, "num_samples=10000")])
        assert sweep.wait(60) == 1
    assert "LFO_MAX_HOURS" in list_cuts(store, "slow")["reason"].item()
    wait_for(lambda: not [p for w in service.workers for p in descendants(w, "model_")], seconds=5)
    wait_for(lambda: not list(service.folder.glob("worker*/tmp/**/data.json")), seconds=5)


def test_an_error_on_a_worker_is_quoted_only_under_patients(service, tmp_path):
    store = tmp_path / "store"
    upload_cut(write_cut(tmp_path / "cut"), store, "broken")
    (store / "fits").write_text("in the way")
    done = lfo("sweep", store, script="lfo-service", env=service.addresses)
    assert (done.returncode, "lfo_event=cut_failed" in done.stderr) == (1, True)
    assert list_cuts(store, "broken")["reason"].item().startswith("NotADirectoryError")
    workers = service.log("worker1") + service.log("worker2")
    assert "Compute Failed" in workers
    assert "fit.npz" in (store / "results/broken/status/patients/cut.txt").read_text()
    assert b"fit.npz" not in (workers + done.stderr).encode() + service.all_that_prefect_keeps()


def test_a_wrong_password_is_bad_usage(service, tmp_path):
    env = service.addresses | {"PREFECT_API_AUTH_STRING": "lfo:wrong"}
    assert "401" in refused("sweep", tmp_path, script="lfo-service", env=env)


def test_an_upload_waits_in_the_queue_while_prefect_is_down(service, tmp_path):
    service.prefect.close()
    upload_cut(write_cut(tmp_path / "cut", date(2023, 7, 1)), service.store, "trial-down")
    wait_for(lambda: "Cannot take in uploads" in service.log("flow"))
    assert not queue_is_empty(service)
    service.start_prefect()
    service.settle("trial-down", "published")
    wait_for(lambda: queue_is_empty(service))
    assert len(list_results(service.store, "trial-down")) == 1
