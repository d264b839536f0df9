name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-26-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/cache@v6
        with:
          path: data/raw
          key: originals-${{ hashFiles('data/sources.toml') }}
      - name: With the originals
        run: python start.py test --require-originals --heavy -m "not heavy"
      - name: Offline, on practice data
        run: python start.py test --heavy -m "not heavy"
        env:
          COURSE_OFFLINE: "1"
          COURSE_DATA_DIR: ${{ runner.temp }}/no-data

  heavy:
    name: Lint, types and heavy tests
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # Some tests unpack earlier releases.
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/cache@v6
        with:
          path: data/raw
          key: originals-${{ hashFiles('data/sources.toml') }}
      - run: python start.py data
      - run: .ci/run
