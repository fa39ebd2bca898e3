package conformance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/names"
)

const namesPerType = 12

// NameCase says how to try awkward names on one resource type.
type NameCase struct {
	Type string
	// Attribute holds the name.
	Attribute string
	// Others is a JSON object of the other attributes that the resource needs.
	Others string
	// Pieces are what names are drawn from, for a type that accepts next to nothing made of the usual ones.
	Pieces []string
	// ID returns the parts of the import ID of the object with that name.
	ID func(name string) []string
	// OnServer returns the names of all such objects, other people's too, with the raw driver.
	OnServer func() []string
}

// awkwardNames demands that any name which validates is created, read, adopted, imported
// and destroyed as exactly that name, and that nothing else changes.
func (s Service) awkwardNames(t *testing.T) {
	cases := s.Names(t)
	workspace := s.Suite.Workspace(t)
	before, chosen := make([][]string, len(cases)), make([][]string, len(cases))
	schemas := s.Suite.ResourceSchemas(t)
	var resources, adopting []string
	// imports has the import block of each address, and adoptable those whose type can adopt.
	imports := map[string]string{}
	var adoptable []string
	for i, c := range cases {
		before[i] = c.OnServer()
		chosen[i] = s.acceptedNames(t, c, before[i])
		for j, name := range chosen[i] {
			label := fmt.Sprintf("n%d_%d", i, j)
			address := c.Type + "." + label
			// Strings in a JSON configuration are templates.
			config := c.config(strings.NewReplacer("${", "$${", "%{", "%%{").Replace(name))
			resources = append(resources, fmt.Sprintf(`{%q: {%q: %s}}`, c.Type, label, config))
			if hasAttribute(schemas[c.Type].Block, names.AttrAdoptExisting) {
				adoptable = append(adoptable, address)
				config = `{"adopt_existing": true, ` + config[1:]
			}
			adopting = append(adopting, fmt.Sprintf(`{%q: {%q: %s}}`, c.Type, label, config))
			imports[address] = acctest.ImportBlock(address, importid.Format(c.ID(name)...))
		}
	}
	// startOver leaves the workspace with these resources and no state.
	startOver := func(resources []string) {
		acctest.Must(t, os.RemoveAll(filepath.Join(workspace.Dir, "terraform.tfstate")))
		acctest.Must(t, workspace.Write("names.tf.json", `{"resource": [`+strings.Join(resources, ",")+`]}`))
	}
	expect := func(created bool) {
		t.Helper()
		for i, c := range cases {
			want := slices.Clone(before[i])
			if created {
				want = append(want, chosen[i]...)
			}
			if missing, extra := convert.Difference(c.OnServer(), want); len(missing)+len(extra) > 0 {
				t.Fatalf("%s: the server lacks %q and has %q", c.Type, missing, extra)
			}
		}
	}

	startOver(resources)
	workspace.Apply()
	expect(true)
	workspace.Settled()

	startOver(resources)
	refused := workspace.Report("apply")
	for i, address := range adoptable {
		// Half are imported as the error advises, and half by the documented ID. The two may differ in a default.
		if advised := advisedImport(t, refused, address); i%2 == 0 {
			imports[address] = advised
		}
	}
	startOver(adopting)
	workspace.Apply().Says(fmt.Sprintf(`Resources: %d added, 0 changed, 0 destroyed`, len(resources)))
	expect(true)

	startOver(resources)
	workspace.Config(strings.Join(slices.Sorted(maps.Values(imports)), "\n"))
	for _, change := range workspace.Changes() {
		expectOnlySecretsSent(t, schemas[change.Type].Block, change)
	}
	workspace.Apply("plan").Says(fmt.Sprintf(`Resources: %d imported, 0 added`, len(resources)))
	workspace.Config("").Destroy()
	expect(false)
}

// expectOnlySecretsSent demands that an import changes nothing but the secrets in its configuration, which
// are never imported.
func expectOnlySecretsSent(t *testing.T, schema *tfprotov6.SchemaBlock, change *tfjson.ResourceChange) {
	t.Helper()
	changed := acctest.ChangedAttributes(change)
	others := slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		secret := strings.TrimSuffix(name, "_set_at")
		return slices.ContainsFunc(schema.Attributes, func(a *tfprotov6.SchemaAttribute) bool {
			return a.Name == secret && a.Sensitive
		})
	})
	if actions := change.Change.Actions; !actions.NoOp() && (!actions.Update() || len(changed) == 0 || len(others) > 0) {
		t.Errorf("after its import, %s plans %v, and changes %q", change.Address, actions, changed)
	}
}

// advisedImport demands that the create of an object that exists failed, and returns the import block that
// the error shows.
func advisedImport(t *testing.T, report acctest.Report, address string) string {
	t.Helper()
	resourceType, label, _ := strings.Cut(address, ".")
	advice := regexp.MustCompile(`(?s)already exists.*?(import \{\n.*?\n\s*\}).*adopt_existing = true`)
	for _, diagnostic := range report.Errors {
		if match := advice.FindStringSubmatch(diagnostic.Detail); diagnostic.Address == address && match != nil {
			return strings.Replace(match[1], resourceType+".<resource name>", resourceType+"."+label, 1)
		}
	}
	t.Fatalf("%s has no error with an import block:\n%s", address, report)
	return ""
}

func (c NameCase) config(name string) string {
	others := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(c.Others), "{"))
	if others == "" || others == "}" {
		return fmt.Sprintf(`{%q: %q}`, c.Attribute, name)
	}
	return fmt.Sprintf(`{%q: %q, %s`, c.Attribute, name, others)
}

// acceptedNames draws from fixed seeds. No two differ only in case, which some servers do not tell apart.
func (s Service) acceptedNames(t *testing.T, c NameCase, taken []string) []string {
	t.Helper()
	pieces := rapid.SampledFrom([]string{
		`'`, `"`, "`", `\`, ",", "/", "%", "%2F", " ", "-", "--", ".", "..", "_", "#", "?", "*", "@", ":", ";", "=",
		"+", "&", "$1", "${x}", "(", "[", "ä", "名", "a", "B", "7", "null",
	})
	if c.Pieces != nil {
		pieces = rapid.SampledFrom(c.Pieces)
	}
	generator := rapid.Map(rapid.SliceOfN(pieces, 2, 6), func(parts []string) string { return strings.Join(parts, "") })

	var accepted []string
	for seed := 0; len(accepted) < namesPerType && seed < 400; seed++ {
		name := generator.Example(seed)
		isTaken := slices.ContainsFunc(slices.Concat(taken, accepted), func(other string) bool {
			return strings.EqualFold(other, name)
		})
		if !isTaken && s.Suite.Validate(t, c.Type, c.config(name)) == nil {
			accepted = append(accepted, name)
		}
	}
	if len(accepted) < 3 {
		t.Fatalf("%s accepts only the names %q: %v", c.Type, accepted, s.Suite.Validate(t, c.Type, c.config("plain")))
	}
	return accepted
}
