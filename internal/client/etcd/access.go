package etcd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Anyone is the account, in an audit, of whoever can reach a cluster that has authentication off.
const Anyone = "(anyone)"

// audit is a query, in the server's terms.
type audit struct {
	keys       Range
	privileges []Access
	// key is set if the query is about just one.
	key string
}

// ListAccounts returns every user with the access that its roles give it.
func (c *Client) ListAccounts(ctx context.Context, query client.AccessQuery) ([]client.Account, error) {
	a, err := newAudit(query)
	if err != nil {
		return nil, err
	}
	enabled, err := c.AuthEnabled(ctx)
	if err != nil {
		return nil, err
	}
	roles := map[string][]Permission{}
	for role, err := range c.ListRoles(ctx) {
		if err != nil {
			return nil, err
		}
		roles[role.Name] = role.Permissions
	}
	everything := []Permission{{PrefixRange(""), ReadWrite}}
	roles[Root] = everything

	var accounts []client.Account
	for user, err := range c.ListUsers(ctx) {
		if err != nil {
			return nil, err
		}
		account := client.Account{Name: user.Name, CanLogin: true, Administrator: slices.Contains(user.Roles, Root)}
		for _, role := range user.Roles {
			way := client.WayRole
			if role == Root {
				way = client.WayAdministrator
			}
			account.Access = append(account.Access, a.accessOf(roles[role], way, role)...)
		}
		accounts = append(accounts, account)
	}
	if !enabled {
		access := a.accessOf(everything, client.WayPublic, "")
		accounts = append(accounts, client.Account{Name: Anyone, CanLogin: true, Administrator: true, Access: access})
	}
	return accounts, nil
}

func newAudit(query client.AccessQuery) (audit, error) {
	a := audit{keys: Range{Start: query.Object}, key: query.Object, privileges: []Access{Read, Write}}
	if prefix, isPrefix := strings.CutSuffix(query.Object, "*"); isPrefix || query.Object == "" {
		a.keys, a.key = PrefixRange(prefix), ""
	}
	switch asked := Access(strings.ToLower(query.Privilege)); asked {
	case "":
	case Read, Write:
		a.privileges = []Access{asked}
	default:
		return a, client.Errorf(nil, "there is no privilege %q", query.Privilege).WithRemedy(`Ask for "read" or "write".`)
	}
	return a, nil
}

func (a audit) accessOf(permissions []Permission, way client.Way, through string) (access []client.Access) {
	for _, permission := range permissions {
		for _, privilege := range a.privileges {
			if (permission.Access == privilege || permission.Access == ReadWrite) && permission.overlaps(a.keys) {
				access = append(access, client.Access{
					Privilege: string(privilege), Object: cmp.Or(a.key, permission.describe()), Way: way, Through: through,
				})
			}
		}
	}
	return access
}
