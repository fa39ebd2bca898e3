package framework

import (
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// Operation is what a change does to an object.
type Operation int

// A replacement is a delete and a create, and an adoption is an update.
const (
	Creating Operation = iota
	Updating
	Deleting
)

// Change is what a resource's checks are asked about.
type Change[M any] struct {
	Action Operation
	// A create has no Prior, and a delete has no Planned.
	Prior, Planned *M
	// AtPlan says that values may be unknown, that other resources may yet change
	// the server, and that nothing should be waited for. It is false when the frame asks again just
	// before the write: always for Contents and Discards, and for Check where Terraform does not plan again.
	AtPlan bool
	// Adopting says that this update takes over an object that exists, and is planned as a create.
	Adopting bool
	// Replacing says that this is one half of a replacement.
	Replacing bool
	// InPlace says that this delete is left to the create of a successor with the same key.
	InPlace bool
	// Counterpart is the other half's model. The apply knows it only for a create that takes over the delete.
	Counterpart *M
	// ForceDestroyed is the server's force_destroy list for a plain destroy, and otherwise empty.
	ForceDestroyed []string
	// Changed names the attributes that cause an update or the delete of a replacement. Only the plan knows it.
	Changed []string
}

// Contents is what would be lost with an object. The zero value is nothing.
// A count that cannot be had, or may be stale, is an error and never zero.
type Contents struct {
	// Held completes "it holds ...", as in "3 messages".
	Held string
	// MaybeManaged says that other resources of this configuration may own it all.
	// They are destroyed first, so the plan only warns.
	MaybeManaged bool
}

// Holding returns the contents of an object that holds count things.
func Holding[N int | int64 | uint64](count N, singular, plural string) Contents {
	if count == 0 {
		return Contents{}
	}
	return Contents{Held: report.Count(count, singular, plural)}
}

// Loss is data, held now, that a change would discard.
type Loss struct {
	// Attribute is the cause. It may be empty, as for a delete.
	Attribute string
	// What completes "it would discard ...", as in "the oldest 15 of its 20 messages".
	What string
	// Remedy is optional, and says in whole sentences how to get there without the loss.
	Remedy string
	// Undecided says that the plan cannot tell yet, because a value is unknown or this
	// apply may remove the data first. The plan then warns, and the apply refuses.
	Undecided bool
	// IfKept is for a delete that does harm only if this parent stays. Terraform plans the parent's destroy later,
	// so the plan fails if a resource declares or forgets the parent, and the apply does not check again.
	IfKept hold.Path
}

// IfKept is a refusal from Check that, like a Loss with IfKept, counts only if the path stays.
func IfKept(path hold.Path, refusal error) error { return keptError{refusal, path} }

type keptError struct {
	error
	path hold.Path
}
