package postgresql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rightsOn takes the privileges of role r on each table, with "*" for the grant option.
// r owns a table whose list starts with "own".
func rightsOn(tables ...string) Rights {
	rights := Rights{GrantTarget: GrantTarget{Role: "r", ObjectType: ObjectTable}, all: ObjectTable.Privileges()}
	for i, privileges := range tables {
		table := securable{Name: fmt.Sprint("t", i)}
		for _, privilege := range strings.Fields(privileges) {
			if privilege == "own" {
				table.Owner = "r"
				continue
			}
			plain, grantable := strings.CutSuffix(privilege, "*")
			table.Entries = append(table.Entries, aclEntry{Grantee: "r", Privilege: plain, Grantable: grantable})
		}
		rights.objects = append(rights.objects, table)
	}
	return rights
}

func TestRights_Holding(t *testing.T) {
	t.Parallel()
	exclusive, additive := Grant{Privileges: []string{"select"}, Exclusive: true}, Grant{Privileges: []string{"select"}}
	withOption := Grant{Privileges: []string{"select"}, Exclusive: true, WithGrantOption: true}
	for name, test := range map[string]struct {
		rights Rights
		grant  Grant
		want   string
	}{
		"no objects":     {rightsOn(), withOption, "[select] true"},
		"as granted":     {rightsOn("SELECT", "SELECT"), exclusive, "[select] false"},
		"missing on one": {rightsOn("SELECT", ""), exclusive, "[SELECT (on 1 of 2)] false"},
		"more on all":    {rightsOn("SELECT INSERT"), exclusive, "[INSERT SELECT] false"},
		"more on one": {
			rightsOn("SELECT INSERT", "SELECT"), exclusive, "[select INSERT (on 1 of 2)] false",
		},
		"more, for an additive grant":   {rightsOn("SELECT* INSERT", "SELECT"), additive, "[select] false"},
		"an owner's own":                {rightsOn("own SELECT INSERT", "SELECT*"), withOption, "[select] true"},
		"the option on one":             {rightsOn("SELECT*", "SELECT"), withOption, "[select] mixed"},
		"an option that was not wanted": {rightsOn("SELECT*"), exclusive, "[select] true"},
	} {
		holding, option := test.rights.Holding(test.grant), "mixed"
		if holding.WithGrantOption != nil {
			option = strconv.FormatBool(*holding.WithGrantOption)
		}
		if got := fmt.Sprint(holding.Privileges, " ", option); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

// An import must plan no change, and applying it must take nothing away.
func TestRights_GrantChangesNothing(t *testing.T) {
	t.Parallel()
	table := rapid.SampledFrom([]string{
		"", "SELECT", "SELECT*", "SELECT INSERT", "SELECT* INSERT", "SELECT* INSERT*", "own SELECT INSERT UPDATE",
	})
	forSeeds(rapid.SliceOfN(table, 0, 3), func(tables []string) {
		rights := rightsOn(tables...)
		grant, plan := rights.Grant(), grantPlan{GrantTarget: rights.GrantTarget}
		cells, _ := rights.cells()
		plan.move(cells, cells, nil, grant.Privileges, Grant{}, grant)
		holding := rights.Holding(grant)
		settled := slices.Equal(holding.Privileges, grant.Privileges) && holding.WithGrantOption != nil &&
			*holding.WithGrantOption == grant.WithGrantOption
		if !settled || len(plan.edits)+len(plan.stuck) > 0 {
			t.Errorf("%q: %+v holds %+v and plans %+v", tables, grant, holding, plan)
		}
	})
}
