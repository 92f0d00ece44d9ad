"""A piece of the graph of work that ends in rows of a table."""

from collections.abc import Callable, Iterable, Iterator
from operator import methodcaller
from typing import Any, NamedTuple

import pandas as pd
from distributed import Future


class Job(NamedTuple):
    """A future that gives rows of `table`, and the columns that say which rows those are."""

    future: Future
    table: str
    labels: dict[str, Any]


def jobs_of(
    submit: Callable[..., Future], tables: Future, names: Iterable[str], labels: dict[str, Any]
) -> Iterator[Job]:
    """For a future that gives several tables by name. One that it leaves out has no rows."""
    for name in names:
        yield Job(submit(methodcaller("get", name, pd.DataFrame()), tables), name, labels)
