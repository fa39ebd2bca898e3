package etcd

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/resourcevalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// unreadValue stands in state for the value of a key that an exclusive prefix is to delete, which may be a secret.
const unreadValue = "(not read)"

// @Resource("datatier_etcd_key_prefix")
func newKeyPrefixResource() framework.Type[*etcd.Client] {
	var r keyPrefixResource
	return framework.Resource[*etcd.Client, keyPrefixResourceModel, etcd.Prefix]{
		Schema:  r.schema(),
		Key:     []string{attrPrefix},
		Opaque:  []string{attrKeys},
		Exposed: []string{names.AttrServer, names.AttrAdoptExisting},
		ConfigValidators: []resource.ConfigValidator{
			resourcevalidator.AtLeastOneOf(path.MatchRoot(attrKeys), path.MatchRoot(attrKeysBase64)),
		},
		Validate:       r.validate,
		ValidateImport: r.validateImport,
		Holds:          r.holds,
		Find:           r.find,
		Imported:       r.imported,
		Flatten:        flattenKeyPrefix,
		Check:          r.check,
		Contents:       r.contents,
		Container:      func(model *keyPrefixResourceModel) string { return model.Prefix.ValueString() },
		Create:         r.create,
		Update:         r.update,
		Delete:         r.delete,
		Remains:        r.remains,
		List:           r.list,
		ListFilters: []framework.ListFilter{
			{Name: attrPrefix, Description: "The prefix. It is the one result, if any key starts with it.", Required: true},
		},
	}
}

type keyPrefixResource struct{}

type keyPrefixResourceModel struct {
	Server        types.String `tfsdk:"server"`
	Prefix        types.String `tfsdk:"prefix"`
	Keys          types.Map    `tfsdk:"keys"`
	KeysBase64    types.Map    `tfsdk:"keys_base64"`
	Exclusive     types.Bool   `tfsdk:"exclusive"`
	AdoptExisting types.Bool   `tfsdk:"adopt_existing"`

	private.Notes[keyPrefixNotes] `tfsdk:"-"`
	hold.Others                   `tfsdk:"-"`
}

// keyPrefixNotes say whose the keys are. State cannot, as it also has those that were only read.
type keyPrefixNotes struct {
	// Declared are the keys that it was last written with. It is nil until the resource is created or imported.
	Declared keySet `json:"declared,omitzero"`
	// Imported are the keys that an import found, until the first write shows which of them are declared.
	// An apply that changes nothing cannot show that, as Terraform keeps no private state from its plan.
	Imported keySet `json:"imported,omitempty"`
	// Newest is the revision at which the latest key that a refresh has seen was created.
	Newest int64 `json:"newest,omitempty"`
}

func (m *keyPrefixResourceModel) isManaged() bool { return m.Notes.Get().Declared != nil }

// isImport holds until the first read, as a configuration has keys or keys_base64.
func (m *keyPrefixResourceModel) isImport() bool {
	return !m.isManaged() && m.Keys.IsNull() && m.KeysBase64.IsNull()
}

// ownKeys are those that go with the resource. The imported ones go only by force: see contents.
func (m *keyPrefixResourceModel) ownKeys() keySet {
	notes := m.Notes.Get()
	return notes.Declared.with(notes.Imported)
}

func (keyPrefixResource) schema() schema.Schema {
	binary := attribute.StringMap("Like `keys`, with values in base64, for bytes that are not text.")
	binary.Validators = append(binary.Validators, mapvalidator.ValueStringsAre(attribute.Check(convert.CheckBase64)))

	return schema.Schema{
		MarkdownDescription: "Keys under a prefix. Unless it is `exclusive`, " +
			"keys that others write there are left alone and are no drift, " +
			"and a destroy deletes only the keys that it was last written with. " +
			"After an import, a destroy needs `force_destroy` until an apply has changed the keys. " +
			"Declaring a key that others have written with another value needs `adopt_existing`.\n\n" +
			"Only keys that differ are written, and their leases are kept. " +
			"A change is one transaction if the server takes it: " +
			"by default up to 4096 keys and 1.5 MiB. A larger one is split, with the deletions last.",
		Attributes: map[string]schema.Attribute{
			attrPrefix: attribute.RequiredString("What the keys start with. End it with `/`: `/shop` also covers `/shopping`.",
				attribute.Check(checkPrefix)),
			attrKeys:       attribute.StringMap("The value of each key, by its name without the prefix."),
			attrKeysBase64: binary,
			"exclusive": attribute.Bool("Whether an apply deletes every key under the prefix that is not declared. "+
				"The plan names them, without their values, and one that arrives after the plan stops the apply. "+
				"An adoption deletes none: if there are such keys, import the prefix, or set this in a second apply. "+
				"A destroy then deletes all that is under the prefix, and needs `force_destroy` if others have keys there, "+
				"unless the server's `force_destroy` lists the prefix.", false),
		},
	}
}

func (keyPrefixResource) validate(_ context.Context, config *keyPrefixResourceModel) error {
	texts := config.Keys.Elements()
	for name := range config.KeysBase64.Elements() {
		if _, twice := texts[name]; twice {
			return report.AttributeErrorf(attrKeysBase64, "the key %q is in both keys and keys_base64", name)
		}
	}
	return nil
}

func (keyPrefixResource) validateImport(_ context.Context, key *keyPrefixResourceModel) error {
	return checkPrefix(key.Prefix.ValueString())
}

func (keyPrefixResource) find(ctx context.Context, c *etcd.Client, model *keyPrefixResourceModel) (etcd.Prefix, error) {
	prefix, err := findPrefix(ctx, c, model.Prefix.ValueString())
	switch keys := keysOf(model); {
	case model.isManaged() && len(keys) == 0:
		return prefix, client.IgnoreNotFound(err)
	case err != nil || model.isImport() || model.Exclusive.ValueBool():
		return prefix, err
	case len(keys.without(keysIn(prefix.Name, prefix.Values))) == len(keys):
		return prefix, client.Errorf(client.ErrNotFound, "none of its keys exists under %q", prefix.Name)
	}
	return prefix, nil
}

func (keyPrefixResource) imported(_ etcd.Prefix, model *keyPrefixResourceModel) {
	notes := model.Notes.Get()
	notes.Declared, notes.Imported = keySet{}, keysOf(model)
	model.Notes.Set(notes)
}

func (keyPrefixResource) check(ctx context.Context, c *etcd.Client, change framework.Change[keyPrefixResourceModel]) error {
	switch {
	case !change.AtPlan || change.Action == framework.Deleting:
		return nil
	case change.Action == framework.Creating:
		return checkPrefixIsFree(ctx, c, change.Counterpart, change.Planned)
	}
	return checkKeyPrefix(ctx, c, change.Prior, change.Planned)
}

func (keyPrefixResource) contents(
	ctx context.Context, c *etcd.Client, change framework.Change[keyPrefixResourceModel],
) (framework.Contents, error) {
	state, notes := change.Prior, change.Prior.Notes.Get()
	exclusive := state.Exclusive.ValueBool()
	if !exclusive && len(notes.Imported) == 0 {
		return framework.Contents{}, nil
	}
	prefix, err := c.FindPrefix(ctx, state.Prefix.ValueString())
	others := keysIn(prefix.Name, prefix.Values).without(notes.Declared)
	maps.DeleteFunc(others, func(name string, _ bool) bool {
		// Another resource of this apply may have written some already, and those stay.
		return !exclusive && !notes.Imported[name] || state.StillDeclared(keyPath(name))
	})
	if len(others) > 0 {
		return framework.Contents{Held: others.describe()}, err
	}
	return framework.Contents{}, err
}

func (keyPrefixResource) create(ctx context.Context, c *etcd.Client, plan *keyPrefixResourceModel) error {
	// A replacement comes with the notes of keys that are gone.
	plan.Notes.Set(keyPrefixNotes{})
	return writeKeyPrefix(ctx, c, plan, nil)
}

func (keyPrefixResource) update(ctx context.Context, c *etcd.Client, prior, plan *keyPrefixResourceModel) error {
	return writeKeyPrefix(ctx, c, plan, shownKeys(prior))
}

func (keyPrefixResource) delete(ctx context.Context, c *etcd.Client, state *keyPrefixResourceModel) error {
	prefix, own := state.Prefix.ValueString(), state.ownKeys()
	return c.ChangePrefix(ctx, prefix, func(current map[string]etcd.Key) (change etcd.PrefixChange, _ error) {
		for name := range current {
			if (own[fullName(prefix, name)] || state.Exclusive.ValueBool()) && !state.StillDeclared(keyPath(prefix+name)) {
				change.Delete = append(change.Delete, name)
			}
		}
		return change, nil
	})
}

// remains passes over the keys of others, which may arrive at any time.
func (keyPrefixResource) remains(_ context.Context, _ *etcd.Client, found etcd.Prefix, state *keyPrefixResourceModel) error {
	own := state.ownKeys()
	var left []string
	for _, name := range slices.Sorted(maps.Keys(found.Values)) {
		if full := fullName(found.Name, name); own[full] && !state.StillDeclared(keyPath(found.Name+name)) {
			left = append(left, full)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return client.Errorf(nil, "after their removal, the server still has the keys %s", quoteSome(left)).
		WithRemedy("If an application writes them again, stop that first. To leave them, apply skip_destroy = true.")
}

func (keyPrefixResource) list(ctx context.Context, c *etcd.Client, filter framework.Filter) client.Listing[etcd.Prefix] {
	return client.Fetch(func() ([]etcd.Prefix, error) {
		if err := checkPrefix(filter[attrPrefix]); err != nil {
			return nil, err
		}
		prefix, err := c.FindPrefix(ctx, filter[attrPrefix])
		if err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		maps.DeleteFunc(prefix.Values, func(name, _ string) bool { return !canGenerate(ctx, prefix.Name+name) })
		return []etcd.Prefix{prefix}, nil
	})
}

func writeKeyPrefix(ctx context.Context, c *etcd.Client, plan *keyPrefixResourceModel, shown keySet) error {
	sent := false
	err := c.ChangePrefix(ctx, plan.Prefix.ValueString(), func(current map[string]etcd.Key) (etcd.PrefixChange, error) {
		effects := effectsOf(plan, shown, current)
		refusal := effects.refusal(plan)
		sent = refusal == nil
		return effects.PrefixChange, refusal
	})
	notes := plan.Notes.Get()
	if err == nil {
		notes.Declared, notes.Imported = keysOf(plan), nil
	} else if sent {
		// A change that fails halfway leaves keys of both configurations.
		notes.Declared = notes.Declared.with(keysOf(plan))
	}
	plan.Notes.Set(notes)
	return err
}

func checkPrefix(prefix string) error {
	if prefix == "" {
		return errors.New("an empty prefix would own every key in the cluster")
	}
	return nil
}

func expandKeyPrefix(model *keyPrefixResourceModel) etcd.Prefix {
	values := convert.StringMap(model.Keys)
	for name, encoded := range convert.StringMap(model.KeysBase64) {
		values[name] = convert.DecodeBase64(encoded)
	}
	return etcd.Prefix{Name: model.Prefix.ValueString(), Values: values}
}

func flattenKeyPrefix(_ context.Context, prefix etcd.Prefix, model *keyPrefixResourceModel) error {
	model.Prefix = types.StringValue(prefix.Name)
	importing, inState, own := model.isImport(), keysOf(model), model.ownKeys()
	priorBinary, texts, binary := convert.StringMap(model.KeysBase64), map[string]string{}, map[string]string{}
	for name, value := range prefix.Values {
		switch full := fullName(prefix.Name, name); {
		case own[full]:
		case model.Exclusive.ValueBool():
			texts[printable(name)] = unreadValue
			continue
		case !inState[full] && !importing || !convert.IsText(name):
			continue
		}
		if prior, wasBinary := priorBinary[name]; wasBinary || !convert.IsText(value) {
			binary[name] = convert.EncodeBase64(prior, value)
		} else {
			texts[name] = value
		}
	}
	model.Keys = convert.OptionalMap(model.Keys, texts)
	model.KeysBase64 = convert.OptionalMap(model.KeysBase64, binary)

	// A key that has gone is no longer its own: whoever writes it next keeps it.
	notes, gone := model.Notes.Get(), own.without(keysIn(prefix.Name, prefix.Values))
	notes.Declared, notes.Imported, notes.Newest = notes.Declared.without(gone), notes.Imported.without(gone), prefix.Newest
	model.Notes.Set(notes)
	return nil
}
