package rabbitmq

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

type accessPolicyResourceModel struct {
	Server        types.String `tfsdk:"server"`
	Vhost         types.String `tfsdk:"vhost"`
	Grants        types.List   `tfsdk:"grant"`
	Topics        types.List   `tfsdk:"topic_permission"`
	AdoptExisting types.Bool   `tfsdk:"adopt_existing"`
	Drift         types.Set    `tfsdk:"drift"`

	hold.Others `tfsdk:"-"`
	// CutOff has the users whose sessions a write must end. A repeated attempt no longer finds their permissions.
	CutOff []string `tfsdk:"-"`
}

type accessGrantModel struct {
	User      types.String `tfsdk:"user"`
	Configure types.String `tfsdk:"configure"`
	Write     types.String `tfsdk:"write"`
	Read      types.String `tfsdk:"read"`
}

type accessTopicModel struct {
	User     types.String `tfsdk:"user"`
	Exchange types.String `tfsdk:"exchange"`
	Write    types.String `tfsdk:"write"`
	Read     types.String `tfsdk:"read"`
}

func (m *accessPolicyResourceModel) isKnown() bool { return convert.Known(m.Vhost, m.Grants, m.Topics) }

// expandAccessPolicy adds the blocks up, in a fixed order. It passes over those whose user or exchange is unknown.
func expandAccessPolicy(m *accessPolicyResourceModel) rabbitmq.VhostAccess {
	// These fail only for a model that is not the schema's.
	grants, _ := convert.Objects[accessGrantModel](context.Background(), m.Grants)
	topics, _ := convert.Objects[accessTopicModel](context.Background(), m.Topics)

	access := rabbitmq.VhostAccess{Vhost: m.Vhost.ValueString()}
	byUser, byExchange := map[string][]rabbitmq.Permission{}, map[topicPermissionKey][]rabbitmq.TopicPermission{}
	for _, g := range grants {
		if user := g.User.ValueString(); user != "" {
			byUser[user] = append(byUser[user], rabbitmq.Permission{
				Vhost: access.Vhost, User: user,
				Configure: g.Configure.ValueString(), Write: g.Write.ValueString(), Read: g.Read.ValueString(),
			})
		}
	}
	for _, t := range topics {
		key := topicPermissionKey{access.Vhost, t.User.ValueString(), t.Exchange.ValueString()}
		if key.user != "" && key.exchange != "" {
			byExchange[key] = append(byExchange[key], rabbitmq.TopicPermission{
				Vhost: key.vhost, User: key.user, Exchange: key.exchange, Write: t.Write.ValueString(), Read: t.Read.ValueString(),
			})
		}
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		access.Permissions = append(access.Permissions, rabbitmq.JoinPermissions(byUser[user]))
	}
	for _, same := range byExchange {
		access.Topics = append(access.Topics, rabbitmq.JoinTopicPermissions(same))
	}
	slices.SortFunc(access.Topics, func(a, b rabbitmq.TopicPermission) int {
		return cmp.Or(strings.Compare(a.User, b.User), strings.Compare(a.Exchange, b.Exchange))
	})
	return access
}

// flattenAccessPolicy keeps the blocks as they are declared, and says how the server differs.
func flattenAccessPolicy(_ context.Context, found rabbitmq.VhostAccess, m *accessPolicyResourceModel) error {
	m.Vhost = types.StringValue(found.Vhost)
	change := found.ChangeTo(expandAccessPolicy(m))
	var drift []string
	for _, d := range change.Permissions {
		drift = append(drift, describeDifference(d, d.Entry().User, describePermission))
	}
	for _, d := range change.Topics {
		drift = append(drift, describeDifference(d, d.Entry().User, describeTopicPermission))
	}
	m.Drift = convert.Set(drift)
	return nil
}

// importAccessPolicy declares all that the vhost has.
func importAccessPolicy(found rabbitmq.VhostAccess, m *accessPolicyResourceModel) {
	var grants []accessGrantModel
	var topics []accessTopicModel
	text, all := convert.StringOrNull, found.ChangeTo(rabbitmq.VhostAccess{})
	for _, d := range all.Permissions {
		grants = append(grants,
			accessGrantModel{text(d.Has.User), text(d.Has.Configure), text(d.Has.Write), text(d.Has.Read)})
	}
	for _, d := range all.Topics {
		topics = append(topics, accessTopicModel{text(d.Has.User), text(d.Has.Exchange), text(d.Has.Write), text(d.Has.Read)})
	}
	m.Grants, m.Topics, m.Drift = blockList(m.Grants, grants), blockList(m.Topics, topics), convert.Set(nil)
}

// blockList is empty rather than null for no blocks, as a configuration has it.
func blockList[T any](like types.List, blocks []T) types.List {
	ctx := context.Background()
	list, _ := types.ListValueFrom(ctx, like.ElementType(ctx), append([]T{}, blocks...)) // T is the schema's own.
	return list
}

func describeDifference[P rabbitmq.Permission | rabbitmq.TopicPermission](
	d rabbitmq.Difference[P], user string, describe func(P) string,
) string {
	switch {
	case d.Wants == nil:
		return fmt.Sprintf("user %s has %s, which is not declared", user, describe(*d.Has))
	case d.Has == nil:
		return fmt.Sprintf("user %s lacks %s", user, describe(*d.Wants))
	}
	return fmt.Sprintf("user %s has %s, in place of %s", user, describe(*d.Has), describe(*d.Wants))
}

// describePermission uses no double quotes, which a plan would escape.
func describePermission(p rabbitmq.Permission) string {
	rights := []string{"connect"}
	for _, right := range [][2]string{{attrConfigure, p.Configure}, {attrWrite, p.Write}, {attrRead, p.Read}} {
		if right[1] != "" {
			rights = append(rights, fmt.Sprintf("%s '%s'", right[0], right[1]))
		}
	}
	return fmt.Sprintf("a permission (%s)", strings.Join(rights, ", "))
}

func describeTopicPermission(p rabbitmq.TopicPermission) string {
	return fmt.Sprintf("a topic permission on exchange %s (write '%s', read '%s')", p.Exchange, p.Write, p.Read)
}
