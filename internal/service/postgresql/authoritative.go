package postgresql

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// What access policies and member lists share.

// mostDrift keeps a plan readable, and quick: Terraform takes quadratic time over a set.
const mostDrift = 300

// administratorNotes is their private state.
type administratorNotes struct {
	// Administrators are the provider's roles that have applied the resource. A plan by
	// another login, such as one that only reads, must not take their way in for drift.
	Administrators []string `json:"administrators,omitempty"`
}

func noteAdministrators(notes *private.Notes[administratorNotes], roles ...string) {
	all := append(notes.Get().Administrators, roles...)
	slices.Sort(all)
	notes.Set(administratorNotes{Administrators: slices.Compact(all)})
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
