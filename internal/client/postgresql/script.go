package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MaxResultRows is the most rows that Query returns.
const MaxResultRows = 1000

const (
	// A cursor WITH HOLD is run by COMMIT, and this one then fails. So a script's own
	// COMMIT keeps neither half of its work nor the memberships that were borrowed for it.
	commitGuard     = "datatier_commit_guard"
	openCommitGuard = "DECLARE " + commitGuard +
		" CURSOR WITH HOLD FOR SELECT pg_catalog.current_setting('" + commitGuard + "')"

	inTransaction = 'T'
)

var errEndedTransaction = client.Errorf(nil,
	"it ends the transaction that the statements run in, so all of them were rolled back").
	WithRemedy("Leave out BEGIN, COMMIT and ROLLBACK, or set transaction = false.")

// Script is SQL that a user wrote.
type Script struct {
	Database string
	// Role runs the statements, if it is not empty.
	Role string
	// Statements may each hold several.
	Statements []string
	// Transaction makes all of them take effect or none. The client then also has the
	// privileges of the database's owner, if it can borrow them.
	Transaction bool
}

// Outcome is what the server said to one of a script's statements.
type Outcome struct {
	// Number counts from 1.
	Number int
	// Tag is as in "INSERT 0 3".
	Tag      string
	Warnings []string
}

// Run runs a script, and stops at the first statement that fails.
func (c *Client) Run(ctx context.Context, script Script, done func(Outcome)) error {
	if !script.Transaction {
		if cmp.Or(script.Role, c.assumeRole) != "" && c.known().pooled {
			return client.Errorf(client.ErrUnsupported,
				"through a pooler, role and assume_role can be set only for a transaction")
		}
		return c.withSession(ctx, script.Database, func(conn *conn) error {
			if err := conn.pipeline(ctx, present(when(script.Role != "", "SET ROLE "+quoteLiteral(script.Role)))); err != nil {
				return err
			}
			if err := conn.runEach(ctx, script, done); err != nil || conn.PgConn().TxStatus() != inTransaction {
				return err
			}
			return client.Errorf(nil, "the statements left a transaction open, which was rolled back").
				WithRemedy("End them with COMMIT.")
		})
	}

	// Unlike the client's own changes, no error here says whether an object exists.
	running := change{borrow: []roleSet{currentDatabaseOwner}, as: script.Role, userNames: true}
	return c.withConn(ctx, script.Database, func(conn *conn) error {
		if err := conn.pipeline(ctx, append(c.opening(running), waitForLocks, openCommitGuard)); err != nil {
			return err
		}
		if err := conn.runEach(ctx, script, done); err != nil {
			return err
		}
		// Deferred triggers run as the script left things. Then its plain SETs are undone, which a pooler would pass on.
		return conn.pipeline(ctx, slices.Concat([]string{"SET CONSTRAINTS ALL IMMEDIATE", "CLOSE " + commitGuard},
			c.closing(running), []string{"RESET ALL", "RESET ROLE"}))
	})
}

func (c *conn) runEach(ctx context.Context, script Script, done func(Outcome)) error {
	c.spoiled = true
	for i, statement := range script.Statements {
		c.warnings = nil
		outcome := Outcome{Number: i + 1}
		results := c.PgConn().Exec(ctx, statement)
		for results.NextResult() {
			// Rows are discarded as they arrive, and the error comes again below.
			tag, _ := results.ResultReader().Close()
			outcome.Tag = tag.String()
		}
		err := results.Close()
		guardFired := hasCode(err, codeUndefinedObject) && strings.Contains(err.Error(), commitGuard)
		if guardFired || err == nil && script.Transaction && c.PgConn().TxStatus() != inTransaction {
			err = errEndedTransaction
		}
		if err != nil {
			return fmt.Errorf("%s%w", when(len(script.Statements) > 1,
				fmt.Sprintf("statement %d of %d: ", outcome.Number, len(script.Statements))), classify(err))
		}
		for _, warning := range c.warnings {
			outcome.Warnings = append(outcome.Warnings, warning.Message)
		}
		done(outcome)
	}
	return nil
}

// Query runs one query that a user wrote, in a transaction that cannot write. Each row
// maps its columns to their text, or to nil for NULL.
func (c *Client) Query(ctx context.Context, database, query string) (rows []map[string]*string, err error) {
	err = c.withConn(ctx, database, func(conn *conn) error {
		if err := conn.pipeline(ctx, []string{"BEGIN READ ONLY", c.setRole("")}); err != nil {
			return err
		}
		result := conn.PgConn().ExecParams(ctx, query, nil, nil, nil, nil)
		for result.NextRow() {
			if len(rows) == MaxResultRows {
				return client.Errorf(nil, "the query returns more than %d rows", MaxResultRows).
					WithRemedy("Have it return a summary, such as a count or a checksum.")
			}
			row := map[string]*string{}
			for i, column := range result.FieldDescriptions() {
				if _, taken := row[column.Name]; taken {
					return client.Errorf(nil, "the query returns two columns named %q", column.Name).
						WithRemedy("Give each its own name with AS.")
				}
				if row[column.Name] = nil; result.Values()[i] != nil {
					row[column.Name] = new(string(result.Values()[i]))
				}
			}
			rows = append(rows, row)
		}
		if _, err := result.Close(); err != nil {
			return err
		}
		return conn.pipeline(ctx, []string{"ROLLBACK"})
	})
	return rows, err
}

// NamesMissingObject reports whether a user's SQL failed because it names something that does not exist.
func NamesMissingObject(err error) bool {
	return hasCode(err, codeUndefinedTable, codeUndefinedColumn, codeUndefinedFunction, codeUndefinedObject,
		codeInvalidSchemaName)
}
