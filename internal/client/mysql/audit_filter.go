package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// auditFilter is what an audit asks about. A field that is empty leaves nothing out.
type auditFilter struct {
	database, privilege string
	// objects share one name, as a table, a procedure and a function may. They are folded.
	objects []Object
}

// auditFilter refuses what names nothing, since the empty answer would pass for "nobody has access".
func (c *Client) auditFilter(ctx context.Context, query client.AccessQuery) (filter auditFilter, err error) {
	filter = auditFilter{database: query.Scope, privilege: canonicalPrivilege(query.Privilege)}
	name := query.Object
	if name != "" && filter.database == "" {
		var qualified bool
		if filter.database, name, qualified = strings.Cut(name, "."); !qualified || filter.database == "" || name == "" {
			return filter, client.Errorf(nil, "the object %q names no database", query.Object).
				WithRemedy("Set database, or write the object as database.name.")
		}
	}
	if filter.database != "" {
		if _, err := c.FindDatabase(ctx, filter.database); err != nil {
			return filter, err
		}
	}
	if name != "" {
		if filter.objects, err = c.objectsNamed(ctx, filter.database, name); err != nil {
			return filter, err
		}
	}
	switch privilege := filter.privilege; {
	case query.Privilege == "":
		return filter, nil
	case !slices.Contains(c.Server().privileges, privilege) &&
		privilege != privilegeGrantOption && privilege != privilegeProxy:
		return filter, client.Errorf(nil, "%q is not a single privilege of this server", query.Privilege).
			WithRemedy("SHOW PRIVILEGES lists them. To ask about all of them, leave privilege out.")
	case !filter.allows(privilege):
		return filter, client.Errorf(nil, "%s is not a privilege on %q", privilege, cmp.Or(name, filter.database))
	}
	return filter, nil
}

// objectsNamed finds the tables and routines of a name, which may start with that of their database.
func (c *Client) objectsNamed(ctx context.Context, database, name string) ([]Object, error) {
	server := c.Server()
	statement := "SELECT 'TABLE', TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = " +
		literal(server.FoldName(database)) + "; SELECT ROUTINE_TYPE, ROUTINE_SCHEMA, ROUTINE_NAME " +
		"FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = " + literal(server.FoldName(database))
	rows, err := client.Collect(query(ctx, c, statement, func(rows *sql.Rows) (row granted, err error) {
		err = rows.Scan(&row.object.Kind, &row.database, &row.object.Name)
		return row, err
	}))
	if err != nil {
		return nil, err
	}
	for _, sought := range []string{name, strings.TrimPrefix(name, database+".")} {
		var objects []Object
		for _, row := range rows {
			object := server.foldObject(row.object)
			if server.FoldName(row.database) == server.FoldName(database) &&
				object == server.foldObject(Object{object.Kind, sought}) {
				objects = append(objects, object)
			}
		}
		if len(objects) > 0 {
			return objects, nil
		}
	}
	if err := c.checkSeesContents(ctx, database); err != nil {
		return nil, err
	}
	return nil, client.Errorf(client.ErrNotFound, "database %s has no table, view or routine %s",
		identifier(database), identifier(name))
}

// allows reports whether a privilege means anything for what is asked about.
func (f auditFilter) allows(privilege string) bool {
	switch {
	case f.database == "" || privilege == privilegeGrantOption:
		return true
	case len(f.objects) == 0:
		return LevelDatabase.allows(privilege)
	}
	return slices.ContainsFunc(f.objects, func(object Object) bool { return object.Kind.Level().allows(privilege) })
}

// matching returns those of a row's privileges that the filter asks about.
func (a audit) matching(row granted, filter auditFilter) Privileges {
	privileges := row.privileges
	switch kind := row.object.Kind; {
	case filter.database == "":
	case kind == kindServer:
		privileges = privileges.Without(a.restrictions[a.server.stored(row.grantee)][a.server.FoldName(filter.database)])
	case kind == kindProxy || !a.reaches(row, filter.database):
		return nil
	case kind != KindDatabase && len(filter.objects) > 0 &&
		!slices.Contains(filter.objects, a.server.foldObject(row.object)):
		return nil
	}
	return privileges.where(func(privilege Privilege) bool {
		return filter.allows(privilege.Name) && (filter.privilege == "" || privilege.Name == filter.privilege)
	})
}
