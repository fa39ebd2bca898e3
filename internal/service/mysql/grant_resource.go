package mysql

import (
	"cmp"
	"context"
	"errors"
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
		Needs:            r.needs,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenGrant,
		Create:           r.create,
		Update:           r.update,
		Swap:             r.swap,
		GivesAccess:      true,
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

	hold.Others `tfsdk:"-"`
}

func (grantResource) schema() schema.Schema {
	object := func(kind string) schema.StringAttribute {
		return attribute.OptionalString("The "+kind+" of `database` that it is on, which must exist.", validObjectName())
	}
	privileges := attribute.RequiredStringSet("The privileges, in any letter case: such as `SELECT`, `ALL`, " +
		"a dynamic one like `BACKUP_ADMIN`, or one on a table's columns like `SELECT (id, name)`. " +
		"Listing `GRANT OPTION` is the same as `with_grant_option = true`.")
	privileges.Validators = append(privileges.Validators, setvalidator.SizeAtLeast(1))
	return schema.Schema{
		MarkdownDescription: "The privileges of one user or role on the server, a database, a table or a routine. " +
			"It owns them there: any others are revoked, and a second resource that says otherwise is refused. " +
			"Destroying it revokes them, and nothing on other targets. Sessions that are then left with no access end.",
		Attributes: withGrantee(map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database's exact name, in which `_` and `%` match only "+
				"themselves, or `*` for the whole server. Set either this or `database_pattern`.",
				validObjectName(), stringvalidator.ExactlyOneOf(path.MatchRoot(attrDatabasePattern))),
			attrDatabasePattern: attribute.OptionalString("A pattern of databases, where `%` and `_` are wildcards and `\\` "+
				"escapes them. It is refused where `partial_revokes` is on.", validObjectName()),
			attrTable: attribute.OptionalString("The table or view of `database` that it is on, which must exist. "+
				"`*` is the same as leaving it out.", validObjectName()),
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
			`to grant on a whole database, leave out procedure and function`)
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
	switch {
	case !same || prior.Privileges.IsNull() || !convert.Known(next.Privileges):
	case prior.listsGrantOption() == next.listsGrantOption():
		next.Privileges = prior.Privileges
	case before.GrantOption == after.GrantOption && convert.Known(next.WithGrantOption):
		next.Privileges, next.WithGrantOption = prior.Privileges, prior.WithGrantOption
	}
	if before.GrantableDynamic != nil && after.GrantableDynamic != nil &&
		before.GrantableDynamic.Equal(after.GrantableDynamic) {
		next.Grantable = prior.Grantable
	}
}

func (grantResource) holds(model *grantResourceModel) hold.Set {
	return hold.One(grantPath(model.account(), model.target())...)
}

// grantPath is the whole of one grantee's rights on one target.
func grantPath(grantee mysql.Account, target mysql.Target) hold.Path {
	target = target.Canonical()
	// A needlessly escaped name is a row of its own, yet within the database that a policy owns. No routine has this path.
	if database, ok := target.SpelledDatabase(); ok {
		return hold.Path{typeGrant, grantee.Name, grantee.Host, database, "", "", target.Pattern, target.Pattern}
	}
	return hold.Path{
		typeGrant, grantee.Name, grantee.Host, target.Database, target.Pattern,
		target.Table, strings.ToLower(target.Procedure), strings.ToLower(target.Function),
	}
}

// livesOn names no database, since a grant outlives that.
func (grantResource) livesOn(model *grantResourceModel) []hold.Path {
	return []hold.Path{accountPath(model.account())}
}

func (grantResource) needs(model *grantResourceModel) []hold.Path {
	return []hold.Path{{typeDatabase, model.Database.ValueString()}}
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
	return grant.WithTwin(), err
}

func (grantResource) create(ctx context.Context, c *mysql.Client, plan *grantResourceModel) error {
	grant, err := expandGrant(plan)
	if err != nil {
		return err
	}
	if !grant.IsEmpty() {
		return c.SetGrant(ctx, grant)
	}
	held, err := c.FindGrant(ctx, grant.Grantee, grant.Target)
	if err == nil {
		err = c.SetGrant(ctx, grant)
	}
	if err != nil || held.IsEmpty() {
		return err
	}
	return endStrandedSessions(ctx, c, grant.Target, grant.Grantee)
}

func (r grantResource) update(ctx context.Context, c *mysql.Client, _, plan *grantResourceModel) error {
	return r.create(ctx, c, plan)
}

// swap grants before it revokes, so that the grantee is never without access.
func (r grantResource) swap(ctx context.Context, c *mysql.Client, prior, plan *grantResourceModel) error {
	err := r.create(ctx, c, plan)
	if err != nil || plan.sameTarget(c, prior) || prior.StillDeclared(grantPath(prior.account(), prior.target())) {
		return err
	}
	if err := r.delete(ctx, c, prior); err != nil {
		return client.IgnoreNotFound(err)
	}
	found, err := r.find(ctx, c, prior)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	return r.remains(ctx, c, found, prior)
}

func (grantResource) delete(ctx context.Context, c *mysql.Client, state *grantResourceModel) error {
	grant, err := expandGrant(state)
	if err != nil {
		return err
	}
	grant.MayUncover = func(wider mysql.Target) bool { return state.StillDeclared(grantPath(grant.Grantee, wider)) }
	mayBeConnected, err := c.RevokeGrant(ctx, grant)
	if errors.Is(err, mysql.ErrWidensAccess) {
		if err := waitGrantRevocable(ctx, c, grant); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		mayBeConnected, err = c.RevokeGrant(ctx, grant)
	}
	if err != nil || grant.IsEmpty() || !mayBeConnected {
		return err
	}
	return endStrandedSessions(ctx, c, grant.Target, grant.Grantee)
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
	grants := withoutInexpressibleGrants(ctx, c, client.Filter(c.ListGrants(ctx), func(grant mysql.Grant) bool {
		return isListedGrantee(c, filter, grant.Grantee) &&
			(database == "" || database == cmp.Or(grant.Target.Database, grant.Target.Pattern))
	}))
	if database != "" {
		return grants
	}
	return namingExtras(c.ListGrantExtras(ctx), leaveOutOfGrantee(ctx, c, filter), grants)
}

// withoutInexpressibleGrants leaves out the grants that would give more if they were made from configuration.
func withoutInexpressibleGrants(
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
		for grant, err := range grants {
			switch databases := restricted[grant.Grantee]; {
			case err != nil:
				return err
			case len(databases) > 0 && grant.Target.Level() == mysql.LevelGlobal:
				report.LeaveOut(ctx, "the global grant of the %s: it has partial revokes on %q, which only an import "+
					"by ID leaves in place", grant.Grantee, databases)
			case grant.HasTwin():
				report.LeaveOut(ctx, "the grants of the %s on %q: it has one on the exact name and one on the pattern, "+
					"so import that database by ID, which makes one of them", grant.Grantee, grant.Target.Canonical().Database)
			case !yield(grant):
				return nil
			}
		}
		return nil
	})
}
