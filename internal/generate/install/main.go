// Command install builds the provider into this user's plugin directory. Run it in
// the root of the repository. Unlike a release, which GoReleaser packages, it needs only Go.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
	"github.com/datatier/terraform-provider-datatier/names"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

// registries are where Terraform and OpenTofu each look for a source address without a host.
var registries = []string{"registry.terraform.io", "registry.opentofu.org"}

func main() {
	log.SetFlags(0)
	plugins, err := pluginDir()
	if err != nil {
		log.Fatal(err)
	}
	if err := install(".", plugins); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Where an earlier build was used, remove this provider from .terraform.lock.hcl and run init again.")
}

// pluginDir is searched by both programs, unless their configuration has a provider_installation block.
func pluginDir() (string, error) {
	if runtime.GOOS == "windows" {
		appData, err := os.UserConfigDir()
		return filepath.Join(appData, "terraform.d", "plugins"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".terraform.d", "plugins"), err
}

func install(root, plugins string) error {
	changelog, err := release.ReadChangelog(root)
	if err != nil {
		return err
	}
	// The version in a path is never a pre-release, which init would pass over. Only the binary says that it is
	// not the release.
	version := cmp.Or(changelog.Latest(), release.First)
	reported := version
	described, err := release.Git(root, "describe", "--tags", "--dirty")
	if err != nil || described != release.Tag(version) {
		reported += "+dev"
	}
	name := "terraform-provider-" + names.Provider + "_" + release.Tag(version)
	if runtime.GOOS == "windows" {
		name += ".exe"
	}

	for _, registry := range registries {
		path := filepath.Join(plugins, registry, names.Provider, names.Provider, version, platform, name)
		build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+reported, "-o", path, ".")
		build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, output)
		}
		fmt.Println(path)
	}
	return nil
}
