package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	passedOnTimeout = 10 * time.Second
	// shownRevocations keeps the advice short for a role that has passed on a whole schema.
	shownRevocations = 20
)

// ErrPassedOn means that a role cannot lose a right, because it has given that to others.
var ErrPassedOn = errors.New("passed on")

// PassedOn is what a role has given others through a grant option or an ADMIN option.
type PassedOn struct {
	Role string
	// database is where the revocations must run, if that matters.
	database string
	rights   []passedRight
}

type passedRight struct {
	Description, Revocation string
	// unguarded marks a column's privilege that was given through the grant option on its table.
	unguarded bool
}

// IsEmpty reports whether nothing stands in the way.
func (p PassedOn) IsEmpty() bool { return len(p.rights) == 0 }

// Without leaves out what the role may go on giving.
func (p PassedOn) Without(kept PassedOn) PassedOn {
	p.rights = client.Without(p.rights, kept.rights)
	return p
}

func (p PassedOn) String() string {
	descriptions := make([]string, len(p.rights))
	for i, right := range p.rights {
		descriptions[i] = right.Description
	}
	return abridge(descriptions)
}

// Remedy ends with the statements that clear the way. Nobody else's REVOKE touches what the role granted.
func (p PassedOn) Remedy() string {
	statements := []string{"BEGIN;", "SET LOCAL ROLE " + quoteIdentifier(p.Role) + ";"}
	for _, right := range p.rights[:min(len(p.rights), shownRevocations)] {
		statements = append(statements, right.Revocation+" CASCADE;")
	}
	if others := len(p.rights) - shownRevocations; others > 0 {
		statements = append(statements, fmt.Sprintf("-- Do the same for %d more.", others))
	}
	return fmt.Sprintf("First run GRANT yourself for those who should keep it, also for any to whom they passed it on in turn. "+
		"Then run this%s, as a superuser or as a role that you have granted %q to:\n\n  %s\n  COMMIT;",
		when(p.database != "", " in "+describe("database", p.database)), p.Role, strings.Join(statements, "\n  "))
}

// explain says what was behind a revocation's failure, unless that has gone meanwhile.
func (p PassedOn) explain(failure error) error {
	if p.IsEmpty() {
		return failure
	}
	return client.Errorf(ErrPassedOn, "role %q has passed on %s", p.Role, p).WithRemedy("%s", p.Remedy())
}

// whilePassedOn repeats a revocation that the server refuses because the role has passed the right on.
// The same apply may be about to take it from those who got it, and nothing orders the two.
func (c *Client) whilePassedOn(ctx context.Context, revoke func() error) error {
	isBlocked := func(err error) bool { return hasCode(err, codeDependentObjects) || errors.Is(err, ErrPassedOn) }
	return client.Retry(ctx, c.log, passedOnTimeout, isBlocked, revoke)
}

// FindPassedOn returns what a grant's role has given others of the grant's privileges, which blocks RevokeGrant.
func (c *Client) FindPassedOn(ctx context.Context, grant Grant) (PassedOn, error) {
	given := PassedOn{Role: grant.Role, database: grant.session()}
	if !grant.WithGrantOption {
		return given, nil
	}
	found, err := c.readScope(ctx, grant.GrantTarget, nil, sortedSet(grant.candidates()))
	if err != nil {
		return given, err
	}
	cells, _ := Rights{GrantTarget: grant.GrantTarget, scopeRights: found}.cells()
	for _, cell := range cells {
		given.rights = append(given.rights, grant.passedOn(cell, grant.ExpandedPrivileges()...)...)
	}
	return given, nil
}

// findInTheWay looks at the objects again, since a plan is made from the role's own entries alone.
func (c *Client) findInTheWay(ctx context.Context, plan grantPlan) (PassedOn, error) {
	names := make([]string, len(plan.edits))
	for i, e := range plan.edits {
		names[i] = e.object.Name
	}
	found, err := c.readScope(ctx, plan.GrantTarget, nil, sortedSet(names))
	objects := map[string]*securable{}
	for i := range found.objects {
		objects[found.objects[i].reference(plan.ObjectType)] = &found.objects[i]
	}
	given := PassedOn{Role: plan.Role, database: plan.session()}
	for _, e := range plan.edits {
		if object := objects[e.object.reference(plan.ObjectType)]; object != nil && e.kind <= revokeOption {
			given.rights = append(given.rights, plan.passedOn(cell{object, e.column}, e.privilege)...)
		}
	}
	given.rights = slices.Compact(given.rights)
	return given, err
}

func (c *Client) explainPassedOn(ctx context.Context, plan grantPlan, failure error) error {
	given, err := c.findInTheWay(ctx, plan)
	return cmp.Or(err, given.explain(failure))
}

// awaitColumnsReturned does what the server does not when a table's grant option goes. What the role gave on columns
// would stay, where nobody can revoke it and no dump can restore it.
func (c *Client) awaitColumnsReturned(ctx context.Context, plan grantPlan) error {
	if plan.ObjectType != ObjectTable || !slices.ContainsFunc(plan.edits, func(e edit) bool {
		_, grantable := e.held(plan.Role)
		return e.kind <= revokeOption && slices.Contains(grantable, e.privilege)
	}) {
		return nil
	}
	return c.whilePassedOn(ctx, func() error {
		given, err := c.findInTheWay(ctx, plan)
		if err != nil || !slices.ContainsFunc(given.rights, func(right passedRight) bool { return right.unguarded }) {
			return err
		}
		return given.explain(nil)
	})
}

func (t GrantTarget) passedOn(from cell, privileges ...string) []passedRight {
	var rights []passedRight
	for _, entry := range from.object.Entries {
		if entry.Grantor != t.Role || entry.Grantor == from.object.Owner || !slices.Contains(privileges, entry.Privilege) {
			continue
		}
		given := cell{from.object, entry.Column}
		unguarded := from.column == "" && given != from && !slices.ContainsFunc(from.object.entriesOf(t.Role), func(own aclEntry) bool {
			return own.Grantable && own.Column == entry.Column && own.Privilege == entry.Privilege
		})
		if given != from && !unguarded {
			continue
		}
		plan := grantPlan{GrantTarget: t}
		rights = append(rights, passedRight{
			Description: fmt.Sprintf("%s to %q", plan.describe(edit{cell: given, privilege: entry.Privilege}), entry.Grantee),
			Revocation: revokePrivilege.statement(entry.Privilege+when(given.column != "", " ("+quoteIdentifier(given.column)+")"),
				t.ObjectType.keyword()+" "+from.object.reference(t.ObjectType), entry.Grantee),
			unguarded: unguarded,
		})
	}
	return rights
}

// FindMembershipsPassedOn returns the grants of some roles that a member has made, which block RevokeMembership.
// A role's creator keeps its ADMIN option, so nothing blocks the end of its other membership.
func (c *Client) FindMembershipsPassedOn(ctx context.Context, member string, grantedRoles ...string) (PassedOn, error) {
	return c.findMembershipsPassedOn(ctx, member, grantedRoles, `(
		SELECT bool_and(`+c.statedMembership()+`) FROM pg_auth_members m
		WHERE m.roleid = given.roleid AND m.member = r.oid AND m.admin_option)`)
}

func (c *Client) explainMembershipsPassedOn(ctx context.Context, member string, grantedRoles []string, failure error) error {
	given, err := c.findMembershipsPassedOn(ctx, member, grantedRoles, "true")
	return cmp.Or(err, given.explain(failure))
}

func (c *Client) findMembershipsPassedOn(ctx context.Context, member string, grantedRoles []string, condition string) (PassedOn, error) {
	if !c.atLeast(version16) {
		return PassedOn{}, nil
	}
	rights, err := client.Collect(list(ctx, c, "", pgx.RowToStructByPos[passedRight], `
		SELECT format('the membership in %s to %s', given.roleid::regrole, given.member::regrole),
			format('REVOKE %s FROM %s GRANTED BY %s', given.roleid::regrole, given.member::regrole, given.grantor::regrole)
		FROM pg_auth_members given JOIN pg_roles r ON r.oid = given.grantor
		WHERE r.rolname = $1 AND pg_get_userbyid(given.roleid) = ANY ($2::text[]) AND `+condition+`
		ORDER BY 1`, member, grantedRoles))
	return PassedOn{Role: member, rights: rights}, err
}
