package mysql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DatabaseContents counts what would be dropped with a database. Triggers go with their tables.
type DatabaseContents struct {
	// Tables includes views and MariaDB's sequences, and Routines its packages and MySQL's libraries.
	Tables, Routines, Events int
}

// FindDatabaseContents counts what the login can see in a database. The server hides the
// rest without a word, so where that is nothing, the login must prove that it sees all.
func (c *Client) FindDatabaseContents(ctx context.Context, name string) (DatabaseContents, error) {
	tables, err := client.Collect(c.ListTables(ctx, name, "%"))
	if err != nil {
		return DatabaseContents{}, err
	}
	contents := DatabaseContents{Tables: len(tables)}
	contents.Routines, contents.Events, err = c.countPrograms(ctx, name)
	if err != nil || contents != (DatabaseContents{}) {
		return contents, err
	}
	return contents, c.checkSeesContents(ctx, name)
}

// countPrograms reads information_schema, where a comparison may ignore case.
func (c *Client) countPrograms(ctx context.Context, database string) (routines, events int, err error) {
	fold := c.Server().FoldName
	// Most servers lack the table of libraries, and stop there.
	statement := fmt.Sprintf(`SELECT ROUTINE_SCHEMA, FALSE FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = %[1]s;
		SELECT EVENT_SCHEMA, TRUE FROM information_schema.EVENTS WHERE EVENT_SCHEMA = %[1]s;
		SELECT LIBRARY_SCHEMA, FALSE FROM information_schema.LIBRARIES WHERE LIBRARY_SCHEMA = %[1]s`, literal(fold(database)))
	type program struct {
		database string
		isEvent  bool
	}
	for found, err := range query(ctx, c, statement, func(rows *sql.Rows) (found program, err error) {
		err = rows.Scan(&found.database, &found.isEvent)
		return found, err
	}) {
		switch {
		case err != nil && !hasCode(err, codeUnknownSystemTable):
			return 0, 0, err
		case err != nil || fold(found.database) != fold(database):
		case found.isEvent:
			events++
		default:
			routines++
		}
	}
	return routines, events, nil
}

// checkSeesContents lets the server weigh the login's roles, patterns and partial revokes. It admits
// that an object is absent only to a login whose privilege covers the whole database.
func (c *Client) checkSeesContents(ctx context.Context, database string) error {
	absent := identifier(database) + "." + identifier(rand.Text())
	for _, probe := range []struct{ statement, objects string }{
		{"SHOW CREATE TABLE " + absent, "tables"},
		{"CALL " + absent + "()", "routines"},
		{"SHOW EVENTS FROM " + identifier(database), "events"},
	} {
		switch err := c.exec(ctx, probe.statement); {
		case err == nil || hasCode(err, codeNoSuchTable, codeNoSuchRoutine):
		case hasCode(err, codeDatabaseDenied, codeTableDenied, codeRoutineDenied):
			return client.Errorf(client.ErrPermission, "the provider's login may not see all of the database's %s",
				probe.objects).
				WithRemedy("Grant it SHOW VIEW, EXECUTE and EVENT on the database.")
		default:
			return err
		}
	}
	return nil
}
