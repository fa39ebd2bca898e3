package mysql

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParsePrivileges(t *testing.T) {
	for text, want := range map[string]string{
		" show\r\n view ":           "SHOW VIEW",
		"all privileges":            "ALL",
		"binlog monitor":            "REPLICATION CLIENT",
		"usage":                     "USAGE",
		"select(b,a , B)":           "SELECT (a, b)",
		"UPDATE (`a, b`, `x``(y)`)": "UPDATE (`a, b`, `x``(y)`)",
	} {
		privileges, err := ParsePrivileges([]string{text})
		if got := strings.Join(privileges.Strings(), ";"); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "SELECT ()", "SELECT (a,)", "SELECT (a b)", "SELECT (`a)", "DELETE (a)",
		"SELECT; DROP", "SELECT (a) ON *.* TO x --(b)", "proxy",
	} {
		if privileges, err := ParsePrivileges([]string{text}); err == nil {
			t.Errorf("%q gives %v", text, privileges)
		}
	}
}

func TestPrivilegesSurviveFormatting(t *testing.T) {
	privilege := rapid.Custom(func(t *rapid.T) Privilege {
		return Privilege{
			Name:   rapid.SampledFrom([]string{"SELECT", "UPDATE"}).Draw(t, "name"),
			Column: rapid.StringOf(rapid.RuneFrom([]rune("`,() aä\n"))).Draw(t, "column"),
		}
	})
	for seed := range 300 {
		privileges := Privileges(rapid.SliceOfN(privilege, 0, 5).Example(seed))
		if parsed, err := ParsePrivileges(privileges.Strings()); err != nil || !parsed.Equal(privileges) {
			t.Errorf("%q gives %q, %v", privileges, parsed, err)
		}
	}
}
