package model

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// declaration is one resource block. Its arguments are shared between steps, and never edited in place.
type declaration struct {
	*Resource
	label     string
	variant   int
	arguments Arguments

	// stateLabel is its label before this step, or "" if Terraform takes it for a new resource.
	stateLabel        string
	replaced, tainted bool
}

func (d declaration) address() string { return d.Type + "." + d.label }

func (d declaration) references() []reference {
	var found []reference
	d.arguments.rewrite(func(value any) any {
		if target, ok := value.(reference); ok {
			found = append(found, target)
		}
		return value
	})
	return found
}

// gain adds to a list the elements that it lacks.
func (d *declaration) gain(name string, elements []any) {
	for _, element := range elements {
		held := d.arguments.elements(name)
		if !slices.ContainsFunc(held, func(other any) bool { return reflect.DeepEqual(other, element) }) {
			d.arguments = d.arguments.with(name, append(slices.Clone(held), element))
		}
	}
}

// unsplit returns the arguments other than those that split.
func (d declaration) unsplit() Arguments {
	others := maps.Clone(d.arguments)
	maps.DeleteFunc(others, func(name string, value any) bool { return value == nil || slices.Contains(d.Splits, name) })
	return others
}

// configuration is what the edits work on. A model sees it as a Config.
type configuration []declaration

// applied returns the configuration as the next step finds it.
func (c configuration) applied() configuration {
	next := slices.Clone(c)
	for i := range next {
		next[i].stateLabel, next[i].replaced, next[i].tainted = next[i].label, false, false
	}
	return next
}

// index returns the position of the first block that was drawn from a resource, or -1.
func (c configuration) index(resource string) int {
	return slices.IndexFunc(c, func(d declaration) bool { return d.Name == resource })
}

// missing returns a resource that d refers to and c lacks, or "".
func (c configuration) missing(d declaration) string {
	for _, target := range d.references() {
		if c.index(target.resource) < 0 {
			return target.resource
		}
	}
	return ""
}

// withoutOrphans removes each block that refers to one that is gone.
func (c configuration) withoutOrphans() configuration {
	if i := slices.IndexFunc(c, func(d declaration) bool { return c.missing(d) != "" }); i >= 0 {
		return slices.Delete(slices.Clone(c), i, i+1).withoutOrphans()
	}
	return c
}

// resolve replaces a reference or a Join with its value.
func (c configuration) resolve(value any) any {
	switch value := value.(type) {
	case reference:
		return rewrite(c[c.index(value.resource)].arguments[value.argument], c.resolve)
	case joined:
		return fmt.Sprintf(strings.Repeat("%v", len(value)), value...)
	}
	return value
}

func (c configuration) instance(d declaration) Instance {
	return Instance{Name: d.Name, Type: d.Type, Arguments: d.arguments.rewrite(c.resolve)}
}

func (c configuration) config() Config {
	var config Config
	for _, d := range c {
		config = append(config, c.instance(d))
	}
	return config
}

// String returns the HCL.
func (c configuration) String() string {
	traverse := func(value any) any {
		if target, ok := value.(reference); ok {
			return HCL(strings.TrimSuffix(c[c.index(target.resource)].address()+"."+target.argument, "."))
		}
		return value
	}
	var text strings.Builder
	for _, d := range c {
		fmt.Fprintf(&text, "resource %q %q {\n%s}\n", d.Type, d.label, d.arguments.rewrite(traverse).body())
		if d.stateLabel != "" && d.stateLabel != d.label {
			fmt.Fprintf(&text, "moved {\nfrom = %s.%s\nto = %s\n}\n", d.Type, d.stateLabel, d.address())
		}
	}
	return string(hclwrite.Format([]byte(text.String())))
}
