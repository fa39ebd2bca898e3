package etcd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Root names both the administrator and the role that allows everything.
const Root = "root"

// Access is what a permission allows.
type Access string

// The kinds of access.
const (
	Read      Access = "read"
	Write     Access = "write"
	ReadWrite Access = "readwrite"
)

// Permission is access to a range of keys.
type Permission struct {
	Range
	Access Access
}

// Role is a set of permissions. Those of Root are built in, and not listed.
type Role struct {
	Name        string
	Permissions []Permission
}

// FindRole returns one role.
func (c *Client) FindRole(ctx context.Context, name string) (Role, error) {
	reply, err := c.auth.RoleGet(ctx, &pb.AuthRoleGetRequest{Role: name})
	role := Role{Name: name}
	if err != nil || name == Root {
		return role, c.unlessLoginIsGone(ctx, err)
	}
	for _, granted := range reply.Perm {
		access := Access(strings.ToLower(granted.PermType.String()))
		role.Permissions = append(role.Permissions, Permission{Range{string(granted.Key), string(granted.RangeEnd)}, access})
	}
	return role, nil
}

// ListRoles lists the roles in order.
func (c *Client) ListRoles(ctx context.Context) client.Listing[Role] {
	return findEach(
		func() ([]string, error) {
			reply, err := c.auth.RoleList(ctx, &pb.AuthRoleListRequest{})
			return reply.GetRoles(), err
		},
		func(name string) (Role, error) { return c.FindRole(ctx, name) },
	)
}

// CreateRole adds a role with its permissions.
func (c *Client) CreateRole(ctx context.Context, role Role) error {
	if _, err := c.auth.RoleAdd(ctx, &pb.AuthRoleAddRequest{Name: role.Name}); err != nil {
		return err
	}
	return c.grant(ctx, role.Name, role.Permissions)
}

// UpdateRole leaves a role with exactly the given permissions. Access that it
// has both before and after is never missing in between.
func (c *Client) UpdateRole(ctx context.Context, role Role) error {
	current, err := c.FindRole(ctx, role.Name)
	if err != nil {
		return err
	}
	for _, step := range planPermissions(current.Permissions, role.Permissions) {
		if err := c.grant(ctx, role.Name, step.grant); err != nil {
			return err
		}
		if err := c.revoke(ctx, role.Name, step.revoke); err != nil {
			return err
		}
	}
	return nil
}

// DeleteRole removes a role, also from its users.
func (c *Client) DeleteRole(ctx context.Context, name string) error {
	_, err := c.auth.RoleDelete(ctx, &pb.AuthRoleDeleteRequest{Role: name})
	return c.unlessLoginIsGone(ctx, err)
}

// permissionStep is grants, and then revocations, that may each go in any order.
type permissionStep struct {
	grant, revoke []Permission
}

// planPermissions first grants all that is wanted, and only then takes away.
//
// A range whose access changes is revoked and granted anew, because a grant on
// top of it can add a duplicate that keeps the old access in force. Stand-ins
// for the range cover the gap.
func planPermissions(current, wanted []Permission) []permissionStep {
	var cover, settle permissionStep
	for _, permission := range wanted {
		held := matching(current, func(other Permission) bool { return other.Range == permission.Range })
		switch {
		case len(held) == 0:
			cover.grant = append(cover.grant, permission)
		case !slices.Equal(held, []Permission{permission}):
			standIns := permission.standIns(slices.Concat(current, wanted, settle.revoke))
			cover.grant, cover.revoke = append(cover.grant, standIns...), append(cover.revoke, permission)
			settle.grant, settle.revoke = append(settle.grant, permission), append(settle.revoke, standIns...)
		}
	}
	settle.revoke = append(settle.revoke,
		matching(current, func(held Permission) bool { return !hasRange(wanted, held.Range) })...)
	return []permissionStep{cover, settle}
}

// standIns returns permissions that together allow the same, under ranges that
// are not in use: it cuts the range in two just after its start.
func (p Permission) standIns(inUse []Permission) []Permission {
	cut := successor(p.Start)
	if p.End == "" || p.End == cut {
		return matching([]Permission{{Range{p.Start, cut}, p.Access}},
			func(standIn Permission) bool { return !hasRange(inUse, standIn.Range) })
	}
	// The first cut is left to a permission on the start alone, which has no other.
	for cut = successor(cut); hasRange(inUse, Range{p.Start, cut}) || hasRange(inUse, Range{cut, p.End}); {
		cut = successor(cut)
	}
	if p.End != lowest && cut >= p.End {
		return nil
	}
	return []Permission{{Range{p.Start, cut}, p.Access}, {Range{cut, p.End}, p.Access}}
}

func matching(permissions []Permission, keep func(Permission) bool) []Permission {
	return slices.DeleteFunc(slices.Clone(permissions), func(permission Permission) bool { return !keep(permission) })
}

func hasRange(permissions []Permission, keys Range) bool {
	return slices.ContainsFunc(permissions, func(permission Permission) bool { return permission.Range == keys })
}

func (c *Client) grant(ctx context.Context, role string, permissions []Permission) error {
	return pipeline(permissions, func(_ int, permission Permission) error {
		access, known := authpb.Permission_Type_value[strings.ToUpper(string(permission.Access))]
		if !known {
			return fmt.Errorf("%q is no kind of access", permission.Access)
		}
		_, err := c.auth.RoleGrantPermission(ctx, &pb.AuthRoleGrantPermissionRequest{
			Name: role,
			Perm: &authpb.Permission{
				PermType: authpb.Permission_Type(access), Key: []byte(permission.Start), RangeEnd: []byte(permission.End),
			},
		})
		return err
	})
}

func (c *Client) revoke(ctx context.Context, role string, permissions []Permission) error {
	return pipeline(permissions, func(_ int, permission Permission) error {
		_, err := c.auth.RoleRevokePermission(ctx, &pb.AuthRoleRevokePermissionRequest{
			Role: role, Key: []byte(permission.Start), RangeEnd: []byte(permission.End),
		})
		return ignore(err, rpctypes.ErrPermissionNotGranted)
	})
}
