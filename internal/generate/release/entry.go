package release

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// EntriesDir is in the root of the repository.
	EntriesDir = ".changelog"
	// Breaking is the type of a note that tells users what they must change.
	Breaking = "breaking-change"

	entrySuffix = ".txt"
)

// Impact is the part of the version that a change raises.
type Impact int

// The parts of a version.
const (
	Patch Impact = iota
	Minor
	Major
)

// Impacts has every type of note that go-changelog accepts.
var Impacts = map[string]Impact{
	Breaking:         Major,
	"deprecation":    Minor,
	"feature":        Minor,
	"new-resource":   Minor,
	"new-datasource": Minor,
	"new-ephemeral":  Minor,
	"new-function":   Minor,
	"new-action":     Minor,
	"enhancement":    Minor,
	"improvement":    Minor,
	"bug":            Patch,
	"note":           Patch,
}

// Note is one block of an entry. Its fields are named as go-changelog's, for the templates.
type Note struct {
	Type, Body string
	// Issue is the entry's file name without its suffix.
	Issue string
}

var (
	opening = regexp.MustCompile("(?m)^[ \t]*```[ \t]*release-?note")
	block   = regexp.MustCompile("(?ms)^```release-note:([^\n]*)\n(.*?)^```[ \t]*$")
)

// ReadNotes returns the notes of all entries, or all that is wrong with them.
func ReadNotes(root string) ([]Note, error) {
	files, err := os.ReadDir(filepath.Join(root, EntriesDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var (
		notes  []Note
		faults []error
	)
	for _, file := range files {
		found, err := readEntry(filepath.Join(root, EntriesDir, file.Name()))
		if err != nil {
			faults = append(faults, fmt.Errorf("%s/%s: %w", EntriesDir, file.Name(), err))
		}
		notes = append(notes, found...)
	}
	return notes, errors.Join(faults...)
}

// PendingNotes returns those of the entries that the last release's tag does not have.
func PendingNotes(root string) ([]Note, error) {
	changelog, err := ReadChangelog(root)
	if err != nil {
		return nil, err
	}
	notes, err := ReadNotes(root)
	last := changelog.Latest()
	if err != nil || last == "" {
		return notes, err
	}
	listed, err := Git(root, "ls-tree", "-z", "--name-only", Tag(last)+":"+EntriesDir)
	if err != nil {
		return nil, fmt.Errorf("reading the entries of release %s; run git fetch --tags if its tag is missing: %w", last, err)
	}
	released := strings.Split(listed, "\x00")
	return slices.DeleteFunc(notes, func(note Note) bool { return slices.Contains(released, note.Issue+entrySuffix) }), nil
}

func readEntry(path string) ([]Note, error) {
	name, isEntry := strings.CutSuffix(filepath.Base(path), entrySuffix)
	if !isEntry {
		return nil, fmt.Errorf("only entries belong here, and their names end in %s", entrySuffix)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseEntry(name, strings.ReplaceAll(string(text), "\r\n", "\n"))
}

// parseEntry also refuses what go-changelog would drop or cut short without a word.
func parseEntry(name, text string) ([]Note, error) {
	blocks := block.FindAllStringSubmatch(text, -1)
	if len(blocks) == 0 || len(blocks) != len(opening.FindAllString(text, -1)) {
		return nil, errors.New("each note opens with ```release-note:<type> and closes with ```, both at the start of a line")
	}
	var notes []Note
	for _, match := range blocks {
		parsed := Note{Type: strings.TrimSpace(match[1]), Body: strings.TrimSpace(match[2]), Issue: name}
		_, known := Impacts[parsed.Type]
		switch {
		case !known:
			types := strings.Join(slices.Sorted(maps.Keys(Impacts)), ", ")
			return nil, fmt.Errorf("%q is not one of the types %s", parsed.Type, types)
		case parsed.Body == "":
			return nil, fmt.Errorf("a %s note is empty", parsed.Type)
		case strings.Contains(parsed.Body, "```"):
			return nil, fmt.Errorf("a %s note holds ```, where it would be cut short", parsed.Type)
		case strings.HasPrefix(parsed.Type, "new-") && len(strings.Fields(parsed.Body)) > 1:
			return nil, fmt.Errorf("a %s note holds one bare name, not %q", parsed.Type, parsed.Body)
		}
		notes = append(notes, parsed)
	}
	return notes, nil
}
