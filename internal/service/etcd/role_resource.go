package etcd

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_etcd_role")
func newRoleResource() framework.Type[*etcd.Client] {
	var r roleResource
	return framework.Resource[*etcd.Client, roleResourceModel, etcd.Role]{
		Schema:           r.schema(),
		Key:              []string{names.AttrName},
		Validate:         r.validate,
		Find:             r.find,
		Flatten:          flattenRole,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Swap:             r.swap,
		GivesAccess:      true,
		List:             r.list,
		SemanticEquality: r.semanticEquality,
	}
}

type roleResource struct{}

type roleResourceModel struct {
	Name        types.String `tfsdk:"name"`
	Permissions types.Set    `tfsdk:"permission"`

	private.Notes[accountNotes] `tfsdk:"-"`
}

func (roleResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A role and all its permissions. Access that is kept is not interrupted by a change. " +
			"Deleting or renaming a role takes it from every user; `-replace` resets it in place, so they keep it. " +
			"The role `root` allows everything, and can be granted without being created.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The role's name.", stringvalidator.LengthAtLeast(1)),
		},
		Blocks: map[string]schema.Block{attrPermission: permissionBlock()},
	}
}

func (roleResource) validate(ctx context.Context, config *roleResourceModel) error {
	blocks, err := convert.Objects[permissionModel](ctx, config.Permissions)
	if err != nil {
		return err
	}
	if config.Name.ValueString() == etcd.Root && len(blocks) > 0 {
		return report.AttributeErrorf(attrPermission, `the role "root" allows everything, and takes no permission`)
	}
	return report.AttributeError(attrPermission, validatePermissions(blocks))
}

// semanticEquality plans nothing for blocks that only write the same permissions in another way.
func (roleResource) semanticEquality(_ *etcd.Client, prior, next *roleResourceModel) {
	before, priorErr := expandRole(context.Background(), prior)
	after, nextErr := expandRole(context.Background(), next)
	added, removed := convert.Difference(before.Permissions, after.Permissions)
	if priorErr == nil && nextErr == nil && convert.Known(next.Permissions) && len(added)+len(removed) == 0 {
		next.Permissions = prior.Permissions
	}
}

func (roleResource) find(ctx context.Context, c *etcd.Client, model *roleResourceModel) (etcd.Role, error) {
	role, err := findRole(ctx, c, model.Name.ValueString())
	if keepsState(ctx, &model.Notes, err, "role", model.Name.ValueString()) {
		return expandRole(ctx, model)
	}
	return role, err
}

func (roleResource) create(ctx context.Context, c *etcd.Client, plan *roleResourceModel) error {
	role, err := expandRole(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateRole(ctx, role)
}

func (roleResource) update(ctx context.Context, c *etcd.Client, _, plan *roleResourceModel) error {
	role, err := expandRole(ctx, plan)
	if err != nil {
		return err
	}
	return c.UpdateRole(ctx, role)
}

func (roleResource) delete(ctx context.Context, c *etcd.Client, state *roleResourceModel) error {
	return c.DeleteRole(ctx, state.Name.ValueString())
}

// swap resets a role that keeps its name in place, since deleting it would take it from every user.
func (r roleResource) swap(ctx context.Context, c *etcd.Client, prior, plan *roleResourceModel) error {
	err := r.update(ctx, c, prior, plan)
	if errors.Is(err, client.ErrNotFound) {
		err = r.create(ctx, c, plan)
	}
	if err != nil || prior.Name.Equal(plan.Name) {
		return err
	}
	return client.IgnoreNotFound(r.delete(ctx, c, prior))
}

func (roleResource) list(ctx context.Context, c *etcd.Client, _ framework.Filter) client.Listing[etcd.Role] {
	return client.Filter(c.ListRoles(ctx), func(role etcd.Role) bool {
		var keys []string
		for _, permission := range role.Permissions {
			if keys = append(keys, permission.Start); !flattenPermission(permission).RangeEnd.IsNull() {
				keys = append(keys, permission.End)
			}
		}
		return canGenerateAccount(ctx, "role", role.Name, keys...)
	})
}

func expandRole(ctx context.Context, model *roleResourceModel) (etcd.Role, error) {
	blocks, err := convert.Objects[permissionModel](ctx, model.Permissions)
	role := etcd.Role{Name: model.Name.ValueString()}
	for _, block := range blocks {
		role.Permissions = append(role.Permissions, block.expand())
	}
	return role, err
}

func flattenRole(ctx context.Context, role etcd.Role, model *roleResourceModel) error {
	prior, err := convert.Objects[permissionModel](ctx, model.Permissions)
	if err != nil {
		return err
	}
	var blocks []permissionModel
	for _, permission := range role.Permissions {
		block := flattenPermission(permission)
		if index := slices.IndexFunc(prior, func(written permissionModel) bool { return written.expand() == permission }); index >= 0 {
			block = prior[index]
		}
		// The server can hold a permission twice.
		if !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	model.Name = types.StringValue(role.Name)
	return convert.SetObjectSet(ctx, &model.Permissions, blocks)
}
