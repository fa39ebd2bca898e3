package mongodb

import (
	"slices"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

var (
	fromOffice   = Restriction{ClientSources: []string{"10.0.0.0/8"}}
	fromAnywhere = Restriction{ClientSources: []string{"::/0", "0.0.0.0/0"}}
	fromNowhere  = Restriction{ClientSources: []string{}}
)

func TestAllowAnyLogin(t *testing.T) {
	for _, c := range []struct {
		restrictions []Restriction
		want         bool
	}{
		{nil, true},
		{[]Restriction{fromOffice, fromAnywhere}, true},
		{[]Restriction{fromOffice}, false},
		{[]Restriction{fromNowhere}, false},
		{[]Restriction{{ClientSources: []string{"::/0"}}}, false},
		{[]Restriction{{ClientSources: fromAnywhere.ClientSources, ServerAddresses: []string{"10.0.0.1"}}}, false},
	} {
		if got := AllowAnyLogin(c.restrictions); got != c.want {
			t.Errorf("%v: got %t", c.restrictions, got)
		}
	}
	if SameRestrictions([]Restriction{fromNowhere}, []Restriction{{}}) {
		t.Error("no address is taken for any address")
	}
}

func TestUpdatesOpenNothingOnTheWay(t *testing.T) {
	read, write := []RoleName{{"read", "shop"}}, []RoleName{{"readWrite", "shop"}}
	office := []Restriction{fromOffice}
	ofUser := func(old, user User) []bson.D {
		requests, err := userChanges(old, user, "new password")
		if err != nil {
			t.Fatal(err)
		}
		return requests
	}
	for name, c := range map[string]struct {
		requests []bson.D
		want     []string
	}{
		"a user is restricted": {
			ofUser(User{Roles: read}, User{Roles: write, Restrictions: office}),
			[]string{"updateUser authenticationRestrictions", "updateUser pwd", "grantRolesToUser roles",
				"revokeRolesFromUser roles"},
		},
		"a user is freed": {
			ofUser(User{Roles: write, Restrictions: office}, User{Roles: read}),
			[]string{"updateUser pwd", "grantRolesToUser roles", "revokeRolesFromUser roles",
				"updateUser authenticationRestrictions"},
		},
		"a role is restricted": {
			roleChanges(Role{Roles: read}, Role{Roles: write, Restrictions: office}),
			[]string{"updateRole authenticationRestrictions", "grantRolesToRole roles", "revokeRolesFromRole roles"},
		},
		"a role is unchanged": {roleChanges(Role{Restrictions: office}, Role{Restrictions: office}), nil},
	} {
		var got []string
		for _, request := range c.requests {
			got = append(got, request[0].Key+" "+request[1].Key)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
