package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// longestList keeps a message readable.
const longestList = 100

type omissionsKey struct{}

// Omissions returns a context for one listing, and a function that returns what that has left out, sorted.
func Omissions(ctx context.Context) (context.Context, func() []string) {
	omitted := map[string]bool{}
	return context.WithValue(ctx, omissionsKey{}, omitted), func() []string { return slices.Sorted(maps.Keys(omitted)) }
}

// LeaveOut names something that a user made and that a listing cannot express or reach, with the reason,
// as in `the event trigger "audit": no resource manages one`. Outside a listing it does nothing.
func LeaveOut(ctx context.Context, format string, args ...any) {
	if omitted, ok := ctx.Value(omissionsKey{}).(map[string]bool); ok {
		omitted[fmt.Sprintf(format, args...)] = true
	}
}

type placedKey struct{}

// OnPlacedOmission returns a context in which LeaveOutAt calls note instead.
func OnPlacedOmission(ctx context.Context, note func(path []string, omission string)) context.Context {
	return context.WithValue(ctx, placedKey{}, note)
}

// LeaveOutAt is LeaveOut for what an authoritative resource states, if that owns the path.
func LeaveOutAt(ctx context.Context, path []string, omission string) {
	if note, ok := ctx.Value(placedKey{}).(func([]string, string)); ok {
		note(path, omission)
	} else {
		LeaveOut(ctx, "%s", omission)
	}
}

// Lines writes a list with an item on each line. The CLI does not wrap an indented line.
func Lines(items []string) string {
	if rest := len(items) - longestList; rest > 0 {
		items = append(items[:longestList:longestList], fmt.Sprintf("and %d more", rest))
	}
	return "  - " + strings.Join(items, "\n  - ")
}
