package rabbitmq

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// These listings pass over what is built in, and name whatever else they leave out.

const (
	defaultUser             = "guest"
	defaultVhostDescription = "Default virtual host"
)

// isUserMade keeps the server's own objects out of a listing.
func isUserMade[O interface{ IsBuiltIn() bool }](object O) bool { return !object.IsBuiltIn() }

// leaveOut reports an omission, unless its name is not among those that were asked for.
func leaveOut(ctx context.Context, prefix, noun, vhost, name, reason string) {
	if !strings.HasPrefix(name, prefix) {
		return
	}
	if vhost == "" {
		report.LeaveOut(ctx, "%s %q: %s", noun, name, reason)
	} else {
		report.LeaveOut(ctx, "%s %q in vhost %q: %s", noun, name, vhost, reason)
	}
}

func listVhosts(ctx context.Context, c *rabbitmq.Client, prefix string) client.Listing[rabbitmq.Vhost] {
	return client.Filter(c.ListVhosts(ctx), func(v rabbitmq.Vhost) bool {
		if v.Name != rabbitmq.DefaultVhost {
			return true
		}
		if len(v.Tags)+len(v.Limits) > 0 || v.Tracing || v.Protected ||
			!slices.Contains([]string{"", rabbitmq.QueueClassic}, v.DefaultQueueType) ||
			!slices.Contains([]string{"", defaultVhostDescription}, v.Description) {
			leaveOut(ctx, prefix, "the settings of the vhost", "", v.Name, "it is built in, so import it by name")
		}
		return false
	})
}

func listUsers(ctx context.Context, c *rabbitmq.Client, prefix string) client.Listing[rabbitmq.User] {
	return client.Filter(c.ListUsers(ctx), func(u rabbitmq.User) bool {
		switch {
		case c.IsSelf(u.Name), rabbitmq.IsCloudUser(u.Name), !u.ExpiresAt().IsZero():
			return false
		case u.Name == defaultUser:
			if len(u.Limits) > 0 || !slices.Equal(u.Tags, []string{rabbitmq.TagAdministrator}) {
				leaveOut(ctx, prefix, "the tags and limits of the user", "", u.Name, "it is built in, so import it by name")
			}
			return false
		}
		for _, tag := range u.MiscasedTags() {
			leaveOut(ctx, prefix, fmt.Sprintf("the tag %q of the user", tag), "", u.Name,
				"it gives no right in that letter case")
		}
		return true
	})
}

// withoutLogins lists the access of all but the cloud's users and the provider's short-lived ones.
func withoutLogins[P any](
	ctx context.Context, c *rabbitmq.Client, access client.Listing[P], userOf func(P) string,
) client.Listing[P] {
	return client.Stream(func(yield func(P) bool) error {
		shortLived := map[string]bool{}
		for user, err := range c.ListUsers(ctx) {
			if err != nil {
				return err
			}
			shortLived[user.Name] = !user.ExpiresAt().IsZero()
		}
		for one, err := range access {
			if err != nil || !shortLived[userOf(one)] && !rabbitmq.IsCloudUser(userOf(one)) && !yield(one) {
				return err
			}
		}
		return nil
	})
}

// isDefaultPermission is true of the one that a new cluster has.
func isDefaultPermission(p rabbitmq.Permission) bool {
	return p.User == defaultUser && p.Vhost == rabbitmq.DefaultVhost && p.IsFull()
}

const restrictsSelf = "the provider does not restrict its own user"

func listPermissions(ctx context.Context, c *rabbitmq.Client, vhost string) client.Listing[rabbitmq.Permission] {
	all := withoutLogins(ctx, c, c.ListPermissions(ctx, vhost), func(p rabbitmq.Permission) string { return p.User })
	return client.Filter(all, func(p rabbitmq.Permission) bool {
		if c.CheckPermission(p) != nil {
			leaveOut(ctx, "", "the permission of", p.Vhost, p.User, restrictsSelf)
		}
		return !c.IsSelf(p.User) && !isDefaultPermission(p)
	})
}

func listTopicPermissions(
	ctx context.Context, c *rabbitmq.Client, vhost string,
) client.Listing[rabbitmq.TopicPermission] {
	all := withoutLogins(ctx, c, c.ListTopicPermissions(ctx, vhost),
		func(p rabbitmq.TopicPermission) string { return p.User })
	return client.Filter(all, func(p rabbitmq.TopicPermission) bool {
		refused := c.CheckTopicPermission(p) != nil
		if refused {
			leaveOut(ctx, "", fmt.Sprintf("the topic permission on exchange %q of", p.Exchange), p.Vhost, p.User, restrictsSelf)
		}
		return !refused
	})
}

// passingQueue says why a queue is not meant to last, and is empty for one that is.
func passingQueue(q rabbitmq.Queue) string {
	switch {
	case q.Exclusive:
		return "it is exclusive, and goes with its connection"
	case q.AutoDelete:
		return "it is auto-delete, and goes with its last consumer"
	}
	return ""
}

// passingExchange is passingQueue for an exchange.
func passingExchange(e rabbitmq.Exchange) string {
	if e.AutoDelete {
		return "it is auto-delete, and goes with its last binding"
	}
	return ""
}

func listQueues(ctx context.Context, c *rabbitmq.Client, vhost, prefix string) client.Listing[rabbitmq.Queue] {
	return client.Filter(c.ListQueues(ctx, vhost), func(q rabbitmq.Queue) bool {
		if reason := passingQueue(q); reason != "" && !rabbitmq.IsServerMade(q.Name) {
			leaveOut(ctx, prefix, "the queue", q.Vhost, q.Name, reason)
			return false
		}
		return isUserMade(q)
	})
}

func listExchanges(ctx context.Context, c *rabbitmq.Client, vhost, prefix string) client.Listing[rabbitmq.Exchange] {
	return client.Filter(client.Filter(c.ListExchanges(ctx, vhost), isUserMade), func(e rabbitmq.Exchange) bool {
		reason := passingExchange(e)
		if reason != "" {
			leaveOut(ctx, prefix, "the exchange", e.Vhost, e.Name, reason)
		}
		return reason == ""
	})
}

// listBindings leaves out those of the queues and exchanges that the other listings do.
func listBindings(ctx context.Context, c *rabbitmq.Client, vhost string) client.Listing[rabbitmq.Binding] {
	type end struct{ kind, vhost, name string }
	return client.Stream(func(yield func(rabbitmq.Binding) bool) error {
		passing := map[end]bool{}
		for q, err := range c.ListQueues(ctx, vhost) {
			if err != nil {
				return err
			}
			passing[end{rabbitmq.DestinationQueue, q.Vhost, q.Name}] = passingQueue(q) != ""
		}
		for e, err := range c.ListExchanges(ctx, vhost) {
			if err != nil {
				return err
			}
			passing[end{rabbitmq.DestinationExchange, e.Vhost, e.Name}] = passingExchange(e) != ""
		}
		for b, err := range client.Filter(c.ListBindings(ctx, vhost), isUserMade) {
			switch {
			case err != nil:
				return err
			case passing[end{rabbitmq.DestinationExchange, b.Vhost, b.Source}]:
				leaveOut(ctx, "", "the bindings from the exchange", b.Vhost, b.Source, "it is not meant to last")
			case passing[end{b.DestinationType, b.Vhost, b.Destination}]:
				leaveOut(ctx, "", "the bindings to the "+b.DestinationType, b.Vhost, b.Destination, "it is not meant to last")
			case !yield(b):
				return nil
			}
		}
		return nil
	})
}

// namingOtherKeys passes on shovels or upstreams, and names the settings that their resources have no attribute for.
func namingOtherKeys[D any](
	ctx context.Context, noun, prefix string, all client.Listing[rabbitmq.Parameter[D]],
) client.Listing[rabbitmq.Parameter[D]] {
	return client.Filter(all, func(p rabbitmq.Parameter[D]) bool {
		for _, key := range p.OtherKeys() {
			leaveOut(ctx, prefix, fmt.Sprintf("the setting %s of the %s", key, noun), p.Vhost, p.Name, "no attribute holds it")
		}
		return true
	})
}

func listUpstreams(ctx context.Context, c *rabbitmq.Client, vhost, prefix string) client.Listing[rabbitmq.Upstream] {
	sets := client.Stream(func(func(rabbitmq.Upstream) bool) error {
		for set, err := range c.ListUpstreamSets(ctx, vhost) {
			if err != nil {
				return err
			}
			leaveOut(ctx, prefix, "the federation upstream set", set.Vhost, set.Name, "no resource manages one")
		}
		return nil
	})
	return client.Concat(sets, namingOtherKeys(ctx, "federation upstream", prefix, c.ListUpstreams(ctx, vhost)))
}
