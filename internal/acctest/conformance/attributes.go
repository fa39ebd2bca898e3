package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/names"
)

// attributes demands that someone has said of every attribute in the schema what it does to data.
func (s Service) attributes(t *testing.T) {
	for _, fault := range classificationFaults(s.Suite.ResourceSchemas(t), s.Data, s.Unrelated) {
		t.Error(fault)
	}
}

func classificationFaults(schemas map[string]*tfprotov6.Schema, cases []DataCase, unrelated []Unrelated) []string {
	types := map[string]*classification{}
	for name, schema := range schemas {
		types[name] = &classification{schema: schema.Block, open: settablePaths(schema.Block)}
	}
	of := func(name string) *classification {
		if types[name] == nil {
			types[name] = &classification{}
		}
		return types[name]
	}
	for _, c := range cases {
		of(c.Type).addCase(c)
	}
	for _, u := range unrelated {
		of(u.Type).addUnrelated(u)
	}

	var faults []string
	for _, name := range slices.Sorted(maps.Keys(types)) {
		for _, fault := range types[name].finish() {
			faults = append(faults, name+": "+fault)
		}
	}
	return faults
}

// classification is what a service has said about one type.
type classification struct {
	// schema is nil for a type that does not exist.
	schema *tfprotov6.SchemaBlock
	// open lists the paths that need an edit or a reason, and covered those that have one.
	open, covered     []string
	guarded, discards bool
	faults            []string
}

func (c *classification) faultf(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func (c *classification) addCase(dataCase DataCase) {
	c.guarded = c.guarded || dataCase.Guarded || dataCase.GuardedAtApply
	if dataCase.Start == nil || len(dataCase.edits()) == 0 {
		c.faultf("a case needs Start, and edits or Guarded")
	}
	for _, edit := range dataCase.Edits {
		c.discards = c.discards || edit.Outcome == Discards
		switch {
		case edit.Outcome == 0:
			c.faultf("the %s of %q has no Outcome", edit.Action, edit.Attribute)
		case edit.Outcome == Refused && edit.Says == "":
			c.faultf("the %s of %q is Refused, and needs Says", edit.Action, edit.Attribute)
		case edit.Action == Update && (edit.Attribute == "" || edit.From == edit.To):
			c.faultf("the update of %q changes nothing", edit.Attribute)
		}
		if edit.Attribute == "" {
			continue
		}
		c.inside(edit.Attribute)
		// A destroy says nothing about a change to the attribute.
		if edit.Action == Update || edit.Action == Create {
			c.covered = append(c.covered, edit.Attribute)
		}
	}
}

func (c *classification) addUnrelated(u Unrelated) {
	if u.Reason == "" {
		c.faultf("%q need a Reason", u.Attributes)
	}
	for _, path := range u.Attributes {
		c.covered = append(c.covered, c.inside(path)...)
	}
}

// inside returns the open paths at or below one that a service names.
func (c *classification) inside(path string) []string {
	found := slices.DeleteFunc(slices.Clone(c.open), func(other string) bool {
		return !strings.HasPrefix(other+".", path+".")
	})
	if len(found) == 0 {
		c.faultf("%q is not an attribute of its own that can be set", path)
	}
	return found
}

func (c *classification) finish() []string {
	if c.schema == nil {
		return []string{"there is no such resource type"}
	}
	left := slices.DeleteFunc(c.open, func(path string) bool { return slices.Contains(c.covered, path) })
	if len(left) > 0 {
		c.faultf("these have no edit in Data, and no reason in Unrelated: %s", strings.Join(left, ", "))
	}
	if has := hasAttribute(c.schema, names.AttrForceDestroy); has != c.guarded {
		c.faultf("having force_destroy (%t) and having a Guarded case (%t) go together", has, c.guarded)
	}
	if has := hasAttribute(c.schema, names.AttrAllowDataLoss); has != c.discards {
		c.faultf("having allow_data_loss (%t) and having an edit that Discards (%t) go together", has, c.discards)
	}
	return c.faults
}

func hasAttribute(schema *tfprotov6.SchemaBlock, name string) bool {
	return slices.ContainsFunc(schema.Attributes, func(a *tfprotov6.SchemaAttribute) bool { return a.Name == name })
}

// settablePaths leaves out what the frame adds to a type. A secret's plain form stands for its other attributes.
func settablePaths(schema *tfprotov6.SchemaBlock) []string {
	added := []string{
		names.AttrServer, names.AttrSkipDestroy, names.AttrAdoptExisting,
		names.AttrForceDestroy, names.AttrAllowDataLoss, names.AttrTimeouts,
	}
	for _, attribute := range schema.Attributes {
		if secret, ok := strings.CutSuffix(attribute.Name, "_wo"); ok && hasAttribute(schema, secret) {
			added = append(added, attribute.Name, attribute.Name+"_version", "ignore_"+secret+"_drift")
		}
	}
	return slices.DeleteFunc(leaves("", schema.Attributes, schema.BlockTypes), func(path string) bool {
		return slices.Contains(added, topLevel(path))
	})
}

func leaves(prefix string, attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock) []string {
	var paths []string
	for _, attribute := range attributes {
		switch {
		case !attribute.Required && !attribute.Optional:
		case attribute.NestedType != nil:
			paths = append(paths, leaves(prefix+attribute.Name+".", attribute.NestedType.Attributes, nil)...)
		default:
			paths = append(paths, prefix+attribute.Name)
		}
	}
	for _, block := range blocks {
		paths = append(paths, leaves(prefix+block.TypeName+".", block.Block.Attributes, block.Block.BlockTypes)...)
	}
	return paths
}

func topLevel(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}
