version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - forcetypeassert
    - lll
    - misspell
    - noctx
    - nolintlint
    - revive
    - unconvert
    - wastedassign
  settings:
    depguard:
      rules:
        client:
          files: ["**/internal/client/**", "**/internal/conns/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform, desc: clients and conns are plain Go }
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/framework, desc: imports run one way }
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/conns, desc: imports run one way }
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/sweep, desc: imports run one way }
        frame:
          files: ["**/internal/framework/**", "**/internal/conns/**", "**/internal/provider/core/**", "**/internal/client/**", "!$test"]
          deny:
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/client/, desc: the frame knows no service and a client no other }
        product:
          files: ["**/internal/client/**", "**/internal/conns/**", "**/internal/framework/**", "**/internal/service/**", "**/internal/sweep/**", "!$test"]
          deny:
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/service, desc: only the provider imports a service }
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/provider, desc: imports run one way }
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/sandbox, desc: the binary links no test code }
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/acctest, desc: the binary links no test code }
        service:
          files: ["**/internal/service/**", "!$test"]
          deny:
            - { pkg: github.com/datatier/terraform-provider-datatier/internal/conns, desc: a service gets its client from the framework }
            - { pkg: github.com/hashicorp/terraform-plugin-sdk, desc: use wait.Waiter }
    errcheck:
      exclude-functions:
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      forbid:
        - { pattern: '^(fmt|log)\.Print', msg: log through tflog }
        - { pattern: '^time\.Sleep$', msg: wait for a condition }
    lll:
      line-length: 140
    staticcheck:
      # QF1008 would turn model.Notes.Get() into model.Get(), which says less.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    misspell:
      mode: restricted
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: "internal/(generate|sandbox/cmd)/", linters: [forbidigo] }
      # The loopback listeners and one-off commands of tests and generators have nothing to cancel.
      - { path: "internal/(sandbox|acctest|generate)/|_test\\.go", linters: [noctx] }
      # Test configurations are named testAcc<Thing>Config_<case>.
      - { path: "_test\\.go", linters: [revive], text: "var-naming|context-as-argument" }

formatters:
  enable: [gofmt, goimports]
  settings:
    golines: { max-len: 120, tab-len: 1, reformat-tags: false }
    goimports:
      local-prefixes: [github.com/datatier/terraform-provider-datatier]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
