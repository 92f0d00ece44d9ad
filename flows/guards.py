"""What a run that nobody is watching needs of its cluster."""

import logging

from distributed import Worker, WorkerPlugin


class QuietFailures(WorkerPlugin):
    """An exception may quote records, so it goes to the flow and not into a worker's log."""

    name, idempotent = "lfo-quiet-failures", True

    def setup(self, worker: Worker) -> None:
        logging.getLogger("distributed.worker").addFilter(_without_exception)


def _without_exception(record: logging.LogRecord) -> bool:
    if str(record.msg).startswith("Compute Failed") and isinstance(record.args, tuple):
        record.msg, record.args = "Compute Failed: %s", record.args[:1]
    return True
