package etcd

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// maxSharedKeys bounds what a refresh reads on the chance that it holds the prefixes sought.
const maxSharedKeys = 20000

func findKey(ctx context.Context, c *etcd.Client, name string) (etcd.Key, error) {
	return findNearby(ctx, name, func(within string) refresh.Lookup[string, etcd.Key] {
		return refresh.Lookup[string, etcd.Key]{
			Scope: "keys/" + within, All: c.ListKeys(ctx, within), KeyOf: keyName,
			Key: name, One: func() (etcd.Key, error) { return c.FindKey(ctx, name) },
		}
	})
}

func findPrefix(ctx context.Context, c *etcd.Client, name string) (etcd.Prefix, error) {
	if !strings.HasSuffix(name, "/") {
		return c.FindPrefix(ctx, name)
	}
	return findNearby(ctx, name, func(within string) refresh.Lookup[string, etcd.Prefix] {
		return refresh.Lookup[string, etcd.Prefix]{
			Scope: "prefixes/" + within, All: c.ListDirectories(ctx, within, maxSharedKeys),
			KeyOf: func(prefix etcd.Prefix) string { return prefix.Name },
			Key:   name,
			One:   func() (etcd.Prefix, error) { return c.FindPrefix(ctx, name) },
		}
	})
}

var topDirectory = regexp.MustCompile(`^/?[^/]+/`)

// findNearby shares a listing of the name's top directory, such as "/shop/", which
// a login may be confined to. It lists all keys only for names that are scattered.
func findNearby[O any](ctx context.Context, name string, lookup func(within string) refresh.Lookup[string, O]) (O, error) {
	anywhere := lookup("")
	top := topDirectory.FindString(name)
	if top == "" {
		return anywhere.Find(ctx)
	}
	nearby := lookup(top)
	nearby.One = func() (O, error) { return anywhere.Find(ctx) }
	return nearby.Find(ctx)
}

func findRole(ctx context.Context, c *etcd.Client, name string) (etcd.Role, error) {
	return refresh.Lookup[string, etcd.Role]{
		Scope: "roles", All: c.ListRoles(ctx), KeyOf: roleName,
		Key: name, One: func() (etcd.Role, error) { return c.FindRole(ctx, name) },
	}.Find(ctx)
}

func findUser(ctx context.Context, c *etcd.Client, name string) (etcd.User, error) {
	return refresh.Lookup[string, etcd.User]{
		Scope: "users", All: c.ListUsers(ctx), KeyOf: userName,
		Key: name, One: func() (etcd.User, error) { return c.FindUser(ctx, name) },
	}.Find(ctx)
}

// accountNotes is the private state of a user or a role.
type accountNotes struct {
	// Seen says that its state came from the server.
	Seen bool `json:"seen,omitempty"`
}

// keepsState reports whether a user or a role that the login may not read stays as
// state has it. etcd shows them only to the role "root", which can also write.
func keepsState(ctx context.Context, notes *private.Notes[accountNotes], err error, kind, name string) bool {
	if err == nil {
		notes.Set(accountNotes{Seen: true})
	}
	if !notes.Get().Seen || !errors.Is(err, client.ErrPermission) {
		return false
	}
	report.Warn(ctx, "etcd Users and Roles Not Refreshed",
		`Only a login with the role "root" may read %s %q, so it keeps its last known state. `+
			`Changes made by hand do not show in this plan.`, kind, name)
	return true
}

func keyName(key etcd.Key) string    { return key.Name }
func roleName(role etcd.Role) string { return role.Name }
func userName(user etcd.User) string { return user.Name }
