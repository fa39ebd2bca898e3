name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          # What is signed is built from source alone.
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - name: Take the notes from the changelog
        run: go run ./internal/generate/changelog notes "$GITHUB_REF_NAME" > "$RUNNER_TEMP/notes.md"
      - run: make dist
      - name: Sign the checksums
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        run: |
          GNUPGHOME=$(mktemp -d)
          export GNUPGHOME
          trap 'rm -rf "$GNUPGHOME"' EXIT
          checksums="dist/terraform-provider-datatier_${GITHUB_REF_NAME#v}_SHA256SUMS"
          gpg --batch --import <<< "$GPG_PRIVATE_KEY"
          gpg --batch --pinentry-mode loopback --passphrase-fd 0 --detach-sign "$checksums" <<< "$GPG_PASSPHRASE"
          gpg --batch --verify "$checksums.sig" "$checksums"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" dist/terraform-provider-datatier_*
          --verify-tag --title "$GITHUB_REF_NAME" --notes-file "$RUNNER_TEMP/notes.md"
