package mongodb_test

import (
	"fmt"
	"strings"
	"testing"
)

// Whatever the server's version, the plan refuses exactly what the server would refuse or round.
func TestAccMongoDB_settingsThatTheVersionLacksAreRefused(t *testing.T) {
	server, db, configure := start(t)
	cases := map[string]struct{ resource, command, kept string }{
		"logged": {`validation_action = "errorAndLog"`, `{"create": "raw_logged", "validationAction": "errorAndLog"}`,
			"errorAndLog"},
		"capped": {`capped { max_bytes = 5000 }`, `{"create": "raw_capped", "capped": true, "size": 5000}`, `"size":5000`},
		"spans": {"time_series {\ntime_field = \"at\"\nbucket_span = \"5m\"\n}", `{"create": "raw_spans",
			"timeseries": {"timeField": "at", "bucketMaxSpanSeconds": 300, "bucketRoundingSeconds": 300}}`, "bucketRounding"},
	}
	config := `
resource "datatier_mongodb_index" "wild" {
  database   = local.db
  collection = "wild"
  keys       = [{ field = "a", type = "asc" }, { field = "b.$**", type = "asc" }]
}`
	_, err := server.try(db, `{"createIndexes": "raw_wild", "indexes": [{"name": "w", "key": {"a": 1, "b.$**": 1}}]}`)
	works := map[string]bool{"datatier_mongodb_index.wild": err == nil}
	for name, c := range cases {
		config += fmt.Sprintf("\nresource \"datatier_mongodb_collection\" %[1]q {\ndatabase = local.db\nname = %[1]q\n%s\n}",
			name, c.resource)
		_, err := server.try(db, "%s", c.command)
		works["datatier_mongodb_collection."+name] = err == nil &&
			strings.Contains(server.collection(db, "raw_"+name).text, c.kept)
	}

	report := configure("%s", config).Report("plan")
	var refusals strings.Builder
	for _, refusal := range report.Errors {
		fmt.Fprintln(&refusals, *refusal.Snippet.Context)
	}
	for address, want := range works {
		_, label, _ := strings.Cut(address, ".")
		if refused := strings.Contains(refusals.String(), `"`+label+`"`); refused == want {
			t.Errorf("%s works on the server: %t, and is refused: %t\n%s", address, want, refused, report)
		}
	}
}
