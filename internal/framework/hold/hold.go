// Package hold describes what a resource holds on its server, finely enough to tell where two overlap.
package hold

import "slices"

// Path names one thing on a server, from the general to the particular, as in
// {"privilege", role, database, table, "SELECT"}. Its parts are in canonical form.
// A path also stands for all the longer ones that start with it.
type Path []string

// Any is a part that stands for every value, as "all tables" does.
const Any = "\x00any"

// Set is all that one resource holds.
type Set struct {
	// Alone is what no other resource may declare differently: an object, or a value.
	Alone []Path
	// Shared is what several resources may declare, such as a privilege. It stays until the last one goes.
	Shared []Path
	// Scopes are where the resource removes whatever it does not hold itself.
	Scopes []Path
	// Owns are where no other resource may declare anything, not even what this one does.
	Owns []Path
}

// One is the Set of a resource that is one object or value.
func One(parts ...string) Set { return Set{Alone: []Path{parts}} }

// Paths returns what must be on the server.
func (s Set) Paths() []Path { return slices.Concat(s.Alone, s.Shared) }

// Without returns the paths of s that other does not cover.
func (s Set) Without(other Set) Set {
	rest := NewIndex(other.Paths())
	return Set{
		Alone:  slices.DeleteFunc(slices.Clone(s.Alone), rest.Covers),
		Shared: slices.DeleteFunc(slices.Clone(s.Shared), rest.Covers),
	}
}

// Common returns what two overlapping paths both stand for.
func (p Path) Common(other Path) Path {
	if len(p) < len(other) {
		p, other = other, p
	}
	common := slices.Clone(p)
	for i, part := range other {
		if part != Any {
			common[i] = part
		}
	}
	return common
}

// Covers reports whether the path stands for all that the other does.
func (p Path) Covers(other Path) bool { return NewIndex([]Path{p}).Covers(other) }

// IsExact reports whether the path has no Any.
func (p Path) IsExact() bool { return !slices.Contains(p, Any) }

// Others tells a write what the run's other resources declare, so that it leaves that alone. A type needs it if
// it holds several things that others may share. Embed it in the model with the tag `tfsdk:"-"`.
type Others struct {
	declare func(Path) bool
}

// StillDeclared reports whether the configuration still declares all that the path stands for.
// It is for Create, Update and Delete, and elsewhere is false.
func (o *Others) StillDeclared(path Path) bool { return o.declare != nil && o.declare(path) }

func (o *Others) attach(declare func(Path) bool) { o.declare = declare }

// Attach connects a model that embeds Others to the run. It does nothing for any other.
func Attach[M any](declare func(Path) bool, model *M) {
	if sharing, ok := any(model).(interface{ attach(func(Path) bool) }); ok && model != nil {
		sharing.attach(declare)
	}
}
