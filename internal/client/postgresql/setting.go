package postgresql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Setting is a parameter's value for a database, a role, a role in a database, or with neither for the whole server.
type Setting struct {
	Database, Role string
	// Name is in lower case when it is read.
	Name, Value string
	// PendingRestart says that the server must restart before the value counts.
	PendingRestart bool
	// Hidden says that the login may not read what ALTER SYSTEM wrote, so that Value is unknown.
	Hidden bool
}

const (
	selectScopedSettings = `
		SELECT coalesce(datname, ''), coalesce(rolname, ''), lower(option_name), option_value, false, false
		FROM pg_db_role_setting LEFT JOIN pg_database d ON d.oid = setdatabase
			LEFT JOIN pg_roles r ON r.oid = setrole, pg_options_to_table(setconfig)
		WHERE (setdatabase <> 0 OR setrole <> 0)`

	// The view parses the files anew, so unlike pg_settings it does not wait for a reload to arrive.
	selectSystemSettings = `
		SELECT '', '', lower(f.name), f.setting, coalesce(f.error IS NOT NULL AND context = 'postmaster', false), false
		FROM pg_file_settings f LEFT JOIN pg_settings s ON lower(s.name) = lower(f.name)
		WHERE f.sourcefile LIKE '%postgresql.auto.conf' AND f.name IS NOT NULL`

	systemRemedy = "A server-wide setting takes a superuser. From PostgreSQL 15, ALTER SYSTEM " +
		"on the parameter and EXECUTE on pg_reload_conf() are enough. A cloud service has its own parameter groups instead."
)

// IsSystem reports whether the setting is for the whole server.
func (s Setting) IsSystem() bool {
	return s.Database == "" && s.Role == ""
}

// FindSetting returns the setting with the same scope and name as sought.
func (c *Client) FindSetting(ctx context.Context, sought Setting) (Setting, error) {
	name, described := strings.ToLower(sought.Name), describe("setting", sought.Name)
	if !sought.IsSystem() {
		return one(ctx, c, "", described, pgx.RowToStructByPos[Setting],
			selectScopedSettings+" AND coalesce(datname, '') = $1 AND coalesce(rolname, '') = $2 AND lower(option_name) = $3",
			sought.Database, sought.Role, name)
	}
	setting, err := one(ctx, c, "", described, pgx.RowToStructByPos[Setting],
		selectSystemSettings+" AND lower(f.name) = $1 ORDER BY seqno DESC", name)
	if hasCode(err, codeInsufficientPrivilege) {
		return one(ctx, c, "", described, pgx.RowToStructByPos[Setting],
			"SELECT '', '', $1::text, '', EXISTS (SELECT FROM pg_settings WHERE lower(name) = $1 AND pending_restart), true",
			name)
	}
	return setting, err
}

// ListSettings streams the settings of roles and databases, and then the server's if the login may read them.
func (c *Client) ListSettings(ctx context.Context) client.Listing[Setting] {
	const order = " ORDER BY 1, 2, 3"
	system := func(yield func(Setting, error) bool) {
		for setting, err := range list(ctx, c, "", pgx.RowToStructByPos[Setting], selectSystemSettings+order) {
			if hasCode(err, codeInsufficientPrivilege) && c.managesSystem(ctx) {
				leaveOut(ctx, "what ALTER SYSTEM has set: the login may not read pg_file_settings")
			}
			if hasCode(err, codeInsufficientPrivilege) || !yield(setting, err) {
				return
			}
		}
	}
	return client.Concat(omit[Setting](ctx, c, "", unmanagedSettings),
		list(ctx, c, "", pgx.RowToStructByPos[Setting],
			selectScopedSettings+" AND coalesce(datname, '') NOT IN "+droppedDatabases+order), system)
}

// managesSystem reports whether ALTER SYSTEM may be in use. On a cloud service it is not.
func (c *Client) managesSystem(ctx context.Context) bool {
	hosted, err := one(ctx, c, "", "roles", pgx.RowTo[bool],
		"SELECT EXISTS (SELECT FROM pg_roles WHERE rolname ~ "+quoteLiteral(cloudRoles)+")")
	return err != nil || !hosted
}

// hampers reports whether a setting would keep the client from writing, in some database.
func (c *Client) hampers(setting Setting) bool {
	if setting.Role != "" && setting.Role != c.known().login {
		return false
	}
	value := strings.ToLower(setting.Value)
	switch strings.ToLower(setting.Name) {
	case "default_transaction_read_only":
		return !slices.Contains([]string{"off", "false", "no", "0"}, value)
	case "role", "session_authorization":
		return c.assumeRole == "" && value != "none" && setting.Value != c.known().role
	}
	return false
}

// CheckSetting refuses a setting that the server lacks or would not honour, or under which the client's next session
// could not undo it.
func (c *Client) CheckSetting(ctx context.Context, setting Setting) error {
	if c.hampers(setting) && (setting.Database == "" || setting.Database == c.database) {
		return client.Lockout("%s = %s would lock the provider out: its own sessions could not change it back",
			setting.Name, setting.Value).
			WithRemedy("Set it for another role, or for a database other than the one in the provider's URL.")
	}
	return c.checkHonoured(ctx, setting)
}

// SetSetting stores a value. Sessions that start later get it, and for a server-wide one so do those that are open.
func (c *Client) SetSetting(ctx context.Context, setting Setting) error {
	if err := cmp.Or(c.CheckSetting(ctx, setting), c.checkNamedObjects(ctx, setting)); err != nil {
		return err
	}
	return c.alterSetting(ctx, setting, "SET "+assignment(setting.Name, setting.Value))
}

// ResetSetting removes a stored value.
func (c *Client) ResetSetting(ctx context.Context, setting Setting) error {
	return c.alterSetting(ctx, setting, "RESET "+quoteIdentifier(strings.ToLower(setting.Name)))
}

func (c *Client) alterSetting(ctx context.Context, setting Setting, action string) error {
	if setting.IsSystem() {
		// A value that is written but not loaded would take effect at some later reload, unknown to the caller.
		mayReload, err := one(ctx, c, "", "pg_reload_conf", pgx.RowTo[bool],
			"SELECT has_function_privilege('pg_reload_conf()', 'EXECUTE')")
		if err != nil || !mayReload {
			return cmp.Or[error](err, client.Errorf(client.ErrPermission,
				"the provider's role may not reload the configuration").WithRemedy(systemRemedy))
		}
		if err := c.applyAlone(ctx, "", "ALTER SYSTEM "+action); err != nil {
			return needs(err, systemRemedy)
		}
		return needs(c.apply(ctx, change{statements: []string{"SELECT pg_reload_conf()"}}), systemRemedy)
	}

	altering := change{locks: []string{describe("role", setting.Role)}}
	if setting.Role == "" {
		altering.locks = []string{describe("database", setting.Database)}
		altering.borrow = []roleSet{databaseOwner(setting.Database)}
		altering.statements = []string{"ALTER DATABASE " + quoteIdentifier(setting.Database) + " " + action}
	} else {
		altering.statements = []string{"ALTER ROLE " + quoteIdentifier(setting.Role) +
			when(setting.Database != "", " IN DATABASE "+quoteIdentifier(setting.Database)) + " " + action}
	}
	err := c.apply(ctx, altering)
	if hasCode(err, codeInvalidCatalogName) {
		return client.Errorf(client.ErrNotFound, "%s does not exist", describe("database", setting.Database))
	}
	return needs(err, "The provider's role must be able to alter the role, or to act as the database's owner. "+
		"Some parameters, and those with a dot that the server does not know, also take a superuser, "+
		"or from PostgreSQL 15 SET on the parameter.")
}
