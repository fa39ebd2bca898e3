name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: make --keep-going test lint vet check-generated changelog-check

  packages:
    uses: ./.github/workflows/packages.yml

  acceptance:
    needs: packages
    name: ${{ matrix.package }} on ${{ matrix.cli }}
    strategy:
      fail-fast: false
      matrix:
        package: ${{ fromJSON(needs.packages.outputs.names) }}
        cli: [terraform, tofu]
    uses: ./.github/workflows/acceptance.yml
    with:
      package: ${{ matrix.package }}
      cli: ${{ matrix.cli }}

  # The servers that differ most from the usual ones. The others run weekly.
  versions:
    name: ${{ matrix.package }} ${{ matrix.version }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { package: postgresql, version: "14" }
          - { package: mysql, version: mariadb }
    uses: ./.github/workflows/acceptance.yml
    with:
      package: ${{ matrix.package }}
      version: ${{ matrix.version }}
