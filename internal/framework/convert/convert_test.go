package convert

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"pgregory.net/rapid"
)

func TestFormatDuration(t *testing.T) {
	for duration, want := range map[time.Duration]string{
		0: "0s", 168 * time.Hour: "168h", 90 * time.Second: "1m30s",
		10 * time.Minute: "10m", 70 * time.Minute: "1h10m", 50 * time.Millisecond: "50ms",
	} {
		if got := FormatDuration(duration); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{1, time.Millisecond, time.Second, time.Minute, time.Hour}).Draw(t, "unit")
		duration := unit * time.Duration(rapid.IntRange(-10, 100000).Draw(t, "count"))
		if got := Duration(DurationValue(duration)); got != duration {
			t.Fatalf("%s came back as %s", duration, got)
		}
	})
}

func TestOptionalKeepsThePriorFormOfNothing(t *testing.T) {
	nullSet, nullString := types.SetNull(types.StringType), types.StringNull()
	for i, pair := range [][2]attr.Value{
		{OptionalString(nullString, ""), nullString},
		{OptionalString(types.StringValue(""), ""), types.StringValue("")},
		{OptionalString(types.StringValue("gone"), ""), nullString},
		{OptionalInt64(types.Int64Null(), -1, -1), types.Int64Null()},
		{OptionalInt64(types.Int64Value(-1), -1, -1), types.Int64Value(-1)},
		{OptionalInt64(types.Int64Null(), 0, -1), types.Int64Value(0)},
		{OptionalSet(nullSet, nil), nullSet},
		{OptionalSet(Set(nil), nil), Set(nil)},
		{OptionalSet(Set([]string{"gone"}), nil), nullSet},
		{OptionalSet(nullSet, []string{"b", "a", "b"}), Set([]string{"a", "b"})},
	} {
		if !pair[0].Equal(pair[1]) {
			t.Errorf("case %d: got %s, want %s", i, pair[0], pair[1])
		}
	}
}
