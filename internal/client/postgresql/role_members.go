package postgresql

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MemberList is all the members that a role should have.
type MemberList struct {
	Role string
	// Admins are members too, and may grant the role.
	Members, Admins []string
	// LeftAlone is optional. It picks further members that may stay unlisted.
	LeftAlone func(RoleMember) bool
}

// All returns the members and the admins, sorted.
func (l MemberList) All() []string { return sortedSet(slices.Concat(l.Members, l.Admins)) }

// RoleMembers is the members that a role has.
type RoleMembers struct {
	Role string
	// Members has an element for each member and grantor, in order of name.
	Members []RoleMember
}

// RoleMember is what one grantor gave one member.
type RoleMember struct {
	Name, Grantor       string
	Admin, Inherit, Set bool
	// Expires says that the member has an expiry, and Inherits that it inherits by default.
	Expires, Inherits bool
	// Own says that the client is this member, or administers the role through it.
	Own bool
	// Revocable says that the client can act for the grantor.
	Revocable bool
}

func (m RoleMember) canUse() bool { return m.Set || m.Inherit }

// FindRoleMembers returns the members of a role, which may have none.
func (c *Client) FindRoleMembers(ctx context.Context, role string) (RoleMembers, error) {
	return client.First(c.roleMembers(ctx, "false", "g.rolname = $1", role), describe("role", role))
}

// ListRoleMembers lists the members of every role.
func (c *Client) ListRoleMembers(ctx context.Context) client.Listing[RoleMembers] {
	return c.roleMembers(ctx, "false", "true")
}

// roleMembers leaves out what the server's own roles are to each other. Only a write needs to know what is revocable.
func (c *Client) roleMembers(ctx context.Context, revocable, condition string, args ...any) client.Listing[RoleMembers] {
	inherit, set := c.membershipOptions("r")
	own := "r.rolname IN (session_user, current_user)"
	if !c.known().superuser {
		own += " OR m.admin_option AND pg_has_role(r.oid, 'USAGE')"
	}
	return list(ctx, c, "", pgx.RowToStructByPos[RoleMembers], `
		SELECT g.rolname, (
			SELECT json_agg(json_build_object('Name', r.rolname, 'Grantor', pg_get_userbyid(m.grantor),
				'Admin', m.admin_option, 'Inherit', `+inherit+`, 'Set', `+set+`, 'Inherits', r.rolinherit,
				'Expires', isfinite(r.rolvaliduntil), 'Own', `+own+`, 'Revocable', `+revocable+`) ORDER BY r.rolname, m.grantor)
			FROM pg_auth_members m JOIN pg_roles r ON r.oid = m.member
			WHERE m.roleid = g.oid AND NOT (starts_with(g.rolname, 'pg_') AND starts_with(r.rolname, 'pg_')))
		FROM pg_roles g WHERE `+condition+` ORDER BY g.rolname`, args...)
}

// membershipOptions returns the INHERIT and SET options of a row m of pg_auth_members, given its member's row of pg_roles.
func (c *Client) membershipOptions(member string) (inherit, set string) {
	if c.atLeast(version16) {
		return "m.inherit_option", "m.set_option"
	}
	return member + ".rolinherit", "true"
}

// List returns the list that describes the role as it is. exact is false if a member has options that a list cannot say.
func (m RoleMembers) List(leftAlone func(RoleMember) bool) (list MemberList, exact bool) {
	list, exact = MemberList{Role: m.Role, LeftAlone: leftAlone}, true
	for _, member := range m.Members {
		if list.spares(member) {
			continue
		}
		exact = exact && member.Set && member.Inherit == member.Inherits
		switch {
		case !member.canUse():
			// Listing it would give it the role's privileges, which it does not have.
		case member.Admin:
			list.Admins = append(list.Admins, member.Name)
		default:
			list.Members = append(list.Members, member.Name)
		}
	}
	list.Members, list.Admins = sortedSet(client.Without(list.Members, list.Admins)), sortedSet(list.Admins)
	return list, exact
}

func (l MemberList) spares(member RoleMember) bool {
	return member.Own || l.LeftAlone != nil && l.LeftAlone(member)
}

// Compare describes what the role's members have that a list does not give, and the reverse.
func (m RoleMembers) Compare(list MemberList) (extra, lacking []string) {
	edits := m.editsTo(list, nil)
	for _, member := range edits.remove {
		if member.canUse() || !member.Admin {
			extra = append(extra, member.Name+" is a member of "+m.Role)
		} else {
			extra = append(extra, member.Name+" may grant "+m.Role)
		}
	}
	for _, member := range edits.demote {
		extra = append(extra, member.Name+" may grant "+m.Role)
	}
	for _, name := range m.lacking(list) {
		switch {
		case !slices.ContainsFunc(m.Members, func(member RoleMember) bool { return member.Name == name }):
			lacking = append(lacking, name+" is not a member of "+m.Role)
		case !slices.ContainsFunc(m.Members, func(member RoleMember) bool { return member.Name == name && member.canUse() }):
			lacking = append(lacking, name+" has neither INHERIT nor SET on "+m.Role+", so cannot use it")
		default:
			lacking = append(lacking, name+" may not grant "+m.Role)
		}
	}
	return sortedSet(extra), lacking
}

// lacking returns those of a list that cannot use the role, or cannot grant it though they should.
func (m RoleMembers) lacking(list MemberList) []string {
	uses, grants, admins := map[string]bool{}, map[string]bool{}, setOf(list.Admins)
	for _, member := range m.Members {
		uses[member.Name] = uses[member.Name] || member.canUse()
		grants[member.Name] = grants[member.Name] || member.Admin
	}
	return slices.DeleteFunc(list.All(), func(name string) bool { return uses[name] && (grants[name] || !admins[name]) })
}

// memberEdits are the grants to revoke, and those to take the ADMIN option from.
type memberEdits struct{ remove, demote []RoleMember }

// editsTo leaves alone whom the list spares, unless that member was listed before and does not administer the role.
func (m RoleMembers) editsTo(list MemberList, listedBefore []string) (edits memberEdits) {
	listed, admins := setOf(list.All()), setOf(list.Admins)
	for _, member := range m.Members {
		switch {
		case list.spares(member) && (member.Admin || !slices.Contains(listedBefore, member.Name)):
		case !listed[member.Name]:
			edits.remove = append(edits.remove, member)
		case member.Admin && !admins[member.Name]:
			edits.demote = append(edits.demote, member)
		}
	}
	return edits
}

// CheckMembers refuses a list that would cut the client's login off from the role that it assumes.
func (c *Client) CheckMembers(ctx context.Context, found RoleMembers, previous, list MemberList) error {
	var leaving MemberList
	for _, member := range found.editsTo(list, previous.All()).remove {
		leaving.Role, leaving.Members = list.Role, append(leaving.Members, member.Name)
	}
	return c.CheckMembersCanGo(ctx, leaving)
}

// CheckMembersCanGo refuses to end memberships of which the client's login needs one.
func (c *Client) CheckMembersCanGo(ctx context.Context, list MemberList) error {
	for _, member := range list.All() {
		if err := c.checkOwnMembership(ctx, list.Role, member); err != nil {
			return err
		}
	}
	return nil
}

// SetMembers makes a list all the members of its role, in one transaction. previous is the list that it follows, if any.
// It returns the members that are the client's own means of administering the role.
func (c *Client) SetMembers(ctx context.Context, previous, list MemberList) (own []string, err error) {
	err = c.changeMembers(ctx, list.Role, func(found RoleMembers) (MemberList, memberEdits) {
		for _, member := range found.Members {
			if member.Own {
				own = append(own, member.Name)
			}
		}
		return list, found.editsTo(list, previous.All())
	})
	return own, err
}

// RevokeMembers takes the role from those of a list that do not stay.
func (c *Client) RevokeMembers(ctx context.Context, list MemberList, stays func(member string) bool) error {
	return c.changeMembers(ctx, list.Role, func(found RoleMembers) (MemberList, memberEdits) {
		return MemberList{}, memberEdits{remove: found.Revoked(list, stays)}
	})
}

// Revoked returns the grants that RevokeMembers takes away.
func (m RoleMembers) Revoked(list MemberList, stays func(member string) bool) []RoleMember {
	listed := setOf(list.All())
	return slices.DeleteFunc(slices.Clone(m.Members), func(member RoleMember) bool {
		return !listed[member.Name] || stays(member.Name) || member.Admin && list.spares(member)
	})
}

func (c *Client) changeMembers(ctx context.Context, role string, decide func(RoleMembers) (MemberList, memberEdits)) error {
	c.naming.RLock()
	defer c.naming.RUnlock()
	revocable := "true"
	if c.atLeast(version16) {
		revocable = c.canAct("m.grantor", "USAGE")
	}
	found, err := client.First(c.roleMembers(ctx, revocable, "g.rolname = $1", role), describe("role", role))
	if err != nil {
		return err
	}
	list, edits := decide(found)
	transaction := change{locks: []string{describe("members of", role)}}

	// What a role has granted goes with its ADMIN option, so those who stay need a grant of the client's.
	deposed := found.deposed(edits)
	lasting := found
	if c.atLeast(version16) {
		lasting.Members = slices.DeleteFunc(slices.Clone(found.Members), func(m RoleMember) bool { return deposed[m.Grantor] })
	}
	for _, name := range lasting.lacking(list) {
		transaction.statements = append(transaction.statements, c.grantMember(found, name, slices.Contains(list.Admins, name)))
		if c.IsOwnRole(name) {
			transaction.member = name
		}
	}
	if err := c.revokeMembers(&transaction, role, edits, deposed); err != nil {
		return err
	}
	if c.assumeRole != "" && len(edits.remove) > 0 {
		transaction.statements = append(transaction.statements, doBlock(`BEGIN
			IF NOT pg_has_role(session_user, current_user, '`+c.setRoleRight()+`') THEN
				RAISE 'this would lock the provider out: it would cut the login off from role "%"', current_user;
			END IF; END`))
	}
	if err := c.apply(ctx, transaction); err != nil {
		return needs(err, roleRemedy)
	}
	var former []string
	for _, member := range slices.Concat(edits.remove, client.Without(found.Members, lasting.Members)) {
		former = append(former, member.Name)
	}
	return c.endSessionsOfFormerMembers(ctx, former, role)
}

// deposed returns the members that lose the ADMIN option, also because their own grantor does.
func (m RoleMembers) deposed(edits memberEdits) map[string]bool {
	deposed := map[string]bool{}
	for _, member := range slices.Concat(edits.remove, edits.demote) {
		deposed[member.Name] = deposed[member.Name] || member.Admin
	}
	for grown := true; grown; {
		grown = false
		for _, member := range m.Members {
			if member.Admin && !member.Own && deposed[member.Grantor] && !deposed[member.Name] {
				deposed[member.Name], grown = true, true
			}
		}
	}
	return deposed
}

// grantMember keeps the options of a membership that only gets another grantor.
func (c *Client) grantMember(found RoleMembers, name string, admin bool) string {
	statement := "GRANT " + quoteIdentifier(found.Role) + " TO " + quoteIdentifier(name)
	if !c.atLeast(version16) {
		return statement + when(admin, " WITH ADMIN OPTION")
	}
	var known, inherit, set, inherits bool
	for _, member := range found.Members {
		if member.Name == name {
			known, inherit, set, inherits = true, inherit || member.Inherit, set || member.Set, member.Inherits
		}
	}
	if !inherit && !set {
		inherit, set = inherits, true
	}
	return statement + fmt.Sprintf(" WITH SET %t", set) + when(known, fmt.Sprintf(", INHERIT %t", inherit)) +
		when(admin, ", ADMIN true")
}

func (c *Client) revokeMembers(transaction *change, role string, edits memberEdits, deposed map[string]bool) error {
	var stuck []string
	for i, member := range slices.Concat(edits.remove, edits.demote) {
		if c.IsOwnRole(member.Name) {
			transaction.member = member.Name
		}
		statement := "REVOKE " + when(i >= len(edits.remove), "ADMIN OPTION FOR ") + quoteIdentifier(role) +
			" FROM " + quoteIdentifier(member.Name)
		switch {
		case !c.atLeast(version16):
		case member.Revocable:
			statement += " GRANTED BY " + quoteIdentifier(member.Grantor) + " CASCADE"
			transaction.borrow = append(transaction.borrow, roleNamed(member.Grantor))
		case deposed[member.Grantor]:
			continue
		default:
			stuck = append(stuck, fmt.Sprintf("%q (granted by %q)", member.Name, member.Grantor))
		}
		transaction.statements = append(transaction.statements, statement)
	}
	if transaction.borrow = slices.Compact(slices.Sorted(slices.Values(transaction.borrow))); len(stuck) == 0 {
		return nil
	}
	return client.Errorf(client.ErrPermission, "the provider's role cannot act for the grantor of the membership of %s",
		abridge(stuck)).WithRemedy("Nothing was changed. From PostgreSQL 16 only its grantor can revoke a membership, " +
		"and only a superuser what a superuser granted. Have that role revoke it.")
}
