package postgresql

import (
	"context"
	"maps"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// PasswordOption is the option of a user mapping that holds its password.
const PasswordOption = "password"

// UserMapping holds what a role logs in to a foreign server with.
type UserMapping struct {
	Database, ForeignServer string
	// Role may be Public.
	Role    string
	Options map[string]string
	// Sight is how much of Options the login may read. Only reads set it.
	Sight Sight
}

// Sight says how much of a user mapping's options can be read.
type Sight int

// The server shows the values to a superuser and to the mapped role, and the names to whoever may use the
// foreign server.
const (
	SeesValues Sight = iota
	SeesNames
	SeesNothing
)

const (
	// optionNames is the one source of the names whose values are hidden.
	optionNames = "information_schema.user_mapping_options"

	// The conditions are those of the views pg_user_mappings and user_mapping_options.
	selectUserMappings = `
		SELECT current_database(), m.srvname, usename,
			coalesce((SELECT json_object_agg(option_name, option_value) FROM pg_options_to_table(umoptions)), names),
			CASE WHEN current_setting('is_superuser')::bool OR usable AND usename = current_user OR umuser = 0
				AND pg_has_role(srvowner, 'USAGE') THEN 0
				WHEN usable THEN 1 ELSE 2 END
		FROM pg_user_mappings m JOIN pg_foreign_server s ON s.oid = srvid
			CROSS JOIN LATERAL (SELECT pg_has_role(srvowner, 'USAGE') OR has_server_privilege(s.oid, 'USAGE')) AS login (usable)
			LEFT JOIN (SELECT foreign_server_name, authorization_identifier, json_object_agg(option_name, ''::text) AS names
				FROM ` + optionNames + ` GROUP BY 1, 2) o
				ON foreign_server_name = m.srvname AND authorization_identifier = CASE
					WHEN umuser = 0 THEN 'PUBLIC' ELSE usename END`
)

// FindUserMapping returns one role's mapping.
func (c *Client) FindUserMapping(ctx context.Context, database, foreignServer, role string) (UserMapping, error) {
	return one(ctx, c, database, describe("user mapping for", role), pgx.RowToStructByPos[UserMapping],
		selectUserMappings+" WHERE m.srvname = $1 AND usename = $2", foreignServer, role)
}

// ListUserMappings streams the user mappings of a database, or of all if its name is empty.
func (c *Client) ListUserMappings(ctx context.Context, database string) client.Listing[UserMapping] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[UserMapping] {
		return client.Filter(list(ctx, c, database, pgx.RowToStructByPos[UserMapping], selectUserMappings+" ORDER BY 2, 3"),
			func(mapping UserMapping) bool {
				if mapping.Sight != SeesValues {
					leaveOut(ctx, "the options of the user mapping of %q for %q in database %q: only a superuser can read them",
						mapping.Role, mapping.ForeignServer, database)
				}
				return true
			})
	})
}

// CreateUserMapping creates a user mapping.
func (c *Client) CreateUserMapping(ctx context.Context, mapping UserMapping) error {
	creation := mapping.change()
	creation.secret = "CREATE " + mapping.target() + newOptions(mapping.Options)
	return c.apply(ctx, creation)
}

// UpdateUserMapping sets next's options, and drops those that only prior has. It leaves any others alone.
func (c *Client) UpdateUserMapping(ctx context.Context, prior, next UserMapping) error {
	// Values that cannot be read may not be what prior says, so all but an unchanged password are sent.
	trusted := maps.Clone(prior.Options)
	maps.DeleteFunc(trusted, func(name, _ string) bool {
		_, stays := next.Options[name]
		return stays && name != PasswordOption
	})
	return c.transact(ctx, next.change(), func(ctx context.Context, conn *conn) error {
		var held []string
		err := conn.QueryRow(ctx, "SELECT ARRAY(SELECT option_name::text FROM "+optionNames+
			" WHERE foreign_server_name = $1 AND authorization_identifier = CASE WHEN $2 = 'public' THEN 'PUBLIC' ELSE $2 END)",
			next.ForeignServer, next.Role).Scan(&held)
		options := changedOptions(held, trusted, next.Options)
		if err != nil || options == "" {
			return err
		}
		return conn.pipelineConcealing(ctx, nil, "ALTER "+next.target()+options, nil)
	})
}

// DropUserMapping removes a user mapping.
func (c *Client) DropUserMapping(ctx context.Context, mapping UserMapping) error {
	return c.apply(ctx, mapping.change("DROP "+mapping.target()))
}

func (m UserMapping) target() string {
	return "USER MAPPING FOR " + quoteIdentifier(m.Role) + " SERVER " + quoteIdentifier(m.ForeignServer)
}

func (m UserMapping) change(statements ...string) change {
	return change{database: m.Database, borrow: []roleSet{foreignServerOwner(m.ForeignServer)}, statements: statements}
}
