// Package snapshot records what users may rely on in the provider's schema, and
// says which differences from that record would break them.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/shortcut"
)

// Path is the snapshot's, from the root of the repository.
const Path = "internal/provider/testdata/schema.txt"

// Snapshot maps each type, block and attribute, such as "resource/datatier_nats_stream.name", to facts about it.
type Snapshot map[string][]string

// statedDefault finds a default in its description, as the protocol does not carry defaults.
var statedDefault = regexp.MustCompile("Defaults to `([^` ]+)`")

// Schemas returns each of the provider's schemas by kind and name, such as "action/datatier_nats_publish".
func Schemas(ctx context.Context, p shortcut.Provider) (map[string]*tfprotov6.Schema, error) {
	resp, err := shortcut.New(p).GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	for _, diagnostic := range resp.Diagnostics {
		err = errors.Join(err, fmt.Errorf("%s: %s", diagnostic.Summary, diagnostic.Detail))
	}
	schemas := map[string]*tfprotov6.Schema{"provider": resp.Provider}
	for kind, byName := range map[string]map[string]*tfprotov6.Schema{
		"resource": resp.ResourceSchemas, "data-source": resp.DataSourceSchemas,
		"ephemeral-resource": resp.EphemeralResourceSchemas, "list-resource": resp.ListResourceSchemas,
	} {
		for name, schema := range byName {
			schemas[kind+"/"+name] = schema
		}
	}
	for name, action := range resp.ActionSchemas {
		schemas["action/"+name] = action.Schema
	}
	return schemas, err
}

// Walk visits each attribute and nested block, at any depth, with its path.
func Walk(
	at string,
	block *tfprotov6.SchemaBlock,
	attribute func(string, *tfprotov6.SchemaAttribute),
	nested func(string, *tfprotov6.SchemaNestedBlock),
) {
	for _, a := range block.Attributes {
		attribute(at+"."+a.Name, a)
		if a.NestedType != nil {
			Walk(at+"."+a.Name, &tfprotov6.SchemaBlock{Attributes: a.NestedType.Attributes}, attribute, nested)
		}
	}
	for _, b := range block.BlockTypes {
		nested(at+"."+b.TypeName, b)
		Walk(at+"."+b.TypeName, b.Block, attribute, nested)
	}
}

// Take describes the provider as it is.
func Take(ctx context.Context, p shortcut.Provider, services []*framework.ServicePackage) (Snapshot, error) {
	schemas, err := Schemas(ctx, p)
	if err != nil {
		return nil, err
	}
	taken := Snapshot{}
	for name, schema := range schemas {
		taken[name] = []string{"type"}
		Walk(name, schema.Block,
			func(at string, a *tfprotov6.SchemaAttribute) { taken[at] = attributeFacts(a) },
			func(at string, b *tfprotov6.SchemaNestedBlock) { taken[at] = []string{"block=" + b.Nesting.String()} })
	}
	for _, service := range services {
		for name, key := range service.Keys {
			taken["resource/"+name] = append(taken["resource/"+name], "import="+strings.Join(key, ","))
		}
	}
	return taken, nil
}

func attributeFacts(a *tfprotov6.SchemaAttribute) []string {
	var facts []string
	if a.NestedType != nil {
		facts = append(facts, "nested="+a.NestedType.Nesting.String())
	} else {
		facts = append(facts, strings.NewReplacer("tftypes.", "", " ", "").Replace(a.Type.String()))
	}
	flags := map[string]bool{
		"settable": a.Required || a.Optional, "omittable": !a.Required,
		"computed": a.Computed, "sensitive": a.Sensitive, "write-only": a.WriteOnly,
	}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		if flags[flag] {
			facts = append(facts, flag)
		}
	}
	if match := statedDefault.FindStringSubmatch(a.Description); match != nil {
		facts = append(facts, "default="+match[1])
	}
	return facts
}

// Read loads the snapshot of the repository at root.
func Read(root string) (Snapshot, error) {
	content, err := os.ReadFile(filepath.Join(root, Path))
	read := Snapshot{}
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			read[fields[0]] = fields[1:]
		}
	}
	return read, err
}

// Write replaces the snapshot of the repository at root.
func (s Snapshot) Write(root string) error {
	var content strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintln(&content, name, strings.Join(s[name], " "))
	}
	return os.WriteFile(filepath.Join(root, Path), []byte(content.String()), 0o644)
}
