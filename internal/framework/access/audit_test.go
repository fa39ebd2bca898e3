package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func TestSummarize_hidesNobodyUnlessFiltered(t *testing.T) {
	reads := client.Access{Privilege: "read", Object: "cards", Way: client.WayDirect}
	accounts := []client.Account{
		{Name: "root", CanLogin: true, Administrator: true, Access: []client.Access{{Way: client.WayAdministrator}}},
		{Name: "idle", CanLogin: true},
		{Name: "readers", Access: []client.Access{reads, reads}},
	}
	for everyone, want := range map[bool]string{
		true:  "[idle root] [root] [{idle true   none } {readers false read cards direct } {root true   administrator }]",
		false: "[root] [root] [{readers false read cards direct } {root true   administrator }]",
	} {
		got := summarize(slices.Clone(accounts), everyone)
		if got := fmt.Sprint(got.Accounts, got.Administrators, got.Entries); got != want {
			t.Errorf("everyone %t: got %s", everyone, got)
		}
		accounts[2].Access = []client.Access{reads, reads}
	}
}

func TestTakeover_needsConsentWhereSomeoneCanMissSomething(t *testing.T) {
	granted, builtIn := []string{"x may read"}, []string{"all may connect"}
	for name, test := range map[string]struct {
		Takeover
		adopt, refused, listed bool
	}{
		"nothing":        {},
		"granted":        {Takeover: Takeover{Granted: granted, BuiltIn: builtIn}, refused: true, listed: true},
		"adopted":        {Takeover: Takeover{Granted: granted, BuiltIn: builtIn}, adopt: true, listed: true},
		"built in":       {Takeover: Takeover{BuiltIn: builtIn}, listed: true},
		"built in, used": {Takeover: Takeover{BuiltIn: builtIn, Connected: []string{"app"}}, refused: true, listed: true},
		"only connected": {Takeover: Takeover{Connected: []string{"app"}}},
	} {
		var diags diag.Diagnostics
		err := test.Check(report.To(t.Context(), &diags), test.adopt)
		if listed := strings.Contains(fmt.Sprint(client.Remedy(err), diags), builtIn[0]); (err != nil) != test.refused || listed != test.listed {
			t.Errorf("%s: got %v and %v", name, err, diags)
		}
	}
}
