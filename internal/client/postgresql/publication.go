package postgresql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// PublishedOperations are the changes that a publication can carry.
var PublishedOperations = []string{"insert", "update", "delete", "truncate"}

// Publication is a set of tables whose changes can be subscribed to.
type Publication struct {
	Database, Name string
	// Owner is left to the server when it is empty.
	Owner            string
	AllTables        bool
	Tables           []PublishedTable
	Schemas          []string
	Operations       []string
	ViaPartitionRoot bool
}

// PublishedTable is a table that a publication names.
type PublishedTable struct {
	TableName
	// Columns is empty for all of them, and RowFilter for all rows.
	Columns   []string
	RowFilter string
}

const publicationRemedy = "A publication of all tables, or of whole schemas, takes a superuser. " +
	"Otherwise the provider's role must be able to act as the owner of each table, " +
	"and the publication's owner needs CREATE on the database."

func (c *Client) selectPublications() string {
	narrowing, schemas := "", "NULL::text[]"
	if c.atLeast(version15) {
		narrowing = `, 'RowFilter', pg_get_expr(prqual, prrelid),
			'Columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = prrelid AND attnum = ANY (prattrs))`
		schemas = "ARRAY(SELECT nspname FROM pg_publication_namespace JOIN pg_namespace n " +
			"ON n.oid = pnnspid WHERE pnpubid = p.oid)"
	}
	return `
		SELECT current_database(), pubname, pg_get_userbyid(pubowner), puballtables,
			(SELECT json_agg(json_build_object('Schema', nspname, 'Name', relname` + narrowing + `) ORDER BY nspname, relname)
				FROM pg_publication_rel JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
				WHERE prpubid = p.oid),
			` + schemas + `,
			array_remove(ARRAY[CASE WHEN pubinsert THEN 'insert' END, CASE WHEN pubupdate THEN 'update' END,
				CASE WHEN pubdelete THEN 'delete' END, CASE WHEN pubtruncate THEN 'truncate' END], NULL),
			pubviaroot
		FROM pg_publication p`
}

// FindPublication returns one publication.
func (c *Client) FindPublication(ctx context.Context, database, name string) (Publication, error) {
	return one(ctx, c, database, describe("publication", name), pgx.RowToStructByPos[Publication],
		c.selectPublications()+" WHERE pubname = $1", name)
}

// ListPublications streams the publications of a database, or of all if its name is empty.
func (c *Client) ListPublications(ctx context.Context, database string) client.Listing[Publication] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[Publication] {
		return client.Concat(omit[Publication](ctx, c, database, unmanagedPublicationOptions),
			list(ctx, c, database, pgx.RowToStructByPos[Publication], c.selectPublications()+" ORDER BY pubname"))
	})
}

// CheckPublication refuses what the server is too old for.
func (c *Client) CheckPublication(publication Publication) error {
	narrowed := func(table PublishedTable) bool { return len(table.Columns) > 0 || table.RowFilter != "" }
	if len(publication.Schemas) > 0 || slices.ContainsFunc(publication.Tables, narrowed) {
		return c.require(version15, "publishing whole schemas, or only some rows or columns,")
	}
	return nil
}

// CreatePublication creates a publication.
func (c *Client) CreatePublication(ctx context.Context, publication Publication) error {
	return c.changePublication(ctx, publication, publication.create()...)
}

// ReplacePublication makes a publication anew in one transaction. Subscribers would never get a change that was made
// while it was missing: before PostgreSQL 18 they stop at it, and from then they skip it.
func (c *Client) ReplacePublication(ctx context.Context, prior, next Publication) error {
	drop := "DROP PUBLICATION IF EXISTS " + quoteIdentifier(next.Name)
	if err := c.changePublication(ctx, next, append([]string{drop}, next.create()...)...); err != nil {
		return err
	}
	if prior.Database == next.Database && prior.Name == next.Name {
		return nil
	}
	return client.IgnoreNotFound(c.DropPublication(ctx, prior))
}

// UpdatePublication sends what differs, in one transaction. A table that stays is published throughout.
func (c *Client) UpdatePublication(ctx context.Context, prior, next Publication) error {
	var members string
	switch wanted := next.members(); {
	case wanted == prior.members():
	case wanted != "":
		members = next.alter("SET " + wanted)
	default:
		members = next.alter("DROP " + prior.unnarrowed().members())
	}
	options := when(prior.options() != next.options(), next.alter("SET "+next.options()))
	// A partitioned table can be narrowed only while it is published through its root.
	return c.changePublication(ctx, next, when(next.ViaPartitionRoot, options), members,
		when(!next.ViaPartitionRoot, options),
		when(differs(prior.Owner, next.Owner), next.alter("OWNER TO "+quoteIdentifier(next.Owner))))
}

// DropPublication removes a publication.
func (c *Client) DropPublication(ctx context.Context, publication Publication) error {
	return c.changePublication(ctx, publication, "DROP PUBLICATION "+quoteIdentifier(publication.Name))
}

func (c *Client) changePublication(ctx context.Context, publication Publication, statements ...string) error {
	borrow := []roleSet{
		currentDatabaseOwner, objectOwner("pg_publication", "pub", "", publication.Name), roleNamed(publication.Owner),
	}
	var tables []TableName
	for _, table := range publication.Tables {
		tables = append(tables, table.TableName)
	}
	if len(tables) > 0 {
		borrow = append(borrow, tableOwners(tables))
	}
	return needs(c.apply(ctx, change{
		database: publication.Database, borrow: borrow, userNames: true, statements: present(statements...),
	}), publicationRemedy)
}

func (p Publication) create() []string {
	members := p.members()
	return []string{
		"CREATE PUBLICATION " + quoteIdentifier(p.Name) + when(p.AllTables, " FOR ALL TABLES") +
			when(members != "", " FOR "+members) + " WITH " + p.options(),
		when(p.Owner != "", p.alter("OWNER TO "+quoteIdentifier(p.Owner))),
	}
}

func (p Publication) alter(action string) string {
	return "ALTER PUBLICATION " + quoteIdentifier(p.Name) + " " + action
}

func (p Publication) options() string {
	return "(publish = " + quoteLiteral(strings.Join(p.Operations, ", ")) +
		", publish_via_partition_root = " + strconv.FormatBool(p.ViaPartitionRoot) + ")"
}

// members says ONLY, or the server would add each table's inheritance children as members of their own.
func (p Publication) members() string {
	tables := joinMapped(p.Tables, func(table PublishedTable) string {
		return "ONLY " + table.quoted() + when(len(table.Columns) > 0, " ("+quoteIdentifiers(table.Columns)+")") +
			when(table.RowFilter != "", " WHERE "+parenthesize(table.RowFilter))
	})
	return strings.Join(present(when(tables != "", "TABLE "+tables),
		when(len(p.Schemas) > 0, "TABLES IN SCHEMA "+quoteIdentifiers(p.Schemas))), ", ")
}

func (p Publication) unnarrowed() Publication {
	p.Tables = slices.Clone(p.Tables)
	for i, table := range p.Tables {
		p.Tables[i] = PublishedTable{TableName: table.TableName}
	}
	return p
}
