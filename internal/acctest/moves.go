package acctest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Moved is one resource in another provider's state.
type Moved struct {
	// From is its address there, such as "postgresql_role.app", and To ours.
	From, To string
	// Attributes is the JSON object that the other provider wrote.
	Attributes string
	// Alias is the provider alias that it is under, if any.
	Alias string
	// Recorded lists the attributes that the plan may change, because that changes only state.
	Recorded []string
}

// Move demands, on both CLIs, that moved blocks take the resources over with no change on the server.
// provider is the other one's source, such as "cyrilgdn/postgresql", and config has our resources.
func (s *Suite) Move(t *testing.T, provider, config string, resources ...Moved) {
	t.Helper()
	for _, program := range []sandbox.Program{cli.Terraform, cli.OpenTofu} {
		workspace := s.MoveWorkspace(t, program, provider, config, resources...)
		changes := workspace.Changes()
		for _, moved := range resources {
			i := slices.IndexFunc(changes, func(change *tfjson.ResourceChange) bool { return change.Address == moved.To })
			if i < 0 || changes[i].PreviousAddress != moved.From {
				t.Fatalf("%s: %s did not move to %s", program.Name, moved.From, moved.To)
			}
			changed := slices.DeleteFunc(ChangedAttributes(changes[i]), func(name string) bool {
				return slices.Contains(moved.Recorded, name)
			})
			if actions := changes[i].Change.Actions; len(changed) > 0 || !actions.NoOp() && !actions.Update() {
				t.Fatalf("%s: %s plans %v of %v:\nbefore: %v\nafter:  %v",
					program.Name, moved.To, actions, changed, changes[i].Change.Before, changes[i].Change.After)
			}
		}
		workspace.Apply("plan")
		workspace.Settled()
	}
}

// MoveInPart moves a resource that covers several parts to one for each part in turn, whose type is moved.To and whose
// arguments take the part. It demands that the server's description stays the same, with the others left out
// and written beside it.
func (s *Suite) MoveInPart(
	t *testing.T,
	provider string,
	parts []string,
	moved Moved,
	arguments string,
	describe func() string,
) {
	t.Helper()
	before, resourceType := describe(), moved.To
	moved.To += ".part"
	block := func(name, part string) string {
		return fmt.Sprintf("resource %q %q {\n%s\n}\n", resourceType, name, fmt.Sprintf(arguments, part))
	}
	for _, program := range []sandbox.Program{cli.Terraform, cli.OpenTofu} {
		for _, part := range parts {
			var others strings.Builder
			for i, other := range parts {
				if other != part {
					others.WriteString(block(fmt.Sprint("other_", i), other))
				}
			}
			for _, config := range []string{block("part", part), block("part", part) + others.String()} {
				workspace := s.MoveWorkspace(t, program, provider, config, moved)
				workspace.Apply().Says("Resource Moved in Part")
				workspace.Settled()
				if after := describe(); after != before {
					t.Fatalf("%s: the move to\n%s\nchanged the server from\n%s\nto\n%s", program.Name, config, before, after)
				}
			}
		}
	}
}

// MoveWorkspace returns a workspace that is ready to plan the moves, as the guide describes.
func (s *Suite) MoveWorkspace(
	t *testing.T,
	program sandbox.Program,
	provider, config string,
	resources ...Moved,
) *Workspace {
	t.Helper()
	source := "registry.terraform.io/" + provider
	var entries []string
	for _, moved := range resources {
		resourceType, name, _ := strings.Cut(moved.From, ".")
		address, err := json.Marshal(strings.TrimSuffix(fmt.Sprintf("provider[%q].%s", source, moved.Alias), "."))
		Must(t, err)
		const entry = `{"mode": "managed", "type": %q, "name": %q, "provider": %s,
			"instances": [{"schema_version": 0, "attributes": %s}]}`
		entries = append(entries, fmt.Sprintf(entry, resourceType, name, address, moved.Attributes))
		config += fmt.Sprintf("\nmoved {\n  from = %s\n  to   = %s\n}\n", moved.From, moved.To)
	}
	workspace := s.WorkspaceOn(t, program).Config(config)
	workspace.WriteState("[" + strings.Join(entries, ",") + "]")
	workspace.Succeed("state replace-provider", source, names.ProviderAddress)
	return workspace
}
