package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_grant")
func newGrantResource() framework.Type[*mysql.Client] {
	var r grantResource
	return framework.Resource[*mysql.Client, grantResourceModel, mysql.Grant]{
		Schema: r.schema(),
		Kind:   framework.Statement,
		Key: []string{
			attrUser, attrHost, attrRole, names.AttrDatabase, attrDatabasePattern, attrTable, attrProcedure, attrFunction,
		},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		Holds:            r.holds,
		LivesOn:          r.livesOn,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenGrant,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
		ListFilters: append(granteeFilters(), framework.ListFilter{
			Name:        names.AttrDatabase,
			Description: "Lists only those on this database and its objects, or with `*` the global ones.",
		}),
	}
}

type grantResource struct{}

type grantResourceModel struct {
	granteeModel
	Database        types.String     `tfsdk:"database"`
	DatabasePattern types.String     `tfsdk:"database_pattern"`
	Table           types.String     `tfsdk:"table"`
	Procedure       semantic.Keyword `tfsdk:"procedure"`
	Function        semantic.Keyword `tfsdk:"function"`
	Privileges      types.Set        `tfsdk:"privileges"`
	WithGrantOption types.Bool       `tfsdk:"with_grant_option"`
	Grantable       types.Set        `tfsdk:"grantable_dynamic_privileges"`
}

func (grantResource) schema() schema.Schema {
	object := func(kind string) schema.StringAttribute {
		return attribute.OptionalString("The "+kind+" of `database` that it is on, which must exist.", validObjectName())
	}
	privileges := attribute.RequiredStringSet("The privileges, in any letter case: such as `SELECT`, `ALL`, " +
		"a dynamic one like `BACKUP_ADMIN`, or one on a table's columns like `SELECT (id, name)`.")
	privileges.Validators = append(privileges.Validators, setvalidator.SizeAtLeast(1))
	return schema.Schema{
		MarkdownDescription: "The privileges of one user or role on the server, a database, a table or a routine. " +
			"It owns them there: any others are revoked, and a second resource that says otherwise is refused. " +
			"Destroying it revokes them, and nothing on other targets.",
		Attributes: withGrantee(map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database's exact name, in which `_` and `%` match only "+
				"themselves, or `*` for the whole server. Set either this or `database_pattern`.",
				validObjectName(), stringvalidator.ExactlyOneOf(path.MatchRoot(attrDatabasePattern))),
			attrDatabasePattern: attribute.OptionalString("A pattern of databases, where `%` and `_` are wildcards and `\\` "+
				"escapes them. It is refused where `partial_revokes` is on.", validObjectName()),
			attrTable:      object("table or view"),
			attrProcedure:  caseless(object("procedure")),
			attrFunction:   caseless(object("function")),
			attrPrivileges: privileges,
			"with_grant_option": attribute.Bool("Whether the grantee may grant these privileges to others. "+
				"The server extends that to those that the grantee holds on parts of the target.", false),
			attrGrantable: attribute.StringSet("MySQL's dynamic privileges each have a grant option of their own. " +
				"This names those of `privileges` that have it, and `with_grant_option` then covers only the static ones. " +
				"Unset, `with_grant_option` covers all."),
		}),
	}
}

func (grantResource) validate(_ context.Context, config *grantResourceModel) error {
	grant, err := expandGrant(config)
	if err != nil {
		return err
	}
	target := grant.Target
	objects := client.Without([]string{target.Table, target.Procedure, target.Function}, []string{""})
	switch {
	case len(objects) > 1:
		return errors.New("set at most one of table, procedure and function")
	case slices.Contains(objects, "*"):
		return errors.New(`"*" would be an object of that name: ` +
			`to grant on a whole database, leave out table, procedure and function`)
	case len(objects) == 1 && (target.Pattern != "" || target.Database == mysql.AllDatabases):
		return report.AttributeErrorf(names.AttrDatabase,
			"a grant on a table or a routine needs the exact name of its database")
	case !config.isKnown():
	case grant.GrantableDynamic != nil && target.Level() != mysql.LevelGlobal:
		return report.AttributeErrorf(attrGrantable, `dynamic privileges are granted only on the whole server, as database = "*"`)
	default:
		err = cmp.Or(
			report.AttributeError(attrPrivileges, target.Level().Check(grant.Privileges)),
			report.AttributeError(attrGrantable, mysql.CheckGrantable(grant.GrantableDynamic, grant.Privileges)))
	}
	return cmp.Or(err, config.validate())
}

func (grantResource) semanticEquality(c *mysql.Client, prior, next *grantResourceModel) {
	before, priorErr := expandGrant(prior)
	after, err := expandGrant(next)
	if priorErr != nil || err != nil {
		return
	}
	same := before.Privileges.Equal(after.Privileges)
	// Only the server knows that ALL and a list mean the same.
	if !same && c != nil && next.isKnown() {
		same = c.Server().SamePrivileges(before.Privileges, after.Privileges, after.Target.Level())
	}
	if same && !prior.Privileges.IsNull() && convert.Known(next.Privileges) {
		next.Privileges = prior.Privileges
	}
	if before.GrantableDynamic != nil && after.GrantableDynamic != nil &&
		before.GrantableDynamic.Equal(after.GrantableDynamic) {
		next.Grantable = prior.Grantable
	}
}

// holds is the whole of one grantee's rights on one target. A pattern with no wildcard is that database.
func (grantResource) holds(model *grantResourceModel) hold.Set {
	grantee, database, pattern := model.account(), model.Database.ValueString(), model.DatabasePattern.ValueString()
	if name, exact := mysql.ExactName(pattern); exact && name != "" && name != mysql.AllDatabases {
		database, pattern = name, ""
	}
	return hold.One(typeGrant, grantee.Name, grantee.Host, database, pattern,
		model.Table.ValueString(), model.Procedure.Canonical(), model.Function.Canonical())
}

// livesOn names no database, since a grant outlives that.
func (grantResource) livesOn(model *grantResourceModel) []hold.Path {
	return []hold.Path{accountPath(model.account())}
}

func (grantResource) check(ctx context.Context, c *mysql.Client, change framework.Change[grantResourceModel]) error {
	grant, err := expandGrant(cmp.Or(change.Planned, change.Prior))
	switch {
	case err != nil:
		return err
	case !change.AtPlan:
		return nil // The write checks for itself, while it has the account locked.
	case change.Action == framework.Deleting:
		return deferWidening(ctx, c.CheckRevokeGrant(ctx, grant))
	case !change.Planned.isKnown():
		return nil
	}
	edit, err := c.PlanGrant(ctx, grant)
	if err != nil {
		return err
	}
	warnOfGrant(ctx, grant.Grantee, edit, change.Action == framework.Creating)
	return nil
}

func (grantResource) find(ctx context.Context, c *mysql.Client, model *grantResourceModel) (mysql.Grant, error) {
	sought, err := expandGrant(model)
	if err != nil {
		return sought, err
	}
	grant, err := findGrant(ctx, c, sought.Grantee, sought.Target)
	// A grant of USAGE states that nothing is held, so for it that is not absence.
	if err == nil && grant.IsEmpty() && (model.Privileges.IsNull() || len(sought.Privileges) > 0) {
		err = client.Errorf(client.ErrNotFound, "%s holds no privilege there", sought.Grantee)
	}
	return grant, err
}

func (grantResource) create(ctx context.Context, c *mysql.Client, plan *grantResourceModel) error {
	grant, err := expandGrant(plan)
	if err != nil {
		return err
	}
	return c.SetGrant(ctx, grant)
}

func (r grantResource) update(ctx context.Context, c *mysql.Client, _, plan *grantResourceModel) error {
	return r.create(ctx, c, plan)
}

func (grantResource) delete(ctx context.Context, c *mysql.Client, state *grantResourceModel) error {
	grant, err := expandGrant(state)
	if err != nil {
		return err
	}
	if err := c.RevokeGrant(ctx, grant); !errors.Is(err, mysql.ErrWidensAccess) {
		return err
	}
	if err := waitGrantRevocable(ctx, c, grant); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return c.RevokeGrant(ctx, grant)
}

// remains allows for privileges that were granted by hand since the refresh, which Delete leaves.
func (grantResource) remains(_ context.Context, _ *mysql.Client, found mysql.Grant, deleted *grantResourceModel) error {
	revoked, err := expandGrant(deleted)
	if held := found.Common(revoked); err == nil && len(held) > 0 {
		return stillThere("the %s still holds %s", found.Grantee, held)
	}
	return err
}

func (grantResource) list(ctx context.Context, c *mysql.Client, filter framework.Filter) client.Listing[mysql.Grant] {
	database := c.Server().FoldName(filter[names.AttrDatabase])
	grants := client.Filter(c.ListGrants(ctx), func(grant mysql.Grant) bool {
		return isListedGrantee(c, filter, grant.Grantee) &&
			(database == "" || database == cmp.Or(grant.Target.Database, grant.Target.Pattern))
	})
	return withoutRestrictedGrants(ctx, c, grants)
}

// withoutRestrictedGrants leaves out the global grants that have partial revokes, which configuration cannot state.
func withoutRestrictedGrants(
	ctx context.Context, c *mysql.Client, grants client.Listing[mysql.Grant],
) client.Listing[mysql.Grant] {
	return client.Stream(func(yield func(mysql.Grant) bool) error {
		restricted := map[mysql.Account][]string{}
		for restrictions, err := range c.ListRestrictions(ctx) {
			if err != nil {
				return err
			}
			restricted[restrictions.Account] = slices.Sorted(maps.Keys(restrictions.Databases))
		}
		var leftOut []string
		for grant, err := range grants {
			if err != nil {
				return err
			}
			if databases := restricted[grant.Grantee]; len(databases) > 0 && grant.Target.Level() == mysql.LevelGlobal {
				leftOut = append(leftOut, fmt.Sprintf("%s, on %q", grant.Grantee, databases))
			} else if !yield(grant) {
				break
			}
		}
		if len(leftOut) > 0 {
			report.Warn(ctx, "MySQL Grants Left Out", "These accounts have partial revokes, which a global grant created from "+
				"configuration would lack: %s. An import by ID leaves them in place.", strings.Join(leftOut, "; "))
		}
		return nil
	})
}

// deferWidening leaves a destroy's refusal to the apply, which may first destroy the grants that cause it.
func deferWidening(ctx context.Context, err error) error {
	if !errors.Is(err, mysql.ErrWidensAccess) {
		return err
	}
	report.Warn(ctx, "MySQL Grants May Block This Change",
		"The apply checks again, and fails if this is still so: %v. %s", err, client.Remedy(err))
	return nil
}

func warnOfGrant(ctx context.Context, grantee mysql.Account, change mysql.GrantChange, creating bool) {
	if creating && len(change.Revoked) > 0 {
		report.Warn(ctx, "MySQL Privileges Will Be Revoked",
			"The %s already holds %s there. The grant does not list that, so creating it revokes that.",
			grantee, change.Revoked)
	}
	if len(change.Interrupted) > 0 {
		report.Warn(ctx, "MySQL Privileges Will Be Missing for a Moment",
			"The server can make this change only by revoking %s from the %s and granting that again.",
			change.Interrupted, grantee)
	}
	if len(change.Rivals) > 0 {
		report.Warn(ctx, "MySQL Grants Overlap", "The %s also has a grant on %q, which covers the same database. "+
			"They do not add up: the server heeds only one. "+
			"Revoke the other, or manage it instead; a name with an unescaped _ is a database_pattern.", grantee, change.Rivals)
	}
}

func (m *grantResourceModel) isKnown() bool {
	return m.granteeModel.isKnown() && convert.Known(m.Database, m.DatabasePattern, m.Table, m.Procedure, m.Function,
		m.Privileges, m.WithGrantOption, m.Grantable)
}

func expandGrant(model *grantResourceModel) (mysql.Grant, error) {
	privileges, err := mysql.ParsePrivileges(convert.Strings(model.Privileges))
	grantable, grantableErr := expandGrantable(model.Grantable)
	return mysql.Grant{
		Grantee: model.account(),
		Target: mysql.Target{
			Database:  model.Database.ValueString(),
			Pattern:   model.DatabasePattern.ValueString(),
			Table:     model.Table.ValueString(),
			Procedure: model.Procedure.ValueString(),
			Function:  model.Function.ValueString(),
		},
		Privileges:       privileges,
		GrantOption:      model.WithGrantOption.ValueBool(),
		GrantableDynamic: grantable,
	}, cmp.Or(report.AttributeError(attrPrivileges, err), report.AttributeError(attrGrantable, grantableErr))
}

// expandGrantable keeps an empty set, which names none, apart from a missing one.
func expandGrantable(set types.Set) (mysql.Privileges, error) {
	if set.IsNull() || !convert.Known(set) {
		return nil, nil
	}
	privileges, err := mysql.ParsePrivileges(convert.Strings(set))
	return append(mysql.Privileges{}, privileges...), err
}

func flattenGrant(_ context.Context, grant mysql.Grant, model *grantResourceModel) error {
	known, err := expandGrant(model)
	if err != nil {
		return err
	}
	model.flatten(grant.Grantee)
	// A target that found the grant stays, however the server normalizes it.
	if known.Target == (mysql.Target{}) {
		flattenTarget(grant.Target, model)
	}
	model.WithGrantOption = types.BoolValue(grant.HasGrantOption())
	if grant.PartlyGrantable() || !model.Grantable.IsNull() {
		var grantable []string
		for _, privilege := range grant.GrantableDynamic {
			grantable = append(grantable, privilege.Name)
		}
		model.WithGrantOption, model.Grantable = types.BoolValue(grant.GrantOption), convert.Set(grantable)
	}
	if model.Privileges.IsNull() || !grant.Holds(known.Privileges) {
		model.Privileges = convert.Set(grant.Abridged().Strings())
	}
	return nil
}

func flattenTarget(target mysql.Target, model *grantResourceModel) {
	model.Database = convert.StringOrNull(target.Database)
	model.DatabasePattern = convert.StringOrNull(target.Pattern)
	model.Table = convert.StringOrNull(target.Table)
	model.Procedure = semantic.Keyword{StringValue: convert.StringOrNull(target.Procedure)}
	model.Function = semantic.Keyword{StringValue: convert.StringOrNull(target.Function)}
}
