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
	definer := literal(account.Name + "@" + c.Server().stored(account).Host)
	var selects []string
	for _, source := range []struct{ kind, table, database, name, condition string }{
		{"'view'", "VIEWS", "TABLE_SCHEMA", "TABLE_NAME", "SECURITY_TYPE = 'DEFINER'"},
		{"LOWER(ROUTINE_TYPE)", "ROUTINES", "ROUTINE_SCHEMA", "ROUTINE_NAME", "SECURITY_TYPE = 'DEFINER'"},
		{"'trigger'", "TRIGGERS", "EVENT_OBJECT_SCHEMA", "TRIGGER_NAME", "TRUE"},
		{"'event'", "EVENTS", "EVENT_SCHEMA", "EVENT_NAME", "TRUE"},
	} {
		// Leaving out sys spares MariaDB opening its hundred views.
		selects = append(selects, fmt.Sprintf(
			"SELECT %s, %s, %s FROM information_schema.%s WHERE %[2]s <> 'sys' AND %[5]s AND CAST(DEFINER AS BINARY) = %[6]s",
			source.kind, source.database, source.name, source.table, source.condition, definer))
	}
	return query(ctx, c, strings.Join(selects, "; "), func(rows *sql.Rows) (definition Definition, err error) {
		err = rows.Scan(&definition.Kind, &definition.Database, &definition.Name)
		return definition, err
	})
}
