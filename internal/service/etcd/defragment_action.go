package etcd

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Action("datatier_etcd_defragment")
func newDefragmentAction() framework.Type[*etcd.Client] {
	var a defragmentAction
	return framework.Action[*etcd.Client, defragmentActionModel]{
		Verb: "Defragment", Object: "Cluster",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type defragmentAction struct{}

type defragmentActionModel struct {
	Members          types.Set  `tfsdk:"members"`
	DisarmSpaceAlarm types.Bool `tfsdk:"disarm_space_alarm"`
}

func (defragmentAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gives the space that compaction has freed back to the disk. It needs the role `root`. " +
			"It starts only if every member to be defragmented is healthy, takes them one at a time with the leader last, " +
			"and waits for each to be healthy again. " +
			"It reaches them by the provider's endpoints or by the URLs that they advertise. " +
			"It passes over learners, which take no such request.\n\n" +
			"~> A member serves no requests while it is defragmented.",
		Attributes: map[string]schema.Attribute{
			"members": schema.SetAttribute{
				MarkdownDescription: "The names of the members to defragment. Defaults to all. " +
					"The health of the others is not checked.",
				ElementType: types.StringType,
				Optional:    true,
				Validators:  []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues()},
			},
			"disarm_space_alarm": attribute.OptionalBool("Whether to clear those members' `NOSPACE` alarms afterwards. " +
				"A cluster that has passed its quota takes no writes until then. Defaults to `false`."),
		},
	}
}

func (defragmentAction) invoke(
	ctx context.Context, c *etcd.Client, config *defragmentActionModel, progress *framework.Progress,
) error {
	cluster, err := c.FindCluster(ctx)
	if err != nil {
		return err
	}
	members, err := chooseMembers(cluster.Members, convert.Strings(config.Members))
	if err != nil {
		return err
	}
	members = slices.DeleteFunc(members, func(member etcd.Member) bool {
		if member.Learner {
			progress.Report("Passing over member %q (%x), which is a learner", member.Name, member.ID)
		}
		return member.Learner
	})
	sizes := make([]int64, len(members))
	for index, member := range members {
		if sizes[index], err = c.MemberSize(ctx, member); err != nil {
			return fmt.Errorf("nothing was defragmented, because a member is not healthy: %w", err)
		}
	}

	for index, member := range members {
		progress.Report("Defragmenting member %q (%d of %d)", member.Name, index+1, len(members))
		size, err := defragmentMember(ctx, c, member, progress)
		if err != nil {
			return err
		}
		progress.Report("Member %q is healthy, and went from %d to %d bytes", member.Name, sizes[index], size)
	}

	for _, alarm := range cluster.Alarms {
		index := slices.IndexFunc(members, func(member etcd.Member) bool { return member.ID == alarm.MemberID })
		if index >= 0 && alarm.Type == etcd.AlarmNoSpace && config.DisarmSpaceAlarm.ValueBool() {
			if err := c.Disarm(ctx, alarm); err != nil {
				return err
			}
			progress.Report("Disarmed the %s alarm of member %q", alarm.Type, members[index].Name)
		}
	}
	progress.Report("Defragmented %s", report.Count(len(members), "member", "members"))
	return nil
}

func defragmentMember(
	ctx context.Context, c *etcd.Client, member etcd.Member, progress *framework.Progress,
) (size int64, err error) {
	defer progress.Watch(ctx, func(context.Context) (string, error) {
		return fmt.Sprintf("Still defragmenting member %q", member.Name), nil
	})()
	if err := c.Defragment(ctx, member); err != nil {
		return 0, err
	}
	return waitMemberHealthy(ctx, c, member)
}

// chooseMembers puts the leader last, as its pause may bring an election.
func chooseMembers(all []etcd.Member, wanted []string) ([]etcd.Member, error) {
	var known []string
	var followers, leader []etcd.Member
	for _, member := range all {
		known = append(known, member.Name)
		switch {
		case len(wanted) > 0 && !slices.Contains(wanted, member.Name):
		case member.Leader:
			leader = append(leader, member)
		default:
			followers = append(followers, member)
		}
	}
	if unknown, _ := convert.Difference(known, wanted); len(unknown) > 0 {
		return nil, report.AttributeErrorf("members", "there is no member %q; the cluster has %q", unknown[0], known)
	}
	return append(followers, leader...), nil
}
