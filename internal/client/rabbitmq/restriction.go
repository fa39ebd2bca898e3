package rabbitmq

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// releasedRestrictions are the topic permissions that may go as soon as their users have left the vhost.
type releasedRestrictions struct {
	mutex  sync.Mutex
	byUser map[userKey][]TopicPermission
}

type userKey struct{ vhost, user string }

func (r *releasedRestrictions) add(p TopicPermission) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.byUser == nil {
		r.byUser = map[userKey][]TopicPermission{}
	}
	key := userKey{p.Vhost, p.User}
	r.byUser[key] = append(r.byUser[key], p)
}

func (r *releasedRestrictions) of(vhost, user string) []TopicPermission {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.byUser[userKey{vhost, user}])
}

// HasAccess reports whether a user has a permission on a vhost, or a connection that has outlived one.
func (c *Client) HasAccess(ctx context.Context, vhost, user string) (bool, error) {
	// In this order, because a user that has no permission can open no connection.
	_, err := c.FindPermission(ctx, vhost, user)
	if errors.Is(err, client.ErrNotFound) {
		_, err = client.First(c.ListConnections(ctx, user, vhost), "a connection")
	}
	return err == nil, client.IgnoreNotFound(err)
}

// ReleaseTopicPermission deletes a topic permission, unless that would allow more routing keys to a user who has
// access to the vhost. It then stays, until LiftReleasedRestrictions is called for that user.
func (c *Client) ReleaseTopicPermission(ctx context.Context, vhost, user, exchange string) (stays bool, err error) {
	found, err := c.FindTopicPermission(ctx, vhost, user, exchange)
	if err != nil {
		return false, err
	}
	if found.Restricts() {
		// It is noted first, so that a revocation which runs beside this either finds the note or is seen here.
		c.released.add(found)
		if stays, err = c.HasAccess(ctx, vhost, user); stays || err != nil {
			return stays, err
		}
	}
	return false, c.DeleteTopicPermission(ctx, vhost, user, exchange)
}

// LiftReleasedRestrictions deletes what ReleaseTopicPermission has left, unless it is wanted again.
// The user must have lost its permission and its connections.
func (c *Client) LiftReleasedRestrictions(
	ctx context.Context, vhost, user string, isWanted func(TopicPermission) bool,
) error {
	for _, p := range c.released.of(vhost, user) {
		if isWanted(p) {
			continue
		}
		if err := client.IgnoreNotFound(c.DeleteTopicPermission(ctx, vhost, user, p.Exchange)); err != nil {
			return err
		}
	}
	return nil
}
