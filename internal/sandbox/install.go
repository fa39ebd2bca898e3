package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// CacheVariable names the directory that installed programs are kept in.
const CacheVariable = "DATATIER_SANDBOX_CACHE"

// Program is an executable that conda-forge packages.
type Program struct {
	// Name is the executable's.
	Name string
	// Package and Version pin what is installed when PATH has nothing suitable.
	Package, Version string
	// VersionFlag makes the program print its version. Without it, PATH is not searched.
	VersionFlag string
	// Suitable judges what it printed. By default the first two numbers must be Version's.
	Suitable func(output string) bool
}

// Locate returns the path of a suitable copy on PATH, or else of the pinned
// package's, which it installs if it must.
func (p Program) Locate(ctx context.Context) (string, error) {
	if path, ok := p.OnPath(ctx); ok {
		return path, nil
	}
	prefix, err := Install(ctx, p.Package+"-"+p.Version, func(prefix string) error {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return fmt.Errorf("%s %s is not on PATH: install it, "+
				"or install micromamba (https://mamba.readthedocs.io), which can fetch it", p.Name, p.Version)
		}
		return Run(exec.CommandContext(ctx, micromamba, "create", "--yes", "--quiet", "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", p.Package+"="+p.Version))
	})
	return filepath.Join(prefix, "bin", p.Name), err
}

// OnPath returns the path of a suitable copy on PATH, with links resolved so
// that its sibling programs are beside it.
func (p Program) OnPath(ctx context.Context) (string, bool) {
	path, err := exec.LookPath(p.Name)
	if err != nil || p.VersionFlag == "" {
		return "", false
	}
	command := exec.CommandContext(ctx, path, p.VersionFlag)
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	output, err := command.Output()
	if err != nil || !p.suits(string(output)) {
		return "", false
	}
	path, err = filepath.EvalSymlinks(path)
	return path, err == nil
}

func (p Program) suits(output string) bool {
	if p.Suitable != nil {
		return p.Suitable(output)
	}
	return MinorVersion(output) == MinorVersion(p.Version)
}

// MinorVersion returns the first two numbers of the first version in text, such as "8.4".
func MinorVersion(text string) string {
	return regexp.MustCompile(`\d+\.\d+`).FindString(text)
}

// Pinned returns the pinned version that a short one such as "14" or "8.0" stands
// for. Any other is returned as it is, for conda-forge to resolve.
func Pinned(version string, pins ...string) string {
	for _, pin := range pins {
		if strings.HasPrefix(pin+".", version+".") {
			return pin
		}
	}
	return version
}

// Install returns the cache's directory of that name, which fill creates the
// first time. Installs take turns, also across processes.
func Install(ctx context.Context, name string, fill func(prefix string) error) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, name)
	marker := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return prefix, nil
	}

	lock := flock.New(filepath.Join(cache, ".lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(marker); err == nil {
		return prefix, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	if err := fill(prefix); err != nil {
		return "", err
	}
	return prefix, os.WriteFile(marker, nil, 0o644)
}

// cacheDir is outside root's home, because PostgreSQL refuses to run as root
// and its stand-in user must read the programs.
func cacheDir() (string, error) {
	dir := os.Getenv(CacheVariable)
	if dir == "" {
		parent := "/var/cache"
		if os.Geteuid() != 0 {
			var err error
			if parent, err = os.UserCacheDir(); err != nil {
				return "", err
			}
		}
		dir = filepath.Join(parent, "datatier-sandbox")
	}
	return dir, os.MkdirAll(dir, 0o755)
}
