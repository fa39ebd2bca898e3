package conformance

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// NamePlaceholder stands for an instance's own name wherever a data case has HCL.
const NamePlaceholder = "<name>"

// DataCase says how to edit one resource type while it has data. Each edit gets an instance of
// its own, and all are in one workspace. So a type that is one to a server needs a case for each edit.
type DataCase struct {
	// Name is the subtest's, where a type has several cases.
	Name string
	Type string
	// Arguments is the body of every instance's resource block.
	Arguments string
	// Guarded demands that a destroy, -replace and taint each fail without force_destroy.
	Guarded bool
	// GuardedAtApply is Guarded for contents that may be the configuration's own, where the plan only warns.
	GuardedAtApply bool
	Edits          []Edit
	// Start runs once, before anything is applied.
	Start func(t *testing.T) DataServer
}

// DataServer reaches a case's data with the raw driver. Only Describe is always needed.
type DataServer struct {
	// Suite is for a case with a server of its own.
	Suite *acctest.Suite
	// Config is more configuration, such as locals that the arguments refer to.
	Config string
	// Prepare makes an instance's parents, before it is created.
	Prepare func(Instance)
	// Fill adds its data, after it is created. For a Create edit, the instance does not exist yet.
	Fill func(Instance)
	// Describe returns the data that it holds now, or "" for none. It changes nothing.
	Describe func(Instance) string
	// Restart runs once, after the harmless edits. It restarts the server, or
	// awaits whatever else would discard data only later, such as a background job.
	Restart func()
}

// Instance is the resource that one edit is made to.
type Instance struct {
	// Name replaces NamePlaceholder. It is an acctest.Identifier.
	Name string
	Edit
}

// Edit is one change, and what must come of it.
type Edit struct {
	Action Action
	// Attribute is a name, or a path such as "mirror.start_seq", which goes into the first block of each type.
	// An edit that destroys, replaces or taints needs none.
	Attribute string
	// From and To are HCL: an expression, or for a block its body. "" leaves the attribute out.
	// For a path into a nested attribute they are the whole value of that attribute.
	From, To string
	// With has arguments that win over the case's, before and after. Also has those that change along with Attribute.
	With, Also string
	Outcome    Outcome
	// AtApply is for a refusal that the plan cannot decide, and the apply makes.
	AtApply bool
	// Blames is the attribute that the refusal names, if not Attribute.
	Blames string
	// Says is a regular expression that the refusal must match too, such as "15 messages".
	Says string
}

// Action is what Terraform is asked to do.
type Action int

const (
	// Update changes the configuration of an instance that exists. The provider may make that a replacement.
	Update Action = iota
	// Create adds the instance, with To, when the data is there already.
	Create
	// Destroy takes the instance, with From, out of the configuration.
	Destroy
	// Replace applies with -replace.
	Replace
	// Taint applies after terraform taint.
	Taint
)

func (a Action) String() string {
	return [...]string{"update", "create", "destroy", "replace", "taint"}[a]
}

// Outcome is what must come of an edit. Without a flag, the data is intact after each.
type Outcome int

const (
	// Harmless applies.
	Harmless Outcome = iota + 1
	// Discards is refused, and with allow_data_loss applies with a warning.
	Discards
	// Guarded is refused for want of force_destroy, as it would delete the instance.
	Guarded
	// Refused is refused for another reason, which Says gives.
	Refused
)

// Unrelated lists attributes that cannot affect data. A block or a nested attribute stands for all that is in it.
type Unrelated struct {
	Type       string
	Attributes []string
	Reason     string
}

// edits returns the case's own, and those that Guarded stands for.
func (c DataCase) edits() []Edit {
	edits := append([]Edit(nil), c.Edits...)
	if c.Guarded || c.GuardedAtApply {
		for _, action := range []Action{Destroy, Replace, Taint} {
			edits = append(edits, Edit{Action: action, Outcome: Guarded, AtApply: c.GuardedAtApply})
		}
	}
	return edits
}
