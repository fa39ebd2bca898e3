package postgresql

import (
	"context"
	"fmt"
	"math"
	"strings"
)

// roleSet is a query that yields the OIDs of roles. The server evaluates it inside
// the change, which saves a round trip and cannot be out of date.
type roleSet string

func roleNamed(name string) roleSet {
	return roleSet("SELECT oid FROM pg_roles WHERE rolname = " + quoteLiteral(name))
}

func rolesNamed(names []string) roleSet {
	return roleSet("SELECT oid FROM pg_roles WHERE rolname IN (" + quoteLiterals(names) + ")")
}

// currentDatabaseOwner is the owner of the database that a change runs in.
const currentDatabaseOwner roleSet = "SELECT datdba FROM pg_database WHERE datname = current_database()"

func databaseOwner(name string) roleSet {
	return roleSet("SELECT datdba FROM pg_database WHERE datname = " + quoteLiteral(name))
}

func schemaOwner(name string) roleSet {
	return roleSet("SELECT nspowner FROM pg_namespace WHERE nspname = " + quoteLiteral(name))
}

func tableOwner(schema, name string) roleSet {
	return roleSet("SELECT relowner FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = " +
		quoteLiteral(schema) + " AND relname = " + quoteLiteral(name))
}

// tableOwners are the owners of one or more tables, and of their schemas.
func tableOwners(tables []TableName) roleSet {
	return roleSet("SELECT unnest(ARRAY[relowner, nspowner]) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace " +
		"WHERE (nspname, relname) IN (VALUES " + joinMapped(tables, func(table TableName) string {
		return "(" + quoteLiterals([]string{table.Schema, table.Name}) + ")"
	}) + ")")
}

// borrowRoles returns a statement that makes the client a member of those roles
// whose privileges it lacks, and notes how to undo that for returnRoles. Both run
// in one transaction, so no other session sees the membership: a committed one
// would subject the administrator to the role's rules in pg_hba.conf.
//
// A role that cannot be borrowed is passed over. The statement that needed it then
// fails by itself, with a message that names the object.
func (c *Client) borrowRoles(sets []roleSet) string {
	queries := make([]string, len(sets))
	for i, set := range sets {
		queries[i] = "(" + string(set) + ")"
	}
	held, options, restore := "pg_has_role(oid, 'USAGE')", "", "NULL"
	if c.atLeast(version16) {
		held += " AND pg_has_role(oid, 'SET')"
		options = " WITH INHERIT TRUE, SET TRUE GRANTED BY %3$I"
		// The grant overwrites the options of a membership from the same grantor.
		restore = `(SELECT format('GRANT %I TO %I WITH INHERIT %s, SET %s GRANTED BY %I;',
				wanted.rolname, current_user, inherit_option::text, set_option::text, giver)
			FROM pg_auth_members
			WHERE roleid = wanted.oid AND pg_get_userbyid(member) = current_user AND pg_get_userbyid(grantor) = giver)`
	}
	return doBlock(fmt.Sprintf(`
		DECLARE
			wanted record; giver name; undo text; undos text := '';
		BEGIN
			FOR wanted IN
				SELECT oid, rolname FROM pg_roles
				WHERE oid IN (SELECT CASE WHEN id = 'pg_database_owner'::regrole THEN (%[1]s) ELSE id END
					FROM (%[2]s) AS needed (id))
					AND NOT rolsuper AND NOT (%[3]s)
				ORDER BY oid
			LOOP
				giver := coalesce((SELECT pg_get_userbyid(member) FROM pg_auth_members
					WHERE roleid = wanted.oid AND admin_option AND pg_has_role(member, 'USAGE')
					ORDER BY pg_get_userbyid(member) <> current_user LIMIT 1), current_user);
				undo := coalesce(%[5]s, format('REVOKE %%I FROM %%I GRANTED BY %%I;', wanted.rolname, current_user, giver));
				CONTINUE WHEN %[6]t AND pg_has_role(wanted.oid, 'MEMBER');
				BEGIN
					EXECUTE format('GRANT %%I TO %%I%[4]s', wanted.rolname, current_user, giver);
					undos := undo || undos;
				EXCEPTION WHEN insufficient_privilege OR invalid_grant_operation THEN
				END;
			END LOOP;
			PERFORM set_config('datatier.undo', undos, true);
		END`, currentDatabaseOwner, strings.Join(queries, " UNION "), held, options, restore, !c.atLeast(version16)))
}

// returnRoles gives up what borrowRoles took. The change must not have dropped one of them.
const returnRoles = `DO $$ BEGIN EXECUTE current_setting('datatier.undo'); END $$`

const allBorrowers = math.MaxInt32

// holdMemberships has a change of the client's own memberships wait for the changes
// that borrow, and they for it. One of them could otherwise take a membership that
// was granted meanwhile for one that it borrowed, and revoke it.
func (c *Client) holdMemberships(ctx context.Context, change change) (release func(), err error) {
	var weight int64
	switch {
	case change.member != "" && c.IsOwnRole(change.member):
		weight = allBorrowers
	case len(change.borrowed()) > 0:
		weight = 1
	}
	return func() { c.borrowing.Release(weight) }, c.borrowing.Acquire(ctx, weight)
}

func doBlock(body string) string {
	return "DO " + quoteLiteral(body)
}
