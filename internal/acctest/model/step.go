package model

import (
	"fmt"
	"reflect"
	"slices"
)

// The errors with which the frame refuses a plan.
const (
	contradictionError = `cannot both be true`
	lostParentError    = `lives on it and is still declared`
)

// step leads from one configuration to the next, in one apply.
type step struct {
	*Model
	// keys has the attributes that identify an object, by type.
	keys          map[string][]string
	before, after configuration
	edits         []string
	parallelism   int
	// byHand, if set, runs before the apply. It changes the object of the block whose label was handTarget.
	byHand     func()
	handTarget string
	// refusable says that the step may hold what the plan can refuse, and contradicts that it must be contradictory.
	refusable, contradicts bool
	// orphans says that a parent is removed, and what lives on it is not.
	orphans bool
}

func (s *step) record(format string, args ...any) {
	s.edits = append(s.edits, fmt.Sprintf(format, args...))
}

// key identifies the object that a block of c declares.
func (s *step) key(c configuration, d declaration) string {
	key, arguments := d.Type, c.instance(d).Arguments
	for _, name := range s.keys[d.Type] {
		key += " " + expression(arguments[name])
	}
	return key
}

// declaring returns the blocks that declare an object after the step.
func (s *step) declaring(key string) []declaration {
	return slices.DeleteFunc(slices.Clone(s.after), func(d declaration) bool { return s.key(s.after, d) != key })
}

func (s *step) contradictory() bool {
	hasTwin := func(d declaration) bool { return !d.Statement && len(s.declaring(s.key(s.after, d))) > 1 }
	return slices.ContainsFunc(s.after, hasTwin) || s.Contradictory != nil && s.Contradictory(s.after.config())
}

func (s *step) mustBeRefused() bool { return s.orphans || s.contradictory() }

// readdresses reports whether a resource that needs a moved block leaves its object to another.
func (s *step) readdresses() bool {
	return slices.ContainsFunc(s.before, func(d declaration) bool {
		heirs := s.declaring(s.key(s.before, d))
		stays := slices.ContainsFunc(heirs, func(heir declaration) bool { return heir.stateLabel == d.label })
		// Of two statements that agree, one cannot be replaced without a gap in the other.
		return (!d.Statement || d.NeedsMoved) && len(heirs) > 0 && (!stays || d.Statement && len(heirs) > 1)
	})
}

// changes returns one for each resource that is added, removed, changed or forced to be replaced.
func (s *step) changes() []Change {
	var changes []Change
	from, to := s.before.config(), s.after.config()
	for i, d := range s.before {
		change := Change{Name: d.Name, Type: d.Type, Before: from[i].Arguments, From: from, To: to}
		if next := s.successor(d.label); next >= 0 {
			change.After, change.Forced = to[next].Arguments, s.after[next].replaced || s.after[next].tainted
		}
		if change.Forced || !reflect.DeepEqual(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	for i, d := range s.after {
		if d.stateLabel == "" {
			changes = append(changes, Change{Name: d.Name, Type: d.Type, After: to[i].Arguments, From: from, To: to})
		}
	}
	return changes
}

// successor returns the position, after the step, of the block that had a label before it, or -1.
func (s *step) successor(label string) int {
	return slices.IndexFunc(s.after, func(d declaration) bool { return d.stateLabel == label })
}

// refusals returns a regular expression for each error with which the plan may fail.
func (s *step) refusals() []string {
	var patterns []string
	allow := func(allowed bool, pattern string) {
		if allowed && pattern != "" && !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	allow(s.contradictory(), contradictionError)
	allow(s.readdresses(), NewAddress)
	allow(s.orphans, lostParentError)
	for _, change := range s.changes() {
		deletes := change.Before != nil && (change.After == nil || change.Forced || change.Alters(s.keys[change.Type]...))
		allow(deletes && s.resource(change.Name).HoldsData, DataGuard)
		if s.MayRefuse != nil {
			allow(true, s.MayRefuse(change))
		}
	}
	return patterns
}

// repairsByHand reports whether the resource whose object is changed by hand is still there to undo that.
func (s *step) repairsByHand() bool {
	next := s.successor(s.handTarget)
	if next < 0 || s.mustBeRefused() {
		return false
	}
	target := slices.IndexFunc(s.before, func(d declaration) bool { return d.label == s.handTarget })
	return reflect.DeepEqual(s.before.instance(s.before[target]), s.after.instance(s.after[next]))
}

func (m *Model) resource(name string) *Resource {
	for i := range m.Resources {
		if m.Resources[i].Name == name {
			return &m.Resources[i]
		}
	}
	panic(fmt.Sprintf("the model has no resource called %q", name))
}
