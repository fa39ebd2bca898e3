package mysql

import (
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// canonicalPath gives one path to all the names that this server takes for one thing. On MySQL
// a role is the user of that name on any host, and with lower_case_table_names case means nothing.
func canonicalPath(c *mysql.Client, path hold.Path) hold.Path {
	server, path := c.Server(), slices.Clone(path)
	host := func(at int) {
		if at < len(path) && path[at] == "" && !server.MariaDB {
			path[at] = mysql.AnyHost
		}
	}
	fold := func(from, to int) {
		for at := from; at < min(to, len(path)); at++ {
			path[at] = server.FoldName(path[at])
		}
	}
	switch path[0] {
	case typeRole:
		if !server.MariaDB {
			return hold.Path{typeUser, path[1], mysql.AnyHost}
		}
	case typeRoleMembership:
		host(3)
	case typeDatabase, typeAccessPolicy:
		fold(1, 2)
	case typeGrant:
		host(2)
		fold(3, len(path))
	}
	return path
}
