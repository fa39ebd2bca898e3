package provider_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/fleet"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tunnel"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	box = &sandbox.Sandbox{}

	// built is the real binary, with every service.
	built = sync.OnceValues(func() (string, error) {
		dir, err := box.Dir("provider")
		if err != nil {
			return "", err
		}
		binary := filepath.Join(dir, cli.BinaryName)
		return binary, sandbox.Run(exec.Command("go", "build", "-o", binary, root))
	})

	// servers are shared by the tests that apply to several services, each under names of its own.
	servers = sync.OnceValue(func() []fleet.Server { return fleet.Start(context.Background(), box, fleet.Services()) })
)

func TestMain(m *testing.M) { acctest.Main(m, box) }

func newWorkspace(t *testing.T, program sandbox.Program) *acctest.Workspace {
	t.Helper()
	acctest.PreCheck(t)
	binary, err := built()
	acctest.Must(t, err)
	return acctest.NewWorkspace(t, program, binary)
}

func useFleet(t *testing.T, workspace *acctest.Workspace) {
	t.Helper()
	for _, server := range servers() {
		acctest.Must(t, server.Err)
		workspace.Env[server.Variable(names.DefaultServer, names.SettingURL)] = server.URL
	}
}

func copyFiles(t *testing.T, pattern, into string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if acctest.Must(t, err); len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	acctest.Must(t, os.MkdirAll(into, 0o755))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		acctest.Must(t, err)
		acctest.Must(t, os.WriteFile(filepath.Join(into, filepath.Base(path)), content, 0o600))
	}
}

// Each example is a module of its own, so that it must stand alone and one run validates all.
func TestAccExamples_validate(t *testing.T) {
	t.Parallel()
	workspace := newWorkspace(t, cli.Terraform)
	examples, err := filepath.Glob(filepath.Join(root, "examples", "*", names.Provider+"_*"))
	acctest.Must(t, err)
	var modules strings.Builder
	for _, example := range examples {
		kind, name := filepath.Base(filepath.Dir(example)), filepath.Base(example)
		module := kind + "_" + name
		copyFiles(t, filepath.Join("examples", kind, name, "*.tf"), filepath.Join(workspace.Dir, module))
		acctest.Must(t, workspace.Write(filepath.Join(module, "versions.tf"), cli.Requirements))
		variables := variablesOf(t, filepath.Join(workspace.Dir, module))
		fmt.Fprintf(&modules, "module %q {\n source = \"./%[1]s\"\n%s}\n", module, variables)
	}
	workspace.Config(modules.String() + "resource \"terraform_data\" \"unknown\" {}\n").Succeed("get")
	workspace.Succeed("validate")

	workspace = newWorkspace(t, cli.Terraform)
	acctest.Must(t, os.Remove(filepath.Join(workspace.Dir, "versions.tf")))
	copyFiles(t, "examples/provider/*.tf", workspace.Dir)
	workspace.Succeed("validate")
}

// variablesOf gives each of a module's variables an unknown value, as validation does for a root module's.
func variablesOf(t *testing.T, module string) (arguments string) {
	for _, name := range variableNames(t, module) {
		arguments += " " + name + " = terraform_data.unknown.output\n"
	}
	return arguments
}

func variableNames(t *testing.T, module string) (declared []string) {
	paths, err := filepath.Glob(filepath.Join(module, "*.tf"))
	acctest.Must(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		acctest.Must(t, err)
		for line := range strings.Lines(string(content)) {
			var name string
			if _, err := fmt.Sscanf(line, "variable %q", &name); err == nil {
				declared = append(declared, name)
			}
		}
	}
	return declared
}

// The demo is applied to all services in one run. On OpenTofu, PostgreSQL is reached through OpenSSH's own sshd.
func TestAccExamples_demoAppliesOnBothCLIs(t *testing.T) {
	t.Parallel()
	for _, program := range []sandbox.Program{cli.Terraform, cli.OpenTofu} {
		workspace := newWorkspace(t, program)
		copyFiles(t, "examples/demo/*.tf", workspace.Dir)
		workspace.Env["TF_VAR_password"] = acctest.Password
		useFleet(t, workspace)
		for _, server := range servers() {
			if server.Service.Service == names.PostgreSQL && program.Name == cli.OpenTofu.Name {
				workspace.Config(throughOpenSSH(t, server))
			}
		}

		workspace.Apply()
		workspace.Settled()
		if strings.Contains(workspace.Read("terraform.tfstate"), "it's a") {
			t.Errorf("%s: the password is in the state", program.Name)
		}
		expectExport(t, workspace, program)
		// Were anything left behind, the next CLI's apply would find that it already exists.
		workspace.Destroy()
	}
}

// expectExport runs the binary's export on all the services at once, and plans what it wrote.
func expectExport(t *testing.T, applied *acctest.Workspace, program sandbox.Program) {
	t.Helper()
	binary, err := built()
	acctest.Must(t, err)
	workspace := newWorkspace(t, program)
	useFleet(t, workspace)
	acctest.Must(t, os.Remove(filepath.Join(workspace.Dir, "versions.tf")))
	export := exec.Command(binary, "export", "-out", workspace.Dir, "-prefix", "shop")
	export.Env = applied.Command(t.Context()).Env
	acctest.Must(t, sandbox.Run(export))

	for _, name := range variableNames(t, workspace.Dir) {
		workspace.Env["TF_VAR_"+name] = acctest.Password
	}
	workspace.Succeed("plan").Says(`Plan: \d\d+ to import, 0 to add, \d to change, 0 to destroy`)
}

func throughOpenSSH(t *testing.T, server fleet.Server) string {
	address, err := url.Parse(server.URL)
	acctest.Must(t, err)
	access, err := tunnel.StartOpenSSH(t.Context(), acctest.Sandbox(t), address.Host)
	acctest.Must(t, err)
	return fmt.Sprintf("provider \"datatier\" {\n%s {\n%s}\n}\n", server.Name, access.Block())
}
