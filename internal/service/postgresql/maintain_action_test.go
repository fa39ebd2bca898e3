package postgresql_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLMaintain_operations(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec(`SET ROLE $OWNER; ALTER TABLE sales.orders SET (autovacuum_enabled = false);
		INSERT INTO sales.orders SELECT generate_series(1, 100);
		CREATE TABLE sales.events (id int PRIMARY KEY) PARTITION BY RANGE (id);
		CREATE TABLE sales.events_1 PARTITION OF sales.events DEFAULT`)
	file := func(relation string) string {
		return shared.rows(t, s.database, "SELECT pg_relation_filenode('%s')", relation)[0]
	}
	rewrites := func(relation, arguments string) {
		t.Helper()
		before := file(relation)
		_, err := s.invoke("maintain", arguments)
		acctest.Must(t, err)
		if file(relation) == before {
			t.Errorf("%s did not rewrite %s", arguments, relation)
		}
	}

	// These borrow the owner's privileges.
	progress, err := s.invoke("maintain", `"operation": "ANALYZE"`)
	acctest.Must(t, err)
	expectLines(t, progress, `^Starting to analyze 3 tables`, `^Table 3 of 3 done: sales.orders$`,
		`^Finished the analyze of 3 tables$`)
	s.expect("100", "SELECT reltuples FROM pg_class WHERE relname = 'orders'")
	rewrites("sales.orders_pkey", `"operation": "reindex", "tables": ["sales.orders"]`)

	// The server only warns that it skips a table.
	s.exec(`GRANT USAGE ON SCHEMA sales TO $ADMIN; ALTER TABLE sales.orders OWNER TO $ADMIN`)
	progress, err = s.invoke("maintain", `"operation": "vacuum"`)
	acctest.ExpectError(t, err, `table sales."Line.Items": `)
	acctest.ExpectError(t, err, "pg_maintain")
	expectLines(t, progress, `^Table 3 of 3 done: sales.orders$`)

	s.joinOwner()
	rewrites("sales.orders", `"operation": "vacuum", "full": true, "analyze": true`)
	rewrites("sales.events_1_pkey", `"operation": "reindex"`)
	rewrites("sales.events_1_pkey", `"operation": "reindex", "concurrently": true`)

	for arguments, want := range map[string]string{
		`"operation": "vacuum", "tables": ["sales.absent"]`: `table "sales.absent" does not exist`,
		`"operation": "vacuum", "tables": ["orders"]`:       "is not schema.table",
		`"operation": "analyze", "full": true`:              "vacuum takes full and analyze",
		`"operation": "vacuum", "concurrently": true`:       "reindex takes concurrently",
	} {
		_, err := s.invoke("maintain", arguments)
		acctest.ExpectError(t, err, want)
	}
}

// Its server is its own, because a concurrent reindex holds back others' slots and indexes.
func TestAccPostgreSQLMaintain_cancelledReindex(t *testing.T) {
	t.Parallel()
	s := newStore(t, startCluster(t, pgsandbox.Options{}))
	s.joinOwner()
	// An open snapshot keeps the reindex waiting once it has built its index, and holds no lock on the table.
	acctest.Must(t, s.session(s.app)("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"))
	const indexes = "SELECT indexname FROM pg_indexes WHERE tablename = 'orders' ORDER BY 1"

	c := s.server.client(t)
	tables, err := c.ListMaintainedTables(t.Context(), s.database,
		[]postgresql.TableName{{Schema: "sales", Name: "orders"}})
	acctest.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped := make(chan error, 1)
	go func() {
		_, err := c.Maintain(ctx,
			postgresql.Maintenance{Database: s.database, Operation: postgresql.OperationReindex, Concurrently: true}, tables[0])
		stopped <- err
	}()
	acctest.Eventually(t, "the server's progress", func() error {
		if phase, err := c.FindMaintenanceProgress(t.Context(), s.database, tables[0]); !strings.HasPrefix(phase,
			"waiting for old snapshots") {
			return errors.Join(fmt.Errorf("the phase is %q", phase), err)
		}
		return nil
	})
	s.expect("orders_pkey; orders_pkey_ccnew", indexes)
	cancel()
	if err := <-stopped; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	s.expect("orders_pkey", indexes)
}
