package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The answers of MariaDB and of MySQL to the revoke of a role from an account that has gone.
const (
	codeRoleNotGranted       = 1962
	codeUnknownAuthorization = 3523
)

// ParseMember reads "name@host". A bare name is returned as a role, and means what it does in SQL: the role
// of that name, or else the user at AnyHost. A bare name that holds an @ ends in another.
func ParseMember(text string) Account {
	if at := strings.LastIndex(text, "@"); at >= 0 {
		return UserAccount(text[:at], text[at+1:])
	}
	return RoleAccount(text)
}

// FormatMember writes an account as ParseMember reads it.
func FormatMember(account Account) string {
	if account.IsRole() && !strings.Contains(account.Name, "@") {
		return account.Name
	}
	return account.Name + "@" + account.Host
}

// ValidateMember checks the text of a member.
func ValidateMember(text string) error {
	member := ParseMember(text)
	if member.IsRole() {
		return ValidateAccountName(member.Name)
	}
	return cmp.Or(ValidateAccountName(member.Name), ValidateHost(member.Host))
}

// RoleMembers is a role with all its members.
type RoleMembers struct {
	Role string

	server *Server
	edges  []roleEdge
}

// FindRoleMembers returns a role's members. Only a missing role is ErrNotFound.
func (c *Client) FindRoleMembers(ctx context.Context, name string) (RoleMembers, error) {
	role, err := c.FindRole(ctx, name)
	if err != nil {
		return RoleMembers{}, err
	}
	edges, err := c.roleEdges(ctx, "Role = "+literal(name)+" AND RoleHost = "+literal(c.Server().stored(role).Host))
	return RoleMembers{Role: name, server: c.Server(), edges: edges}, err
}

// ListRoleMembers lists the members of each role.
func (c *Client) ListRoleMembers(ctx context.Context) client.Listing[RoleMembers] {
	return client.Fetch(func() (all []RoleMembers, err error) {
		roles, err := client.Collect(c.ListRoles(ctx))
		if err != nil {
			return nil, err
		}
		edges, err := c.roleEdges(ctx, "TRUE")
		byRole := map[Account][]roleEdge{}
		for _, edge := range edges {
			byRole[edge.role] = append(byRole[edge.role], edge)
		}
		for _, role := range roles {
			all = append(all, RoleMembers{Role: role.Name, server: c.Server(), edges: byRole[c.Server().stored(role)]})
		}
		return all, err
	})
}

// shortName is the bare name of the member, if that means it.
func (e roleEdge) shortName() Account {
	if e.member.Host == AnyHost && !e.hasNamesake {
		return RoleAccount(e.member.Name)
	}
	return e.member
}

// spellings returns each way to declare the member.
func (m RoleMembers) spellings(edge roleEdge) []Account {
	return []Account{edge.member, edge.shortName(), m.server.stored(edge.member)}
}

// Memberships returns the members, without the client's own accounts and those that no list can name.
func (m RoleMembers) Memberships() []Membership {
	var memberships []Membership
	for _, edge := range m.edges {
		if edge.member.isDeclarable() && !m.server.actsAs(edge.member) {
			memberships = append(memberships, Membership{Role: m.Role, Member: edge.shortName(), AdminOption: edge.adminOption})
		}
	}
	return memberships
}

// OwnAdministrators returns the memberships through which the client administers the role, which MariaDB demands.
func (m RoleMembers) OwnAdministrators() []Account {
	var accounts []Account
	for _, edge := range m.edges {
		if m.server.MariaDB && edge.adminOption && m.server.actsAs(edge.member) {
			accounts = append(accounts, edge.member)
		}
	}
	return accounts
}

// MembersEdit is a change of the list of a role's members.
type MembersEdit struct {
	Role          string
	Before, After []Membership
	// Administrators are left alone like the client's own accounts, as long as they have the admin option.
	Administrators []Account
	// IsTemporary recognizes the name of a short-lived login, which may stay without the admin option. It may be nil.
	IsTemporary func(name string) bool
	// Spares is set if the list ends. Then only those of Before leave, apart from the members that this accepts.
	Spares func(Account) bool
}

// MembersChange is what an edit takes.
type MembersChange struct {
	// Joining includes the members that only gain the admin option, and Demoted those that only lose it.
	Joining, Leaving, Demoted []Membership
}

// Change compares the members with an edit.
func (m RoleMembers) Change(edit MembersEdit) MembersChange {
	var change MembersChange
	before, after, present := adminOptions(edit.Before), adminOptions(edit.After), map[Account]bool{}
	administrators := slices.Concat(edit.Administrators, m.OwnAdministrators())
	for _, edge := range m.edges {
		var declared, wasDeclared, admin, wasAdmin bool
		for _, spelling := range m.spellings(edge) {
			option, inAfter := after[spelling]
			oldOption, inBefore := before[spelling]
			declared, wasDeclared = declared || inAfter, wasDeclared || inBefore
			admin, wasAdmin, present[spelling] = admin || option, wasAdmin || oldOption, true
		}
		own := m.server.actsAs(edge.member)
		membership := Membership{Role: m.Role, Member: edge.member, AdminOption: edge.adminOption}
		switch {
		case edge.adminOption && slices.Contains(administrators, edge.member):
		case !declared && !wasDeclared && !edge.adminOption && edit.IsTemporary != nil && edit.IsTemporary(edge.member.Name):
		case edit.Spares != nil:
			if wasDeclared && !slices.ContainsFunc([]Account{edge.member, m.server.stored(edge.member)}, edit.Spares) {
				change.Leaving = append(change.Leaving, membership)
			}
		case !declared && (wasDeclared || !own):
			change.Leaving = append(change.Leaving, membership)
		case declared && !admin && edge.adminOption && (wasAdmin || !own):
			change.Demoted = append(change.Demoted, membership)
		case admin && !edge.adminOption:
			membership.AdminOption = true
			change.Joining = append(change.Joining, membership)
		}
	}
	for _, membership := range edit.After {
		if !present[membership.Member] {
			change.Joining = append(change.Joining, membership)
		}
	}
	return change
}

func adminOptions(memberships []Membership) map[Account]bool {
	options := map[Account]bool{}
	for _, membership := range memberships {
		options[membership.Member] = options[membership.Member] || membership.AdminOption
	}
	return options
}

// Revoked says in words what is lost.
func (c MembersChange) Revoked() []string {
	var lines []string
	for _, membership := range c.Leaving {
		lines = append(lines, fmt.Sprintf("%s is a member", membership.Member))
	}
	for _, membership := range c.Demoted {
		lines = append(lines, fmt.Sprintf("%s has the admin option", membership.Member))
	}
	return lines
}

// Differences says in words how the server differs from the list.
func (c MembersChange) Differences() []string {
	lines := c.Revoked()
	for _, membership := range c.Joining {
		line := fmt.Sprintf("%q is not a member", FormatMember(membership.Member))
		if membership.AdminOption {
			line += " with the admin option"
		}
		lines = append(lines, line)
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

// PlanMembers returns what SetMembers would do, and writes nothing.
func (c *Client) PlanMembers(ctx context.Context, edit MembersEdit) (MembersChange, error) {
	members, err := c.FindRoleMembers(ctx, edit.Role)
	if err != nil {
		return MembersChange{}, err
	}
	change := members.Change(edit)
	for _, membership := range slices.Concat(change.Leaving, change.Demoted) {
		if err := c.CheckLeaving(ctx, membership); err != nil {
			return change, err
		}
	}
	return change, nil
}

// SetMembers sends only the difference, grants first. It returns the accounts that have left.
func (c *Client) SetMembers(ctx context.Context, edit MembersEdit) (left []Account, err error) {
	for range revokeAttempts {
		var change MembersChange
		if change, err = c.PlanMembers(ctx, edit); err != nil {
			return left, err
		}
		for _, membership := range change.Leaving {
			left = append(left, membership.Member)
		}
		// A member may be dropped, or lose the role, between our read and our write.
		if err = c.sendMembers(ctx, edit.Role, change); !hasCode(err, codeRoleNotGranted, codeUnknownAuthorization) {
			break
		}
	}
	return left, err
}

func (c *Client) sendMembers(ctx context.Context, role string, change MembersChange) error {
	var batch statementBatch
	for _, membership := range change.Joining {
		statement := accountStatement{grant: identifier(role)}
		if membership.AdminOption {
			statement.grantSuffix = " WITH ADMIN OPTION"
		}
		batch.add(statement, membership.Member)
	}
	for _, membership := range change.Leaving {
		batch.add(accountStatement{revoke: identifier(role)}, membership.Member)
	}
	if err := c.execMany(ctx, batch.statements()); err != nil {
		return err
	}
	for _, membership := range change.Demoted {
		membership.AdminOption = false
		if err := c.SetMembership(ctx, membership); err != nil {
			return err
		}
	}
	return nil
}
