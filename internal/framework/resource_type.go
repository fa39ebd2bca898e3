package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/identity"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

const defaultTimeout = 20 * time.Minute

// resourceType is a definition and what follows from it, worked out once. It maps and compares, and asks no server.
type resourceType[C client.Client, M, O any] struct {
	definition Resource[C, M, O]
	service    *Service[C]
	typeName   string
	schema     object.Schema
	key        identity.Key
	// fields holds the schema of the model.
	fields    tfsdk.State
	codec     object.Codec[M]
	stateOnly []string
}

func newResourceType[C client.Client, M, O any](
	d Resource[C, M, O], service *Service[C], name string,
) *resourceType[C, M, O] {
	d.Timeout = cmp.Or(d.Timeout, defaultTimeout)
	whole, fields := d.schemas()
	t := &resourceType[C, M, O]{definition: d, service: service, typeName: name, stateOnly: d.stateOnly()}
	t.schema, t.fields = object.NewSchema(whole), tfsdk.State{Schema: fields}
	t.key, t.codec = identity.NewKey(d.Key, t.schema), object.NewCodec[M](t.fields)
	return t
}

// id names an object in its server's record. It is empty for a script, and while the key is unknown.
func (t *resourceType[C, M, O]) id(o object.Object) string {
	configurable := slices.DeleteFunc(slices.Clone(t.key.Attributes), t.schema.IsComputedOnly)
	if t.definition.Kind == Script || !o.IsKnown(configurable...) {
		return ""
	}
	if len(configurable) < len(t.key.Attributes) {
		// A create's plan lacks a part of the key, so both it and state go by what the object holds.
		model, err := t.codec.Decode(context.Background(), o)
		if err != nil || t.definition.Holds == nil || len(t.definition.Holds(model).Alone) == 0 {
			return ""
		}
		return importid.Format(t.definition.Holds(model).Alone[0]...)
	}
	return importid.Format(append(t.key.Parts(o), t.typeName)...)
}

// subject names an object in a message.
func (t *resourceType[C, M, O]) subject(o object.Object) string {
	return fmt.Sprintf("%s%s on server %q", names.Sentence(t.service.Noun(t.typeName)), t.quotedKey(o), servers.NameIn(o))
}

// reference names an object within a sentence.
func (t *resourceType[C, M, O]) reference(o object.Object) string {
	return "the " + t.service.Noun(t.typeName) + t.quotedKey(o)
}

func (t *resourceType[C, M, O]) quotedKey(o object.Object) string {
	if key := strings.Trim(strings.Join(t.key.Parts(o), ","), ","); key != "" {
		return fmt.Sprintf(" %q", key)
	}
	return ""
}

// adviseImport gives an error that says only that the object exists its remedy. It leaves any other as it is.
func (t *resourceType[C, M, O]) adviseImport(err error, o object.Object) error {
	if !errors.Is(err, client.ErrAlreadyExists) || client.Remedy(err) != "" {
		return err
	}
	return report.Advise(err, fmt.Sprintf("To manage it, import it:\n\n%s\n\n"+
		"Or set adopt_existing = true to take it over and update it.", t.key.ImportBlock(t.typeName, o)))
}

// warnOfResend says that write-only values will be sent although their versions stay. One that is new on
// every run, such as a random password, then differs from the copy that its users have.
func (t *resourceType[C, M, O]) warnOfResend(ctx context.Context, writeOnly []string, o object.Object, reason string) {
	for _, name := range writeOnly {
		report.Warn(ctx, t.service.Display+" Secret Will Be Sent Again", "%s: the apply sends the current value of %s "+
			"although its version is unchanged, because %s. Make sure that whoever uses the secret has that value.",
			t.subject(o), name, reason)
	}
}

// decode returns an object's model, whose notes are those in saved.
func (t *resourceType[C, M, O]) decode(ctx context.Context, saved *private.State, o object.Object) (*M, error) {
	model, err := t.codec.Decode(ctx, t.definition.Opaque.Strip(o))
	return model, cmp.Or(err, private.Attach(model, saved))
}

// encode returns base with the model's values. Those that mean the same as base's keep its form.
func (t *resourceType[C, M, O]) encode(ctx context.Context, model *M, base object.Object) (object.Object, error) {
	values, err := t.codec.Encode(ctx, model)
	texts := t.definition.Opaque.Strip(base)
	maps.DeleteFunc(t.schema.NullEmptyBlocks(values),
		func(name string, _ object.Value) bool { return t.schema.Equivalent(ctx, name, texts, values, nil) })
	return base.With(t.definition.Opaque.Escape(values)), err
}

// withWriteOnly puts the write-only values in the plain attributes, for a model that is never stored.
func (t *resourceType[C, M, O]) withWriteOnly(o, config object.Object) object.Object {
	// Escaping undoes what decode strips, so that a secret is always taken as typed.
	return o.With(t.definition.Opaque.Escape(t.definition.Secrets.WriteOnly(config)))
}

// applied returns the plan with what Create or Update put in the model. Write-only values are left out.
func (t *resourceType[C, M, O]) applied(ctx context.Context, model *M, planned object.Object) (object.Object, error) {
	state, err := t.encode(ctx, model, planned)
	for _, s := range t.definition.Secrets {
		state[s.Name] = planned[s.Name]
	}
	return state, err
}

// flatten returns prior with the values of an object that was found. It leaves the model as it is.
func (t *resourceType[C, M, O]) flatten(
	ctx context.Context, c C, found O, priorModel *M, prior object.Object, importing bool,
) (object.Object, error) {
	model := *priorModel
	if err := t.definition.Flatten(ctx, found, &model); err != nil {
		return nil, err
	}
	if importing && t.definition.Imported != nil {
		t.definition.Imported(found, &model)
	}
	if t.definition.SemanticEquality != nil {
		t.definition.SemanticEquality(c, priorModel, &model)
	}
	state, err := t.encode(ctx, &model, prior)
	t.definition.Secrets.Withhold(prior, state)
	return state, err
}

// changes names the attributes that differ in meaning, apart from those that are only state.
func (t *resourceType[C, M, O]) changes(ctx context.Context, prior, planned, config object.Object) []string {
	var changed []string
	for name := range planned {
		if !slices.Contains(t.stateOnly, name) && !t.schema.Equivalent(ctx, name, prior, planned, config) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// renames reports whether any of the attributes is part of the object's identity.
func (t *resourceType[C, M, O]) renames(changed []string) bool {
	return slices.ContainsFunc(changed, func(name string) bool {
		return name == names.AttrServer || slices.Contains(t.key.Attributes, name)
	})
}

// replacements picks the changes that force a replacement. Null against empty never does.
func (t *resourceType[C, M, O]) replacements(
	changed []string, prior, planned object.Object, models Change[M],
) []string {
	replacing := t.definition.replacing()
	if t.definition.ReplaceIf != nil {
		replacing = append(replacing, t.definition.ReplaceIf(models.Prior, models.Planned)...)
	}
	return slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return !slices.Contains(replacing, name) || prior.IsBlank(name) && planned.IsBlank(name)
	})
}
