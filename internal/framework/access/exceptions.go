package access

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Exceptions is what is amiss with the exceptions of a policy, in words.
type Exceptions struct {
	Service  names.Service
	Database string
	// Idle name no object. Astray have missed an object that they were evidently meant for.
	Idle, Astray []string
}

// Check refuses those that are astray. It only warns of the idle ones, whose objects may be yet to come.
func (e Exceptions) Check(ctx context.Context) error {
	if len(e.Astray) > 0 {
		return client.Errorf(nil, "in database %q, the policy would open what except was meant to keep closed", e.Database).
			WithRemedy("%s\n\nCorrect except: give each object its present name, and remove the names that are no longer needed.",
				report.Lines(e.Astray))
	}
	if len(e.Idle) > 0 {
		report.Warn(ctx, e.Service.Display+" Exception Names No Object", "In database %q, except names what does not exist now. "+
			"If it is misspelled, the object that was meant gets the privileges:\n%s", e.Database, report.Lines(e.Idle))
	}
	return nil
}
