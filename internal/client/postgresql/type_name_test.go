package postgresql

import (
	"testing"
)

func TestTypeKey(t *testing.T) {
	// Each group is one type, and no two groups are.
	groups := [][]string{
		{"integer", "int", "INT4", "pg_catalog.int4", `"int4"`},
		{"integer[]", "int [3][3]", "INTEGER ARRAY", "int ARRAY[4]"},
		{"character varying", "varchar(20)", "CHAR  VARYING (5)"},
		{"character", "char(3)", "bpchar"},
		{`"char"`},
		{"real", "float4", "float(24)"},
		{"double precision", "float", "float(25)", "FLOAT8"},
		{"numeric", "decimal(10, 2)", "numeric(5,-2)"},
		{"timestamp with time zone", "timestamptz", "TIMESTAMP(3) WITH TIME ZONE"},
		{"timestamp without time zone", "timestamp"},
		{"public.mood", "mood", "Mood", `"public"."mood"`},
		{`"Mood"`, `public."Mood"`},
		{"republic.mood"},
		{"sales.mood"},
		{"interval", "INTERVAL DAY TO SECOND(3)"},
		{"SETOF integer", "setof int"},
		{"TABLE(id bigint, total numeric)", "table (id int8,\r\n total decimal(8,2))"},
	}
	seen := map[string]string{}
	for _, group := range groups {
		key := TypeKey(group[0])
		if other, taken := seen[key]; taken {
			t.Errorf("%s and %s have the same key", group[0], other)
		}
		seen[key] = group[0]
		for _, written := range group[1:] {
			if got := TypeKey(written); got != key {
				t.Errorf("TypeKey(%q) = %q, want %q", written, got, key)
			}
		}
	}
}
