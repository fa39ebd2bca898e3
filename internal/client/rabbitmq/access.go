package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// VhostAccess is the permissions and topic permissions of one vhost.
type VhostAccess struct {
	Vhost       string
	Permissions []Permission
	Topics      []TopicPermission
	// Exempt has the users whose access is nobody's to revoke: the client's own, a cloud's, and logins that are open.
	Exempt map[string]bool
}

// FindVhostAccess finds all access to a vhost. isLogin tells the name of a short-lived login.
func (c *Client) FindVhostAccess(ctx context.Context, vhost string, isLogin func(string) bool) (VhostAccess, error) {
	byVhost, err := c.collectAccess(ctx, vhost, isLogin)
	return byVhost(vhost), err
}

// ListVhostAccess lists the access to each vhost.
func (c *Client) ListVhostAccess(ctx context.Context, isLogin func(string) bool) client.Listing[VhostAccess] {
	return client.Fetch(func() ([]VhostAccess, error) {
		vhosts, err := client.Collect(c.vhosts(ctx))
		if err != nil {
			return nil, err
		}
		byVhost, err := c.collectAccess(ctx, "", isLogin)
		all := make([]VhostAccess, len(vhosts))
		for i, vhost := range vhosts {
			all[i] = byVhost(vhost.Name)
		}
		return all, err
	})
}

// collectAccess reads the access to a vhost, or to all if it is empty. Its function is never nil.
func (c *Client) collectAccess(
	ctx context.Context, vhost string, isLogin func(string) bool,
) (func(string) VhostAccess, error) {
	permissions, topics, exempt := map[string][]Permission{}, map[string][]TopicPermission{}, map[string]bool{}
	byVhost := func(name string) VhostAccess { return VhostAccess{name, permissions[name], topics[name], exempt} }
	var granted []Permission
	var restricted []TopicPermission
	if err := client.Together(
		client.Into(&granted, c.ListPermissions(ctx, vhost)), client.Into(&restricted, c.ListTopicPermissions(ctx, vhost)),
	); err != nil {
		return byVhost, err
	}
	for _, p := range granted {
		permissions[p.Vhost], exempt[p.User] = append(permissions[p.Vhost], p), false
	}
	for _, p := range restricted {
		topics[p.Vhost], exempt[p.User] = append(topics[p.Vhost], p), false
	}
	for name := range exempt {
		exempt[name] = c.IsSelf(name) || IsCloudUser(name)
		if !exempt[name] && isLogin(name) {
			user, err := c.FindUser(ctx, name)
			if client.IgnoreNotFound(err) != nil {
				return byVhost, err
			}
			exempt[name] = user.ExpiresAt().After(time.Now())
		}
	}
	return byVhost, nil
}

// AccessChange is what it takes to get from the access that a vhost has to another.
type AccessChange struct {
	Permissions []Difference[Permission]
	Topics      []Difference[TopicPermission]
}

// Difference is one entry as it is and as it should be. Either is nil if there is none.
type Difference[P Permission | TopicPermission] struct{ Has, Wants *P }

// Entry returns whichever of the two there is.
func (d Difference[P]) Entry() P { return *cmp.Or(d.Wants, d.Has) }

// ChangeTo compares the access with what is wanted. It removes nothing of an exempt user's.
func (a VhostAccess) ChangeTo(wanted VhostAccess) AccessChange {
	return AccessChange{
		Permissions: differences(a.Permissions, wanted.Permissions, a.Exempt,
			func(p Permission) [2]string { return [2]string{p.User} }),
		Topics: differences(a.Topics, wanted.Topics, a.Exempt,
			func(p TopicPermission) [2]string { return [2]string{p.User, p.Exchange} }),
	}
}

// differences pairs entries by a key that starts with their user, and sorts them by it.
func differences[P Permission | TopicPermission](
	has, wants []P, exempt map[string]bool, keyOf func(P) [2]string,
) []Difference[P] {
	pairs := map[[2]string]Difference[P]{}
	for _, p := range has {
		pairs[keyOf(p)] = Difference[P]{Has: &p}
	}
	for _, p := range wants {
		pairs[keyOf(p)] = Difference[P]{Has: pairs[keyOf(p)].Has, Wants: &p}
	}
	var found []Difference[P]
	for key, pair := range pairs {
		if pair.Has == nil || pair.Wants == nil && !exempt[key[0]] || pair.Wants != nil && *pair.Has != *pair.Wants {
			found = append(found, pair)
		}
	}
	slices.SortFunc(found, func(a, b Difference[P]) int {
		first, second := keyOf(a.Entry()), keyOf(b.Entry())
		return slices.Compare(first[:], second[:])
	})
	return found
}

// CutOff names the users whom the change leaves with no right in the vhost.
func (change AccessChange) CutOff() []string {
	var users []string
	for _, d := range change.Permissions {
		if d.Has != nil && (d.Wants == nil || d.Wants.IsEmpty() && !d.Has.IsEmpty()) {
			users = append(users, d.Has.User)
		}
	}
	return users
}

// ChangeAccess writes a change, apart from the topic permissions that go: see LiftRestrictions.
// It restricts before it grants, and grants before it revokes.
func (c *Client) ChangeAccess(ctx context.Context, change AccessChange) error {
	restrict, _ := split(change.Topics)
	grant, revoke := split(change.Permissions)
	if err := writeEach(ctx, c, restrict, func(p TopicPermission) error {
		return failedFor(p.User, c.PutTopicPermission(ctx, p))
	}); err != nil {
		return err
	}
	if err := writeEach(ctx, c, grant, func(p Permission) error {
		return failedFor(p.User, c.PutPermission(ctx, p))
	}); err != nil {
		return err
	}
	return writeEach(ctx, c, revoke, func(p Permission) error {
		return failedFor(p.User, client.IgnoreNotFound(c.DeletePermission(ctx, p.Vhost, p.User)))
	})
}

// LiftRestrictions deletes the topic permissions that a change removes. That must wait until their users are gone.
func (c *Client) LiftRestrictions(ctx context.Context, change AccessChange) error {
	_, lift := split(change.Topics)
	return writeEach(ctx, c, lift, func(p TopicPermission) error {
		return failedFor(p.User, client.IgnoreNotFound(c.DeleteTopicPermission(ctx, p.Vhost, p.User, p.Exchange)))
	})
}

func split[P Permission | TopicPermission](all []Difference[P]) (written, removed []P) {
	for _, d := range all {
		if d.Wants != nil {
			written = append(written, *d.Wants)
		} else {
			removed = append(removed, *d.Has)
		}
	}
	return written, removed
}

// writeEach uses all the client's connections. After a failure it starts no more writes, and lets the others end.
func writeEach[T any](ctx context.Context, c *Client, entries []T, write func(T) error) error {
	writes, healthy := errgroup.WithContext(ctx)
	writes.SetLimit(max(c.settings.MaxConnections, 1))
	for _, entry := range entries {
		writes.Go(func() error {
			if err := healthy.Err(); err != nil {
				return err
			}
			return write(entry)
		})
	}
	return writes.Wait()
}

// failedFor names the user. One that is missing must not pass for the vhost being gone.
func failedFor(user string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, client.ErrNotFound) {
		return client.Errorf(nil, "user %q or the vhost does not exist", user).
			WithRemedy("If this configuration makes them, refer to their resources.")
	}
	return fmt.Errorf("for user %q: %w", user, err)
}
