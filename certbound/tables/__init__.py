"""Users' files of labels and predictions, read so that no row is dropped or misread in silence."""

from certbound.tables.table import Table, open_table, read_table

__all__ = ["Table", "open_table", "read_table"]
