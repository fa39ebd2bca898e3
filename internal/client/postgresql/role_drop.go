package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DropRoleOptions say what happens to what depends on a role.
type DropRoleOptions struct {
	// ReassignTo, if not empty, gets all that the role owns, and the role's privileges are revoked.
	ReassignTo string
}

// roleDependents counts what refers to a role in one database, or in none.
type roleDependents struct {
	Database string
	// Defaults are the role's own default privileges, which mean nothing without it.
	Owned, Defaults, Other int
	// Login and Sessions are about the role, and the same in every database.
	Login, Sessions bool
}

// CheckRoleDrop refuses to drop the client's own role.
func (c *Client) CheckRoleDrop(name string) error {
	if c.IsOwnRole(name) {
		return ownRole("drop", name)
	}
	return nil
}

// CheckRoleCanGiveWay refuses to replace a role under another name while it owns objects or policies name it.
// Those pass to its successor only after the drop, which they prevent. User mappings and privileges go before it.
func (c *Client) CheckRoleCanGiveWay(ctx context.Context, name string) error {
	type ties struct{ Owned, Policies int }
	found, err := one(ctx, c, "", describe("role", name), pgx.RowToStructByPos[ties], `
		SELECT count(*) FILTER (WHERE s.deptype = 'o'), count(*) FILTER (WHERE s.classid = 'pg_policy'::regclass)
		FROM pg_shdepend s JOIN pg_roles r ON s.refclassid = 'pg_authid'::regclass AND s.refobjid = r.oid
		WHERE r.rolname = $1 AND s.classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass)`, name)
	if err != nil || found == (ties{}) {
		return err
	}
	return client.Errorf(nil, "a new name replaces role %q, which cannot be dropped (objects that it owns: %d; "+
		"policies that name it: %d)", name, found.Owned, found.Policies).WithRemedy(
		"Put the old name back. Add the new role as another resource, point the owners and policies at it, set " +
			"reassign_owned_to on the old role to the new one, and apply. Then remove the old role.")
}

// DropRole ends a role's sessions, which would otherwise go on working, and drops it.
func (c *Client) DropRole(ctx context.Context, name string, options DropRoleOptions) error {
	if err := c.CheckRoleDrop(name); err != nil {
		return err
	}
	if err := cmp.Or(ValidateHeir(name, options.ReassignTo), c.checkOwnMembership(ctx, name, "")); err != nil {
		return err
	}
	dependents, err := c.findRoleDependents(ctx, name)
	if err != nil {
		return err
	}
	if options.ReassignTo == "" {
		err = blockedRole(name, dependents)
	} else if _, err = c.FindRole(ctx, options.ReassignTo); err != nil {
		// Without the cause's kind, which would say that the role to drop is gone.
		err = keepOnlyTransient(fmt.Errorf("reassigning its objects: %w", err))
	}
	if err != nil {
		return err
	}

	heir := cmp.Or(options.ReassignTo, c.CurrentRole())
	if !dependents[0].Login || !dependents[0].Sessions {
		return c.removeRole(ctx, name, heir, dependents)
	}
	// An application would connect again as soon as its sessions end.
	if err := c.changeRoleAlone(ctx, name, "ALTER ROLE "+quoteIdentifier(name)+" NOLOGIN"); err != nil {
		return err
	}
	if err := c.removeRole(ctx, name, heir, dependents); err != nil {
		return errors.Join(err,
			c.changeRoleAlone(context.WithoutCancel(ctx), name, "ALTER ROLE "+quoteIdentifier(name)+" LOGIN"))
	}
	return nil
}

// ValidateHeir refuses to reassign a role's objects to that role itself.
func ValidateHeir(name, heir string) error {
	if heir != "" && heir == name {
		return client.Errorf(nil, "role %q cannot inherit its own objects", name).
			WithRemedy("Name another role in reassign_owned_to, or leave it unset.")
	}
	return nil
}

func (c *Client) removeRole(ctx context.Context, name, heir string, dependents []roleDependents) error {
	if dependents[0].Sessions {
		if _, err := c.endSessions(ctx, "a.usename = "+quoteLiteral(name)); err != nil {
			return err
		}
	}
	for _, in := range dependents {
		if in.Owned+in.Defaults+in.Other == 0 {
			continue
		}
		if err := c.disown(ctx, in.Database, name, heir); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("in database %q: %w", cmp.Or(in.Database, c.database), err)
		}
	}
	return c.changeRoleAlone(ctx, name, "DROP ROLE "+quoteIdentifier(name))
}

func (c *Client) changeRoleAlone(ctx context.Context, name, statement string) error {
	return needs(c.apply(ctx, change{locks: []string{describe("role", name)}, statements: []string{statement}}),
		roleRemedy)
}

func keepOnlyTransient(err error) error {
	if client.IsTransient(err) {
		return err
	}
	return client.Errorf(nil, "%v", err)
}

// findRoleDependents returns at least one element.
func (c *Client) findRoleDependents(ctx context.Context, name string) ([]roleDependents, error) {
	dependents, err := client.Collect(list(ctx, c, "", pgx.RowToStructByPos[roleDependents], `
		SELECT coalesce(d.datname, ''),
			count(*) FILTER (WHERE s.deptype = 'o' AND s.classid <> 'pg_default_acl'::regclass),
			count(*) FILTER (WHERE s.deptype = 'o' AND s.classid = 'pg_default_acl'::regclass),
			count(*) FILTER (WHERE s.deptype <> 'o'),
			bool_or(r.rolcanlogin), EXISTS (SELECT FROM pg_stat_activity WHERE usename = $1)
		FROM pg_roles r
			LEFT JOIN pg_shdepend s ON s.refclassid = 'pg_authid'::regclass AND s.refobjid = r.oid
			LEFT JOIN pg_database d ON d.oid = s.dbid
		WHERE r.rolname = $1 GROUP BY d.datname ORDER BY d.datname NULLS LAST`, name))
	if err == nil && len(dependents) == 0 {
		err = client.Errorf(client.ErrNotFound, "%s does not exist", describe("role", name))
	}
	return dependents, err
}

func blockedRole(name string, dependents []roleDependents) error {
	var places []string
	for _, in := range dependents {
		place := "on the server as a whole, such as databases"
		if in.Database != "" {
			place = "in " + describe("database", in.Database)
		}
		if in.Owned+in.Other > 0 {
			places = append(places,
				fmt.Sprintf("%s (owns %d, named in the privileges or policies of %d)", place, in.Owned, in.Other))
		}
	}
	if len(places) == 0 {
		return nil
	}
	return client.Errorf(nil, "objects depend on role %q: %s", name, strings.Join(places, "; ")).
		WithRemedy("Set reassign_owned_to and apply that on its own, with the role otherwise as it was, " +
			"to hand its objects to another role and revoke its privileges when it is dropped. Or remove those objects first.")
}

// disown hands over what a role owns in one database, and revokes its privileges
// there. DROP OWNED would destroy tables, so it runs only once the role owns none.
func (c *Client) disown(ctx context.Context, database, name, heir string) error {
	ownersOfWhatItUses := roleSet(`
		SELECT owner.refobjid FROM pg_shdepend used JOIN pg_shdepend owner USING (dbid, classid, objid)
		WHERE used.refobjid IN (` + string(roleNamed(name)) + `) AND owner.deptype = 'o'
			AND dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))`)
	return c.apply(ctx, change{
		database: database,
		long:     true,
		borrow:   []roleSet{roleNamed(name), roleNamed(heir), currentDatabaseOwner, ownersOfWhatItUses},
		statements: []string{
			"REASSIGN OWNED BY " + quoteIdentifier(name) + " TO " + quoteIdentifier(heir),
			doBlock(`BEGIN
				IF EXISTS (
					SELECT FROM pg_shdepend
					WHERE refobjid IN (` + string(roleNamed(name)) + `) AND deptype = 'o'
						AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
						AND classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass)
				) THEN
					RAISE serialization_failure USING MESSAGE = 'the role still owns objects after they were reassigned';
				END IF;
			END`),
			"DROP OWNED BY " + quoteIdentifier(name),
		},
	})
}
