import pytest

from course_utils.data.r_sample import r_sample


@pytest.mark.parametrize(
    ("n_rows", "sample_size", "seed", "expected_prefix"),
    [
        (2385, 1669, 27, [2318, 200, 2083, 785, 530]),
        (10, 10, 123, [3, 8, 4, 7, 6, 1, 10, 9, 2, 5]),
        (1000, 900, 123, [288, 788, 409, 881, 937, 46, 525, 887, 548, 453]),
    ],
)
def test_r_sample_matches_r_output(n_rows, sample_size, seed, expected_prefix):
    rows = r_sample(n_rows, sample_size, seed=seed)
    assert len(rows) == sample_size
    assert (rows[: len(expected_prefix)] + 1).tolist() == expected_prefix


@pytest.mark.parametrize("n_rows", [0, 1, 2000])
def test_full_sample_is_permutation(n_rows):
    assert sorted(r_sample(n_rows, n_rows, seed=-5)) == list(range(n_rows))


@pytest.mark.parametrize(
    ("n_rows", "sample_size", "seed", "message"),
    [
        (10, 11, 1, "size.*n_rows=10.* 11"),
        (10, -1, 1, "size.*n_rows=10.* -1"),
        (15, 0.7 * 15, 1, "size.*whole number.*10.5"),
        (10, 5, None, "seed.*whole number.*None"),
    ],
)
def test_invalid_argument_raises_value_error(n_rows, sample_size, seed, message):
    with pytest.raises(ValueError, match=message):
        r_sample(n_rows, sample_size, seed=seed)
