package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/mod/semver"

	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
)

var errNothingPending = errors.New("no entry has been added since the last release")

// draft is the next release.
type draft struct {
	changelog      release.Changelog
	version, notes string
}

// prepare drafts a release of the entries that the last release's tag does not have.
func prepare(root string) (draft, error) {
	changelog, err := release.ReadChangelog(root)
	if err != nil {
		return draft{}, err
	}
	notes, err := release.PendingNotes(root)
	if err != nil {
		return draft{}, err
	}
	if len(notes) == 0 {
		return draft{}, errNothingPending
	}

	next := draft{changelog: changelog}
	if next.version, err = nextVersion(changelog.Latest(), notes); err != nil {
		return draft{}, err
	}
	next.notes, err = render(notes)
	return next, err
}

// nextVersion follows Semantic Versioning, under which 0.x may break in a minor release.
func nextVersion(last string, notes []release.Note) (string, error) {
	if last == "" {
		return release.First, nil
	}
	var x, y, z int
	if _, err := fmt.Sscanf(last, "%d.%d.%d", &x, &y, &z); err != nil {
		return "", fmt.Errorf("version %s: %w", last, err)
	}
	greatest := release.Patch
	for _, note := range notes {
		greatest = max(greatest, release.Impacts[note.Type])
	}
	switch {
	case greatest == release.Major && x > 0:
		return fmt.Sprintf("%d.0.0", x+1), nil
	case greatest >= release.Minor:
		return fmt.Sprintf("%d.%d.0", x, y+1), nil
	}
	return fmt.Sprintf("%d.%d.%d", x, y, z+1), nil
}

func describePending(root string) (string, error) {
	next, err := prepare(root)
	if errors.Is(err, errNothingPending) {
		return "Nothing is pending.\n", nil
	}
	return fmt.Sprintf("## %s (unreleased)\n\n%s", next.version, next.notes), err
}

func releasedNotes(root, version string) (string, error) {
	changelog, err := release.ReadChangelog(root)
	if err != nil {
		return "", err
	}
	return changelog.Notes(version)
}

// cut commits and tags the next release, as the given version if that is not empty.
func cut(root, version string) (string, error) {
	if changed, err := release.Git(root, "status", "--porcelain", "--untracked-files=all"); err != nil {
		return "", err
	} else if changed != "" {
		return "", fmt.Errorf("commit or remove these changes first:\n%s", changed)
	}
	next, err := prepare(root)
	if err != nil {
		return "", err
	}
	if version != "" {
		if semver.Compare(release.Tag(version), release.Tag(next.version)) < 0 {
			return "", fmt.Errorf("the entries call for %s or later, not %s", next.version, version)
		}
		next.version = version
	}
	tag := release.Tag(next.version)
	if existing, err := release.Git(root, "tag", "--list", tag); err != nil {
		return "", err
	} else if existing != "" {
		return "", fmt.Errorf("the tag %s exists, though %s lacks that release", tag, release.ChangelogFile)
	}

	changelog := next.changelog.With(next.version, time.Now().UTC(), next.notes)
	if err := os.WriteFile(filepath.Join(root, release.ChangelogFile), []byte(changelog), 0o644); err != nil {
		return "", err
	}
	message := "chore(release): " + tag
	if _, err := release.Git(root, "commit", "--message", message, "--", release.ChangelogFile); err != nil {
		_, restoring := release.Git(root, "restore", release.ChangelogFile)
		return "", errors.Join(err, restoring)
	}
	if _, err := release.Git(root, "tag", "--annotate", "--message", tag, tag); err != nil {
		return "", fmt.Errorf("the release is committed, but needs the tag %s: %w", tag, err)
	}
	return fmt.Sprintf("Tagged %[1]s. To publish it: git push --atomic origin HEAD %[1]s\n", tag), nil
}
