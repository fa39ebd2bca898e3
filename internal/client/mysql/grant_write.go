package mysql

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// GrantChange is what it takes to get from the rights that are held to those that are wanted.
type GrantChange struct {
	// Revoked are lost.
	Revoked Privileges
	// Interrupted stay, but the server makes us revoke them and grant them again.
	Interrupted Privileges
	// Rivals are the grantee's other database grants that hide a privilege of this one, or the reverse.
	Rivals []string

	// added includes the target's own grant option.
	added      Privileges
	statements []string
}

// PlanGrant returns what SetGrant would do, and writes nothing.
func (c *Client) PlanGrant(ctx context.Context, wanted Grant) (GrantChange, error) {
	if err := c.Server().CheckPrivileges(slices.Concat(wanted.Privileges, wanted.GrantableDynamic)); err != nil {
		return GrantChange{}, err
	}
	held, err := c.findRights(ctx, wanted.Grantee)
	if err != nil {
		return GrantChange{}, err
	}
	change, err := held.change(wanted)
	if err != nil || wanted.Target.Level() != LevelDatabase {
		return change, err
	}
	if !held.literalNames {
		change.Rivals = held.rivals(wanted)
	} else if len(change.added) > 0 && !held.on(Target{Database: AllDatabases}).IsEmpty() {
		err = c.checkRestrictions(ctx, wanted.Grantee, held.stored(wanted.Target).Pattern, change.added)
	}
	return change, err
}

// CheckTarget refuses a target that the server cannot store as it is meant, whoever the grantee is.
func (c *Client) CheckTarget(ctx context.Context, target Target) (err error) {
	if checkTarget(target, true) == nil && checkTarget(target, false) == nil {
		return nil
	}
	literalNames := false
	if !c.Server().MariaDB {
		literalNames, err = queryValue[bool](ctx, c, "SELECT @@global."+PartialRevokes)
	}
	return cmp.Or(err, checkTarget(target, literalNames))
}

func checkTarget(target Target, literalNames bool) error {
	switch escaped := utf8.RuneCountInString(escapePattern(target.Database)); {
	case literalNames && strings.ContainsAny(target.Pattern, `_%\`):
		return client.Errorf(client.ErrUnsupported,
			"the server has partial_revokes on, under which a database pattern matches nothing but its own text").
			WithRemedy("Grant on each database by its name, with database in place of database_pattern.")
	case !literalNames && target.Level() == LevelDatabase && escaped > longestObjectName:
		return client.Errorf(client.ErrUnsupported, "with its _ and %% escaped, the name %s has %d characters, "+
			"and a grant can hold %d", identifier(target.Database), escaped, longestObjectName).
			WithRemedy("Shorten the name, or grant on its tables. Or write it as database_pattern, " +
				"in which each _ also matches any other character.")
	}
	return nil
}

// SetGrant gives an account exactly these privileges on the target.
func (c *Client) SetGrant(ctx context.Context, wanted Grant) error {
	return c.changeGrant(ctx, wanted, c.PlanGrant, func(statements []string) error { return c.exec(ctx, statements...) })
}

// RevokeGrant revokes those of the listed privileges that are held, and leaves any others.
// It reports whether a session may be open that had them.
func (c *Client) RevokeGrant(ctx context.Context, listed Grant) (mayBeConnected bool, err error) {
	err = c.changeGrant(ctx, listed, c.planRevoke, func(statements []string) (err error) {
		mayBeConnected, err = c.execRemoval(ctx, listed.Grantee, statements...)
		return err
	})
	return mayBeConnected, err
}

// CheckRevokeGrant reports why RevokeGrant would refuse, and writes nothing.
func (c *Client) CheckRevokeGrant(ctx context.Context, listed Grant) (err error) {
	if listed.Target.Level() == LevelDatabase || c.Server().actsAs(listed.Grantee) {
		_, err = c.planRevoke(ctx, listed)
	}
	return err
}

func (c *Client) changeGrant(
	ctx context.Context,
	grant Grant,
	plan func(context.Context, Grant) (GrantChange, error),
	send func(statements []string) error,
) error {
	unlock, err := c.lockAccount(ctx, grant.Grantee)
	if err != nil {
		return err
	}
	defer unlock()
	c.naming.RLock()
	defer c.naming.RUnlock()
	change, err := plan(ctx, grant)
	if err != nil {
		return err
	}
	return send(change.statements)
}

func (c *Client) planRevoke(ctx context.Context, listed Grant) (GrantChange, error) {
	held, err := c.findRights(ctx, listed.Grantee)
	if err != nil {
		return GrantChange{}, err
	}
	left := held.on(listed.Target)
	left.Privileges = left.Privileges.Without(c.Server().expand(listed.Privileges, listed.Target.Level()))
	left.GrantOption, left.MayUncover = left.GrantOption && !listed.GrantOption, listed.MayUncover
	return held.change(left)
}

// options returns whether expanded privileges need the target's own grant option, and those that need theirs.
func (g Grant) options(privileges Privileges) (static bool, dynamic Privileges) {
	switch {
	case g.GrantableDynamic != nil:
		return g.GrantOption, privileges.where(g.GrantableDynamic.Contains)
	case g.GrantOption:
		return len(privileges) == 0 || slices.ContainsFunc(privileges, isStatic), privileges.where(isDynamic)
	}
	return false, nil
}

// change grants before it revokes, and names only what differs. REVOKE ALL reaches other targets, and
// under partial_revokes a needless REVOKE adds a restriction and a needless GRANT lifts one.
func (r *rights) change(wanted Grant) (GrantChange, error) {
	held, privileges := r.on(wanted.Target), r.server.expand(wanted.Privileges, wanted.Target.Level())
	if err := checkTarget(wanted.Target, r.literalNames); err != nil && held.IsEmpty() && !wanted.IsEmpty() {
		return GrantChange{}, err
	}
	staticOption, dynamicOptions := wanted.options(privileges)
	gainsOption, losesOption := staticOption && !held.GrantOption, held.GrantOption && !wanted.GrantOption
	added := privileges.Without(held.Privileges)
	change := GrantChange{
		Revoked: held.Privileges.Without(privileges),
		added:   Grant{Privileges: added, GrantOption: gainsOption}.withOption(),
	}

	// Revoking on a table also revokes on its columns, and a dynamic privilege loses its grant option only with itself.
	takenAlong := func(privilege Privilege) bool {
		return privilege.Column != "" && change.Revoked.Contains(Privilege{Name: privilege.Name})
	}
	losingTheirOption := held.GrantableDynamic.where(privileges.Contains).Without(dynamicOptions)
	change.Interrupted = append(privileges.where(takenAlong), losingTheirOption...)
	if err := r.checkOwnAccess(wanted.Target, change.Revoked, losesOption || len(losingTheirOption) > 0); err != nil {
		return change, err
	}
	if wanted.IsEmpty() {
		if err := r.checkUncovers(held.WithTwin(), wanted.MayUncover); err != nil {
			return change, err
		}
	}

	grantable := dynamicOptions.Without(held.GrantableDynamic)
	if gainsOption {
		grantable = append(added.where(isStatic), grantable...)
	}
	revoked := append(change.Revoked.Without(change.Revoked.where(takenAlong)), losingTheirOption...)
	on, grantee := r.objectClause(wanted.Target), wanted.Grantee.quoted()
	send := func(needed bool, statement string) {
		if needed {
			change.statements = append(change.statements, statement)
		}
	}
	grant := func(privileges Privileges) string { return "GRANT " + privileges.clause() + on + " TO " + grantee }
	plain := added.Without(grantable)
	send(len(plain) > 0, grant(plain))
	send(len(grantable) > 0, grant(grantable)+" WITH GRANT OPTION")
	send(gainsOption && !slices.ContainsFunc(grantable, isStatic), grant(nil)+" WITH GRANT OPTION")
	send(len(revoked) > 0, "REVOKE "+revoked.clause()+on+" FROM "+grantee)
	send(len(change.Interrupted) > 0, grant(change.Interrupted))
	send(losesOption, "REVOKE "+privilegeGrantOption+on+" FROM "+grantee)
	return r.revokingTwin(change, wanted)
}

func (p Privileges) clause() string {
	if len(p) == 0 {
		return privilegeUsage
	}
	return strings.Join(p.format(identifier), ", ")
}

func (r *rights) objectClause(target Target) string {
	database := identifier(target.Database) + "."
	switch {
	case target.Table != "":
		return " ON TABLE " + database + identifier(target.Table)
	case target.Procedure != "":
		return " ON PROCEDURE " + database + identifier(target.Procedure)
	case target.Function != "":
		return " ON FUNCTION " + database + identifier(target.Function)
	case target.Level() == LevelGlobal:
		return " ON *.*"
	}
	return " ON " + identifier(r.stored(target).Pattern) + ".*"
}
