package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The privileges that a permission gives. A tag that gives rights is one too.
const (
	privilegeConnect   = "connect"
	privilegeConfigure = "configure"
	privilegeWrite     = "write"
	privilegeRead      = "read"
)

// Privileges lists what an audit can ask about.
func Privileges() []string {
	return append([]string{privilegeConnect, privilegeConfigure, privilegeWrite, privilegeRead}, rightTags...)
}

// audit is a query, and the server's entries by user.
type audit struct {
	client.AccessQuery
	permissions map[string][]Permission
	// topics has those on the query's object.
	topics   map[string]TopicPermission
	patterns patterns
}

// ListAccounts returns every user of the internal backend, with the access that the query asks about.
func (c *Client) ListAccounts(ctx context.Context, query client.AccessQuery) ([]client.Account, error) {
	query.Privilege = strings.ToLower(query.Privilege)
	if query.Privilege != "" && !slices.Contains(Privileges(), query.Privilege) {
		return nil, fmt.Errorf("the privilege %q is none of %q", query.Privilege, Privileges())
	}
	users, err := client.Collect(c.ListUsers(ctx))
	if err == nil {
		err = c.checkAudited(ctx, query)
	}
	if err != nil {
		return nil, err
	}

	a := audit{query, map[string][]Permission{}, map[string]TopicPermission{}, patterns{}}
	for p, err := range c.ListPermissions(ctx, query.Scope) {
		if err != nil {
			return nil, err
		}
		a.permissions[p.User] = append(a.permissions[p.User], p)
	}
	if query.Object != "" {
		for p, err := range c.ListTopicPermissions(ctx, query.Scope) {
			if err != nil {
				return nil, err
			} else if p.Exchange == query.Object {
				a.topics[p.User] = p
			}
		}
	}
	accounts := make([]client.Account, len(users))
	for i, user := range users {
		// One with no password may have a certificate.
		accounts[i] = client.Account{
			Name: user.Name, CanLogin: true,
			Administrator: slices.Contains(user.Tags, TagAdministrator), Access: a.accessOf(user),
		}
	}
	return accounts, nil
}

// checkAudited refuses what does not exist, or a typing error would show that nobody has access.
func (c *Client) checkAudited(ctx context.Context, query client.AccessQuery) error {
	if query.Scope == "" {
		if query.Object != "" {
			return client.Errorf(nil, "the object %q has no vhost", query.Object).WithRemedy("Set vhost too.")
		}
		return nil
	}
	if _, err := c.FindVhost(ctx, query.Scope); err != nil || query.Object == "" {
		return err
	}
	_, err := c.FindQueue(ctx, query.Scope, query.Object)
	if errors.Is(err, client.ErrNotFound) {
		_, err = c.FindExchange(ctx, query.Scope, query.Object)
	}
	if errors.Is(err, client.ErrNotFound) {
		return client.Errorf(client.ErrNotFound, "vhost %q has no queue or exchange %q", query.Scope, query.Object)
	}
	return err
}

func (a audit) accessOf(user User) []client.Access {
	var found []client.Access
	for _, permission := range a.permissions[user.Name] {
		found = append(found, a.through(permission)...)
	}
	for _, tag := range user.Tags {
		found = append(found, a.throughTag(tag, a.permissions[user.Name])...)
	}
	return slices.DeleteFunc(found,
		func(access client.Access) bool { return a.Privilege != "" && access.Privilege != a.Privilege })
}

func (a audit) through(p Permission) []client.Access {
	var found []client.Access
	if a.Object == "" {
		found = append(found, client.Access{Privilege: privilegeConnect, Object: p.Vhost, Way: client.WayDirect})
	}
	topic, restricted := a.topics[p.User]
	keys := map[string]string{privilegeWrite: topic.Write, privilegeRead: topic.Read}
	rights := map[string]string{privilegeConfigure: p.Configure, privilegeWrite: p.Write, privilegeRead: p.Read}
	for privilege, pattern := range rights {
		// A pattern that only the server can read may match.
		if allowNothing(pattern) || a.Object != "" && a.patterns.match(pattern, a.Object) == noMatch {
			continue
		}
		if allowed, limited := keys[privilege]; restricted && limited {
			pattern += ", for routing keys " + cmp.Or(allowed, matchEmpty)
		}
		found = append(found,
			client.Access{Privilege: privilege, Object: cmp.Or(a.Object, p.Vhost), Way: client.WayPattern, Through: pattern})
	}
	return found
}

// throughTag goes by the permissions too, since most tags count only where the user has one.
func (a audit) throughTag(tag string, permissions []Permission) []client.Access {
	switch {
	case tag == TagAdministrator:
		return []client.Access{
			{Privilege: cmp.Or(a.Privilege, tag), Object: cmp.Or(a.Object, a.Scope), Way: client.WayAdministrator},
		}
	case !slices.Contains(rightTags, tag), a.Object != "" && tag != TagPolicymaker:
		return nil
	case tag == TagMonitoring, a.Scope == "" && len(permissions) == 0:
		return []client.Access{{Privilege: tag, Object: a.Scope, Way: client.WayBuiltInRole, Through: tag}}
	}
	found := make([]client.Access, len(permissions))
	for i, p := range permissions {
		found[i] = client.Access{Privilege: tag, Object: cmp.Or(a.Object, p.Vhost), Way: client.WayBuiltInRole, Through: tag}
	}
	return found
}
