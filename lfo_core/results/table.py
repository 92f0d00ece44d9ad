"""How a table of a result is declared: where it is written, its key and its columns' types."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

TEXT, NUMBER, COUNT, FLAG, DATE = pa.string(), pa.float64(), pa.int64(), pa.bool_(), pa.date32()
FIT = {"model": TEXT, "cutoff": DATE}
CONVERGED = {"converged": FLAG}
_RESULT = {"study": TEXT, "data_cutoff": DATE, "result_id": TEXT}

Columns = dict[str, pa.DataType]


def each(kind: pa.DataType, names: str) -> Columns:
    return dict.fromkeys(names.split(), kind)


@dataclass(frozen=True)
class Table:
    path: str
    key: Columns
    values: Columns

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self.key | self.values | _RESULT)

    def conform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The table's columns alone, in its types, sorted by its key."""
        ordered = rows.sort_values(list(self.key))[self.schema.names]
        columns = [pa.array(ordered[field.name]).cast(field.type) for field in self.schema]
        return pa.table(columns, schema=self.schema).to_pandas(date_as_object=False)

    def empty(self) -> pd.DataFrame:
        return self.schema.empty_table().to_pandas(date_as_object=False)
