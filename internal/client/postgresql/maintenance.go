package postgresql

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The operations of Maintain.
const (
	OperationVacuum  = "vacuum"
	OperationAnalyze = "analyze"
	OperationReindex = "reindex"
)

// cleanUpTimeout is short, because the clean-up may follow Ctrl-C.
const cleanUpTimeout = 5 * time.Second

const maintenanceRemedy = "The provider's role must be a member of the role that owns the table or, " +
	"from PostgreSQL 17, of pg_maintain. " +
	"For analyze, and for a reindex that is not concurrent, it is enough that it may grant the owning role."

// Maintenance is what to do to tables of one database.
type Maintenance struct {
	Database, Operation string
	// Full and Analyze are options of a vacuum, and Concurrently of a reindex.
	Full, Analyze, Concurrently bool
}

// MaintainedTable is a table or a materialized view.
type MaintainedTable struct {
	TableName
	OID         uint32
	Partitioned bool
}

// ListMaintainedTables returns the named tables, or if there are none all users' tables
// that are no partition, as the work on a partitioned table covers its partitions.
func (c *Client) ListMaintainedTables(
	ctx context.Context, database string, names []TableName,
) ([]MaintainedTable, error) {
	var schemas, relations []string
	for _, name := range names {
		schemas, relations = append(schemas, name.Schema), append(relations, name.Name)
	}
	tables, err := client.Collect(list(ctx, c, database, pgx.RowToStructByPos[MaintainedTable], `
		SELECT nspname, relname, c.oid, relkind = 'p' FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'm') AND CASE WHEN $1::text[] IS NULL THEN NOT relispartition
			AND `+userSchema("nspname")+`
			ELSE (nspname, relname) IN (SELECT * FROM unnest($1::text[], $2::text[])) END
		ORDER BY 1, 2`, schemas, relations))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(tables, func(table MaintainedTable) bool { return table.TableName == name }) {
			return nil, client.Errorf(client.ErrNotFound, "%s does not exist in %s", describe("table", name.String()),
				describe("database", database))
		}
	}
	return tables, nil
}

// Maintain works on one table, and returns the server's warnings.
func (c *Client) Maintain(ctx context.Context, work Maintenance, table MaintainedTable) (warnings []string, err error) {
	var notices []*pgconn.Notice
	alone := func(statement string) error {
		return c.withSession(ctx, work.Database, func(conn *conn) error {
			err := conn.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Read().Err
			notices = conn.warnings
			return err
		})
	}
	asOwner := func(statement string) (err error) {
		owning := tableChange(work.Database, table.Schema, table.Name, waitForLocks, statement)
		owning.long = true
		notices, err = c.applyNoting(ctx, owning)
		return err
	}

	switch {
	case work.Operation == OperationVacuum:
		err = alone("VACUUM " + when(work.Full, "FULL ") + when(work.Analyze, "ANALYZE ") + table.quoted())
	case work.Operation == OperationAnalyze:
		err = asOwner("ANALYZE " + table.quoted())
	case work.Concurrently:
		err = c.removingFailedBuilds(ctx, work.Database, table, func() error {
			return alone("REINDEX TABLE CONCURRENTLY " + table.quoted())
		})
	case table.Partitioned:
		err = alone("REINDEX TABLE " + table.quoted())
	default:
		err = asOwner("REINDEX TABLE " + table.quoted())
	}
	for _, notice := range notices {
		// The server skips a table that the role may not maintain, with a warning that has no code of its own.
		if strings.HasPrefix(notice.Routine, "vacuum_is_") {
			return nil, client.Errorf(client.ErrPermission, "%s", notice.Message).WithRemedy(maintenanceRemedy)
		}
		warnings = append(warnings, notice.Message)
	}
	return warnings, needs(err, maintenanceRemedy)
}

// withPartitions is the table whose OID is $1, and all its partitions.
const withPartitions = "(SELECT $1::oid UNION SELECT relid FROM pg_partition_tree($1::oid))"

// removingFailedBuilds drops the invalid indexes that a concurrent reindex leaves
// when it fails or is cancelled. They would slow down every write to the table.
func (c *Client) removingFailedBuilds(
	ctx context.Context, database string, table MaintainedTable, reindex func() error,
) error {
	leftovers := func(ctx context.Context) ([]string, error) {
		return client.Collect(list(ctx, c, database, pgx.RowTo[string], `
			SELECT indexrelid::regclass::text FROM pg_index JOIN pg_class i ON i.oid = indexrelid
			WHERE NOT indisvalid AND relname ~ '_cc(new|old)[0-9]*$' AND indrelid IN `+withPartitions, table.OID))
	}
	before, err := leftovers(ctx)
	if err != nil {
		return err
	}
	failure := reindex()
	if failure == nil {
		return nil
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	after, err := leftovers(ctx)
	for _, index := range client.Without(after, before) {
		if c.applyAlone(ctx, database, "DROP INDEX CONCURRENTLY IF EXISTS "+index) != nil {
			err = errors.Join(err, client.Errorf(nil, "the invalid index %s is left behind, and should be dropped", index))
		}
	}
	return errors.Join(failure, err)
}

// FindMaintenanceProgress returns the server's account of the work on a table, or "" if it has none.
func (c *Client) FindMaintenanceProgress(ctx context.Context, database string, table MaintainedTable) (string, error) {
	progress, err := one(ctx, c, database, "progress", pgx.RowTo[string], `
		SELECT phase || CASE WHEN total > 0 THEN format(', %s of %s blocks', done, total) ELSE '' END
		FROM (SELECT datname, relid, phase, heap_blks_scanned, heap_blks_total FROM pg_stat_progress_vacuum
			UNION ALL SELECT datname, relid, phase, heap_blks_scanned, heap_blks_total FROM pg_stat_progress_cluster
			UNION ALL SELECT datname, relid, phase, sample_blks_scanned, sample_blks_total FROM pg_stat_progress_analyze
			UNION ALL SELECT datname, relid, phase, blocks_done, blocks_total
				FROM pg_stat_progress_create_index) AS p (datname, relid, phase, done, total)
		WHERE datname = current_database() AND relid IN `+withPartitions, table.OID)
	return progress, client.IgnoreNotFound(err)
}
