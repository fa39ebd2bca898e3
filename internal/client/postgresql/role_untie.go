package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The steps that free a role for its drop.

// takeOverMemberships grants again, as the client, the memberships that a role granted. From PostgreSQL 16 they
// would go with it.
func (c *Client) takeOverMemberships(ctx context.Context, name string, ties roleTies) error {
	if !c.atLeast(version16) || !slices.Contains(ties.Databases, "") {
		return nil
	}
	// given has the options of the role's grant, and kept those of the other grantors'.
	const options = `
		SELECT roleid, member, bool_or(admin_option) AS admin, bool_or(inherit_option) AS inherit, bool_or(set_option) AS "set"
		FROM pg_auth_members WHERE (pg_get_userbyid(grantor) = $1) = `
	unmatched := list(ctx, c, "", pgx.RowTo[string], `
		SELECT format('GRANT %s TO %s WITH ADMIN %s, INHERIT %s, SET %s', roleid::regrole, member::regrole,
			(given.admin OR kept.admin IS TRUE)::text, (given.inherit OR kept.inherit IS TRUE)::text,
			(given."set" OR kept."set" IS TRUE)::text)
		FROM (`+options+`true GROUP BY 1, 2) given LEFT JOIN (`+options+`false GROUP BY 1, 2) kept USING (roleid, member)
		WHERE pg_get_userbyid(member) <> $1
			AND (kept.admin >= given.admin AND kept.inherit >= given.inherit AND kept."set" >= given."set") IS NOT TRUE
		ORDER BY 1`, name)
	grants, err := client.Collect(unmatched)
	if err != nil || len(grants) == 0 {
		return err
	}
	if err := c.apply(ctx, change{statements: grants}); err != nil && !hasCode(err, codeInsufficientPrivilege) {
		return err
	}
	// The server may also have recorded that very role as the grantor again, if the client has its privileges.
	if grants, err = client.Collect(unmatched); err != nil || len(grants) == 0 {
		return err
	}
	return client.Errorf(client.ErrPermission, "role %q granted memberships that would go with it, "+
		"and the provider's role cannot grant them itself", name).
		WithRemedy("Have a superuser run this:\n\n  %s;", strings.Join(grants, ";\n  "))
}

// reassignOwned hands what a role owns to heir, or if that is empty to the heirs that some databases have.
func (c *Client) reassignOwned(ctx context.Context, name, heir string, ties roleTies) error {
	for _, place := range ties.places {
		heir := cmp.Or(heir, place.heir)
		if heir == "" || !slices.ContainsFunc(place.objects, func(object tiedObject) bool { return object.Owned }) {
			continue
		}
		if err := c.untie(ctx, place, change{
			borrow:     []roleSet{roleNamed(name), roleNamed(heir), currentDatabaseOwner, ownersOfWhatItUses(name)},
			statements: []string{"REASSIGN OWNED BY " + quoteIdentifier(name) + " TO " + quoteIdentifier(heir)},
		}); err != nil {
			return err
		}
	}
	return nil
}

func ownersOfWhatItUses(name string) roleSet {
	return roleSet(`
		SELECT owner.refobjid FROM pg_shdepend used JOIN pg_shdepend owner USING (dbid, classid, objid)
		WHERE used.refobjid IN (` + string(roleNamed(name)) + `) AND owner.deptype = 'o'
			AND dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))`)
}

// revokeHoldings takes from a role that owns nothing all that it still has. DROP OWNED alone would leave what
// a third role granted, and take along what this one passed on, also on objects outside its own database.
func (c *Client) revokeHoldings(ctx context.Context, name string, ties roleTies, revoked func(...string)) error {
	for _, place := range ties.places {
		if err := c.untie(ctx, place, c.privilegeRevocation(name, place.privileges)); err != nil {
			return err
		}
		if revoked != nil {
			revoked(place.holdings(name)...)
		}
	}
	for _, place := range ties.places {
		if err := c.untie(ctx, place, change{
			borrow: []roleSet{roleNamed(name), currentDatabaseOwner, ownersOfWhatItUses(name)},
			// DROP OWNED would destroy a table that the role has made meanwhile.
			statements: []string{doBlock(`BEGIN
				IF EXISTS (
					SELECT FROM pg_shdepend
					WHERE refobjid IN (` + string(roleNamed(name)) + `) AND deptype = 'o'
						AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
						AND classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass)
				) THEN
					RAISE serialization_failure USING MESSAGE = 'the role has come to own objects while it was being dropped';
				END IF;
			END`), "DROP OWNED BY " + quoteIdentifier(name)},
		}); err != nil {
			return err
		}
	}
	return nil
}

// privilegeRevocation first has each object's owner grant what the role passed on, so that nobody else loses anything.
func (c *Client) privilegeRevocation(name string, privileges []tiedPrivileges) change {
	var regrants, withdrawals, revocations []string
	borrowed := map[roleSet]bool{}
	as := func(role string, assumable bool, statement string) []string {
		borrowed[roleNamed(role)] = true
		return []string{c.setRole(when(assumable, role)), statement}
	}
	for _, p := range privileges {
		borrowed[schemaOwner(p.Schema)] = true
		revoke := revokePrivilege.statement(p.Privileges, p.Object, p.Grantee) + " CASCADE"
		if p.Grantee == name {
			revocations = append(revocations, as(p.Grantor, p.AsGrantor, revoke)...)
			continue
		}
		kind := grantPrivilege
		if p.Grantable {
			kind = grantWithOption
		}
		regrants = append(regrants, as(p.Owner, p.AsOwner, kind.statement(p.Privileges, p.Object, p.Grantee))...)
		if p.AsGrantor {
			// CASCADE does not reach from a table's grant option to what was given on its columns.
			withdrawals = append(withdrawals, as(name, true, revoke)...)
		}
	}
	return change{borrow: slices.Sorted(maps.Keys(borrowed)), statements: slices.Concat(regrants, withdrawals, revocations)}
}

// untie carries out a change in a database that may be dropped at the same moment.
func (c *Client) untie(ctx context.Context, place tiesInDatabase, change change) error {
	change.database, change.long, change.locks = place.database, true, []string{"dropped roles"}
	switch err := c.apply(ctx, change); {
	case hasCode(err, codeUndefinedTable, codeUndefinedFunction, codeUndefinedObject, codeInvalidSchemaName,
		codeUndefinedColumn, codeInvalidCatalogName):
		return client.Errorf(client.ErrBusy, "an object was dropped meanwhile: %v", err)
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("in database %q: %w", cmp.Or(place.database, c.database), err)
	}
	return nil
}
