package etcd

import (
	"context"
	"math"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
)

func sweepers() []sweep.Sweeper[*etcd.Client] {
	return []sweep.Sweeper[*etcd.Client]{
		sweep.ByName("datatier_etcd_key_prefix",
			func(ctx context.Context, c *etcd.Client) client.Listing[etcd.Prefix] {
				return c.ListDirectories(ctx, "", math.MaxInt)
			},
			func(prefix etcd.Prefix) string { return strings.TrimPrefix(prefix.Name, "/") },
			func(ctx context.Context, c *etcd.Client, prefix etcd.Prefix) error {
				return c.DeletePrefix(ctx, prefix.Name)
			},
		),
		sweep.ByName("datatier_etcd_key",
			func(ctx context.Context, c *etcd.Client) client.Listing[etcd.Key] { return c.ListKeys(ctx, "") },
			func(key etcd.Key) string { return strings.TrimPrefix(key.Name, "/") },
			func(ctx context.Context, c *etcd.Client, key etcd.Key) error { return c.DeleteKey(ctx, key.Name) },
			"datatier_etcd_key_prefix",
		),
		sweep.ByName("datatier_etcd_user",
			func(ctx context.Context, c *etcd.Client) client.Listing[etcd.User] { return c.ListUsers(ctx) },
			userName,
			func(ctx context.Context, c *etcd.Client, user etcd.User) error { return c.DeleteUser(ctx, user.Name) },
		),
		sweep.ByName("datatier_etcd_role",
			func(ctx context.Context, c *etcd.Client) client.Listing[etcd.Role] { return c.ListRoles(ctx) },
			roleName,
			func(ctx context.Context, c *etcd.Client, role etcd.Role) error { return c.DeleteRole(ctx, role.Name) },
			"datatier_etcd_user",
		),
	}
}
