package acctest

import (
	"os"
	"path/filepath"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// ParallelismVariable replaces the CLI's default parallelism in every test.
const ParallelismVariable = "DATATIER_TEST_PARALLELISM"

// terraform-plugin-testing has no setting for parallelism, and spells out the default, which would win over a variable.
const parallelismScript = `#!/bin/sh
for argument do
	shift
	[ "$argument" = -parallelism=10 ] && argument=-parallelism=$` + ParallelismVariable + `
	set -- "$@" "$argument"
done
exec "$0.real" "$@"
`

// cliForSteps returns the program itself, or if ParallelismVariable is set, a script that runs it.
func cliForSteps(box *sandbox.Sandbox, program string) (string, error) {
	if os.Getenv(ParallelismVariable) == "" {
		return program, nil
	}
	dir, err := box.Dir("cli")
	if err != nil {
		return "", err
	}
	script := filepath.Join(dir, filepath.Base(program))
	if err := os.Symlink(program, script+".real"); err != nil {
		return "", err
	}
	return script, os.WriteFile(script, []byte(parallelismScript), 0o700)
}

// setParallelism is for a workspace's variables. A flag that a test gives wins over them.
func setParallelism(variables map[string]string) {
	if parallelism := os.Getenv(ParallelismVariable); parallelism != "" {
		for _, subcommand := range []string{"plan", "apply", "destroy"} {
			variables["TF_CLI_ARGS_"+subcommand] = "-parallelism=" + parallelism
		}
	}
}
