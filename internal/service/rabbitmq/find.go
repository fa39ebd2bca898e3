package rabbitmq

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
)

// findAmong lets a refresh of many objects of one kind share a listing. It spans all
// vhosts, so that a cluster with a vhost per tenant needs one request too.
func findAmong[K comparable, O any](
	ctx context.Context, kind string, all client.Listing[O], keyOf func(O) K, key K, one func() (O, error),
) (O, error) {
	return refresh.Lookup[K, O]{Scope: kind, All: all, KeyOf: keyOf, Key: key, One: one}.Find(ctx)
}

type (
	// vhostKey identifies what has a name within a vhost.
	vhostKey           struct{ vhost, name string }
	topicPermissionKey struct{ vhost, user, exchange string }
	bindingKey         struct{ vhost, source, destinationType, destination, routingKey, arguments string }
)

func keyOfBinding(b rabbitmq.Binding) bindingKey {
	return bindingKey{b.Vhost, b.Source, b.DestinationType, b.Destination, b.RoutingKey, b.Arguments.String()}
}

func findVhost(ctx context.Context, c *rabbitmq.Client, name string) (rabbitmq.Vhost, error) {
	return findAmong(ctx, typeVhost, c.ListVhosts(ctx),
		func(v rabbitmq.Vhost) string { return v.Name }, name,
		func() (rabbitmq.Vhost, error) { return c.FindVhost(ctx, name) })
}

func findUser(ctx context.Context, c *rabbitmq.Client, name string) (rabbitmq.User, error) {
	return findAmong(ctx, typeUser, c.ListUsers(ctx),
		func(u rabbitmq.User) string { return u.Name }, name,
		func() (rabbitmq.User, error) { return c.FindUser(ctx, name) })
}

func findGlobalParameter(ctx context.Context, c *rabbitmq.Client, name string) (rabbitmq.GlobalParameter, error) {
	return findAmong(ctx, typeGlobalParameter, c.ListGlobalParameters(ctx),
		func(p rabbitmq.GlobalParameter) string { return p.Name }, name,
		func() (rabbitmq.GlobalParameter, error) { return c.FindGlobalParameter(ctx, name) })
}

func findPermission(ctx context.Context, c *rabbitmq.Client, vhost, user string) (rabbitmq.Permission, error) {
	return findAmong(ctx, typePermission, c.ListPermissions(ctx, ""),
		func(p rabbitmq.Permission) vhostKey { return vhostKey{p.Vhost, p.User} }, vhostKey{vhost, user},
		func() (rabbitmq.Permission, error) { return c.FindPermission(ctx, vhost, user) })
}

func findVhostAccess(ctx context.Context, c *rabbitmq.Client, vhost string) (rabbitmq.VhostAccess, error) {
	return findAmong(ctx, typeAccessPolicy, c.ListVhostAccess(ctx, login.IsTemporary),
		func(a rabbitmq.VhostAccess) string { return a.Vhost }, vhost,
		func() (rabbitmq.VhostAccess, error) { return c.FindVhostAccess(ctx, vhost, login.IsTemporary) })
}

func findExchange(ctx context.Context, c *rabbitmq.Client, vhost, name string) (rabbitmq.Exchange, error) {
	return findAmong(ctx, typeExchange, c.ListExchanges(ctx, ""),
		func(e rabbitmq.Exchange) vhostKey { return vhostKey{e.Vhost, e.Name} }, vhostKey{vhost, name},
		func() (rabbitmq.Exchange, error) { return c.FindExchange(ctx, vhost, name) })
}

func findQueue(ctx context.Context, c *rabbitmq.Client, vhost, name string) (rabbitmq.Queue, error) {
	return findAmong(ctx, typeQueue, c.ListQueues(ctx, ""),
		func(q rabbitmq.Queue) vhostKey { return vhostKey{q.Vhost, q.Name} }, vhostKey{vhost, name},
		func() (rabbitmq.Queue, error) { return c.FindQueue(ctx, vhost, name) })
}

func findUpstream(ctx context.Context, c *rabbitmq.Client, vhost, name string) (rabbitmq.Upstream, error) {
	return findAmong(ctx, typeUpstream, c.ListUpstreams(ctx, ""),
		func(u rabbitmq.Upstream) vhostKey { return vhostKey{u.Vhost, u.Name} }, vhostKey{vhost, name},
		func() (rabbitmq.Upstream, error) { return c.FindUpstream(ctx, vhost, name) })
}

func findShovel(ctx context.Context, c *rabbitmq.Client, vhost, name string) (rabbitmq.Shovel, error) {
	return findAmong(ctx, typeShovel, c.ListShovels(ctx, ""),
		func(s rabbitmq.Shovel) vhostKey { return vhostKey{s.Vhost, s.Name} }, vhostKey{vhost, name},
		func() (rabbitmq.Shovel, error) { return c.FindShovel(ctx, vhost, name) })
}

func findPolicy(
	ctx context.Context, c *rabbitmq.Client, kind rabbitmq.PolicyKind, vhost, name string,
) (rabbitmq.Policy, error) {
	return findAmong(ctx, string(kind), c.ListPolicies(ctx, kind, ""),
		func(p rabbitmq.Policy) vhostKey { return vhostKey{p.Vhost, p.Name} }, vhostKey{vhost, name},
		func() (rabbitmq.Policy, error) { return c.FindPolicy(ctx, kind, vhost, name) })
}

func findTopicPermission(
	ctx context.Context, c *rabbitmq.Client, vhost, user, exchange string,
) (rabbitmq.TopicPermission, error) {
	return findAmong(ctx, typeTopicPermission, c.ListTopicPermissions(ctx, ""),
		func(p rabbitmq.TopicPermission) topicPermissionKey {
			return topicPermissionKey{p.Vhost, p.User, p.Exchange}
		},
		topicPermissionKey{vhost, user, exchange},
		func() (rabbitmq.TopicPermission, error) { return c.FindTopicPermission(ctx, vhost, user, exchange) })
}

func findBinding(ctx context.Context, c *rabbitmq.Client, sought rabbitmq.Binding) (rabbitmq.Binding, error) {
	return findAmong(ctx, typeBinding, c.ListBindings(ctx, ""), keyOfBinding, keyOfBinding(sought),
		func() (rabbitmq.Binding, error) { return c.FindBinding(ctx, sought) })
}
