package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
)

// Check compares s with the snapshot of the repository at root. It refuses
// each change that would break users, unless the notes of the next release tell them of it.
func (s Snapshot) Check(root string) error {
	recorded, err := Read(root)
	if err != nil {
		return err
	}
	breaks := recorded.breaks(s)
	if len(breaks) == 0 {
		return nil
	}
	notes, err := release.PendingNotes(root)
	if err != nil {
		return err
	}
	var faults []error
	for _, change := range breaks {
		if !slices.ContainsFunc(notes, change.isAnnouncedBy) {
			const advice = "%s %s: undo that, or give the upgrade step in a %s entry that starts with %q and names `%s`"
			subject, name := change.names()
			faults = append(faults, fmt.Errorf(advice, change.path, change.what, release.Breaking, subject+":", name))
		}
	}
	return errors.Join(faults...)
}

// breakingChange is something that users could rely on, and no longer can.
type breakingChange struct{ path, what string }

// breaks lists what next takes from users of s: a lost name or fact, a value that
// became sensitive or write-only, or a new attribute that an old configuration must now set.
func (s Snapshot) breaks(next Snapshot) []breakingChange {
	var breaks []breakingChange
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if next[path] == nil {
			// What was inside it needs no word of its own.
			if parent := parentOf(path); parent == "" || next[parent] != nil {
				breaks = append(breaks, breakingChange{path, "is gone"})
			}
			continue
		}
		for _, fact := range s[path] {
			if !slices.Contains(next[path], fact) {
				breaks = append(breaks, breakingChange{path, "is no longer " + fact})
			}
		}
		for _, fact := range []string{"sensitive", "write-only"} {
			if slices.Contains(next[path], fact) && !slices.Contains(s[path], fact) {
				breaks = append(breaks, breakingChange{path, "has become " + fact})
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(next)) {
		required := slices.Contains(next[path], "settable") && !slices.Contains(next[path], "omittable")
		if required && s[path] == nil && s[parentOf(path)] != nil {
			breaks = append(breaks, breakingChange{path, "is new and required"})
		}
	}
	return breaks
}

func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, "."))] }

// names returns the subject of a note about the change, and the attribute, or else the type, that it must name.
func (c breakingChange) names() (subject, name string) {
	subject, name, isAttribute := strings.Cut(c.path, ".")
	if !isAttribute {
		_, name, _ = strings.Cut(subject, "/")
	}
	return subject, name
}

func (c breakingChange) isAnnouncedBy(note release.Note) bool {
	subject, name := c.names()
	subjects, sentence, _ := strings.Cut(note.Body, ":")
	return note.Type == release.Breaking && slices.Contains(strings.Split(subjects, ", "), subject) &&
		(strings.Contains(sentence, "`"+name+"`") || strings.Contains(sentence, "`"+name+" = "))
}
