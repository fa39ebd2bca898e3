package postgresql

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchesSignature(t *testing.T) {
	t.Parallel()
	types := []string{"numeric", "timestamp with time zone", `sales."My,Type"[]`}
	for signature, want := range map[string]bool{
		`f`: true,
		`f(numeric, timestamp with time zone, sales."My,Type"[])`:                      true,
		`f (DECIMAL(10,2),timestamptz,"My,Type" [])`:                                   true,
		`f(IN amount numeric, OUT total int, at timestamptz, VARIADIC xs "My,Type"[])`: true,
		`f(numeric, timestamp, "My,Type"[])`:                                           false,
		`f(numeric, timestamptz, "My,Type")`:                                           false,
		`f(numeric, timestamptz, other."My,Type"[])`:                                   false,
		`f(numeric, timestamptz)`:                                                      false,
		`f()`:                                                                          false,
		`ff`:                                                                           false,
		`f(`:                                                                           false,
	} {
		if got := matchesSignature(signature, "f", types); got != want {
			t.Errorf("%s: got %t", signature, got)
		}
	}
}

func TestMatchesSignature_takesWhatTheListingWrites(t *testing.T) {
	t.Parallel()
	forSeeds(rapid.SliceOfN(awkwardText(), 1, 4), func(texts []string) {
		routine := securable{Name: texts[0] + "(" + texts[0]}
		for _, name := range texts[1:] {
			routine.Arguments = append(routine.Arguments, quoteIdentifier("s", name))
		}
		label := routine.label(ObjectFunction)
		if !slices.Contains(routineNames(label), routine.Name) || !matchesSignature(label, routine.Name, routine.Arguments) {
			t.Errorf("%q does not name its routine", label)
		}
	})
}

func TestRoutineKey(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"f":                                     "f ",
		"f()":                                   "f ()",
		"f (n INT, OUT text)":                   "f (int4)",
		"f(double precision, at timestamptz)":   "f (float8, timestamptz)",
		"f(VARIADIC rates numeric(5, 2) ARRAY)": "f (numeric[])",
		`f(m app.mood [], "My Type")`:           `f (mood[], "My Type")`,
	} {
		if name, signature := RoutineKey(written); name+" "+signature != want {
			t.Errorf("RoutineKey(%q) = %q, %q, want %q", written, name, signature, want)
		}
	}
}
