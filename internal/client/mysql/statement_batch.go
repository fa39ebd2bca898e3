package mysql

import (
	"context"
	"slices"
	"strings"
)

// These keep a round trip well within the request's timeout.
const (
	granteesPerStatement = 250
	statementsPerRequest = 20
)

// accountStatement is a REVOKE, a GRANT, or the one and then the other, without their accounts.
type accountStatement struct {
	revoke, grant, grantSuffix string
	// onPackage is for a revoke that MariaDB before 11.4 parses only in its Oracle mode.
	onPackage bool
}

// statementBatch sends one statement for all the accounts that get the same.
type statementBatch struct {
	order    []accountStatement
	accounts map[accountStatement][]Account
}

func (b *statementBatch) add(statement accountStatement, account Account) {
	if b.accounts == nil {
		b.accounts = map[accountStatement][]Account{}
	}
	if b.accounts[statement] == nil {
		b.order = append(b.order, statement)
	}
	b.accounts[statement] = append(b.accounts[statement], account)
}

func (b *statementBatch) statements() []string {
	var statements []string
	for _, statement := range b.order {
		for accounts := range slices.Chunk(b.accounts[statement], granteesPerStatement) {
			var parts []string
			if statement.revoke != "" {
				parts = append(parts, "REVOKE "+statement.revoke+" FROM "+quoteAccounts(accounts))
			}
			if statement.grant != "" {
				parts = append(parts, "GRANT "+statement.grant+" TO "+quoteAccounts(accounts)+statement.grantSuffix)
			}
			if statement.onPackage {
				parts[0] = "SET STATEMENT sql_mode = ORACLE FOR EXECUTE IMMEDIATE " + literal(parts[0])
			}
			statements = append(statements, strings.Join(parts, "; "))
		}
	}
	return statements
}

// execMany is exec for any number of statements.
func (c *Client) execMany(ctx context.Context, statements []string) error {
	for batch := range slices.Chunk(statements, statementsPerRequest) {
		if err := c.exec(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}
