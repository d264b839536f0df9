"""The registry of course tables.

Each data set in `sources.toml` has a module of its name, with:

- `read_raw_data`, which takes the data set's files in the order of `sources.toml`;
- `TABLES`, the function that prepares each table from what `read_raw_data` returns;
- `simulate_raw_data`, which returns a substitute for the raw data, with its columns and main
  effects but none of its rows. Every parameter is set by hand, and all randomness comes from
  `RandomState`, whose stream is stable across NumPy versions.
"""

from importlib import import_module

import pandas as pd

from course_utils import paths
from course_utils.data.originals import DATA_SETS, list_originals

# The data sets that are simulated in this kernel. Only `setup()` fills it.
simulated_data_sets: set[str] = set()

_MODULES = {name: import_module(f"course_utils.data.{name}") for name in DATA_SETS}
# Table name -> its data set, and the function that prepares it.
TABLE_BUILDERS = {
    table: (data_set, prepare)
    for data_set, module in _MODULES.items()
    for table, prepare in module.TABLES.items()
}
TABLE_NAMES = (*TABLE_BUILDERS, "iris.csv")


def load_table(name: str) -> pd.DataFrame:
    """Return a new copy of the course table called `name`."""
    if name == "iris.csv":
        return pd.read_csv(paths.DATA / name)
    data_set, prepare = TABLE_BUILDERS[name]
    if data_set in simulated_data_sets:
        print(f"Practice data: {name} is simulated, so the numbers differ from the text.")
        return prepare(_MODULES[data_set].simulate_raw_data())
    files = [original.fetch_file() for original in list_originals([data_set])]
    return prepare(_MODULES[data_set].read_raw_data(*files))
