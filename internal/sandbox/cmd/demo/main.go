// Command demo applies examples/demo to servers that it starts, shows four of the
// provider's promises, and cleans up. Its argument is the provider's binary.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/fleet"
	"github.com/datatier/terraform-provider-datatier/names"
)

const exampleDir = "examples/demo"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: demo <provider binary>")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(binary string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	box := &sandbox.Sandbox{}
	defer box.Close()

	workspace, err := newWorkspace(ctx, box, binary)
	if err != nil {
		return err
	}
	heading("Starting servers on loopback. The first run installs them, which takes a few minutes")
	files := []string{"versions.tf", "variables.tf"}
	for _, server := range fleet.Start(ctx, box, fleet.Services()) {
		if server.Err != nil {
			reason, _, _ := strings.Cut(server.Err.Error(), "\n")
			fmt.Printf("  %-10s left out: %s\n", server.Display, reason)
			continue
		}
		fmt.Printf("  %-10s up\n", server.Display)
		workspace.Env[server.Variable(names.DefaultServer, names.SettingURL)] = server.URL
		files = append(files, server.Name+".tf")
	}
	for _, name := range files {
		content, err := os.ReadFile(filepath.Join(exampleDir, name))
		if err = errors.Join(err, workspace.Write(name, string(content))); err != nil {
			return err
		}
	}
	workspace.Env["TF_VAR_password"] = rand.Text()
	return tour(ctx, workspace)
}

// newWorkspace takes any CLI on PATH that has write-only attributes, before it installs one.
func newWorkspace(ctx context.Context, box *sandbox.Sandbox, binary string) (*cli.Workspace, error) {
	terraform := cli.Terraform
	terraform.Suitable = cli.OpenTofu.Suitable
	program, found := terraform.OnPath(ctx)
	if !found {
		program, found = cli.OpenTofu.OnPath(ctx)
	}
	if !found {
		var err error
		if program, err = terraform.Locate(ctx); err != nil {
			return nil, err
		}
	}
	binary, err := filepath.Abs(binary)
	if err != nil {
		return nil, err
	}
	dir, err := box.Dir("demo")
	if err != nil {
		return nil, err
	}
	return cli.NewWorkspace(dir, program, binary)
}

func heading(text string) {
	fmt.Printf("\n== %s\n", text)
}
