import re
import subprocess
from pathlib import Path

from lfo_core.pipeline.cluster import dask_client


def test_programs_that_local_workers_start_have_the_images_allocator_settings(monkeypatch):
    dockerfile = (Path(__file__).parents[2] / "Dockerfile").read_text()
    expected = dict(re.findall(r"(MALLOC_\w+)=(\d+)", dockerfile))
    assert len(expected) == 2
    for name in expected:
        monkeypatch.delenv(name, raising=False)
    with dask_client(1, None) as client:
        seen = client.submit(subprocess.check_output, ["printenv", *expected], text=True).result()
    assert seen.split() == list(expected.values())
