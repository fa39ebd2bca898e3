package mysql

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// AllDatabases is the database of a target that is the whole server.
const AllDatabases = "*"

// Target is what privileges are granted on. It has a database or a pattern, and
// with a database at most one of the other fields.
type Target struct {
	// Database is an exact name, or AllDatabases.
	Database string
	// Pattern matches databases, as LIKE does.
	Pattern                    string
	Table, Procedure, Function string
}

// Level returns the kind of object that the target is.
func (t Target) Level() Level {
	switch {
	case t.Table != "":
		return LevelTable
	case t.Procedure != "" || t.Function != "":
		return LevelRoutine
	case t.Database == AllDatabases:
		return LevelGlobal
	}
	return LevelDatabase
}

// Grant is all that one account may do with one target.
type Grant struct {
	Grantee    Account
	Target     Target
	Privileges Privileges
	// GrantOption lets the grantee pass the privileges on.
	GrantOption bool
	// GrantableDynamic, unless it is nil, names the dynamic privileges that have a grant option of their
	// own, and GrantOption covers only the others. A grant that was read always tells the two apart.
	GrantableDynamic Privileges
	// MayUncover, if it is set, says of a wider grant that it is meant to apply once this one is gone.
	MayUncover func(wider Target) bool

	server *Server
	// twin is what the grantee holds, grant option included, on the target's Twin.
	twin Privileges
}

// IsEmpty reports whether nothing is granted.
func (g Grant) IsEmpty() bool {
	return len(g.Privileges) == 0 && !g.GrantOption
}

// Holds reports whether a grant that was read has exactly these privileges, of which one may be ALL.
func (g Grant) Holds(privileges Privileges) bool {
	return g.server.SamePrivileges(g.Privileges, privileges, g.Target.Level())
}

// Common returns what a grant that was read has of another's privileges and grant option.
func (g Grant) Common(other Grant) Privileges {
	other.Privileges = g.server.expand(other.Privileges, g.Target.Level())
	return g.withOption().where(other.withOption().Contains)
}

// Abridged returns the privileges of a grant that was read, with ALL in place of those that it stands for.
func (g Grant) Abridged() Privileges {
	all := g.server.all(g.Target.Level())
	if len(g.Privileges) < len(all) || len(all.Without(g.Privileges)) > 0 || g.Target.Level() == LevelRoutine {
		return g.Privileges
	}
	return append(g.Privileges.Without(all), Privilege{Name: privilegeAll})
}

// HasGrantOption reports whether anything may be passed on.
func (g Grant) HasGrantOption() bool {
	return g.GrantOption || len(g.GrantableDynamic) > 0
}

// PartlyGrantable reports whether, in a grant that was read, some privileges have the grant option and others lack it.
func (g Grant) PartlyGrantable() bool {
	lacksOption := func(privilege Privilege) bool { return isDynamic(privilege) || !g.GrantOption }
	return g.HasGrantOption() && slices.ContainsFunc(g.Privileges.Without(g.GrantableDynamic), lacksOption)
}

// withOption returns the privileges, with the target's own grant option as one of them.
func (g Grant) withOption() Privileges {
	if g.GrantOption {
		return append(slices.Clone(g.Privileges), Privilege{Name: privilegeGrantOption})
	}
	return g.Privileges
}

// rights are all of one account's grants.
type rights struct {
	server  *Server
	grantee Account
	grants  []Grant
	// literalNames is MySQL's partial_revokes, under which no name is a pattern. It
	// is read with the grants, because the same run may change it.
	literalNames bool
	// loginGlobal is what the client's login itself holds on the whole server.
	// It is read only where the client acts as the grantee.
	loginGlobal Grant
}

// stored returns a target as the grant tables hold it, so that equivalent targets compare equal.
func (r *rights) stored(target Target) Target {
	if target.Level() == LevelDatabase && target.Pattern == "" {
		target.Database, target.Pattern = "", target.Database
		if !r.literalNames {
			target.Pattern = escapePattern(target.Pattern)
		}
	}
	return r.server.FoldTarget(target)
}

// FoldTarget returns a target's names as the server compares them.
func (s *Server) FoldTarget(target Target) Target {
	return Target{
		Database: s.FoldName(target.Database), Pattern: s.FoldName(target.Pattern), Table: s.FoldName(target.Table),
		Procedure: strings.ToLower(target.Procedure), Function: strings.ToLower(target.Function),
	}
}

// on returns the grant on a target, which may be empty.
func (r *rights) on(target Target) Grant {
	sought := r.stored(target)
	for _, grant := range r.grants {
		if r.stored(grant.Target) == sought {
			return r.withTwinNoted(grant)
		}
	}
	return r.none(target)
}

func (r *rights) none(target Target) Grant {
	return Grant{Grantee: r.grantee, Target: target, GrantableDynamic: Privileges{}, server: r.server}
}

// ListGrants lists every grant that is not empty.
func (c *Client) ListGrants(ctx context.Context) client.Listing[Grant] {
	return client.Stream(func(yield func(Grant) bool) error {
		for account, err := range c.rights(ctx, query, c.Server().everyAccount()) {
			if err != nil {
				return err
			}
			for _, grant := range account.grants {
				if !grant.IsEmpty() && !yield(account.withTwinNoted(grant)) {
					return nil
				}
			}
		}
		return nil
	})
}

// FindGrant returns what an account holds on a target. That may be nothing: only
// a missing account is ErrNotFound.
func (c *Client) FindGrant(ctx context.Context, grantee Account, target Target) (Grant, error) {
	c.naming.RLock()
	defer c.naming.RUnlock()
	return c.findGrant(ctx, grantee, target)
}

func (c *Client) findGrant(ctx context.Context, grantee Account, target Target) (Grant, error) {
	held, err := c.findRights(ctx, grantee)
	if err != nil {
		return Grant{}, err
	}
	return held.on(target), nil
}

func (c *Client) findRights(ctx context.Context, grantee Account) (*rights, error) {
	server := c.Server()
	found, err := client.Collect(c.rights(ctx, lookup, server.matches(grantee)))
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return found[0], c.readLoginGlobal(ctx, found[0])
	case server.isPublic(grantee):
		return &rights{server: server, grantee: grantee}, nil
	}
	return nil, missing(grantee)
}

// The sources of a grantRow, in the order in which they are read.
const (
	sourceAccount = iota
	sourceDynamic
	sourceDatabase
	sourceTable
	sourceProcedure
	sourceFunction
)

// grantRow is a row of any of the grant tables.
type grantRow struct {
	account                              Account
	source                               int
	database, object, column, privileges string
	isRole, literalNames                 bool
}

// rights reads the grant tables, which unlike SHOW GRANTS serve any number of
// accounts at once, and unlike information_schema fail for a login that may not see them.
func (c *Client) rights(ctx context.Context, read reader[grantRow], condition string) client.Listing[*rights] {
	server := c.Server()
	rows := read(ctx, c, server.grantsQuery(condition), func(rows *sql.Rows) (row grantRow, err error) {
		err = rows.Scan(&row.account.Name, &row.account.Host, &row.source, &row.database, &row.object, &row.column,
			&row.privileges, &row.isRole, &row.literalNames)
		return row, err
	})
	return client.Stream(func(yield func(*rights) bool) error {
		var (
			current *rights
			account Account
		)
		for row, err := range rows {
			if err != nil {
				return err
			}
			if row.source == sourceAccount {
				if current != nil && !yield(current) {
					return nil
				}
				account = row.account
				current = &rights{server: server, grantee: UserAccount(account.Name, account.Host), literalNames: row.literalNames}
				if row.isRole {
					current.grantee = RoleAccount(account.Name)
				}
			}
			// A row whose account was deleted by hand grants nothing.
			if current != nil && row.account == account {
				current.add(row)
			}
		}
		if current != nil {
			yield(current)
		}
		return nil
	})
}

// literalNames selects whether partial_revokes is on.
func (s *Server) literalNames() string {
	if s.MariaDB {
		return "0"
	}
	return "@@global." + PartialRevokes
}

func (s *Server) grantsQuery(condition string) string {
	sources := []string{
		"0 AS source, '' AS db, '' AS object, '' AS col, " + s.heldPrivileges(LevelGlobal) + ", " +
			s.isRole() + ", " + s.literalNames() + " FROM " + s.accountTable() + " WHERE",
		"2, Db, '', '', " + s.heldPrivileges(LevelDatabase) + ", 0, 0 FROM mysql.db WHERE",
		"3, Db, Table_name, '', Table_priv, 0, 0 FROM mysql.tables_priv WHERE",
		"3, Db, Table_name, Column_name, Column_priv, 0, 0 FROM mysql.columns_priv WHERE",
		"IF(Routine_type = 'PROCEDURE', 4, 5), Db, Routine_name, '', Proc_priv, 0, 0 FROM mysql.procs_priv " +
			"WHERE Routine_type IN ('PROCEDURE', 'FUNCTION') AND",
	}
	if !s.MariaDB {
		sources = append(sources,
			"1, '', '', '', CONCAT(PRIV, IF(WITH_GRANT_OPTION = 'Y', ',GRANT', '')), 0, 0 FROM mysql.global_grants WHERE")
	}
	for i, source := range sources {
		sources[i] = "SELECT User, Host, " + source + " " + condition
	}
	return strings.Join(sources, " UNION ALL ") + " ORDER BY User, Host, source, db, object"
}

// add takes in a row. Those of one target are adjacent.
func (r *rights) add(row grantRow) {
	target := row.target(r.literalNames)
	if len(r.grants) == 0 || r.grants[len(r.grants)-1].Target != target {
		r.grants = append(r.grants, r.none(target))
	}
	grant := &r.grants[len(r.grants)-1]

	var privileges Privileges
	for name := range strings.FieldsFuncSeq(row.privileges, func(r rune) bool { return r == ',' }) {
		privileges = append(privileges, Privilege{Name: canonicalPrivilege(name), Column: row.column})
	}
	if option := slices.Index(privileges, Privilege{Name: privilegeGrantOption}); option >= 0 {
		privileges = slices.Delete(privileges, option, option+1)
		if row.source == sourceDynamic {
			grant.GrantableDynamic = append(grant.GrantableDynamic, privileges...)
		} else {
			grant.GrantOption = true
		}
	}
	grant.Privileges = append(grant.Privileges, privileges...)
}

func (row grantRow) target(literalNames bool) Target {
	switch row.source {
	case sourceTable:
		return Target{Database: row.database, Table: row.object}
	case sourceProcedure:
		return Target{Database: row.database, Procedure: row.object}
	case sourceFunction:
		return Target{Database: row.database, Function: row.object}
	case sourceDatabase:
		name, exact := row.database, true
		if !literalNames {
			name, exact = ExactName(row.database)
		}
		if exact && name != AllDatabases {
			return Target{Database: name}
		}
		return Target{Pattern: row.database}
	}
	return Target{Database: AllDatabases}
}
