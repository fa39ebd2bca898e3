package postgresql

import (
	"errors"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

func TestGuardedContentsAndCascadeLosses(t *testing.T) {
	t.Parallel()
	table := func(name string) postgresql.Content {
		return postgresql.Content{Kind: "table", Name: name, Count: 1, Data: true}
	}
	policy := postgresql.Content{Kind: "restrictive policy", Name: "p", Count: 1}
	for want, test := range map[string]struct {
		contents     []postgresql.Content
		mayGoEarlier bool
	}{
		"":                   {},
		"3 tables (a, b, c)": {contents: []postgresql.Content{table("a"), table("b"), table("c")}},
		"4 tables (a, b, c, ...)": {
			contents: []postgresql.Content{table("a"), table("b"), table("c"), table("d")},
		},
		"9 large objects": {
			contents: []postgresql.Content{{Kind: "large object", Count: 9, Data: true}},
		},
		"1 table (a), 1 restrictive policy (p)": {contents: []postgresql.Content{table("a"), policy}},
		"2 restrictive policies (p, p)":         {contents: []postgresql.Content{policy, policy}, mayGoEarlier: true},
	} {
		listing := client.Fetch(func() ([]postgresql.Content, error) { return test.contents, nil })
		if got, err := guardedContents(listing); err != nil || got.Held != want || got.MaybeManaged != test.mayGoEarlier {
			t.Errorf("got %+v and %v, want %q", got, err, want)
		}
		losses, err := cascadeLosses(attrDropCascade, listing)
		if err != nil || (len(losses) == 0) != (want == "") || want != "" && losses[0].Undecided != test.mayGoEarlier {
			t.Errorf("%q: got %+v and %v", want, losses, err)
		}
	}
}

func TestFlattenBacklog(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		backlog postgresql.Backlog
		want    framework.Contents
	}{
		{postgresql.Backlog{Bytes: 8192}, framework.Contents{}},
		{postgresql.Backlog{Changes: 1}, framework.Contents{Held: "1 unread change"}},
		{postgresql.Backlog{Changes: 7, More: true}, framework.Contents{Held: "at least 7 unread changes"}},
		{postgresql.Backlog{Changes: 7, Active: true}, framework.Contents{Held: "7 unread changes", MaybeManaged: true}},
		{
			postgresql.Backlog{Bytes: 56, Uncounted: errors.New("no plugin")},
			framework.Contents{Held: "56 bytes of unread write-ahead log, whose changes could not be counted (no plugin)"},
		},
	} {
		if got := flattenBacklog(test.backlog); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%+v: got %+v, want %+v", test.backlog, got, test.want)
		}
	}
}

func TestSubscriptionReplacementMissesChanges(t *testing.T) {
	t.Parallel()
	type model = subscriptionResourceModel
	for name, test := range map[string]struct {
		edit func(old, next *model)
		want int
	}{
		"same tables":          {func(_, _ *model) {}, 1},
		"unknown database":     {func(_, next *model) { next.Database = types.StringUnknown() }, 1},
		"unknown publications": {func(_, next *model) { next.Publications = types.SetUnknown(types.StringType) }, 1},
		"one publication left": {func(_, next *model) { next.Publications = convert.Set([]string{"b", "c"}) }, 1},
		"other publications":   {func(_, next *model) { next.Publications = convert.Set([]string{"c"}) }, 0},
		"other database":       {func(_, next *model) { next.Database = types.StringValue("other") }, 0},
		"fresh copy":           {func(_, next *model) { next.CopyData = types.BoolValue(true) }, 0},
		"slot stays":           {func(old, _ *model) { old.CreateSlot = types.BoolValue(false) }, 0},
	} {
		old := model{
			Database:     types.StringValue("shop"),
			Publications: convert.Set([]string{"a", "b"}),
			CreateSlot:   types.BoolValue(true),
		}
		next := old
		test.edit(&old, &next)
		change := framework.Change[model]{Action: framework.Creating, Replacing: true, Planned: &next, Counterpart: &old}
		if losses, err := (subscriptionResource{}).discards(t.Context(), nil, change); err != nil ||
			len(losses) != test.want {
			t.Errorf("%s: got %+v and %v, want %d", name, losses, err, test.want)
		}
	}
}
