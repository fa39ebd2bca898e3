package mysql

import (
	"fmt"
	"slices"
	"strings"
)

// Excepted returns those of a policy's exceptions that name a table. See WithTables.
func (a DatabaseAccess) Excepted(policy Policy) (excepted []string) {
	existing := a.held.server.foldedSet(a.tables)
	for _, grant := range policy {
		for _, name := range grant.Except {
			if existing[a.held.server.FoldName(name)] {
				excepted = append(excepted, name)
			}
		}
	}
	return excepted
}

// reviewExceptions describes the exceptions that name no table, and those of them that seem meant for one that would be opened.
// The server keeps no trace of a rename, so any closed table may be the one that a former exception named.
func (a DatabaseAccess) reviewExceptions(edit PolicyEdit) (idle, astray []string) {
	server := a.held.server
	existing, former := server.foldedSet(a.tables), server.foldedSet(edit.Excepted)
	for _, grant := range edit.After {
		excepted := server.foldedSet(grant.Except)
		for _, name := range grant.Except {
			if existing[server.FoldName(name)] {
				continue
			}
			idle = append(idle, fmt.Sprintf("%q, for the %s", name, grant.Grantee))
			for _, table := range a.tables {
				switch object := (Object{KindTable, table}); {
				case excepted[server.FoldName(table)]:
				case strings.EqualFold(name, table):
					astray = append(astray, fmt.Sprintf("the exception %q differs only in letter case from %s", name, object))
				case former[server.FoldName(name)] && a.isClosed(grant, object):
					astray = append(astray, fmt.Sprintf("%q is gone and may now be %s, which the %s cannot use yet",
						name, object, grant.Grantee))
				}
			}
		}
	}
	slices.Sort(idle)
	slices.Sort(astray)
	return slices.Compact(idle), slices.Compact(astray)
}

// isClosed reports whether a grant gives something on a table on which its grantee has no part of it yet.
func (a DatabaseAccess) isClosed(grant PolicyGrant, table Object) bool {
	given := a.held.server.expand(grant.Privileges, LevelTable).Without(a.held.of(grant.Grantee, wholeDatabase))
	return len(given) > 0 && len(given.Without(a.held.of(grant.Grantee, table))) == len(given)
}

func (s *Server) foldedSet(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[s.FoldName(name)] = true
	}
	return set
}
