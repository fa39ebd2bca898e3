package model

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func rolesAndGrants() *Model {
	return &Model{Resources: []Resource{
		{Name: "shop", Type: "database", HoldsData: true, Arguments: Arguments{"name": "shop", "owner": Ref("app", "name")}},
		{Name: "app", Type: "role", Arguments: Arguments{"name": OneOf("app", "web"), "limit": OneOf(nil, 5)}},
		{
			Name: "report", Type: "role", Arguments: Arguments{"name": "report", "tags": Arguments{"team": OneOf("a", "b")}},
			ByHand: map[string]func(Instance){"drop it": func(Instance) {}},
		},
		{
			Name: "read", Type: "grant", Statement: true, Splits: []string{"privileges", "on"},
			Arguments: Arguments{
				"role":       OneOf(Parent("app", "name"), Parent("report", "name")),
				"privileges": SomeOf("SELECT", "INSERT", "DELETE"),
				"on":         SomeOf(Block{"table": Join(Parent("shop", "name"), ".orders")}, Block{"table": "other"}),
			},
			Variants: []Arguments{{}, {"exclusive": false, "depends_on": []any{Address("shop")}}},
		},
	}}
}

// walk draws a run in which the plan refuses all that it may.
func walk(seed int) []step {
	keys := map[string][]string{"database": {"name"}, "role": {"name"}, "grant": {"role"}}
	d := &drawer{step: step{Model: rolesAndGrants(), keys: keys}}
	var taken []step
	var current configuration
	for i, fill := range slices.Concat([]func(){d.first}, slices.Repeat([]func(){d.next}, steps), []func(){d.last}) {
		s := d.draw(seed*100+i, current, fill)
		if taken = append(taken, s); len(s.refusals()) == 0 {
			current = s.after.applied()
		}
	}
	return taken
}

func TestDraw_aSeedRepeatsItsSteps(t *testing.T) {
	configurations := func(seed int) (texts []string) {
		for _, s := range walk(seed) {
			texts = append(texts, s.after.String())
		}
		return texts
	}
	first := configurations(1)
	if !reflect.DeepEqual(first, configurations(1)) || reflect.DeepEqual(first, configurations(2)) {
		t.Error("the steps must depend on the seed, and on nothing else")
	}
}

func TestDraw_eachEditIsValidAndExpectsItsRefusal(t *testing.T) {
	// The refusal that an edit on its own allows.
	expected := map[string]string{
		`^add [^;]*$`:                       "",
		`^remove \w+_read, with its[^;]*$`:  "",
		`^remove \w+_shop, with its[^;]*$`:  DataGuard,
		`^change [^;]*_read$`:               "",
		`^-replace \w+_report$`:             "",
		`^(taint|-replace) \w+_shop$`:       DataGuard,
		`^by hand[^;]*$`:                    "",
		`^move [^;]*with a moved block$`:    "",
		`^move [^;]*_read, with no [\w ]*$`: "",
		`^move [^;]*_app, with no [\w ]*$`:  NewAddress,
		`^split [^;]*$`:                     "",
		`^merge [^;]*$`:                     "",
		`^shift [^;]*$`:                     "",
		`^declare [^;]*$`:                   contradictionError,
		`^remove \w+_report, and not[^;]*$`: lostParentError,
	}
	var all []step
	for seed := range 40 {
		all = append(all, walk(seed)...)
	}
	for _, s := range all {
		if _, diags := hclsyntax.ParseConfig([]byte(s.after.String()), "main.tf", hcl.InitialPos); diags.HasErrors() {
			t.Fatalf("%v\n%s", diags, s.after)
		}
	}
	for pattern, want := range expected {
		edit, seen := regexp.MustCompile(pattern), false
		for _, s := range all {
			if edit.MatchString(strings.Join(s.edits, ";")) {
				seen = true
				if got := strings.Join(s.refusals(), ";"); got != want {
					t.Errorf("%s allows the refusal %q, want %q", s.edits, got, want)
				}
			}
		}
		if !seen {
			t.Errorf("no step matches %s", pattern)
		}
	}
}
