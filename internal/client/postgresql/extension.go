package postgresql

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Extension is an extension that is installed in a database.
type Extension struct {
	Database, Name string
	// Schema and Version are left to the server when they are empty.
	Schema, Version string
	// Requires names other extensions. Only reads set it.
	Requires []string
}

// AvailableExtension is an extension whose files the server has.
type AvailableExtension struct {
	Name, DefaultVersion, Description string
	// InstalledVersion and Schema are empty unless it is installed in the database.
	InstalledVersion, Schema string
	// Trusted says that installing it takes only CREATE on the database.
	Trusted bool
}

const (
	selectExtensions = `
		SELECT current_database(), extname, nspname, extversion,
			ARRAY(SELECT r.extname FROM pg_depend JOIN pg_extension r ON (r.tableoid, r.oid) = (refclassid, refobjid)
				WHERE (classid, objid) = (e.tableoid, e.oid))
		FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace`

	extensionRemedy = "An extension that is not trusted takes a superuser, and so does moving one to another schema. " +
		"A trusted one takes CREATE on the database."
)

// FindExtension returns an installed extension.
func (c *Client) FindExtension(ctx context.Context, database, name string) (Extension, error) {
	return one(ctx, c, database, describe("extension", name), pgx.RowToStructByPos[Extension],
		selectExtensions+" WHERE extname = $1", name)
}

// ListExtensions streams the extensions that users installed in a database, or in all if its name is empty.
func (c *Client) ListExtensions(ctx context.Context, database string) client.Listing[Extension] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[Extension] {
		return list(ctx, c, database, pgx.RowToStructByPos[Extension],
			selectExtensions+" WHERE e.oid >= "+firstUserOID+" ORDER BY extname")
	})
}

// ListAvailableExtensions streams the extensions that could be installed in a database, or are.
func (c *Client) ListAvailableExtensions(ctx context.Context, database string) client.Listing[AvailableExtension] {
	return list(ctx, c, database, pgx.RowToStructByPos[AvailableExtension], `
		SELECT a.name, coalesce(default_version, ''), coalesce(a.comment, ''), coalesce(installed_version, ''),
			coalesce(nspname, ''), coalesce(trusted, false)
		FROM pg_available_extensions a
			LEFT JOIN pg_available_extension_versions v ON v.name = a.name AND v.version = default_version
			LEFT JOIN pg_extension ON extname = a.name
			LEFT JOIN pg_namespace n ON n.oid = extnamespace
		ORDER BY a.name`)
}

// CreateExtension installs an extension, and with cascade those that it requires.
func (c *Client) CreateExtension(ctx context.Context, extension Extension, cascade bool) error {
	return needs(c.apply(ctx, extensionChange(extension, "CREATE EXTENSION "+quoteIdentifier(extension.Name)+
		when(extension.Schema != "", " SCHEMA "+quoteIdentifier(extension.Schema))+
		when(extension.Version != "", " VERSION "+quoteLiteral(extension.Version))+
		when(cascade, " CASCADE"))), extensionRemedy)
}

// UpdateExtension runs an extension's update scripts and moves it, as far as next differs from prior.
func (c *Client) UpdateExtension(ctx context.Context, prior, next Extension) error {
	alter := "ALTER EXTENSION " + quoteIdentifier(next.Name)
	return needs(c.apply(ctx, extensionChange(next,
		when(differs(prior.Version, next.Version), alter+" UPDATE TO "+quoteLiteral(next.Version)),
		when(differs(prior.Schema, next.Schema), alter+" SET SCHEMA "+quoteIdentifier(next.Schema)),
	)), extensionRemedy)
}

// DropExtension removes an extension, and with cascade whatever uses it.
func (c *Client) DropExtension(ctx context.Context, extension Extension, cascade bool) error {
	return explainDependents(c.apply(ctx,
		extensionChange(extension, "DROP EXTENSION "+quoteIdentifier(extension.Name)+when(cascade, " CASCADE"))))
}

func extensionChange(extension Extension, statements ...string) change {
	return change{
		database: extension.Database,
		// One lock for all, because two extensions may require the same third.
		locks: []string{"extensions"},
		borrow: []roleSet{
			currentDatabaseOwner, schemaOwner(cmp.Or(extension.Schema, "public")),
			objectOwner("pg_extension", "ext", "", extension.Name),
		},
		userNames:  true,
		long:       true,
		statements: present(statements...),
	}
}
