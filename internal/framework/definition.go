package framework

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

// Resource defines a resource type and its list resource. C is the service's
// client, M the model and O the client's type for the object.
//
// M has a field for each attribute and block of Schema and for each secret. The frame adds and handles
// server, skip_destroy, adopt_existing, force_destroy, allow_data_loss, timeouts and the write-only forms.
// A model that embeds private.Notes has private state of its own.
//
// Any function may be called again after a transient error.
type Resource[C client.Client, M, O any] struct {
	// Schema holds the type's own attributes. It uses no RequiresReplace: see Replace.
	Schema schema.Schema
	// Kind says what Create does about an object that exists.
	Kind Kind
	// Key lists the attributes that identify the object, in the import ID's order.
	// Each is a string, or a list or set of strings, and a change replaces.
	Key []string

	// Find returns the object that the model's key names, or client.ErrNotFound.
	Find func(ctx context.Context, c C, model *M) (O, error)
	// Flatten copies the object, key included, into the model. That holds the state
	// or the plan, or after an import or for a list nothing but defaults.
	Flatten func(ctx context.Context, found O, model *M) error
	// Create makes the object and waits until it is usable. What the plan left to
	// the server is null. It may set a key that the server assigns.
	Create func(ctx context.Context, c C, plan *M) error
	// Update sends what differs. It also completes an adoption or an interrupted
	// Create. It is nil if nothing changes in place.
	Update func(ctx context.Context, c C, prior, plan *M) error
	// Delete removes the object, and waits until it is gone. The frame then calls Find: see Remains.
	Delete func(ctx context.Context, c C, state *M) error
	// List streams the objects that users made, without the server's built-in ones.
	// What it cannot express or reach, it names with report.LeaveOut.
	List func(ctx context.Context, c C, filter Filter) client.Listing[O]

	// All that follows is optional. First, facts about attributes.

	// MutableKey lists those of Key that change in place, or that the server assigns.
	MutableKey []string
	// Replace lists the other attributes whose change replaces the object.
	Replace []string
	// StateOnly lists attributes that steer the provider. Changing them calls nothing.
	StateOnly []string
	// ServerNormalized lists attributes that only the server can compare, such as an expression.
	// They keep the written value, null too, for as long as the server's form of it stays the same.
	ServerNormalized []string
	// Opaque lists attributes of free text that must stay exact, such as a comment. Only they take the prefix "verbatim:".
	Opaque verbatim.Attributes
	// Secrets get a sensitive and a write-only form each.
	Secrets secret.Set[O]
	// HeldIfConfigured lists Optional and Computed attributes that, while unset, only mirror what others manage.
	// Holds and LivesOn get them only from a plan whose configuration sets them, and otherwise as null.
	HeldIfConfigured []string
	// Forced lists flags, such as one that cascades, that read as true in a destroy that the server's force_destroy covers.
	Forced []string
	// Exposed lists those of the frame's attributes that M has a field for.
	Exposed []string
	// ListFilters are List's arguments. The frame adds name_prefix if the key has a name.
	ListFilters []ListFilter
	// NotExported says why the export leaves the type out, such as that its objects are an application's data.
	NotExported string
	// Authoritative is for a Statement of all access to a thing. It brings adopt_existing and drift, and M has a field for
	// each. Flatten keeps what is declared, and puts in drift, in words, each way in which the server differs from that.
	Authoritative bool
	// Timeout is the default for create, update and delete, if not 20 minutes.
	Timeout time.Duration

	// Then, in the order of a run, the functions. Before the apply, a planned value may be unknown.

	// ConfigValidators relate attributes to each other.
	ConfigValidators []resource.ConfigValidator
	// Validate checks what validators cannot.
	Validate func(ctx context.Context, config *M) error
	// UpgradeV0 edits, once, state that has the schema version 0.
	UpgradeV0 func(state *M)
	// ValidateImport checks the key of an import, which has passed no validator.
	ValidateImport func(ctx context.Context, key *M) error
	// Imported runs after Flatten for an import or a list result. It fills in
	// what Flatten leaves alone while it is not configured.
	Imported func(found O, model *M)
	// DefaultKey fills in, for a planned create, a part of the key that is left out and that the client decides.
	DefaultKey func(c C, plan *M)
	// SemanticEquality copies from prior to next each value that means the same in both, where no custom
	// type can tell, as in a set. It runs after Flatten and at plan. c is nil if the server cannot be asked.
	SemanticEquality func(c C, prior, next *M)
	// ReplaceIf names the attributes whose change, this time, replaces the object.
	ReplaceIf func(prior, plan *M) []string
	// Holds says what the resource holds, if that is not just the path of its type's name and its key's parts.
	// It is for what can overlap with another resource's, of any type. It must allow for unknown values.
	// Where the server assigns a part of the key, the first path in Alone must tell objects apart without it.
	Holds func(model *M) hold.Set
	// LivesOn names the objects whose deletion takes this one along or resets it, by the paths that their
	// resources hold. When one of them is replaced, the frame restores this one, with Create or else Update.
	LivesOn func(model *M) []hold.Path
	// Needs names what else must exist before the object can be made, such as its owner. Only the export asks.
	Needs func(model *M) []hold.Path
	// Contents says what would be lost with the object that a change deletes.
	// It brings force_destroy and the data guard.
	Contents func(ctx context.Context, c C, change Change[M]) (Contents, error)
	// Container names the database, vhost, stream, bucket or prefix that the object is, or is in. If the
	// server's force_destroy lists that, a destroy passes Contents and Discards.
	Container func(model *M) string
	// Check refuses a change or warns of it, and neither writes nor edits. It runs at plan. Terraform
	// plans a create or an update again just before it applies it, and the frame checks a delete again.
	Check func(ctx context.Context, c C, change Change[M]) error
	// Discards says what a change would discard of the data held now. It brings allow_data_loss.
	// It runs at plan, and again just before the write.
	Discards func(ctx context.Context, c C, change Change[M]) ([]Loss, error)
	// Remains is for what Find may still find after a Delete that worked, such as a setting, or privileges that others
	// declare. It returns an error that names what should have gone. Without it, being found is that error.
	Remains func(ctx context.Context, c C, found O, deleted *M) error
	// Describe completes "it already exists, as ...", where objects of one name can be unalike.
	Describe func(found O) string
	// Swap does both halves of a replacement in one step, so that there is no gap. The frame calls it in place of
	// Delete and Create if the new key is known at plan, and then asks Check and Discards only about the create.
	// If it fails, the old object stays in state.
	Swap func(ctx context.Context, c C, prior, plan *M) error
	// GivesAccess is for a type with Swap that is an account or a right. If the apply stops before a
	// successor with another key is created, the old object is deleted as the provider stops.
	GivesAccess bool
	// NoGap is for a Statement that must not be missing even for a moment, such as a restriction.
	// Like a Named object, it then needs a moved block for a new address.
	NoGap bool
}

// Kind says what a resource is to its server.
type Kind int

const (
	// Named is an object with a name. Creating one that exists fails, or with adopt_existing takes it over.
	Named Kind = iota
	// Statement states a value, such as a grant or a setting. Create simply sets it, and is safe to repeat.
	// So -replace and taint skip the delete, and leave no gap: they call Update and then Create.
	Statement
	// Script is the user's own statements. It has no key, import or list, and no write is ever repeated.
	Script
)

// needsMovedBlock reports whether a resource cannot take over from another that is destroyed in the same apply.
func (d Resource[C, M, O]) needsMovedBlock() bool {
	return d.Kind == Named || d.NoGap || d.Discards != nil
}

// restorable reports whether another resource's change can take the object away.
func (d Resource[C, M, O]) restorable() bool {
	return d.LivesOn != nil || d.Kind == Statement && !d.needsMovedBlock()
}

// AddTo implements Type.
func (d Resource[C, M, O]) AddTo(servicePackage *ServicePackage, base Base[C]) {
	// The Plugin Framework calls a constructor for every request.
	shared := sync.OnceValue(func() *resourceType[C, M, O] { return newResourceType(d, base.Service, base.Name) })
	managed := func() *managedResource[C, M, O] { return &managedResource[C, M, O]{Base: base, resourceType: shared()} }

	servicePackage.Keys[base.Name] = d.Key
	servicePackage.Answerers[base.Name] = func(from Servers) Answerer {
		configured := managed()
		configured.Servers, _ = from.(*servers.Set[C]) // Any other is not configured.
		return configured
	}
	servicePackage.Resources = append(servicePackage.Resources, func() resource.Resource {
		if d.Kind == Script {
			return managed()
		}
		return importableResource[C, M, O]{managed()}
	})
	if d.List != nil {
		servicePackage.ListResources = append(servicePackage.ListResources, func() list.ListResource {
			return listResource[C, M, O]{managed()}
		})
		servicePackage.ListedTypes = append(servicePackage.ListedTypes, func() (ListedType, bool) {
			return listResource[C, M, O]{managed()}.listedType()
		})
	}
}
