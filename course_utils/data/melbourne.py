"""Sales of homes in Melbourne in 2016 and 2017.

The simulation has skewed prices that depend on size, type and location, and missing values.
"""

from functools import partial

import numpy as np
import pandas as pd

read_raw_data = partial(pd.read_csv, keep_default_na=False, na_values=[""])


def prepare_sales(raw: pd.DataFrame) -> pd.DataFrame:
    """Drop the saved row number and parse the day-first dates."""
    sales = raw.drop(columns="Unnamed: 0")
    return sales.assign(Date=pd.to_datetime(sales["Date"], format="%d/%m/%Y"))


def prepare_features(raw: pd.DataFrame) -> pd.DataFrame:
    """Drop outliers and identifying columns, and one-hot encode. Nothing is imputed."""
    sales = prepare_sales(raw)
    sales = sales[(sales["Price"] < 8_000_000) & (sales["YearBuilt"] != 1196)]
    sales = sales.assign(Month=sales["Date"].dt.month, Year=sales["Date"].dt.year)
    unused_columns = ["Suburb", "Address", "SellerG", "Postcode", "Bedroom2", "CouncilArea", "Date"]
    sales = sales.drop(columns=unused_columns).astype({"Month": "int64", "Year": "int64"})
    return pd.get_dummies(sales, dtype="int64").reset_index(drop=True)


TABLES = {"melb_data_prep.csv": prepare_features, "melb_data.csv": prepare_sales}


# The simulation

ROW_COUNT = 18_000
SUBURB_COUNT = 300

# Region -> proportion of suburbs, bearing in degrees, median km from the centre, price factor.
REGIONS = {
    "Southern Metropolitan": (0.33, 150, 9, 1.5),
    "Northern Metropolitan": (0.28, 0, 8, 0.9),
    "Western Metropolitan": (0.21, 280, 10, 0.85),
    "Eastern Metropolitan": (0.11, 80, 14, 1.15),
    "South-Eastern Metropolitan": (0.04, 135, 24, 1.1),
    "Eastern Victoria": (0.01, 105, 34, 0.95),
    "Northern Victoria": (0.01, 10, 33, 0.8),
    "Western Victoria": (0.01, 290, 31, 0.6),
}
# Columns that are missing together, and the proportion of rows in which they are.
MISSING_RATES = [
    (["Bedroom2", "Bathroom", "Car", "Lattitude", "Longtitude"], 0.2),
    (["Landsize"], 0.25),
    (["BuildingArea", "YearBuilt"], 0.5),
    (["CouncilArea"], 0.3),
]


def _simulate_suburbs(rng: np.random.RandomState) -> pd.DataFrame:
    """Return each suburb's position, and a price level with noise that neighbours do not share."""
    proportions, bearings, distances, factors = np.array(list(REGIONS.values())).T
    region = np.repeat(
        np.arange(len(REGIONS)), (proportions * SUBURB_COUNT).round().astype("int64")
    )
    distance = (distances[region] * rng.lognormal(0, 0.4, SUBURB_COUNT)).round(1)
    bearing = np.radians(rng.normal(bearings[region], 25))
    popularity = rng.gamma(2, size=SUBURB_COUNT)
    return pd.DataFrame(
        {
            "region": np.array(list(REGIONS))[region],
            "distance": distance,
            "north": distance * np.cos(bearing),
            "east": distance * np.sin(bearing),
            "price_level": factors[region] * rng.lognormal(-0.03 * distance, 0.15),
            "probability": popularity / popularity.sum(),
            "homes": rng.randint(500, 20_000, SUBURB_COUNT).astype(float),
        }
    )


def simulate_raw_data() -> pd.DataFrame:
    rng = np.random.RandomState(1234)
    suburbs = _simulate_suburbs(rng)
    suburb = rng.choice(SUBURB_COUNT, ROW_COUNT, p=suburbs["probability"])
    suburb[: ROW_COUNT * 2 // 3].sort()  # Partly sorted, so folds that are not shuffled differ.
    location = suburbs.loc[suburb].reset_index(drop=True)
    north, east = rng.normal(location[["north", "east"]], 0.3).T

    # 0 is a house, 1 a townhouse and 2 a unit. Townhouses overlap both other types in size.
    home_type = rng.choice(3, ROW_COUNT, p=[0.65, 0.11, 0.24])
    rooms = np.array([2, 2, 1])[home_type] + rng.binomial(3, np.array([0.42, 0.3, 0.28])[home_type])
    area = (42 * rooms * rng.lognormal(0, 0.25, ROW_COUNT)).round()
    land = np.array([480, 240, 130])[home_type] * rng.lognormal(
        0, np.array([0.65, 0.35, 0.7])[home_type]
    )
    price = (
        85_000
        * area**0.5
        * land**0.06
        * location["price_level"]
        * np.array([1, 0.85, 0.65])[home_type]
    )
    # Every price has multiplicative noise, and 10% of the sales also have an auction premium.
    auction_premium = (rng.rand(ROW_COUNT) < 0.1) * rng.uniform(0, 0.8, ROW_COUNT)
    price *= rng.lognormal(auction_premium, 0.11)
    # Some one-room listings are tiny student flats, which no feature identifies.
    is_tiny = (rooms == 1) & (rng.rand(ROW_COUNT) < 0.04)
    price[is_tiny] *= 0.35
    area[is_tiny] = np.nan
    # 4% of the townhouses have a land size of 0. Only those are easy to classify.
    land[(home_type == 1) & (rng.rand(ROW_COUNT) < 0.04)] = 0
    saturdays = pd.date_range("2016-02-06", "2017-09-23", freq="7D").strftime("%d/%m/%Y")

    sales = pd.DataFrame(
        {
            "Unnamed: 0": np.arange(ROW_COUNT),
            "Suburb": [f"Suburb {number}" for number in suburb],
            "Address": [f"Lot {number}" for number in range(ROW_COUNT)],
            "Rooms": rooms,
            "Type": np.array(["h", "t", "u"])[home_type],
            "Price": price.round(-3),
            "Method": rng.choice(
                ["S", "SP", "PI", "VB", "SA"], ROW_COUNT, p=[0.6, 0.15, 0.14, 0.1, 0.01]
            ),
            "SellerG": [f"Agency {number}" for number in rng.randint(1, 40, ROW_COUNT)],
            "Date": rng.choice(saturdays, ROW_COUNT),
            "Distance": location["distance"],
            "Postcode": 3000.0 + suburb,
            "Bedroom2": rooms.astype(float),
            "Bathroom": 1.0 + rng.binomial(rooms - 1, 0.3),
            "Car": rng.binomial(4, 0.4, ROW_COUNT).astype(float),
            "Landsize": land.round(),
            "BuildingArea": area,
            "YearBuilt": (2017 - rng.gamma(2, np.array([28, 8, 18])[home_type]))
            .clip(min=1850)
            .round(),
            "CouncilArea": [f"Council {number // 10}" for number in suburb],
            "Lattitude": (-37.81 + north / 111).round(4),
            "Longtitude": (144.96 + east / 88).round(4),
            "Regionname": location["region"],
            "Propertycount": location["homes"],
        }
    )
    for columns, missing_rate in MISSING_RATES:
        sales.loc[rng.rand(ROW_COUNT) < missing_rate, columns] = np.nan
    return sales
