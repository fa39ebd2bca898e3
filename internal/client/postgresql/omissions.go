package postgresql

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

type omissionKey struct{}

// OnOmission returns a context in which listings call note with each thing that a user made and that they
// cannot express or reach, and the reason. In any other they do not look for such things.
func OnOmission(ctx context.Context, note func(omission string, of *GrantTarget)) context.Context {
	return context.WithValue(ctx, omissionKey{}, note)
}

func leaveOut(ctx context.Context, format string, args ...any) {
	leaveOutOf(ctx, nil, format, args...)
}

// leaveOutOf takes the grant that the omission is a part of, if any.
func leaveOutOf(ctx context.Context, grant *GrantTarget, format string, args ...any) {
	if note, ok := ctx.Value(omissionKey{}).(func(string, *GrantTarget)); ok {
		note(fmt.Sprintf(format, args...), grant)
	}
}

// omit is a listing of nothing. It notes the omissions that a query selects, each as a thing and a reason.
func omit[T any](ctx context.Context, c *Client, database, query string) client.Listing[T] {
	type omission struct{ Thing, Reason string }
	return client.Fetch(func() ([]T, error) {
		if ctx.Value(omissionKey{}) == nil {
			return nil, nil
		}
		omissions, err := client.Collect(list(ctx, c, database, pgx.RowToStructByPos[omission], query))
		for _, o := range omissions {
			leaveOut(ctx, "%s%s: %s", o.Thing, when(database != "", " in "+describe("database", database)), o.Reason)
		}
		return nil, err
	})
}

// inDatabases lists what one database holds, or if the name is empty what each holds that users work in.
// One that refuses the client is an omission.
func inDatabases[T any](
	ctx context.Context, c *Client, database string, each func(database string) client.Listing[T],
) client.Listing[T] {
	if database != "" {
		return each(database)
	}
	type candidate struct{ Name, Obstacle string }
	return client.Within(list(ctx, c, "", pgx.RowToStructByPos[candidate], `
		SELECT datname, CASE
			WHEN NOT datallowconn OR datconnlimit = 0 AND NOT rolsuper THEN 'it admits nobody'
			WHEN datistemplate THEN 'it is a template, which is listed only by name'
			WHEN NOT has_database_privilege(session_user, d.oid, 'CONNECT') THEN 'the login lacks CONNECT'
			ELSE '' END
		FROM pg_database d JOIN pg_roles ON rolname = session_user
		WHERE (NOT `+builtInDatabase+` OR NOT datistemplate AND datname !~ `+quoteLiteral(cloudDatabases)+`)
			AND datname NOT IN `+droppedDatabases+`
		ORDER BY datname`), func(d candidate) client.Listing[T] {
		if d.Obstacle == "" {
			err := c.withConn(ctx, d.Name, func(*conn) error { return nil })
			if _, refused := errors.AsType[*pgconn.PgError](err); !refused || client.IsTransient(err) {
				return each(d.Name)
			}
			d.Obstacle = err.Error()
		}
		leaveOut(ctx, "what is inside database %q: %s", d.Name, d.Obstacle)
		return client.Concat[T]()
	})
}

// What follows are the queries for omit.

const (
	noResource  = "'no resource manages one'"
	noAttribute = "'no attribute sets that'"
)

const unmanagedDatabases = `SELECT format('the database "%s"', datname), 'its DROP DATABASE is under way, or was interrupted'
	FROM ` + droppedDatabases + ` d`

func unmanagedRoutines() string {
	users := " FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE " + userSchema("nspname") +
		" AND " + standalone("pg_proc", "p.oid")
	return `
		SELECT 'the ' || CASE prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' WHEN 'w' THEN 'window function'
			ELSE 'C function' END || ' ' || p.oid::regprocedure, ` + noResource + users + `
			AND (prokind <> 'f' OR probin IS NOT NULL)
		UNION ALL
		SELECT 'the COST, ROWS, LEAKPROOF or SUPPORT of function ' || p.oid::regprocedure, ` + noAttribute + users + `
			AND prokind = 'f' AND probin IS NULL
			AND (procost NOT IN (1, 100) OR prorows NOT IN (0, 1000) OR proleakproof OR prosupport <> 0)
		UNION ALL
		SELECT format('the event trigger "%s"', evtname), ` + noResource + ` FROM pg_event_trigger e
		WHERE ` + outsideExtensions("pg_event_trigger", "e.oid")
}

// unmanagedComments serves every kind of object that has no attribute for one. An extension comes with its own.
func unmanagedComments() string {
	return `
		SELECT format('the comment on %s', pg_describe_object(classoid, objoid, 0)), ` + noAttribute + `
		FROM pg_description
		WHERE objoid >= ` + firstUserOID + ` AND classoid = ANY ('{pg_proc, pg_extension, pg_foreign_server, pg_policy,
				pg_publication, pg_subscription}'::regclass[])
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = classoid AND objid = objoid AND deptype IN ('e', 'i'))
			AND NOT EXISTS (SELECT FROM pg_extension e JOIN pg_available_extension_versions v ON v.name = extname
				WHERE (e.tableoid, e.oid, v.comment) = (classoid, objoid, description))`
}

// publicSchemaChanges compares the schema public with the one that a new database has.
func (c *Client) publicSchemaChanges() string {
	owner := bootstrapSuperuser
	if c.atLeast(version15) {
		owner = "'pg_database_owner'::regrole"
	}
	return `
		SELECT format('the %s of the schema "public"', change), 'the server made that schema, so it is not listed'
		FROM (SELECT) AS one LEFT JOIN pg_namespace n ON nspname = 'public' AND n.oid < ` + firstUserOID + `,
			LATERAL (VALUES ('removal or renaming', n.oid IS NULL),
				('changed owner', nspowner <> ` + owner + ` AND pg_get_userbyid(nspowner) !~ ` + quoteLiteral(cloudRoles) + `),
				('changed comment',
					n.oid IS NOT NULL AND obj_description(n.oid, 'pg_namespace') IS DISTINCT FROM 'standard public schema')
			) AS c (change, made)
		WHERE made`
}

func unmanagedWrappers() string {
	return `SELECT format('the foreign-data wrapper "%s"', fdwname), ` + noResource +
		" FROM pg_foreign_data_wrapper w WHERE " + outsideExtensions("pg_foreign_data_wrapper", "w.oid")
}

const (
	unmanagedTablespaces = `SELECT format('the tablespace "%s"', spcname), ` + noResource +
		" FROM pg_tablespace WHERE oid >= " + firstUserOID + " AND spcname <> 'rds_temp_tablespace'"

	unmanagedSettings = `SELECT format('the setting %s for all roles', option_name), ` + noResource +
		" FROM pg_db_role_setting, pg_options_to_table(setconfig) WHERE setdatabase = 0 AND setrole = 0"

	unmanagedLabels = "SELECT 'the security label on large object ' || objoid, " + noResource +
		" FROM pg_seclabel WHERE classoid = 'pg_largeobject'::regclass"

	// Through JSON, a column that an older server lacks is null.
	unmanagedPublicationOptions = `SELECT format('the publish_generated_columns of publication "%s"', pubname), ` +
		noAttribute + " FROM pg_publication p WHERE to_jsonb(p) ->> 'pubgencols' <> 'n'"

	// pg_init_privs has what the server or an extension gave, unless that is the built-in default.
	unmanagedGrants = `
		SELECT format('the privileges on %s large objects', count(*)), 'no resource manages them'
		FROM pg_largeobject_metadata WHERE lomacl <> acldefault('L', lomowner) HAVING count(*) > 0
		UNION ALL
		SELECT 'the changed privileges of public on ' || pg_describe_object(o.tableoid, o.oid, 0),
			'it is the server''s or an extension''s own, so declare that grant yourself'
		FROM (SELECT tableoid, oid, pronamespace, proacl, acldefault('f', proowner) FROM pg_proc
			UNION ALL SELECT tableoid, oid, relnamespace, relacl, acldefault('r', relowner) FROM pg_class
		) AS o (tableoid, oid, namespace, acl, built_in)
			LEFT JOIN pg_init_privs i ON (i.classoid, i.objoid, i.objsubid) = (o.tableoid, o.oid, 0)
		WHERE acl IS NOT NULL AND (namespace = 'pg_catalog'::regnamespace
				OR EXISTS (SELECT FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid AND deptype = 'e'))
			AND ARRAY(SELECT privilege_type FROM aclexplode(acl) WHERE grantee = 0 ORDER BY 1) <>
				ARRAY(SELECT privilege_type FROM aclexplode(coalesce(initprivs, built_in)) WHERE grantee = 0 ORDER BY 1)`
)

func (c *Client) unmanagedSubscriptionOptions(database string) string {
	options := "('synchronous_commit', subsynccommit <> 'off')" +
		when(c.atLeast(version15), ", ('two_phase', subtwophasestate <> 'd'), ('disable_on_error', subdisableonerr)") +
		when(c.atLeast(version16), ", ('password_required', NOT subpasswordrequired), ('run_as_owner', subrunasowner), "+
			"('origin', suborigin <> 'any')") +
		when(c.atLeast(version17), ", ('failover', subfailover)")
	return `SELECT format('the %s of subscription "%s" in database "%s"', option, subname, datname), ` + noAttribute +
		" FROM pg_subscription JOIN pg_database d ON d.oid = subdbid, LATERAL (VALUES " + options + ") AS o (option, used)" +
		" WHERE used AND " + quoteLiteral(database) + " IN ('', datname::text)"
}
