"""Tables as people save them: CSV, TSV, space-separated text and Excel workbooks."""

from cladesite.formats.tables.limits import SERVER_LIMITS, limited
from cladesite.formats.tables.table import Table, read_table, stream_table

__all__ = ["SERVER_LIMITS", "Table", "limited", "read_table", "stream_table"]
