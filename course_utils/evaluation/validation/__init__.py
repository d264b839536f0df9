"""All input validation, for `evaluate`, the interval functions and `threshold_table` alike.

`predictions.read_predictions` is the entry point for the truth and the predictions.
"""
