// Command docs writes docs/ and the schema snapshot. Its arguments are the
// provider's binary, and then the command that runs tfplugindocs.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/datatier/terraform-provider-datatier/internal/generate/snapshot"
	"github.com/datatier/terraform-provider-datatier/internal/provider"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/names"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: docs <provider binary> <tfplugindocs command>")
	}
	if err := generate(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context, binary string, tfplugindocs []string) error {
	if err := updateSnapshot(ctx); err != nil {
		return err
	}

	box := &sandbox.Sandbox{}
	defer box.Close()
	schemaFile, err := exportSchema(ctx, box, binary)
	if err != nil {
		return err
	}
	arguments := append(tfplugindocs[1:], "generate", "--provider-name", names.Provider, "--providers-schema", schemaFile)
	if err := sandbox.Run(exec.CommandContext(ctx, tfplugindocs[0], arguments...)); err != nil {
		return err
	}
	return groupByService()
}

func updateSnapshot(ctx context.Context) error {
	taken, err := snapshot.Take(ctx, provider.New(""), provider.ServicePackages())
	if err != nil {
		return err
	}
	if err := taken.Check("."); err != nil {
		return err
	}
	return taken.Write(".")
}

// exportSchema asks Terraform, because OpenTofu's schema has no actions, list resources or identities.
func exportSchema(ctx context.Context, box *sandbox.Sandbox, binary string) (string, error) {
	terraform, err := cli.Terraform.Locate(ctx)
	if err != nil {
		return "", err
	}
	dir, err := box.Dir("docs")
	if err != nil {
		return "", err
	}
	if binary, err = filepath.Abs(binary); err != nil {
		return "", err
	}
	workspace, err := cli.NewWorkspace(dir, terraform, binary)
	if err != nil {
		return "", err
	}
	if err := workspace.Write("main.tf", cli.Requirements); err != nil {
		return "", err
	}
	exported, err := workspace.Command(ctx, "providers", "schema", "-json").Output()
	if err != nil {
		return "", fmt.Errorf("exporting the schema: %w", err)
	}
	if err := json.Unmarshal(exported, &tfjson.ProviderSchemas{}); err != nil {
		return "", fmt.Errorf("exporting the schema: %w", err)
	}
	// tfplugindocs looks for the provider under its bare name.
	renamed := strings.Replace(string(exported), names.ProviderAddress, names.Provider, 1)
	return filepath.Join(dir, "schema.json"), workspace.Write("schema.json", renamed)
}

// groupByService sets each page's subcategory, which tfplugindocs takes only from a template per page.
func groupByService() error {
	for _, service := range provider.ServicePackages() {
		pages, err := filepath.Glob(filepath.Join("docs", "*", service.Name+"_*.md"))
		if err != nil {
			return err
		}
		for _, page := range pages {
			content, err := os.ReadFile(page)
			if err != nil {
				return err
			}
			content = bytes.Replace(content, []byte(`subcategory: ""`), fmt.Appendf(nil, "subcategory: %q", service.Title()), 1)
			content = bytes.Replace(content, []byte(` - `+names.Provider+`"`), fmt.Appendf(nil, ` - %s"`, service.Title()), 1)
			if err := os.WriteFile(page, content, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
