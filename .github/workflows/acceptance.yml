name: Acceptance tests

on:
  workflow_call:
    inputs:
      package:
        description: A service, or "provider" for the tests that span services.
        type: string
        required: true
      version:
        description: The server's version, if not the usual one.
        type: string
        default: ""
      cli:
        description: terraform or tofu.
        type: string
        default: terraform
      race:
        description: Whether to run under the race detector.
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          # The upgrade tests build the last release from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: make testacc PKG="$PACKAGE" CLI="$PROGRAM" RACE="$RACE" ${SERVER_VERSION:+VERSION="$SERVER_VERSION"}
        env:
          PACKAGE: ${{ inputs.package }}
          RACE: ${{ inputs.race && '1' || '' }}
          PROGRAM: ${{ inputs.cli }}
          SERVER_VERSION: ${{ inputs.version }}
