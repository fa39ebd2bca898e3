package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// roleTies is all that refers to a role.
type roleTies struct {
	Role string
	// Login says that it may log in, Sessions that it has, and Administered that the client may drop it.
	Login, Sessions, Administered bool
	// Databases are where objects refer to it. The empty name stands for the server as a whole.
	Databases []string
	// MemberSessions are those of its members, in the databases that it may enter.
	MemberSessions []int32

	// places has the server as a whole last.
	places []tiesInDatabase `db:"-"`
}

type tiesInDatabase struct {
	database string
	// heir is the owner of a database that is Disposable.
	heir       string
	objects    []tiedObject
	privileges []tiedPrivileges
}

// tiedObject is what refers to a role other than by privileges on it.
type tiedObject struct {
	Description string
	// Owned says that the role owns it, and SolePolicy that it is a policy for that role alone.
	// Anything else means nothing without the role, as a user mapping does.
	Owned, SolePolicy bool
	// Passing says that the apply which drops the role may well drop this first: it is of a
	// kind that has a resource, or is in a database or a schema that the role owns.
	Passing bool
	// Temporary says that it goes with a session of the role.
	Temporary bool
	Role      string
}

// tiedPrivileges are some that a role got from one grantor, or gave to one grantee, on another role's object.
type tiedPrivileges struct {
	// Privileges and Object are as GRANT takes them.
	Privileges, Object, Description string
	Grantor, Grantee, Owner, Schema string
	Grantable                       bool
	// These say whether the client can have the grantor's privileges, and run a statement as the grantor or the owner.
	Revocable, AsGrantor, AsOwner bool
	Role                          string
}

// tiesAnswer has an error of its own, as only some of the roles that are read together may meet it.
type tiesAnswer struct {
	ties roleTies
	err  error
}

// These select, for a role r, what refers to it and the sessions that its drop may end.
const (
	roleReferences = `pg_shdepend s LEFT JOIN pg_database d ON d.oid = s.dbid
		WHERE s.refclassid = 'pg_authid'::regclass AND s.refobjid = r.oid`
	roleSessions = "pg_stat_activity WHERE usesysid = r.oid"
	// The server takes a role's creator and every superuser for its members, but neither can be shut out.
	memberSessions = `pg_stat_activity a JOIN pg_roles u ON u.oid = a.usesysid
		WHERE u.rolname <> session_user AND NOT u.rolsuper
			AND pg_has_role(u.oid, r.oid, 'MEMBER') AND has_database_privilege(r.oid, a.datid, 'CONNECT')`
)

// findRoleTies reads each database in which something refers to the role.
func (c *Client) findRoleTies(ctx context.Context, name string) (roleTies, error) {
	answer, err := askTogether(ctx, &c.tiesReads, name, c.findTiesOfAll)
	return answer.ties, cmp.Or(err, answer.err)
}

// lockRoleTies is findRoleTies for one who changes them. Dropping a role changes who owns and who has granted what
// other roles hold, so within each database such changes take turns, and each reads the ties when its turn has come.
func (c *Client) lockRoleTies(ctx context.Context, name string) (_ roleTies, unlock func(), err error) {
	var unlocks []func()
	unlock = func() {
		for _, release := range unlocks {
			release()
		}
	}
	ties, err := c.findRoleTies(ctx, name)
	if err != nil || len(ties.Databases) == 0 {
		return ties, unlock, err
	}
	for _, database := range sortedSet(ties.Databases) {
		release, err := c.untying.Lock(ctx, database)
		if err != nil {
			return ties, unlock, err
		}
		unlocks = append(unlocks, release)
	}
	ties, err = c.findRoleTies(ctx, name)
	return ties, unlock, err
}

func (c *Client) findTiesOfAll(ctx context.Context, names []string) ([]tiesAnswer, error) {
	answers, rolesIn := map[string]*tiesAnswer{}, map[string][]string{}
	for ties, err := range list(ctx, c, "", pgx.RowToStructByPos[roleTies], `
		SELECT r.rolname, r.rolcanlogin, EXISTS (SELECT FROM `+roleSessions+`), `+c.canAct("r.oid", "USAGE")+`,
			ARRAY(SELECT DISTINCT coalesce(datname, '') FROM `+roleReferences+`), ARRAY(SELECT pid FROM `+memberSessions+`)
		FROM pg_roles r WHERE r.rolname = ANY ($1::name[])`, names) {
		if err != nil {
			return nil, err
		}
		answers[ties.Role] = &tiesAnswer{ties: ties}
		for _, database := range ties.Databases {
			rolesIn[database] = append(rolesIn[database], ties.Role)
		}
	}

	databases := slices.Sorted(maps.Keys(rolesIn))
	if rolesIn[""] != nil {
		databases = append(databases[1:], "")
	}
	for _, database := range databases {
		place, err := c.findTiesIn(ctx, database, rolesIn[database])
		for _, role := range rolesIn[database] {
			switch answer := answers[role]; {
			case err == nil:
				answer.ties.places = append(answer.ties.places, place.of(role))
			case answer.err == nil && !errors.Is(err, client.ErrNotFound):
				answer.err = fmt.Errorf("objects%s refer to it, and cannot be read: %w", place.where(), err)
			}
		}
	}

	inOrder := make([]tiesAnswer, len(names))
	for i, name := range names {
		inOrder[i] = *cmp.Or(answers[name], &tiesAnswer{err: missingRole(name)})
	}
	return inOrder, nil
}

func (c *Client) findTiesIn(ctx context.Context, database string, roles []string) (tiesInDatabase, error) {
	place, batch := tiesInDatabase{database: database}, c.newBatch()
	tied := "s.refclassid = 'pg_authid'::regclass AND s.refobjid = ANY (ARRAY(" + string(rolesNamed(roles)) + ")) " +
		"AND s.dbid = " + cmp.Or(when(database == "", "0"), "(SELECT oid FROM pg_database WHERE datname = current_database())")
	batch.Queue(selectTiedObjects(tied)).Query(func(rows pgx.Rows) (err error) {
		place.objects, err = pgx.CollectRows(rows, pgx.RowToStructByPos[tiedObject])
		return err
	})
	batch.Queue(c.selectTiedPrivileges(tied)).Query(func(rows pgx.Rows) (err error) {
		place.privileges, err = pgx.CollectRows(rows, pgx.RowToStructByPos[tiedPrivileges])
		return err
	})
	if slices.Contains(c.disposable, database) {
		batch.Queue("SELECT pg_get_userbyid((" + string(currentDatabaseOwner) + "))").
			QueryRow(func(row pgx.Row) error { return row.Scan(&place.heir) })
	}
	err := c.send(ctx, database, batch)
	return place, err
}

// of returns one role's share of the ties.
func (t tiesInDatabase) of(role string) tiesInDatabase {
	t.objects = slices.DeleteFunc(slices.Clone(t.objects), func(object tiedObject) bool { return object.Role != role })
	t.privileges = slices.DeleteFunc(slices.Clone(t.privileges), func(p tiedPrivileges) bool { return p.Role != role })
	return t
}

func selectTiedObjects(tied string) string {
	return `
		SELECT pg_describe_object(s.classid, s.objid, 0),
			s.deptype = 'o' AND s.classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass),
			s.deptype = 'r' AND EXISTS (
				SELECT FROM pg_policy WHERE (tableoid, oid) = (s.classid, s.objid) AND polroles <@ ARRAY[s.refobjid]),
			s.classid = ANY ('{pg_database, pg_namespace, pg_extension, pg_proc, pg_policy, pg_publication,
					pg_subscription, pg_foreign_server}'::regclass[])
				OR EXISTS (SELECT FROM pg_database WHERE oid = s.dbid AND datdba = s.refobjid)
				OR EXISTS (SELECT FROM pg_namespace WHERE nspowner = s.refobjid
					AND quote_ident(nspname) = (pg_identify_object(s.classid, s.objid, 0)).schema)
				OR NOT ` + outsideExtensionsOf("s.classid", "s.objid") + `,
			coalesce(starts_with((pg_identify_object(s.classid, s.objid, 0)).schema, 'pg_temp'), false)
				AND EXISTS (SELECT FROM pg_stat_activity WHERE (usesysid, datid) = (s.refobjid, s.dbid)),
			pg_get_userbyid(s.refobjid)
		FROM pg_shdepend s
		WHERE ` + tied + ` AND (s.deptype IN ('o', 'r') OR s.classid = 'pg_default_acl'::regclass)
			AND pg_describe_object(s.classid, s.objid, 0) IS NOT NULL
		ORDER BY 1`
}

func (c *Client) selectTiedPrivileges(tied string) string {
	lists := []string{`SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, relowner, relnamespace,
			CASE s.objsubid WHEN 0 THEN relacl ELSE attacl END, attname
		FROM pg_class x LEFT JOIN pg_attribute ON (attrelid, attnum) = (x.oid, s.objsubid)
		WHERE (x.tableoid, x.oid) = (s.classid, s.objid)`,
		`SELECT 'LARGE OBJECT', lomowner, NULL, lomacl, NULL FROM pg_largeobject_metadata
		WHERE s.classid = 'pg_largeobject'::regclass AND oid = s.objid`,
	}
	add := func(t ObjectType, catalog, prefix, owner, namespace string) {
		lists = append(lists, "SELECT "+quoteLiteral(t.keyword())+", "+owner+", "+namespace+", "+prefix+"acl, NULL FROM "+
			catalog+" WHERE (tableoid, oid) = (s.classid, s.objid)")
	}
	add(ObjectRoutine, "pg_proc", "pro", "proowner", "pronamespace")
	add(ObjectUserType, "pg_type", "typ", "typowner", "typnamespace")
	add(ObjectSchema, "pg_namespace", "nsp", "nspowner", "NULL")
	add(ObjectLanguage, "pg_language", "lan", "lanowner", "NULL")
	add(ObjectForeignDataWrapper, "pg_foreign_data_wrapper", "fdw", "fdwowner", "NULL")
	add(ObjectForeignServer, "pg_foreign_server", "srv", "srvowner", "NULL")
	add(ObjectDatabase, "pg_database", "dat", "datdba", "NULL")
	add(ObjectTablespace, "pg_tablespace", "spc", "spcowner", "NULL")
	if c.atLeast(version15) {
		add(ObjectParameter, "pg_parameter_acl", "par", bootstrapSuperuser, "NULL")
	}
	assumable := func(role string) string {
		return c.canAct(role, c.setRoleRight()) +
			" AND (o.namespace IS NULL OR has_schema_privilege(" + role + ", o.namespace, 'USAGE'))"
	}
	// An object's list has an entry for every role, so it is opened once for all the roles that are asked about.
	return `
		SELECT string_agg(e.privilege_type || coalesce(' (' || quote_ident(o.attname) || ')', ''), ', '
				ORDER BY e.privilege_type, o.attname),
			o.keyword || ' ' || (pg_identify_object(s.classid, s.objid, 0)).identity, pg_describe_object(s.classid, s.objid, 0),
			pg_get_userbyid(e.grantor), ` + granteeName("e.grantee") + `, pg_get_userbyid(o.owner),
			coalesce((SELECT nspname FROM pg_namespace WHERE oid = o.namespace), ''), e.is_grantable,
			` + c.canAct("e.grantor", "USAGE") + `, ` + assumable("e.grantor") + `, ` + assumable("o.owner") + `,
			pg_get_userbyid(tied.role)
		FROM (SELECT classid, objid, objsubid, array_agg(refobjid) AS roles FROM pg_shdepend s
				WHERE ` + tied + ` AND s.deptype = 'a' GROUP BY 1, 2, 3) s,
			LATERAL (` + strings.Join(lists, " UNION ALL ") + `) AS o (keyword, owner, namespace, acl, attname),
			` + explode("o.acl") + ` e, LATERAL (SELECT e.grantor UNION SELECT e.grantee) AS tied (role)
		WHERE (e.grantor = ANY (s.roles) OR e.grantee = ANY (s.roles)) AND tied.role = ANY (s.roles) AND tied.role <> o.owner
		GROUP BY tied.role, s.classid, s.objid, o.keyword, o.owner, o.namespace, e.grantor, e.grantee, e.is_grantable
		ORDER BY 3, 4, 5, 1`
}

func (t tiesInDatabase) where() string {
	return when(t.database != "", " in "+describe("database", t.database))
}

// holdings describes what the role loses with its drop.
func (t tiesInDatabase) holdings(role string) (held []string) {
	for _, p := range t.privileges {
		if p.Grantee == role {
			held = append(held, p.Privileges+" on "+p.Description+t.where())
		}
	}
	for _, object := range t.objects {
		if !object.Temporary && (!object.Owned || t.heir != "") {
			held = append(held, when(object.Owned, "the ownership of ")+object.Description+t.where())
		}
	}
	return held
}

// objectsInTheWay describes what only a heir can take over, or with lastingOnly what is not Passing.
func (t roleTies) objectsInTheWay(lastingOnly bool) (obstacles []string) {
	for _, place := range t.places {
		for _, object := range place.objects {
			switch {
			case lastingOnly && object.Passing, object.Temporary, place.heir != "":
			case object.Owned:
				obstacles = append(obstacles, "it owns "+object.Description+place.where())
			case object.SolePolicy:
				obstacles = append(obstacles, "it is the only role of "+object.Description+place.where())
			}
		}
	}
	return obstacles
}

func (t roleTies) temporaryObjects() (count int) {
	for _, place := range t.places {
		for _, object := range place.objects {
			if object.Owned && object.Temporary {
				count++
			}
		}
	}
	return count
}

// privilegesInTheWay describes those that the client could not revoke, or not keep for those who got them from the role.
func (c *Client) privilegesInTheWay(role string, ties roleTies) (obstacles []string) {
	for _, place := range ties.places {
		for _, p := range place.privileges {
			switch what := p.Privileges + " on " + p.Description + place.where(); {
			case p.Grantee == role && !p.Revocable:
				obstacles = append(obstacles, fmt.Sprintf("it has %s, granted by %q", what, p.Grantor))
			case p.Grantee != role && !p.AsOwner && !c.known().superuser:
				obstacles = append(obstacles, fmt.Sprintf("it gave %q %s, which %q owns", p.Grantee, what, p.Owner))
			}
		}
	}
	return obstacles
}
