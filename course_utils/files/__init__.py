"""Read a user's file into a DataFrame, in three stages.

1. Parse: after `format_detection`, `delimited_text` or `workbook` returns a `Grid` of strings.
   `parquet` returns a typed DataFrame.
2. Locate the header and the data rows: `table_detection`.
3. Convert the columns: `type_inference`, with `column`, `number_columns`, `date_columns` and
   `label_columns`. Then `total_rows` and `saved_index` drop totals and row numbers.

All stages share `grid`, `options` and the patterns in `number_formats`.
"""
