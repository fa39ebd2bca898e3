package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// PartialRevokes is the MySQL setting that allows restrictions, and under which no database name is a pattern.
// A grant on app_db must be stored as app\_db while it is off, and as app_db while it is on.
const PartialRevokes = "partial_revokes"

// ListRestatedGrants returns the grants that a setting's new value makes the client store in their other form.
// It refuses a value under which one has no form.
func (c *Client) ListRestatedGrants(ctx context.Context, name, value string) ([]Grant, error) {
	on := sameSetting(value, "ON")
	if name != PartialRevokes || c.Server().MariaDB || !on && !sameSetting(value, "OFF") {
		return nil, nil
	}
	if now, err := queryValue[bool](ctx, c, "SELECT @@global."+PartialRevokes); err != nil || now == on {
		return nil, err
	}
	var (
		restated []Grant
		lost     []string
	)
	for grant, err := range c.ListGrants(ctx) {
		target := grant.Target
		sameInBoth := !strings.ContainsAny(target.Database, `_%\`) && !strings.ContainsAny(target.Pattern, `%\`)
		switch {
		case err != nil:
			return nil, err
		case grant.Grantee.IsBuiltIn() || target.Level() != LevelDatabase || sameInBoth:
		case !on && strings.ContainsAny(target.Database, `%\`):
			// It was meant as a pattern, and becomes one.
		case target.Pattern != "" || grant.HasTwin() || checkTarget(target, on) != nil:
			lost = append(lost, fmt.Sprintf("the %s on %s", grant.Grantee, identifier(target.Database+target.Pattern)))
		default:
			restated = append(restated, grant)
		}
	}
	if len(lost) > 0 {
		return nil, client.Errorf(nil, "with %s = %s, the grants of %s would not cover the same databases",
			PartialRevokes, value, strings.Join(lost, ", ")).
			WithRemedy("First replace each by one grant for each database, with database in place of database_pattern, " +
				"or by grants on tables.")
	}
	return restated, nil
}

// step is a write, and the one that takes it back.
type step struct{ do, undo func() error }

// restatingGrants calls set, which changes partial_revokes, so that each database grant means the same afterwards.
// An unescaped row exists only while the setting is on, since it would otherwise open other databases.
func (c *Client) restatingGrants(ctx context.Context, value string, set step) error {
	grants, err := c.ListRestatedGrants(ctx, PartialRevokes, value)
	if err != nil {
		return err
	}
	on := sameSetting(value, "ON")
	if _, err := client.First(c.ListRestrictions(ctx), "a partial revoke"); !on && err == nil {
		return set.do() // The server refuses this.
	}
	var adding, removing []step
	for _, grant := range grants {
		from, to := c.storing(ctx, grant, escapePattern(grant.Target.Database)), c.storing(ctx, grant, grant.Target.Database)
		if !on {
			from, to = to, from
		}
		adding, removing = append(adding, to), append(removing, step{do: from.undo, undo: from.do})
	}
	steps := slices.Concat(adding, removing, []step{set})
	if on {
		steps = slices.Concat([]step{set}, adding, removing)
	}
	for i, next := range steps {
		if err := next.do(); err != nil {
			for _, done := range slices.Backward(steps[:i]) {
				err = errors.Join(err, done.undo())
			}
			return err
		}
	}
	return nil
}

// storing is the step that stores a database grant under one form of its name.
func (c *Client) storing(ctx context.Context, grant Grant, name string) step {
	what, grantee := grant.withOption().clause()+" ON "+identifier(name)+".*", grant.Grantee.quoted()
	return step{
		do:   func() error { return c.exec(ctx, "GRANT "+what+" TO "+grantee) },
		undo: func() error { return c.exec(ctx, "REVOKE "+what+" FROM "+grantee) },
	}
}
