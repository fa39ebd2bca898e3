package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const codeReadOnlyTransaction = 1792

var (
	// preamble is one thing that may precede the first word. A comment that opens with ! or M! is code.
	preamble  = regexp.MustCompile(`^(?:[\s(]+|(?:#|--[ \t\r])[^\n\x00]*|--\n|/\*(?s:.*?)\*/)`)
	firstWord = regexp.MustCompile(`^[A-Za-z]+`)
	// intoFile looks inside quotes and comments too, since where those end depends on the SQL mode.
	intoFile = regexp.MustCompile(`(?is)into.*(outfile|dumpfile)`)
)

// checkOnlyReads refuses what a read-only transaction lets through: statements that end it or
// change the server outside any table, and a query that writes a file.
func checkOnlyReads(statement string) error {
	rest := statement
	for !strings.HasPrefix(rest, "/*!") && !strings.HasPrefix(strings.ToUpper(rest[:min(4, len(rest))]), "/*M!") {
		skipped := preamble.FindString(rest)
		if skipped == "" {
			break
		}
		rest = rest[len(skipped):]
	}
	queries := []string{"SELECT", "WITH", "TABLE", "VALUES", "SHOW", "EXPLAIN", "DESCRIBE", "DESC"}
	if !slices.Contains(queries, strings.ToUpper(firstWord.FindString(rest))) {
		return client.Errorf(nil, "the statement is not a query, and only a query is sure to be read-only").
			WithRemedy("Start it with one of %s. To change something, use datatier_mysql_sql.",
				strings.Join(queries, ", "))
	}
	if intoFile.MatchString(statement) {
		return client.Errorf(nil, "the statement has INTO and then OUTFILE or DUMPFILE, and may not write a file").
			WithRemedy("If those words are only text, pass that as a parameter.")
	}
	return nil
}

// ReadOnlyQuery runs one statement of a user's. The server prepares it, and so accepts no second one.
func (c *Client) ReadOnlyQuery(ctx context.Context, query client.Query) (table client.Table, err error) {
	if err := checkOnlyReads(query.Statement); err != nil {
		return table, err
	}
	err = c.inUserSession(ctx, query.Database, func(connection *sql.Conn) error {
		// Closing the session rolls the transaction back.
		if _, err := connection.ExecContext(ctx, fmt.Sprintf("SET SESSION sql_select_limit = %d; "+
			"SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY", query.MaxRows)); err != nil {
			return err
		}
		table, err = readTable(ctx, connection, query)
		switch {
		case hasCode(err, codeReadOnlyTransaction):
			return restate(err, nil, "The query runs in a read-only transaction. To change something, use datatier_mysql_sql.")
		case hasCode(err, codeSyntax):
			return restate(err, nil, "Write exactly one statement, with ? for each parameter.")
		}
		return classifyUserStatement(err)
	})
	return table, err
}

func readTable(ctx context.Context, connection *sql.Conn, query client.Query) (table client.Table, err error) {
	statement, err := connection.PrepareContext(ctx, query.Statement)
	if err != nil {
		return table, err
	}
	defer statement.Close()
	parameters := make([]any, len(query.Parameters))
	for i, parameter := range query.Parameters {
		parameters[i] = parameter
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	rows, err := statement.QueryContext(ctx, parameters...)
	if err != nil {
		return table, err
	}
	defer rows.Close()
	if table.Columns, err = rows.Columns(); err != nil {
		return table, err
	}
	for rows.Next() {
		row, targets := make([]text, len(table.Columns)), make([]any, len(table.Columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return table, err
		}
		values := make([]*string, len(row))
		for i := range row {
			values[i] = row[i].value
		}
		if table.Rows = append(table.Rows, values); len(table.Rows) == query.MaxRows {
			abandon() // Otherwise closing would read all the rest, which a LIMIT in the statement lets the server send.
			return table, nil
		}
	}
	return table, rows.Err()
}

// text scans a value of a prepared statement, whose numbers arrive in binary.
type text struct{ value *string }

func (t *text) Scan(source any) error {
	var value string
	switch source := source.(type) {
	case nil:
		return nil
	case []byte:
		value = string(source)
	case float32:
		value = strconv.FormatFloat(float64(source), 'f', -1, 32)
	case float64:
		value = strconv.FormatFloat(source, 'f', -1, 64)
	default:
		value = fmt.Sprint(source)
	}
	t.value = &value
	return nil
}
