package valkey

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Anyone is the account, in an audit, of whoever can reach a server that has a user with nopass.
const Anyone = "(anyone)"

// privilege is a kind of access to keys or to channels.
type privilege struct {
	name string
	// sigil starts the name of what it is on: "~" for a key and "&" for a channel.
	sigil string
	// commands are those that give it on what a pattern matches. mode is the pattern's: R, W or both.
	commands func(table *commandTable, mode string) []string
	// everywhere are those that give it whatever the patterns are.
	everywhere []string
}

var privileges = []privilege{
	{
		name: "read", sigil: "~", everywhere: []string{"sync", "psync", "monitor"},
		commands: func(table *commandTable, mode string) []string {
			return map[string][]string{"R": table.readers, "RW": slices.Concat(table.readers, table.takers)}[mode]
		},
	},
	{
		name: "write", sigil: "~", everywhere: []string{"flushall", "flushdb", "swapdb", "replicaof", "slaveof"},
		commands: func(table *commandTable, mode string) []string {
			return map[string][]string{"W": table.writers, "RW": table.writers}[mode]
		},
	},
	{
		name: "publish", sigil: "&",
		commands: func(*commandTable, string) []string { return []string{"publish", "spublish"} },
	},
	{
		name: "subscribe", sigil: "&", everywhere: []string{"monitor"},
		commands: func(*commandTable, string) []string { return []string{"subscribe", "ssubscribe", "psubscribe"} },
	},
}

// administering are the commands with which a user can get every right. CONFIG SET can replace default's password.
var administering = []string{"acl|setuser", "config|set", "module|load", "module|loadex"}

// audit is a query, in the server's terms.
type audit struct {
	privileges []privilege
	// object has its sigil, and is empty for all. database is nil for all.
	object   string
	database *int
	table    commandTable
}

// ListAccounts returns every user with the access that it has on any node.
func (c *Client) ListAccounts(ctx context.Context, query client.AccessQuery) ([]client.Account, error) {
	a, err := newAudit(query)
	if err != nil {
		return nil, err
	}
	all, err := c.allUserCopies(ctx)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	if a.table, err = c.commandTable(ctx, all[0].nodes[0]); err != nil {
		return nil, err
	}
	var accounts []client.Account
	anyone := client.Account{Name: Anyone}
	for _, found := range all {
		var account client.Account
		for _, user := range found.held {
			if user == nil {
				continue
			}
			access, administrator := a.accessOf(*user)
			account.Name, account.Access = user.Name, append(account.Access, access...)
			account.CanLogin, account.Administrator = account.CanLogin || user.Enabled, account.Administrator || administrator
			if user.Enabled && user.Passwords.Any {
				anyone.CanLogin, anyone.Administrator = true, anyone.Administrator || administrator
				for _, open := range access {
					open.Way, open.Through = client.WayPublic, user.Name
					anyone.Access = append(anyone.Access, open)
				}
			}
		}
		accounts = append(accounts, account)
	}
	if anyone.CanLogin {
		accounts = append(accounts, anyone)
	}
	return accounts, nil
}

func newAudit(query client.AccessQuery) (*audit, error) {
	a := &audit{object: query.Object}
	if a.object != "" && a.object[0] != '~' && a.object[0] != '&' {
		a.object = "~" + a.object
	}
	if query.Scope != "" {
		number, err := strconv.ParseUint(query.Scope, 10, 31)
		if err != nil {
			return nil, client.Errorf(nil, "%q is not the number of a database", query.Scope)
		}
		a.database = new(int(number))
	}
	for _, p := range privileges {
		if (query.Privilege == "" || strings.EqualFold(query.Privilege, p.name)) &&
			strings.HasPrefix(cmp.Or(a.object, p.sigil), p.sigil) {
			a.privileges = append(a.privileges, p)
		}
	}
	if len(a.privileges) == 0 {
		return nil, client.Errorf(nil, "there is no privilege %q on such an object", query.Privilege).
			WithRemedy(`A key has read and write. A channel, written as "&name", has publish and subscribe.`)
	}
	return a, nil
}

func (a *audit) accessOf(user User) (access []client.Access, administrator bool) {
	grant := func(p privilege, on string, way client.Way, through string) {
		access = append(access, client.Access{Privilege: p.name, Object: cmp.Or(a.object, on), Way: way, Through: through})
	}
	for _, permissions := range user.permissionSets() {
		if means := a.table.allowed(permissions, administering...); len(means) > 0 {
			access = nil
			for _, p := range a.privileges {
				grant(p, p.sigil+"*", client.WayAdministrator, "+"+means[0])
			}
			return access, true
		}
		for _, p := range a.privileges {
			for _, name := range a.table.allowed(permissions, p.everywhere...) {
				grant(p, p.sigil+"*", client.WayDirect, "+"+name)
			}
			for _, rule := range a.patternsOf(permissions, p) {
				mode, pattern, _ := strings.Cut(rule, p.sigil)
				if (a.object == "" || matchGlob(pattern, a.object[1:])) &&
					len(a.table.allowed(permissions, p.commands(&a.table, cmp.Or(strings.TrimPrefix(mode, "%"), "RW"))...)) > 0 {
					grant(p, p.sigil+pattern, client.WayPattern, rule)
				}
			}
		}
	}
	return access, false
}

// patternsOf allows for channels being in no database.
func (a *audit) patternsOf(permissions Permissions, p privilege) []string {
	switch {
	case p.sigil == "&":
		return permissions.Channels
	case permissions.Databases == nil:
		return permissions.Keys
	case len(permissions.Databases) == 0, a.database != nil && !slices.Contains(permissions.Databases, *a.database):
		return nil
	}
	return permissions.Keys
}
