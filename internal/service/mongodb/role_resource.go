package mongodb

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mongodb_role")
func newRoleResource() framework.Type[*mongodb.Client] {
	var r roleResource
	return framework.Resource[*mongodb.Client, roleResourceModel, mongodb.Role]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, names.AttrName},
		Exposed:          []string{names.AttrSkipDestroy},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		LivesOn:          r.livesOn,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenRole,
		Create:           r.create,
		Update:           r.update,
		Swap:             r.swap,
		GivesAccess:      true,
		Delete:           r.delete,
		List:             listRoles,
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type roleResource struct{}

type roleResourceModel struct {
	Database     types.String `tfsdk:"database"`
	Name         types.String `tfsdk:"name"`
	Roles        types.Set    `tfsdk:"roles"`
	Privileges   types.Set    `tfsdk:"privilege"`
	Restrictions types.Set    `tfsdk:"authentication_restriction"`
	SkipDestroy  types.Bool   `tfsdk:"skip_destroy"`
}

func (roleResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A MongoDB role. It changes in place, even under `-replace`, " +
			"so its holders keep it and never lack a right that stays. " +
			"Dropping or renaming it takes it from every user and role, and creating it again does not give it back. " +
			"It takes the role `userAdmin` on each database that it reaches.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the role belongs to.", validDatabase),
			names.AttrName:     attribute.RequiredString(roleNameDescription, validAccount),
			attrRoles:          rolesAttribute("All the roles that it inherits from."),
		},
		Blocks: map[string]schema.Block{attrPrivilege: privilegeBlock(), attrRestriction: restrictionBlock()},
	}
}

func (roleResource) validate(ctx context.Context, config *roleResourceModel) error {
	privileges, err := convert.Objects[privilegeModel](ctx, config.Privileges)
	if err != nil {
		return err
	}
	for _, privilege := range privileges {
		if err := validatePrivilege(privilege, config.Database); err != nil {
			return report.AttributeError(attrPrivilege, err)
		}
	}
	return validateRestrictions(ctx, config.Restrictions)
}

// semanticEquality goes as far as Terraform lets a plan: to as many blocks as the configuration has.
func (roleResource) semanticEquality(_ *mongodb.Client, prior, next *roleResourceModel) {
	ctx := context.Background()
	privileges, err := expandPrivileges(ctx, prior.Privileges)
	if err == nil && len(privileges) == len(next.Privileges.Elements()) && grantsExactly(ctx, next.Privileges, privileges) {
		next.Privileges = prior.Privileges
	}
}

func (roleResource) check(ctx context.Context, c *mongodb.Client, change framework.Change[roleResourceModel]) error {
	if change.Action == framework.Deleting {
		return checkDropRole(ctx, c, change.Prior.key(), change)
	}
	prior, plan := cmp.Or(change.Prior, change.Counterpart), change.Planned
	if prior == nil {
		return nil
	}
	if err := refuseLiftedRestrictions(ctx, prior.Restrictions, plan.Restrictions); err != nil {
		return err
	}
	switch renamed := prior.key() != plan.key(); {
	case renamed && !prior.SkipDestroy.ValueBool():
		return checkDropRole(ctx, c, prior.key(), change)
	case renamed || !convert.Known(plan.Roles, plan.Privileges, plan.Restrictions):
		return nil
	}
	old, oldErr := expandRole(ctx, prior)
	role, err := expandRole(ctx, plan)
	if err := errors.Join(oldErr, err); err != nil {
		return err
	}
	return c.CheckUpdateRole(ctx, old, role)
}

// checkDropRole keeps a drop from freeing the role's holders of its restrictions. Mostly only
// the apply can refuse, since by then they may have gone too, or moved to another role.
func checkDropRole(
	ctx context.Context, c *mongodb.Client, role mongodb.RoleName, change framework.Change[roleResourceModel],
) error {
	next := change.Counterpart
	madeAgain := change.Action == framework.Deleting && next != nil && next.key() == role
	if err := c.CheckDropRole(ctx, role); err != nil || change.AtPlan && !madeAgain {
		return err
	}
	holders, err := client.Collect(c.ListRestrictedBy(ctx, role))
	if err != nil || len(holders) == 0 {
		return err
	}

	lifted := client.Errorf(nil, "dropping %s lifts its restrictions from %s, such as %s",
		role, report.Count(len(holders), "holder", "holders"), holders[0])
	switch {
	case madeAgain:
		return lifted.WithRemedy("Apply the change of its roles first, and then replace it.")
	case change.Replacing:
		return lifted.WithRemedy("That is safe only with create_before_destroy, " +
			"and with each holder taking the new role in its place.")
	}
	return lifted.WithRemedy("Take it from its holders first, in an apply of its own if they are managed.")
}

func (roleResource) find(ctx context.Context, c *mongodb.Client, model *roleResourceModel) (mongodb.Role, error) {
	role, err := findRole(ctx, c, model.key())
	if role.BuiltIn {
		return role, client.Errorf(nil, "it is built in, and cannot be managed").
			WithRemedy("Choose another name, and inherit from it with roles.")
	}
	return role, err
}

func (roleResource) create(ctx context.Context, c *mongodb.Client, plan *roleResourceModel) error {
	role, err := expandRole(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateRole(ctx, role)
}

func (roleResource) update(ctx context.Context, c *mongodb.Client, _, plan *roleResourceModel) error {
	role, err := expandRole(ctx, plan)
	if err != nil {
		return err
	}
	return c.UpdateRole(ctx, role)
}

// swap changes a role that keeps its name in place, since a drop would take it, and its restrictions, from its holders.
func (r roleResource) swap(ctx context.Context, c *mongodb.Client, prior, plan *roleResourceModel) error {
	if prior.key() == plan.key() {
		if err := r.update(ctx, c, prior, plan); !errors.Is(err, client.ErrNotFound) {
			return err
		}
	} else if err := client.IgnoreNotFound(r.delete(ctx, c, prior)); err != nil {
		return err
	}
	return r.create(ctx, c, plan)
}

func (roleResource) delete(ctx context.Context, c *mongodb.Client, state *roleResourceModel) error {
	return c.DropRole(ctx, state.key())
}

func (m *roleResourceModel) key() mongodb.RoleName {
	return mongodb.RoleName{Database: m.Database.ValueString(), Name: m.Name.ValueString()}
}

func expandRole(ctx context.Context, model *roleResourceModel) (mongodb.Role, error) {
	roles, rolesErr := expandRoleNames(ctx, model.Roles)
	privileges, privilegesErr := expandPrivileges(ctx, model.Privileges)
	restrictions, err := expandRestrictions(ctx, model.Restrictions)
	return mongodb.Role{RoleName: model.key(), Roles: roles, Privileges: privileges,
		Restrictions: restrictions}, errors.Join(rolesErr, privilegesErr, err)
}

func flattenRole(ctx context.Context, role mongodb.Role, model *roleResourceModel) error {
	model.Database = types.StringValue(role.Database)
	model.Name = types.StringValue(role.Name)
	if !grantsExactly(ctx, model.Privileges, role.Privileges) {
		if err := convert.SetObjectSet(ctx, &model.Privileges, flattenPrivileges(role.Privileges)); err != nil {
			return err
		}
	}
	return errors.Join(
		convert.SetObjectSet(ctx, &model.Roles, flattenRoleNames(role.Roles)),
		convert.SetObjectSet(ctx, &model.Restrictions, flattenRestrictions(role.Restrictions)),
	)
}
