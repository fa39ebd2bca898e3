// Package released builds the last release of the provider from the repository's history.
package released

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// Commit is the last release. RELEASING.md says when to move it.
const Commit = "e17da3c3beaf3322f7d99ca7c12c9ca7419acc4a"

// Provider returns the path of that commit's binary, which it builds the first time.
func Provider(ctx context.Context) (string, error) {
	prefix, err := sandbox.Install(ctx, "provider-"+Commit, func(prefix string) error {
		source := filepath.Join(prefix, "source")
		if err := os.MkdirAll(source, 0o755); err != nil {
			return err
		}
		defer os.RemoveAll(source)
		if err := extract(ctx, source); err != nil {
			return fmt.Errorf("this clone must have the released commit %s (try git fetch --unshallow): %w", Commit, err)
		}
		build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", filepath.Join(prefix, cli.BinaryName), ".")
		build.Dir = source
		return sandbox.Run(build)
	})
	return filepath.Join(prefix, cli.BinaryName), err
}

func extract(ctx context.Context, dir string) error {
	// From a subdirectory, git would archive only that.
	root, err := exec.CommandContext(ctx, "git", "rev-parse", "--show-toplevel").Output()
	if err != nil {
		return err
	}
	archive := filepath.Join(dir, "source.tar")
	export := exec.CommandContext(ctx, "git", "-C", strings.TrimSpace(string(root)), "archive", "-o", archive, Commit)
	if err := sandbox.Run(export); err != nil {
		return err
	}
	return sandbox.Run(exec.CommandContext(ctx, "tar", "-xf", archive, "-C", dir))
}
