package mysql

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAccountsSurviveBeingWritten(t *testing.T) {
	names := rapid.StringOfN(rapid.RuneFrom([]rune("`'\"@,%ä a")), 1, 8, -1)
	for seed := range 300 {
		name := names.Example(seed)
		role, user := RoleAccount(name), UserAccount(name, "10.%")
		for _, account := range []Account{role, user} {
			if got := ParseMember(FormatMember(account)); got != account {
				t.Errorf("the %s gives back the %s", account, got)
			}
		}
		list := role.quoted() + " , " + user.quoted() + ",'it''s'@Web,plain"
		want := []Account{{name, AnyHost}, user, {"it's", "web"}, {"plain", AnyHost}}
		if got := parseAccounts(list); !slices.Equal(got, want) {
			t.Errorf("%s gives %v", list, got)
		}
	}
}
