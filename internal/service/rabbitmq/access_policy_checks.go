package rabbitmq

import (
	"context"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// checkAccessPolicy leaves a plan with unknown values to the apply, which plans again.
func checkAccessPolicy(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[accessPolicyResourceModel],
) error {
	plan, old := change.Planned, change.Counterpart
	if plan == nil || !plan.isKnown() {
		return nil
	}
	wanted := expandAccessPolicy(plan)
	if err := refuseLockout(c, wanted); err != nil {
		return err
	}
	current, err := findVhostAccess(ctx, c, wanted.Vhost)
	if err != nil {
		return err
	}
	needed := current.ChangeTo(wanted)
	isFirst := change.Action == framework.Creating &&
		(old == nil || !old.Vhost.Equal(plan.Vhost) || !old.Server.Equal(plan.Server))
	if isFirst || change.Adopting {
		takeover := access.Takeover{
			Service: names.RabbitMQ, Target: fmt.Sprintf("vhost %q", wanted.Vhost), Granted: revoked(needed),
		}
		if err := takeover.Check(ctx, plan.AdoptExisting.ValueBool()); err != nil {
			return err
		}
	}
	return refuseLifting(needed, wanted)
}

func refuseLockout(c *rabbitmq.Client, wanted rabbitmq.VhostAccess) error {
	for _, p := range wanted.Permissions {
		if err := c.CheckPermission(p); err != nil {
			return err
		}
	}
	for _, p := range wanted.Topics {
		if err := c.CheckTopicPermission(p); err != nil {
			return err
		}
	}
	return nil
}

// refuseLifting refuses to remove a restriction from a user who keeps the vhost.
func refuseLifting(change rabbitmq.AccessChange, wanted rabbitmq.VhostAccess) error {
	keeps := map[string]bool{}
	for _, p := range wanted.Permissions {
		keeps[p.User] = true
	}
	var lifted []string
	for _, d := range change.Topics {
		if d.Wants == nil && d.Has.Restricts() && keeps[d.Has.User] {
			lifted = append(lifted, fmt.Sprintf("user %s has %s", d.Has.User, describeTopicPermission(*d.Has)))
		}
	}
	if len(lifted) == 0 {
		return nil
	}
	return client.Errorf(nil, "it would lift a restriction, and allow every routing key to a user who keeps the vhost").
		WithRemedy("%s\n\nDeclare each in a topic_permission block. "+
			"To lift one, give it write = %[2]q and read = %[2]q there.", report.Lines(lifted), rabbitmq.MatchAll)
}

// revoked describes what a change may take from someone.
func revoked(change rabbitmq.AccessChange) []string {
	var lines []string
	for _, d := range change.Permissions {
		if has, wants := d.Has, d.Wants; has != nil && (wants == nil || rabbitmq.Narrows(has.Configure, wants.Configure) ||
			rabbitmq.Narrows(has.Write, wants.Write) || rabbitmq.Narrows(has.Read, wants.Read)) {
			lines = append(lines, describeDifference(d, has.User, describePermission))
		}
	}
	for _, d := range change.Topics {
		if d.Has != nil {
			lines = append(lines, describeDifference(d, d.Has.User, describeTopicPermission))
		}
	}
	return lines
}
