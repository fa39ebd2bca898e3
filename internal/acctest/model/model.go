// Package model edits a configuration at random, applies each step with the real CLI, and compares a real
// server with a simple model of the configuration. It finds resources that undo each other, which examples miss.
//
// After each step, either the plan has failed for a reason that the model expects and the server is untouched,
// or the server has exactly the model's facts, the data is intact, and the next plan is empty.
package model

import (
	"reflect"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// Model is a service's part of the test. Each run gets a new one, with names of its own.
// Nothing that holds data is destroyed afterwards, so its maker removes everything through t.Cleanup.
type Model struct {
	// Resources is what configurations are drawn from. They may use local.password.
	Resources []Resource
	// Facts says, from the configuration alone, what the server must have. Order and repeats do not count.
	Facts func(Config) []string
	// Observe reads the same facts with the raw driver, for every object that has one of this run's names.
	Observe func() []string
	// Data describes the data on the server. It must not be empty, and no step may change it.
	Data func() string

	// All that follows is optional.

	// Suite is for a server of the model's own.
	Suite *acctest.Suite
	// Fill stores data, after the first apply.
	Fill func()
	// Contradictory reports whether two resources cannot both be true, so that the plan must fail.
	// It need not look for two named objects with one key.
	Contradictory func(Config) bool
	// MayRefuse returns a regular expression for an error with which the plan may refuse a change, or "".
	MayRefuse func(Change) string
	// Avoid rules out a step that no provider could carry out, such as one that makes a cycle of roles.
	Avoid func(before, after Config) bool
}

// Resource is a resource block, with choices in it.
type Resource struct {
	// Name is what Parent and Ref call it. Its label is drawn.
	Name string
	Type string
	// Arguments may hold OneOf and SomeOf at any depth.
	Arguments Arguments
	// Variants are for arguments that must change together. One of them is laid over Arguments.
	Variants []Arguments
	// Statement marks a grant, a binding or the like. It may be drawn several times, and needs no moved block.
	Statement bool
	// NeedsMoved marks a statement that may not be missing for a moment, and so needs a moved block after all.
	NeedsMoved bool
	// Splits lists a statement's list arguments whose elements may be spread over several resources.
	Splits []string
	// HoldsData puts it in the first configuration, and lets the data guard refuse its removal, -replace, taint
	// and a new key. For other arguments that replace it, see MayRefuse.
	HoldsData bool
	// ByHand has changes with the raw driver, by name. Each must be one that the next apply undoes.
	ByHand map[string]func(Instance)
}

// Instance is a resource of a configuration. In its arguments, choices are made and references are values.
type Instance struct {
	Name, Type string
	Arguments
}

// Config is a configuration.
type Config []Instance

// Of returns the instances of one type.
func (c Config) Of(resourceType string) Config {
	return slices.DeleteFunc(slices.Clone(c), func(i Instance) bool { return i.Type != resourceType })
}

// Has reports whether the configuration has an instance of the Resource with that name.
func (c Config) Has(name string) bool {
	return slices.ContainsFunc(c, func(i Instance) bool { return i.Name == name })
}

// Change is what a step does to one resource.
type Change struct {
	Name, Type string
	// Before is nil if the step adds the resource, and After if it removes it.
	// A new address without a moved block is one of each.
	Before, After Arguments
	// Forced says that -replace or taint replaces it.
	Forced bool
	// From and To are the whole configurations.
	From, To Config
}

// Alters reports whether the resource stays, and one of these arguments changes.
func (c Change) Alters(names ...string) bool {
	return c.Before != nil && c.After != nil &&
		slices.ContainsFunc(names, func(name string) bool { return !reflect.DeepEqual(c.Before[name], c.After[name]) })
}

// Errors for MayRefuse to return.
const (
	// DataGuard matches those that protect data.
	DataGuard = `force_destroy = true|allow_data_loss = true`
	// NewAddress matches the one for an object that passes from one resource to another.
	NewAddress = `write a moved block from the old one`
)
