// Package release holds what the commands that cut and package a release share:
// versions, the entries in .changelog, and the sections of CHANGELOG.md.
package release

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	// First is the version of the first release.
	First = "0.1.0"
	// ChangelogFile is in the root of the repository.
	ChangelogFile = "CHANGELOG.md"
)

var (
	versionForm = regexp.MustCompile(`^v?((?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2})$`)
	heading     = regexp.MustCompile(`(?m)^## (\d+\.\d+\.\d+) .*\n`)
)

// ParseVersion takes a version or its tag, and returns the version.
func ParseVersion(text string) (string, error) {
	match := versionForm.FindStringSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%q is not a version such as 1.2.3", text)
	}
	return match[1], nil
}

// Tag returns the name of a version's tag.
func Tag(version string) string { return "v" + version }

// Changelog is the text of CHANGELOG.md, which has the newest release first.
type Changelog string

// ReadChangelog reads the changelog of the repository at root.
func ReadChangelog(root string) (Changelog, error) {
	text, err := os.ReadFile(filepath.Join(root, ChangelogFile))
	return Changelog(strings.ReplaceAll(string(text), "\r\n", "\n")), err
}

// Latest returns the newest released version, or "" before the first.
func (c Changelog) Latest() string {
	if match := heading.FindStringSubmatch(string(c)); match != nil {
		return match[1]
	}
	return ""
}

// Notes returns a version's section without its heading.
func (c Changelog) Notes(version string) (string, error) {
	sections := heading.Split(string(c), -1)[1:]
	for index, match := range heading.FindAllStringSubmatch(string(c), -1) {
		if match[1] == version {
			return strings.TrimSpace(sections[index]) + "\n", nil
		}
	}
	return "", fmt.Errorf("%s has no release %s", ChangelogFile, version)
}

// With returns the changelog with a new release on top.
func (c Changelog) With(version string, date time.Time, notes string) Changelog {
	preamble := heading.Split(string(c), 2)[0]
	text := fmt.Sprintf("%s\n\n## %s (%s)\n\n%s\n\n%s",
		strings.TrimSpace(preamble), version, date.Format(time.DateOnly), strings.TrimSpace(notes), c[len(preamble):])
	return Changelog(strings.TrimSpace(text) + "\n")
}

// Git runs git in the repository at root, and returns what it printed.
func Git(root string, arguments ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.Command("git", arguments...)
	command.Dir, command.Stderr = root, &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", arguments[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(output)), nil
}
