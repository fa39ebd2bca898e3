package mysql

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Policy is all access to a database and to what is in it. Its grants add up.
type Policy []PolicyGrant

// PolicyGrant gives one account the same privileges on several objects.
type PolicyGrant struct {
	Grantee Account
	Objects []Object
	// EachTable adds the tables and views that exist, other than those in Except.
	EachTable   bool
	Except      []string
	Privileges  Privileges
	GrantOption bool
}

// expandPolicy returns what a policy gives, in a database that has these tables.
func (s *Server) expandPolicy(policy Policy, tables []string) holdings {
	given := s.newHoldings()
	for _, grant := range policy {
		privileges := map[Level]Privileges{}
		for _, level := range []Level{LevelDatabase, LevelTable, LevelRoutine} {
			privileges[level] = Grant{Privileges: s.expand(grant.Privileges, level), GrantOption: grant.GrantOption}.withOption()
		}
		for _, object := range grant.Objects {
			given.add(grant.Grantee, object, privileges[object.Kind.Level()])
		}
		if !grant.EachTable {
			continue
		}
		excepted := map[string]bool{}
		for _, table := range grant.Except {
			excepted[s.FoldName(table)] = true
		}
		for _, table := range tables {
			if !excepted[s.FoldName(table)] {
				given.add(grant.Grantee, Object{KindTable, table}, privileges[LevelTable])
			}
		}
	}
	return given
}

// SamePolicy reports whether two policies give the same, whichever tables exist.
func (s *Server) SamePolicy(a, b Policy) bool {
	tables := []string{""} // It stands for all that neither excepts.
	for _, grant := range slices.Concat(a, b) {
		tables = append(tables, grant.Except...)
	}
	first, second := s.expandPolicy(a, tables), s.expandPolicy(b, tables)
	return len(first.without(second).all)+len(second.without(first).all) == 0 &&
		slices.Equal(first.grantees(), second.grantees())
}

// DatabaseAccess is all that is granted on a database and on what is in it.
type DatabaseAccess struct {
	Database string

	held holdings
	// own is the part of held that is the client's way in.
	own holdings
	// patterns are the other grants that cover the database.
	patterns     []granted
	literalNames bool
	// loginGlobal is what the client's login holds on the whole server. It is read only where it matters.
	loginGlobal Grant
	// tables are those that exist. See WithTables.
	tables []string
}

// FindDatabaseAccess returns who has what in a database. Grants outlive a database, so it need not exist.
func (c *Client) FindDatabaseAccess(ctx context.Context, database string) (DatabaseAccess, error) {
	name := literal(c.Server().FoldName(database))
	tables, err := c.readGrantTables(ctx, c.Server().sourcesInDatabases("Db = "+name+" OR "+name+" LIKE Db", "Db = "+name))
	if err != nil {
		return DatabaseAccess{}, err
	}
	return c.accessTo(ctx, database, tables)
}

// ListDatabaseAccess lists the access to each database that the login can see, apart from the server's own.
func (c *Client) ListDatabaseAccess(ctx context.Context) client.Listing[DatabaseAccess] {
	return client.Fetch(func() (all []DatabaseAccess, err error) {
		databases, err := client.Collect(c.ListDatabases(ctx))
		if err != nil {
			return nil, err
		}
		tables, err := c.readGrantTables(ctx, c.Server().sourcesInDatabases("TRUE", "TRUE"))
		if err != nil {
			return nil, err
		}
		fold, rows := c.Server().FoldName, map[string][]granted{}
		for _, row := range tables.rows {
			name, exact := tables.exactDatabase(row)
			if !exact {
				if name, exact = spelledName(row.database); !exact {
					name = row.database
				}
			}
			rows[fold(name)] = append(rows[fold(name)], row)
		}
		for _, database := range slices.DeleteFunc(databases, Database.IsBuiltIn) {
			tables.rows = rows[fold(database.Name)]
			access, err := c.accessTo(ctx, database.Name, tables)
			if err != nil {
				return nil, err
			}
			all = append(all, access)
		}
		return all, nil
	})
}

func (c *Client) accessTo(ctx context.Context, database string, tables grantTables) (access DatabaseAccess, err error) {
	server := c.Server()
	access = DatabaseAccess{
		Database: database, held: server.newHoldings(), own: server.newHoldings(), literalNames: tables.literalNames,
	}
	involvesLogin := false
	twin, hasTwin := Target{Database: server.FoldName(database)}.Twin()
	for _, row := range tables.rows {
		_, spelled := spelledName(row.database)
		switch _, exact := tables.exactDatabase(row); {
		case !tables.reaches(row, database):
			continue
		case exact:
			access.held.add(row.grantee, row.object, row.privileges)
		case hasTwin && server.FoldName(row.database) == twin.Pattern:
			access.held.add(row.grantee, unescapedDatabase, row.privileges)
		case spelled:
			access.held.add(row.grantee, Object{kindUnescaped, row.database}, row.privileges)
		default:
			access.patterns = append(access.patterns, row)
		}
		involvesLogin = involvesLogin || server.actsAs(row.grantee)
	}
	if !involvesLogin {
		return access, nil
	}
	access.loginGlobal, err = c.FindGrant(ctx, server.Login, Target{Database: AllDatabases})
	for key, held := range access.held.all {
		if key.grantee == server.Login {
			access.own.add(held.grantee, held.object, held.privileges)
		} else if server.actsAs(held.grantee) {
			access.own.add(held.grantee, held.object, beyond(access.loginGlobal, held.privileges))
		}
	}
	return access, err
}

// beyond returns those of the privileges that a global grant does not give.
func beyond(global Grant, privileges Privileges) Privileges {
	given := global.withOption()
	return privileges.where(func(privilege Privilege) bool { return !given.Contains(Privilege{Name: privilege.Name}) })
}

// WithTables adds what it takes to compare the access with a policy that is on each table.
func (c *Client) WithTables(ctx context.Context, access DatabaseAccess, policy Policy) (DatabaseAccess, error) {
	if !slices.ContainsFunc(policy, func(grant PolicyGrant) bool { return grant.EachTable }) {
		return access, nil
	}
	tables, err := client.Collect(c.ListTables(ctx, access.Database, "%"))
	access.tables = nil
	for _, table := range tables {
		access.tables = append(access.tables, table.Name)
	}
	return access, client.IgnoreNotFound(err)
}

// CheckExists fails for a database of which there is no trace: it is absent, and nothing is granted on it.
func (c *Client) CheckExists(ctx context.Context, access DatabaseAccess) error {
	if len(access.held.all) > 0 {
		return nil
	}
	_, err := c.FindDatabase(ctx, access.Database)
	if errors.Is(err, client.ErrPermission) {
		return nil
	}
	return err
}

// Differences says in words how the server differs from a policy.
func (a DatabaseAccess) Differences(policy Policy) []string {
	held, wanted := a.asDeclared(a.held), a.held.server.expandPolicy(policy, a.tables)
	extra := held.without(wanted).without(a.asDeclared(a.own))
	return slices.Concat(extra.words("has"), wanted.without(held).words("lacks"))
}

// asDeclared takes a grant on the unescaped name for one on the database, unless the account has that too.
func (a DatabaseAccess) asDeclared(part holdings) holdings {
	declared := part.server.newHoldings()
	for _, held := range part.all {
		if held.object == unescapedDatabase && len(a.held.of(held.grantee, wholeDatabase)) == 0 {
			held.object = wholeDatabase
		}
		declared.add(held.grantee, held.object, held.privileges)
	}
	return declared
}

// Policy returns the access as a policy, without the client's way in and what no policy can state.
func (a DatabaseAccess) Policy() Policy {
	type likeness struct {
		grantee    Account
		level      Level
		privileges string
	}
	var policy Policy
	server, positions := a.held.server, map[likeness]int{}
	for _, held := range a.asDeclared(a.held).without(a.asDeclared(a.own)).sorted() {
		kind := held.object.Kind
		if !held.grantee.isDeclarable() ||
			!slices.Contains([]Kind{KindDatabase, KindTable, KindProcedure, KindFunction}, kind) {
			continue
		}
		like := likeness{held.grantee, kind.Level(), held.privileges.String()}
		if _, seen := positions[like]; !seen {
			grant := Grant{Target: held.object.In(a.Database), server: server}
			grant.Privileges = held.privileges.Without(Privileges{grantOption})
			positions[like] = len(policy)
			policy = append(policy, PolicyGrant{
				Grantee: held.grantee, Privileges: grant.Abridged(), GrantOption: held.privileges.Contains(grantOption),
			})
		}
		policy[positions[like]].Objects = append(policy[positions[like]].Objects, held.object)
	}
	return policy
}

// grantedTables returns the tables that anything is granted on, whether or not they still exist.
func (a DatabaseAccess) grantedTables() []string {
	tables := map[string]bool{}
	for key := range a.held.all {
		if key.object.Kind == KindTable {
			tables[key.object.Name] = true
		}
	}
	return slices.Collect(maps.Keys(tables))
}
