package rabbitmq

import (
	"strings"
	"testing"
)

func TestPatternsMatchAsTheServerDoes(t *testing.T) {
	for _, test := range []struct {
		pattern, name string
		want          verdict
	}{
		{"", "jobs", certainMatch},
		{"ob", "jobs", certainMatch},
		{"^(?!audit)", "audit", noMatch},
		{"^(?!audit)", "jobs", certainMatch},
		{`(?<!\.dead)$`, "jobs.dead", noMatch},
		{`^(\w)\1`, "aab", certainMatch},
		{"^[[:digit:]]+$", "12", certainMatch},
		{"^jobs-[0-9]+$", "jobs-x", noMatch},
		{"(?i)^JOBS", "jobs", certainMatch},
		{"^.$", "é", noMatch},
		{"^..$", "é", certainMatch},
		{"^é", "été", certainMatch},
		{`^\w+$`, "été", mayMatch},
		{`^\Qa.b\E`, "a.b", mayMatch},
		{"^a++b", "aab", mayMatch},
		{"^(a+)+$", strings.Repeat("a", 60) + "b", mayMatch},
	} {
		if got := (patterns{}).match(test.pattern, test.name); got != test.want {
			t.Errorf("%q on %q: got %d, want %d", test.pattern, test.name, got, test.want)
		}
	}
}
