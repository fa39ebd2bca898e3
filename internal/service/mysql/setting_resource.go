package mysql

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_setting")
func newSettingResource() framework.Type[*mysql.Client] {
	var r settingResource
	return framework.Resource[*mysql.Client, settingResourceModel, mysql.Setting]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Key:              []string{names.AttrName},
		ServerNormalized: []string{attrValue},
		Opaque:           []string{attrValue},
		NoGap:            true,
		Holds:            r.holds,
		Check:            r.check,
		Discards:         r.discards,
		Find:             r.find,
		Flatten:          flattenSetting,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
	}
}

type settingResource struct{}

type settingResourceModel struct {
	Name      semantic.Keyword            `tfsdk:"name"`
	Value     semantic.Value[settingRule] `tfsdk:"value"`
	Persisted types.Bool                  `tfsdk:"persisted"`

	private.Notes[settingNotes] `tfsdk:"-"`
}

type settingNotes struct {
	// Original is the value that Create found. An imported setting has none.
	Original            *string `json:"original,omitempty"`
	OriginallyPersisted bool    `json:"originally persisted,omitempty"`
	// Persisted is the value that was last seen persisted.
	Persisted *string `json:"persisted,omitempty"`
}

// settingRule takes OFF for 0, 0.500000 for 0.5 and 1024 for 1K.
type settingRule struct{}

func (settingRule) Canonical(value string) (string, error) { return mysql.CanonicalSetting(value), nil }

func (settingResource) schema() schema.Schema {
	value := attribute.RequiredString("The value, without SQL's quotes: such as `200`, `ON`, `0.5` or `64M`. " +
		"The server may round or normalize it, which is not drift. A number that it would limit is an error.")
	value.CustomType = semantic.Type[settingRule]{}
	return schema.Schema{
		MarkdownDescription: "A global system variable. MySQL persists it; MariaDB cannot, " +
			"so there it is drift after a restart. " +
			"Destroying it restores the value from before, or after an import or a move the server's compiled default. " +
			"A value that would purge binary logs, also one that a destroy restores, needs `allow_data_loss`. " +
			"The provider's login needs `SYSTEM_VARIABLES_ADMIN`, or on MariaDB usually `SUPER`.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: caseless(attribute.RequiredString("The variable's name. It must be one that can change "+
				"while the server runs.", attribute.Check(mysql.ValidateSettingName))),
			attrValue:   value,
			"persisted": attribute.ComputedBool("Whether the value survives a restart."),
		},
	}
}

// formerWords are those that MySQL still accepts in the names of its replication variables.
var formerWords = strings.NewReplacer("slave", "replica", "master", "source")

func (settingResource) holds(model *settingResourceModel) hold.Set {
	return hold.One(typeSetting, formerWords.Replace(model.Name.Canonical()))
}

func (settingResource) check(ctx context.Context, c *mysql.Client, change framework.Change[settingResourceModel]) error {
	name, value, known := settingAfter(c.Server(), change)
	if change.Planned != nil && convert.Known(change.Planned.Name) {
		if err := c.CheckSettable(ctx, name, value); err != nil {
			return err
		}
	}
	if !known {
		return nil
	}
	restated, err := c.ListRestatedGrants(ctx, name, value)
	if len(restated) > 0 {
		report.Warn(ctx, "MySQL Privileges Will Be Missing for a Moment", "%s changes how the server reads _ and %% in a "+
			"database's name. The apply stores %s on such names again, so that each means the same afterwards.",
			name, report.Count(len(restated), "grant", "grants"))
	}
	return cmp.Or(err, c.CheckSetting(ctx, name, value))
}

func (settingResource) discards(
	ctx context.Context, c *mysql.Client, change framework.Change[settingResourceModel],
) ([]framework.Loss, error) {
	name, value, known := settingAfter(c.Server(), change)
	strictest, purges := mysql.StrictestRetention(name)
	switch {
	case !purges, !known && change.Action == framework.Deleting:
		return nil, nil
	case !known:
		value = strictest
	}
	purge, err := c.FindPurge(ctx, name, value)
	if err != nil || purge.Files == 0 {
		return nil, err
	}
	return []framework.Loss{{Attribute: attrValue, What: describePurge(purge), Undecided: !known}}, nil
}

// settingAfter returns the value that a change would leave. A compiled default is known only where it matters.
func settingAfter(server *mysql.Server, change framework.Change[settingResourceModel]) (name, value string, known bool) {
	if plan := change.Planned; plan != nil {
		return plan.Name.Canonical(), plan.Value.ValueString(), convert.Known(plan.Name, plan.Value)
	}
	name = change.Prior.Name.Canonical()
	if original := change.Prior.Notes.Get().Original; original != nil {
		return name, *original, true
	}
	value, known = server.CompiledDefault(name)
	return name, value, known
}

func describePurge(purge mysql.Purge) string {
	logs := fmt.Sprintf("%s of %d bytes in all, which replicas and point-in-time recovery may need",
		report.Count(purge.Files, "binary log", "binary logs"), purge.Bytes)
	if purge.ByAge {
		return "up to " + logs + " (the server does not show how old they are)"
	}
	return logs
}

func (settingResource) find(ctx context.Context, c *mysql.Client, model *settingResourceModel) (mysql.Setting, error) {
	return findSetting(ctx, c, model.Name.Canonical())
}

func (settingResource) create(ctx context.Context, c *mysql.Client, plan *settingResourceModel) error {
	before, err := c.SetSetting(ctx, plan.Name.Canonical(), plan.Value.ValueString())
	// A repeated attempt may find the value that the first one set.
	if notes := plan.Notes.Get(); notes.Original == nil && before.Name != "" {
		notes.Original, notes.OriginallyPersisted = &before.Value, before.Persisted
		plan.Notes.Set(notes)
	}
	return err
}

func (settingResource) update(ctx context.Context, c *mysql.Client, _, plan *settingResourceModel) error {
	_, err := c.SetSetting(ctx, plan.Name.Canonical(), plan.Value.ValueString())
	return err
}

func (settingResource) delete(ctx context.Context, c *mysql.Client, state *settingResourceModel) error {
	if notes := state.Notes.Get(); notes.Original != nil {
		return c.ResetSetting(ctx, state.Name.Canonical(), &mysql.Setting{
			Value: *notes.Original, Persisted: notes.OriginallyPersisted,
		})
	}
	return c.ResetSetting(ctx, state.Name.Canonical(), nil)
}

func (settingResource) remains(
	_ context.Context, c *mysql.Client, found mysql.Setting, deleted *settingResourceModel,
) error {
	_, restored, known := settingAfter(c.Server(), framework.Change[settingResourceModel]{Prior: deleted})
	switch {
	case known && mysql.CanonicalSetting(found.Value) != mysql.CanonicalSetting(restored):
		return stillThere("its value is %q, and not %q again", found.Value, restored)
	case found.Persisted && !deleted.Notes.Get().OriginallyPersisted:
		return stillThere("it is still persisted")
	}
	return nil
}

func (settingResource) list(ctx context.Context, c *mysql.Client, _ framework.Filter) client.Listing[mysql.Setting] {
	return client.Filter(c.ListSettings(ctx), func(setting mysql.Setting) bool {
		switch {
		case setting.IsSecret():
			report.LeaveOut(ctx, "the variable %s: its value is a secret", setting.Name)
		case !setting.Persisted && !c.Server().MariaDB:
			report.LeaveOut(ctx, "the variable %s: its persisted value is not the one in force", setting.Name)
		default:
			return true
		}
		return false
	})
}

func flattenSetting(_ context.Context, setting mysql.Setting, model *settingResourceModel) error {
	model.Name, model.Value = semantic.NewKeyword(setting.Name), semantic.New[settingRule](setting.Value)
	model.Persisted = types.BoolValue(setting.Persisted)
	if notes := model.Notes.Get(); setting.Persisted {
		notes.Persisted = &setting.Value
		model.Notes.Set(notes)
	} else if notes.Persisted != nil && *notes.Persisted == setting.Value {
		// It is in force but no longer persisted, which a plan can show only as a change of value.
		model.Value = semantic.Value[settingRule]{}
	}
	return nil
}
