package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Database is a database. When one is written, what is empty is left to the server.
type Database struct {
	Name, CharacterSet, Collation string
}

var systemDatabases = []string{"information_schema", "mysql", "performance_schema", "sys"}

// IsBuiltIn reports whether the database is the server's own, its cluster's or, as innodb is, Amazon RDS's.
func (d Database) IsBuiltIn() bool {
	return slices.Contains(systemDatabases, d.Name) ||
		slices.Contains([]string{"innodb", "mysql_innodb_cluster_metadata", "ndbinfo"}, d.Name)
}

// CanonicalCharset returns a character set or a collation as servers report it.
func CanonicalCharset(name string) string {
	name = strings.ToLower(name)
	if name == "utf8" || strings.HasPrefix(name, "utf8_") {
		return "utf8mb3" + strings.TrimPrefix(name, "utf8")
	}
	return name
}

// ListDatabases lists the databases that the login can see.
func (c *Client) ListDatabases(ctx context.Context) client.Listing[Database] {
	return c.databases(ctx, query, "TRUE")
}

// ListDatabasesLike lists those whose names match a LIKE pattern.
func (c *Client) ListDatabasesLike(ctx context.Context, pattern string) client.Listing[Database] {
	return c.databases(ctx, query, "SCHEMA_NAME LIKE "+literal(pattern))
}

func (c *Client) databases(ctx context.Context, read reader[Database], condition string) client.Listing[Database] {
	statement := "SELECT SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME, DEFAULT_COLLATION_NAME " +
		"FROM information_schema.SCHEMATA WHERE " + condition
	return read(ctx, c, statement, func(rows *sql.Rows) (database Database, err error) {
		err = rows.Scan(&database.Name, &database.CharacterSet, &database.Collation)
		return database, err
	})
}

// FindDatabase returns a database. One that the login may not know about is an error, not absent.
func (c *Client) FindDatabase(ctx context.Context, name string) (Database, error) {
	fold := c.Server().FoldName
	same := func(database Database) bool { return fold(database.Name) == fold(name) }
	candidates := c.databases(ctx, lookup, "SCHEMA_NAME = "+literal(fold(name)))
	database, absent := client.First(client.Filter(candidates, same), "database "+identifier(name))
	if !errors.Is(absent, client.ErrNotFound) {
		return database, absent
	}
	switch err := c.exec(ctx, "SHOW CREATE DATABASE "+identifier(name)); {
	case err == nil:
		return database, client.Errorf(client.ErrBusy, "database %s appeared while it was being read", identifier(name))
	case hasCode(err, codeUnknownDatabase):
		return database, absent
	case !hasCode(err, codeDatabaseDenied):
		return database, err
	}
	return database, cmp.Or(c.CheckSeesAllDatabases(ctx), absent)
}

// CheckSeesAllDatabases fails for a login from which the server hides databases.
func (c *Client) CheckSeesAllDatabases(ctx context.Context) error {
	if holds, err := c.holdsAnyOf(ctx, "SHOW DATABASES", "SELECT"); err != nil || holds {
		return err
	}
	return client.Errorf(client.ErrPermission, "the provider's login cannot tell which databases exist").
		WithRemedy("Grant it SHOW DATABASES.")
}

// CheckDatabase refuses a character set or a collation that the server lacks, or that do not go together.
func (c *Client) CheckDatabase(ctx context.Context, database Database) error {
	if database.CharacterSet+database.Collation == "" {
		return nil
	}
	statement := "DO CONVERT('' USING " + literal(cmp.Or(database.CharacterSet, "utf8mb4")) + ")"
	if database.Collation != "" {
		statement += " COLLATE " + literal(database.Collation)
	}
	switch err := c.exec(ctx, statement); {
	case hasCode(err, codeCollationMismatch) && database.CharacterSet == "":
		return nil
	case hasCode(err, codeUnknownCharset, codeUnknownCollation, codeCollationMismatch):
		return restate(err, client.ErrUnsupported,
			"SHOW COLLATION lists the collations and character sets of this server, "+c.Server().Product.String()+".")
	default:
		return err
	}
}

// CreateDatabase creates a database.
func (c *Client) CreateDatabase(ctx context.Context, database Database) error {
	return c.exec(ctx, "CREATE DATABASE "+database.definition())
}

// AlterDatabase changes the defaults for a database's new tables. A character set alone resets the collation.
func (c *Client) AlterDatabase(ctx context.Context, database Database) error {
	return c.exec(ctx, "ALTER DATABASE "+database.definition())
}

func (d Database) definition() string {
	definition := identifier(d.Name)
	if d.CharacterSet != "" {
		definition += " CHARACTER SET " + literal(d.CharacterSet)
	}
	if d.Collation != "" {
		definition += " COLLATE " + literal(d.Collation)
	}
	return definition
}

// DropDatabase drops a database with all that it holds, however long that takes.
func (c *Client) DropDatabase(ctx context.Context, name string) error {
	if slices.Contains(systemDatabases, c.Server().FoldName(name)) {
		return client.Lockout("database %s is the server's own", identifier(name)).
			WithRemedy("Set skip_destroy to stop managing it.")
	}
	return c.interruptibly(ctx, func(connection *sql.Conn) error {
		_, err := connection.ExecContext(ctx, "DROP DATABASE "+identifier(name))
		return absentOn(err, codeNoDatabaseToDrop)
	})
}

// Table is a table or a view.
type Table struct {
	Name string
	// Type is the server's word, such as "BASE TABLE" or "VIEW".
	Type string
}

// HoldsRows reports whether it is a table, rather than a view or one of MariaDB's sequences.
func (t Table) HoldsRows() bool {
	return t.Type == "BASE TABLE" || t.Type == "SYSTEM VERSIONED"
}

// ListTables lists the tables and views of a database whose names match a LIKE pattern.
// Unlike information_schema, it fails for a login that has no right on the database.
func (c *Client) ListTables(ctx context.Context, database, pattern string) client.Listing[Table] {
	return client.Fetch(func() ([]Table, error) {
		statement := "SHOW FULL TABLES FROM " + identifier(database) + " LIKE " + literal(pattern)
		tables, err := client.Collect(query(ctx, c, statement, func(rows *sql.Rows) (table Table, err error) {
			err = rows.Scan(&table.Name, &table.Type)
			return table, err
		}))
		// MariaDB shows no tables, and no error, to a login that holds only SHOW DATABASES.
		if err == nil && len(tables) == 0 && c.Server().MariaDB {
			err = c.exec(ctx, "SHOW CREATE DATABASE "+identifier(database))
		}
		if hasCode(err, codeDatabaseDenied) {
			err = restate(err, client.ErrPermission, "The provider's login needs a privilege on the database, "+
				"such as SHOW VIEW, to see its tables.")
		}
		return tables, absentOn(err, codeUnknownDatabase)
	})
}
