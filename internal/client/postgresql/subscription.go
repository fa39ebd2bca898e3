package postgresql

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const codeConnectionFailure = "08006"

// StreamingModes say what becomes of a transaction that is still open on the publisher.
var StreamingModes = []string{"off", "on", "parallel"}

// Subscription applies the changes of another database's publications.
type Subscription struct {
	Database, Name string
	// Conninfo is empty where the login may not read it, and in an update that keeps it.
	Conninfo     string
	Publications []string
	// SlotName and Streaming are left to the server when they are empty.
	SlotName, Streaming string
	Enabled, Binary     bool
}

// CopyProgress is how far a subscription is with the first copy of its tables.
type CopyProgress struct {
	// Pending are the tables that are not copied yet.
	Pending []string
	// Failures counts the attempts that failed. PostgreSQL 14 does not.
	Failures int64
}

const subscriptionRemedy = "A subscription takes a superuser on PostgreSQL 14 and 15. " +
	"From 16, membership in pg_create_subscription and CREATE on the database are enough, " +
	"if the connection string holds a password. Only its owner can change it."

func (c *Client) selectSubscriptions() string {
	conninfo := "''"
	if c.known().superuser {
		conninfo = "subconninfo"
	}
	// The catalog is shared by all databases. substream was a boolean before 16.
	return `
		SELECT datname, subname, ` + conninfo + `, subpublications, coalesce(subslotname, ''),
			CASE left(substream::text, 1) WHEN 'p' THEN 'parallel' WHEN 't' THEN 'on' ELSE 'off' END, subenabled, subbinary
		FROM pg_subscription JOIN pg_database d ON d.oid = subdbid`
}

// FindSubscription returns one subscription.
func (c *Client) FindSubscription(ctx context.Context, database, name string) (Subscription, error) {
	return one(ctx, c, "", describe("subscription", name), pgx.RowToStructByPos[Subscription],
		c.selectSubscriptions()+" WHERE datname = $1 AND subname = $2", database, name)
}

// ListSubscriptions streams the subscriptions of a database, or of all if its name is empty.
func (c *Client) ListSubscriptions(ctx context.Context, database string) client.Listing[Subscription] {
	return client.Concat(omit[Subscription](ctx, c, "", c.unmanagedSubscriptionOptions(database)),
		list(ctx, c, "", pgx.RowToStructByPos[Subscription],
			c.selectSubscriptions()+" WHERE $1::text IN ('', datname::text) ORDER BY 1, 2", database))
}

// FindStreamingWorker returns the process number of a subscription's worker once the publisher has answered it, or 0.
func (c *Client) FindStreamingWorker(ctx context.Context, database, name string) (int32, error) {
	return one(ctx, c, "", describe("subscription", name), pgx.RowTo[int32], `
		SELECT coalesce((SELECT max(pid) FROM pg_stat_subscription
			WHERE subid = s.oid AND relid IS NULL AND received_lsn IS NOT NULL), 0)
		FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid WHERE datname = $1 AND subname = $2`, database, name)
}

// FindCopyProgress says how far a subscription's first copy is.
func (c *Client) FindCopyProgress(ctx context.Context, database, name string) (CopyProgress, error) {
	failures := "0"
	if c.atLeast(version15) {
		failures = "(pg_stat_get_subscription_stats(s.oid)).sync_error_count"
	}
	return one(ctx, c, database, describe("subscription", name), pgx.RowToStructByPos[CopyProgress], `
		SELECT ARRAY(SELECT srrelid::regclass::text FROM pg_subscription_rel WHERE srsubid = s.oid
			AND srsubstate NOT IN ('s', 'r') ORDER BY 1), `+failures+`
		FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database()
			AND subname = $1`, name)
}

// ListSubscribedTables lists the tables of a subscription that hold rows. While it is enabled, any may at any moment.
func (c *Client) ListSubscribedTables(ctx context.Context, subscription Subscription) client.Listing[Content] {
	return c.contents(ctx, subscription.Database, `
		SELECT DISTINCT 'table', `+relationName+`, 1, true, CASE WHEN s.subenabled THEN '' ELSE `+probe("''")+` END
		FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid JOIN pg_subscription_rel r ON r.srsubid = s.oid,
			LATERAL (SELECT r.srrelid UNION SELECT relid FROM pg_partition_tree(r.srrelid)) AS part (id)
			JOIN pg_class c ON c.oid = part.id JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE d.datname = current_database() AND s.subname = $1 AND c.relkind = 'r' AND (s.subenabled OR `+takesSpace+`)`,
		subscription.Name)
}

// CheckSubscription refuses what the server lacks or could not parse.
func (c *Client) CheckSubscription(subscription Subscription) error {
	if subscription.Streaming == "parallel" {
		if err := c.require(version16, `streaming = "parallel"`); err != nil {
			return err
		}
	}
	return c.CheckConninfo(subscription.Conninfo)
}

// CreateSubscription connects to the publisher and subscribes.
func (c *Client) CreateSubscription(ctx context.Context, subscription Subscription, createSlot, copyData bool) error {
	if err := c.CheckSubscription(subscription); err != nil {
		return err
	}
	if createSlot {
		return needs(c.subscribeWithSlot(ctx, subscription, copyData), subscriptionRemedy)
	}
	return needs(c.apply(ctx, subscription.concealed(subscription.create(false, copyData))), subscriptionRemedy)
}

// CheckSubscriptionCanMakeSlot gives the refusal that CreateSubscription would, for the sake of a password.
// A login that may not subscribe at all is taken to only plan, which says nothing about the one that applies.
func (c *Client) CheckSubscriptionCanMakeSlot(ctx context.Context, subscription Subscription) error {
	if !holdsSecret(subscription.Conninfo) {
		return nil
	}
	subscribes, err := one(ctx, c, "", "the login", pgx.RowTo[bool],
		"SELECT EXISTS (SELECT FROM pg_roles WHERE rolname = 'pg_create_subscription' AND pg_has_role(oid, 'USAGE'))")
	if err != nil || !subscribes && !c.known().superuser {
		return err
	}
	nothing := func(*conn) error { return nil }
	if err = c.withUnloggedSession(ctx, subscription.Database, nothing); errors.Is(err, client.ErrNotFound) {
		err = c.withUnloggedSession(ctx, "", nothing)
	}
	return c.explainLogging(err)
}

// subscribeWithSlot must send the connection string in the open: the server makes a slot only for a statement
// that stands alone.
func (c *Client) subscribeWithSlot(ctx context.Context, subscription Subscription, copyData bool) (err error) {
	create := subscription.create(true, copyData)
	if holdsSecret(subscription.Conninfo) {
		err = c.withUnloggedSession(ctx, subscription.Database, func(conn *conn) error {
			return conn.PgConn().ExecParams(ctx, create, nil, nil, nil, nil).Read().Err
		})
	} else {
		err = c.applyAlone(ctx, subscription.Database, create)
	}
	if err != nil {
		return c.explainLogging(err)
	}
	// Through a pooler it was created as the login.
	return c.changeSubscription(ctx, subscription,
		when(c.assumeRole != "" && c.known().pooled, subscription.alter("OWNER TO "+quoteIdentifier(c.assumeRole))))
}

func (c *Client) explainLogging(err error) error {
	if !errors.Is(err, errFailuresLogged) {
		return err
	}
	cause, remedy := "this login may not set log_min_error_statement", "connect as a superuser"
	switch {
	case c.known().pooled:
		cause, remedy = "log_min_error_statement cannot be set through a pooler", "connect to the server directly"
	case c.atLeast(version15):
		remedy = "have a superuser run: GRANT SET ON PARAMETER log_min_error_statement TO " +
			quoteIdentifier(c.CurrentRole())
	}
	return client.Errorf(nil, "if making the slot failed, the server would log the connection string "+
		"with its password, because %s", cause).WithRemedy("Make the slot on the publisher with "+
		"datatier_postgresql_replication_slot, and set create_slot = false. Or %s.", remedy)
}

// UpdateSubscription sends what differs. The publisher is asked for its tables when the
// publications change, or when the subscription is enabled, as they may have changed meanwhile.
func (c *Client) UpdateSubscription(ctx context.Context, prior, next Subscription, copyData bool) error {
	if err := c.CheckSubscription(next); err != nil {
		return err
	}
	if err := c.changeSubscription(ctx, next, when(prior.Enabled && !next.Enabled, next.alter("DISABLE"))); err != nil {
		return err
	}
	reconnect := when(next.Conninfo != "", next.alter("CONNECTION "+quoteLiteral(next.Conninfo)))
	if err := c.apply(ctx, next.concealed(reconnect)); err != nil {
		return needs(err, subscriptionRemedy)
	}
	options := strings.Join(next.changedOptions(prior), ", ")
	republished, resumed := !sameElements(prior.Publications, next.Publications), next.Enabled && !prior.Enabled
	return c.changeSubscription(ctx, next,
		when(options != "", next.alter("SET ("+options+")")),
		when(resumed, next.alter("ENABLE")),
		when(republished || resumed, next.alter("SET PUBLICATION "+quoteIdentifiers(next.Publications)+
			" WITH ("+boolOption("refresh", next.Enabled)+when(next.Enabled, ", "+boolOption("copy_data", copyData))+")")))
}

// DropSubscription removes a subscription, and with dropSlot its slot on the publisher. The copied rows stay.
func (c *Client) DropSubscription(ctx context.Context, subscription Subscription, dropSlot bool) error {
	err := c.changeSubscription(ctx, subscription,
		when(!dropSlot, subscription.alter("DISABLE")),
		when(!dropSlot, subscription.alter("SET (slot_name = NONE)")),
		"DROP SUBSCRIPTION "+quoteIdentifier(subscription.Name))
	if hasCode(err, codeConnectionFailure) {
		return withRemedy(err, "The slot on the publisher could not be dropped. "+
			"If the publisher is gone, set create_slot = false and apply that on its own: the slot is then left alone.")
	}
	return err
}

// changeSubscription sends each statement by itself, as those that call the publisher refuse a transaction.
func (c *Client) changeSubscription(ctx context.Context, subscription Subscription, statements ...string) error {
	for _, statement := range present(statements...) {
		if err := c.applyAlone(ctx, subscription.Database, statement); err != nil {
			return needs(err, subscriptionRemedy)
		}
	}
	return nil
}

func (s Subscription) create(createSlot, copyData bool) string {
	options := append(s.changedOptions(Subscription{}),
		boolOption("enabled", s.Enabled), boolOption("create_slot", createSlot), boolOption("copy_data", copyData))
	return "CREATE SUBSCRIPTION " + quoteIdentifier(s.Name) + " CONNECTION " + quoteLiteral(s.Conninfo) +
		" PUBLICATION " + quoteIdentifiers(s.Publications) + " WITH (" + strings.Join(options, ", ") + ")"
}

func (s Subscription) concealed(statement string) change {
	return change{database: s.Database, long: true, secret: statement}
}

func (s Subscription) alter(action string) string {
	return "ALTER SUBSCRIPTION " + quoteIdentifier(s.Name) + " " + action
}

func (s Subscription) changedOptions(prior Subscription) []string {
	return present(
		when(differs(prior.SlotName, s.SlotName), "slot_name = "+quoteLiteral(s.SlotName)),
		when(differs(prior.Streaming, s.Streaming), "streaming = "+quoteLiteral(s.Streaming)),
		when(prior.Binary != s.Binary, boolOption("binary", s.Binary)))
}

func boolOption(option string, value bool) string {
	return option + " = " + strconv.FormatBool(value)
}
