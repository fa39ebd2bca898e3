package mongodb_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
)

func TestAccMongoDBCollection_replacementDropsNoIndexUnasked(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_collection" "test" {
  database        = local.db
  name            = "readings"
  allow_data_loss = %t
  %s
}`
	const series = `time_series { time_field = "at" }`
	expectIndexes := func(want ...string) {
		t.Helper()
		if got := slices.Sorted(slices.Values(server.indexNames(db, "readings"))); !slices.Equal(got, want) {
			t.Fatalf("it has the indexes %q, want %q", got, want)
		}
	}
	configure(config, false, "").Apply()
	server.run(db, `{"createIndexes": "readings", "indexes": [{"name": "serial", "key": {"serial": 1}, "unique": true},
		{"name": "plain", "key": {"value": 1}}, {"name": "twin", "key": {"value": 1}, "collation": {"locale": "en"}}]}`)

	configure(config, false, series).Fail("plan").
		Says(`discard its index "serial", as a time series has no unique index`, "allow_data_loss").Omits(`"plain"`)

	// Only the server can tell that, under this collation, two of them are the same.
	workspace := configure(config, false, `collation = jsonencode({ locale = "en" })`)
	workspace.Fail("apply").Says(`cannot have the index "twin"`, "old collection is unchanged")
	server.collection(db, "readings").lacks("collation")
	expectIndexes("_id_", "plain", "serial", "twin")
	if got := server.collectionNames(db, ""); len(got) != 1 {
		t.Errorf("the database has %q", got)
	}

	server.run(db, `{"dropIndexes": "readings", "index": "twin"}`)
	configure(config, true, series).Apply().Says(`Data Will Be Discarded.*index "serial"`)
	expectIndexes("plain")
}

func TestAccMongoDBCollection_timeSeriesRefusesOnlyWhatTheServerDoes(t *testing.T) {
	t.Parallel()
	server, c := rawRoot(t), clientAt(t, suite.URL(t))
	name := mongodb.Namespace{Database: server.database(), Name: "series"}
	server.run(name.Database, `{"create": "series", "timeseries": {"timeField": "at", "metaField": "m"}}`)
	series := mongodb.TimeSeries{TimeField: "at", MetaField: "m"}
	on := func(field, keyType string) []mongodb.Key { return []mongodb.Key{{Field: field, Type: keyType}} }
	for n, index := range []mongodb.Index{
		{Keys: on("a", "asc"), PartialFilter: `{"b": 1}`}, {Keys: on("b", "asc"), Unique: true},
		{Keys: on("c", "asc"), Sparse: true}, {Keys: on("m.c", "asc"), Sparse: true}, {Keys: on("m.d", "text")},
		{Keys: on("me", "hashed")}, {Keys: on("m", "hashed")}, {Keys: on("f", "2d")}, {Keys: on("g", "2dsphere")},
		{Keys: on("$**", "asc")}, {Keys: on("m.$**", "asc")}, {Keys: on("at", "desc"), ExpireAfter: new(time.Hour)},
	} {
		index.IndexName = mongodb.IndexName{Collection: name, Name: fmt.Sprint("i", n)}
		if reason, err := series.Refuses(index), c.BuildIndex(t.Context(), index); (reason == "") != (err == nil) {
			t.Errorf("%v: the rule says %q, and the server %v", index.Keys, reason, err)
		}
	}
}
