package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Definition is a view, a routine, a trigger or an event that runs as its definer.
type Definition struct {
	Kind, Database, Name string
}

func (d Definition) String() string {
	return "the " + d.Kind + " " + identifier(d.Database) + "." + identifier(d.Name)
}

// ListDefinitions lists what would stop working without an account, as far as the login can see it. MariaDB drops
// such an account for anyone, and so does MySQL for a login that may name a missing definer.
func (c *Client) ListDefinitions(ctx context.Context, account Account) client.Listing[Definition] {
	return client.Fetch(func() ([]Definition, error) {
		definitions, err := c.definers.Ask(ctx, account, c.definitionsOf)
		return definitions, classify(err)
	})
}

// definitionsOf serves several accounts with one search, for which MariaDB opens every view and trigger.
func (c *Client) definitionsOf(ctx context.Context, accounts []Account) ([][]Definition, error) {
	asDefiner := func(account Account) string { return account.Name + "@" + c.Server().stored(account).Host }
	var selects []string
	for _, source := range []struct{ kind, table, database, name, condition string }{
		{"'view'", "VIEWS", "TABLE_SCHEMA", "TABLE_NAME", "SECURITY_TYPE = 'DEFINER'"},
		{"LOWER(ROUTINE_TYPE)", "ROUTINES", "ROUTINE_SCHEMA", "ROUTINE_NAME", "SECURITY_TYPE = 'DEFINER'"},
		{"'trigger'", "TRIGGERS", "EVENT_OBJECT_SCHEMA", "TRIGGER_NAME", "TRUE"},
		{"'event'", "EVENTS", "EVENT_SCHEMA", "EVENT_NAME", "TRUE"},
	} {
		// Leaving out sys spares MariaDB opening its hundred views.
		selects = append(selects, fmt.Sprintf("SELECT %s, %s, %s, DEFINER FROM information_schema.%s "+
			"WHERE %[2]s <> 'sys' AND %[5]s AND CAST(DEFINER AS BINARY) IN %[6]s",
			source.kind, source.database, source.name, source.table, source.condition, literals(accounts, asDefiner)))
	}
	type owned struct {
		Definition
		definer string
	}
	found, err := client.Collect(query(ctx, c, strings.Join(selects, "; "), func(rows *sql.Rows) (row owned, err error) {
		err = rows.Scan(&row.Kind, &row.Database, &row.Name, &row.definer)
		return row, err
	}))
	definitions := make([][]Definition, len(accounts))
	for i, account := range accounts {
		for _, row := range found {
			if row.definer == asDefiner(account) {
				definitions[i] = append(definitions[i], row.Definition)
			}
		}
	}
	return definitions, err
}
