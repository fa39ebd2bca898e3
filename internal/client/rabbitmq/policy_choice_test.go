package rabbitmq

import (
	"slices"
	"testing"
)

func TestTransitions(t *testing.T) {
	policy := func(name, pattern string, priority int64, definition string) Policy {
		return Policy{
			Name:       name,
			Pattern:    pattern,
			ApplyTo:    "all",
			Priority:   priority,
			Definition: parseTestTable(t, definition),
		}
	}
	const five, six = `"max-length": 5`, `"max-length": 6`
	low, high := policy("low", "", 0, five), policy("high", "^jobs", 1, five)
	forStreams := low
	forStreams.ApplyTo = "streams"

	// Each transition is that of the classic queue "jobs", written as its policy before and after.
	for name, test := range map[string]struct {
		current []Policy
		written *Policy
		deleted string
		want    []string
	}{
		"the first":  {written: &low, want: []string{">low"}},
		"no change":  {current: []Policy{low}, written: &low},
		"outranked":  {current: []Policy{high}, written: &low},
		"outranking": {current: []Policy{low}, written: &high, want: []string{"low>high"}},
		"deleted":    {current: []Policy{low, high}, deleted: "high", want: []string{"high>low"}},
		"renamed": {
			current: []Policy{low, high}, deleted: "high", written: new(policy("new", "", 1, five)), want: []string{"high>new"},
		},
		"for another type":        {written: &forStreams},
		"with an unsupported key": {written: new(policy("p", "", 0, five+`, "delivery-limit": 3`))},
		"past an unsupported key": {
			current: []Policy{policy("p", "", 1, `"max-age": "1D"`)}, written: &low, want: []string{">low"},
		},
		"past a lookahead": {current: []Policy{policy("p", "^(?!jobs)", 1, six)}, written: &low, want: []string{">low"}},
		"beside an unread one": {
			current: []Policy{policy("p", "^j++", 1, six)}, written: &low, want: []string{">low", "p>low"},
		},
		"a new tie": {current: []Policy{policy("p", "", 0, six)}, written: &low, want: []string{"p>low"}},
		"an edit within a tie": {
			current: []Policy{policy("p", "", 0, six), low}, written: new(policy("p", "", 0, five)), want: []string{"p>p"},
		},
	} {
		change := PolicyChange{Kind: UserPolicy, Written: test.written, Deleted: test.deleted}
		var got []string
		choose, jobs := chooser{patterns: patterns{}}, target{QueueClassic, "jobs"}
		for _, found := range choose.transitions(policies{UserPolicy: test.current}, change, jobs) {
			got = append(got, found.before.user.Name+">"+found.after.user.Name)
		}
		if slices.Sort(got); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
