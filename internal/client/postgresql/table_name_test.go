package postgresql

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseTableName(t *testing.T) {
	for text, want := range map[string]TableName{
		"sales.orders":      {"sales", "orders"},
		"Sales.Order Items": {"Sales", "Order Items"},
		`"sales"."orders"`:  {"sales", "orders"},
		`"v1.2"."a ""b"""`:  {"v1.2", `a "b"`},
	} {
		if got, err := ParseTableName(text); got != want || err != nil {
			t.Errorf("ParseTableName(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "orders", "shop.sales.orders", "sales.", `sales."orders`, `sales.a"b`, "a.b\nc.d",
		"sales." + strings.Repeat("x", 64),
	} {
		if got, err := ParseTableName(text); err == nil {
			t.Errorf("ParseTableName(%q) = %v, want an error", text, got)
		}
	}
}

func TestTableNameSurvivesItsString(t *testing.T) {
	part := rapid.StringOfN(rapid.RuneFrom([]rune("aZ .\"',\\\nä")), 1, 20, -1)
	rapid.Check(t, func(t *rapid.T) {
		want := TableName{part.Draw(t, "schema"), part.Draw(t, "table")}
		if got, err := ParseTableName(want.String()); got != want || err != nil {
			t.Fatalf("%q came back as %q, %v", want, got, err)
		}
	})
}
