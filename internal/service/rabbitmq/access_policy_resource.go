package rabbitmq

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_access_policy")
func newAccessPolicyResource() framework.Type[*rabbitmq.Client] {
	var r accessPolicyResource
	return framework.Resource[*rabbitmq.Client, accessPolicyResourceModel, rabbitmq.VhostAccess]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Authoritative:    true,
		Key:              []string{attrVhost},
		Exposed:          []string{names.AttrServer},
		Find:             r.find,
		Flatten:          flattenAccessPolicy,
		Imported:         importAccessPolicy,
		SemanticEquality: r.keepEqualBlocks,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		List:             r.list,
		ListFilters:      vhostFilter(),
		Holds:            r.holds,
		LivesOn:          r.livesOn,
		Check:            checkAccessPolicy,
		Remains:          r.remains,
	}
}

type accessPolicyResource struct{}

func (accessPolicyResource) schema() schema.Schema {
	user := attribute.RequiredString("The user.", validName())
	return schema.Schema{
		MarkdownDescription: "All access to one vhost. Any other permission or topic permission on it is drift, which " +
			"the plan lists and the apply revokes. A user that is left with no right there loses its connections to the " +
			"vhost. The provider's own user, its unexpired logins and Amazon MQ's monitoring user are left alone.\n\n" +
			"Removing a topic permission widens access, so the plan fails if one would go while its user keeps the " +
			"vhost. To lift one, declare it with `write = \".*\"` and `read = \".*\"`; after that apply, the block can go.\n\n" +
			"Destroying the policy revokes what it declares. A topic permission stays if its user does.",
		Attributes: map[string]schema.Attribute{
			attrVhost: attribute.RequiredString("The vhost.", validName()),
		},
		// Lists, because the Plugin Framework takes quadratic time over a set of blocks.
		Blocks: map[string]schema.Block{
			"grant": schema.ListNestedBlock{
				MarkdownDescription: "Lets a user connect, with these rights. Each is a regular expression that is sought " +
					"anywhere in a name, and unset matches nothing. Several blocks for one user add up.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					attrUser:      user,
					attrConfigure: attribute.OptionalString(configureDescription),
					attrWrite:     attribute.OptionalString(writeDescription),
					attrRead:      attribute.OptionalString(readDescription),
				}},
			},
			"topic_permission": schema.ListNestedBlock{
				MarkdownDescription: "Restricts the routing keys that a user may use on one topic exchange, and grants nothing. " +
					"Each pattern is a regular expression, in which `{username}` and `{vhost}` are replaced, and unset matches only " +
					"the empty key. Several blocks for one user and exchange add up.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					attrUser:     user,
					attrExchange: attribute.RequiredString("The topic exchange.", validName()),
					attrWrite:    attribute.OptionalString(topicWriteDescription),
					attrRead:     attribute.OptionalString(topicReadDescription),
				}},
			},
		},
	}
}

// keepEqualBlocks is for blocks in another order, as after an import. Where it cannot keep them, the update sends nothing.
func (accessPolicyResource) keepEqualBlocks(_ *rabbitmq.Client, prior, next *accessPolicyResourceModel) {
	if prior.Grants.IsNull() || !next.isKnown() ||
		!convert.SameShape(prior.Grants, next.Grants) || !convert.SameShape(prior.Topics, next.Topics) {
		return
	}
	was, is := expandAccessPolicy(prior), expandAccessPolicy(next)
	if slices.Equal(was.Permissions, is.Permissions) && slices.Equal(was.Topics, is.Topics) {
		next.Grants, next.Topics = prior.Grants, prior.Topics
	}
}

func (accessPolicyResource) holds(m *accessPolicyResourceModel) hold.Set {
	declared := expandAccessPolicy(m)
	held := hold.One(typeAccessPolicy, declared.Vhost)
	held.Owns = []hold.Path{{typePermission, declared.Vhost}, {typeTopicPermission, declared.Vhost}}
	for _, p := range declared.Permissions {
		held.Shared = append(held.Shared, permissionPath(p))
	}
	for _, p := range declared.Topics {
		held.Shared = append(held.Shared, topicPermissionPath(p))
	}
	return held
}

func (accessPolicyResource) livesOn(m *accessPolicyResourceModel) []hold.Path {
	declared, parents := expandAccessPolicy(m), inVhost(m.Vhost)
	for _, p := range declared.Permissions {
		parents = append(parents, hold.Path{typeUser, p.User})
	}
	for _, p := range declared.Topics {
		parents = append(parents, hold.Path{typeUser, p.User})
	}
	return parents
}

func (accessPolicyResource) find(
	ctx context.Context, c *rabbitmq.Client, model *accessPolicyResourceModel,
) (rabbitmq.VhostAccess, error) {
	return findVhostAccess(ctx, c, model.Vhost.ValueString())
}

func (accessPolicyResource) create(ctx context.Context, c *rabbitmq.Client, plan *accessPolicyResourceModel) error {
	wanted := expandAccessPolicy(plan)
	current, err := c.FindVhostAccess(ctx, wanted.Vhost, login.IsTemporary)
	if err != nil {
		return err
	}
	change := current.ChangeTo(wanted)
	if err := refuseLifting(change, wanted); err != nil {
		return err
	}
	return changeAccess(ctx, c, plan, change)
}

func (r accessPolicyResource) update(
	ctx context.Context, c *rabbitmq.Client, _, plan *accessPolicyResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (accessPolicyResource) delete(ctx context.Context, c *rabbitmq.Client, state *accessPolicyResourceModel) error {
	current, err := c.FindVhostAccess(ctx, state.Vhost.ValueString(), login.IsTemporary)
	if err != nil {
		return err
	}
	return changeAccess(ctx, c, state, withdrawal(current, state))
}

func (accessPolicyResource) remains(
	_ context.Context, _ *rabbitmq.Client, found rabbitmq.VhostAccess, deleted *accessPolicyResourceModel,
) error {
	switch left := withdrawal(found, deleted); {
	case len(left.Permissions) > 0:
		return errStillPermitted(left.Permissions[0].Entry())
	case len(left.Topics) > 0:
		return errStillRestricted(left.Topics[0].Entry())
	}
	return nil
}

// list passes over the default vhost while it has nothing but what a new cluster gives.
func (accessPolicyResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.VhostAccess] {
	return client.Filter(c.ListVhostAccess(ctx, login.IsTemporary), func(found rabbitmq.VhostAccess) bool {
		all := found.ChangeTo(rabbitmq.VhostAccess{})
		isOwn := func(d rabbitmq.Difference[rabbitmq.Permission]) bool { return !isDefaultPermission(*d.Has) }
		return slices.Contains([]string{"", found.Vhost}, filter[attrVhost]) &&
			(found.Vhost != rabbitmq.DefaultVhost || len(all.Topics) > 0 || slices.ContainsFunc(all.Permissions, isOwn))
	})
}

// withdrawal removes what a policy declares and no other resource does. A user who stays keeps its restrictions.
func withdrawal(current rabbitmq.VhostAccess, policy *accessPolicyResourceModel) rabbitmq.AccessChange {
	own := hold.NewIndex(accessPolicyResource{}.holds(policy).Shared)
	goes := func(path hold.Path) bool { return own.Covers(path) && !policy.StillDeclared(path) }
	var kept rabbitmq.VhostAccess
	stays := map[string]bool{}
	for _, p := range current.Permissions {
		if stays[p.User] = !goes(permissionPath(p)); stays[p.User] {
			kept.Permissions = append(kept.Permissions, p)
		}
	}
	for _, p := range current.Topics {
		if stays[p.User] || !goes(topicPermissionPath(p)) {
			kept.Topics = append(kept.Topics, p)
		}
	}
	return current.ChangeTo(kept)
}

func changeAccess(
	ctx context.Context, c *rabbitmq.Client, policy *accessPolicyResourceModel, change rabbitmq.AccessChange,
) error {
	policy.CutOff = append(policy.CutOff, change.CutOff()...)
	if err := c.ChangeAccess(ctx, change); err != nil {
		return err
	}
	if err := endSessions(ctx, c, policy.Vhost.ValueString(), policy.CutOff...); err != nil {
		return err
	}
	return c.LiftRestrictions(ctx, change)
}

func permissionPath(p rabbitmq.Permission) hold.Path {
	return hold.Path{typePermission, p.Vhost, p.User}
}

func topicPermissionPath(p rabbitmq.TopicPermission) hold.Path {
	return hold.Path{typeTopicPermission, p.Vhost, p.User, p.Exchange}
}
