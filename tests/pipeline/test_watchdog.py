from types import SimpleNamespace

import pytest

from lfo_core.errors import ClusterError
from lfo_core.pipeline import watchdog


def test_a_run_ends_once_its_workers_have_been_gone_too_long(monkeypatch):
    now, workers = [0], {"one": 1}
    monkeypatch.setattr(watchdog, "time", SimpleNamespace(monotonic=lambda: now[0]))
    watch = watchdog.Watchdog(SimpleNamespace(nthreads=lambda: workers), minutes_without_workers=2)
    for now[0] in (500, 619):
        watch()
        workers.clear()
    now[0] = 621
    with pytest.raises(ClusterError, match="no Dask worker for 2 minutes"):
        watch()
