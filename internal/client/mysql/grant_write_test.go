package mysql

import (
	"errors"
	"slices"
	"testing"
)

func TestGrantChange(t *testing.T) {
	server := &Server{privileges: []string{"BACKUP_ADMIN", "INSERT", "SELECT"}}
	global, backup := Target{Database: AllDatabases}, Privileges{{Name: "BACKUP_ADMIN"}}
	onServer := func(privileges string) grantRow { return grantRow{source: sourceAccount, privileges: privileges} }
	dynamic := func(privileges string) grantRow { return grantRow{source: sourceDynamic, privileges: privileges} }
	onDatabase := func(pattern, privileges string) grantRow {
		return grantRow{source: sourceDatabase, database: pattern, privileges: privileges}
	}
	for name, test := range map[string]struct {
		held        []grantRow
		wanted      Grant
		privileges  []string
		statements  []string
		interrupted int
		err         error
	}{
		"nothing to do": {
			held: []grantRow{onDatabase(`a\_b`, "SELECT")}, wanted: Grant{Target: Target{Database: "a_b"}},
			privileges: []string{"select"},
		},
		"grants before it revokes": {
			held: []grantRow{onServer("SELECT")}, wanted: Grant{Target: global}, privileges: []string{"INSERT"},
			statements: []string{"GRANT INSERT ON *.* TO `r`", "REVOKE SELECT ON *.* FROM `r`"},
		},
		"a new grant is one statement, which fails as a whole": {
			wanted: Grant{Target: global, GrantOption: true}, privileges: []string{"ALL"},
			statements: []string{"GRANT BACKUP_ADMIN, INSERT, SELECT ON *.* TO `r` WITH GRANT OPTION"},
		},
		"a table's privilege takes its columns along": {
			held: []grantRow{
				{source: sourceTable, database: "d", object: "t", privileges: "Select"},
				{source: sourceTable, database: "d", object: "t", column: "id", privileges: "Select"},
			},
			wanted: Grant{Target: Target{Database: "d", Table: "t"}}, privileges: []string{"SELECT (ID)"}, interrupted: 1,
			statements: []string{"REVOKE SELECT ON TABLE `d`.`t` FROM `r`", "GRANT SELECT (`ID`) ON TABLE `d`.`t` TO `r`"},
		},
		"a dynamic privilege keeps its option until it is revoked": {
			held: []grantRow{dynamic("BACKUP_ADMIN,GRANT")}, wanted: Grant{Target: global},
			privileges: []string{"BACKUP_ADMIN"}, interrupted: 1,
			statements: []string{"REVOKE BACKUP_ADMIN ON *.* FROM `r`", "GRANT BACKUP_ADMIN ON *.* TO `r`"},
		},
		"adding the option grants no privilege again": {
			held: []grantRow{onServer("SELECT")}, wanted: Grant{Target: global, GrantOption: true}, privileges: []string{"SELECT"},
			statements: []string{"GRANT USAGE ON *.* TO `r` WITH GRANT OPTION"},
		},
		"adding a privilege does not grant the option again": {
			held: []grantRow{onServer("SELECT,GRANT")}, wanted: Grant{Target: global, GrantOption: true},
			privileges: []string{"SELECT", "INSERT"}, statements: []string{"GRANT INSERT ON *.* TO `r`"},
		},
		"only a dynamic privilege is grantable": {
			wanted: Grant{Target: global, GrantableDynamic: backup}, privileges: []string{"SELECT", "BACKUP_ADMIN"},
			statements: []string{"GRANT SELECT ON *.* TO `r`", "GRANT BACKUP_ADMIN ON *.* TO `r` WITH GRANT OPTION"},
		},
		"no dynamic privilege is grantable": {
			wanted:     Grant{Target: global, GrantOption: true, GrantableDynamic: Privileges{}},
			privileges: []string{"SELECT", "BACKUP_ADMIN"},
			statements: []string{"GRANT BACKUP_ADMIN ON *.* TO `r`", "GRANT SELECT ON *.* TO `r` WITH GRANT OPTION"},
		},
		"a removal uncovers a pattern": {
			held:   []grantRow{onDatabase("a%", "INSERT"), onDatabase("ab", "SELECT")},
			wanted: Grant{Target: Target{Database: "ab"}}, err: ErrWidensAccess,
		},
		"a pattern's removal uncovers a wider pattern's option": {
			held:   []grantRow{onDatabase("%", "SELECT,GRANT"), onDatabase(`a\_%`, "SELECT")},
			wanted: Grant{Target: Target{Pattern: `a\_%`}}, err: ErrWidensAccess,
		},
		"the pattern adds nothing": {
			held:   []grantRow{onServer("INSERT"), onDatabase("a%", "SELECT,INSERT"), onDatabase("ab", "SELECT")},
			wanted: Grant{Target: Target{Database: "ab"}}, statements: []string{"REVOKE SELECT ON `ab`.* FROM `r`"},
		},
		"the unescaped name goes after the exact one has come": {
			held:   []grantRow{onDatabase("a_b", "SELECT,INSERT,GRANT")},
			wanted: Grant{Target: Target{Database: "a_b"}}, privileges: []string{"SELECT"},
			statements: []string{"GRANT SELECT ON `a\\_b`.* TO `r`", "REVOKE GRANT OPTION, INSERT, SELECT ON `a_b`.* FROM `r`"},
		},
		"and before it goes": {
			held:       []grantRow{onDatabase(`a\_b`, "SELECT"), onDatabase("a_b", "INSERT")},
			wanted:     Grant{Target: Target{Database: "a_b"}},
			statements: []string{"REVOKE INSERT ON `a_b`.* FROM `r`", "REVOKE SELECT ON `a\\_b`.* FROM `r`"},
		},
		"removing the unescaped name leaves the exact one": {
			held:   []grantRow{onDatabase(`a\_b`, "SELECT"), onDatabase("a_b", "INSERT")},
			wanted: Grant{Target: Target{Pattern: "a_b"}}, statements: []string{"REVOKE INSERT ON `a_b`.* FROM `r`"},
		},
		"the wider one goes": {
			held:   []grantRow{onDatabase("a%", "SELECT"), onDatabase("ab", "INSERT")},
			wanted: Grant{Target: Target{Pattern: "a%"}}, statements: []string{"REVOKE SELECT ON `a%`.* FROM `r`"},
		},
	} {
		held := &rights{server: server, grantee: RoleAccount("r")}
		for _, row := range test.held {
			held.add(row)
		}
		privileges, err := ParsePrivileges(test.privileges)
		if err != nil {
			t.Fatal(err)
		}
		test.wanted.Grantee, test.wanted.Privileges = held.grantee, privileges
		change, err := held.change(test.wanted)
		if !errors.Is(err, test.err) || !slices.Equal(change.statements, test.statements) ||
			len(change.Interrupted) != test.interrupted {
			t.Errorf("%s: got %+v, %v", name, change, err)
		}
	}
}
