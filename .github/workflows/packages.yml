name: Packages

on:
  workflow_call:
    outputs:
      names:
        description: Each service, and "provider" for the tests that span services, as a JSON list.
        value: ${{ jobs.list.outputs.names }}

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: list
        working-directory: internal/service
        run: echo "names=$(jq --compact-output --null-input '$ARGS.positional' --args -- provider *)" >> "$GITHUB_OUTPUT"
