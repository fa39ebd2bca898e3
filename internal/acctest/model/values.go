package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// Arguments are those of a resource or a block, or the entries of a map. A value is a string, a bool, an int,
// HCL, a []string, a []any, Arguments, a Block, or what a function of this package returns. nil leaves it out.
type Arguments map[string]any

// Block is a nested block. A []any or a SomeOf of them repeats it.
type Block Arguments

// HCL is an expression that is written as it is.
type HCL string

type (
	oneOf     []any
	someOf    []any
	joined    []any
	reference struct {
		resource, argument string
		livesOn            bool
	}
)

// OneOf is one of the values.
func OneOf(values ...any) any { return oneOf(values) }

// SomeOf is a list of at least one of the values.
func SomeOf(values ...any) any { return someOf(values) }

// Join is a string made of strings and references.
func Join(parts ...any) any { return joined(parts) }

// Ref refers to an argument of another resource, which is added with this one and takes it along when removed.
func Ref(resource, argument string) any { return reference{resource: resource, argument: argument} }

// Parent is Ref for an object that this one lives on. A plan that deletes only the parent must fail.
func Parent(resource, argument string) any {
	return reference{resource: resource, argument: argument, livesOn: true}
}

// Address is Ref for an element of depends_on.
func Address(resource string) any { return reference{resource: resource} }

// Text returns a string, a number or a bool as text, or "" if it is left out.
func (a Arguments) Text(name string) string {
	if a[name] == nil {
		return ""
	}
	return fmt.Sprint(a[name])
}

// Bool returns false for a bool that is left out.
func (a Arguments) Bool(name string) bool { return a[name] == true }

// List returns the elements of a list as text.
func (a Arguments) List(name string) []string {
	var texts []string
	for _, element := range a.elements(name) {
		texts = append(texts, fmt.Sprint(element))
	}
	return texts
}

// Map returns the entries of a map.
func (a Arguments) Map(name string) Arguments {
	entries, _ := a[name].(Arguments)
	return entries
}

// Blocks returns the arguments of each block of that name.
func (a Arguments) Blocks(name string) []Arguments {
	var blocks []Arguments
	for _, element := range append([]any{a[name]}, a.elements(name)...) {
		if block, ok := element.(Block); ok {
			blocks = append(blocks, Arguments(block))
		}
	}
	return blocks
}

func (a Arguments) elements(name string) []any {
	elements, _ := a[name].([]any)
	return elements
}

// with returns a copy that has another value for one argument.
func (a Arguments) with(name string, value any) Arguments {
	changed := maps.Clone(a)
	changed[name] = value
	return changed
}

// rewrite returns a copy in which replace has been applied to each value, innermost first, and nils are dropped.
// It goes in a fixed order, so that a seed always draws the same.
func (a Arguments) rewrite(replace func(any) any) Arguments {
	rewritten := Arguments{}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if value := rewrite(a[name], replace); value != nil {
			rewritten[name] = value
		}
	}
	return rewritten
}

func rewrite(value any, replace func(any) any) any {
	each := func(values []any) []any {
		rewritten := []any{}
		for _, element := range values {
			if element = rewrite(element, replace); element != nil {
				rewritten = append(rewritten, element)
			}
		}
		return rewritten
	}
	switch value := value.(type) {
	case Arguments:
		return value.rewrite(replace)
	case Block:
		return Block(Arguments(value).rewrite(replace))
	case []string:
		elements := []any{}
		for _, element := range value {
			elements = append(elements, element)
		}
		return elements
	case []any:
		return each(value)
	case joined:
		return replace(joined(each(value)))
	}
	return replace(value)
}

// body writes arguments whose references have been rewritten to HCL.
func (a Arguments) body() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(a)) {
		blocks := a.Blocks(name)
		for _, block := range blocks {
			fmt.Fprintf(&text, "%s {\n%s}\n", name, block.body())
		}
		if len(blocks) == 0 {
			fmt.Fprintf(&text, "%s = %s\n", name, expression(a[name]))
		}
	}
	return text.String()
}

func expression(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return acctest.Quote(value)
	case joined:
		return fmt.Sprintf(`join("", %s)`, expression([]any(value)))
	case []any:
		for _, element := range value {
			parts = append(parts, expression(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Arguments:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, acctest.Quote(name)+" = "+expression(value[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}
