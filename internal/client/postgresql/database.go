package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const defaultTablespace = "pg_default"

// DROP DATABASE first marks a database with this connection limit. If it is interrupted the mark stays, and the
// database can only be dropped.
const (
	droppedLimit     = -2
	droppedDatabases = "(SELECT datname FROM pg_database WHERE datconnlimit = -2)"
)

// The providers of a database's default collation.
const (
	LocaleProviderBuiltin = "builtin"
	LocaleProviderICU     = "icu"
	LocaleProviderLibc    = "libc"
)

// Database is a database. When one is written, an empty string is left to the server.
type Database struct {
	Name, Owner    string
	Encoding       string
	Collate, CType string
	LocaleProvider string
	// Locale is that of the ICU or built-in provider.
	Locale           string
	Tablespace       string
	ConnectionLimit  int64
	AllowConnections bool
	IsTemplate       bool
	Description      string
	BuiltIn          bool
}

// IsHalfDropped reports whether a DROP DATABASE of it is under way, or was interrupted.
func (d Database) IsHalfDropped() bool { return d.ConnectionLimit == droppedLimit }

// FindDatabase returns one database.
func (c *Client) FindDatabase(ctx context.Context, name string) (Database, error) {
	return client.First(c.databases(ctx, "d.datname = $1", name), describe("database", name))
}

// ListDatabases lists all databases by name, the built-in ones too.
func (c *Client) ListDatabases(ctx context.Context) client.Listing[Database] {
	return client.Concat(omit[Database](ctx, c, "", unmanagedTablespaces), omit[Database](ctx, c, "", unmanagedDatabases),
		c.databases(ctx, "true"))
}

func (c *Client) databases(ctx context.Context, condition string, args ...any) client.Listing[Database] {
	provider, locale := "'c'", "NULL"
	switch {
	case c.atLeast(version17):
		provider, locale = "d.datlocprovider", "d.datlocale"
	case c.atLeast(version15):
		provider, locale = "d.datlocprovider", "d.daticulocale"
	}
	return list(ctx, c, "", pgx.RowToStructByPos[Database], `
		SELECT d.datname, pg_get_userbyid(d.datdba), pg_encoding_to_char(d.encoding), d.datcollate, d.datctype,
			CASE `+provider+` WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END, coalesce(`+locale+`, ''),
			t.spcname, d.datconnlimit, d.datallowconn, d.datistemplate,
			coalesce(shobj_description(d.oid, 'pg_database'), ''), `+builtInDatabase+`
		FROM pg_database d JOIN pg_tablespace t ON t.oid = d.dattablespace
		WHERE `+condition+` ORDER BY d.datname`, args...)
}

// CreateDatabase creates a database as a copy of a template, or of the usual one if that is empty.
//
// It is created as the client's and then handed to its owner. Naming the owner at
// once would take a committed membership, as the statement allows no transaction.
func (c *Client) CreateDatabase(ctx context.Context, database Database, template string) error {
	err := c.CheckLocaleProvider(database.LocaleProvider)
	if err != nil {
		return err
	}
	statement := c.createDatabaseStatement(database, template)
	// One that takes the place of a closed database admits nobody until it is closed too.
	noted, _ := c.closed.Load(database.Name)
	lacked, _ := noted.([]string)
	if len(lacked) > 0 {
		statement += " ALLOW_CONNECTIONS false"
	}
	c.pool.closeIdle(cmp.Or(template, "template1"))
	if err := c.applyAlone(ctx, "", statement); err != nil {
		if hasCode(err, codeObjectInUse) {
			return withRemedy(err, "Nobody may be connected to a template while it is copied.")
		}
		return needs(err,
			"The provider's role needs CREATEDB, CREATE on the tablespace, and to own the template unless that has is_template.")
	}
	c.created.Store(database.Name, true)
	created := Database{
		Name:             database.Name,
		Owner:            c.CurrentRole(),
		Tablespace:       database.Tablespace,
		ConnectionLimit:  NoLimit,
		AllowConnections: len(lacked) == 0,
	}
	if c.assumeRole != "" && c.known().pooled {
		// The login has created it, and only the login can hand it over.
		err = c.apply(ctx, change{statements: []string{
			c.setRole(c.known().login),
			"ALTER DATABASE " + quoteIdentifier(database.Name) + " OWNER TO " + quoteIdentifier(c.assumeRole),
		}})
	}
	if err == nil && len(lacked) > 0 {
		revoke := "REVOKE " + strings.Join(lacked, ", ") + " ON DATABASE " + quoteIdentifier(database.Name) + " FROM PUBLIC"
		err = c.alterDatabase(ctx, database.Name, "", revoke)
	}
	if err == nil {
		err = c.UpdateDatabase(ctx, created, database, false)
	}
	if err != nil && !client.IsTransient(err) {
		return errors.Join(err, c.DropDatabase(context.WithoutCancel(ctx), database.Name))
	}
	return err
}

// IsNewDatabase reports whether this client created the database, so that nobody can have come to rely on it.
func (c *Client) IsNewDatabase(name string) bool {
	_, created := c.created.Load(name)
	return created
}

// CheckLocaleProvider refuses one that the server lacks.
func (c *Client) CheckLocaleProvider(provider string) error {
	switch provider {
	case LocaleProviderICU:
		return c.require(version15, "the icu locale provider")
	case LocaleProviderBuiltin:
		return c.require(version17, "the builtin locale provider")
	}
	return nil
}

func (c *Client) createDatabaseStatement(database Database, template string) string {
	var options strings.Builder
	add := func(keyword, value string) {
		if value != "" {
			options.WriteString(" " + keyword + " " + quoteLiteral(value))
		}
	}
	add("ENCODING", database.Encoding)
	add("LC_COLLATE", database.Collate)
	add("LC_CTYPE", database.CType)
	if c.atLeast(version15) {
		add("LOCALE_PROVIDER", database.LocaleProvider)
	}
	switch database.LocaleProvider {
	case LocaleProviderICU:
		add("ICU_LOCALE", database.Locale)
	case LocaleProviderBuiltin:
		add("BUILTIN_LOCALE", database.Locale)
	}
	if template == "" && options.Len() > 0 {
		// No other template may be copied with another encoding or locale.
		template = "template0"
	}
	add("TEMPLATE", template)
	// Naming the default tablespace takes a right that using it does not.
	if database.Tablespace != defaultTablespace {
		add("TABLESPACE", database.Tablespace)
	}
	return "CREATE DATABASE " + quoteIdentifier(database.Name) + options.String()
}

// UpdateDatabase sends what differs. With reassign, a new owner also gets what the
// previous one owns inside the database.
func (c *Client) UpdateDatabase(ctx context.Context, from, to Database, reassign bool) error {
	if to.Name == c.database && (!to.AllowConnections || to.ConnectionLimit == 0 && !c.known().superuser) {
		return ownDatabase("close", to.Name)
	}
	name := quoteIdentifier(to.Name)
	if to.Tablespace != "" && to.Tablespace != from.Tablespace {
		if err := c.moveDatabase(ctx, to.Name, to.Tablespace); err != nil {
			return err
		}
	}

	var statements []string
	if from.ConnectionLimit != to.ConnectionLimit || from.AllowConnections != to.AllowConnections ||
		from.IsTemplate != to.IsTemplate {
		statements = append(statements,
			fmt.Sprintf("ALTER DATABASE %s CONNECTION LIMIT %d ALLOW_CONNECTIONS %t IS_TEMPLATE %t",
				name, to.ConnectionLimit, to.AllowConnections, to.IsTemplate))
	}
	if from.Description != to.Description {
		statements = append(statements, "COMMENT ON DATABASE "+name+" IS "+quoteLiteral(to.Description))
	}
	if to.Owner == "" || to.Owner == from.Owner {
		return c.alterDatabase(ctx, to.Name, "", statements...)
	}
	if reassign {
		if err := c.reassignInDatabase(ctx, to.Name, from.Owner, to.Owner); err != nil {
			return err
		}
	}
	return c.alterDatabase(ctx, to.Name, to.Owner, statements...)
}

// alterDatabase runs statements with the owner's privileges, and then changes the owner unless that is empty.
func (c *Client) alterDatabase(ctx context.Context, name, owner string, statements ...string) error {
	borrow := []roleSet{databaseOwner(name)}
	if owner != "" {
		borrow = append(borrow, roleNamed(owner))
		statements = append(statements, "ALTER DATABASE "+quoteIdentifier(name)+" OWNER TO "+quoteIdentifier(owner))
		statements = append(statements, c.keepConnect(name)...)
	}
	return c.apply(ctx, change{locks: []string{describe("database", name)}, borrow: borrow, statements: statements})
}

// keepConnect returns what keeps the client able to enter a database whose
// privileges have just changed. It does not count on memberships, which may go later.
func (c *Client) keepConnect(database string) []string {
	if c.known().superuser && c.assumeRole == "" {
		return nil
	}
	return []string{doBlock(`
		DECLARE
			self name := CASE WHEN pg_has_role(session_user, current_user, 'USAGE') THEN current_user ELSE session_user END;
			target name := ` + quoteLiteral(database) + `;
		BEGIN
			IF NOT EXISTS (
				SELECT FROM pg_database, aclexplode(coalesce(datacl, acldefault('d', datdba)))
				WHERE datname = target AND privilege_type = 'CONNECT' AND (grantee = 0 OR pg_get_userbyid(grantee) = self)
			) THEN
				EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', target, self);
			END IF;
		END`)}
}

// reassignInDatabase hands over what a role owns inside one database. REASSIGN OWNED
// also takes the role's databases and tablespaces, so those are handed back.
func (c *Client) reassignInDatabase(ctx context.Context, database, from, to string) error {
	return c.apply(ctx, change{
		database: database,
		long:     true,
		borrow:   []roleSet{roleNamed(from), roleNamed(to)},
		statements: []string{doBlock(`
			DECLARE
				previous name := ` + quoteLiteral(from) + `;
				restore text := (SELECT string_agg(format('ALTER %s %I OWNER TO %I;', kind, name, previous), '') FROM (
					SELECT 'DATABASE', datname, datdba FROM pg_database UNION ALL SELECT 'TABLESPACE', spcname, spcowner
					FROM pg_tablespace
				) AS shared (kind, name, owner) WHERE pg_get_userbyid(owner) = previous);
			BEGIN
				EXECUTE format('REASSIGN OWNED BY %I TO %I', previous, ` + quoteLiteral(to) + `);
				EXECUTE coalesce(restore, '');
			END`)},
	})
}

// CheckDatabaseDrop refuses to drop the client's default database.
func (c *Client) CheckDatabaseDrop(name string) error {
	if name == c.database {
		return ownDatabase("drop", name)
	}
	return nil
}

// DropDatabase ends a database's sessions and drops it with all that it holds.
func (c *Client) DropDatabase(ctx context.Context, name string) error {
	if err := c.CheckDatabaseDrop(name); err != nil {
		return err
	}
	database, err := c.FindDatabase(ctx, name)
	if err != nil {
		return err
	}
	lacked, err := one(ctx, c, "", describe("database", name), pgx.RowTo[[]string], `SELECT ARRAY(
		SELECT privilege FROM unnest('{CONNECT,TEMPORARY}'::text[]) AS privilege
		WHERE NOT has_database_privilege('public', oid, privilege)) FROM pg_database WHERE datname = $1`, name)
	if err != nil {
		return err
	}
	c.closed.Store(name, lacked)
	if database.IsTemplate {
		if err := c.alterDatabase(ctx, name, "", "ALTER DATABASE "+quoteIdentifier(name)+" IS_TEMPLATE false"); err != nil {
			return err
		}
	}
	c.pool.closeIdle(name)
	giveBack, err := c.takeDatabase(ctx, name)
	if err != nil {
		return err
	}
	if err := c.forceDrop(ctx, name); err != nil {
		return errors.Join(err, giveBack())
	}
	return nil
}

func (c *Client) forceDrop(ctx context.Context, name string) error {
	drop := "DROP DATABASE " + quoteIdentifier(name)
	err := c.applyAlone(ctx, "", drop+" WITH (FORCE)")
	if !hasCode(err, codeInsufficientPrivilege) {
		return err
	}
	// FORCE cannot borrow the roles of the sessions, and gives up on an autovacuum worker.
	if _, err := c.endSessions(ctx, "a.datname = "+quoteLiteral(name)); err != nil {
		return err
	}
	return c.applyAlone(ctx, "", drop)
}

func (c *Client) moveDatabase(ctx context.Context, name, tablespace string) error {
	c.pool.closeIdle(name)
	giveBack, err := c.takeDatabase(ctx, name)
	if err != nil {
		return err
	}
	err = c.applyAlone(ctx, "", "ALTER DATABASE "+quoteIdentifier(name)+" SET TABLESPACE "+quoteIdentifier(tablespace))
	return errors.Join(err, giveBack())
}

// takeDatabase is for what only a database's owner may do and no transaction may
// hold. Unless the client has the owner's privileges, it becomes the owner until giveBack.
func (c *Client) takeDatabase(ctx context.Context, name string) (giveBack func() error, err error) {
	owner, err := one(ctx, c, "", describe("database", name), pgx.RowTo[string],
		"SELECT CASE WHEN pg_has_role(datdba, 'USAGE') THEN '' ELSE pg_get_userbyid(datdba) END "+
			"FROM pg_database WHERE datname = $1", name)
	if err == nil && owner != "" {
		err = c.alterDatabase(ctx, name, c.CurrentRole())
	}
	return func() error { return c.alterDatabase(context.WithoutCancel(ctx), name, owner) }, err
}

func ownDatabase(action, name string) error {
	return client.Lockout(
		"this would lock the provider out: it would %s database %q, which the provider connects to", action, name).
		WithRemedy("Name another database in the provider's url, or set skip_destroy to only forget this one.")
}
