"""Read Parquet files, whose columns already have types."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from course_utils.files.format_detection import build_format_error, check_size

PARQUET_SIGNATURE = b"PAR1\x15"


def read_parquet(content: bytes) -> pd.DataFrame:
    batches, byte_count = [], 0
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        metadata = file.metadata
        row_groups = map(metadata.row_group, range(metadata.num_row_groups))
        stored_size = sum(group.total_byte_size for group in row_groups)
        check_size(stored_size, cell_count=metadata.num_rows * metadata.num_columns)
        # Dictionary encoding stores a repeated string once, so check the decoded size too.
        for batch in file.iter_batches(batch_size=8192):
            batches.append(batch)
            check_size(byte_count := byte_count + batch.nbytes)
    except (pa.ArrowException, OSError) as error:
        raise build_format_error(f"a damaged Parquet file ({error})") from None
    table = pa.Table.from_batches(batches, file.schema_arrow)
    for index, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(index, field.name, table[index].cast("string").cast("float64"))
    frame = table.to_pandas(date_as_object=False)
    # As in the same table saved as CSV, a named index becomes a column.
    has_named_index = any(name is not None and name not in frame for name in frame.index.names)
    return frame.reset_index(allow_duplicates=True) if has_named_index else frame
