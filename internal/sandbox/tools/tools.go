// Package tools pins the project's tools, so that the provider's go.mod holds only what the provider and its
// tests need.
package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

const tfplugindocsVersion = "v0.25.0"

// Locate returns the path of a tool, which it installs first if it must.
func Locate(ctx context.Context, name string) (string, error) {
	switch name {
	case "golangci-lint":
		return sandbox.Program{Name: name, Package: name, Version: "2.12.2", VersionFlag: "version"}.Locate(ctx)
	case "actionlint":
		return sandbox.Program{Name: name, Package: name, Version: "1.7.12", VersionFlag: "-version"}.Locate(ctx)
	case "goreleaser":
		return sandbox.Program{Name: name, Package: name, Version: "2.11.2", VersionFlag: "--version"}.Locate(ctx)
	case "terraform":
		return cli.Terraform.Locate(ctx)
	case "tfplugindocs":
		prefix, err := sandbox.Install(ctx, name+"-"+tfplugindocsVersion, func(prefix string) error {
			const program = "github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs"
			install := exec.CommandContext(ctx, "go", "install", program+"@"+tfplugindocsVersion)
			install.Env = append(os.Environ(), "GOBIN="+prefix)
			return sandbox.Run(install)
		})
		return filepath.Join(prefix, name), err
	}
	return "", fmt.Errorf("there is no tool %q", name)
}
