package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	privilegeAll         = "ALL"
	privilegeUsage       = "USAGE"
	privilegeGrantOption = "GRANT OPTION"
	privilegeProxy       = "PROXY"
)

// Privilege is one privilege, on a whole object or on one column of a table.
type Privilege struct {
	Name, Column string
}

// Privileges is a set of privileges. Columns are the same whatever their case.
type Privileges []Privilege

// Contains reports whether the set holds a privilege.
func (p Privileges) Contains(privilege Privilege) bool {
	return slices.ContainsFunc(p, func(held Privilege) bool {
		return held.Name == privilege.Name && strings.EqualFold(held.Column, privilege.Column)
	})
}

// Without returns the privileges that others lacks.
func (p Privileges) Without(others Privileges) Privileges {
	return p.where(func(privilege Privilege) bool { return !others.Contains(privilege) })
}

// Equal reports whether two sets hold the same privileges.
func (p Privileges) Equal(others Privileges) bool {
	return len(p.Without(others)) == 0 && len(others.Without(p)) == 0
}

func (p Privileges) where(keep func(Privilege) bool) Privileges {
	return slices.DeleteFunc(slices.Clone(p), func(privilege Privilege) bool { return !keep(privilege) })
}

var (
	privilegeSyntax = regexp.MustCompile(`(?s)^\s*([A-Za-z][A-Za-z0-9_\s]*)(?:\((.*)\))?\s*$`)
	firstColumn     = regexp.MustCompile("^\\s*(?:`((?:[^`]|``)+)`|([^`,()\\s]+))\\s*(,|$)")
	plainColumn     = regexp.MustCompile(`^\w+$`)
)

// ParsePrivileges reads privileges as a GRANT statement has them, such as "insert"
// or "SELECT (id, name)". ALL stays one privilege, and USAGE is none.
func ParsePrivileges(texts []string) (Privileges, error) {
	var privileges Privileges
	for _, text := range texts {
		parts := privilegeSyntax.FindStringSubmatch(text)
		if parts == nil {
			return nil, fmt.Errorf(`%q is not a privilege: write one in each element, such as "INSERT" or "SELECT (id, name)"`, text)
		}
		name, columns := canonicalPrivilege(parts[1]), []string{""}
		if strings.Contains(text, "(") {
			var err error
			if columns, err = parseColumns(parts[2]); err != nil {
				return nil, fmt.Errorf("%q: %w", text, err)
			}
			if !slices.Contains([]string{"SELECT", "INSERT", "UPDATE", "REFERENCES"}, name) {
				return nil, fmt.Errorf("%q: only SELECT, INSERT, UPDATE and REFERENCES take columns", text)
			}
		}
		switch name {
		case privilegeGrantOption:
			return nil, errors.New("GRANT OPTION is not listed among the privileges: set with_grant_option")
		case privilegeProxy:
			return nil, errors.New("PROXY is granted on an account, not on a database: use datatier_mysql_sql")
		case privilegeUsage:
			continue
		}
		for _, column := range columns {
			if privilege := (Privilege{Name: name, Column: column}); !privileges.Contains(privilege) {
				privileges = append(privileges, privilege)
			}
		}
	}
	return privileges, nil
}

// CutGrantOption takes GRANT OPTION out of a list of privileges, where SQL allows it.
func CutGrantOption(texts []string) (rest []string, listed bool) {
	rest = slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return canonicalPrivilege(text) == privilegeGrantOption
	})
	return rest, len(rest) < len(texts)
}

func parseColumns(list string) ([]string, error) {
	var columns []string
	for {
		parts := firstColumn.FindStringSubmatch(list)
		if parts == nil {
			return nil, errors.New("separate the columns with commas, and put backticks around one that holds a space, " +
				"a comma or a bracket")
		}
		columns = append(columns, cmp.Or(strings.ReplaceAll(parts[1], "``", "`"), parts[2]))
		if list = list[len(parts[0]):]; parts[3] == "" {
			return columns, nil
		}
	}
}

// canonicalPrivilege picks, of a privilege's names, one that every server which has it accepts.
func canonicalPrivilege(name string) string {
	switch name = strings.Join(strings.Fields(strings.ToUpper(name)), " "); name {
	case "ALL PRIVILEGES":
		return privilegeAll
	case "GRANT":
		return privilegeGrantOption
	case "BINLOG MONITOR":
		return "REPLICATION CLIENT"
	case "REPLICATION REPLICA":
		return "REPLICATION SLAVE"
	case "REPLICA MONITOR":
		return "SLAVE MONITOR"
	case "READ ONLY ADMIN":
		return "READ_ONLY ADMIN"
	case "DELETE VERSIONING ROWS":
		return "DELETE HISTORY"
	}
	return name
}

// Strings writes the privileges as ParsePrivileges reads them, in order.
func (p Privileges) Strings() []string {
	if len(p) == 0 {
		return []string{privilegeUsage}
	}
	return p.format(func(column string) string {
		if plainColumn.MatchString(column) {
			return column
		}
		return identifier(column)
	})
}

func (p Privileges) String() string {
	return strings.Join(p.Strings(), ", ")
}

func (p Privileges) format(quote func(column string) string) []string {
	var texts []string
	columns := map[string][]string{}
	for _, privilege := range p {
		if privilege.Column == "" {
			texts = append(texts, privilege.Name)
		} else {
			columns[privilege.Name] = append(columns[privilege.Name], quote(privilege.Column))
		}
	}
	for name, list := range columns {
		slices.Sort(list)
		texts = append(texts, name+" ("+strings.Join(list, ", ")+")")
	}
	slices.Sort(texts)
	return texts
}

// knownPrivileges asks the server, whose version and plugins decide what ALL is.
func (c *Client) knownPrivileges(ctx context.Context) ([]string, error) {
	names, err := client.Collect(query(ctx, c, "SHOW PRIVILEGES", func(rows *sql.Rows) (string, error) {
		var name string
		err := rows.Scan(&name, new(sql.RawBytes), new(sql.RawBytes))
		return canonicalPrivilege(name), err
	}))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return name == privilegeUsage || name == privilegeGrantOption || name == privilegeProxy
	}), err
}

var globalGrantLine = regexp.MustCompile(`^GRANT ([A-Z_, ]+) ON \*\.\* `)

// holdsAnyOf reports whether the client, or an active role, holds one of these global
// privileges. It is for requests that the server would silently answer in part.
func (c *Client) holdsAnyOf(ctx context.Context, names ...string) (bool, error) {
	lines, err := client.Collect(lookup(ctx, c, "SHOW GRANTS", scanValue[string]))
	return slices.ContainsFunc(lines, func(line string) bool {
		parts := globalGrantLine.FindStringSubmatch(line)
		return parts != nil && slices.ContainsFunc(strings.Split(parts[1], ","), func(name string) bool {
			name = canonicalPrivilege(name)
			return name == privilegeAll || slices.Contains(names, name)
		})
	}), err
}

// all returns what ALL stands for at a level.
func (s *Server) all(level Level) Privileges {
	var privileges Privileges
	for _, name := range s.privileges {
		if level.allows(name) {
			privileges = append(privileges, Privilege{Name: name})
		}
	}
	return privileges
}

// expand replaces ALL with what it stands for at a level of this server.
func (s *Server) expand(privileges Privileges, level Level) Privileges {
	all := Privilege{Name: privilegeAll}
	if !privileges.Contains(all) {
		return privileges
	}
	expanded := s.all(level)
	return append(expanded, privileges.Without(expanded).Without(Privileges{all})...)
}

// SamePrivileges reports whether two sets, which may hold ALL, mean the same at a level.
func (s *Server) SamePrivileges(a, b Privileges, level Level) bool {
	return s.expand(a, level).Equal(s.expand(b, level))
}

// CheckGrantable reports a privilege that is not dynamic, or is not among the granted ones.
func CheckGrantable(grantable, granted Privileges) error {
	for _, privilege := range grantable {
		switch {
		case privilege.Name == privilegeAll || isStatic(privilege):
			return fmt.Errorf("%s is not a dynamic privilege: with_grant_option covers it", privilege.Name)
		case !granted.Contains(privilege) && !granted.Contains(Privilege{Name: privilegeAll}):
			return fmt.Errorf("%s is not among the privileges", privilege.Name)
		}
	}
	return nil
}

// CheckPrivileges reports a privilege that the server does not know.
func (s *Server) CheckPrivileges(privileges Privileges) error {
	for _, privilege := range privileges {
		if privilege.Name != privilegeAll && !slices.Contains(s.privileges, privilege.Name) {
			return client.Errorf(client.ErrUnsupported, "the server (%s) has no privilege %s", s.Version, privilege.Name).
				WithRemedy("SHOW PRIVILEGES lists those that it has.")
		}
	}
	return nil
}
