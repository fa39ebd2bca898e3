package postgresql

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ForeignServer tells a foreign-data wrapper where its data is.
type ForeignServer struct {
	Database, Name, Wrapper string
	Type, Version           string
	// Owner is left to the server when it is empty.
	Owner   string
	Options map[string]string
}

const selectForeignServers = `
	SELECT current_database(), srvname, fdwname, coalesce(srvtype, ''), coalesce(srvversion, ''),
		pg_get_userbyid(srvowner),
		(SELECT json_object_agg(option_name, option_value) FROM pg_options_to_table(srvoptions))
	FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw`

// FindForeignServer returns one foreign server.
func (c *Client) FindForeignServer(ctx context.Context, database, name string) (ForeignServer, error) {
	return one(ctx, c, database, describe("foreign server", name), pgx.RowToStructByPos[ForeignServer],
		selectForeignServers+" WHERE srvname = $1", name)
}

// ListForeignServers streams the foreign servers that users made in a database, or in all if its name is empty.
func (c *Client) ListForeignServers(ctx context.Context, database string) client.Listing[ForeignServer] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[ForeignServer] {
		return client.Concat(omit[ForeignServer](ctx, c, database, unmanagedWrappers()),
			list(ctx, c, database, pgx.RowToStructByPos[ForeignServer],
				selectForeignServers+" WHERE "+outsideExtensions("pg_foreign_server", "s.oid")+" ORDER BY srvname"))
	})
}

// CreateForeignServer creates a foreign server.
func (c *Client) CreateForeignServer(ctx context.Context, server ForeignServer) error {
	return c.changeForeignServer(ctx, server,
		"CREATE SERVER "+quoteIdentifier(server.Name)+when(server.Type != "", " TYPE "+quoteLiteral(server.Type))+
			when(server.Version != "", " VERSION "+quoteLiteral(server.Version))+
			" FOREIGN DATA WRAPPER "+quoteIdentifier(server.Wrapper)+newOptions(server.Options),
		when(server.Owner != "", server.alter(" OWNER TO "+quoteIdentifier(server.Owner))))
}

// UpdateForeignServer sends what differs.
func (c *Client) UpdateForeignServer(ctx context.Context, prior, next ForeignServer) error {
	changes := when(prior.Version != next.Version,
		" VERSION "+cmp.Or(when(next.Version == "", "NULL"), quoteLiteral(next.Version))) +
		changedOptions(slices.Collect(maps.Keys(prior.Options)), prior.Options, next.Options)
	return c.changeForeignServer(ctx, next,
		when(changes != "", next.alter(changes)),
		when(differs(prior.Owner, next.Owner), next.alter(" OWNER TO "+quoteIdentifier(next.Owner))))
}

// DropForeignServer removes a foreign server, and with cascade its user mappings and foreign tables.
func (c *Client) DropForeignServer(ctx context.Context, server ForeignServer, cascade bool) error {
	return explainDependents(c.changeForeignServer(ctx, server,
		"DROP SERVER "+quoteIdentifier(server.Name)+when(cascade, " CASCADE")))
}

func (c *Client) changeForeignServer(ctx context.Context, server ForeignServer, statements ...string) error {
	return needs(c.apply(ctx, change{
		database:   server.Database,
		borrow:     []roleSet{foreignServerOwner(server.Name), roleNamed(server.Owner)},
		statements: present(statements...),
	}), "A foreign server's owner needs USAGE on the foreign-data wrapper, "+
		"and the provider's role must be able to act as that owner.")
}

func (s ForeignServer) alter(action string) string {
	return "ALTER SERVER " + quoteIdentifier(s.Name) + action
}

func foreignServerOwner(name string) roleSet {
	return objectOwner("pg_foreign_server", "srv", "", name)
}

// newOptions is the OPTIONS clause of a CREATE statement, if it needs one.
func newOptions(options map[string]string) string {
	return optionsClause(joinMapped(slices.Sorted(maps.Keys(options)), func(name string) string {
		return quoteIdentifier(name) + " " + quoteLiteral(options[name])
	}))
}

// changedOptions is the OPTIONS clause of an ALTER statement, if it needs one. held
// names the options that the object has; one that is in neither map is left alone.
func changedOptions(held []string, prior, next map[string]string) string {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(next)) {
		if value, known := prior[name]; !slices.Contains(held, name) {
			changes = append(changes, "ADD "+quoteIdentifier(name)+" "+quoteLiteral(next[name]))
		} else if !known || value != next[name] {
			changes = append(changes, "SET "+quoteIdentifier(name)+" "+quoteLiteral(next[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(prior)) {
		if _, stays := next[name]; !stays && slices.Contains(held, name) {
			changes = append(changes, "DROP "+quoteIdentifier(name))
		}
	}
	return optionsClause(strings.Join(changes, ", "))
}

func optionsClause(options string) string {
	return when(options != "", " OPTIONS ("+options+")")
}
