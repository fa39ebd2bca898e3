package mysql

import (
	"context"
	"database/sql"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Extra is something that an account or a database has, and that this package has no field for.
type Extra struct {
	// Owner is the account. For a database, only its Name is set.
	Owner Account
	// What completes "it has ...".
	What string
}

// extraSource finds one kind of Extra. what is an expression, and from a table with the columns User and Host.
type extraSource struct{ what, from, where string }

// ListUserExtras lists the options of users that User lacks, and the users that no Account can name.
func (c *Client) ListUserExtras(ctx context.Context) client.Listing[Extra] {
	server := c.Server()
	has := func(what, where string) extraSource {
		return extraSource{literal(what), server.accountTable(), "NOT " + server.isRole() + " AND " + where}
	}
	if server.MariaDB {
		return c.extras(ctx, has("an expired password", "JSON_VALUE(Priv, '$.password_last_changed') = 0"),
			has("other ways to log in", "JSON_LENGTH(Priv, '$.auth_or') > 1"))
	}
	return c.extras(ctx, has("an empty host", "Host = ''"), has("an expired password", "password_expired = 'Y'"),
		has("a second password", "User_attributes->'$.additional_password' IS NOT NULL"),
		has("further factors of authentication", "JSON_LENGTH(User_attributes, '$.multi_factor_authentication') > 0"),
		has("attributes", "JSON_LENGTH(JSON_REMOVE(User_attributes->'$.metadata', '$.comment')) > 0"),
		has("rules on reusing or changing its password",
			"COALESCE(Password_reuse_history, Password_reuse_time, Password_require_current + 0) IS NOT NULL"))
}

// ListGrantExtras lists the privileges that no Target can name.
func (c *Client) ListGrantExtras(ctx context.Context) client.Listing[Extra] {
	return c.extras(ctx,
		extraSource{`CONCAT('PROXY on "', Proxied_user, '@', Proxied_host, '"')`, "mysql.proxies_priv", "TRUE"},
		extraSource{
			`CONCAT('privileges on the ', LOWER(Routine_type), ' "', Db, '.', Routine_name, '"')`,
			"mysql.procs_priv", "Routine_type NOT IN ('PROCEDURE', 'FUNCTION')",
		})
}

// ListMembershipExtras lists the memberships in a MySQL account at another host than AnyHost.
func (c *Client) ListMembershipExtras(ctx context.Context) client.Listing[Extra] {
	if c.Server().MariaDB {
		return client.Concat[Extra]()
	}
	return c.extras(ctx, extraSource{
		`CONCAT('the role "', FROM_USER, '@', FROM_HOST, '"')`,
		"(SELECT FROM_USER, FROM_HOST, TO_USER AS User, TO_HOST AS Host FROM mysql.role_edges) AS edges", "FROM_HOST <> '%'",
	})
}

// ListDatabaseExtras lists the options of databases that Database lacks.
func (c *Client) ListDatabaseExtras(ctx context.Context) client.Listing[Extra] {
	server := c.Server()
	statement := "SELECT SCHEMA_NAME, '', 'a comment' FROM information_schema.SCHEMATA WHERE SCHEMA_COMMENT <> ''"
	if !server.MariaDB {
		statement = "SELECT SCHEMA_NAME, '', 'default encryption' FROM information_schema.SCHEMATA " +
			"WHERE DEFAULT_ENCRYPTION = 'YES'"
		if server.Product.AtLeast("8.0.22") {
			statement += "; SELECT SCHEMA_NAME, '', OPTIONS FROM information_schema.SCHEMATA_EXTENSIONS WHERE OPTIONS <> ''"
		}
	}
	return query(ctx, c, statement, scanExtra)
}

func (c *Client) extras(ctx context.Context, sources ...extraSource) client.Listing[Extra] {
	server := c.Server()
	statements := make([]string, len(sources))
	for i, source := range sources {
		from := source.from
		if from != server.accountTable() {
			from += " JOIN " + server.accountTable() + " USING (User, Host)"
		}
		statements[i] = "SELECT " + server.accountColumns() + ", " + source.what + " FROM " + from + " WHERE " + source.where
	}
	return query(ctx, c, strings.Join(statements, "; "), scanExtra)
}

func scanExtra(rows *sql.Rows) (extra Extra, err error) {
	err = rows.Scan(&extra.Owner.Name, &extra.Owner.Host, &extra.What)
	return extra, err
}
