package postgresql

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// databaseOwnerRole has, in each database, that database's owner as its only member.
const databaseOwnerRole = "pg_database_owner"

// serverAccessRoles reach the server's own files and programs, and through those everything.
var serverAccessRoles = []string{"pg_execute_server_program", "pg_read_server_files", "pg_write_server_files"}

// auditedRole is a role and its memberships.
type auditedRole struct {
	Name                         string
	Login, Superuser, CreateRole bool
	// Attributes are its other powers, such as REPLICATION.
	Attributes []string
	MemberOf   []roleEdge
}

type roleEdge struct {
	Role                string
	Inherit, Set, Admin bool
}

// roleGraph holds every role by name.
type roleGraph map[string]auditedRole

func (c *Client) readRoleGraph(ctx context.Context) (roleGraph, error) {
	inherit, set := c.membershipOptions("r")
	roles, err := client.Collect(list(ctx, c, "", pgx.RowToStructByPos[auditedRole], `
		SELECT rolname, rolcanlogin, rolsuper, rolcreaterole,
			array_remove(ARRAY[CASE WHEN rolcreaterole THEN 'CREATEROLE' END, CASE WHEN rolcreatedb THEN 'CREATEDB' END,
				CASE WHEN rolreplication THEN 'REPLICATION' END, CASE WHEN rolbypassrls THEN 'BYPASSRLS' END], NULL),
			(SELECT json_agg(json_build_object('Role', pg_get_userbyid(m.roleid), 'Inherit', `+inherit+`, 'Set', `+set+`,
				'Admin', m.admin_option)) FROM pg_auth_members m WHERE m.member = r.oid)
		FROM pg_roles r`))
	graph := make(roleGraph, len(roles))
	for _, role := range roles {
		graph[role.Name] = role
	}
	return graph, err
}

// roleReach is the roles that an account gets privileges from.
type roleReach struct {
	// becomes are those that it can act as, itself included. Only they give it their attributes.
	becomes map[string]bool
	// holds are those whose privileges it has, as itself or after SET ROLE.
	holds map[string]bool
}

// reach follows an account's memberships. With granting, it first grants itself each role that it may grant.
func (g roleGraph) reach(account string, granting bool) roleReach {
	starts := map[string]bool{account: true}
	for {
		becomes := g.closure(starts, func(edge roleEdge) bool { return edge.Set })
		found := roleReach{becomes, g.closure(becomes, func(edge roleEdge) bool { return edge.Inherit })}
		count := len(starts)
		for name := range found.holds {
			for _, edge := range g[name].MemberOf {
				// Only a superuser can grant a superuser.
				if granting && edge.Admin && !g[edge.Role].Superuser {
					starts[edge.Role] = true
				}
			}
		}
		if len(starts) == count {
			return found
		}
	}
}

func (g roleGraph) closure(starts map[string]bool, follows func(roleEdge) bool) map[string]bool {
	reached := map[string]bool{}
	var visit func(string)
	visit = func(name string) {
		if reached[name] {
			return
		}
		reached[name] = true
		for _, edge := range g[name].MemberOf {
			if follows(edge) {
				visit(edge.Role)
			}
		}
	}
	for name := range starts {
		visit(name)
	}
	return reached
}

// administrators returns the roles in reach that have, or can give themselves, every right.
// Before PostgreSQL 16, CREATEROLE lets a role grant itself any of serverAccessRoles.
func (c *Client) administrators(graph roleGraph, reach roleReach) (roles []string) {
	for name := range reach.holds {
		almighty := graph[name].Superuser || graph[name].CreateRole && !c.atLeast(version16)
		if almighty && reach.becomes[name] || slices.Contains(serverAccessRoles, name) {
			roles = append(roles, name)
		}
	}
	return roles
}
