name: Other server versions, and races

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  acceptance:
    name: ${{ matrix.package }} ${{ matrix.version }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { package: postgresql, version: "16" }
          - { package: mysql, version: "8.0" }
          - { package: mysql, version: "9.6" }
          - { package: mongodb, version: "7.0" }
          - { package: rabbitmq, version: "3.13" }
          - { package: valkey, version: redis-7.2 }
          - { package: valkey, version: redis-8 }
    uses: ./.github/workflows/acceptance.yml
    with:
      package: ${{ matrix.package }}
      version: ${{ matrix.version }}

  packages:
    uses: ./.github/workflows/packages.yml

  race:
    needs: packages
    name: ${{ matrix.package }} race
    strategy:
      fail-fast: false
      matrix:
        package: ${{ fromJSON(needs.packages.outputs.names) }}
    uses: ./.github/workflows/acceptance.yml
    with:
      package: ${{ matrix.package }}
      race: true
