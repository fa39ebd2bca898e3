package access

import (
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Takeover is what a new authoritative resource would revoke. Each entry says who has what, on which object.
type Takeover struct {
	Service names.Service
	// Target completes "all access to ...", as in `the database "shop"`.
	Target string
	// Granted is what someone gave, and BuiltIn what the server gives everybody by itself.
	Granted, BuiltIn []string
	// Connected names the other accounts that have a session there, and so may rely on BuiltIn.
	Connected []string
}

// Check refuses the takeover unless adopt is set or nobody can miss anything. Otherwise it lists what goes,
// which the plan of a create cannot show.
func (t Takeover) Check(ctx context.Context, adopt bool) error {
	revoked := report.Lines(slices.Concat(t.Granted, t.BuiltIn))
	const remedy = "Declare what must stay. To revoke the rest, set adopt_existing = true."
	switch {
	case len(t.Granted)+len(t.BuiltIn) == 0:
	case !adopt && len(t.Granted) > 0:
		return client.Errorf(nil, "%s already has other access", t.Target).
			WithRemedy("This resource would revoke:\n%s\n\n%s", revoked, remedy)
	case !adopt && len(t.Connected) > 0:
		return client.Errorf(nil, "%s is in use by %q, who may rely on what everybody may do there", t.Target, t.Connected).
			WithRemedy("This resource would revoke:\n%s\n\n%s", revoked, remedy)
	default:
		report.Warn(ctx, t.Service.Display+" Access Will Be Revoked", "The apply revokes this access to %s:\n%s", t.Target, revoked)
	}
	return nil
}
