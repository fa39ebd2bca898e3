// Package cli drives the real Terraform or OpenTofu against a provider binary.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// The two CLIs, in versions that the tests can use.
var (
	Terraform = sandbox.Program{
		Name: "terraform", Package: "terraform", Version: "1.15.5", VersionFlag: "version", Suitable: AtLeast("1.14"),
	}
	OpenTofu = sandbox.Program{
		Name: "tofu", Package: "opentofu", Version: "1.11.5", VersionFlag: "version", Suitable: AtLeast("1.11"),
	}
)

// BinaryName is what the CLIs expect a provider's executable to be called.
const BinaryName = "terraform-provider-" + names.Provider

// Requirements is the block that points a configuration at the provider.
const Requirements = `terraform {
  required_providers {
    datatier = {
      source = "` + names.ProviderAddress + `"
    }
  }
}
`

// NoPluginTLS is the variable that has a CLI talk to its providers in the clear, over their private sockets.
const NoPluginTLS = "TF_DISABLE_PLUGIN_TLS"

const interruptGrace = 30 * time.Second

// AtLeast accepts a program of that version or a later one.
func AtLeast(minimum string) func(output string) bool {
	return func(output string) bool {
		found, err := version.NewVersion(sandbox.MinorVersion(output))
		return err == nil && found.GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
	}
}

// Workspace is a directory with a configuration and its state. It needs no init.
type Workspace struct {
	Dir string
	// Env holds the variables of each command. It starts without any that could name a real server.
	Env map[string]string

	program string
}

// NewWorkspace makes dir a workspace in which the CLI at program runs the provider at binary.
func NewWorkspace(dir, program, binary string) (*Workspace, error) {
	workspace := &Workspace{Dir: dir, program: program, Env: map[string]string{}}
	if err := workspace.UseProvider(binary); err != nil {
		return nil, err
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if !IsForeign(name) {
			workspace.Env[name] = value
		}
	}
	workspace.Env["CHECKPOINT_DISABLE"] = "1"
	// Making the keys for each start of the provider would be a third of a short command's time.
	workspace.Env[NoPluginTLS] = "1"
	workspace.Env["TF_IN_AUTOMATION"] = "1"
	workspace.Env["TF_INPUT"] = "0"
	workspace.Env["TF_CLI_CONFIG_FILE"] = filepath.Join(dir, ".cli.tfrc")
	const overrides = "provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n"
	return workspace, workspace.Write(".cli.tfrc", fmt.Sprintf(overrides, names.ProviderAddress, workspace.plugins()))
}

// UseProvider has the commands that follow run the provider at binary.
func (w *Workspace) UseProvider(binary string) error {
	if err := os.RemoveAll(w.plugins()); err != nil {
		return err
	}
	if err := os.MkdirAll(w.plugins(), 0o755); err != nil {
		return err
	}
	return os.Symlink(binary, filepath.Join(w.plugins(), BinaryName))
}

func (w *Workspace) plugins() string { return filepath.Join(w.Dir, ".plugins") }

// IsForeign reports whether an environment variable could steer a CLI or the provider away from a sandbox.
func IsForeign(name string) bool {
	prefixes := []string{"DATATIER_", "TF_", "PG", "SSH_AUTH_SOCK"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Write replaces one file of the workspace.
func (w *Workspace) Write(name, content string) error {
	return os.WriteFile(filepath.Join(w.Dir, name), []byte(content), 0o600)
}

// Command prepares a command. Cancelling the context presses Ctrl-C.
func (w *Workspace) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, w.program, arguments...)
	command.Dir = w.Dir
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = interruptGrace
	for name, value := range w.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// Run runs a subcommand without colour, and returns all that it printed.
func (w *Workspace) Run(ctx context.Context, subcommand string, arguments ...string) (string, error) {
	arguments = slices.Concat(strings.Fields(subcommand), []string{"-no-color"}, arguments)
	output, err := w.Command(ctx, arguments...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w", filepath.Base(w.program), subcommand, err)
	}
	return string(output), err
}
