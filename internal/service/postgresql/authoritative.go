package postgresql

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// What access policies and member lists share.

// mostDrift keeps a plan readable, and quick: Terraform takes quadratic time over a set.
const mostDrift = 300

// accessNotes is their private state.
type accessNotes struct {
	// Administrators are the provider's roles that have applied the resource. A plan by
	// another login, such as one that only reads, must not take their way in for drift.
	Administrators []string `json:"administrators,omitempty"`
	// Excepted is what a policy's exceptions have meant since it was last applied.
	Excepted postgresql.ExceptedObjects `json:"excepted,omitempty"`
}

func noteAdministrators(notes *private.Notes[accessNotes], roles ...string) {
	noted := notes.Get()
	noted.Administrators = slices.Compact(slices.Sorted(slices.Values(append(noted.Administrators, roles...))))
	notes.Set(noted)
}

func noteExcepted(notes *private.Notes[accessNotes], excepted postgresql.ExceptedObjects) {
	noted := notes.Get()
	noted.Excepted = excepted
	notes.Set(noted)
}

func flattenDrift(lines []string) types.Set {
	if rest := len(lines) - mostDrift; rest > 0 {
		lines = append(lines[:mostDrift:mostDrift], fmt.Sprintf("and %d more differences", rest))
	}
	return convert.Set(lines)
}

// stillThere is the error for access that a delete should have revoked.
func stillThere(lines []string) error {
	return client.Errorf(nil, "some of the access is still there after the server accepted its removal").WithRemedy(
		"%s\n\nIf another tool grants it again, stop that first. To leave it on the server, apply skip_destroy = true.",
		report.Lines(lines))
}
