package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// revokeAttempts allows for grants that go between our read and our write, as with a user that this run drops.
	revokeAttempts = 5

	codeNoSuchGrant        = 1141
	codeNoSuchTableGrant   = 1147
	codeNoSuchRoutineGrant = 1403
)

// PolicyEdit is a change of the policy of a database.
type PolicyEdit struct {
	Database      string
	Before, After Policy
	// Excepted are the exceptions that have named a table since the policy was last applied.
	Excepted []string
	// Spares is set if the policy ends. Then only what Before gives is revoked, apart from the grants that this accepts.
	Spares func(Account, Target) bool
}

// PolicyChange is what an edit takes. Its lists are in words.
type PolicyChange struct {
	// Revoked is lost, and Interrupted stays, but the server makes us revoke it and grant it again.
	Revoked, Interrupted []string
	// Hidden are the grants on patterns that stop applying, since the server heeds only one for a database.
	Hidden []string
	// IdleExceptions name no table, and AstrayExceptions seem meant for one that the edit would open.
	IdleExceptions, AstrayExceptions []string

	added, lost holdings
	statements  []string
}

// PlanPolicy returns what SetPolicy would do, and writes nothing. With ErrWidensAccess the change is still complete.
func (c *Client) PlanPolicy(ctx context.Context, edit PolicyEdit) (PolicyChange, error) {
	for _, grant := range edit.After {
		if err := c.Server().CheckPrivileges(grant.Privileges); err != nil {
			return PolicyChange{}, err
		}
	}
	isOnDatabase := func(grant PolicyGrant) bool { return slices.Contains(grant.Objects, wholeDatabase) }
	if slices.ContainsFunc(edit.After, isOnDatabase) {
		if err := c.CheckTarget(ctx, wholeDatabase.In(edit.Database)); err != nil {
			return PolicyChange{}, err
		}
	}
	access, err := c.FindDatabaseAccess(ctx, edit.Database)
	if err == nil {
		access, err = c.WithTables(ctx, access, edit.After)
	}
	if err != nil {
		return PolicyChange{}, err
	}
	wanted := access.wanted(edit)
	change := access.change(wanted)
	change.IdleExceptions, change.AstrayExceptions = access.reviewExceptions(edit)
	err = cmp.Or(access.checkOwnAccess(wanted, change.lost), c.checkLiftsNoRestriction(ctx, access, change.added))
	if err != nil {
		return change, err
	}
	return change, c.checkUncoversNoPattern(ctx, access, wanted, edit.Spares)
}

// SetPolicy sends only the difference, grants first. It returns the accounts that anything was revoked from.
func (c *Client) SetPolicy(ctx context.Context, edit PolicyEdit) (losers []Account, err error) {
	for range revokeAttempts {
		var change PolicyChange
		if change, err = c.PlanPolicy(ctx, edit); err != nil || len(change.statements) == 0 {
			return losers, err
		}
		losers = append(losers, client.Without(change.lost.grantees(), losers)...)
		err = c.sendPolicy(ctx, edit, slices.Concat(change.added.grantees(), change.lost.grantees()))
		if !hasCode(err, codeNoSuchGrant, codeNoSuchTableGrant, codeNoSuchRoutineGrant) {
			return losers, err
		}
	}
	return losers, restate(err, nil,
		"If the account was deleted from its table by hand, DROP USER removes what is left of it.")
}

// sendPolicy plans again once the accounts are locked, since a single grant of theirs may be on its way out.
func (c *Client) sendPolicy(ctx context.Context, edit PolicyEdit, accounts []Account) error {
	for i, account := range accounts {
		accounts[i] = c.Server().stored(account)
	}
	slices.SortFunc(accounts, compareAccounts)
	for _, account := range slices.Compact(accounts) {
		unlock, err := c.lockAccount(ctx, account)
		if err != nil {
			return err
		}
		defer unlock()
	}
	change, err := c.PlanPolicy(ctx, edit)
	if err == nil {
		err = c.checkGranteesExist(ctx, change.added.grantees())
	}
	if err != nil {
		return err
	}
	return c.execMany(ctx, change.statements)
}

// checkGranteesExist comes before any write. MariaDB would take a user of that name for a missing role.
func (c *Client) checkGranteesExist(ctx context.Context, grantees []Account) error {
	if len(grantees) == 0 {
		return nil
	}
	server := c.Server()
	accounts, err := c.accountLogins(ctx, "User IN "+namesOf(grantees))
	if err != nil {
		return err
	}
	for _, grantee := range grantees {
		if _, exists := accounts[server.stored(grantee)]; !exists && !server.isPublic(grantee) {
			return client.Errorf(nil, "%s does not exist", grantee).
				WithRemedy("Create it first. If this configuration does, refer to its resource.")
		}
	}
	return nil
}

// Remaining says in words what an edit would still have to revoke.
func (a DatabaseAccess) Remaining(edit PolicyEdit) []string {
	return a.change(a.wanted(edit)).Revoked
}

// wanted returns all that is to be granted after an edit.
func (a DatabaseAccess) wanted(edit PolicyEdit) holdings {
	server := a.held.server
	wanted, before := server.expandPolicy(edit.After, a.tables), server.expandPolicy(edit.Before, a.grantedTables())
	leftAlone := a.own
	if edit.Spares != nil {
		leftAlone = a.held
	}
	for _, held := range leftAlone.all {
		if edit.Spares == nil || !edit.Spares(held.grantee, held.object.In(a.Database)) {
			held.privileges = held.privileges.Without(before.of(held.grantee, held.object.escaped()))
		}
		wanted.add(held.grantee, held.object, held.privileges)
	}
	return wanted
}

func (a DatabaseAccess) change(wanted holdings) PolicyChange {
	server := a.held.server
	change := PolicyChange{added: wanted.without(a.held), lost: server.newHoldings()}
	interrupted := server.newHoldings()
	// The unescaped name goes before the exact one, which may be hiding it.
	var grants, revokesOfUnescaped, revokes statementBatch
	for _, added := range change.added.sorted() {
		grants.add(accountStatement{grant: a.grantClause(added.object, added.privileges)}, added.grantee)
	}
	for _, revoked := range a.held.without(wanted).sorted() {
		// Revoking on a table also revokes on its columns.
		takenAlong := func(privilege Privilege) bool {
			return privilege.Column != "" && revoked.privileges.Contains(Privilege{Name: privilege.Name})
		}
		kept := wanted.of(revoked.grantee, revoked.object.escaped())
		change.lost.add(revoked.grantee, revoked.object, revoked.privileges.Without(kept))
		named := revoked.privileges.Without(revoked.privileges.where(takenAlong))
		statement := accountStatement{
			revoke: a.grantClause(revoked.object, named), onPackage: strings.HasPrefix(string(revoked.object.Kind), "PACKAGE"),
		}
		if again := kept.where(takenAlong); len(again) > 0 {
			statement.grant = a.grantClause(revoked.object, again)
			interrupted.add(revoked.grantee, revoked.object, again)
		}
		if revoked.object.Kind == kindUnescaped {
			revokesOfUnescaped.add(statement, revoked.grantee)
		} else {
			revokes.add(statement, revoked.grantee)
		}
	}
	for _, pattern := range a.patterns {
		if hidden := a.hiddenBy(wanted, pattern); len(hidden) > 0 {
			change.Hidden = append(change.Hidden,
				fmt.Sprintf("%s has %s on the pattern %s", pattern.grantee, hidden, identifier(pattern.database)))
		}
	}
	change.Revoked, change.Interrupted = change.lost.words("has"), interrupted.words("has")
	change.statements = slices.Concat(grants.statements(), revokesOfUnescaped.statements(), revokes.statements())
	return change
}

func (a DatabaseAccess) grantClause(object Object, privileges Privileges) string {
	on := string(object.Kind) + " " + identifier(a.Database) + "." + identifier(object.Name)
	switch {
	case object == wholeDatabase && !a.literalNames:
		on = identifier(escapePattern(a.Database)) + ".*"
	case object.escaped() == wholeDatabase:
		on = identifier(cmp.Or(object.Name, a.Database)) + ".*"
	}
	return privileges.clause() + " ON " + on
}

// onDatabase returns what an account has on the whole database, under any spelling of its name.
func (h holdings) onDatabase(grantee Account) Privileges {
	privileges, stored := h.of(grantee, wholeDatabase), h.server.stored(grantee)
	for key, held := range h.all {
		if key.object.Kind == kindUnescaped && key.grantee == stored {
			privileges = slices.Concat(privileges, held.privileges)
		}
	}
	return privileges
}

// hiddenBy returns what a pattern stops giving, when its grantee gets a first grant on the database itself.
func (a DatabaseAccess) hiddenBy(wanted holdings, pattern granted) Privileges {
	after := wanted.onDatabase(pattern.grantee)
	if len(after) == 0 || len(a.held.onDatabase(pattern.grantee)) > 0 {
		return nil
	}
	return pattern.privileges.Without(after)
}

// checkOwnAccess lets the client lose only what its login holds on the whole server.
func (a DatabaseAccess) checkOwnAccess(wanted, lost holdings) error {
	losses := lost.sorted()
	for _, pattern := range a.patterns {
		losses = append(losses, holding{pattern.grantee, wholeDatabase, a.hiddenBy(wanted, pattern)})
	}
	for _, loss := range losses {
		if lost := beyond(a.loginGlobal, loss.privileges); len(lost) > 0 && a.held.server.actsAs(loss.grantee) {
			return ownAccessError(fmt.Sprintf("losing %s on %s", lost, loss.object), loss.grantee)
		}
	}
	return nil
}

func (c *Client) checkLiftsNoRestriction(ctx context.Context, access DatabaseAccess, added holdings) error {
	if !access.literalNames || len(added.all) == 0 {
		return nil
	}
	restricted, err := client.Collect(c.ListRestrictions(ctx))
	for _, restrictions := range restricted {
		if gained := added.of(restrictions.Account, wholeDatabase); len(gained) > 0 && err == nil {
			err = c.checkRestrictions(ctx, restrictions.Account, c.Server().FoldName(access.Database), gained)
		}
	}
	return err
}

// checkUncoversNoPattern refuses to take an account's last grant on the database if a wider one would apply instead,
// unless that one is spared.
func (c *Client) checkUncoversNoPattern(
	ctx context.Context, access DatabaseAccess, wanted holdings, spares func(Account, Target) bool,
) error {
	for _, pattern := range access.patterns {
		removed := access.held.onDatabase(pattern.grantee)
		if len(removed) == 0 || len(wanted.onDatabase(pattern.grantee)) > 0 ||
			spares != nil && spares(pattern.grantee, Target{Pattern: pattern.database}) {
			continue
		}
		global, err := c.FindGrant(ctx, pattern.grantee, Target{Database: AllDatabases})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if gained := beyond(global, pattern.privileges.Without(removed)); len(gained) > 0 {
			return client.Errorf(ErrWidensAccess, "the grant of the %s on the database hides its grant on the pattern %s, "+
				"which would take its place and add %s", pattern.grantee, identifier(pattern.database), gained).
				WithRemedy("Revoke the grant on the pattern first. If it is meant to apply, first declare what it adds.")
		}
	}
	return nil
}
