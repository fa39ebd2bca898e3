package postgresql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ReadTable runs one statement that a user wrote, in a transaction that cannot write and is rolled back.
func (c *Client) ReadTable(ctx context.Context, query client.Query) (table client.Table, err error) {
	parameters := make([][]byte, len(query.Parameters))
	for i, parameter := range query.Parameters {
		if parameter != nil {
			parameters[i] = []byte(*parameter)
		}
	}
	err = c.withConn(ctx, query.Database, func(conn *conn) error {
		conn.spoiled = true
		// After its first query, a transaction cannot be made to write.
		if err := conn.pipeline(ctx, []string{"BEGIN READ ONLY", c.setRole(""), "SELECT"}); err != nil {
			return err
		}
		statement, err := conn.PgConn().Prepare(ctx, "", query.Statement, nil)
		switch {
		case err != nil:
			return err
		case len(statement.Fields) == 0:
			// Such as COPY or COMMIT, which a read-only transaction allows.
			return client.Errorf(nil, "the statement returns no columns, so it is not a read-only query")
		case len(statement.ParamOIDs) != len(parameters):
			return client.Errorf(nil, "the statement takes %d parameters, and %d are given",
				len(statement.ParamOIDs), len(parameters))
		}
		for _, field := range statement.Fields {
			table.Columns = append(table.Columns, field.Name)
		}

		result := conn.PgConn().ExecPrepared(ctx, "", parameters, nil, nil)
		for result.NextRow() {
			row := make([]*string, len(result.Values()))
			for i, value := range result.Values() {
				if value != nil {
					row[i] = new(string(value))
				}
			}
			if table.Rows = append(table.Rows, row); len(table.Rows) == query.MaxRows {
				return nil // Closing the connection stops the rest.
			}
		}
		if _, err := result.Close(); err != nil {
			return err
		}
		// A pooler would pass these locks on to its next client.
		return conn.pipeline(ctx, []string{"SELECT pg_catalog.pg_advisory_unlock_all()", "ROLLBACK"})
	})
	if hasCode(err, codeReadOnlyTransaction) {
		err = withRemedy(err, "A data source only reads. To write, use datatier_postgresql_sql or the execute action.")
	}
	return table, err
}
