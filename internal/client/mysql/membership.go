package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Membership is a role that is granted to a user or to another role.
type Membership struct {
	Role        string
	Member      Account
	AdminOption bool
}

// ListMemberships lists all memberships, except those in a MySQL account at another host than AnyHost.
func (c *Client) ListMemberships(ctx context.Context) client.Listing[Membership] {
	return c.memberships(ctx, query, c.Server(), c.Server().everyAccount())
}

// FindMembership returns a membership.
func (c *Client) FindMembership(ctx context.Context, role string, member Account) (Membership, error) {
	found := c.memberships(ctx, lookup, c.Server(), c.Server().matches(member)+" AND Role = "+literal(role))
	return client.First(found, fmt.Sprintf("the membership of %s in %s", member, RoleAccount(role)))
}

func (c *Client) memberships(
	ctx context.Context, read reader[Membership], server *Server, condition string,
) client.Listing[Membership] {
	edges := "mysql.roles_mapping"
	if !server.MariaDB {
		edges = "(SELECT FROM_USER AS Role, TO_USER AS User, TO_HOST AS Host, WITH_ADMIN_OPTION AS Admin_option " +
			"FROM mysql.role_edges WHERE FROM_HOST = '%')"
	}
	statement := fmt.Sprintf("SELECT Role, %s, Admin_option = 'Y' FROM %s AS edges JOIN %s USING (User, Host) WHERE %s",
		server.accountColumns(), edges, server.accountTable(), condition)
	return read(ctx, c, statement, func(rows *sql.Rows) (membership Membership, err error) {
		err = rows.Scan(&membership.Role, &membership.Member.Name, &membership.Member.Host, &membership.AdminOption)
		return membership, err
	})
}

// rolesOf returns the roles that are granted to an account itself, at whatever host, and MySQL's mandatory ones.
func (c *Client) rolesOf(ctx context.Context, member Account) ([]Account, error) {
	server := c.Server()
	source := "mysql.roles_mapping WHERE " + server.matches(member)
	if !server.MariaDB {
		// The variable lists its roles as an account statement would, with or without quotes and a host.
		const mandatory = "REGEXP_REPLACE(CONVERT(@@global.mandatory_roles USING utf8mb4), '[`''\" ]|@[`''\"]?%', '')"
		source = "(SELECT FROM_USER AS Role, FROM_HOST AS RoleHost FROM mysql.role_edges WHERE TO_USER = " +
			literal(member.Name) + " AND TO_HOST = " + literal(server.stored(member).Host) +
			" UNION SELECT User, Host FROM mysql.user WHERE @@global.mandatory_roles <> '' AND FIND_IN_SET(" +
			"CAST(CONCAT(User, IF(Host = '%', '', CONCAT('@', Host))) AS BINARY), CAST(" + mandatory + " AS BINARY))) AS roles"
	}
	host := "IF(RoleHost = '%', '', RoleHost)"
	if server.MariaDB {
		host = "''"
	}
	return client.Collect(lookup(ctx, c, "SELECT Role, "+host+" FROM "+source, scanAccount))
}

// ListHolders returns the users among some accounts, and those who hold one of the roles among them, however indirectly.
func (c *Client) ListHolders(ctx context.Context, accounts ...Account) ([]Account, error) {
	var users []Account
	server, seen := c.Server(), map[Account]bool{}
	for pending := slices.Clone(accounts); len(pending) > 0; pending = pending[1:] {
		switch account := pending[0]; {
		case seen[account] || account == server.Login:
		case server.isPublic(account):
			return client.Collect(query(ctx, c, "SELECT User, Host FROM mysql.global_priv WHERE Host <> ''", scanAccount))
		case account.IsRole():
			for membership, err := range c.memberships(ctx, lookup, server, "Role = "+literal(account.Name)) {
				if err != nil {
					return nil, err
				}
				pending = append(pending, membership.Member)
			}
		default:
			users = append(users, account)
		}
		seen[pending[0]] = true
	}
	return users, nil
}

// SetMembership grants a role, or changes whether its member may grant it too.
func (c *Client) SetMembership(ctx context.Context, membership Membership) error {
	unlock, err := c.lockAccount(ctx, membership.Member)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := c.FindMembership(ctx, membership.Role, membership.Member)
	absent := errors.Is(err, client.ErrNotFound)
	switch {
	case err != nil && !absent:
		return err
	case !absent && current.AdminOption == membership.AdminOption:
		return nil
	case !absent && current.AdminOption:
		return c.revokeAdminOption(ctx, current)
	}
	// Both servers would take a user of that name for a missing role.
	if membership.Member.IsRole() && !c.Server().isPublic(membership.Member) {
		if _, err := c.FindRole(ctx, membership.Member.Name); err != nil {
			return err
		}
	}
	return c.exec(ctx, membership.grant())
}

func (c *Client) revokeAdminOption(ctx context.Context, membership Membership) error {
	if err := c.CheckLeaving(ctx, membership); err != nil {
		return err
	}
	if c.Server().MariaDB {
		return c.exec(ctx, "REVOKE ADMIN OPTION FOR "+membership.roleFromMember())
	}
	// MySQL can only revoke the whole role, which also takes it off the default roles.
	membership.AdminOption = false
	statements := []string{"REVOKE " + membership.roleFromMember(), membership.grant()}
	defaults, err := c.FindDefaultRoles(ctx, membership.Member)
	if err != nil {
		return err
	}
	if slices.Contains(defaults.Roles, membership.Role) {
		roles, err := c.resolveRoles(ctx, defaults)
		if err != nil {
			return err
		}
		statements = append(statements, c.Server().setDefaultRoles(membership.Member, roles))
	}
	return c.exec(ctx, statements...)
}

// RevokeMembership takes a role from a member.
func (c *Client) RevokeMembership(ctx context.Context, role string, member Account) error {
	membership, err := c.FindMembership(ctx, role, member)
	if err != nil {
		return err
	}
	if err := c.CheckLeaving(ctx, membership); err != nil {
		return err
	}
	return c.exec(ctx, "REVOKE "+membership.roleFromMember())
}

func (m Membership) grant() string {
	statement := "GRANT " + identifier(m.Role) + " TO " + m.Member.quoted()
	if m.AdminOption {
		statement += " WITH ADMIN OPTION"
	}
	return statement
}

func (m Membership) roleFromMember() string {
	return identifier(m.Role) + " FROM " + m.Member.quoted()
}

func (c *Client) lockAccount(ctx context.Context, account Account) (unlock func(), err error) {
	return c.accounts.Lock(ctx, c.Server().stored(account).quoted())
}
