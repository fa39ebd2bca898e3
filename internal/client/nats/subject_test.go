package nats

import (
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"pgregory.net/rapid"
)

const seeds = 500

func subjectsOf(tokens ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(tokens), 1, 4), func(parts []string) string {
		return strings.Join(parts, ".")
	})
}

func TestCheckSubjectAgreesWithTheServer(t *testing.T) {
	subjects := subjectsOf("a", "ä", "*", ">", "", "a b", "a*", "\t", "$x")
	for seed := range seeds {
		subject := subjects.Example(seed)
		if got, want := CheckSubject(subject) == nil, server.IsValidSubject(subject); got != want {
			t.Errorf("CheckSubject(%q) accepts: %t, the server: %t", subject, got, want)
		}
		if got, want := CheckLiteralSubject(subject) == nil, server.IsValidPublishSubject(subject); got != want {
			t.Errorf("CheckLiteralSubject(%q) accepts: %t, the server: %t", subject, got, want)
		}
	}
}

func TestCoversAgreesWithTheServer(t *testing.T) {
	filters := subjectsOf("a", "b", "*", ">").Filter(server.IsValidSubject)
	for seed := range seeds {
		wide, narrow := filters.Example(seed), filters.Example(seeds+seed)
		if got, want := covers(wide, narrow), server.SubjectMatchesFilter(narrow, wide); got != want {
			t.Errorf("covers(%q, %q) = %t, the server says %t", wide, narrow, got, want)
		}
	}
}

func TestAcceptedNamesAreOneToken(t *testing.T) {
	names := rapid.StringOfN(rapid.SampledFrom([]rune("aZ7-_=,ä.*> \r\n\x00/\\\u00a0")), 0, 4, -1)
	accepted := 0
	for seed := range seeds {
		name := names.Example(seed)
		if CheckName(name) != nil && CheckBucket(name) != nil {
			continue
		}
		if accepted++; strings.Contains(name, ".") || !server.IsValidPublishSubject(name) {
			t.Errorf("%q was accepted", name)
		}
	}
	if accepted == 0 || CheckName(strings.Repeat("a", 256)) == nil || CheckKey(strings.Repeat("a", 4000)) == nil {
		t.Errorf("%d names were accepted, or one that is too long", accepted)
	}
}

func TestNarrows(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"", "", false}, {"a", "", false}, {"", ">", false}, {"a.x", "a.*", false}, {"a", "b a", false},
		{"", "a", true}, {"a b", "a", true}, {"a.>", "a.*", true},
	} {
		if got := Narrows(strings.Fields(c.before), strings.Fields(c.after)); got != c.want {
			t.Errorf("from %q to %q narrows: %t", c.before, c.after, got)
		}
	}
}

func TestOverlaps_agreesWithTheServer(t *testing.T) {
	subjects := []string{">"}
	for _, first := range []string{"a", "b", "*"} {
		for _, rest := range []string{"", ".a", ".ab", ".*", ".>", ".a.b", ".*.b", ".a.>"} {
			subjects = append(subjects, first+rest)
		}
	}
	for _, a := range subjects {
		for _, b := range subjects {
			if got := overlaps(a, b); got != server.SubjectsCollide(a, b) {
				t.Errorf("%s overlaps with %s: %t", a, b, got)
			}
		}
	}
}
