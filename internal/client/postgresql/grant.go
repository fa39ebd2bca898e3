package postgresql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// edit is a grant or a revocation of one privilege on one cell.
type edit struct {
	cell
	action
	privilege string
}

// action is what edits must share to go in one statement.
type action struct {
	kind editKind
	// grantor made the entry to revoke. Only its grantor's REVOKE touches an entry.
	grantor   string
	assumable bool
}

// editKind is in the order of the statements.
type editKind int

const (
	revokePrivilege editKind = iota
	revokeOption
	grantPrivilege
	grantWithOption
)

// grantPlan is the way from some rights to others.
type grantPlan struct {
	GrantTarget
	edits  []edit
	spares func(Right) bool
	// taken has the privileges on columns that are revoked, or lose their grant option.
	taken map[columnPrivilege]editKind
	// stuck describes what should go but was granted by a role that the client cannot act for.
	stuck []string
}

// columnPrivilege is what one grantor gave on one column.
type columnPrivilege struct {
	cell
	privilege, grantor string
}

// ApplyGrant makes a role hold what a grant says, and takes away what only the
// previous form of the grant gave, if there is one. A privilege that stays is never touched.
func (c *Client) ApplyGrant(ctx context.Context, previous *Grant, grant Grant) error {
	unlock, err := c.lockGrantee(ctx, grant.GrantTarget)
	if err != nil {
		return err
	}
	defer unlock()
	plan, err := c.planGrant(ctx, previous, grant)
	if err != nil {
		return err
	}
	if len(plan.stuck) > 0 {
		return client.Errorf(client.ErrPermission, "the provider's role cannot act for the grantor of %s",
			abridge(plan.stuck)).
			WithRemedy(
				"Have that role revoke it, or list the privilege, or set exclusive = false to leave other privileges alone.")
	}
	return c.carryOut(ctx, plan)
}

// FindLosses describes what ApplyGrant would take away that the previous form of the grant did not give.
func (c *Client) FindLosses(ctx context.Context, previous *Grant, grant Grant) (string, error) {
	plan, err := c.planGrant(ctx, nil, grant)
	if err != nil {
		return "", err
	}
	var given []string
	if previous != nil {
		if given, err = grant.ObjectType.expand(previous.Privileges, grant.ObjectType.Privileges()); err != nil {
			return "", err
		}
	}
	given = append(given, grant.builtInPrivileges()...)
	var losses []string
	for _, edit := range plan.edits {
		if edit.kind <= revokeOption && !slices.Contains(given, edit.privilege) {
			losses = append(losses, plan.describe(edit))
		}
	}
	return abridge(append(losses, plan.stuck...)), nil
}

// builtInPrivileges returns those that the role has on a new database's objects before anybody grants them.
func (t GrantTarget) builtInPrivileges() []string {
	switch {
	case t.Role != Public:
		return nil
	case t.ObjectType == ObjectSchema && t.Schema == "public":
		return t.ObjectType.Privileges()
	}
	return t.ObjectType.PublicPrivileges()
}

// RevokeGrant takes away the privileges that a grant lists, other than an owner's own and
// those from a grantor that the client cannot act for. CheckRevoked names the latter.
func (c *Client) RevokeGrant(ctx context.Context, grant Grant) error {
	if len(grant.Privileges) == 0 {
		return nil
	}
	unlock, err := c.lockGrantee(ctx, grant.GrantTarget)
	if err != nil {
		return err
	}
	defer unlock()
	rights, err := c.readRights(ctx, grant.GrantTarget)
	if err != nil {
		return err
	}
	return c.carryOut(ctx, rights.revocation(grant))
}

// CheckRevoked fails if the rights still have what RevokeGrant should have taken.
func (c *Client) CheckRevoked(rights Rights, grant Grant) error {
	if grant.ObjectType == ObjectDatabase && c.IsOwnRole(grant.Role) {
		// keepConnect may have given it again.
		grant.Privileges = client.Without(grant.ExpandedPrivileges(), []string{privilegeConnect})
	}
	plan := rights.revocation(grant)
	remaining := plan.stuck
	for _, edit := range plan.edits {
		if edit.kind <= revokeOption {
			remaining = append(remaining, plan.describeWithGrantor(edit))
		}
	}
	if len(remaining) == 0 {
		return nil
	}
	return client.Errorf(nil, "role %q still has %s", grant.Role, abridge(remaining)).WithRemedy(grantorRemedy)
}

const grantorRemedy = "Have that grantor revoke it. To leave it on the server, apply skip_destroy = true first."

func (r Rights) revocation(grant Grant) grantPlan {
	plan, listed := grantPlan{GrantTarget: grant.GrantTarget, spares: grant.Spares}, grant.ExpandedPrivileges()
	cells, _ := r.cells()
	for _, cell := range cells {
		plan.take(cell, listed, nil)
	}
	return plan
}

// lockGrantee keeps a role's rights in a schema as they were read until they are
// written. A revocation on a table must know of every grant on its columns.
func (c *Client) lockGrantee(ctx context.Context, target GrantTarget) (unlock func(), err error) {
	return c.grantees.Lock(ctx, quoteIdentifier(target.Database, target.Schema, target.Role))
}

func (c *Client) planGrant(ctx context.Context, previous *Grant, grant Grant) (grantPlan, error) {
	plan := grantPlan{GrantTarget: grant.GrantTarget, spares: grant.Spares}
	wanted, err := grant.ObjectType.expand(grant.Privileges, c.allPrivileges(grant.ObjectType))
	if err != nil {
		return plan, err
	}
	if grant.ObjectType == ObjectDatabase && grant.Exclusive && c.IsOwnRole(grant.Role) &&
		!slices.Contains(wanted, privilegeConnect) {
		return plan, client.Lockout("this would lock the provider out: it would take CONNECT from its role %q", grant.Role).
			WithRemedy("Add CONNECT to privileges, or set exclusive = false.")
	}
	before := Grant{GrantTarget: grant.GrantTarget}
	if previous != nil {
		before = *previous
	}
	given, err := grant.ObjectType.expand(before.Privileges, grant.ObjectType.Privileges())
	if err != nil {
		return plan, err
	}

	both := grant.GrantTarget
	if both.Objects = slices.Concat(before.Objects, grant.Objects); len(before.Objects) == 0 || len(grant.Objects) == 0 {
		both.Objects = nil
	}
	rights, err := c.readRights(ctx, both)
	if err != nil {
		return plan, err
	}
	rights.GrantTarget = before.GrantTarget
	oldCells, _ := rights.cells()
	rights.GrantTarget = grant.GrantTarget
	newCells, missing := rights.cells()
	if len(missing) > 0 {
		return plan, missingObjects(missing)
	}
	plan.move(oldCells, newCells, given, wanted, before, grant)
	return plan, nil
}

func (p *grantPlan) move(oldCells, newCells []cell, given, wanted []string, before, grant Grant) {
	left := map[cell]bool{}
	for _, cell := range oldCells {
		left[cell] = true
	}
	for _, cell := range newCells {
		var unwanted, unwantedOptions []string
		switch {
		case grant.Exclusive:
			unwanted, unwantedOptions = p.ObjectType.Privileges(), wanted
		case left[cell] && before.WithGrantOption:
			unwanted, unwantedOptions = given, given
		case left[cell]:
			unwanted = given
		}
		if grant.WithGrantOption {
			unwantedOptions = nil
		}
		unwanted = client.Without(unwanted, wanted)
		if grant.Exclusive && p.ObjectType == ObjectTable {
			p.takeFromColumns(cell.object, unwanted, unwantedOptions)
		}
		p.take(cell, unwanted, unwantedOptions)
		p.give(cell, wanted, grant.WithGrantOption)
		delete(left, cell)
	}
	for _, cell := range oldCells {
		if left[cell] {
			p.take(cell, given, nil)
		}
	}
}

func (p *grantPlan) give(cell cell, privileges []string, withOption bool) {
	held, grantable := cell.held(p.Role)
	kind := grantPrivilege
	if withOption && cell.object.Owner != p.Role {
		kind, held = grantWithOption, grantable
	}
	for _, privilege := range client.Without(privileges, held) {
		p.edits = append(p.edits, edit{cell, action{kind: kind}, privilege})
	}
}

// takeFromColumns is take for each column of a table. It goes before take for the table itself.
func (p *grantPlan) takeFromColumns(table *securable, privileges, options []string) {
	var columns []string
	for _, entry := range table.entriesOf(p.Role) {
		columns = append(columns, entry.Column)
	}
	first := len(p.edits)
	for _, column := range present(sortedSet(columns)...) {
		p.take(cell{table, column}, privileges, options)
	}
	p.taken = map[columnPrivilege]editKind{}
	for _, e := range p.edits[first:] {
		p.taken[columnPrivilege{e.cell, e.privilege, e.grantor}] = e.kind
	}
}

// take revokes some privileges, and the grant option of others, apart from what it spares.
func (p *grantPlan) take(from cell, privileges, options []string) {
	if from.object.Owner == p.Role {
		return
	}
	for _, entry := range from.object.entriesOf(p.Role) {
		revocation := edit{from, action{revokePrivilege, entry.Grantor, entry.Assumable}, entry.Privilege}
		unwanted := slices.Contains(privileges, entry.Privilege)
		spared := func(option bool) bool {
			right := Right{from.object.kind(p.ObjectType), from.object.label(p.ObjectType), from.column, entry.Privilege, option}
			if from.column != "" {
				right.ObjectType = ObjectColumn
			}
			return p.spares != nil && p.spares(right)
		}
		switch {
		case entry.Column != from.column:
			continue
		case unwanted && !spared(false):
		case entry.Grantable && (unwanted || slices.Contains(options, entry.Privilege)) && !spared(true):
			revocation.kind = revokeOption
		default:
			continue
		}
		if !entry.Revocable {
			p.stuck = append(p.stuck, p.describeWithGrantor(revocation))
			continue
		}
		p.edits = append(p.edits, revocation)
		p.keepColumns(revocation)
	}
}

// keepColumns grants again what a revocation on a table takes from its columns as well.
func (p *grantPlan) keepColumns(revocation edit) {
	for _, entry := range revocation.object.entriesOf(p.Role) {
		column := cell{revocation.object, entry.Column}
		loss, taken := p.taken[columnPrivilege{column, entry.Privilege, entry.Grantor}]
		if revocation.column != "" || entry.Column == "" || entry.Privilege != revocation.privilege ||
			entry.Grantor != revocation.grantor || taken && loss == revokePrivilege {
			continue
		}
		kind := grantPrivilege
		if entry.Grantable && !taken {
			kind = grantWithOption
		}
		p.edits = append(p.edits, edit{column, action{kind: kind}, entry.Privilege})
	}
}

func (p *grantPlan) describe(e edit) string {
	text := e.privilege + " on " + e.object.label(p.ObjectType)
	if e.column != "" {
		text += "." + e.column
	}
	if e.kind == revokeOption {
		return "the grant option of " + text
	}
	return text
}

func (p *grantPlan) describeWithGrantor(e edit) string {
	return fmt.Sprintf("%s (granted by %q)", p.describe(e), e.grantor)
}

// abridge joins the first few items, and counts the rest.
func abridge(items []string) string {
	const shown = 8
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
