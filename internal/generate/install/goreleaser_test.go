package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tools"
)

// TestAccDist is here because a packaged binary must have the name and the version of an installed one.
func TestAccDist(t *testing.T) {
	acctest.PreCheck(t)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := standIn(t)
	for _, name := range []string{".goreleaser.yml", ".gitignore", "LICENSE", "terraform-registry-manifest.json"} {
		content, err := os.ReadFile(filepath.Join("..", "..", "..", name))
		acctest.Must(t, err)
		content = regexp.MustCompile(`targets: \[.*\]`).ReplaceAll(content, []byte("targets: ["+platform+"]"))
		acctest.Must(t, os.WriteFile(filepath.Join(root, name), content, 0o644))
	}
	git := func(commands ...string) {
		for _, command := range commands {
			_, err := release.Git(root, strings.Fields("-c user.name=Test -c user.email=test@example.com "+command)...)
			acctest.Must(t, err)
		}
	}

	git("init", "add .", "commit -m first")
	expectDist(t, root, release.First, release.First+"+dev")
	git("remote add origin https://example.com/datatier/standin.git", "tag --annotate -m release v1.2.3")
	if first, again := expectDist(t, root, "1.2.3", "1.2.3"), expectDist(t, root, "1.2.3", "1.2.3"); first != again {
		t.Errorf("the same source gave the checksums\n%sand\n%s", first, again)
	}
	git("commit --allow-empty -m second")
	expectDist(t, root, "1.2.3", "1.2.3+dev")
}

// expectDist does what make dist does, and returns the checksums.
func expectDist(t *testing.T, root, version, reported string) string {
	t.Helper()
	goreleaser, err := tools.Locate(t.Context(), "goreleaser")
	acctest.Must(t, err)
	command := exec.Command(goreleaser, "release", "--snapshot", "--clean")
	command.Dir = root
	acctest.Must(t, sandbox.Run(command))

	stem := filepath.Join(root, "dist", "terraform-provider-datatier_")
	prefix := stem + version + "_"
	checksums, archive, manifest := prefix+"SHA256SUMS", prefix+platform+".zip", prefix+"manifest.json"
	published, err := filepath.Glob(stem + "*")
	if err != nil || !slices.Equal(published, []string{checksums, archive, manifest}) {
		t.Fatalf("dist holds %q, %v", published, err)
	}
	var want string
	for _, path := range []string{archive, manifest} {
		content, err := os.ReadFile(path)
		acctest.Must(t, err)
		want += fmt.Sprintf("%x  %s\n", sha256.Sum256(content), filepath.Base(path))
	}
	if got, err := os.ReadFile(checksums); err != nil || string(got) != want {
		t.Errorf("the checksums are %q, %v; want %q", got, err, want)
	}

	files, err := zip.OpenReader(archive)
	acctest.Must(t, err)
	defer files.Close()
	unpacked := t.TempDir()
	acctest.Must(t, os.CopyFS(unpacked, files))
	if _, err := os.Stat(filepath.Join(unpacked, "LICENSE")); err != nil || len(files.File) != 2 {
		t.Errorf("the zip has %d files, want the licence and the binary: %v", len(files.File), err)
	}
	expectVersion(t, filepath.Join(unpacked, "terraform-provider-datatier_v"+version), reported)
	return want
}
