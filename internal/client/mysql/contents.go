package mysql

import (
	"context"
	"crypto/rand"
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
	if contents.Routines, err = c.countIn(ctx, name, "ROUTINES", "ROUTINE_SCHEMA"); err != nil {
		return contents, err
	}
	if contents.Events, err = c.countIn(ctx, name, "EVENTS", "EVENT_SCHEMA"); err != nil {
		return contents, err
	}
	libraries, err := c.countIn(ctx, name, "LIBRARIES", "LIBRARY_SCHEMA")
	if err != nil && !hasCode(err, codeUnknownSystemTable) {
		return contents, err
	}
	if contents.Routines += libraries; contents != (DatabaseContents{}) {
		return contents, nil
	}
	return contents, c.checkSeesContents(ctx, name)
}

// countIn counts a database's rows in a table of information_schema, where a comparison may ignore case.
func (c *Client) countIn(ctx context.Context, database, table, column string) (count int, err error) {
	fold := c.Server().FoldName
	statement := fmt.Sprintf("SELECT %[1]s FROM information_schema.%[2]s WHERE %[1]s = %[3]s",
		column, table, literal(fold(database)))
	for name, err := range query(ctx, c, statement, scanValue[string]) {
		if err != nil {
			return 0, err
		}
		if fold(name) == fold(database) {
			count++
		}
	}
	return count, nil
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
