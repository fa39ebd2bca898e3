# What the registries ask of a release, but the signature. `make dist` runs it, and publishes nothing.
version: 2
project_name: terraform-provider-datatier

snapshot:
  # The last tag's version: init would pass over a pre-release.
  version_template: '{{ if eq .Tag "v0.0.0" }}0.1.0{{ else }}{{ trimprefix .Tag "v" }}{{ end }}'

builds:
  - id: provider
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    targets: [darwin_amd64, darwin_arm64, linux_amd64, linux_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}{{ if ne .Summary .Tag }}+dev{{ end }}"]
    # Files have the commit's date, so that the same source gives the same checksums.
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: cp terraform-registry-manifest.json dist/{{ .ProjectName }}_{{ .Version }}_manifest.json

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - src: LICENSE
        info: { mode: 0644, mtime: "{{ .CommitDate }}" }

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files:
    - glob: dist/*_manifest.json

# The release workflow signs and publishes, with the notes from CHANGELOG.md.
release:
  disable: true
