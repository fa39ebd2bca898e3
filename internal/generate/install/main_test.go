package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// standIn is a checkout whose program only prints its version.
func standIn(t *testing.T) string {
	root := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":              "module example.com/standin\n",
		"main.go":             "package main\n\nvar version = \"unset\"\n\nfunc main() { print(version) }\n",
		release.ChangelogFile: "# Changelog\n",
	} {
		acctest.Must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

func expectVersion(t *testing.T, binary, want string) {
	t.Helper()
	if got, err := exec.Command(binary).CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("%s says %q, %v; want %q", binary, got, err, want)
	}
}

func TestAccInstall_initFindsIt(t *testing.T) {
	acctest.PreCheck(t)
	root, home := standIn(t), t.TempDir()
	for range 2 {
		acctest.Must(t, install(root, filepath.Join(home, ".terraform.d", "plugins")))
	}

	for _, program := range []sandbox.Program{cli.Terraform, cli.OpenTofu} {
		executable, err := program.Locate(t.Context())
		acctest.Must(t, err)
		dir := t.TempDir()
		config := "terraform {\n  required_providers {\n    datatier = { source = \"datatier/datatier\" }\n  }\n}\n"
		acctest.Must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o644))
		command := exec.Command(executable, "init")
		command.Dir, command.Env = dir, []string{"HOME=" + home, "CHECKPOINT_DISABLE=1"}
		acctest.Must(t, sandbox.Run(command))

		versions := filepath.Join(dir, ".terraform", "providers", "*", "datatier", "datatier")
		installed, err := filepath.Glob(filepath.Join(versions, "0.1.0", platform, "*"))
		if err != nil || len(installed) != 1 {
			t.Fatalf("%s installed %v, %v", program.Name, installed, err)
		}
		expectVersion(t, installed[0], "0.1.0+dev")
	}
}
