package rabbitmq

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyOfMatchesWhatAnyPatternDoes(t *testing.T) {
	pattern := rapid.SampledFrom([]string{"^a", "b$", "(?i)^c", "a|^B", "^(?!a)b", "^$"})
	for seed := range 300 {
		parts, p := rapid.SliceOfN(pattern, 1, 3).Example(seed), patterns{}
		name := rapid.StringMatching(`[abcABC]{0,2}`).Example(seed)
		want := slices.ContainsFunc(parts, func(part string) bool { return p.match(part, name) == certainMatch })
		if joined := anyOf(parts); want != (p.match(joined, name) == certainMatch) {
			t.Fatalf("%q became %q, which is wrong about %q", parts, joined, name)
		}
	}
}

func TestChooseListener(t *testing.T) {
	all := []listener{
		{"a", "http", "::", 15672}, {"a", "amqp", "127.0.0.1", 1}, {"b", "amqp", "::", 2}, {"a", "amqp", "::", 3},
		{"b", "amqp/ssl", "::", 4},
	}
	for _, test := range []struct {
		among  int
		scheme string
		port   int
	}{{5, "amqp", 3}, {5, "amqps", 4}, {4, "amqps", 3}, {3, "amqp", 2}, {2, "amqp", 1}, {1, "amqp", 0}} {
		if got, _ := chooseListener(slices.Clone(all[:test.among]), test.scheme, "a"); got.Port != test.port {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
