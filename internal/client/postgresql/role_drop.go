package postgresql

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DropRoleOptions say what happens to what depends on a role.
type DropRoleOptions struct {
	// ReassignTo, if not empty, gets all that the role owns. The policies for that role alone are then dropped.
	ReassignTo string
	// Revoked is optional. It is told what the role still held, as that goes.
	Revoked func(holdings ...string)
}

// CheckRoleDrop refuses to drop the client's own role.
func (c *Client) CheckRoleDrop(name string) error {
	if c.IsOwnRole(name) {
		return ownRole("drop", name)
	}
	return nil
}

// CheckRoleCanGiveWay refuses to replace a role under another name while it owns objects or policies name it.
// Whether the role of the new name should have those is for the user to say.
func (c *Client) CheckRoleCanGiveWay(ctx context.Context, name string) error {
	type ties struct{ Owned, Policies int }
	found, err := one(ctx, c, "", describe("role", name), pgx.RowToStructByPos[ties], `
		SELECT count(*) FILTER (WHERE s.deptype = 'o'), count(*) FILTER (WHERE s.classid = 'pg_policy'::regclass)
		FROM pg_shdepend s JOIN pg_roles r ON s.refclassid = 'pg_authid'::regclass AND s.refobjid = r.oid
		WHERE r.rolname = $1 AND s.classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass)`, name)
	if err == nil && found.Owned > 0 {
		// What cannot be read counts as lasting.
		all, _ := c.findRoleTies(ctx, name)
		found.Owned = max(0, found.Owned-all.temporaryObjects())
	}
	if err != nil || found == (ties{}) {
		return err
	}
	return client.Errorf(nil, "a new name replaces role %q, which objects depend on (objects that it owns: %d; "+
		"policies that name it: %d)", name, found.Owned, found.Policies).WithRemedy(
		"Put the old name back. Add the new role as another resource, point the owners and policies at it, set " +
			"reassign_owned_to on the old role to the new one, and apply. Then remove the old role.")
}

// CheckRoleHoldsNothing refuses to drop a role whose rights its successor would lack.
func (c *Client) CheckRoleHoldsNothing(ctx context.Context, name string) error {
	ties, err := c.findRoleTies(ctx, name)
	var held []string
	for _, place := range ties.places {
		held = append(held, place.holdings(name)...)
	}
	if err != nil || len(held) == 0 {
		return err
	}
	return client.Errorf(nil, "the role that replaces it would lack %s", abridge(held)).WithRemedy(
		"Revoke that first. Or change nothing but the name in one apply, without adopt_existing, which keeps it.")
}

// ForeseeRoleDrop returns the error that DropRole will give, as far as what else is dropped has no bearing.
func (c *Client) ForeseeRoleDrop(ctx context.Context, name string, options DropRoleOptions) error {
	ties, err := c.findRoleTies(ctx, name)
	if err = cmp.Or(err, blockedByObjects(name, ties.objectsInTheWay(true), options)); err != nil || !ties.Administered {
		return err // What a login that only plans cannot do says nothing about the one that applies.
	}
	return blockedByPrivileges(name, c.privilegesInTheWay(name, ties))
}

// DropRole ends a role's sessions, which would otherwise go on working, revokes what it holds and drops it.
// Those to whom it granted a privilege or a membership keep that.
func (c *Client) DropRole(ctx context.Context, name string, options DropRoleOptions) error {
	if err := c.CheckRoleDrop(name); err != nil {
		return err
	}
	if err := cmp.Or(ValidateHeir(name, options.ReassignTo), c.checkOwnMembership(ctx, name, "")); err != nil {
		return err
	}
	if options.ReassignTo == "" {
		if gone, err := c.dropIfUntied(ctx, name); gone || err != nil {
			return err
		}
	}
	ties, unlock, err := c.lockRoleTies(ctx, name)
	defer unlock()
	if err != nil {
		return err
	}
	if err := cmp.Or(blockedByObjects(name, ties.objectsInTheWay(false), options),
		blockedByPrivileges(name, c.privilegesInTheWay(name, ties)), c.checkHeirExists(ctx, options.ReassignTo)); err != nil {
		return err
	}

	if !ties.Login || !ties.Sessions {
		return c.removeRole(ctx, name, ties, options)
	}
	// An application would connect again as soon as its sessions end.
	if err := c.changeRoleAlone(ctx, name, "ALTER ROLE "+quoteIdentifier(name)+" NOLOGIN"); err != nil {
		return err
	}
	if err := c.removeRole(ctx, name, ties, options); err != nil {
		return errors.Join(err, client.IgnoreNotFound(
			c.changeRoleAlone(context.WithoutCancel(ctx), name, "ALTER ROLE "+quoteIdentifier(name)+" LOGIN")))
	}
	return nil
}

// dropIfUntied drops, in one round trip, a role that nothing refers to and that no session depends on.
func (c *Client) dropIfUntied(ctx context.Context, name string) (gone bool, err error) {
	role := "SELECT FROM pg_roles r WHERE r.rolname = " + quoteLiteral(name)
	gone, err = c.applyAndAsk(ctx, change{locks: []string{describe("role", name)}, statements: []string{doBlock(`BEGIN
		IF EXISTS (` + role + ` AND NOT EXISTS (SELECT FROM ` + roleReferences + `)
			AND NOT EXISTS (SELECT FROM ` + roleSessions + `) AND NOT EXISTS (SELECT FROM ` + memberSessions + `)
		) THEN
			EXECUTE ` + quoteLiteral("DROP ROLE "+quoteIdentifier(name)) + `;
		END IF;
	END`)}}, "SELECT NOT EXISTS ("+role+")")
	return gone, needs(err, roleRemedy)
}

// RenameRole gives a role another name, under which it keeps its privileges and memberships.
// What it owns goes to heir first, if that is not empty.
func (c *Client) RenameRole(ctx context.Context, name, next, heir string) error {
	if err := c.CheckRoleDrop(name); err != nil {
		return err
	}
	if heir != "" && heir != next {
		ties, unlock, err := c.lockRoleTies(ctx, name)
		defer unlock()
		if err != nil {
			return err
		}
		if err := c.checkHeirExists(ctx, heir); err != nil {
			return err
		}
		if err := c.reassignOwned(ctx, name, heir, ties); err != nil {
			return err
		}
	}
	c.naming.Lock()
	defer c.naming.Unlock()
	return c.changeRoleAlone(ctx, name, "ALTER ROLE "+quoteIdentifier(name)+" RENAME TO "+quoteIdentifier(next))
}

// ValidateHeir refuses to reassign a role's objects to that role itself.
func ValidateHeir(name, heir string) error {
	if heir != "" && heir == name {
		return client.Errorf(nil, "role %q cannot inherit its own objects", name).
			WithRemedy("Name another role in reassign_owned_to, or leave it unset.")
	}
	return nil
}

func (c *Client) checkHeirExists(ctx context.Context, heir string) error {
	if heir == "" {
		return nil
	}
	_, err := c.FindRole(ctx, heir)
	if errors.Is(err, client.ErrNotFound) {
		// Without that kind, which would say that the role to drop is gone.
		return client.Errorf(nil, "reassigning its objects: %v", err)
	}
	return err
}

func blockedByObjects(name string, obstacles []string, options DropRoleOptions) error {
	if len(obstacles) == 0 || options.ReassignTo != "" {
		return nil
	}
	return client.Errorf(nil, "role %q cannot be dropped while %s", name, abridge(obstacles)).
		WithRemedy("Remove those objects, or give them to another role. Or set reassign_owned_to and apply that on its own, " +
			"with the role otherwise as it was: the drop then hands them over, and removes such policies.")
}

func blockedByPrivileges(name string, obstacles []string) error {
	if len(obstacles) == 0 {
		return nil
	}
	return client.Errorf(client.ErrPermission, "role %q cannot be dropped while %s", name, abridge(obstacles)).
		WithRemedy("The provider's role cannot act for that grantor or owner. Have it revoke what the role has, " +
			"and grant again itself what the role gave.")
}

func (c *Client) removeRole(ctx context.Context, name string, ties roleTies, options DropRoleOptions) error {
	if err := c.takeOverMemberships(ctx, name, ties); err != nil {
		return err
	}
	if ties.Sessions {
		if _, err := c.endSessions(ctx, "a.usename = "+quoteLiteral(name)); err != nil {
			return err
		}
	}
	if err := c.reassignOwned(ctx, name, options.ReassignTo, ties); err != nil {
		return err
	}
	if err := c.revokeHoldings(ctx, name, ties, options.Revoked); err != nil {
		return err
	}
	if err := c.changeRoleAlone(ctx, name, "DROP ROLE "+quoteIdentifier(name)); err != nil || len(ties.MemberSessions) == 0 {
		return err
	}
	return c.endSessionsShutOut(ctx,
		"a.pid IN ("+joinMapped(ties.MemberSessions, func(pid int32) string { return strconv.Itoa(int(pid)) })+")")
}

func (c *Client) changeRoleAlone(ctx context.Context, name, statement string) error {
	return needs(c.apply(ctx, change{locks: []string{describe("role", name)}, statements: []string{statement}}),
		roleRemedy)
}
