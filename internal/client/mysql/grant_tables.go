package mysql

import (
	"context"
	"database/sql"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Policies, member lists and the audit must miss nobody. So they read the grant tables by object, with the rows
// that no resource can declare: those of anonymous users, of blank hosts, of deleted accounts, and on packages.

// blankHost stands for MySQL's host ”, since an Account with no host is a role.
const blankHost = "''"

// anyAccountColumns is accountColumns for accounts with a blank host too.
func (s *Server) anyAccountColumns() string {
	return "User, IF(" + s.isRole() + ", '', IF(Host = '', " + literal(blankHost) + ", Host))"
}

// quoteAccounts is for accounts of anyAccountColumns.
func quoteAccounts(accounts []Account) string {
	quoted := make([]string, len(accounts))
	for i, account := range accounts {
		if quoted[i] = account.quoted(); account.Host == blankHost {
			quoted[i] = identifier(account.Name) + "@''"
		}
	}
	return strings.Join(quoted, ", ")
}

// isDeclarable reports whether configuration can name the account.
func (a Account) isDeclarable() bool {
	return ValidateAccountName(a.Name) == nil && (a.IsRole() || ValidateHost(a.Host) == nil)
}

// granted is a row of a grant table.
type granted struct {
	holding
	// database is as stored: for a grant on a whole database it is a pattern, unless names are literal.
	database string
}

// grantTables is some rows of the grant tables.
type grantTables struct {
	server *Server
	rows   []granted
	// literalNames is MySQL's partial_revokes.
	literalNames bool
}

// sourcesInDatabases select the rows of grants on databases and on what is in them.
func (s *Server) sourcesInDatabases(databaseCondition, objectCondition string) []string {
	return []string{
		"'DATABASE' AS kind, Db AS db, '' AS name, '' AS col, " + s.heldPrivileges(LevelDatabase) + " AS held " +
			"FROM mysql.db WHERE " + databaseCondition,
		"'TABLE', Db, Table_name, '', Table_priv FROM mysql.tables_priv WHERE " + objectCondition,
		"'TABLE', Db, Table_name, Column_name, Column_priv FROM mysql.columns_priv WHERE " + objectCondition,
		"Routine_type, Db, Routine_name, '', Proc_priv FROM mysql.procs_priv WHERE " + objectCondition,
	}
}

// sourcesOnServer select the other rows. They go after those of sourcesInDatabases, which name the columns.
func (s *Server) sourcesOnServer() []string {
	sources := []string{
		"'SERVER', '', '', '', " + s.heldPrivileges(LevelGlobal) + " FROM " + s.accountTable(),
		"'PROXY', '', CONCAT(Proxied_user, '@', Proxied_host), '', 'PROXY' FROM mysql.proxies_priv",
	}
	if !s.MariaDB {
		sources = append(sources, "'SERVER', '', '', '', PRIV FROM mysql.global_grants")
	}
	return sources
}

func (c *Client) readGrantTables(ctx context.Context, sources []string) (tables grantTables, err error) {
	server := c.Server()
	tables.server = server
	// The first row has the variable alone.
	statement := "SELECT " + server.literalNames() + "; " +
		"SELECT " + server.anyAccountColumns() + ", kind, db, name, col, held FROM (SELECT User, Host, " +
		strings.Join(sources, " UNION ALL SELECT User, Host, ") + ") AS granted LEFT JOIN " + server.accountTable() +
		" USING (User, Host) WHERE held <> ''"
	isFirst := true
	rows, err := client.Collect(query(ctx, c, statement, func(rows *sql.Rows) (row granted, err error) {
		if isFirst {
			isFirst = false
			return row, rows.Scan(&tables.literalNames)
		}
		var column, held string
		err = rows.Scan(&row.grantee.Name, &row.grantee.Host,
			&row.object.Kind, &row.database, &row.object.Name, &column, &held)
		for name := range strings.SplitSeq(held, ",") {
			row.privileges = append(row.privileges, Privilege{Name: canonicalPrivilege(name), Column: column})
		}
		return row, err
	}))
	if len(rows) > 0 {
		tables.rows = rows[1:]
	}
	return tables, err
}

// exactDatabase returns the one database that a row is on, unless it is on a pattern.
func (t grantTables) exactDatabase(row granted) (name string, exact bool) {
	if row.object.Kind != KindDatabase || t.literalNames {
		return row.database, true
	}
	return ExactName(row.database)
}

// reaches reports whether a row is on a database, by name or by pattern, or on something in it.
func (t grantTables) reaches(row granted, database string) bool {
	fold := t.server.FoldName
	if name, exact := t.exactDatabase(row); exact {
		return fold(name) == fold(database)
	}
	return patternMatches(fold(row.database), fold(database))
}

// roleEdge is an account that is granted to another. MySQL can grant any account, not only a role.
type roleEdge struct {
	role, member Account
	adminOption  bool
	// hasNamesake says that the member is a MariaDB user, and that its bare name means a role.
	hasNamesake bool
}

// roleEdges takes a condition on Role and RoleHost. The roles that it returns are in their stored form.
func (c *Client) roleEdges(ctx context.Context, condition string) ([]roleEdge, error) {
	server := c.Server()
	edges := "SELECT FROM_USER AS Role, FROM_HOST AS RoleHost, TO_USER AS User, TO_HOST AS Host, " +
		"WITH_ADMIN_OPTION AS Admin_option, FALSE AS namesake FROM mysql.role_edges"
	if server.MariaDB {
		edges = "SELECT Role, '' AS RoleHost, User, Host, Admin_option, Host <> '' AND " +
			"User IN (SELECT User FROM mysql.global_priv WHERE Host = '') AS namesake FROM mysql.roles_mapping"
	}
	statement := "SELECT Role, RoleHost, " + server.anyAccountColumns() + ", Admin_option = 'Y', namesake FROM (" + edges +
		") AS edges JOIN " + server.accountTable() + " USING (User, Host) WHERE " + condition + " ORDER BY User, Host"
	return client.Collect(query(ctx, c, statement, func(rows *sql.Rows) (edge roleEdge, err error) {
		err = rows.Scan(&edge.role.Name, &edge.role.Host, &edge.member.Name, &edge.member.Host,
			&edge.adminOption, &edge.hasNamesake)
		if !server.MariaDB && edge.role.Host == "" {
			edge.role.Host = blankHost
		}
		return edge, err
	}))
}

// accountLogin is an account, and whether anyone can log in to it.
type accountLogin struct {
	Account
	canLogin bool
}

// accountLogins returns accounts by their stored form.
func (c *Client) accountLogins(ctx context.Context, condition string) (map[Account]accountLogin, error) {
	server, canLogin := c.Server(), "account_locked = 'N' AND plugin <> 'mysql_no_login'"
	if server.MariaDB {
		canLogin = "Host <> '' AND COALESCE(JSON_VALUE(Priv, '$.account_locked'), '') NOT IN ('1', 'true')"
	}
	statement := "SELECT " + server.anyAccountColumns() + ", " + canLogin +
		" FROM " + server.accountTable() + " WHERE " + condition
	found, err := client.Collect(query(ctx, c, statement, func(rows *sql.Rows) (account accountLogin, err error) {
		err = rows.Scan(&account.Name, &account.Host, &account.canLogin)
		return account, err
	}))
	accounts := map[Account]accountLogin{}
	for _, account := range found {
		accounts[server.stored(account.Account)] = account
	}
	return accounts, err
}
