package mysql

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Restrictions are an account's partial revokes: the databases on which some of its global privileges do not hold.
type Restrictions struct {
	Account   Account
	Databases map[string]Privileges
}

// ListRestrictions lists those of each account that has any.
func (c *Client) ListRestrictions(ctx context.Context) client.Listing[Restrictions] {
	if c.Server().MariaDB {
		return client.Fetch(func() ([]Restrictions, error) { return nil, nil })
	}
	return c.restrictions(ctx, c.Server().everyAccount())
}

func (c *Client) findRestrictions(ctx context.Context, account Account) (map[string]Privileges, error) {
	found, err := client.First(c.restrictions(ctx, c.Server().matches(account)), "a partial revoke")
	return found.Databases, client.IgnoreNotFound(err)
}

func (c *Client) restrictions(ctx context.Context, condition string) client.Listing[Restrictions] {
	const document = "User_attributes->'$.Restrictions'"
	statement := "SELECT " + c.Server().accountColumns() + ", " + document +
		" FROM mysql.user WHERE JSON_LENGTH(" + document + ") > 0 AND " + condition
	return query(ctx, c, statement, func(rows *sql.Rows) (Restrictions, error) {
		var (
			found   = Restrictions{Databases: map[string]Privileges{}}
			encoded []byte
			entries []struct {
				Database   string
				Privileges []string
			}
		)
		if err := rows.Scan(&found.Account.Name, &found.Account.Host, &encoded); err != nil {
			return found, err
		}
		err := json.Unmarshal(encoded, &entries)
		for _, entry := range entries {
			for _, name := range entry.Privileges {
				found.Databases[entry.Database] = append(found.Databases[entry.Database], Privilege{Name: canonicalPrivilege(name)})
			}
		}
		return found, err
	})
}

// checkRestrictions refuses a database grant that would lift a partial revoke, since no destroy brings that back.
func (c *Client) checkRestrictions(ctx context.Context, grantee Account, database string, added Privileges) error {
	restrictions, err := c.findRestrictions(ctx, grantee)
	lifted := restrictions[database].where(added.Contains)
	if err != nil || len(lifted) == 0 {
		return err
	}
	return client.Errorf(nil, "the %s has a partial revoke of %s on database %s, which the grant would lift for good: "+
		"after a destroy, the global privilege would hold there too", grantee, lifted, identifier(database)).
		WithRemedy("Leave that out of the grant. Or lift the restriction yourself first: GRANT %s ON %s.* TO %s",
			lifted, identifier(database), grantee.quoted())
}

// CheckReplace refuses to replace an account whose partial revokes would not come back with its global grant.
// Those that the client's login has too do come back, since a grantor passes its own on.
func (c *Client) CheckReplace(ctx context.Context, account Account) error {
	server := c.Server()
	if server.MariaDB {
		return nil
	}
	own, err := c.findRestrictions(ctx, account)
	if err != nil || len(own) == 0 {
		return err
	}
	inherited, err := c.findRestrictions(ctx, server.Login)
	if err != nil {
		return err
	}
	for _, database := range slices.Sorted(maps.Keys(own)) {
		if lost := own[database].Without(inherited[database]); len(lost) > 0 {
			return client.Errorf(nil, "the %s has a partial revoke of %s on database %s, which its replacement would lack",
				account, lost, identifier(database)).
				WithRemedy("Lift the restriction first, or destroy the account and create it again in two applies.")
		}
	}
	return nil
}
