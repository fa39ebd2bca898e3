package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MatchAll is the pattern that matches every name.
const MatchAll = ".*"

// matchEmpty is what the server takes the empty pattern for.
const matchEmpty = "^$"

// Permission is a user's access to a vhost. Each pattern matches names of queues and exchanges.
type Permission struct {
	Vhost     string `json:"vhost"`
	User      string `json:"user"`
	Configure string `json:"configure"`
	Write     string `json:"write"`
	Read      string `json:"read"`
}

// IsFull reports whether the permission gives every right, as that of a vhost's creator does.
func (p Permission) IsFull() bool { return allowAll(p.Configure, p.Write, p.Read) }

// IsEmpty reports whether the permission lets its user connect, and no more.
func (p Permission) IsEmpty() bool { return allowNothing(p.Configure, p.Write, p.Read) }

func allowNothing(patterns ...string) bool {
	return !slices.ContainsFunc(patterns, func(pattern string) bool { return pattern != "" && pattern != matchEmpty })
}

// allowAll reports whether each of the patterns matches every name.
func allowAll(patterns ...string) bool {
	return !slices.ContainsFunc(patterns, func(pattern string) bool {
		return !slices.Contains([]string{MatchAll, "^.*", "^.*$", ".+", "^.+$"}, pattern)
	})
}

// FindPermission finds a user's permission on a vhost.
func (c *Client) FindPermission(ctx context.Context, vhost, user string) (Permission, error) {
	return fetch[Permission](ctx, c, get("permissions", vhost, user))
}

// ListPermissions lists the permissions on a vhost, or on all if it is empty.
func (c *Client) ListPermissions(ctx context.Context, vhost string) client.Listing[Permission] {
	if vhost == "" {
		return list[Permission](ctx, c, get("permissions"))
	}
	return list[Permission](ctx, c, get("vhosts", vhost, "permissions"))
}

// CheckPermission refuses a permission that would restrict the client's own user.
func (c *Client) CheckPermission(permission Permission) error {
	if c.IsSelf(permission.User) && !permission.IsFull() {
		return client.Lockout("it would lock the provider out: its own user %q would lose rights in vhost %q",
			permission.User, permission.Vhost).
			WithRemedy(lockoutRemedy)
	}
	return nil
}

// PutPermission sets a permission in one step.
func (c *Client) PutPermission(ctx context.Context, permission Permission) error {
	if err := c.CheckPermission(permission); err != nil {
		return err
	}
	return c.do(ctx, put(permission, "permissions", permission.Vhost, permission.User))
}

// DeletePermission takes a user's access to a vhost away. The client's own comes back when it is next needed.
func (c *Client) DeletePermission(ctx context.Context, vhost, user string) error {
	return c.do(ctx, remove("permissions", vhost, user))
}

// withAccess runs a write that needs a permission on the vhosts. The server gives
// one to the administrator who creates a vhost, and to no other. Another who is
// refused takes the same, unless someone has given it a narrower one.
func (c *Client) withAccess(ctx context.Context, write func() error, vhosts ...string) error {
	refusal := write()
	if !errors.Is(refusal, errVhostAccess) || !c.isAdministrator() {
		return refusal
	}
	self := c.self.Load().Name
	for _, vhost := range vhosts {
		_, err := c.FindPermission(ctx, vhost, self)
		if errors.Is(err, client.ErrNotFound) {
			c.settings.Log.InfoContext(ctx, "Giving the provider's user a permission on a vhost", "vhost", vhost)
			err = c.PutPermission(ctx,
				Permission{Vhost: vhost, User: self, Configure: MatchAll, Write: MatchAll, Read: MatchAll})
		}
		if err != nil {
			return fmt.Errorf("gaining access to vhost %q: %w", vhost, err)
		}
	}
	return write()
}

// doInVhost sends a request that needs a permission on the vhost.
func (c *Client) doInVhost(ctx context.Context, vhost string, r request) error {
	return c.withAccess(ctx, func() error { return c.do(ctx, r) }, vhost)
}

// TopicPermission restricts the routing keys that a user may use on one topic exchange.
type TopicPermission struct {
	Vhost    string `json:"vhost"`
	User     string `json:"user"`
	Exchange string `json:"exchange"`
	Write    string `json:"write"`
	Read     string `json:"read"`
}

// Restricts reports whether there is a routing key that the topic permission refuses.
func (p TopicPermission) Restricts() bool {
	// Unlike a name, a routing key may be empty.
	return !allowAll(p.Write, p.Read) || strings.Contains(p.Write+p.Read, "+")
}

// Narrows reports whether a change from one pattern to another may take something away.
func Narrows(from, to string) bool { return from != to && !allowNothing(from) && !allowAll(to) }

// JoinPermissions returns a permission with the rights of all, which are of one user.
func JoinPermissions(all []Permission) Permission {
	var configure, write, read []string
	for _, p := range all {
		configure, write, read = append(configure, p.Configure), append(write, p.Write), append(read, p.Read)
	}
	// No queue or exchange has the empty name.
	join := func(patterns []string) string { return anyOf(client.Without(patterns, []string{""})) }
	return Permission{all[0].Vhost, all[0].User, join(configure), join(write), join(read)}
}

// JoinTopicPermissions returns a topic permission with the keys of all, which are of one user and exchange.
func JoinTopicPermissions(all []TopicPermission) TopicPermission {
	var write, read []string
	for _, p := range all {
		write, read = append(write, p.Write), append(read, p.Read)
	}
	return TopicPermission{all[0].Vhost, all[0].User, all[0].Exchange, anyOf(write), anyOf(read)}
}

// anyOf returns a pattern that matches what any of them does. The groups keep one's flags from reaching the next.
func anyOf(patterns []string) string {
	patterns = slices.Compact(slices.Sorted(slices.Values(patterns)))
	if len(patterns) > 1 {
		for i, pattern := range patterns {
			patterns[i] = "(?:" + cmp.Or(pattern, matchEmpty) + ")"
		}
	}
	return strings.Join(patterns, "|")
}

// FindTopicPermission finds a user's topic permission on an exchange.
func (c *Client) FindTopicPermission(ctx context.Context, vhost, user, exchange string) (TopicPermission, error) {
	ofUser := list[TopicPermission](ctx, c, get("topic-permissions", vhost, user))
	onExchange := client.Filter(ofUser, func(p TopicPermission) bool { return p.Exchange == exchange })
	return client.First(onExchange, fmt.Sprintf("a topic permission on exchange %q", exchange))
}

// ListTopicPermissions lists the topic permissions in a vhost, or in all if it is empty.
func (c *Client) ListTopicPermissions(ctx context.Context, vhost string) client.Listing[TopicPermission] {
	if vhost == "" {
		return list[TopicPermission](ctx, c, get("topic-permissions"))
	}
	return list[TopicPermission](ctx, c, get("vhosts", vhost, "topic-permissions"))
}

// CheckTopicPermission refuses a topic permission that would keep the client's own user from binding.
func (c *Client) CheckTopicPermission(permission TopicPermission) error {
	if c.IsSelf(permission.User) && !allowAll(permission.Read) {
		return client.Lockout("it would lock the provider out: its own user %q would lose the right to bind to exchange %q",
			permission.User, permission.Exchange).
			WithRemedy(lockoutRemedy)
	}
	return nil
}

// PutTopicPermission sets a topic permission, and leaves those on other exchanges alone.
func (c *Client) PutTopicPermission(ctx context.Context, permission TopicPermission) error {
	if err := c.CheckTopicPermission(permission); err != nil {
		return err
	}
	unlock, err := c.lockTopicPermissions(ctx, permission.Vhost, permission.Exchange, oneWriter)
	if err != nil {
		return err
	}
	defer unlock()
	return c.do(ctx, put(permission, "topic-permissions", permission.Vhost, permission.User))
}

// DeleteTopicPermission lifts the restriction on one exchange.
func (c *Client) DeleteTopicPermission(ctx context.Context, vhost, user, exchange string) error {
	unlock, err := c.lockTopicPermissions(ctx, vhost, exchange, oneWriter)
	if err != nil {
		return err
	}
	defer unlock()
	return c.do(ctx, remove("topic-permissions", vhost, user, exchange))
}

// The shares of a lock that some writers can hold together.
const (
	oneWriter  = 1
	allWriters = math.MaxInt32
)

// lockTopicPermissions keeps the deletion of an exchange from putting back one that has just been changed.
func (c *Client) lockTopicPermissions(ctx context.Context, vhost, exchange string, share int64) (func(), error) {
	stored, _ := c.topicWrites.LoadOrStore([2]string{vhost, exchange}, semaphore.NewWeighted(allWriters))
	writers, _ := stored.(*semaphore.Weighted)
	if err := writers.Acquire(ctx, share); err != nil {
		return nil, err
	}
	return func() { writers.Release(share) }, nil
}
