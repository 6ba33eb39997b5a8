"""Tables as people save them: CSV, TSV, space-separated text and Excel workbooks."""

from cladesite.formats.tables.table import Table, read_table, stream_table

__all__ = ["Table", "read_table", "stream_table"]
